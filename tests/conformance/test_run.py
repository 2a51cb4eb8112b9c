import json
import random
import sys

import numpy as np
import pytest

import noe_ref as noe
from noe_ref.conformance import Backend, check_backend, declare, pytest_checks
from tests.conformance.backends import after, luders, plain, reverse, sampler
from tests.conformance.diagnosed import BROKEN

QUICK = {"rng": 0, "examples": 0, "constructed": False}


def refuses(*_):
    raise NotImplementedError("not today")


def raises(*_):
    raise KeyError("no such wire")


def backwards(observables, order, state):
    return reverse(luders(observables, order, state))


def statuses(report):
    return {result.check: result.status for result in report.results}


@pytest.mark.parametrize(
    ("backend", "message"),
    [
        (raises, "raised KeyError: 'no such wire' (test_run.py:"),
        (lambda *_: exit(3), "raised SystemExit"),
        (lambda *_: None, "got NoneType"),
        (lambda *_: {"0": 1.0}, "got dict"),
        (lambda *_: [[1], [1, 2]], "got list"),
        (after(luders, lambda p: p + 0j), "got complex numbers"),
        (after(luders, lambda p: p[None]), "must have shape (2,), got (1, 2)"),
        (after(luders, lambda p: p * np.nan), "NaN"),
    ],
)
def test_a_malformed_answer_is_a_finding(backend, message):
    report = check_backend(backend, **QUICK)
    assert not report
    assert message in report.findings[0].message
    assert report.diagnosis is None
    assert json.loads(report.json())["passed"] is False


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[1:], "100 shots were asked for, and 99 came"),
        (lambda rows: 1 - 2 * rows, "range from -1 to 1"),
        (lambda rows: rows.astype(str), "got text"),
        (lambda rows: rows.T, "have shape (1, 100)"),
        (lambda rows: np.vstack([rows[1:], 1 - rows[:1]]), "is impossible, but came 1 time"),
    ],
)
def test_so_are_malformed_samples(change, message):
    def backend(*case, shots, seed):
        return change(sampler(luders)(*case, shots=shots, seed=seed))

    assert message in check_backend(backend, shots=100, **QUICK).findings[0].message


def test_too_few_shots_promise_no_power():
    report = check_backend(sampler(luders), shots=1, **QUICK)
    assert report.passed
    assert "may be missed" in str(report)
    assert "99%" not in str(report)


def test_malformed_samples_are_not_blamed_on_the_seeds():
    seen = set()

    def short_under_the_next_seed(*case, shots, seed):
        seen.add(seed)
        return sampler(luders)(*case, shots=shots - (seed - 1 in seen), seed=seed)

    report = check_backend(short_under_the_next_seed, shots=100, **QUICK)
    assert (statuses(report)["seeds"], report.diagnosis) == ("failed", None)


def test_a_run_that_checked_nothing_does_not_pass():
    report = check_backend(refuses, **QUICK)
    assert not report.passed
    assert "21 skipped (not today)" in str(report)
    assert "nothing was checked" in str(report)
    assert not check_backend(luders, fixed=False, **QUICK).passed
    assert not check_backend(backwards, expected_failures={"measurement": "known"}, **QUICK).passed


def test_only_declared_operations_and_sizes_are_sent():
    seen = []

    def backend(circuit):
        seen.append(circuit)
        return circuit.distribution()

    few = {"h", "ry", "cx", "measure"}
    report = check_backend(
        backend, "circuits", 0, examples=10, operations=few, max_qubits=2, max_measurements=2
    )
    assert report.passed
    assert set().union(*(circuit.features for circuit in seen)) == few
    assert max(max(c.n_qubits, c.n_measurements) for c in seen) == 2
    assert statuses(report)["reset"] == "skipped"
    assert report.results[0].skipped > 0


def test_an_expected_failure_shows_its_reason():
    known = {"postselection": "not reweighted", "reset": "fixed since"}
    report = check_backend(BROKEN["later outcome"][1], expected_failures=known, **QUICK)
    assert report.passed
    assert statuses(report)["postselection"] == "expected failure"
    assert "(not reweighted)" in str(report)
    assert "was expected to fail: fixed since" in str(report)


def test_a_seed_repeats_a_run_and_leaves_global_generators_alone():
    def cases(rng):
        seen = []
        report = check_backend(
            lambda *case: seen.append(repr(case)) or luders(*case), rng=rng, examples=3, fixed=False
        )
        return report.seed, seen

    before = random.getstate(), repr(np.random.get_state())  # noqa: NPY002
    seed, seen = cases(None)
    assert cases(seed) == (seed, seen)
    assert cases(seed + 1)[1] != seen
    assert (random.getstate(), repr(np.random.get_state())) == before  # noqa: NPY002


def test_a_backend_cannot_spoil_the_cases():
    def scribbles(observables, order, state):
        p = luders(observables, order, state)
        state[:], observables[0][:] = 0, 0
        return p

    assert check_backend(scribbles, **QUICK).passed
    assert check_backend(luders, **QUICK).passed


