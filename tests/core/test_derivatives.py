"""Derivatives of the rule, against calculus and finite differences."""

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad, hessian, jacobian, make_jvp

import noe_ref as noe
from noe_ref.core.autodiff import take, without_tape
from noe_ref.core.gates import I, X, Y, Z
from tests.support import assert_close, finite_differences

ANGLES = [0.0, np.pi, np.pi / 2, 0.7]


def tilted(t):
    return anp.cos(t) * Z + anp.sin(t) * Y


def forward(f):
    return lambda t: make_jvp(f)(t)(1.0)[1]


def mixed(t):
    return (I + tilted(t)) / 2


# Each is cos²(t/2), sin²(t/2), reached through another door.
DOORS = {
    "binary": lambda t: noe.distribution([tilted(t)]),
    "batch": lambda t: noe.distribution(anp.reshape(tilted(t), (1, 1, 2, 2)))[0],
    "rescaled": lambda t: noe.distribution([(3 + t) * tilted(t)]),
    "passing through ±1": lambda t: noe.distribution([anp.exp(anp.sin(t)) * tilted(t)]),
    "degenerate": lambda t: noe.distribution([5 * noe.kron(tilted(t), I) + np.eye(4)]),
    "unequal ranks": lambda t: noe.distribution([noe.kron(mixed(t), np.diag([2, 0]))]),
    "nested lists": lambda t: noe.distribution(
        [[[anp.cos(t), -1j * anp.sin(t)], [1j * anp.sin(t), -anp.cos(t)]]]
    ),
    "ket": lambda t: noe.distribution([Z], state=[anp.cos(t / 2), 1j * anp.sin(t / 2)]),
    "density matrix": lambda t: noe.distribution([Z], state=mixed(t)),
    "projectors": lambda t: noe.distribution(
        [noe.Measurement.from_projectors([mixed(t), I - mixed(t)])]
    ),
    "Kraus": lambda t: noe.distribution(
        [noe.Measurement.from_kraus([anp.cos(t / 2) * np.eye(2), anp.sin(t / 2) * Y])]
    ),
    "branches": lambda t: anp.real(noe.branches([Z], state=mixed(t)).sum(axis=(1, 2))),
    "channels": lambda t: noe.distribution(
        [noe.Measurement.from_kraus([[np.diag([1, 0]), np.diag([0, 1j])]]), Z],
        [0] * 6 + [1],
        mixed(t),
    ),
}


@pytest.mark.parametrize("t", ANGLES)
@pytest.mark.parametrize("door", DOORS)
def test_first_and_second_derivatives_also_at_impossible_branches(door, t):
    f, signs = DOORS[door], np.array([0.5, -0.5])
    assert_close(f(t), 0.5 + signs * np.cos(t))
    assert jacobian(f)(t).dtype == np.float64
    for derivative in (jacobian, forward):
        assert_close(derivative(f)(t), -signs * np.sin(t), atol=1e-13)
        assert_close(derivative(derivative(f))(t), -signs * np.cos(t), atol=1e-13)


@pytest.mark.parametrize("door", ["passing through ±1", "degenerate"])
def test_higher_derivatives(door):
    third = forward(forward(forward(DOORS[door])))
    assert_close(third(0.0), [0, 0], atol=1e-12)
    assert_close(forward(third)(0.0), [0.5, -0.5], atol=1e-12)


def test_a_generic_hermitian_matrix_and_mixed_state():
    rng = np.random.default_rng(0)
    a, b, c, d = (m + m.conj().T for m in rng.normal(size=(4, 3, 3, 2)) @ [1, 1j])

    def p(x):
        root = c + x[1] * d
        rho = root @ root / anp.real(anp.sum(root * anp.conj(root)))
        return noe.distribution([a + x[0] * b, c - x[1] * x[0] * a], (0, 1, 0), rho)

    x, weights = np.array([0.3, -0.2]), rng.normal(size=27)
    assert_close(jacobian(p)(x), finite_differences(p, x), atol=1e-9)
    slope = grad(lambda x: p(x) @ weights)
    assert_close(hessian(lambda x: p(x) @ weights)(x), finite_differences(slope, x), atol=1e-8)


