"""The ways to start a run: from Python, and from pytest."""

import dataclasses
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from noe_ref.conformance.backend import Backend, Compiler, as_declared
from noe_ref.conformance.cases.base import Check
from noe_ref.conformance.checker import Checker, Options
from noe_ref.conformance.report import Report
from noe_ref.core.autodiff import Rng

_REFRESH = 0.2  # seconds between two lines of progress


def check_backend(
    backend: Callable[..., Any],
    takes: str | None = None,
    rng: Rng = None,
    *,
    examples: int = 50,
    fixed: bool = True,
    constructed: bool = True,
    seconds: float | None = None,
    timeout: float | None = None,
    isolate: bool | Callable[[], Any] = False,
    progress: bool | None = None,
    **declared: Any,
) -> Report:
    """Compare a simulator with the definition, in every check that its declarations allow.

    Parameters
    ----------
    backend
        A function, or a Backend.
    takes
        "observables" (the default), "paper", "circuits", "qasm2" or "qasm3": see Backend.
    rng
        A seed for the random cases and the shots.
    examples
        About how many random cases the main checks draw.
    fixed
        False leaves only the random cases.
    constructed
        False leaves out the cases that put each operation in each context. That is much quicker,
        and shows much less.
    seconds
        A time budget, shared among the checks. The report says where it ran out.
    timeout
        After this many seconds one call is a hang. By default 20, or 50 times the slowest call.
    isolate
        Make the calls in a forked process, so that a crash or a hang in native code is a finding.
        What the function does to Python objects is then lost. A library that has started threads
        may stall in a fork; then give a picklable function that imports the backend and returns
        it, for a new interpreter to call.
    progress
        Show progress on standard error. By default, if that is a terminal.
    **declared
        Any other field of Backend.

    Returns
    -------
    Report
        On Ctrl-C, the KeyboardInterrupt has what is known so far as its `report` and its text.

    Examples
    --------
    >>> import noe_ref as noe
    >>> check_backend(noe.distribution, takes="observables", rng=0, examples=5).passed
    True
    """
    options = Options(examples, fixed, constructed, seconds, timeout, isolate)
    return _run(Checker(as_declared(backend, Backend, takes, declared), rng, options), progress)


def check_compiler(
    compiler: Callable[[Any], Any],
    takes: str | None = None,
    rng: Rng = None,
    *,
    progress: bool | None = None,
    **options: Any,
) -> Report:
    """Check that a pass, a transpiler or a converter's round trip keeps what programs do.

    Each program is compared with its compiled form, by the distance of `noe.equivalent`.

    Parameters
    ----------
    compiler
        A function that gives the kind of program that it takes, or a Compiler.
    takes
        "circuits" (the default), "qasm2" or "qasm3".
    rng, progress
        As for `check_backend`.
    **options
        The other options of `check_backend`, and any other field of Compiler.

    Returns
    -------
    Report
        Each finding has the shrunk program `before` and `after`.

    Examples
    --------
    >>> def careless(text):
    ...     return text.replace("reset", "id")
    >>> check_compiler(careless, "qasm2", constructed=False, examples=0).diagnosis
    'reset ignored'
    """
    return _run(_checker(compiler, Compiler, takes, rng, options), progress)


def pytest_checks(
    backend: Callable[..., Any],
    takes: str | None = None,
    rng: Rng = 0,
    *,
    compiler: bool = False,
    **options: Any,
) -> list[Any]:
    """The checks as pytest parameters, each a function of no arguments that runs one of them.

    Parameters
    ----------
    backend, takes, rng, **options
        As for `check_backend`, but for `progress`.
    compiler
        Run the checks of `check_compiler`. A Compiler implies it.

    Returns
    -------
    list
        For `@pytest.mark.parametrize("check", ...)` on `def test_conformance(check): check()`.

    Examples
    --------
    >>> [check.id for check in pytest_checks(lambda text: text, "qasm2", compiler=True)][:3]
    ['measurement', 'reset', 'conditions']
    """
    import pytest

    checker = _checker(backend, Compiler if compiler else Backend, takes, rng, options)

    def test(check: Check) -> None:
        result = checker.result(check)
        if result.status == "failed":
            pytest.fail(f"{checker.name}, seed {checker.seed}\n\n{result.finding}", pytrace=False)
        if result.status in ("skipped", "incomplete"):
            pytest.skip(result.summary())
        if result.status == "expected failure":
            pytest.xfail(result.summary())

    def something_is_checked() -> None:
        if (first := checker.result(checker.checks[0])).status == "incomplete":
            pytest.fail(f"{first.check} is incomplete: {first.summary()}", pytrace=False)
        if not any(checker.result(c).status in ("passed", "failed") for c in checker.checks):
            pytest.fail("every check was skipped or expected to fail", pytrace=False)

    def nothing_is_left_out() -> None:
        if gaps := checker.report([checker.result(check) for check in checker.checks]).gaps:
            pytest.skip(f"there are gaps in {', '.join(gaps)}; the report of a whole run says why")

    each = [pytest.param(partial(test, check), id=check.name) for check in checker.checks]
    whole = {"something-is-checked": something_is_checked, "no-gaps": nothing_is_left_out}
    return [*each, *(pytest.param(function, id=name) for name, function in whole.items())]


def _checker(
    function: Any, kind: type[Backend], takes: str | None, rng: Rng, given: dict[str, Any]
) -> Checker:
    names = [field.name for field in dataclasses.fields(Options)]
    options = Options(**{name: given[name] for name in names if name in given})
    declared = {name: x for name, x in given.items() if name not in names}
    return Checker(as_declared(function, kind, takes, declared), rng, options)


def _run(checker: Checker, progress: bool | None) -> Report:
    if not (sys.stderr.isatty() if progress is None else progress):
        return checker.run()
    names, start, shown = [check.name for check in checker.checks], time.monotonic(), -_REFRESH

    def show(check: str, cases: int) -> None:
        nonlocal shown
        if (now := time.monotonic() - start) - shown >= _REFRESH:
            shown, place = now, f"{names.index(check) + 1} of {len(names)}"
            line = f"check {place}, {check}: {cases:,} cases, {now:.0f} s"
            print(f"\r{line:79}", end="", file=sys.stderr, flush=True)

    checker.on_progress = show
    try:
        return checker.run()
    finally:
        print(f"\r{'':79}\r", end="", file=sys.stderr, flush=True)
