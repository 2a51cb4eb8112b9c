"""Evolutions, one path followed alone, expectation values, and the user's names."""

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref.core.gates import X, Y, Z
from tests.derivations.test_explain import DAMPING, TILTED, cases, squeezed
from tests.support import assert_close


@given(cases, st.lists(st.integers(0, 1), min_size=1, max_size=3), st.integers(0, 26))
def test_a_path_is_one_branch_of_the_tree(case, order, k):
    matrices, state = case
    whole = noe.explain(matrices, order, state).steps
    chosen = whole[-1][k % len(whole[-1])]
    path = noe.explain(matrices, order, state, path=chosen.outcomes)
    assert_close(path.probability, noe.probability(matrices, chosen.outcomes, order, state))
    for (branch,), level in zip(path.steps, whole, strict=True):
        (same,) = (other for other in level if other.outcomes == branch.outcomes)
        assert_close(branch.amplitude, same.amplitude)
        assert (branch.state is None, branch.conditional is None) == (
            same.state is None,
            same.conditional is None,
        )


def test_a_rare_path_keeps_its_digits():
    path = noe.explain([X, Z], [0, 1] * 250, path=0)
    assert_close(path.probability * 2.0**500, 1.0, 1e-12)
    assert len(str(path).splitlines()) < 50
    assert "path = 10^-361.24\n" in str(noe.explain([X, Z], [0, 1] * 600, path=0))  # 1200 log 2


def test_a_long_path_through_a_channel():
    survival = noe.explain([[DAMPING], Z], [0] * 100 + [1], [0, 1], path=1).probability
    assert_close(survival / 0.64**100, 1.0, 1e-12)


def test_a_path_ends_at_an_outcome_that_cannot_occur():
    path = noe.explain([TILTED, Z], (0, 0, 1), path=["+1", "-1", "+1"])
    assert path.probability == 0
    assert "The outcome of step 2 cannot occur" in str(path)


def test_an_exact_path_and_its_amplitudes():
    t = sympy.Symbol("t", real=True)
    turn = sympy.Matrix([[sympy.cos(t), -sympy.sin(t)], [sympy.sin(t), sympy.cos(t)]])
    path = noe.explain([[turn], Z], [0, 1] * 50, path=0)
    assert path.probability == sympy.cos(t) ** 100
    assert path.steps[3][0].amplitude.tolist() == [sympy.cos(t) ** 2, 0]


@pytest.mark.parametrize("evolution", [noe.evolution, lambda u: [u]])
def test_an_evolution_adds_no_digit(evolution):
    steps = noe.explain([X, evolution(noe.rotation(Z, 1.0)), X])
    assert [branch.outcomes for branch in steps.steps[1]] == [(0,), (1,)]
    same, other = np.cos(0.5) ** 2 / 2, np.sin(0.5) ** 2 / 2
    assert_close(steps.distribution, [same, other, other, same])
    assert_close(steps.expectation(), np.cos(1.0))
    assert "Step 2: evolve by U" in str(steps)


def test_orders_that_differ_only_in_where_the_evolution_stands():
    steps = noe.explain([[X], Z], [("U", "A"), ("A", "U")])
    assert_close(steps.by_question, [[0, 1], [1, 0]])
    assert "[U, Π_A(+1)] =" in str(steps)
    assert "state left" in str(noe.explain([[X]]))


@given(cases)
def test_expectation_values_are_traces(case):
    (a, b), state = case
    rho = state if state.ndim == 2 else np.outer(state, state.conj())
    steps = noe.explain([a, b], state=state)
    assert_close(steps.expectation("A"), np.trace(a @ rho).real, 1e-13)
    assert_close(steps.expectation(0, 0), np.trace(a @ a @ rho).real, 1e-13)
    first = noe.Measurement.from_observable(a).operators[:, 0]
    assert_close(steps.expectation(), sum(np.trace(b @ k @ a @ rho @ k).real for k in first), 1e-13)


def test_means_are_shown_by_question_for_two_orders():
    text = squeezed(noe.explain([TILTED, Z], [(1, 0), (0, 1)]))
    assert "A 0.5 0.5 B 1 (certain) 0.25 A·B 0.5 0.5" in text


def test_a_product_can_be_certain_when_no_outcome_is():
    text = squeezed(
        noe.explain([noe.pauli(string) for string in ("XX", "YY", "ZZ")], state=np.eye(4) / 4)
    )
    assert "A 0 B 0 C 0 A·B·C -1 (certain)" in text


def test_names():
    steps = noe.explain(
        [Z, [Y], X, Z], names=["Sz", "Sx", "Sz"], answers=[["up", "down"], None, ["up", "down"]]
    )
    text = squeezed(steps)
    assert "The state and the operators" in text
    assert "The sequence Sz then U then Sx then Sz" in text
    assert "Sz(1) Sx Sz(2) probability" in text
    assert "up -1 down 0.25" in text
    assert text.count("+1 for up, -1 for down") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": "AB"}, "names must be a list"),
        ({"names": ["a"]}, "an entry for each of the 2"),
        ({"names": ["a", 2]}, r"names\[1\] must be text"),
        ({"names": ["a", "b\nc"]}, "one line"),
        ({"names": ["a", "b" * 41]}, "limit is 40"),
        ({"names": ["B", None]}, "both called 'B'"),
        ({"answers": ["up", "up"]}, "must all differ"),
        ({"answers": ["a", "b", "c"]}, "answers of A must be 2 names"),
        ({"answers": [1, -1]}, "must be a list of names"),
        ({"basis": ["H"]}, "basis must be 2 names"),
        ({"order": ["A", "Gore"]}, "one of the names 'A', 'B'"),
        ({"path": [0]}, "each of the 2 measurements made"),
        ({"path": [1, -1]}, "in quotes, or an index from 0 to 1"),
        ({"path": 0, "order": [(0, 1), (1, 0)]}, "follows one order"),
        ({"path": 0, "order": [0] * 10_001}, "limit is 10,000"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        noe.explain([Z, X], **options)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: noe.explain([Z], path=0).distribution, "needs every branch"),
        (lambda: noe.explain([Z]).probability, "no path was followed"),
        (lambda: noe.explain([Z], (0, 0)).expectation("A"), "more than once"),
        (lambda: noe.explain([DAMPING]).expectation(), "not an observable"),
        (lambda: noe.explain([1e200 * Z, 1e200 * X]).expectation(), "overflows"),
    ],
)
def test_numbers_that_a_derivation_does_not_have(ask, message):
    with pytest.raises(ValueError, match=message):
        ask()
