"""The formulas and answers of lessons 1 to 3."""

import itertools

import numpy as np
import sympy
from sympy import I, Matrix, Rational, cos, eye, sin, sqrt
from sympy import kronecker_product as kron

import noe_ref as noe
from tests.course.algebra import (
    BOTH,
    ONE,
    PAIRS,
    SIGNS,
    TILTED,
    A,
    B,
    X,
    Y,
    Z,
    a,
    assert_equal,
    b,
    commutator,
    d1,
    projector,
    r,
    t,
)
from tests.support import assert_close


def effect(p, q, x, y):
    """D, whose mean is the order effect."""
    f, g = projector(p, x), projector(q, y)
    return f * g * f - g * f * g


def random_pairs(n=20):
    model, rng = noe.ProjectiveModel(2, 4), np.random.default_rng(0)
    return model.observables(model.init(rng, n))


def test_0_1():
    for p, q, product in [(X, Y, Z), (Y, Z, X), (Z, X, Y)]:
        assert (p * p, p * q, q * p) == (ONE, I * product, -I * product)
    assert_close(np.array([X, Y, Z], complex), [noe.pauli(letter) for letter in "XYZ"])


def test_1_1():
    for x in SIGNS:
        assert_equal(projector(A, x) ** 2, projector(A, x))
        assert_equal(A * projector(A, x), x * projector(A, x))
    assert_equal(projector(A, 1) * projector(A, -1), 0)
    assert_equal(projector(A, 1) + projector(A, -1), 1)


def test_1_2():
    for p, q in random_pairs(3):
        first = (np.eye(4) - p)[:, 0] / 2
        second = (np.eye(4) + q) / 2 @ first / np.linalg.norm(first)
        product = np.vdot(first, first) * np.vdot(second, second)
        assert_close(product, noe.distribution([p, q])[2])


def test_1_3():
    for (x, y), p in zip(PAIRS, noe.explain([TILTED, Z]).distribution, strict=True):
        assert_equal(p, (1 + x * cos(t)) * (1 + x * y * cos(t)) / 4)


def printed_form(u, w, psi):
    """The paper's Eq. 2 and what it leaves out, for bases in the columns of u and w."""
    terms = (u.H * psi).multiply_elementwise
    rows = [terms((w[:, j].H * u).T) for j in range(w.cols)]
    left_out = sum(x * y.conjugate() for row in rows for x, y in itertools.permutations(row, 2))
    return sum((row.H * row)[0] for row in rows), left_out


def test_1_4():
    u, w = eye(4)[:, :2], Matrix(4, 2, sympy.symbols("w:8"))
    psi, orthonormal = Matrix(sympy.symbols("psi:4")), kron(ONE, Matrix([1, 1])) / sqrt(2)
    coordinates = w.H * u * u.H * psi
    assert_equal(sum(printed_form(u, w, psi)), (coordinates.H * coordinates)[0])
    zero_plus = orthonormal[:, 0]
    assert printed_form(u, orthonormal, zero_plus) == (Rational(1, 2), Rational(1, 2))
    assert printed_form(u * (X + Z) / sqrt(2), orthonormal, zero_plus) == (1, 0)


def test_answer_1_1():
    for x in SIGNS:
        assert_equal(projector(A, -x) * projector(A, x), 0)


def test_answer_1_2():
    p = noe.explain([Z, TILTED], (0, 1, 0)).distribution
    assert p[[1, 3, 4, 6]].tolist() == [sin(t) ** 2 / 4, sin(t) ** 2 / 4, 0, 0]


def test_answer_1_3():
    w = Matrix([[1, 0], [0, 1], [0, 1], [1, 0]]) / sqrt(2)
    assert kron(X, X) * w == w
    assert noe.explain([kron(Z, Z), kron(X, X)], state=w[:, 0]).distribution[0] == 1
    assert printed_form(eye(4)[:, [0, 3]], w, w[:, 0])[0] == Rational(1, 2)


def order_effects(pair):
    return noe.distribution(pair) - noe.by_question(noe.distribution(pair, (1, 0)), (1, 0))


def test_2_1():
    pair = [Matrix([[3, 4 * I], [-4 * I, -3]]) / 5, X]
    means = [complex(effect(*pair, x, y)[0, 0]) for x, y in PAIRS]
    assert_close(order_effects(np.array(pair, complex)), means)


def test_2_2():
    for x, y in PAIRS:
        assert_equal(commutator(projector(A, x), projector(B, y)), x * y * commutator(A, B) / 4)


def test_2_3():
    for x, y in PAIRS:
        f, g = projector(A, x), projector(B, y)
        assert_equal(commutator(g, f) * commutator(f, g), effect(A, B, x, y) * (f - g))


def interference(first, second, y):
    """The operator whose mean is 2 Re (Gu)†(Gv)."""
    g = projector(second, y)
    return sum(projector(first, x) * g * projector(first, -x) for x in SIGNS)


def test_2_4():
    for y in SIGNS:
        asked_second = sum(projector(A, x) * projector(B, y) * projector(A, x) for x in SIGNS)
        assert_equal(interference(A, B, y), projector(B, y) - asked_second)
        assert_equal(interference(A, B, y), y * (B - A * B * A) / 4)


