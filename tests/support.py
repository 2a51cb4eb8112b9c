"""What tests in several folders share."""

import numpy as np

from noe_ref.laws import finite_differences

__all__ = ["assert_close", "assert_drawn_from", "finite_differences"]


def assert_close(got, expected, atol=1e-14):
    """Equal shapes, no NaN, and an absolute tolerance only."""
    got, expected = np.asarray(got), np.asarray(expected)
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, rtol=0, atol=atol, equal_nan=False)


def assert_drawn_from(answers, p, sizes=None):
    """Each outcome's count passes an exact binomial test, with false alarms below 1e-8 in all."""
    from scipy.stats import binom

    p, sizes = np.minimum(p, 1), sizes or [2] * answers.shape[1]
    counts = np.bincount(np.ravel_multi_index(answers.T, sizes), minlength=len(p))
    tails = np.minimum(binom.cdf(counts, len(answers), p), binom.sf(counts - 1, len(answers), p))
    assert tails.min() > 5e-9 / len(p), (counts, p * len(answers))
