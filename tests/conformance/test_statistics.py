"""Calibration at levels that a quick simulation can see. validation/calibration.py goes further."""

import numpy as np
import pytest
from scipy.stats import binom

from noe_ref.conformance import statistics
from tests.support import assert_close


def test_tails_worked_by_hand():
    assert_close(statistics.two_sided(np.array([0, 1, 4]), 4, 0.5), [2 / 16, 10 / 16, 2 / 16])
    assert_close(statistics.two_sided(2, 2, 0.25, slack=0.25), 0.5)
    assert_close(statistics.two_sided(np.array([0, 2]), 2, np.array([0, 1]), slack=0.25), [2, 2])


@pytest.mark.parametrize("p", [[0.25] * 4, [0.9, 0.099, 0.001, 0]])
def test_false_alarms_stay_below_the_level(p):
    p = np.array(p)
    counts = np.random.default_rng(0).multinomial(200, p, 1000)
    alarms = np.mean([statistics.chance_of_counts(k, p, 0 * p, (2, 2)) < 0.2 for k in counts])
    assert 0.01 < alarms <= 0.2


def test_the_stated_bias_is_the_one_caught_99_times_in_100():
    shots, level, half = 1000, 1e-9, np.full(2, 0.5)
    ones = np.arange(shots + 1)
    rows = np.stack([ones, shots - ones], axis=1)
    caught = np.array([statistics.chance_of_counts(k, half, 0 * half, (2,)) < level for k in rows])
    bias = statistics.detectable_bias(shots, level)
    assert_close(binom.pmf(ones, shots, 0.5 + bias) @ caught, 0.99, 1e-9)
    assert statistics.detectable_bias(10, level) == 0.5
    assert_close(statistics.detectable_bias(10, 0.04), 0.99**0.1 - 0.5, 1e-12)  # only 10 alike fail


@pytest.mark.parametrize("ordered", [True, False])
def test_independent_seeds_are_seldom_accused(ordered):
    def run(seed):
        return np.random.default_rng(seed).choice(2, 200, p=p), ordered

    p = np.array([0.3, 0.7])
    assert np.mean([bool(statistics.dependence(run, 100 * s, p, 0.2)) for s in range(300)]) <= 0.2
