"""The kit on broken and on right backends, at its default settings: `python -m validation.faults`.

Every broken backend must be caught and rightly named under each seed, and no right one may fail.
"""

import argparse
import itertools
import sys

from noe_ref.conformance import check_backend
from tests.conformance.backends import BROKEN, RIGHT, UNLISTED


def broken(seeds, only):
    print("| Broken backend | Name due | Caught | Named | Most qubits, measurements |")
    print("|---|---|--:|--:|---|")
    right = True
    for name, (due, backend) in (BROKEN | {k: (None, b) for k, b in UNLISTED.items()}).items():
        if only not in name:
            continue
        reports = [check_backend(backend, rng=seed) for seed in range(seeds)]
        firsts = [report.findings[0] for report in reports if report.findings]
        named = sum(finding.diagnosis == due for finding in firsts)
        qubits = max((finding.n_qubits for finding in firsts), default=0)
        length = max((len(finding.sizes) for finding in firsts), default=0)
        print(f"| {name} | {due} | {len(firsts)} | {named} | {qubits}, {length} |", flush=True)
        right &= named == seeds and (due is None or (qubits <= 2 and length <= 3))
    return right


def false_alarms(runs):
    alarms = 0
    for seed, backend in zip(range(runs), itertools.cycle(RIGHT.values())):
        report = check_backend(backend, rng=seed)
        if not report.passed:
            alarms += 1
            print(report, flush=True)
    print(f"\n{alarms} false alarms in {runs} runs of {len(RIGHT)} right backends, taken in turn.")
    return alarms


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20, help="for each broken backend")
    parser.add_argument("--runs", type=int, default=200, help="of right backends")
    parser.add_argument("--only", default="", help="broken backends whose names hold this text")
    args = parser.parse_args()
    right = not args.seeds or broken(args.seeds, args.only)
    sys.exit(bool(false_alarms(args.runs)) or not right)


if __name__ == "__main__":
    main()
