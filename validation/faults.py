"""The kit on broken and on right backends, at its default settings: `python -m validation.faults`.

named     faults that have a name must be caught and rightly named under each seed
reported  publicly reported faults must be caught under each seed
mutants   the share that is caught of faults made mechanically
right     no right backend or compiler may fail
"""

import argparse
import itertools
import sys

from noe_ref.conformance import Compiler, check_backend, check_compiler
from tests.conformance import diagnosed, mutants, subjects
from tests.conformance.reported_others import OTHERS
from tests.conformance.reported_rewritings import REWRITINGS
from tests.conformance.scoring import WAYS, caught, caught_whole, subject


def named(args):
    print("| Broken backend | Name due | Caught | Named | Most qubits, measurements |")
    print("|---|---|--:|--:|---|")
    right = True
    for name, (due, backend) in (
        diagnosed.BROKEN | {k: (None, b) for k, b in diagnosed.UNLISTED.items()}
    ).items():
        if args.only not in name:
            continue
        reports = [check_backend(backend, rng=seed) for seed in range(args.seeds)]
        firsts = [report.findings[0] for report in reports if report.findings]
        rightly = sum(finding.diagnosis == due for finding in firsts)
        qubits = max((finding.n_qubits for finding in firsts), default=0)
        length = max((len(finding.sizes) for finding in firsts), default=0)
        print(f"| {name} | {due} | {len(firsts)} | {rightly} | {qubits}, {length} |", flush=True)
        right &= rightly == args.seeds and (due is None or (qubits <= 2 and length <= 3))
    return right


def publicly_reported(args):
    counts = {}
    for name, fault in REWRITINGS.items():
        for takes, way in itertools.product(subjects.ALL, WAYS if args.only in name else ()):
            if way == "compiler" and not fault.compiles:
                continue
            if takes in fault.takes or takes == "circuits":
                declares = way != "compiler" and takes not in fault.takes
                operations = tuple(subjects.EVERYTHING) if declares else None
                count = caught(fault.rewrite, takes, way, args.seeds, operations)
                counts[f"{name}: {takes}, {way}"] = count
                print(f"{name}: {takes}, {way}: {count}", flush=True)
    for name, backend in OTHERS.items():
        counts |= {name: caught_whole(backend, args.seeds)} if args.only in name else {}
    missed = {name: count for name, count in counts.items() if count < args.seeds}
    faults = {name.partition(":")[0] for name in counts}
    print(
        f"{len(faults)} faults in {len(counts)} forms; caught under fewer than {args.seeds} seeds:"
    )
    print(missed or "none")
    return not missed


def made_mechanically(args):
    print("| Family | Takes | Mutants | Exact | Sampled |\n|---|---|--:|--:|--:|")
    least = 1.0
    for family, takes in itertools.product(mutants.FAMILIES, subjects.ALL):
        if args.only not in f"{family} {takes}":
            continue
        features = subject(None, takes, "exact").features
        drawn = mutants.sample(family, features, args.mutants, args.draw)
        missed = [[m for m in drawn if not caught(m, takes, way)] for way in WAYS[:2]]
        shares = [1 - len(each) / len(drawn) for each in missed]
        print(
            f"| {family} | {takes} | {len(drawn)} | {shares[0]:.1%} | {shares[1]:.1%} |", flush=True
        )
        for mutant in missed[1] if args.missed else ():
            print("   ", mutant, "(exact too)" * (mutant in missed[0]))
        least = min(least, *shares)
    return least >= 0.98


def right_ones(args):
    alarms, listed = 0, [*diagnosed.RIGHT.values(), *subjects.RIGHT.values()]
    for seed, backend in zip(range(args.runs), itertools.cycle(listed)):
        report = (check_compiler if isinstance(backend, Compiler) else check_backend)(
            backend, rng=seed
        )
        if not report.passed:
            alarms += 1
            print(report, flush=True)
    print(f"{alarms} false alarms in {args.runs} runs of {len(listed)} right ones, taken in turn.")
    return not alarms


PARTS = {
    "named": named,
    "reported": publicly_reported,
    "mutants": made_mechanically,
    "right": right_ones,
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default all four")
    parser.add_argument("--seeds", type=int, default=20, help="for each broken backend")
    parser.add_argument("--runs", type=int, default=40, help="of right backends")
    parser.add_argument("--mutants", type=int, default=300, help="of each family, for each input")
    parser.add_argument("--draw", type=int, default=0, help="the seed that chooses the mutants")
    parser.add_argument("--missed", action="store_true", help="list the mutants that are missed")
    parser.add_argument("--only", default="", help="faults or families whose names hold this text")
    args = parser.parse_args()
    verdicts = [PARTS[part](args) for part in args.parts or PARTS]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
