"""Distributions and states left behind, against paper-and-pencil values and a plain reference."""

import itertools
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref import strategies as some
from noe_ref.core import limits
from noe_ref.core.gates import I, X, Y, Z
from tests.support import assert_close

BELL = np.array([1, 0, 0, 1]) / np.sqrt(2)
RESET = noe.Measurement.from_kraus([[[[1, 0], [0, 0]], [[0, 1], [0, 0]]]])


def tilted(t):
    return np.cos(t) * Z + np.sin(t) * X


def plain_branches(measurements, order, state):
    """Σ_j K ρ K† for one sequence of outcomes at a time."""
    rho = state if state.ndim == 2 else np.outer(state, state.conj())
    steps = [measurements[k].operators for k in order]
    return np.array(
        [
            reduce(lambda r, kraus: sum(k @ r @ k.conj().T for k in kraus), path, rho)
            for path in itertools.product(*steps)
        ]
    )


@pytest.mark.parametrize(
    ("measurements", "order", "state", "expected"),
    [
        ([Z], None, [0, 1], [0, 1]),
        ([Y], None, np.array([1, 1j]) / np.sqrt(2), [1, 0]),
        ([Y], None, np.array([[1, 1j], [-1j, 1]]) / 2, [0, 1]),
        ([-Z, Z], None, None, [0, 0, 1, 0]),
        ([-Z, Z], (1, 0), None, [0, 1, 0, 0]),
        ([I, -I], None, None, [0, 1, 0, 0]),
        ([2 * I, 0 * I], None, None, [1]),
        ([Z, X], (), None, [1]),
        ([Z, X], (0, 1, 0), None, [0.25] * 4 + [0] * 4),
        ([tilted(np.pi / 3)], (0, 0), None, [0.75, 0, 0, 0.25]),
        ([tilted(np.pi / 3), Z], None, None, np.array([9, 3, 1, 3]) / 16),
        ([noe.pauli("ZZ"), noe.pauli("XX")], None, BELL, [1, 0, 0, 0]),
        ([noe.pauli("ZI"), noe.pauli("IX")], None, [0.5**0.5, 0.5**0.5, 0, 0], [1, 0, 0, 0]),
        ([np.diag([1, 3, 2])], None, np.diag([0.5, 0.3, 0.2]), [0.3, 0.2, 0.5]),
        (
            [np.diag([1, 3, 1]), np.diag([0, 1, 2])],
            None,
            np.eye(3) / 3,
            np.array([0, 1, 0, 1, 0, 1]) / 3,
        ),
        ([X, RESET, Z], None, None, [0.5, 0, 0.5, 0]),
    ],
)
def test_cases_worked_on_paper(measurements, order, state, expected):
    p = noe.distribution(measurements, order, state)
    assert p.dtype == np.float64
    assert_close(p, expected, atol=1e-15)


@given(st.integers(1, 4), st.data())
def test_agrees_with_density_matrices_taken_one_path_at_a_time(dim, data):
    observables = some.observables(dim) | some.observables(dim, binary=False)
    kinds = observables.map(noe.Measurement.from_observable) | some.instruments(dim)
    measurements, order = [data.draw(kinds) for _ in range(3)], data.draw(some.orders(3))
    state = data.draw(some.states(dim) | some.density_matrices(dim))
    expected = plain_branches(measurements, order, state)
    p = np.trace(expected, axis1=1, axis2=2).real
    rho = state if state.ndim == 2 else np.outer(state, state.conj())
    assert_close(noe.distribution(measurements, order, state), p)
    if dim > 1:
        assert_close(noe.branches(measurements, order, rho), expected)
        likeliest = noe.all_answers([measurements[k].n_outcomes for k in order])[p.argmax()]
        after = noe.collapse(measurements, likeliest, order, rho)
        assert_close(after, expected[p.argmax()] / p.max(), atol=1e-13)


@pytest.mark.parametrize("state", [[1, 0], np.diag([1, 0])])
@pytest.mark.parametrize("scale", [1, 3e5])
def test_a_probability_of_1e_14_has_six_right_digits(state, scale):
    p = noe.distribution([scale * tilted(2e-7)], state=state)
    assert abs(p[1] / np.sin(1e-7) ** 2 - 1) < 1e-6


@pytest.mark.parametrize("start", np.linspace(0.1, 3, 7))
def test_small_probabilities_survive_a_generic_basis(start):
    ket = np.array([np.cos(start / 2), np.sin(start / 2)])
    for state in (ket, np.outer(ket, ket)):
        assert abs(noe.distribution([tilted(start + 2e-7)], state=state)[1] / 1e-14 - 1) < 1e-6


def test_a_tiny_weight_in_a_mixture_is_kept():
    assert abs(noe.distribution([Z], state=np.diag([1, 1e-20]))[1] / 1e-20 - 1) < 1e-12


def test_branches_are_unnormalised_kets_in_the_eigenspace():
    ket = np.array([2, 1j, 2]) / 3
    kets = noe.branches([np.diag([5, 5, 1])], state=ket)
    assert_close(kets, np.array([[2, 1j, 0], [0, 0, 2]]) / 3)
    assert noe.branches([np.diag([1, -1])]).dtype == np.complex128
    assert_close(noe.collapse([np.diag([5, 5, 1])], [0], state=ket), np.array([2, 1j, 0]) / 5**0.5)
    assert_close(noe.branches([Z], state=[[0], [1]]), [[0, 0], [0, 1]])


