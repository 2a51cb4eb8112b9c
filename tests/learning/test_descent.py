import autograd.numpy as anp
import numpy as np
import pytest

from noe_ref.core.autodiff import value
from noe_ref.learning import descent
from noe_ref.learning.descent import Descent, minimise
from tests.support import assert_close


def test_descent_solves_rosenbrock_from_every_start():
    starts = np.random.default_rng(0).uniform(-2, 2, (20, 2))

    def rosenbrock(x):
        return 100 * (x[:, 1] - x[:, 0] ** 2) ** 2 + (1 - x[:, 0]) ** 2

    x, f = minimise(rosenbrock, starts, (20,), 300, 1e-20)
    assert_close(x, np.ones((20, 2)), atol=1e-7)
    assert f.max() < 1e-15


def test_the_compact_form_is_the_bfgs_update_over_the_last_pairs():
    rng, curvature = np.random.default_rng(0), descent._Curvature(2, 5, memory=3)
    root, g, pairs = rng.normal(size=(5, 5)), rng.normal(size=(2, 5)), []
    for k in range(7):
        s = rng.normal(size=(2, 5))
        y = s @ (root @ root.T + np.eye(5))
        curvature.add(s, y, np.vecdot(s, y), np.array([True, k != 5]))
        pairs.append((s[1], y[1]))
    h = 0.3 * np.eye(5)
    for s, y in (pairs[4], pairs[6]):
        v = np.eye(5) - np.outer(y, s) / (s @ y)
        h = v.T @ h @ v + np.outer(s, s) / (s @ y)
    assert_close(curvature.direction(g, np.array([1, 0.3]))[1], -h @ g[1], 1e-13)
    assert_close(curvature.of(np.array([1])).direction(g[1:], np.array([0.3])), [-h @ g[1]], 1e-13)


def test_a_longer_memory_forgets_the_oldest_pairs_first(monkeypatch):
    monkeypatch.setattr(descent, "_MOST_MEMORY", 4)
    rng = np.random.default_rng(0)
    steps, g, one = rng.normal(size=(7, 1, 5)), rng.normal(size=(1, 5)), np.ones(1)

    def after(curvature, steps):
        for s in steps:
            y = s * np.arange(1, 6)
            curvature.add(s, y, np.vecdot(s, y), one > 0)
        return curvature

    grown = after(after(descent._Curvature(1, 5, 3), steps[:5]).of(np.array([0])), steps[5:])
    last_four = after(descent._Curvature(1, 5, 4), steps[3:])
    assert_close(grown.direction(g, one), last_four.direction(g, one), 1e-13)


def visited(f, start, steps):
    """The points at which one descent in one dimension tries `f`."""
    points = []

    def loss(x):
        points.append(value(x).item())
        return f(x[:, 0])

    assert not Descent(loss, np.array([[start]], float), (1,)).run(steps, 0)
    return points


@pytest.mark.parametrize("slope", [1e-6, 1e6])
def test_steps_begin_at_length_one_and_double_on_a_straight_slope(slope):
    assert_close(visited(lambda x: slope * x, 0, 3), [0, -1, -3, -7], 1e-12)


@pytest.mark.parametrize(
    "f",
    [
        lambda x: anp.where(x < -0.1, 1, x),  # a rise
        lambda x: anp.where(x < -0.1, -1e-5, x),  # too small a fall
        lambda x: anp.where(x < -0.1, np.nan, x),
        lambda x: anp.where(x < -0.1, anp.sqrt(x - value(x) + (value(x) >= -0.1)) - 9, x),
    ],
    ids=["rise", "small fall", "no value", "infinite slope"],
)
def test_a_failed_step_is_tried_again_shorter(f):
    assert_close(visited(f, 0, 3), [0, -1, -0.3, -0.09], 1e-12)


def test_the_second_step_on_a_parabola_is_newtons():
    assert_close(visited(lambda x: 7 * x * x, 5, 2), [5, 4, 0], 1e-12)


def test_only_free_parameters_move_and_only_the_lowest_problems_go_on():
    def loss(x):
        return (x * x).sum(axis=1)

    one = Descent(loss, np.array([[1.0, 3], [2, 1], [5, np.nan], [4, 2]]), (4,), np.arange(2) < 1)
    assert one.losses.tolist() == [10, 5, np.inf, 20]
    assert one.keep_best(2, loss).tolist() == [1, 0]
    assert one.run(9, 1e-20)
    assert_close(one.params, [[0, 1], [0, 3]], 1e-12)