@pytest.mark.parametrize(
    ("precision", "threshold", "passes"),
    [
        ("double", 1e-13, False),
        ("double", 1e-16, True),
        ("amplitudes", 1e-16, False),
        ("amplitudes", 1e-28, True),
        ("single", 1e-7, True),
        (1e-10, 1e-11, True),
    ],
)
def test_small_probabilities_count_as_far_as_precision_allows(precision, threshold, passes):
    backend = after(noe.distribution, lambda p: p * (p > threshold))
    assert check_backend(backend, precision=precision, **QUICK).passed == passes


def test_gradients_by_autograd():
    def paper(params, order):
        return noe.PaperModel(len(params)).distribution(params, order)

    def too_steep(params, order):
        return paper(1.0005 * params - 0.0005 * noe.core.autodiff.value(params), order)

    assert statuses(check_backend(paper, "paper", gradients=True, **QUICK))["gradients"] == "passed"
    report = check_backend(too_steep, "paper", gradients=True, **QUICK)
    assert "1.0005 times" in report.findings[0].explanation


ADAPTER = """
from tests.conformance.diagnosed import BROKEN
broken = BROKEN[{name!r}][1]
def run(*case): return broken(*case)
def slope(*case): return broken.gradients(*case)
"""


@pytest.mark.parametrize("name", ["bit order", "V for V†", "grouping", "pruned", "gradient NaN"])
def test_the_counterexample_runs_and_fails_on_that_backend_alone(name, tmp_path, monkeypatch):
    module = f"adapter_{list(BROKEN).index(name)}"
    (tmp_path / f"{module}.py").write_text(ADAPTER.format(name=name), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    adapter, broken = __import__(module), BROKEN[name][1]
    declared = {"hermitian": broken.hermitian, "gradients": broken.gradients and adapter.slope}
    code = check_backend(adapter.run, broken.takes, **declared, **QUICK).counterexample
    with pytest.raises(AssertionError):
        exec(code, {})
    right = {
        "observables": noe.distribution,
        "paper": noe.PaperModel(2).distribution,
        "circuits": plain,
    }
    adapter.run, adapter.slope = right[broken.takes], lambda c: np.zeros((2, 1))
    exec(code, {})


def test_pytest_parameters_pass_fail_and_skip():
    def outcomes(backend, **options):
        found = {}
        for parameter in pytest_checks(backend, examples=0, **options):
            try:
                found[parameter.id] = parameter.values[0]() or "Passed"
            except (pytest.fail.Exception, pytest.skip.Exception) as outcome:
                found[parameter.id] = type(outcome).__name__
        return [found[key] for key in ("measurement", "mixed", "something-is-checked")]

    assert outcomes(luders) == ["Passed", "Skipped", "Passed"]
    assert outcomes(backwards) == ["Failed", "Skipped", "Passed"]
    assert outcomes(refuses) == ["Skipped", "Skipped", "Failed"]
    known = {"measurement": "known"}
    assert outcomes(backwards, expected_failures=known) == ["XFailed", "Skipped", "Failed"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: check_backend("luders"), "must be a function"),
        (lambda: check_backend(luders, takes="circuit"), "one of observables, paper, circuits"),
        (lambda: check_backend(plain), r"must accept \(observables, order, state\)"),
        (lambda: check_backend(lambda circuit, shots, seed: 0), "declare takes"),
        (lambda: check_backend(plain, "circuits", shots=10), r"\(circuit, shots, seed\)"),
        (lambda: check_backend(plain, "circuits", mixed=True), "needs takes=observables"),
        (lambda: check_backend(plain, "circuits", operations=["cnot"]), "'cnot'"),
        (lambda: check_backend(plain, "circuits", operations=["h"]), "must include measure"),
        (lambda: check_backend(luders, precision="half"), "precision"),
        (lambda: check_backend(luders, precision=float("nan")), "precision"),
        (lambda: check_backend(luders, shots=2**40), "limit"),
        (lambda: check_backend(luders, examples=10**9), "limit"),
        (lambda: check_backend(luders, max_qubits=30), "limit"),
        (lambda: check_backend(luders, rng=-1), "rng"),
        (lambda: check_backend(luders, expected_failures={"typo": "why"}), "'typo'"),
        (lambda: check_backend(luders, expected_failures={"mixed": ""}), "reasons"),
        (lambda: check_backend(luders, expected_failures=["mixed"]), "reasons"),
        (lambda: Backend(plain, "circuits", shots=5, gradients=True), "exact"),
        (lambda: declare(luders), "brackets"),
    ],
)
def test_bad_declarations_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_an_exception_is_a_finding_whatever_the_backend_does_to_its_printing(monkeypatch):
    class UnprintableError(Exception):
        def __str__(self):
            raise TypeError

    def quiet(*_):
        monkeypatch.setattr(sys, "tracebacklimit", 0, raising=False)
        raise UnprintableError

    (finding, *_) = check_backend(quiet, rng=0, examples=0).findings
    assert "raised UnprintableError" in finding.message
    assert "(test_run.py:" in finding.message
