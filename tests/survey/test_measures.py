"""Identifiable parameters, flip rates and the bootstrap."""

import numpy as np
import pytest

import noe_ref as noe
from noe_ref.survey.measures import _interval
from noe_ref.survey.refitting import equally_good
from tests.support import assert_close, finite_differences

POLL = noe.load("clinton-gore")


def simulated(model, params, n, rng=0):
    """Each respondent has a random order of their own."""
    rng = np.random.default_rng(rng)
    orders = rng.permuted(np.tile(np.arange(model.n_questions), (n, 1)), axis=1)
    return noe.Tasks.from_answers(orders, model.sample(params, orders, n, rng))


@pytest.mark.parametrize(
    ("model", "orders"),
    [
        (noe.PaperModel(3), noe.all_orders(3)),
        (noe.ProjectiveModel(3, 4), noe.all_orders(3)),
        (noe.ProjectiveModel(2, 4), [[0, 0, 1], [1, 1, 0]]),
        (noe.InstrumentModel(2, 2), noe.all_orders(2)),
        (noe.InstrumentModel(5, 2), noe.all_orders(5)),  # large enough to be sampled
    ],
    ids=["paper", "projective", "repeats", "instrument", "sampled"],
)
def test_identifiable_parameters_are_the_rank_by_finite_differences(model, orders):
    slopes = finite_differences(lambda x: model.distributions(x, orders), model.init(1))
    rank = np.linalg.matrix_rank(slopes.reshape(-1, np.prod(model.shape)), tol=1e-7)
    assert noe.identifiable(model, orders) == rank


def test_the_flip_rate_of_a_qubit():
    """A flips if exactly one of the two steps between axes at angle t does: sin²(t) / 2."""
    params = [[0, 0, 0], [0.7, 0, 0]]
    assert_close(noe.flip_rate(noe.PaperModel(2, 1), params), np.sin(0.7) ** 2 / 2)


def test_zeta_is_not_determined_by_two_orders():
    model = noe.ProjectiveModel(2, 4)
    best = noe.fit(model, POLL, rng=0, restarts=8)
    equals = equally_good(best, POLL, 0)
    expected = model.distributions(equals, POLL.orders) * POLL.totals[:, None]
    deviances = 2 * (POLL.counts * np.log(POLL.counts / expected)).sum(axis=(1, 2))
    assert deviances.max() <= best.deviance + 0.2
    assert np.ptp(model.noncommutativity(equals)) > 1


@pytest.mark.parametrize("n_questions", [2, 5], ids=["dense", "sparse"])
def test_the_bootstrap_of_a_share_is_the_binomial_interval(n_questions):
    model = noe.OrderFreeModel(n_questions)
    tasks = simulated(model, np.ones(model.shape), 300)
    share = noe.bootstrap(
        noe.fit(model, tasks), tasks, lambda p: model.distribution(p, [0])[..., 1], 600
    )
    half = 2.054 * np.sqrt(share.value * (1 - share.value) / 300)
    assert_close([share.low, share.high], [share.value - half, share.value + half], 0.012)


@pytest.mark.parametrize(
    ("value", "ends"),
    [(500, [20, 980]), (400, [5, 980]), (600, [20, 995]), (-1, [-1, 980])],
)
def test_an_end_moves_outward_when_the_refits_lie_to_one_side(value, ends):
    """With 40% below the estimate, the lower tail is Φ(2 Φ⁻¹(0.4) + Φ⁻¹(0.02)) = 0.52%."""
    values = np.arange(1, 1000)
    assert_close(_interval(value, values)[1:], ends, 1)
    assert_close(_interval(np.array([value] * 2), np.c_[values, values]).low, [ends[0]] * 2, 1)


def test_an_interval_leaves_an_optimum_on_the_edge():
    tasks = noe.Tasks.from_counts([[0, 1], [1, 0]], [[60, 20, 10, 90]] * 2, "question")
    model = noe.RepetitionModel(2)
    r = noe.bootstrap(noe.fit(model, tasks), tasks, model.rate)
    assert r.value < 0.01
    assert r.high > 0.2


