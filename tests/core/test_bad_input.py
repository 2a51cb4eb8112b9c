"""Bad input gets an error that names the cause, at once."""

import numpy as np
import pytest
from autograd import grad

import noe_ref as noe
from noe_ref import Measurement, branches, collapse, distribution, sample
from noe_ref.core.gates import I, X, Z
from noe_ref.core.limits import Limit

UP, DOWN = np.diag([1, 0]), np.diag([0, 1])
RESET = Measurement.from_kraus([[UP, [[0, 1], [0, 0]]]])
BATCH = np.array([[Z], [X]])
WIDE = np.eye(64)

WRONG_VALUES = [
    (lambda: distribution([Z, np.triu(X)]), r"measurements\[1\] must be Hermitian.*by 1;"),
    (lambda: distribution([1e-12 * np.triu(X)]), "must be Hermitian"),
    (lambda: distribution([X + 1e-9j * I]), "must be Hermitian"),
    (lambda: distribution(np.array([[1e12 * Z], [np.triu(X)]])), "measurements must be Hermitian"),
    (lambda: distribution([Z, Z * np.nan]), r"measurements\[1\] must be finite"),
    (lambda: distribution([Z, np.eye(3)]), r"measurements\[0\] has 2 and measurements\[1\] has 3"),
    (
        lambda: distribution([Z, np.diag([2, 2 + 1e-10 + 0j])]),
        r"measurements\[1\] has the eigenvalues 2.0000000001 and 2,",
    ),
    (lambda: distribution(Z), "got one matrix"),
    (
        lambda: distribution([[1, 0]]),
        r"measurements\[0\] must be a square matrix, got shape \(2,\)",
    ),
    (lambda: distribution([[UP, DOWN]]), "must be a square matrix"),
    (lambda: distribution([np.ones((2, 3))]), r"got shape \(2, 3\)"),
    (lambda: distribution([np.ones((0, 0))]), r"got shape \(0, 0\)"),
    (lambda: distribution([[[1, 0], [0]]]), r"measurements\[0\] must be rectangular"),
    (lambda: distribution(np.array([[UP, DOWN]])), "batch, which must hold ±1"),
    (lambda: distribution([]), "measurements must not be empty"),
    (lambda: distribution([Z], [1]), "order holds 1, which is out of range: expected 0 to 0"),
    (lambda: distribution([Z], [0] * 40 + [1]), "out of range"),
    (lambda: distribution([Z], [-1]), "order holds the negative index -1"),
    (lambda: distribution([Z], [0] * 40 + [-1]), "negative"),
    (lambda: distribution([Z], [[0]]), "order must be a flat list"),
    (lambda: distribution([Z], [[0], []]), "order must be rectangular"),
    (lambda: distribution([Z], None, [1, 1]), "state must be normalised.* 2;"),
    (lambda: distribution([Z], None, [1 - 1e-9, 0]), "normalised"),
    (lambda: distribution([Z], None, np.array([1 - 1e-4, 0], np.float32)), "normalised"),
    (lambda: distribution([Z], None, [np.inf, 0]), "state must be finite"),
    (lambda: distribution([Z], None, [1, 0, 0]), r"dimension 2.*got shape \(3,\)"),
    (lambda: distribution([Z], None, I), "its trace is 2"),
    (lambda: distribution([Z], None, I / 4), "its trace is 0.5"),
    (lambda: distribution([Z], None, np.diag([1.5, -0.5])), "eigenvalue -0.5"),
    (lambda: distribution([Z], None, [[1, 1], [0, 0]]), "state must be Hermitian"),
    (lambda: distribution([Z], [0] * 60), r"2\^60 probabilities, and the limit is 2\^25; .*sample"),
    (lambda: distribution([Z], [0] * 5000), r"over 2\^1000"),
    (lambda: distribution(BATCH, [0] * 25), r"2\^26 probabilities"),
    (lambda: distribution([WIDE], [0] * 22, WIDE / 64), r"2\^34 amplitudes computed"),
    (lambda: branches([WIDE], [0] * 20), r"2\^26 amplitudes in memory"),
    (lambda: branches([WIDE], [0] * 14, np.diag(WIDE[0])), r"2\^26 amplitudes in memory"),
    (lambda: grad(lambda k: distribution([Z], [0] * 24, k)[0])(np.eye(2)[0]), "derivative"),
    (lambda: grad(lambda t: distribution([t * Z, X], [0] + [1] * 23)[0])(1.0), "derivative"),
    (lambda: distribution([RESET, Z], [0] * 20 + [1] * 26), r"2\^26 probabilities"),
    (lambda: branches([RESET]), "must be a density matrix"),
    (lambda: collapse([Z], [0, 0]), "outcomes must have 1 entries"),
    (lambda: collapse([Z], [2]), r"outcomes\[0\] holds 2"),
    (lambda: sample([Z], None, -1), "shots must be at least 0, got -1"),
    (lambda: sample([Z], [0, 0], 2**26), r"2\^27 answers"),
    (lambda: sample([Z], [], 2**27), r"2\^27 answers"),
    (lambda: sample(BATCH, None, 1), "not a batch"),
    (lambda: Measurement.from_observable(np.broadcast_to(0.0, (5000, 5000))), "5,000 dimensions"),
    (lambda: Measurement.from_observable(np.diag(np.arange(400))).operators, "every operator"),
    (
        lambda: Measurement.from_observable(np.diag(np.arange(600).clip(300))),
        "eigenspaces of observable",
    ),
    (
        lambda: Measurement.from_projectors([UP]),
        "sum of the projectors must be the identity.*by 1;",
    ),
    (lambda: Measurement.from_projectors([UP, I / 2]), r"projectors\[1\] must be.*by 0.25"),
    (lambda: Measurement.from_projectors([[[1, 1], [0, 0]], [[0, -1], [0, 1]]]), "Hermitian"),
    (lambda: Measurement.from_projectors(UP), "projectors must be a list of square matrices"),
    (lambda: Measurement.from_kraus([I, X]), "sum of K†K must be the identity"),
    (lambda: Measurement.from_kraus([I, np.eye(3)]), r"operators\[1\] has 3"),
    (lambda: Measurement.from_kraus([[[I]]]), "a matrix or a list of them"),
    (lambda: Measurement.from_kraus(I), r"operators\[0\] must be"),
    (lambda: noe.noncommutativity(Z), "observables must be a list of square matrices"),
    (lambda: noe.noncommutativity([Z, np.triu(X)]), "observables must be Hermitian"),
    (lambda: noe.noncommutativity(np.ones((2**16 + 1, 1, 1))), "amplitudes computed"),
    (lambda: grad(noe.noncommutativity)(np.ones((2**11 + 1, 2, 2))), "derivative"),
    (lambda: noe.by_question(np.ones(4), (0, 1), (4,)), "4 entries for 2 measurements"),
    (lambda: noe.by_question(np.ones(4), (0, -1)), "negative"),
    (lambda: noe.marginal(np.ones(6), [0]), "6 entries, which does not fit"),
    (lambda: noe.marginal(1, [0]), "p must be a flat distribution"),
    (lambda: noe.marginal([], [0]), "p must be a flat distribution"),
    (lambda: noe.marginal(np.ones(4), [0, 0]), "keep must name each position once"),
    (lambda: noe.marginal(np.ones(4), [2]), "keep holds 2"),
    (lambda: noe.marginal(np.ones(4), [0], (-2, -2)), "sizes must be at least 1"),
    (lambda: noe.conditional(np.ones(4), {0: 2}), r"given\[0\] holds 2"),
    (lambda: noe.conditional(np.ones(4), {2: 0}), "given holds 2"),
    (lambda: noe.all_answers([2] * 22), "listing every outcome"),
    (lambda: noe.all_orders(20), r"\(20!\) would need 2.43e\+18 orders"),
    (lambda: noe.all_orders(10**9), "orders"),
    (lambda: noe.all_orders(0), "n_questions must be at least 1"),
    (lambda: noe.random_orders(3, 7), "only 6 orders"),
    (lambda: noe.random_orders(100, 10**6), "100,000,000 answers"),
    (lambda: noe.pauli("ZA"), "I, X, Y, Z"),
    (lambda: noe.pauli("-"), "I, X, Y, Z"),
    (lambda: noe.pauli("Z" * 13), "8,192 dimensions"),
    (lambda: noe.kron(*[I] * 40), "amplitudes"),
    (lambda: noe.kron([1, 0], I), "must be matrices"),
    (lambda: noe.rotation(2 * Z, 1), "square to the identity"),
    (lambda: noe.rotation(Z, np.nan), "angle must be finite"),
]
WRONG_TYPES = [
    (lambda: distribution("ZX"), "measurements must be a list, got str"),
    (lambda: distribution(RESET), "must be a list, got Measurement"),
    (lambda: distribution(["Z"]), r"measurements\[0\] must be a matrix.*noe.pauli\('Z'\)"),
    (lambda: distribution([Z], None, "0"), "state must be an array of numbers, got str '0'"),
    (lambda: distribution([np.full((9, 9), None)]), r"got ndarray array\(.{31}\.\.\.$"),
    (lambda: distribution([Z], [0.0]), "order must hold integers"),
    (lambda: distribution([Z], [False]), "order must hold integers"),
    (lambda: sample([Z], None, 1.5), "shots must be an integer, got float 1.5"),
    (lambda: sample([Z], None, True), "shots must be an integer"),
    (lambda: noe.by_question([1j, 0], [0]), "p must be real"),
    (lambda: noe.by_question([1, 0], None), "order must hold integers"),
    (lambda: noe.conditional([1, 0], [0]), "given must map"),
    (lambda: Measurement([UP, DOWN]), "use Measurement.from_observable"),
    (lambda: Measurement(np.array([UP, DOWN])), "use Measurement.from_observable"),
    (lambda: noe.pauli(3), "must be text"),
]


@pytest.mark.parametrize(("call", "message"), WRONG_VALUES, ids=range(len(WRONG_VALUES)))
def test_wrong_values(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(("call", "message"), WRONG_TYPES, ids=range(len(WRONG_TYPES)))
def test_wrong_types(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_a_limit_admits_its_own_size():
    limit = Limit(10, "things")
    limit.check(10, "this", "do less")
    with pytest.raises(
        ValueError, match=r"^this would need 11 things, and the limit is 10; do less$"
    ):
        limit.check(11, "this", "do less")


def test_a_gate_or_a_povm_in_the_wrong_place_is_named():
    with pytest.raises(ValueError, match=r"write noe\.evolution"):
        noe.distribution([np.diag([1, 1j])])
    with pytest.raises(ValueError, match="square roots of its effects"):
        noe.Measurement.from_kraus([np.diag([0.9, 0.1]), np.diag([0.1, 0.9])])
