"""The answers of lesson 7, and the solved problems: each answer on paper against `explain`."""

import numpy as np
import pytest
import sympy
from sympy import I, Matrix, Rational, cos, eye, pi, sin, sqrt
from sympy import kronecker_product as kron

import noe_ref as noe
from noe_ref import definition
from tests.course.algebra import ONE, X, Y, Z, a, assert_equal, b, phi, t
from tests.support import assert_close


def line(angle):
    """The question whose first answer is the line at this angle in the plane."""
    return cos(2 * angle) * Z + sin(2 * angle) * X


def turn(angle):
    return cos(angle / 2) * ONE - I * sin(angle / 2) * X


def test_answer_7_1():
    state = definition.start([[3 / 4, 1 / 4], [1 / 4, 1 / 4]], 2)
    assert_close(state, np.array([[3, 0], [1, np.sqrt(2)]]) / np.sqrt(12))
    assert_close(definition.probability(definition.projectors(definition.X)[0] @ state), 3 / 4)


def test_answer_7_2():
    (f,) = definition.final_states(noe.Circuit(2).h(0).cx(0, 1).reset(0)).values()
    assert_close(f, np.eye(4)[:, :2] / np.sqrt(2))


def test_answer_7_3():
    circuit = noe.Circuit(1).h(0).measure(0, error=(0.1, 0.3))
    assert_close([*definition.outcomes(circuit).values()], [0.6, 0.4])
    f = definition.final_states(circuit)["1"]
    assert_close(f @ f.conj().T, np.diag([0.05, 0.35]))


def test_8_1():
    steps = noe.explain([Z / 2, X / 2], (0, 1, 0), ONE / 2)
    assert steps.distribution.tolist() == [Rational(1, 8)] * 8


def test_8_2():
    passes = noe.explain([Z, line(t), -Z], state=ONE / 2, path=0).probability
    assert_equal(passes, sin(2 * t) ** 2 / 8)
    assert noe.explain([Z, -Z], state=ONE / 2, path=0).probability == 0


@pytest.mark.parametrize("n", [1, 2, 3, 500])
def test_8_3(n):
    pulse = noe.rotation(noe.pauli("X"), np.pi / n)
    stays = noe.explain([[pulse], noe.pauli("Z")], [0, 1] * n, path=0).probability
    assert_close(stays, np.cos(np.pi / (2 * n)) ** (2 * n), 1e-12)
    assert abs(stays - (1 - np.pi**2 / (4 * n))) < 4 / n**2


