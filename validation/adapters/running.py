"""Checking the adapters of one tool, in a process that loads no other."""

import importlib
import logging
import os
import warnings
from dataclasses import dataclass, replace

from noe_ref.conformance import Backend
from noe_ref.conformance.cases.circuit_case import CircuitCase
from noe_ref.conformance.checker import Checker, Options
from noe_ref.conformance.diagnosis import hint
from noe_ref.conformance.findings import Investigator
from validation.adapters.known import DOCUMENTED, FAULTS

#: These can end their process, so each call is made in another.
ISOLATED = ("ddsim", "pytket")
#: Seconds after which a call is a hang, where a listed fault is one.
TIMEOUTS = {"pytket.routing": 5}
SHORT = Options(examples=2, constructed=False)


@dataclass
class Row:
    """What one adapter showed."""

    adapter: str
    cases: int
    faults: set[int]
    unlisted: list[str]
    report: str
    seconds: float  # of processor time


def check_module(tool, args):
    warnings.simplefilter("ignore")  # the simulators' own, about the NaN that they go on to return
    logging.disable(logging.WARNING)
    module = importlib.import_module(f"validation.adapters.with_{tool}")
    options = replace(Options() if args.full else SHORT, isolate=tool in ISOLATED)
    named = {f"{tool}.{name}": x for name, x in vars(module).items() if isinstance(x, Backend)}
    return [check(name, named[name], args.seed, options) for name in named if chosen(name, args)]


def check(adapter, backend, seed, options):
    options = replace(options, timeout=TIMEOUTS.get(adapter))
    start, checker = sum(os.times()[:4]), Checker(backend, seed, options)
    if not options.constructed:  # long circuits, shot by shot, would take half of the short pass
        checker.checks = [check for check in checker.checks if check.name != "depth"]
    report, faults, unlisted = checker.run(), set(), []
    for text in [*map(str, report.findings), *listed_cases(adapter, checker)]:
        if fault := next((fault for fault in FAULTS if fault.explains(adapter, text)), None):
            faults.add(fault.number)
        elif not DOCUMENTED.explains(adapter, text):
            unlisted.append(text)
    cases, seconds = sum(x.cases for x in report.results), sum(os.times()[:4]) - start
    return Row(adapter, cases, faults, unlisted, str(report), seconds)


def listed_cases(adapter, checker):
    """The findings on the cases that come with the adapter's faults."""
    investigator = Investigator(checker.trial, checker.checks, deadline=0)
    for fault in FAULTS:
        if fault.case is not None and fault.concerns(adapter):
            case = fault.case if isinstance(fault.case, CircuitCase) else CircuitCase(fault.case)
            if failure := checker.trial.judge(case, fault.aspect):
                words = None, hint(checker.trial, case, failure)
                yield str(investigator.described("listed", case, failure, words))
    checker.trial.caller.close()


def chosen(name, args):
    """Whether a tool or an adapter is one of those asked for, or holds one, or is held by one."""
    given = [x.split(".") for x in args.only]
    return not given or any(all(map(str.__eq__, x, name.split("."))) for x in given)
