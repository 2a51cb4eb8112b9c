"""The kit, at its default settings, on old releases of other tools. This needs uv.

witnesses   each fault's own program must be wrong in the faulty release, and right in the fixed one
score       a fault is caught if that holds of some case of the kit's
"""

import argparse
import contextlib
import importlib
import itertools
import pkgutil
import re
import sys
from pathlib import Path

from noe_ref.conformance import Backend, Compiler
from noe_ref.conformance.cases.text_case import TextCase
from tests.conformance.scoring import run_of
from validation.releases.installed import Installed

FAR = 0.1  # a distance that the shots of a right simulator stay well within
HANG = 15  # seconds
MOST_TRIED = 100  # cases, for one step of shrinking
MODULES = [x.name for x in pkgutil.iter_modules([Path(__file__).parent]) if x.name[:3] == "in_"]


@contextlib.contextmanager
def runs(module, fault, seed, max_qubits):
    """The trials of the faulty and the fixed release, and the cases of the first."""
    both = [Installed(module, fault.name, needed) for needed in (fault.faulty, fault.fixed)]
    kind = Compiler if fault.compiles else Backend
    (faulty, cases), (fixed, _) = (
        run_of(kind(f, fault.takes, max_qubits=max_qubits), seed, timeout=HANG) for f in both
    )
    fixed.trial.gives_mappings = True  # which a whole run would learn from the first answer
    try:
        yield faulty.trial, fixed.trial, (case for case, _ in cases)
    finally:
        for function in both:
            function.close()


def telling(cases, faulty, fixed):
    """Those that only the faulty release gets wrong. A case that neither gets right is split."""
    for case in cases:
        if tells(case, faulty, fixed):
            yield case
        elif not faulty.passes(case):
            yield from telling(case.parts(), faulty, fixed)


def tells(case, faulty, fixed):
    is_silent = faulty.fails(case) and faulty.judge(case).kind not in ("raised", "hang")
    return is_silent and fixed.passes(case)


def shrunk(case, faulty, fixed):
    tried = itertools.islice(case.smaller(), MOST_TRIED)
    simpler = (x for x in tried if x.complexity() < case.complexity() and tells(x, faulty, fixed))
    found = next(simpler, None)
    return case if found is None else shrunk(found, faulty, fixed)


def body(fault, case):
    """The program on one line, without its version and its library."""
    (text,) = case.arguments(fault.takes)
    return " ".join(text.partition('.inc";')[2].split() or text.split())


def witnesses(fault, faulty, fixed, _):
    case = TextCase(fault.witness, frozenset())
    if fault.compiles:
        holds = tells(case, faulty, fixed)
    else:  # some have too many bits for the kit, and so the shares are compared here
        right = case.circuit.outcomes()
        before, after = (distance(x.backend(fault.witness), right) for x in (faulty, fixed))
        holds = after < FAR < before
    return holds, "confirmed" if holds else "NOT CONFIRMED"


def distance(counts, right):
    shots = sum(counts.values())
    return sum(abs(counts.get(x, 0) / shots - right.get(x, 0)) for x in {*counts, *right}) / 2


def score(fault, faulty, fixed, cases):
    def has_trigger(case):
        return re.search(fault.trigger, body(fault, case))

    for case in telling(filter(has_trigger, cases), faulty, fixed):
        if has_trigger(smallest := shrunk(case, faulty, fixed)):
            return True, f"caught by {body(fault, smallest)}"
    return False, f"MISSED. {fault.what}"


PARTS = {"witnesses": witnesses, "score": score}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--modules", nargs="+", choices=MODULES, default=MODULES)
    parser.add_argument("--faults", nargs="+", metavar="NAME", help="by default all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--max-qubits", type=int, help="to declare; by default nothing is")
    args = parser.parse_args()
    part, verdicts = PARTS[args.part], []
    most = args.max_qubits or (6 if args.part == "witnesses" else None)
    for module in (f"validation.releases.{name}" for name in args.modules):
        for fault in importlib.import_module(module).FAULTS:
            if fault.name in (args.faults or [fault.name]):
                with runs(module, fault, args.seed, most) as run:
                    holds, words = part(fault, *run)
                print(f"{fault.name}: {words}", flush=True)
                verdicts.append(holds)
    print(f"{sum(verdicts)} of {len(verdicts)}")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
