"""Gates, modifiers and registers, against matrices written out here."""

import numpy as np
import pytest
from scipy.linalg import block_diag, expm, sqrtm

from noe_ref import Circuit, pauli
from noe_ref.circuits.qasm import reading
from tests.support import assert_close

I, X, Y, Z = map(pauli, "IXYZ")  # noqa: E741
H, SX = (X + Z) / np.sqrt(2), sqrtm(X)


def turn(string, angle):
    return expm(-0.5j * angle * pauli(string))


def phase(angle):
    return np.diag([1, np.exp(1j * angle)])


def su2(theta, phi, lam):
    return turn("Z", phi) @ turn("Y", theta) @ turn("Z", lam)


def usual(theta, phi, lam):
    return np.exp(0.5j * (phi + lam)) * su2(theta, phi, lam)


def ctrl(u, n=1):
    return block_diag(np.eye(len(u) * (2**n - 1)), u)


def matrix(call, size, start='include "stdgates.inc";'):
    n = size.bit_length() - 1
    qubits = ", ".join(f"q[{k}]" for k in range(n))
    return Circuit.from_qasm(f"{start} qreg q[{n}]; {call} {qubits};").matrix()


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("U(0.3, 0.5, 0.7)", np.exp(0.15j) * usual(0.3, 0.5, 0.7)),
        ("ctrl @ U(pi, 0, pi)", ctrl(1j * X)),
        ("u3(0.3, 0.5, 0.7)", su2(0.3, 0.5, 0.7)),
        ("u2(0.5, 0.7)", su2(np.pi / 2, 0.5, 0.7)),
        ("cu(0.3, 0.5, 0.7, 0.2)", ctrl(np.exp(0.2j) * usual(0.3, 0.5, 0.7))),
        ("CX", ctrl(X)),
        ("rx(3 / 5)", I),
        ("ctrl @ rz(0.3)", ctrl(turn("Z", 0.3))),
        ("cphase(0.3)", ctrl(phase(0.3))),
        ("ctrl @ gphase(0.3)", phase(0.3)),
        ("negctrl @ gphase(0.3)", phase(0.3)[::-1, ::-1]),
        ("gphase(0.3)", np.exp(0.3j) * I),
        ("ctrl(2) @ h", ctrl(H, 2)),
        ("negctrl @ ctrl @ y", block_diag(I, Y, I, I)),
        ("ctrl @ negctrl @ y", block_diag(I, I, Y, I)),
        ("ctrl@x", ctrl(X)),
        ("inv @ U(0.3, 0.5, 0.7)", np.exp(-0.15j) * usual(0.3, 0.5, 0.7).conj().T),
        ("pow(0.5) @ x", SX),
        ("pow(1 / 2) @ x", I),
        ("pow(-3) @ t", phase(-0.75 * np.pi)),
        ("inv @ pow(0.5) @ z", phase(-np.pi / 2)),
        ("pow(0.5) @ inv @ z", phase(np.pi / 2)),
        ("pow(0.5) @ p(1.5 * pi)", phase(-np.pi / 4)),
        ("pow(0.5) @ ctrl @ x", ctrl(SX)),
        ("gate g(t) a, b { h b; gphase(t); } ctrl @ g(0.3)", ctrl(np.exp(0.3j) * np.kron(I, H))),
        ("gate g a { for int i in [1:3] t a; h a; } inv @ g", phase(-0.75 * np.pi) @ H),
        ("gate g a { x a; } gate x a { z a; } g", X),
        ("gate sxdg a { s a; h a; s a; } sxdg", phase(np.pi / 2) @ H @ phase(np.pi / 2)),
        ("gate h a { z a; } gate sxdg a { h a; sdg a; h a; } sxdg", phase(-np.pi / 2)),
    ],
)
def test_version_3_with_its_phases(call, expected):
    assert_close(matrix(call, len(expected)), expected)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("rz(0.3)", phase(0.3)),
        ("u3(0.3, 0.5, 0.7)", usual(0.3, 0.5, 0.7)),
        ("sx", phase(-np.pi / 2) @ H @ phase(-np.pi / 2)),
        ("rzz(0.3)", ctrl(X) @ np.kron(I, phase(0.3)) @ ctrl(X)),
    ],
)
def test_qelib1_keeps_its_own_phases_in_version_3(call, expected):
    assert_close(matrix(call, len(expected), 'OPENQASM 3; include "qelib1.inc";'), expected)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("rx(3 / 5)", turn("X", 0.6)),
        ("rx(-2 ^ 2 + 2 ^ -1 * ln(exp(3)) + 1.e0)", turn("X", -1.5)),
        ("cu3(0.3, 0.5, 0.7)", ctrl(usual(0.3, 0.5, 0.7))),
        ("csx", ctrl(SX)),
        ("c3sqrtx", ctrl(SX, 3)),
        ("c4x", ctrl(X, 4)),
        ("rccx", block_diag(I, I, Z, Y)),
        ("rc3x", block_diag(np.eye(12), 1j * Z, 1j * Y)),
        ("U1q(0.3, 0.5)", expm(-0.15j * (np.cos(0.5) * X + np.sin(0.5) * Y))),
        ("ZZ", turn("ZZ", np.pi / 2)),
        ("Rxxyyzz(0.1, 0.2, 0.3)", turn("XX", 0.1) @ turn("YY", 0.2) @ turn("ZZ", 0.3)),
        ("opaque delay(t) a; delay(20)", I),
        ("gate inv(angle) in, end { rx(angle) end; barrier in; } inv(1)", turn("IX", 1)),
        ("gate swap() a, b { x a; } swap()", pauli("XI")),
        ("gate gphase(t) a { x a; } gphase(1)", X),
    ],
)
def test_version_2_and_the_gates_that_exporters_add(call, expected):
    assert_close(matrix(call, len(expected), 'OPENQASM 2.0; include "hqslib1.inc";'), expected)