def test_8_4():
    jz, jx = sympy.diag(1, 0, -1), Matrix([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) / sqrt(2)
    start = Matrix([1, 0, -1]) / sqrt(2)
    assert (jx * start).is_zero_matrix
    for device, expected in ((jz**2, 1), (jz, Rational(1, 2))):
        steps = noe.explain([device, jx], state=start)
        assert steps.expectation(0, 0) == 1
        assert steps.distribution.reshape(-1, 3)[:, 1].sum() == expected


def test_8_5():
    paulis = {"I": ONE, "X": X, "Y": Y, "Z": Z}
    rows = [["XI", "IX", "XX"], ["IZ", "ZI", "ZZ"], ["XZ", "ZX", "YY"]]
    state = np.random.default_rng(0).normal(size=(4, 2)) @ [1, 1j]
    for names, sign in zip([*rows, *zip(*rows, strict=True)], [1] * 5 + [-1], strict=True):
        p, q, r = (kron(paulis[first], paulis[second]) for first, second in names)
        assert p * q * r == q * p * r == p * r * q == sign * eye(4)
        steps = noe.explain([*map(noe.pauli, names)], state=state / np.linalg.norm(state))
        assert_close(steps.expectation(), sign)


def test_8_6():
    c12, c23, c13 = (
        noe.explain([Z, [turn(t)]], order, [Rational(3, 5), Rational(4, 5)]).expectation()
        for order in ((0, 1, 0), (1, 0, 1, 0), (0, 1, 1, 0))
    )
    assert_equal(c12 + c23 - c13, 2 * cos(t) - cos(2 * t))
    assert (c12 + c23 - c13).subs(t, pi / 3) == Rational(3, 2)


def test_8_7():
    """With s = cos 2a, the operators' entries are cos a and sin a, and √(1 - s²) is sin 2a."""
    pointer = [sympy.diag(cos(a), sin(a)), sympy.diag(sin(a), cos(a))]
    assert_equal(pointer[0] ** 2, (ONE + cos(2 * a) * Z) / 2)
    steps = noe.explain([pointer, X], state=[cos(t / 2), sin(t / 2)])
    plus, minus = steps.steps[0]
    assert_equal(plus.probability - minus.probability, cos(2 * a) * cos(t))
    assert_equal(steps.expectation(1), sin(2 * a) * sin(t))


def test_8_8():
    psi = Matrix([cos(t), sympy.exp(I * phi) * sin(t)])
    circuit = noe.Circuit(3).h(1).cx(1, 2).cx(0, 1).h(0).measure(0).measure(1)
    circuit = circuit.x(2, when=(1, 1)).z(2, when=(0, 1))
    steps = noe.explain(circuit, state=kron(psi, eye(4)[:, 0])).steps
    assert len(steps[-1]) == 4
    for before, after in zip(steps[5], steps[-1], strict=True):
        first, second = before.outcomes
        alice = eye(4)[:, 2 * first + second]
        assert_equal(Matrix(before.amplitude), kron(alice, X**second * Z**first * psi) / 2)
        assert_equal(Matrix(after.state), kron(alice, psi))


def test_8_9():
    both, alone = (
        noe.explain([line(a), line(b)], order).distribution[0] for order in ((0, 1), [1])
    )
    assert_equal(both, cos(a) ** 2 * cos(b - a) ** 2)
    assert_equal(alone, cos(b) ** 2)
    angles = {a: pi / 9, b: 4 * pi / 9}
    assert [round(float(p.subs(angles)), 2) for p in (both, alone)] == [0.22, 0.03]


def test_8_10():
    z, x, singlet = noe.pauli("Z"), noe.pauli("X"), np.array([0, 1, -1, 0]) / np.sqrt(2)
    means = [
        noe.explain(
            [np.kron(alice, np.eye(2)), np.kron(np.eye(2), bob)], state=singlet
        ).expectation()
        for alice in (z, x)
        for bob in ((z + x) / np.sqrt(2), (z - x) / np.sqrt(2))
    ]
    assert_close(means, -np.cos(np.radians([45, 45, 45, 135])))
    assert_close(np.dot(means, [1, 1, 1, -1]), -2 * np.sqrt(2))


def test_8_11():
    angles = 2 * np.pi * np.arange(3) / 3
    kets = np.transpose([np.cos(angles / 2), np.sin(angles / 2)])
    trine = [np.sqrt(2 / 3) * np.outer(v, v) for v in kets]
    steps = noe.explain([trine], state=[np.cos(0.35), np.sin(0.35)])
    assert_close(steps.distribution, (1 + np.cos(0.7 - angles)) / 3)


def test_8_12():
    s, v = np.diag([1, 1j]), np.diag([1 + 2j, 1 - 2j]) / np.sqrt(5)
    z, x, psi = noe.pauli("Z"), noe.pauli("X"), np.array([0.6, 0.8j])
    success = z @ (3 * s + x @ s @ x) / 4
    assert_close(success, np.exp(-0.25j * np.pi) * np.sqrt(5 / 8) * v)
    circuit = noe.Circuit(3).h(1).h(2).ccx(1, 2, 0).s(0).ccx(1, 2, 0).z(0).h(1).h(2)
    steps = noe.explain(circuit.measure(1).measure(2), state=np.kron(psi, np.eye(4)[0])).steps
    assert_close(steps[-1][0].amplitude[::4], success @ psi)
    assert_close([abs(np.vdot(psi, steps[-1][k].state[k::4])) for k in (1, 2, 3)], np.ones(3))
