"""The definition against paper-and-pencil values, and the fast rule against the definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm, sqrtm

import noe_ref as noe
from noe_ref import definition, strategies
from noe_ref.definition import I, X, Y, Z, gate
from tests.support import assert_close


@pytest.mark.parametrize(
    ("measurements", "order", "state", "expected"),
    [
        ([Z, X], (1, 0), None, [0.25] * 4),
        ([I, -I], None, None, [0, 1, 0, 0]),
        ([np.kron(Z, I), np.kron(I, X)], None, [0.5**0.5, 0.5**0.5, 0, 0], [1, 0, 0, 0]),
        ([np.diag([0, 7, 7])], (0, 0), [0.6, 0, 0.8], [0.64, 0, 0, 0.36]),
        ([Y], None, [[0.5, -0.25j], [0.25j, 0.5]], [0.75, 0.25]),
        ([noe.Measurement.from_kraus([[0.6 * I, 0.8 * X]]), Z], (0, 0, 1), None, [0.5392, 0.4608]),
    ],
)
def test_worked_by_hand(measurements, order, state, expected):
    assert_close(definition.distribution(measurements, order, state), expected)


def test_gates_are_what_their_names_say():
    assert_close(gate("ryy", 0.7), expm(-0.35j * np.kron(Y, Y)))
    assert_close(gate("sx"), sqrtm(X + 0j))
    assert_close(gate("tdg") @ gate("tdg") @ gate("s"), I)
    assert_close(gate("ccx"), np.eye(8)[[0, 1, 2, 3, 4, 5, 7, 6]])
    assert_close(gate("cswap"), np.eye(8)[[0, 1, 2, 3, 4, 6, 5, 7]])
    assert_close(gate("u", np.pi / 2, 0, np.pi), gate("h"))
    assert_close(gate("cu", np.pi, np.pi / 2, 0, np.pi)[2:, 2:], [[0, 1], [-1j, 0]])
    assert_close(definition.on(np.kron(X, Y), (2, 0), 3), np.kron(np.kron(Y, I), X))


@given(st.integers(2, 5), st.data())
def test_the_fast_rule_equals_the_definition(dim, data):
    kinds = strategies.observables(dim) | strategies.instruments(dim)
    measurements = data.draw(st.lists(kinds, min_size=1, max_size=3))
    order = data.draw(st.lists(st.integers(0, len(measurements) - 1), max_size=3))
    rho = data.draw(strategies.density_matrices(dim))
    expected = definition.branches(measurements, order, rho)
    states = [f @ f.conj().T for f in expected.values()]
    assert_close(noe.branches(measurements, order, rho), states, 1e-12)
    p = definition.distribution(measurements, order, rho)
    assert_close(noe.distribution(measurements, order, rho), p, 1e-12)
    assert_close(noe.probability(measurements, list(expected)[-1], order, rho), p[-1], 1e-12)


@pytest.mark.parametrize("n", [1, 2, 4])
def test_the_papers_model_equals_the_definition(n):
    model = noe.PaperModel(n)
    params, order = model.init(0), [*reversed(range(n)), n - 1]
    observables = [definition.paper_observable(angles) for angles in params]
    assert_close(model.observables(params), observables)
    assert_close(model.distribution(params, order), definition.distribution(observables, order))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: definition.distribution([[[0, 2], [0, 0]]]), "Hermitian"),
        (lambda: definition.distribution([np.diag([1, 1e-10, 0])]), "well apart"),
        (lambda: definition.distribution([np.diag([10**13, 1, 0])]), "well apart"),
        (lambda: definition.distribution([Z], state=[1, 1]), "normalised"),
        (lambda: definition.outcomes(noe.Circuit(1).measure(0, postselect=1)), "probability zero"),
        (lambda: definition.outcomes(noe.Circuit(1).while_(True, noe.Circuit(1))), "still running"),
    ],
)
def test_it_refuses_what_it_cannot_answer(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_single_precision_is_judged_on_its_own_scale(scale):
    u = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    q = (scale * u * [3, 1, 1] @ u.T).astype(np.float32)
    assert_close(definition.distribution([q]), [u[0, 0] ** 2, 1 - u[0, 0] ** 2], 1e-6)
    with pytest.raises(ValueError, match="Hermitian"):
        definition.distribution([scale * np.array([[0, 2], [0, 0]])])


def test_a_rare_branch_of_a_rare_branch_is_kept():
    rare = noe.Circuit(1).ry(2e-10, 0).measure(0).reset(0)
    assert_close(definition.outcomes(rare + rare)["11"] * 1e40, 1)


def test_depolarizing_three_qubits():
    noisy = noe.Circuit(3).depolarize(0.4, 0, 1, 2).measure_pauli("ZZZ")
    assert_close(list(definition.outcomes(noisy).values()), [0.8, 0.2])


def test_a_gate_given_by_its_matrix():
    turned = noe.Circuit(2).unitary(np.kron([[0.6, -0.8], [0.8, 0.6]], I), 1, 0).measure(1)
    assert_close(list(definition.outcomes(turned).values()), [0.36, 0.64])


def test_rounding_error_in_a_large_matrix_makes_no_ket_and_no_outcome():
    u = np.linalg.qr(np.random.default_rng(0).normal(size=(128, 128)))[0]
    rho = u[:, :3] @ u[:, :3].T / 3
    assert definition.start(rho, 128).shape == (128, 3)
    assert_close(definition.distribution([u * np.repeat([5, 2], 64) @ u.T], None, rho), [1, 0])
