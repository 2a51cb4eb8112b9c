"""The kit, at its default settings, on old releases of other tools. This needs uv.

witnesses   each fault's own program must be wrong in the faulty release, and right in the fixed one
score       a fault is caught if that holds of some case of the kit's
"""

import argparse
import contextlib
import importlib
import pkgutil
import sys
from pathlib import Path

from noe_ref.conformance import Backend, Compiler
from noe_ref.conformance.cases.text_case import TextCase
from tests.conformance.scoring import run_of
from validation.releases.installed import Installed

MODULES = [x.name for x in pkgutil.iter_modules([Path(__file__).parent]) if x.name[:3] == "in_"]


@contextlib.contextmanager
def runs(module, fault, seed):
    """The trials of the faulty and the fixed release, and the cases of the first."""
    both = [Installed(module, fault.name, needed) for needed in (fault.faulty, fault.fixed)]
    kind = Compiler if fault.compiles else Backend
    (faulty, cases), (fixed, _) = (run_of(kind(f, fault.takes), seed) for f in both)
    try:
        yield faulty.trial, fixed.trial, (case for case, _ in cases)
    finally:
        for function in both:
            function.close()


def telling(cases, faulty, fixed):
    """Those that only the faulty release gets wrong. A case that neither gets right is split."""
    for case in cases:
        try:
            failure = faulty.judge(case)
        except NotImplementedError:
            yield from telling(case.parts(), faulty, fixed)
            continue
        if failure and failure.kind != "raised" and fixed.passes(case):
            yield case
        elif failure:
            yield from telling(case.parts(), faulty, fixed)


def witnesses(fault, faulty, fixed, _):
    case = TextCase(fault.witness, frozenset())
    before, after = (trial.judge(case) for trial in (faulty, fixed))
    holds = before is not None and before.kind != "raised" and after is None
    words = [failure.message[:200] if failure else "right" for failure in (before, after)]
    return holds, "confirmed" if holds else "NOT CONFIRMED. Faulty: {}. Fixed: {}".format(*words)


def score(fault, faulty, fixed, cases):
    found = next(telling(cases, faulty, fixed), None)
    return found is not None, f"caught by {found.key[:30]!r}" if found else f"MISSED: {fault.what}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=["witnesses", "score"])
    parser.add_argument("--modules", nargs="+", choices=MODULES, default=MODULES)
    parser.add_argument("--faults", nargs="+", metavar="NAME", help="by default all")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    part, verdicts = globals()[args.part], []
    for module in (f"validation.releases.{name}" for name in args.modules):
        for fault in importlib.import_module(module).FAULTS:
            if fault.name in (args.faults or [fault.name]):
                with runs(module, fault, args.seed) as run:
                    holds, words = part(fault, *run)
                print(f"{fault.name}: {words}", flush=True)
                verdicts.append(holds)
    print(f"{sum(verdicts)} of {len(verdicts)}")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
