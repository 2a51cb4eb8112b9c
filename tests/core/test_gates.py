import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

import noe_ref as noe
from noe_ref import strategies as some
from noe_ref.core.gates import I, X, Y, Z, parse_pauli
from tests.support import assert_close


def test_the_pauli_algebra():
    assert_close(X @ Y @ Z, 1j * I, atol=0)
    assert_close(noe.pauli(" − xy "), -np.kron(X, Y), atol=0)
    assert_close(noe.pauli("+IZ"), np.diag([1, -1, 1, -1]), atol=0)
    with pytest.raises(ValueError, match="read-only"):
        X[0, 0] = 1


@given(st.sampled_from(["X", "Y", "Z", "XX"]), some.angles())
def test_a_rotation_is_the_exponential(string, angle):
    p = noe.pauli(string)
    expected = [expm(-0.5j * t * p) for t in (angle, 1)]
    assert_close(noe.rotation(p, angle), expected[0])
    assert_close(noe.rotation(p, [angle, 1]), expected)


def test_kron_of_rectangles_over_a_batch():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(4, 2, 3)), rng.normal(size=(5, 1))
    assert_close(noe.kron(a, b, [[1, 2]]), [np.kron(np.kron(m, b), [[1, 2]]) for m in a])


@given(st.text("IXYZxyz+-− 1ı") | st.text())
def test_any_text_is_a_pauli_string_or_a_clear_error(text):
    try:
        sign, letters = parse_pauli(text)
    except ValueError as error:
        message = str(error)
    else:
        message = "I, X, Y, Z"
        assert (sign, letters) == parse_pauli("-+"[sign > 0] + letters)
        assert letters in text.upper()
    assert "I, X, Y, Z" in message


def test_a_stack_of_generators_turns_each_by_its_own_angle():
    turned = noe.rotation([[X, Y, Z]], [np.pi, 0, np.pi])
    assert_close(turned, [[-1j * X, I, -1j * Z]])