def test_a_lead_in_whose_answer_is_never_seen_adds_no_parameters():
    scales = [noe.Scale.lead_in(), noe.Scale.yes_no()]
    answers = [[None, 0], [None, 1], [0, None], [1, None]]
    tasks = noe.Tasks.from_answers([[0, 1], [0, 1], [1], [1]], answers, scales=scales)
    models = [noe.OrderFreeModel(2), noe.MarkovModel(2), noe.InstrumentModel(2, 2)]
    assert [noe.identifiable(model, tasks) for model in models] == [1, 2, 2]
    assert noe.identifiable(models[1], tasks.orders) == 4


def test_repeating_flips_only_those_whose_opinions_differ():
    """B must be sincere and unlike A, and then be repeated: r (1 - r) P(A ≠ B)."""
    model = noe.RepetitionModel(12, levels=(3, 3, *[2] * 10))
    pairs = (2 * 2 / 3 + 90 / 2) / 132  # an answer is repeated only on a scale of its own size
    assert_close(noe.flip_rate(model, np.append(np.ones(9216), np.pi / 3)), 3 / 16 * pairs)


def test_the_flip_rate_of_a_survey_is_that_of_its_own_runs():
    model = noe.InstrumentModel(3, 2)
    params, orders = model.init(0), [[0, 1, 0, 2], [2, 1, 0, 1], [0, 1, 2], [2, 0, 2]]
    answers = [[0] * 4, [0] * 4, [0] * 3, [0, 0, None]]
    tasks = noe.Tasks.from_answers(orders, answers, weights=[1, 3, 5, 7])
    x, p = noe.all_answers([2] * 4), model.distributions(params, orders[:2])
    expected = (p[0] @ (x[:, 0] != x[:, 2]) + 3 * p[1] @ (x[:, 1] != x[:, 3])) / 4
    assert_close(noe.flip_rate(model, params, tasks), expected)


def test_the_bootstrap_of_a_weighted_share_has_its_linearised_variance():
    rng, model = np.random.default_rng(0), noe.OrderFreeModel(1)
    yes = rng.random(2000) < 0.5
    w = 50 * rng.lognormal(0.5 * yes, 0.8)
    tasks = noe.Tasks.from_answers([0], yes[:, None], weights=w)
    share = noe.bootstrap(noe.fit(model, tasks), tasks, lambda p: model.distribution(p)[:, 1], 2000)
    mean = np.average(yes, weights=w)
    half = 2.054 * np.sqrt(((w * (yes - mean)) ** 2).sum()) / w.sum()
    assert_close(share, [mean, mean - half, mean + half], 0.1 * half)


def test_the_pushes_find_the_range_of_zeta_from_one_fit():
    """An instrument can give any table of two questions, with commuting observables or not."""
    model = noe.InstrumentModel(2, 2)
    zetas = model.noncommutativity(equally_good(noe.fit(model, POLL, 0, restarts=1), POLL, 0))
    assert len(zetas) == 9
    assert zetas[1::2].min() < 0.5 < 3.5 < zetas[2::2].max()


def test_a_bootstrap_too_large_for_memory_is_refused():
    model = noe.OrderFreeModel(16)
    tasks = simulated(model, np.ones(model.shape), 5)
    best = noe.Fit(model, np.ones(model.shape), 0, 0, 0, True, np.ones(0), np.ones(0))
    with pytest.raises(ValueError, match=r"the bootstrap.*limit"):
        noe.bootstrap(best, tasks, np.sum, 2**14)


def test_an_estimate_in_the_middle_of_the_refits_has_even_tails():
    """2% of 152 is just over 3, so the least shift would move an end."""
    assert _interval(np.array(76), np.arange(1, 152)) == (76, 3, 149)


@pytest.mark.parametrize(("questions", "levels"), [(4, 7), (3, 11)])
def test_the_rare_levels_of_long_scales_count_as_parameters(questions, levels):
    """Three classes have two free shares, and each a table for each question; and there is r."""
    model = noe.LatentRepetitionModel(questions, 3, levels=levels)
    assert noe.identifiable(model, noe.all_orders(questions)) == 3 * questions * (levels - 1) + 3
