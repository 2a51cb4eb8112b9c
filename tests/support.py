"""What tests in several folders share."""

import numpy as np

from noe_ref.laws import finite_differences

__all__ = ["assert_close", "finite_differences"]


def assert_close(got, expected, atol=1e-14):
    """Equal shapes, no NaN, and an absolute tolerance only."""
    got, expected = np.asarray(got), np.asarray(expected)
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, rtol=0, atol=atol, equal_nan=False)