def test_a_small_branch_keeps_its_digits_through_many_traced_channels():
    def p(t):
        channel = noe.Measurement.from_kraus([[anp.cos(t) * I, anp.sin(t) * Y]])
        return noe.distribution([tilted(2e-7), channel, Z], [0] + [1] * 5 + [2])

    value, slope = make_jvp(p)(0.2)(1.0)
    assert_close(value[2:] / 1e-14, 0.5 + np.array([-0.5, 0.5]) * np.cos(0.4) ** 5, atol=1e-6)
    assert_close(slope[2] / 1e-14, 5 * np.cos(0.4) ** 4 * np.sin(0.4), atol=1e-6)


def test_the_collapsed_state_and_conditionals_have_derivatives():
    def f(t):
        p = noe.by_question(noe.distribution([tilted(t), tilted(2 * t), Z], (2, 0, 1)), (2, 0, 1))
        ket = noe.collapse([tilted(t)], [0])
        return anp.concatenate([anp.imag(ket), noe.marginal(noe.conditional(p, {1: 0}), [0])])

    assert_close(jacobian(f)(0.7), finite_differences(f, 0.7), atol=1e-9)


def test_integer_input_has_no_gradient_and_single_precision_has_one():
    with pytest.raises(TypeError, match="integers"):
        grad(lambda ket: noe.distribution([X], state=ket)[0])(np.array([1, 0]))
    slope = grad(lambda ket: noe.distribution([X], state=ket)[0])(np.array([1, 0], np.float32))
    assert_close(slope, [1, 1])


@pytest.mark.parametrize("shape", [(5,), (5, 2, 3), (5, 2**13)])
@pytest.mark.parametrize("unit", [1, 1 + 2j])
def test_the_gathering_primitive(shape, unit):
    rows, index = (
        np.random.default_rng(0).normal(size=shape) * unit,
        np.array([[3, 0], [3, 1], [0, 0]]),
    )

    def loss(pick):
        return lambda x: anp.real(
            anp.sum(pick(x) ** 3 * np.arange(6).reshape(3, 2, *[1] * len(shape[1:])))
        )

    ours, theirs = loss(lambda x: take(x, index)), loss(lambda x: x[index])
    assert_close(grad(ours)(rows), grad(theirs)(rows), atol=1e-11)
    for mode in (
        lambda f: make_jvp(f)(rows)(rows)[1],
        lambda f: grad(lambda x: anp.real(anp.sum(f(x))))(rows),
    ):
        assert_close(mode(grad(ours)), mode(grad(theirs)), atol=1e-11)


def test_recomputing_gives_the_same_derivatives():
    x = np.array([0.3, 0.9])
    assert_close(hessian(lambda x: without_tape(x, anp.sin).sum())(x), np.diag(-np.sin(x)))
    assert_close(make_jvp(lambda x: without_tape(x, anp.sin))(x)(x)[1], x * np.cos(x))


def test_an_impossible_branch_stays_zero_through_many_traced_channels():
    def p(t):
        channel = noe.Measurement.from_kraus([[anp.cos(t) * I, anp.sin(t) * Y]])
        return noe.distribution([Z, channel], [0] + [1] * 5 + [0])

    value, slope = make_jvp(p)(0.2)(1.0)
    assert_close(value, [0.5 + np.cos(0.4) ** 5 / 2, 0.5 - np.cos(0.4) ** 5 / 2, 0, 0])
    assert_close(slope[2:], [0, 0])


def test_a_python_float_can_be_differentiated():
    def yes(t):
        return noe.distribution([Z], state=noe.rotation(Y, t)[:, 0])[1]

    assert_close(grad(yes)(0.7), np.sin(0.7) / 2)
    assert_close(grad(grad(yes))(0.7), np.cos(0.7) / 2)


@pytest.mark.parametrize("spectrum", [(3.0, 1.0, 0.0), (3.0, 3.0, -2.0), (1.0, -1.0, -1.0)])
def test_eigenvalues_move_with_their_observable(spectrum):
    def eigenvalues(t):
        return noe.Measurement.from_observable(t**2 * np.diag(spectrum)).eigenvalues

    distinct = np.array(sorted(set(spectrum), reverse=True))
    assert_close(jacobian(eigenvalues)(1.0), 2 * distinct)


def test_an_eigenvalue_has_the_curvature_of_second_order_perturbation():
    def largest(t):  # √(4 + t²)
        return noe.Measurement.from_observable(2 * noe.pauli("Z") + t * noe.pauli("X")).eigenvalues[
            0
        ]

    assert_close(grad(grad(largest))(0.0), 0.5)
