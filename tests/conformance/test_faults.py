"""Every kind of fault is caught, named and shrunk. validation/faults.py does so under 20 seeds."""

import itertools

import pytest

from noe_ref import Circuit
from noe_ref.conformance import Backend, check_backend, findings
from noe_ref.conformance.cases.base import Check
from noe_ref.conformance.cases.circuit_case import CircuitCase
from noe_ref.conformance.cases.text_case import TextCase
from noe_ref.conformance.checker import Checker, Options
from tests.conformance.diagnosed import BROKEN, RIGHT, UNLISTED

SLIGHT_TURN = Circuit(1).ry(4e-13, 0).operations[0]


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_backend_passes(name):
    report = check_backend(RIGHT[name], rng=0, examples=4, constructed=False)
    assert report.passed, report
    assert (report.diagnosis, report.counterexample) == (None, None)


@pytest.mark.parametrize("name", BROKEN)
def test_a_known_fault_is_named_and_shrunk(name):
    diagnosis, backend = BROKEN[name]
    report = check_backend(backend, rng=0, examples=0, constructed=False)
    assert not report.passed
    assert {finding.diagnosis for finding in report.findings} == {diagnosis}
    assert report.findings[0].n_qubits <= 2
    assert len(report.findings[0].sizes) <= 3


@pytest.mark.parametrize("name", UNLISTED)
def test_another_fault_is_caught_and_not_named(name, monkeypatch):
    monkeypatch.setattr(findings, "_SHRINK_OPERATIONS", 1000)  # a long case would use them all
    report = check_backend(UNLISTED[name], rng=0, examples=0, constructed=False)
    assert not report.passed
    assert report.diagnosis is None
    assert "no diagnosis" in str(report)


@pytest.mark.parametrize(
    ("backend", "circuit"),
    [
        (UNLISTED["T is S"], Circuit(2).h(0).cx(0, 1).t(0).measure_pauli("XI").measure_pauli("IX")),
        (UNLISTED["angles to six decimals"], Circuit(1).ry(2e-7, 0).measure(0)),
        (UNLISTED["angles to six decimals"], Circuit(1, [SLIGHT_TURN] * 100).h(0).measure(0)),
        (UNLISTED["Y is read as X"], Circuit(1).measure_pauli("Y").measure_pauli("X")),
        (UNLISTED["reset postselects"], Circuit(1).x(0).measure(0).reset(0)),
        (BROKEN["corrupt state"][1], Circuit(1).x(0).measure(0).measure(0, postselect=1)),
    ],
)
def test_a_case_that_looks_like_another_fault_gets_no_name(backend, circuit):
    run = Checker(backend, 0, Options(examples=0, constructed=False))
    result = run.result(Check("misleading", lambda: {"only": CircuitCase(circuit)}, None))
    assert (result.status, result.finding.diagnosis) == ("failed", None)


@pytest.mark.parametrize(
    "name", ["eigenvector", "eigenvector, paper", "grouping", "later outcome", "seeds, counted"]
)
def test_search_alone_finds_it(name):
    diagnosis, backend = BROKEN[name]
    report = check_backend(backend, rng=0, examples=15, fixed=False)
    assert (report.diagnosis, report.findings[0].origin) == (diagnosis, "search")


def test_counts_scattered_by_copied_shots_are_not_blamed_on_the_values():
    report = check_backend(BROKEN["shots in quarters"][1], rng=3)
    assert report.results[0].status == "failed"
    assert {finding.diagnosis for finding in report.findings} == {"shots not independent"}


def test_an_exception_at_two_neighbours_in_a_long_circuit_is_not_called_drift():
    def raising(circuit):
        names = [op.name for op in circuit.operations]
        if ("rz", "cy") in itertools.pairwise(names):
            raise KeyError("cy")
        return circuit.distribution()

    turns = Circuit(2).ry(0.3, 0).operations * 12
    circuit = Circuit(2, [*turns, *Circuit(2).rz(1.0, 0).cy(0, 1).operations, *turns[1:]])
    run = Checker(Backend(raising, "circuits"), 0, Options(examples=0, constructed=False))
    check = Check("long", lambda: {"only": CircuitCase(circuit.measure(0))}, None)
    finding = run.result(check).finding
    assert (finding.diagnosis, ".ry" in finding.code) == (None, False)


def text_finding(body, wrong_for):
    """The finding on a backend that flips every bit of that program alone."""
    text = f'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[2] q;\nbit[1] c;\n{body}\n'

    def backend(given):
        p = Circuit.from_qasm(given).distribution()
        return p[::-1] if wrong_for in given else p

    run = Checker(Backend(backend, "qasm3"), 0, Options(examples=0, constructed=False))
    return run.result(Check("text", lambda: {"only": TextCase(text, ())}, None)).finding


def test_a_variable_of_many_bits_neither_ends_the_run_nor_is_called_a_condition():
    body = "int n = 1; while (c[0]) { n = 0; } x q[n]; c[0] = measure q[0];"
    finding = text_finding(body, "while")
    assert finding.diagnosis != "condition ignored"
    assert "could not be examined" not in finding.explanation


def test_the_words_that_pass_are_shown():
    finding = text_finding("phase(0.5) q[0]; c[0] = measure q[0];", "phase")
    assert finding.explanation.endswith("as in `p(0.5) q[0]; c[0] = measure q[0];`")
