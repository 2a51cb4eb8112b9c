import autograd.numpy as anp
import numpy as np
import pytest
from scipy.stats import chi2_contingency

import noe_ref as noe
from noe_ref.learning import fitting
from noe_ref.learning.descent import minimise
from noe_ref.learning.landscape import Landscape, Optima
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


@pytest.mark.parametrize("model", [noe.PaperModel(1), noe.ProjectiveModel(1, 2)], ids=repr)
def test_answers_that_the_model_forbids_are_named(model):
    with pytest.raises(ValueError, match="probability 0"):
        noe.fit(model, noe.Tasks.from_counts([[0, 0]], [[3, 1, 1, 3]], "asked"), rng=0)


def test_a_batch_of_tasks_is_refused():
    with pytest.raises(ValueError, match="not a batch"):
        noe.fit(noe.PaperModel(2), noe.d1([[0.1, 0.2]] * 2))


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


def annealed(monkeypatch, tasks, losses, first=9.0, found=None, **options):
    """The fit and what annealing was given, if restarts end at `losses` and it adds `found`."""
    model, given = noe.QubitModel(2), []
    restarts = Optima(model.init(0, len(losses)), np.array(losses, float))

    class Spy:
        def __init__(self, landscape, optima, height, margin, rng):
            given.extend([height, margin])

        def run(self, rounds):
            return restarts if found is None else restarts.joined(found)

    with monkeypatch.context() as patch:
        patch.setattr(Landscape, "settle", lambda *_: (restarts, None))
        patch.setattr(fitting, "Annealing", Spy)
        patch.setattr(fitting.np, "median", lambda _: first)
        return noe.fit(model, tasks, start=model.init(1, 2), **options), given


def test_optima_are_the_same_within_half_a_unit_of_deviance_or_a_hundredth(monkeypatch):
    best, given = annealed(monkeypatch, POLL, 1 + np.array([0, 0.49, 0.51]) / 879)
    assert_close(given, [8, 0.5 / 879], 1e-15)
    assert best.times_found == 2
    exact = noe.d1([0.2, 0.7])
    for least, margin in ((0, 1e-9), (2, 0.02 + 1e-9), (-3, 0.03 + 1e-9), (8, 0.01 + 1e-9)):
        assert_close(annealed(monkeypatch, exact, [least, 9])[1], [9 - least, margin], 1e-15)


def test_annealing_is_left_out_where_it_has_nothing_to_gain_or_to_go_by(monkeypatch):
    small, large = [4.9 / 879, 1], [5.1 / 879, 1]
    assert not annealed(monkeypatch, POLL, small)[1]
    assert annealed(monkeypatch, POLL, large)[1]
    assert annealed(monkeypatch, POLL, small, penalty=lambda p: 0 * p[:, 0, 0])[1]
    assert not annealed(monkeypatch, POLL, large, first=np.inf)[1]
    assert not annealed(monkeypatch, POLL, large, first=large[0])[1]


def test_what_annealing_finds_is_polished_and_heads_the_optima(monkeypatch):
    good = noe.fit(noe.QubitModel(2), POLL, 0, restarts=4)
    found = Optima(-good.params[None] + 0.01, np.array([0.5]))
    best, _ = annealed(monkeypatch, POLL, [1, 2], found=found)
    assert_close(best.params, -good.params, 1e-5)
    assert_close(best.optima, [best.params, *noe.QubitModel(2).init(0, 2)], 0)
    assert_close(best.optima_losses, [good.loss, 1, 2], 1e-10)


def test_a_fall_is_too_small_to_matter_below_1e_7_of_deviance():
    model = noe.QubitModel(2)
    found = [Landscape(model, POLL, loss, None).tolerance for loss in (None, "lms")]
    assert found == [1e-7 / 879, 1e-14]


def test_the_best_quarter_of_the_starts_go_on_and_come_back_in_order():
    landscape = Landscape(
        noe.QubitModel(1),
        noe.d1([0.5]),
        lambda p, q: 0 * p[0],
        lambda p: anp.sin(p[:, 0, 0]) ** 2 + p[:, 0, 0] / 100,
    )
    wells = np.array([3, 9, 0, 5, 1, 4, 7, 8, 2, 6, 10, 11])
    for n, kept in ((12, [2, 4, 8]), (3, [2, 0])):
        starts = np.pi * wells[:n, None, None] + 0.4
        optima, rows = landscape.settle(landscape.descent(starts), 9, 1e-12)
        assert rows.tolist() == kept
        assert_close(optima.losses, np.pi * wells[kept] / 100, 1e-2)


def test_a_perfect_fit_has_no_negative_loss_or_deviance(monkeypatch):
    monkeypatch.setattr(Landscape, "misfit", lambda self, n: lambda p: 0 * p[:, 0, 0] - 1e-17)
    best = noe.fit(noe.QubitModel(2), POLL, start=[[1], [1]])
    assert (best.loss, best.deviance) == (0, 0)
    assert repr(best) == "<Fit of QubitModel(n_questions=2): G² 0.00, converged>"


def test_missing_answers_are_summed_over_in_every_shape_of_batch():
    model, params = noe.InstrumentModel(2, 1), np.array([[3, 0, 4, 0], [1, 0, 1, 0]], float)
    answers = [[1, None], [1, 0], [0, 1], [None, 1], [0, None]]
    tasks = noe.Tasks.from_answers([[0, 1]] * 4 + [[1, 0]], answers)
    first, second = np.log([0.64, 0.32, 0.18, 0.5]).sum(), np.log(0.5)
    saturated = np.log([2 / 3, 2 / 3, 1 / 3, 1, 1]).sum()
    for batch in ((), (2, 3)):
        each = np.broadcast_to(params, (*batch, 2, 4))
        deviance = 2 * (saturated - first - second)
        assert_close(5 * objective(model, tasks, batch)(each), np.full(batch, deviance), 1e-13)
        history = noe.train(model, tasks, each, epochs=0).train_loss
        assert_close(history, np.full((*batch, 1), -(first / 4 + second) / 2), 1e-14)
    with pytest.raises(ValueError, match="must be 'nll' where some answers are missing, got 'lms'"):
        noe.train(model, tasks, params, loss="lms")
    complete = noe.d1([0.5, 0.5])
    assert_close(noe.train(model, complete, params, tasks, 0).test_loss, history[0, 0], 1e-14)


@pytest.mark.parametrize(
    ("loss", "penalty"),
    [
        (lambda p, q: 1e-12 * (p[0] - q[0]) ** 2, None),
        (lambda p, q: (p[0] - q[0]) ** 2, lambda x: 1e9 * (x[..., 0, 0] - 0.3) ** 2),
    ],
)
def test_neither_a_tiny_loss_nor_a_huge_penalty_ends_a_fit_early(loss, penalty):
    tasks = noe.Tasks([[0]], [[0.3, 0.7]])
    best = noe.fit(noe.PaperModel(1), tasks, 0, loss=loss, penalty=penalty)
    assert best.converged
    assert abs(best.model.distribution(best.params)[0] - 0.3) < 1e-6