def test_collapse_follows_a_path_too_unlikely_for_a_float():
    assert_close(noe.collapse([X, Z], [0] * 2999 + [1], [0, 1] * 1500), [0, 1], atol=1e-12)


def test_collapse_refuses_an_impossible_path_but_not_an_unlikely_one():
    with pytest.raises(noe.ImpossibleOutcomeError, match=r"\[0, 1\] have probability zero"):
        noe.collapse([tilted(0.3), Z], [0, 1, 0], order=[0, 0, 1])
    assert_close(abs(noe.collapse([tilted(2e-12)], [1])), [0, 1], atol=1e-11)


def test_many_channels_keep_the_state_small():
    damping = noe.Measurement.from_kraus([[np.diag([1, 0.99**0.5]), [[0, 0.1], [0, 0]]]])
    p = noe.distribution([damping, Z], [0] * 200 + [1], state=[0, 1])
    assert_close(p, [1 - 0.99**200, 0.99**200], atol=1e-13)


def test_a_batch_of_observables():
    angles = np.array([[0.1, 0.2, 0.3], [1.0, 2.0, 3.0]])
    batch = np.array([[[tilted(t), Z] for t in row] for row in angles])
    c, s = np.cos(angles / 2) ** 2, np.sin(angles / 2) ** 2
    expected = np.stack([c * c, c * s, s * s, s * c], axis=-1)
    assert_close(noe.distribution(batch), expected)
    assert_close((abs(noe.branches(batch)) ** 2).sum(axis=-1), expected)
    assert_close(noe.collapse(batch, [0, 0]), np.broadcast_to([1, 0], (2, 3, 2)))


def test_a_job_cut_into_halves_gives_the_markov_chain():
    angles = np.linspace(0.3, 2.9, 17)
    assert limits.BLOCK < 2**17
    answers = noe.all_answers([2] * 17)
    flips, turns = np.diff(answers, prepend=0) != 0, np.diff(angles, prepend=0) / 2
    expected = np.where(flips, np.sin(turns) ** 2, np.cos(turns) ** 2).prod(axis=1)
    assert_close(noe.distribution([tilted(t) for t in angles]), expected)


def test_many_outcomes_need_no_projector_each():
    n = 512
    fourier = np.fft.fft(np.eye(n)) / np.sqrt(n)
    position = np.diag(np.arange(n))
    p = noe.distribution([fourier @ position @ fourier.conj().T, position])
    assert_close(p, np.full(n * n, n**-2.0), atol=1e-16)


@pytest.mark.parametrize("dtype", [np.complex64, np.float32])
@pytest.mark.parametrize("scale", [1, 7])
def test_single_precision_is_ordinary_input(dtype, scale):
    a = np.array([[0.8, 0.6], [0.6, -0.8]])
    q, ket = (scale * np.kron(a, a)).astype(dtype), np.array([0, 0.6, 0, 0.8], dtype)
    for state in (ket, np.outer(ket, ket)):
        p = noe.distribution([q, noe.pauli("II")], [0], state)
        assert_close(p, 0.5 + np.array([0.5, -0.5]) * -0.8 * 0.352, atol=1e-6)  # <A><A>
        assert_close(p.sum(), 1)


def test_lists_integers_and_column_kets_are_ordinary_input():
    x = [[0, 1], [1, 0]]
    for observables in ([x], (np.array(x),), np.array([x]), np.array([x], bool), iter([x])):
        assert_close(noe.distribution(observables, range(1), [[0], [1]]), [0.5, 0.5])


def test_arguments_are_left_alone():
    observables, state = np.array([X, 3 * Y]), np.eye(2) / 2
    observables.flags.writeable = state.flags.writeable = False
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    noe.distribution(observables, None, state)
    noe.sample(observables, None, 5, state)
    assert not np.shares_memory(noe.branches(observables, (), state), state)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


def test_one_branch_of_high_rank_is_not_halved():
    signs = np.diag(np.arange(300) % 3 == 0) * 2 - np.eye(300)
    assert_close(noe.distribution([signs], [0, 0], np.eye(300) / 300), [1 / 3, 0, 0, 2 / 3])


def test_branches_finished_in_pieces_keep_their_places():
    angles = np.array([[0.3, 1.1], [2.0, 0.7]])
    batch = np.array([[tilted(a), tilted(b)] for a, b in angles])
    kets = noe.branches(batch, [0, 1] * 8)
    assert kets[0].size > limits.BLOCK
    assert_close(noe.branches(batch[0], [0, 1] * 8), kets[0])
    for index in (0, 12_345, 2**16 - 1):
        signs = 1 - 2 * (index >> np.arange(16)[::-1] & 1)
        projectors = [(I + sign * batch[:, k % 2]) / 2 for k, sign in enumerate(signs)]
        assert_close(kets[:, index], reduce(np.matmul, projectors[::-1])[..., 0])


@pytest.mark.parametrize("ket", [[1.0, 0], [1j, 0]])
def test_the_state_after_no_measurement_is_a_copy(ket):
    ket = np.array(ket)
    assert not np.shares_memory(noe.branches([Z], (), ket), ket)
