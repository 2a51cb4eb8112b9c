"""The kit, at its default settings, on faults that were made without sight of its cases.

mutants   the share that is caught of a random sample of a family: operation × context × error
control   a rewriting that keeps the meaning must not be caught

A batch measures the kit fairly only until someone has improved the kit with its misses in view.
"""

import argparse
import itertools
import sys

from noe_ref.circuits.operations import Gate
from tests.conformance import blind_neighbours
from tests.conformance.blind_sites import rewritten
from tests.conformance.blind_witnesses import QASM, sample
from tests.conformance.scoring import WAYS, caught

FAMILIES = {"A": blind_neighbours.FAMILY}
TAKES = ("circuits", "qasm3", "qasm2")


def seeds_that_catch(rewrite, takes, way, seeds=1):
    """A compiler leaves alone what it could not write, so that only a wrong result counts."""

    def writable(circuit):
        changed = rewrite(circuit)
        try:
            if changed is not circuit:
                changed.qasm(QASM[takes].version)
        except ValueError:
            return circuit
        return changed

    return caught(writable if way == "compiler" and takes in QASM else rewrite, takes, way, seeds)


def mutants(args):
    print("| Batch | Takes | Way | Caught | Share | Equivalent | Unfitting | Product |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    least = 1.0
    for batch, takes, way in itertools.product(args.batch, args.takes, args.way):
        drawn = sample(FAMILIES[batch], takes, way, args.mutants, args.draw)
        missed = [mutant for mutant in drawn.mutants if not seeds_that_catch(mutant, takes, way)]
        total = len(drawn.mutants)
        share = 1 - len(missed) / total
        print(
            f"| {batch} | {takes} | {way} | {total - len(missed)} of {total} | {share:.1%} "
            f"| {drawn.equivalent} | {drawn.unfitting} | {drawn.product} |",
            flush=True,
        )
        for mutant in sorted(missed, key=lambda m: (m.context, m.error)) if args.missed else ():
            print("   ", mutant, flush=True)
        least = min(least, share)
    return least >= 0.98


def control(args):
    def padded(circuit):
        return rewritten(circuit, lambda s: s.position == 0 and [Gate("z", (0,)), s.op])

    forms = itertools.product(args.takes, args.way)
    alarms = [form for form in forms if seeds_that_catch(padded, *form)]
    print("False alarms:", alarms or "none")
    return not alarms


PARTS = {"mutants": mutants, "control": control}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default all")
    parser.add_argument("--batch", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--takes", nargs="+", choices=TAKES, default=TAKES, help="forms of input")
    parser.add_argument("--way", nargs="+", choices=WAYS, default=WAYS, help="kinds of subject")
    parser.add_argument("--mutants", type=int, default=100, help="for each row")
    parser.add_argument("--draw", type=int, default=0, help="the seed that chooses the mutants")
    parser.add_argument("--missed", action="store_true", help="list what is missed")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    verdicts = [PARTS[part](args) for part in args.parts or PARTS]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
