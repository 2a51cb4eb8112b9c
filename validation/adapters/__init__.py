"""Real simulators as backends: `python -m validation.adapters` checks them all.

Each module is also an example to copy, and any one backend can be checked alone, as in
`noe-ref check validation.adapters.with_cirq:density_matrix`.
"""