def test_2_5():
    for x, y in PAIRS:
        f, g = projector(A, x), projector(B, y)
        assert_equal(8 * f * g * f, 2 + 2 * x * A + y * (B + A * B * A) + x * y * (A * B + B * A))
        assert_equal(effect(A, B, x, y), (interference(B, A, x) - interference(A, B, y)) / 2)


def test_2_6():
    for x, y in PAIRS:
        f, g = projector(A, x), projector(B, y)
        assert_equal(effect(A, B, x, y), (f + g - 1) * commutator(g, f))
        assert_equal(effect(A, B, x, y), (x * A + y * B) * x * y * commutator(B, A) / 8)


def test_2_7():
    assert_equal(A * commutator(A, B) * A, -commutator(A, B))
    for p, q in random_pairs():
        bound = np.linalg.norm((p @ q - q @ p)[:, 0]) / 4
        assert 0 < abs(order_effects([p, q])).max() <= bound <= noe.noncommutativity([p, q]) / 8


def test_answer_2_1():
    for state, expected in [([1, 0], [1, 1]), (Matrix([1, 1]) / sqrt(2), [2, 1])]:
        assert (4 * noe.explain([X, Y], BOTH, state).by_question[:, 0]).tolist() == expected


def test_answer_2_2():
    assert commutator(kron(X, X), kron(Z, Z)).is_zero_matrix


def test_answer_2_3():
    d, largest = effect(Z, TILTED, 1, 1), cos(t / 2) * sin(t) / 2
    assert_equal(d.trace(), 0)
    assert_equal(d * d, largest**2 * ONE)
    assert_equal(commutator(Z, TILTED), 2 * I * sin(t) * Y)  # two singular values of 2 sin t
    assert_equal(largest.diff(t), cos(t / 2) * (3 * cos(t) - 1) / 4)
    assert_close(float(largest.subs(t, sympy.acos(Rational(1, 3)))), 2 / (3 * np.sqrt(3)))


def test_3_1():
    mean = sum(x * y * projector(A, x) * projector(B, y) * projector(A, x) for x, y in PAIRS)
    assert_equal(mean, (A * B + B * A) / 2)


def test_3_2():
    assert_equal(effect(A, B, 1, -1) + effect(A, B, -1, 1), 0)


def qq(name, differ, n):
    """q, its standard error and z, after checking the counts quoted from a published table."""
    counts = noe.load(name).counts
    assert (counts[:, 1:3].sum(axis=1).tolist(), counts.sum(axis=1).tolist()) == (differ, n)
    q, p = differ[0] / n[0] - differ[1] / n[1], sum(differ) / sum(n)
    error = np.sqrt(p * (1 - p) * (1 / n[0] + 1 / n[1]))
    return q, error, q / error


def test_3_3():
    q, error, z = qq("clinton-gore", [99, 97], [447, 432])
    assert (round(q, 4), round(error, 3), round(z, 2)) == (-0.0031, 0.028, -0.11)
    poll = noe.load("clinton-gore")
    assert poll.counts[0].tolist() == [129, 79, 20, 219]
    assert noe.by_question(poll.counts[1], (1, 0)).tolist() == [92, 86, 11, 243]
    assert noe.marginal(poll.by_question(), [1])[:, 1].round(2).tolist() == [0.67, 0.76]


def test_3_4():
    assert_equal(sum((d1(a, b) - d1(b, a))[1:3]), (a - b) * (1 - a - b))
    assert_close(
        noe.d1([0.1, 0.5]).distributions, np.array([d1(0.1, 0.5)[:], d1(0.5, 0.1)[:]], float)
    )


def test_3_5():
    s = np.array([-1, 1, 1, -1, 1, -1, -1, 1]) / 2
    for pair in random_pairs(3):
        model = np.concatenate([noe.distribution(pair, order) for order in BOTH])
        assert_close(s @ (noe.d1([0.1, 0.5]).distributions.ravel() - model), -0.16)
    assert_close(0.16**2 / (s @ s), 0.0128)


def test_answer_3_1():
    q, _, z = qq("rose-jackson", [173, 88], [506, 462])
    assert (round(q, 3), round(z, 1)) == (0.151, 5.3)


def test_answer_3_2():
    scores = np.stack([np.full(9, 0.1), np.arange(1, 10) / 10], axis=-1)
    q = noe.d1(scores).distributions[..., 1:3].sum(axis=-1) @ [1, -1]
    assert_close(q[[0, 8]], [0, 0])
    assert (abs(q).argmax(), noe.order_effect(noe.d1(scores)).argmax()) == (4, 8)


def test_answer_3_3():
    opinions = Matrix(2, 2, sympy.symbols("p:4"))
    a_first, b_first = (
        (1 - r) * held + r * sympy.diag(*held * sympy.ones(2, 1)) for held in (opinions, opinions.T)
    )
    assert_equal(a_first[0, 0], opinions[0, 0] + r * opinions[0, 1])
    assert_equal(b_first[0, 0], opinions[0, 0] + r * opinions[1, 0])
    for p in (a_first, b_first):
        assert_equal(p[0, 1] + p[1, 0], (1 - r) * (opinions[0, 1] + opinions[1, 0]))
