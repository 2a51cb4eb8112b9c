"""The ansatz is its gates' Kronecker products, and the closed form is a theorem about it."""

from functools import reduce

import numpy as np
import pytest
from autograd import grad, hessian, jacobian
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

import noe_ref as noe
from noe_ref import laws
from noe_ref import strategies as some
from noe_ref.core.gates import X, Y, Z
from noe_ref.models.ansatz import unitary
from tests.support import assert_close

MODELS = st.builds(noe.PaperModel, st.integers(1, 4), st.none() | st.integers(1, 3))


def padded(matrix, qubit, n):
    return reduce(np.kron, [np.eye(2**qubit), matrix, np.eye(2 ** (n - qubit) // len(matrix))])


def gate_by_gate(angles, n):
    generators = [padded(p, q, n) for q in range(n) for p in (X, Z, X)]
    generators += [padded(np.kron(X, X), q, n) for q in range(n - 1)]
    gates = [expm(-0.5j * t * p) for t, p in zip(angles, generators, strict=True)]
    return reduce(np.matmul, gates[::-1])


def by_definition(model):
    return noe.LayeredModel(model.n_questions, model.n_qubits, layers=1)


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_the_unitary_is_the_product_of_its_gates(n):
    angles = noe.PaperModel(2, n).init(n)
    assert_close(unitary(angles), [gate_by_gate(row, n) for row in angles])


@pytest.mark.parametrize(("n", "layers"), [(1, 1), (3, 1), (2, 3)])
def test_observables_conjugate_z_by_the_layers_in_turn(n, layers):
    model = noe.LayeredModel(2, n, layers)
    params = model.init(0)
    blocks = [[gate_by_gate(part, n) for part in np.split(row, layers)] for row in params]
    vs = [reduce(np.matmul, each[::-1]) for each in blocks]
    assert_close(model.observables(params), [v @ padded(Z, 0, n) @ v.conj().T for v in vs])


@given(MODELS, st.data())
def test_the_closed_form_equals_the_kronecker_form(model, data):
    params, order = data.draw(some.parameters(model)), data.draw(some.orders(model.n_questions))
    laws.model_definition(model.distribution, model, params, order, atol=4e-15)
    for scaled in (False, True):
        zeta = by_definition(model).noncommutativity(params, scaled=scaled)
        assert_close(model.noncommutativity(params, scaled=scaled), zeta, atol=1e-12)


@given(MODELS, st.data())
def test_gradients_equal_the_kronecker_form_and_finite_differences(model, data):
    params, order = data.draw(some.parameters(model)), data.draw(some.orders(model.n_questions))
    weights = np.random.default_rng(0).normal(size=2 ** len(order))

    def closed(p):
        return model.distribution(p, order) @ weights

    defined = grad(lambda p: noe.distribution(model.observables(p), order) @ weights)(params)
    assert_close(grad(closed)(params), defined, atol=1e-13)
    laws.gradient_consistency(closed, grad(closed), params, atol=1e-10)


@pytest.mark.parametrize("model", [noe.PaperModel(3), noe.PaperModel(2, 1)])
def test_the_gradient_of_zeta_equals_the_kronecker_form(model):
    params = model.init(0, trials=2)
    expected = jacobian(by_definition(model).noncommutativity)(params)
    assert_close(jacobian(model.noncommutativity)(params), expected, atol=1e-12)


def test_identical_observables_have_zeta_and_its_gradient_exactly_zero():
    model = noe.PaperModel(3)
    params = np.repeat(model.init(0)[:1], 3, axis=0)
    assert model.noncommutativity(params) == 0
    assert not grad(model.noncommutativity)(params).any()


@pytest.mark.parametrize("angle", [0, np.pi])
def test_hessians_at_impossible_branches(angle):
    model, weights = noe.PaperModel(2), np.array([1.0, -2.0, 3.0, 0.5])
    params = np.full(model.shape, float(angle))
    closed, defined = (
        hessian(lambda p, m=m: m.distribution(p) @ weights) for m in (model, by_definition(model))
    )
    assert abs(closed(params)).max() > 0.1
    assert_close(closed(params), defined(params))


def test_log_probability_where_one_chain_is_impossible():
    model = noe.PaperModel(2)
    params = np.zeros(model.shape)
    params[:, 0], params[1, 2], params[1, 6] = 0.9, 0.4, 0.4  # the axes coincide for s = -1

    def log_p(p):
        return model.log_probability(p, (0, 1), (0, 1))

    def defined(p):
        return by_definition(model).log_probability(p, (0, 1), (0, 1))

    assert_close(log_p(params), np.log(np.cos(0.45) ** 2 * np.sin(0.4) ** 2 / 2))
    assert_close(grad(log_p)(params), grad(defined)(params), atol=1e-12)
    assert_close(hessian(log_p)(params), hessian(defined)(params), atol=1e-11)


def test_axes_are_the_observable_on_each_value_of_x():
    model = noe.PaperModel(2)
    params = model.init(0, trials=3)
    spins = np.einsum("tqsk,kab->tqsab", model.axes(params), [X, Y, Z])
    sectors = [(np.eye(2) + s * X) / 2 for s in (1, -1)]
    rebuilt = np.einsum("tqsab,scd->tqacbd", spins, sectors).reshape(3, 2, 4, 4)
    assert_close(rebuilt, model.observables(params))


def test_effective_marks_the_parameters_that_matter():
    for model in (noe.PaperModel(3), noe.PaperModel(3, 1)):
        slopes = jacobian(by_definition(model).distribution)(model.init(0))
        assert ((abs(slopes).max(axis=0) > 1e-12) == model.effective).all()


def test_a_probability_of_1e_14_has_six_right_digits():
    model = noe.PaperModel(2)
    params = np.zeros(model.shape)
    params[:, 0] = 1, 1 + 2e-7
    assert abs(model.distribution(params)[1] / (np.cos(0.5) ** 2 * 1e-14) - 1) < 1e-6


@pytest.mark.parametrize("length", [7, 8, 9, 12])
def test_long_orders(length):
    model = noe.PaperModel(3, 2)
    params = model.init(0, trials=2)
    orders = np.random.default_rng(1).integers(3, size=(3, length))
    weights = np.random.default_rng(2).normal(size=(2, 3, 2**length))
    closed, defined = model.distributions, by_definition(model).distributions
    assert_close(closed(params, orders), defined(params, orders))
    slopes = [
        grad(lambda p, f=f: (f(p, orders) * weights).sum())(params) for f in (closed, defined)
    ]
    assert_close(*slopes, atol=1e-12)


def test_three_thousand_questions_do_not_underflow():
    model = noe.PaperModel(3000, n_qubits=1)
    params = np.zeros(model.shape)
    params[::2, 0] = np.pi / 2  # Y, Z, Y, Z, ...: every answer is a fair coin
    answers = model.sample(params, range(3000), 4, rng=0)
    assert abs(answers.mean() - 0.5) < 0.03
    assert_close(model.log_probability(params, range(3000), answers), [-3000 * np.log(2)] * 4, 1e-9)


def test_zeta_of_many_pairs():
    model = noe.PaperModel(400, n_qubits=1)
    params = np.zeros(model.shape)
    params[::2, 0] = np.pi / 2
    assert_close(model.noncommutativity(params), 4 * 200**2, atol=1e-8)
