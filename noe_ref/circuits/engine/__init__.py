"""The fast way to run a circuit. `noe_ref.definition` is the plain way, and the tests compare them.

`deferring` moves a small circuit's measurements to its end. `folding` turns gates into `matrices`,
and `schedule` orders them with the other operations as `unitaries` and other `steps`. Those act on
`branches`, whose arrays `kets` describes and whose bits `readers` read. `loops` sums a `while`
loop, and `runs` takes the steps from the start to a result.
"""
