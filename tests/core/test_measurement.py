"""How matrices become outcomes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref import Measurement
from noe_ref import strategies as some
from noe_ref.core.gates import I, X, Y, Z
from tests.support import assert_close


@given(st.lists(st.integers(-2, 3), min_size=1, max_size=6), some.scales(), st.data())
def test_an_outcome_for_each_distinct_eigenvalue_at_any_scale(spectrum, scale, data):
    u, spectrum = data.draw(some.unitaries(len(spectrum))), 3 * np.array(spectrum)
    measurement = Measurement.from_observable(scale * (u * spectrum @ u.conj().T))
    distinct = np.unique(spectrum)[::-1]
    assert_close(measurement.eigenvalues / scale, distinct, atol=1e-13)
    projectors = [[u * (spectrum == value) @ u.conj().T] for value in distinct]
    assert_close(measurement.operators, projectors)


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_extreme_scales(scale):
    assert_close(noe.distribution([scale * noe.pauli("XZ")]), [0.5, 0.5])


@pytest.mark.parametrize("dim", [2, 16, 17, 40])
def test_a_square_root_of_the_identity_always_has_two_outcomes(dim):
    measurement = Measurement.from_observable(-np.eye(dim))
    assert_close(measurement.eigenvalues, [1, -1], atol=0)
    assert_close(measurement.operators[:, 0], [np.zeros((dim, dim)), np.eye(dim)], atol=0)
    almost = np.diag([1.0] * (dim - 1) + [1 - 1e-6])
    assert_close(Measurement.from_observable(almost).eigenvalues, [1, 1 - 1e-6])


def test_an_observable_a_little_off_is_made_exact():
    assert_close(noe.distribution([(1 + 1e-13) * Z], [0] * 3), [1] + [0] * 7, atol=1e-15)
    assert_close(noe.distribution([X + [[0, 1e-11], [-1e-11, 0]]]), [0.5, 0.5], atol=1e-15)  # noqa: RUF005


@pytest.mark.parametrize("scale", [1e-6, 1, -1e6])
def test_gaps_are_judged_against_the_scale(scale):
    def with_gap(gap):
        return Measurement.from_observable(scale * np.diag([0.5, 1, 1 + gap]))

    assert [with_gap(gap).n_outcomes for gap in (1e-13, 2e-8)] == [2, 3]
    for gap in (1e-12, 1e-10, 5e-9):
        with pytest.raises(ValueError, match=r"too small to call.*from_projectors"):
            with_gap(gap)


def test_projectors_keep_their_order_and_may_be_zero():
    projectors = np.array([(I - Y) / 2, 0 * I, (I + Y) / 2])
    measurement = Measurement.from_projectors(projectors)
    projectors[:] = 0
    measurement.operators[:] = 0
    assert_close(noe.distribution([measurement], state=[0.6, 0.8j]), [0.02, 0, 0.98])
    assert measurement.eigenvalues is None
    assert repr(measurement) == "<Measurement: 3 outcomes, dimension 2>"


def test_a_measurement_does_not_change_with_the_matrix_that_made_it():
    q = np.diag([1.0, -1.0])
    measurement = Measurement.from_observable(q)
    q *= -1
    assert_close(noe.distribution([measurement]), [1, 0])


def test_outcomes_may_have_different_numbers_of_kraus_operators():
    measurement = Measurement.from_kraus([0.6 * Z, [0.8 * 0.6 * Y, 0.8 * 0.8 * I]])
    assert measurement.operators.shape == (2, 2, 2, 2)
    assert_close(noe.distribution([measurement, Z]), [0.36, 0, 0.64 * 0.64, 0.64 * 0.36])


def test_single_precision_operators_are_accepted():
    plus = np.array([[0.36, 0.48], [0.48, 0.64]], np.float32)
    for build in (Measurement.from_projectors, Measurement.from_kraus):
        measurement = build([plus, np.eye(2, dtype=np.float32) - plus])
        assert_close(noe.distribution([measurement]), [0.36, 0.64], atol=1e-7)