def test_a_call_on_registers_acts_on_each_qubit_in_turn():
    text = """include "stdgates.inc"; qubit[2] a; qubit b; qubit[3] c;
    cx a, b; let d = c[2:-1:1] ++ b; cz d[{0, -1}], a;
    barrier; delay[20ns] a; box { reset c[:1]; }"""
    assert Circuit.from_qasm(text) == Circuit(6).cx(0, 2).cx(1, 2).cz(5, 0).cz(2, 1).reset(3).reset(
        4
    )
    assert reading.read(text)[4] == ("a[0]", "a[1]", "b", "c[0]", "c[1]", "c[2]")


def test_physical_qubits_keep_their_numbers():
    text = 'include "stdgates.inc"; h $3; bit b = measure $3;'
    assert Circuit.from_qasm(text) == Circuit(4).h(3).measure(3, "b")


def test_a_power_can_depend_on_measurements():
    text = """include "stdgates.inc"; qubit[2] q; qubit r; bit[2] k; bit b;
    h q; k = measure q; pow(k / 2.0) @ x r; b = measure r;"""
    ones = Circuit.from_qasm(text).distribution().reshape(4, 2)[:, 1]
    assert_close(4 * ones, [0, 1, 0.5, 0.5])


def test_version_2_tests_a_register_once_for_a_whole_call():
    text = 'include "qelib1.inc"; qreg q[2]; creg c[2]; x q; if(c==0) measure q -> c;'
    assert Circuit.from_qasm(text).outcomes() == {"11": 1.0}


def test_the_classical_statements_that_exporters_add_to_version_2():
    text = """OPENQASM 2.0; include "hqslib1.inc"; qreg q[1]; creg a[2]; creg b[4]; creg bit[1];
    a = 3; b = ((a << 2) ^ (a - 2)); if(b>=13) bit[0] = (a[0] ^ b[1]); if(bit[0]==1) x q[0];
    gphase(0.3) ; a = b; measure q[0] -> a[1];"""
    assert Circuit.from_qasm(text).outcomes() == {"1110111": pytest.approx(1, abs=1e-15)}


@pytest.mark.parametrize("test", ["a[0]^b[0]", "(a[0] ^ b[0]) == 1", " (a^b)==1"])
@pytest.mark.parametrize("effect", ["c[0] = 1;", "rx(pi * 3^2) q[0]; measure q[0] -> c[0];"])
@pytest.mark.parametrize(("a", "b"), [(0, 0), (0, 1), (1, 0), (1, 1)])
def test_in_a_test_of_version_2_the_caret_is_an_exclusive_or(test, effect, a, b):
    head = 'OPENQASM 2.0; include "hqslib1.inc"; qreg q[1]; creg a[1]; creg b[1]; creg c[1];'
    outcomes = Circuit.from_qasm(f"{head} a = {a}; b = {b}; if({test}) {effect}").outcomes()
    assert outcomes[f"{a}{b}{int(a != b)}"] == pytest.approx(1, abs=1e-14)


@pytest.mark.parametrize("version", [2, 3])
def test_a_sign_belongs_to_its_number_only_if_that_is_the_whole_argument(version):
    power = "^" if version == 2 else "**"
    angles = f"-0.5, -2.0{power}2, 1.0 -0.25"
    text = f'OPENQASM {version}.0; include "qelib1.inc"; qreg q[1]; u({angles}) q[0];'
    assert Circuit.from_qasm(text).operations[0].angles == (-0.5, -4.0, 0.75)


def test_a_statement_means_what_its_own_program_declares():
    for head, qubit in (("qubit[2] q;", 1), ("qubit[2] r; qubit[2] q;", 3)):
        assert Circuit.from_qasm(f"{head} reset q[1];").operations[0].qubits == (qubit,)
    with pytest.raises(ValueError, match="line 2: the index 1 is out of range"):
        Circuit.from_qasm("qubit[1] q;\nreset q[1];")
