"""The kit, at its default settings, on faults that were made without sight of its cases.

mutants   the share that is caught of a random sample of a family: operation × context × error
reports   under how many seeds each public bug report is caught, in each form that it can take
control   a rewriting that keeps the meaning must not be caught

A batch measures the kit fairly only until someone has improved the kit with its misses in view.
"""

import argparse
import itertools
import sys

from noe_ref.circuits.operations import Gate
from noe_ref.conformance import Backend, Compiler
from tests.conformance.blind.batches import FAMILIES, REPORTS
from tests.conformance.blind.modelling import InText
from tests.conformance.blind.sites import rewritten
from tests.conformance.blind.witnesses import GATE_SETS, as_written, language_of, sample
from tests.conformance.scoring import WAYS, caught, caught_among
from tests.conformance.subjects import drawn, reading

TAKES = ("circuits", "qasm3", "qasm2")


def seeds_that_catch(rewrite, takes, way, seeds=1, gates=None):
    language = language_of(takes, way, gates)
    return caught(as_written(rewrite, language, way), takes, way, seeds, language.declared)


def seeds_that_catch_in_text(rewrite, takes, way, seeds):
    """The same for a rewriting of text. It too is sent only the cases that it changes."""
    outcomes = reading(rewrite)

    def counts(text, shots, seed):
        return drawn(outcomes(text), shots, seed)

    subject = {
        "exact": Backend(outcomes, takes),
        "sampled": Backend(counts, takes, shots=1000),
        "compiler": Compiler(rewrite, takes),
    }[way]

    def changes(case, _):
        (text,) = case.arguments(takes)
        return rewrite(text) != text

    return caught_among(subject, changes, way, seeds)


def mutants(args):
    print("| Batch | Takes | Way | Caught | Share | Equivalent | Unfitting | Product |")
    print("|---|---|---|--:|--:|--:|--:|--:|")
    least = 1.0
    batches = [batch for batch in args.batch if batch in FAMILIES]
    inputs = [("circuits", x) for x in args.gates] or [(x, None) for x in args.takes]
    for batch, (takes, gates), way in itertools.product(batches, inputs, args.way):
        chosen = sample(FAMILIES[batch], takes, way, args.mutants, args.draw, gates)
        missed = [x for x in chosen.mutants if not seeds_that_catch(x, takes, way, gates=gates)]
        total = len(chosen.mutants)
        share = 1 - len(missed) / total
        print(
            f"| {batch} | {gates or takes} | {way} | {total - len(missed)} of {total} "
            f"| {share:.1%} | {chosen.equivalent} | {chosen.unfitting} | {chosen.product} |",
            flush=True,
        )
        for mutant in sorted(missed, key=lambda m: (m.context, m.error)) if args.missed else ():
            print("   ", mutant, flush=True)
        least = min(least, share)
    return least >= 0.98


def reports(args):
    passed = True
    for batch in args.batch:
        scores = []
        for report in REPORTS[batch]:
            score = seeds_that_catch_in_text if isinstance(report, InText) else seeds_that_catch
            forms = [(t, way) for t, way in report.forms() if t in args.takes and way in args.way]
            counts = {form: score(report.rewrite, *form, args.seeds) for form in forms}
            scores += [[n == args.seeds for n in counts.values()]] if counts else []
            missed = [f"{t} {way} {n}" for (t, way), n in counts.items() if n < args.seeds]
            if missed and args.missed:
                print(f"https://github.com/{report.thread}: {report.what}")
                print(f"    {len(missed)} of {len(forms)} forms:", ", ".join(missed), flush=True)
        print(
            f"Batch {batch}, {len(scores)} reports. Caught under all {args.seeds} seeds: "
            f"{sum(map(all, scores))} in every form, and {sum(map(any, scores))} in some; "
            f"{sum(map(sum, scores))} of {sum(map(len, scores))} forms."
        )
        passed &= sum(map(all, scores)) >= 0.95 * len(scores)
    return passed


def control(args):
    def padded(circuit):
        return rewritten(circuit, lambda s: s.position == 0 and [Gate("z", (0,)), s.op])

    forms = itertools.product(args.takes, args.way)
    alarms = [form for form in forms if seeds_that_catch(padded, *form)]
    print("False alarms:", alarms or "none")
    return not alarms


PARTS = {"mutants": mutants, "reports": reports, "control": control}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default all")
    parser.add_argument("--batch", nargs="+", choices=REPORTS, default=list(REPORTS))
    parser.add_argument("--takes", nargs="+", choices=TAKES, default=TAKES, help="forms of input")
    parser.add_argument("--way", nargs="+", choices=WAYS, default=WAYS, help="kinds of subject")
    parser.add_argument(
        "--gates", nargs="+", choices=GATE_SETS, default=(), help="mutants: declare only such a set"
    )
    parser.add_argument("--mutants", type=int, default=100, help="for each row")
    parser.add_argument("--draw", type=int, default=0, help="the seed that chooses the mutants")
    parser.add_argument("--seeds", type=int, default=20, help="for each report")
    parser.add_argument("--missed", action="store_true", help="list what is missed")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    verdicts = [PARTS[part](args) for part in args.parts or PARTS]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
