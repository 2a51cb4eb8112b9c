"""Checks every real adapter, and sets each finding against the faults that are already known.

The exit status is 1 if a finding is none of them, or if an adapter checked nothing.
"""

import argparse
import importlib
import logging
import re
import sys
import warnings
from importlib.metadata import version

from noe_ref.conformance import Backend, check_backend

SIMULATORS = {
    "qutip": "qutip",
    "qulacs": "qulacs",
    "cirq": "cirq-core",
    "aer": "qiskit-aer",
    "pennylane": "pennylane",
}
#: The faults of docs/simulators.md: patterns for the adapter, and for the text of the finding.
KNOWN = {
    1: ("cirq.density_matrix$", r"measure_pauli"),
    2: ("tree$", r"^(conditioning on a later outcome|no diagnosis.*has probability.*postselect=)"),
    3: ("lightning_tree", r"norm close to zero"),
    4: ("mixed_deferred", r"^wrong gradient.*NaN"),
    5: ("qutip.observables", r"^eigenvalue grouping"),
    6: ("shift|tree$", r"^wrong gradient.*postselect="),
    7: ("aer", r"^seeds not independent"),
    8: ("one_shot", r"probabilities greater than 1"),
    9: ("aer", r"unordered_map::at"),
    10: ("tree", r"ZeroDivisionError.*postselect="),
    11: ("shift|tree$|lightning_deferred", r"shape-mismatch for sum"),
    "documented": ("pennylane", r"impossible outcome must raise an error.*NaN"),
}


def adapters(only):
    for simulator, package in SIMULATORS.items():
        module = importlib.import_module(f"validation.adapters.with_{simulator}")
        for name, backend in vars(module).items():
            if isinstance(backend, Backend) and re.search(only, f"{simulator}.{name}"):
                yield f"{simulator}.{name}", version(package), backend


def known_as(adapter, finding):
    for fault, (where, what) in KNOWN.items():
        if re.search(where, adapter) and re.search(what, str(finding), re.DOTALL):
            return fault
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the adapters' names")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--examples", type=int, default=50)
    parser.add_argument("--no-fixed", action="store_true", help="search only")
    parser.add_argument("--verbose", action="store_true", help="print every report")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # the simulators' own, about the NaN that they go on to return
    logging.disable(logging.WARNING)
    seen, right = set(), True
    print("| Adapter | Version | Cases | Faults |\n|---|---|--:|---|")
    for name, release, backend in adapters(args.only):
        report = check_backend(
            backend, rng=args.seed, examples=args.examples, fixed=not args.no_fixed
        )
        faults = {known_as(name, finding) for finding in report.findings}
        cases = sum(result.cases for result in report.results)
        listed = ", ".join(str(fault or "NEW") for fault in [*KNOWN, None] if fault in faults)
        print(f"| {name} | {release} | {cases} | {listed or 'none'} |", flush=True)
        if args.verbose or None in faults:
            print(f"\n{report}\n", flush=True)
        seen, right = seen | faults, right and cases > 0 and None not in faults
    print("\nFaults found:", ", ".join(str(fault) for fault in KNOWN if fault in seen) or "none")
    sys.exit(not right)


if __name__ == "__main__":
    main()
