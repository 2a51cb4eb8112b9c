"""Gates that are given by their matrices, which a compiler of circuits is sent by default."""

import numpy as np
import pytest

from noe_ref import Circuit
from noe_ref.circuits.operations import walk
from noe_ref.conformance import Backend, Compiler
from noe_ref.conformance.checker import Checker, Options
from tests.conformance import subjects
from tests.conformance.scoring import result_of


def checked(compiler, name="unitary"):
    return result_of(compiler, name, examples=3)


def refusing(width):
    def compiler(circuit):
        if any(op.name == "unitary" and len(op.qubits) >= width for op in walk(circuit.operations)):
            raise KeyError("unitary")
        return circuit

    return compiler


def is_diagonal(matrix):
    return np.count_nonzero(matrix) == len(matrix) and np.diagonal(matrix).all()


@pytest.mark.parametrize(("width", "status"), [(1, "skipped"), (3, "passed"), (5, "passed")])
def test_an_exception_at_a_matrix_is_a_refusal(width, status):
    result = checked(Compiler(refusing(width)))
    assert (result.status, bool(result.skipped)) == (status, width < 5)


def test_it_is_a_finding_if_matrices_were_declared():
    operations = {"unitary", "h", "sdg", "measure"}
    assert checked(Compiler(refusing(1), operations=operations)).status == "failed"


def test_matrices_spoil_no_other_check():
    result = checked(Compiler(refusing(1)), "assignments")
    assert (result.status, result.skipped) == ("passed", 0)


@pytest.mark.parametrize(
    "fault",
    [
        lambda op: len(op.qubits) == 3 and [op.replace(qubits=op.qubits[::-1])],
        lambda op: op.controls == (0, 0) and [op.replace(controls=(0, 1))],
        lambda op: op.controls and [op.replace(unitary=op.unitary * 1j)],
        lambda op: is_diagonal(op.unitary) and [op.replace(unitary=op.unitary.conj())],
        lambda op: op.condition is not None and [op.replace(condition=None)],
    ],
)
def test_a_fault_in_one_form_of_matrix_is_caught(fault):
    wrong = subjects.windows(1, lambda op: op.name == "unitary" and fault(op))
    assert checked(Compiler(wrong)).status == "failed"


def test_a_backend_of_circuits_is_sent_none_unless_it_declares_them():
    assert checked(Backend(Circuit.distribution, "circuits")).status == "skipped"


def test_the_report_says_that_matrices_were_refused():
    checker = Checker(Compiler(refusing(1)), 0, Options(examples=1, constructed=False))
    report = checker.report([checker.result(checker.checks[0])])
    assert report.coverage.refused == ("unitary",)
