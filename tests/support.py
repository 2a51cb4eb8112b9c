"""What tests in several folders share."""

import numpy as np


def assert_close(got, expected, atol=1e-14):
    """Equal shapes, no NaN, and an absolute tolerance only."""
    got, expected = np.asarray(got), np.asarray(expected)
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, rtol=0, atol=atol, equal_nan=False)


def finite_differences(f, x, step=1e-3):
    """The Jacobian by a five-point stencil, good to about 1e-11: shape f(x).shape + x.shape."""
    x = np.asarray(x, float)
    columns = [
        (8 * (f(x + h) - f(x - h)) - (f(x + 2 * h) - f(x - 2 * h))) / (12 * step)
        for h in step * np.eye(x.size).reshape(x.size, *x.shape)
    ]
    return np.stack(columns, axis=-1).reshape(np.shape(columns[0]) + x.shape)
