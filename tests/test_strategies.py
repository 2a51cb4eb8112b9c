"""Strategies give valid values, reach the hard cases, and shrink to readable ones."""

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref import strategies as some
from noe_ref.core.gates import Z
from tests.support import assert_close

MODELS = [
    noe.PaperModel(2),
    noe.PaperModel(5),
    noe.ProjectiveModel(2, 3),
    noe.InstrumentModel(2, 2),
]


@given(st.integers(1, 6), st.data())
def test_values_are_valid(dim, data):
    u, q = data.draw(some.unitaries(dim)), data.draw(some.observables(dim))
    rho, (a, b) = data.draw(some.density_matrices(dim)), data.draw(some.commuting_families(dim))
    k = data.draw(some.instruments(dim)).operators
    assert_close(u @ u.conj().T, np.eye(dim))
    assert_close(q @ q, np.eye(dim))
    assert_close(q, q.conj().T, atol=0)
    assert_close(a @ b, b @ a)
    assert_close(np.einsum("xjab,xjac->bc", k.conj(), k), np.eye(dim))
    assert_close(np.linalg.norm(data.draw(some.states(dim))), 1)
    assert_close(rho.trace(), 1)
    assert np.linalg.eigvalsh(rho).min() > -1e-15


@given(st.sampled_from(MODELS), st.data())
def test_parameters_and_orders_suit_their_model(model, data):
    order = data.draw(some.orders(model.n_questions, repeats=False))
    assert sorted(order) == list(range(model.n_questions))
    assert_close(model.distribution(data.draw(some.parameters(model)), order).sum(), 1)


def outcomes(q):
    return noe.Measurement.from_observable(q).n_outcomes


HARD_CASES = {
    "pi": (some.angles(), lambda t: t == np.pi),
    "tiny angle": (some.angles(), lambda t: 0 < abs(t) < 1e-6),
    "Y term": (some.observables(2), lambda q: abs(q.imag).max() > 0.5),
    "unequal ranks": (some.observables(4), lambda q: round(abs(q.trace())) == 2),
    "degenerate": (some.observables(4, binary=False), lambda q: outcomes(q) == 3),
    "rescaled": (some.observables(2, binary=False), lambda q: abs(q).max() > 1e3),
    "repeat": (some.orders(3), lambda order: len(set(order)) < len(order)),
    "impossible": (some.instruments(2), lambda m: noe.distribution([m]).min() == 0),
    "mixed": (some.density_matrices(2), lambda rho: np.linalg.det(rho).real > 0.1),
    "identical": (some.parameters(MODELS[0]), lambda p: p.any() and (p[0] == p[1]).all()),
}


@pytest.mark.parametrize("name", HARD_CASES)
def test_hard_cases_come_up_within_a_hundred_draws(name):
    strategy, is_hard = HARD_CASES[name]
    quick = settings(max_examples=100, phases=[Phase.generate])
    assert is_hard(find(strategy, is_hard, settings=quick))


@pytest.mark.parametrize(
    ("strategy", "simplest"),
    [
        (some.angles(), 0),
        (some.states(2), [1, 0]),
        (some.unitaries(3), np.eye(3)),
        (some.observables(2), Z),
        (some.density_matrices(2), [[1, 0], [0, 0]]),
        (some.orders(2), (0, 1)),
        (some.parameters(MODELS[0]), np.zeros((2, 7))),
    ],
)
def test_values_shrink_to_readable_ones(strategy, simplest):
    assert_close(find(strategy, lambda _: True), simplest, atol=0)


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (lambda: some.commuting_families(2, 10**9), "limit"),
        (lambda: some.commuting_families(2**12, 100), "limit"),
        (lambda: some.orders(10**9), "limit"),
        (lambda: some.circuits(max_operations=10**9), "limit"),
        (lambda: some.parameters(3), "must be a model"),
    ],
)
def test_bad_arguments_are_named(strategy, message):
    with pytest.raises((ValueError, TypeError), match=message):
        find(strategy(), lambda _: True)
