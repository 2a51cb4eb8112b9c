import numpy as np
import pytest
from scipy import stats

import noe_ref as noe
from noe_ref.experiments import findings, run, verdicts
from noe_ref.experiments.recipes import controls
from tests.support import assert_close


@pytest.fixture(scope="module")
def fig2():
    return run("fig2", trials=4)


def verdict(result, words):
    (found,) = [finding.verdict for finding in findings(result) if words in finding.claim]
    return found


def test_identical_observables_stay_on_their_saddle(fig2):
    # They always agree, so the best table for (.81, .09, .09, .01) is (.9, 0, 0, .1): 4 · .09² off.
    assert_close(fig2.get("loss", data="D1", nudge=0)[:, 0, -1], np.full(4, 0.0324), atol=1e-6)
    assert not fig2.get("zeta", data="D1", nudge=0)[:, 0].any()
    assert verdict(fig2, "With no order effect") == "holds"


def test_a_nudge_leaves_the_saddle(fig2):
    zeta = fig2.get("zeta", data="D1", nudge=1e-12)[:, 0]
    assert zeta[:, 0].max() < 1e-10
    assert zeta[:, -1].min() > 1
    assert verdict(fig2, "Control") == "fails"


def test_strengths_are_those_of_the_paper(fig2):
    assert_close(fig2.get("strength", data="D1", nudge=0)[0, [0, 4, 8]], [0, 0.1056, 0.32])
    assert 0.02 < fig2.get("strength", data="D2", nudge=0).max() <= 0.03


def test_verdicts_follow_the_numbers(fig2, tmp_path):
    assert verdict(fig2, "gives more ζ") == "holds"
    fig2.save(tmp_path / "copy.json")
    altered = type(fig2).load(tmp_path / "copy.json")
    zeta = altered.get("zeta", data="D1", nudge=0)
    zeta[:] = zeta[:, ::-1].copy()
    assert verdict(altered, "gives more ζ") == "fails"
    assert verdict(altered, "With no order effect") == "fails"


def test_training_generalizes_but_not_fully():
    result = run("fig3", trials=8, epochs=60)
    loss = result.get("test_loss", n_train=2)
    assert_close(result.get("generalization_difference", n_train=2), loss[:, 0] - loss[:, -1])
    assert verdict(result, "Training lowers") == verdict(result, "stays above") == "holds"


def test_controls_by_hand():
    table = [0.1, 0.2, 0.3, 0.4]
    found = controls(noe.Tasks([[0, 1]], [table]), noe.Tasks([[1, 0]], [table]))
    assert_close(
        [found[x] for x in ("uniform", "mean_as_asked", "mean_by_question")], [0.05, 0, 0.02]
    )


def test_intervals_and_slopes_match_scipy():
    y = np.random.default_rng(0).normal(size=(6, 3))
    assert_close(
        verdicts.margin(y),
        stats.ttest_1samp(y, 0).confidence_interval().high - y.mean(axis=0),
        1e-12,
    )
    assert_close(
        verdicts.slope([1, 2, 5], y), [stats.linregress([1, 2, 5], row).slope for row in y]
    )


def test_each_verdict_can_occur():
    up, mixed = np.array([1.0, 1.1, 0.9]), np.array([1.0, -1.0, 0.5])
    assert [verdicts.positive(up, x) for x in (up, -up, mixed, up[:1])] == [
        "holds",
        "fails",
        "unclear",
        "unclear",
    ]
    assert [verdicts.no_trend(x) for x in (mixed, up, up[:1])] == ["holds", "fails", "unclear"]
    assert [verdicts.lower("", up, 3 * up, factor).verdict for factor in (2, 4)] == [
        "holds",
        "fails",
    ]
