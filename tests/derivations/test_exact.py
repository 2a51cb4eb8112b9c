"""`noe.explain` with SymPy input."""

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import I, Matrix, Rational, cos, exp, pi, sin, sqrt

import noe_ref as noe
from noe_ref.derivations.trigonometry import simplify
from tests.support import assert_close

t, f, p = sympy.symbols("t f p")
X, Y, Z = Matrix([[0, 1], [1, 0]]), Matrix([[0, -I], [I, 0]]), sympy.diag(1, -1)
TILTED = cos(t) * Z + sin(t) * X
SPIN_X = Matrix([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) / sqrt(2)
POINT = {t: sympy.Float(4.1), f: sympy.Float(0.7), p: sympy.Float(0.3)}
WEAK = [sympy.diag(sqrt(p), sqrt(1 - p)), sympy.diag(sqrt(1 - p), sqrt(p))]
DAMPING = [sympy.diag(1, sqrt(1 - p)), Matrix([[0, sqrt(p)], [0, 0]])]


def at_a_point(x):
    array = np.array(x, object)
    values = [complex(sympy.S(entry).xreplace(POINT)) for entry in array.flat]
    return np.reshape(values, array.shape)


def test_a_symbolic_angle():
    explanation = noe.explain([TILTED, Z])
    assert explanation.distribution.tolist() == [
        (1 + cos(t)) ** 2 / 4,
        sin(t) ** 2 / 4,
        (1 - cos(t)) ** 2 / 4,
        sin(t) ** 2 / 4,
    ]
    assert explanation.steps[0][0].state.tolist() == [cos(t / 2), sin(t / 2)]
    assert "(1 + cos(t))²/4" in str(explanation)
    assert r"\frac{\left(1 + \cos {t}\right)^{2}}{4}" in explanation.latex()


@pytest.mark.parametrize(
    ("measurements", "state"),
    [
        ([sin(t) * (cos(f) * X + sin(f) * Y) + cos(t) * Z, X], None),
        ([Y, Z], [sqrt(p), exp(I * t) * sqrt(1 - p)]),
        ([Y, Z], Matrix([[p, I / 4], [-I / 4, 1 - p]])),
        ([SPIN_X, sympy.diag(5, 5, 0)], [0, Rational(3, 5), 4 * I / 5]),
        ([TILTED.subs(t, pi / 4), Y], [sqrt(3) / 2, -I / 2]),
        ([Z + p * X, Z], None),
        ([WEAK, Y], [cos(t), sin(t)]),
        ([[cos(t) * sympy.eye(2) - I * sin(t) * X], Y], None),
        ([[DAMPING], X], [0.6, 0.8]),
        ([noe.pauli("YI"), noe.pauli("ZX")], [cos(t), 0, 0, -sin(t)]),
    ],
)
def test_every_step_agrees_with_floating_point(measurements, state):
    exact = noe.explain(measurements, state=state)
    rounded = noe.explain([*map(at_a_point, measurements)], None, state and at_a_point(state))
    assert_close(at_a_point(exact.by_question), rounded.by_question)
    for a, b in zip(sum(exact.steps, []), sum(rounded.steps, []), strict=True):  # noqa: RUF017
        assert_close(at_a_point(a.amplitude), b.amplitude)
        assert (a.state is None) == (b.state is None)
        if a.state is not None:
            overlap = np.vdot(b.state, at_a_point(a.state))
            assert_close(at_a_point(a.state), b.state * overlap / abs(overlap))
            assert_close(at_a_point(a.conditional), b.conditional)
    assert "." not in "".join(line for line in str(exact).splitlines() if line.startswith("  "))


@pytest.mark.parametrize("state", [[cos(t), sin(t)], [sqrt(p), exp(I * f) * sqrt(1 - p)]])
def test_a_projector_onto_a_line_leaves_that_line_whatever_came_before(state):
    first, second = noe.explain([TILTED.subs(t, pi / 3), Y], state=state).steps
    high, half, root = sqrt(3) / 2, Rational(1, 2), sqrt(2) / 2
    assert [branch.state.tolist() for branch in first] == [[high, half], [half, -high]]
    assert [branch.state.tolist() for branch in second] == [[root, I * root], [root, -I * root]] * 2


def test_a_factor_that_entries_share_up_to_its_sign_is_left_out():
    minus = noe.explain([noe.pauli("XI")], state=[cos(t), 0, sin(t), 0]).steps[0][1]
    assert minus.state.tolist() == [sqrt(2) / 2, 0, -sqrt(2) / 2, 0]


def test_the_state_left_holds_where_a_column_of_the_projector_vanishes():
    minus = noe.explain([Z + p * X], state=[0, 1]).steps[0][1]
    assert [abs(entry.subs(p, 0)) for entry in minus.state] == [0, 1]


def test_three_symbols():
    questions = [TILTED.subs(t, angle) for angle in (t, f, p)]
    along = noe.explain(questions, path=0)
    expected = (1 + cos(t)) * (1 + cos(f - t)) * (1 + cos(f - p)) / 8
    assert simplify(along.probability) == simplify(expected) == simplify(sympy.expand(expected))
    assert_close(at_a_point(simplify(along.probability)), at_a_point(expected))


def test_a_branch_that_is_impossible_for_every_angle():
    again = noe.explain([TILTED], (0, 0)).steps[-1]
    assert [branch.conditional for branch in again] == [1, 0, 0, 1]
    assert again[1].state is None


def test_short_floats_are_read_as_written_and_long_ones_give_floats():
    mixed_input = noe.explain([noe.pauli("X"), Z], state=[0.6, 0.8])
    assert mixed_input.distribution.tolist() == [Rational(n, 100) for n in (49, 49, 1, 1)]
    rounded = noe.explain([TILTED.subs(t, 0.3), noe.Measurement.from_observable(np.diag([1, -1]))])
    assert rounded.distribution.dtype == float
    assert_close(rounded.distribution[0], (1 + np.cos(0.3)) ** 2 / 4)


@pytest.mark.parametrize("name", ["θ", "theta", r"\theta"])
def test_greek_symbols(name):
    steps = noe.explain([TILTED.subs(t, sympy.Symbol(name))])
    assert r"\cos {\theta}" in steps.latex()
    assert "cos(θ)" in str(steps)


def test_factors_of_opposite_sign_cancel():
    after = noe.explain([Z, X], state=[sqrt(p), sqrt(1 - p)]).steps[1]
    assert [branch.conditional for branch in after] == [Rational(1, 2)] * 4


def test_a_probability_has_no_complex_factors():
    amplitude = cos(t / 2) + 2 * I * sin(t / 2)
    assert sympy.expand(simplify(amplitude * amplitude.conjugate())) == (5 - 3 * cos(t)) / 2


@pytest.mark.parametrize(
    ("measurement", "state", "message"),
    [
        (Matrix([[0, I * t], [I * t, 0]]), None, "Hermitian"),
        (Z, [cos(t), cos(t)], "normalised"),
        (Z, sympy.diag(2, -1), "positive semidefinite"),
        (Z, Matrix([[p, t], [0, 1 - p]]), "Hermitian"),
        (Z, [cos(t), sin(t), 0], "dimension 2"),
        (Matrix([[1, 0]]), None, "square"),
        ([[t, 0], [0]], None, "rectangular"),
        ([[t, 0], [0, "1"]], None, "numbers"),
        (t * Z, None, "order that holds for every value"),
        (Matrix([[1, 1, 0], [1, 0, 1], [0, 1, 0]]), None, "square roots"),
        (WEAK[:1], None, "sum of K†K over measurements.0. must be the identity"),
        ([WEAK[0], sympy.eye(3)], None, "share one dimension"),
        (noe.Measurement.from_observable(np.eye(2)), [cos(t), sin(t)], "plain list"),
        (TILTED, [2**-0.5, 2**-0.5], "rounded numbers"),
        (sympy.diag(sympy.nan, 1), None, "holds nan"),
        (Matrix([[0, t], [t.conjugate(), 0]]), None, "real symbols"),
        (Z * sqrt(t + I), None, "real roots"),
        (Z * (1 + t) ** 1000, None, "limit is 100"),
        (Z * sum(sympy.symbols("a:q")), None, "limit is 16"),
        (TILTED.subs(t, sympy.Symbol("z", complex=True)), None, "must be real"),
        (TILTED.subs(t, sympy.Symbol(r"\input{x}")), None, "symbol's name"),
        (TILTED.subs(t, sympy.Symbol("a|$<b>")), None, "symbol's name"),
    ],
)
def test_bad_input(measurement, state, message):
    with pytest.raises((ValueError, TypeError), match=message):
        noe.explain([measurement], state=state)


def test_formulas_too_long_to_read_are_refused():
    with pytest.raises(ValueError, match="terms, and the limit is 300"):
        simplify(sum(sympy.symbols("a:g")) ** 5)
    with pytest.raises(ValueError, match="operations, and the limit is 100"):
        simplify(sum(cos(k * t) / k for k in range(25, 55)))


def test_zeros_that_rest_on_a_relation_among_roots():
    assert simplify(sqrt(3 + 2 * sqrt(2)) - sqrt(2) - 1) == 0
    assert simplify(sin(Rational(1, 10**15)) ** 2) != 0


angles = st.sampled_from([t, t / 2, 2 * t, f, t - f, pi / 7, t + pi / 3, Rational(3, 10)])
waves = st.builds(
    lambda wave, u: wave(u), st.sampled_from([sin, cos, lambda u: exp(I * u)]), angles
)
factors = st.builds(sympy.Add, waves, st.one_of(waves, st.sampled_from([0, 1, -1, I, sqrt(2), p])))


@settings(max_examples=15)
@given(factors, factors, st.sampled_from([1, 2 + cos(t), sin(t / 2)]))
def test_simplifying_keeps_the_value(a, b, divisor):
    expression = sympy.expand(a * b) / divisor
    try:
        simplified = simplify(expression)
    except ValueError as error:
        assume("too long to read" not in str(error))
        raise
    assert_close(at_a_point(simplified), at_a_point(expression), 1e-13)


@pytest.mark.parametrize(
    ("nested", "short"),
    [
        (sqrt(2 - sqrt(2)) * sqrt(2 + sqrt(2)), sqrt(2)),
        (2 * sin(pi / 24) * cos(pi / 24), (sqrt(6) - sqrt(2)) / 4),
        (cos(pi / 8) / sin(pi / 8), 1 + sqrt(2)),
        (sqrt(2) * sqrt(2 - sqrt(2)) - sqrt(10 - 7 * sqrt(2)), sqrt(2 - sqrt(2))),
        (cos(pi / 24) * cos(pi / 12) - sin(pi / 24) * sin(pi / 12), sqrt(2 + sqrt(2)) / 2),
        (2 * sin(pi / 8) * cos(pi / 8) * cos(t) + I * sqrt(2) * sin(t) / 2, exp(I * t) / sqrt(2)),
    ],
)
def test_nested_roots_are_reduced(nested, short):
    assert simplify(nested) == short


def test_turns_that_add_up_give_a_plain_certainty():
    turn = cos(pi / 8) * sympy.eye(2) - I * sin(pi / 8) * Y
    assert noe.explain([[turn], [turn], X]).distribution.tolist() == [1, 0]
    circuit = noe.Circuit(1).ry(np.pi / 12, 0).ry(np.pi / 12, 0).ry(-np.pi / 6, 0).measure(0)
    (last,) = noe.explain(circuit, state=Matrix([1, 0])).steps[-1]
    assert (last.probability, last.state.tolist()) == (1, [1, 0])
