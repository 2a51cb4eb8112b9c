import numpy as np
import pytest
from scipy.stats import chi2_contingency

import noe_ref as noe
from noe_ref.learning import descent, fitting
from noe_ref.learning.descent import minimise
from noe_ref.learning.objective import objective
from tests.support import assert_close

POLL = noe.load("clinton-gore")


def g_squared(table):
    return chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_model_on_clinton_gore(seed):
    best = noe.fit(noe.PaperModel(2), POLL, rng=seed)
    p = best.model.distributions(best.params, POLL.orders)
    assert best.converged
    assert_close(best.deviance, 4.67, atol=0.005)
    assert_close(best.deviance, 2 * (POLL.counts * np.log(POLL.distributions / p)).sum(), 1e-10)
    assert_close(best.log_likelihood, (POLL.counts * np.log(p)).sum(), atol=1e-10)
    assert (np.diff(best.optima_losses) >= 0).all()


@pytest.mark.parametrize("name", noe.PUBLISHED)
def test_projectors_miss_only_what_the_qq_equality_forbids(name):
    tasks = noe.load(name)
    bound = g_squared(tasks.counts @ [[1, 0], [0, 1], [0, 1], [1, 0]])
    assert_close(noe.fit(noe.ProjectiveModel(2, 4), tasks, rng=0).deviance, bound, atol=1e-4)


def test_exact_tasks_are_fitted_by_lms_down_to_the_qq_floor():
    best = noe.fit(noe.ProjectiveModel(2, 4), noe.d1([0.3, 0.5]), rng=0)
    assert (best.deviance, best.log_likelihood, best.converged) == (None, None, True)
    assert_close(best.loss, (0.2 * 0.2) ** 2 / 2, atol=1e-9)


def test_respondents_with_orders_of_their_own_recover_the_model():
    model, rng = noe.PaperModel(20), np.random.default_rng(0)
    truth, orders = model.init(rng), noe.random_orders(20, 1500, rng)
    answers = model.sample(truth, orders, 1500, rng)
    best = noe.fit(model, noe.Tasks.from_answers(orders[:1000], answers[:1000]), rng)
    scores = [model.log_probability(p, orders, answers) for p in (best.params, truth)]
    gains = [score[1000:].mean() + 20 * np.log(2) for score in scores]
    assert gains[0] > 0.95 * gains[1]
    assert_close(best.log_likelihood, scores[0][:1000].sum(), atol=1e-7)


def test_empty_cells_and_a_given_start():
    model = noe.InstrumentModel(1, 1)
    best = noe.fit(
        model, noe.Tasks.from_counts([[0, 0]], [[3, 0, 0, 1]], "asked"), start=[[1, 0, 1, 0]]
    )
    assert_close(model.distribution(best.params), [0.75, 0.25], atol=1e-6)
    assert len(best.optima) == 1


def test_a_seed_repeats_a_fit_and_a_penalty_is_not_in_the_loss():
    model = noe.PaperModel(2)
    fits = [
        noe.fit(model, POLL, 1, restarts=4, penalty=lambda p: (p * p).sum((-2, -1))) for _ in "ab"
    ]
    assert_close(fits[0].params, fits[1].params, atol=0)
    assert abs(fits[0].params[~model.effective]).max() < 1e-3
    assert_close(fits[0].optima_losses[0] - fits[0].loss, (fits[0].params ** 2).sum())


def test_a_penalty_that_adds_up_its_whole_batch_still_counts_once_for_each_set():
    model, starts = noe.QubitModel(2), [[[1], [2]], [[2], [1]], [[-1], [0]]]
    each, whole = (lambda p: (p * p).sum((-2, -1))), (lambda p: (p * p).sum())
    fits = [noe.fit(model, POLL, start=starts, penalty=f) for f in (each, whole)]
    assert_close(fits[0].optima_losses, fits[1].optima_losses, 1e-12)
    runs = [noe.train(model, POLL, [starts], epochs=2, penalty=f) for f in (each, whole)]
    assert_close(runs[0].params, runs[1].params, 1e-12)
    with pytest.raises(ValueError, match=r"for parameters \(3, 2, 1\); got shape \(3, 2\)"):
        noe.fit(model, POLL, start=starts, penalty=lambda p: p[..., 0])


def test_each_table_of_a_batch_gets_its_own_optimum():
    model, tasks = (
        noe.InstrumentModel(1, 1),
        noe.Tasks.from_counts([[0]], [[[1, 3]], [[9, 1]]], "asked"),
    )
    params = minimise(objective(model, tasks, (2,)), model.init(0, 2), (2,), 100, 1e-9)[0]
    assert_close(model.distribution(params), [[0.25, 0.75], [0.9, 0.1]], atol=2e-3)


def test_descent_solves_rosenbrock_from_every_start():
    starts = np.random.default_rng(0).uniform(-2, 2, (20, 2))

    def rosenbrock(x):
        return 100 * (x[:, 1] - x[:, 0] ** 2) ** 2 + (1 - x[:, 0]) ** 2

    x, f = minimise(rosenbrock, starts, (20,), 300, 1e-20)
    assert_close(x, np.ones((20, 2)), atol=1e-7)
    assert f.max() < 1e-15


@pytest.mark.parametrize("model", [noe.PaperModel(1), noe.ProjectiveModel(1, 2)], ids=repr)
def test_answers_that_the_model_forbids_are_named(model):
    with pytest.raises(ValueError, match="probability 0"):
        noe.fit(model, noe.Tasks.from_counts([[0, 0]], [[3, 1, 1, 3]], "asked"), rng=0)


def test_a_batch_of_tasks_is_refused():
    with pytest.raises(ValueError, match="not a batch"):
        noe.fit(noe.PaperModel(2), noe.d1([[0.1, 0.2]] * 2))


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


def test_a_descent_that_runs_out_of_steps_has_not_converged(monkeypatch):
    model = noe.PaperModel(2)
    near = noe.fit(model, POLL, rng=0).params + 1e-4
    monkeypatch.setattr(fitting, "_LAST_STEPS", 1)
    best = noe.fit(model, POLL, start=near)
    assert not best.converged
    assert repr(best).endswith("not converged>")


def test_a_descent_that_is_stuck_on_a_slope_has_not_converged():
    def wall(p):
        return np.where(p[:, 0, 0] > 0.5, np.inf, 0)

    best = noe.fit(noe.PaperModel(1), noe.d1([0.9]), start=[[0.4, 0, 0]], penalty=wall)
    assert_close(best.params[0, 0], 0.5, 1e-6)
    assert not best.converged


def test_a_loss_of_ones_own_is_minimised_and_the_likelihood_still_reported():
    model, tasks = (
        noe.InstrumentModel(1, 1),
        noe.Tasks.from_counts([[0, 0]], [[5, 0, 0, 5]], "asked"),
    )
    best = noe.fit(model, tasks, 0, restarts=4, loss=lambda p, q: (p[3] - 0.09) ** 2 - 1)
    assert_close(model.distribution(best.params), [0.7, 0.3], 1e-6)
    assert_close(best.loss, -1, 1e-12)
    assert_close(best.deviance, 10 * np.log(0.25 / (0.49 * 0.09)), 1e-4)
    by_name = noe.fit(noe.PaperModel(2), POLL, 0, loss="lms")
    exact = noe.fit(noe.PaperModel(2), noe.Tasks(POLL.orders, POLL.distributions), 0)
    assert_close(by_name.loss, exact.loss, 1e-12)
