"""The search beyond restarts: its two ways to shake, and when it stops."""

import autograd.numpy as anp
import numpy as np
import pytest

import noe_ref as noe
from noe_ref.learning import annealing, fitting, shaking
from noe_ref.learning.annealing import Annealing
from noe_ref.learning.landscape import Landscape, Optima
from noe_ref.learning.objective import objective, residuals
from tests.support import assert_close, finite_differences

POLL = noe.load("clinton-gore")


class Rugged(noe.Model):
    """One coin, whose chance of yes is greatest at 0, amid 5^3 local maxima within [-π, π)^3."""

    n_questions, shape = 1, (3,)

    def prepare_distributions(self, orders, batch):
        def distributions(x):
            terms = x**2 / 8 + 0.3 * (1 - anp.cos(5 * x))
            yes = anp.exp(-terms @ np.geomspace(0.1, 0.3, 3)) / 2  # unequal, so that no optima tie
            return (np.array([1, 0]) + yes[..., None] * np.array([-1, 1]))[..., None, :]

        return distributions


def test_heat_finds_what_descents_miss_and_the_fit_says_when_it_is_in_doubt():
    tasks, starts = noe.Tasks.from_counts([[0]], [[0, 1000]], "asked"), [[1.7] * 3, [3] * 3]
    plain, annealed = (noe.fit(Rugged(), tasks, 0, start=starts, anneal_rounds=n) for n in (0, 1))
    assert plain.deviance > annealed.deviance + 10
    assert (plain.converged, plain.times_found, annealed.converged) == (True, 1, True)
    assert "found only once" in repr(plain)


def test_pressure_finds_the_optimum_near_the_truth_from_a_false_one():
    model, rng = noe.InstrumentModel(4, 2), np.random.default_rng(0)
    truth, orders = model.init(rng), noe.random_orders(4, 6, rng)
    tasks = noe.Tasks(orders, model.distributions(truth, orders)).draw(2000, rng)
    plain, annealed = (noe.fit(model, tasks, 1, restarts=2, anneal_rounds=n) for n in (0, 2))
    assert plain.deviance > annealed.deviance + 10
    assert annealed.deviance < 12000 * objective(model, tasks)(truth)


def test_restarts_that_agree_are_not_annealed(monkeypatch):
    monkeypatch.setattr(Annealing, "_shaken", None)
    assert noe.fit(noe.QubitModel(2), POLL, rng=0).times_found == 16


def test_heat_lifts_a_quadratic_loss_by_a_tenth_to_a_third_of_the_height():
    free, rng = np.arange(1200) < 1000, np.random.default_rng(0)
    curvature = np.where(np.arange(1200) < 20, 40.0, 1.0)  # the steepest sets the step

    def loss(x):
        return (x * x) @ (curvature * free)

    ends = shaking.heated(Rugged(), loss, np.zeros((3, 1200)), 150, rng, free, height=7)
    assert_close(loss(ends) / [0.7, 7 * 0.03**0.5, 2.1], np.ones(3), 0.2)
    assert not ends[:, ~free].any()


def test_a_cliff_throws_a_heated_set_no_further_than_its_noise_does():
    free, rng = np.ones(400, bool), np.random.default_rng(0)

    def loss(x):
        return (x * x).sum(axis=1) / 2 + 1e9 * x[:, 0]

    ends = shaking.heated(Rugged(), loss, np.zeros((1, 400)), 1, rng, free, height=1)
    assert_close(ends[0, 0] / np.linalg.norm(ends[0, 1:]), -0.7, 0.15)


def test_shaken_parameters_return_to_their_standard_scale_every_six_steps():
    model = noe.InstrumentModel(1, 1)
    moved = [shaking._moved(model, np.ones((1, 4)), np.ones((1, 4)), k)[0, 0] for k in range(12)]
    assert_close(moved, [2, 2, 2, 2, 2, 0.5] * 2)


def test_pressure_holds_an_optimum_with_small_residuals_and_gives_up_one_with_large():
    """At x = 0 the curvature of ((x² - a)² + x²) / 2 is 1 - 2a, and pressure multiplies a."""
    a, rng = np.repeat([0.05, 0.4], 6), np.random.default_rng(0)
    visited = []

    def cells(x):
        visited.append(abs(noe.core.autodiff.value(x))[:, 0])
        return anp.concatenate([x[:, :1] ** 2 - a[:, None], x * np.array([1, 3])], axis=1)

    shaking.pressed(Rugged(), cells, np.full((12, 2), 0.01), 300, rng)
    late = np.max(visited[-60:], axis=0)
    assert late[:6].max() < 0.1 < late[6:].min()


@pytest.mark.parametrize("scale", [1e-3, 1e3])
def test_the_greatest_curvature_is_that_of_the_median_set(scale):
    hessians = scale * np.array([[1, 0.1], [30, 3], [0.5, 8]])[:, :, None]
    found = shaking._greatest_curvature(
        lambda x: hessians * x, np.ones((3, 2, 1)), np.random.default_rng(0)
    )
    assert_close(found / scale, 8, 1e-6)


def test_residuals_compare_square_roots_with_each_orders_weight():
    model = noe.QubitModel(2)
    tasks = noe.Tasks.from_counts([[0, 1], [1, 0]], [[1, 2, 3, 4], [12, 0, 9, 9]], "asked")
    params, floor = model.init(0, 3), 0.3 / 4
    p = model.distributions(params, tasks.orders)
    roots = np.sqrt(p + floor) - np.sqrt(tasks.distributions + floor)
    cells = residuals(model, tasks, (3,))
    assert_close(cells(params), (roots * np.sqrt([[0.5], [1.5]])).reshape(3, 8), 1e-14)
    exact = residuals(model, noe.Tasks(tasks.orders, tasks.distributions), (3,))
    assert_close(exact(params), roots.reshape(3, 8), 1e-14)
    slope = shaking.Differentiated(cells)(params)[1]
    assert_close(slope, finite_differences(lambda x: cells(x).sum(), params), 1e-7)


def test_residuals_of_missing_answers_and_where_there_are_none():
    model, orders = noe.QubitModel(1), [[0, 0]] * 8
    tasks = noe.Tasks.from_answers(orders, [[1, None]] * 2 + [[0, 0]] * 6)
    roots = np.sqrt(np.array([0.5, 0.5]) + 0.15) - np.sqrt(np.array([0.25, 0.75]) + 0.15)
    found = residuals(model, tasks, ())(np.array([[np.pi / 2]]))
    assert_close(np.sort(found), np.sort(roots), 1e-14)
    for answers, has_any in (([[1, None], [0, 0]] * 2, True), ([[1, None], [0, 0], [0, 0]], False)):
        few = noe.Tasks.from_answers(orders[: len(answers)], answers)
        assert (residuals(model, few, ()) is not None) == has_any
    assert residuals(noe.ProjectiveModel(2, 2), POLL, ()) is not None  # 8 parameters, 8 cells
    assert residuals(noe.ProjectiveModel(2, 3), POLL, ()) is None


def search(losses, model=None, tasks=POLL, margin=1, penalty=None):
    model = model or noe.QubitModel(2)
    restarts = Optima(model.init(0, len(losses)), np.array(losses, float))
    landscape = Landscape(model, tasks, None, penalty)
    return Annealing(landscape, restarts, 1, margin, np.random.default_rng(0))


def scripted(monkeypatch, restarts, rounds, script, patience=99, margin=1):
    """The optima, and each round's steps and best parent, if the rounds give these losses."""
    calls, results = [], iter(script)

    def offspring(self, family, steps):
        calls.append((steps, family.losses[0]))
        losses = np.array(next(results, []), float)
        return Optima(np.zeros((len(losses), 2, 1)), losses)

    monkeypatch.setattr(Annealing, "_offspring", offspring)
    monkeypatch.setattr(Annealing, "patience", lambda self, best: patience + (best in restarts))
    return search(restarts, margin=margin).run(rounds), calls


def test_an_optimum_that_was_found_late_needs_more_confirmations(monkeypatch):
    assert scripted(monkeypatch, [5, 5.5, 6, 90], 9, [])[1] == []
    assert len(scripted(monkeypatch, [5, 5.5, 7, 90], 9, [[4.5]])[1]) == 1
    optima, calls = scripted(monkeypatch, [50, 90], 9, [[70], [9] * 7, [9], [9], [1]])
    assert calls == [(100, 50), (200, 50), (300, 9), (300, 9)]
    assert optima.losses.tolist() == [9] * 9 + [50, 70, 90]


def test_patience_counts_from_the_last_better_optimum_and_rounds_from_the_start(monkeypatch):
    assert len(scripted(monkeypatch, [50, 90], 9, [[60], [48]], patience=2)[1]) == 4
    assert len(scripted(monkeypatch, [50, 90], 5, [])[1]) == 5


def test_a_family_that_stops_gaining_gives_way_to_random_starts(monkeypatch):
    script = [[470], [460], [450], [440], [900], [800], [799], [], [], [950]]
    optima, calls = scripted(monkeypatch, [500, 600], 11, script)
    parents = [500, 470, 460, 450, np.inf, 900, 800, 799, 799, np.inf, 950]
    assert [best for _, best in calls] == parents
    assert optima.losses[0] == 440
    assert scripted(monkeypatch, [500, 600], 4, script, margin=2)[1][-1][1] == np.inf


def test_copies_come_from_distinct_optima_and_those_that_fall_back_are_dropped(monkeypatch):
    one = search([0, 0.5, *range(10, 150, 10)])
    seen = []

    def settle(self, descent, steps, tolerance):
        seen.append(descent.params)
        return Optima(descent.params[:3], np.array([0.9, 10.5, 11.5])), np.array([1, 13, 1])

    monkeypatch.setattr(Annealing, "_shaken", lambda self, params, steps: params)
    monkeypatch.setattr(Landscape, "settle", settle)
    assert one._offspring(one._restarts, 1).losses.tolist() == [0.9, 11.5]
    assert_close(seen[0], one._restarts.params[[0, *range(2, 13)] * 2], 0)


def test_patience_is_long_only_while_noise_cannot_explain_the_loss(monkeypatch):
    model, tasks = noe.InstrumentModel(4, 2), noe.d1([0.3, 0.4, 0.5, 0.6]).draw(100, 0)
    rank = noe.identifiable(model, tasks)
    freedom, margin = 24 * 15 - rank, 0.5 / 2400
    edge = (freedom + 3 * (2 * freedom) ** 0.5 + 0.5) / 2400
    scattered = search([1, 2, 3], model, tasks, margin)
    assert [scattered.patience(edge + x) for x in (-1e-6, 1e-6)] == [6, rank // 4]
    assert rank // 4 > 6
    assert search([1, 1 + margin, 3, 4, 5], model, tasks, margin).patience(1) == 2
    close = [search([1, 1 + k * margin, 3], model, tasks, margin).patience(1) for k in (19, 21)]
    assert close == [2, rank // 4]
    assert search([1, 2, 3], model, tasks, margin, lambda p: 0 * p[:, 0, 0]).patience(1) == 6
    exact = search([1, 2, 3], model, noe.d1([0.3, 0.4, 0.5, 0.6]), 1e-3)
    assert [exact.patience(x) for x in (0, 0.002)] == [6, rank // 4]
    assert search([1, 2, 3], margin=margin).patience(1) == 6
    four = noe.d1([0.3, 0.4, 0.5, 0.6], noe.all_orders(4)[:4]).draw(100, 0)
    no_freedom = search([1, 2, 3], model, four, 1e-6)
    no_freedom._cells_and_rank = 64, 60
    assert no_freedom.patience(1 / 400) == 15
    monkeypatch.setattr(annealing, "_MOST_RANKED", 63)
    assert search([1, 2, 3], model, tasks, margin).patience(1) == 64 // 4


@pytest.mark.parametrize(
    ("model", "n_orders", "restarts", "rounds"),
    [
        (noe.InstrumentModel(4, 2), 24, 64, 60),
        (noe.InstrumentModel(5, 4), 120, 42, 7),  # 2^20 / (120 · (32 · 4 + 5 · 16))
        (noe.InstrumentModel(5, 8), 120, 21, 0),
        (noe.InstrumentModel(5, 120), 120, 4, 0),
        (noe.MarkovModel(4), 24, None, 0),
    ],
)
def test_large_problems_get_fewer_starts_and_rounds(model, n_orders, restarts, rounds):
    tasks = noe.d1(np.full(model.n_questions, 0.5))
    starts, planned = fitting._plan(model, tasks, np.random.default_rng(0), None, None, None)
    assert (len(tasks), planned, fitting.usual_rounds(model, tasks)) == (n_orders, rounds, rounds)
    assert restarts in (None, len(starts))


def test_restarts_or_a_start_turn_annealing_off_unless_it_is_asked_for():
    model, rng = noe.QubitModel(2), np.random.default_rng(0)
    for restarts, start, n in ((3, None, 3), (None, model.init(0, 2), 2), (3, model.init(0), 4)):
        for rounds in (None, 5):
            starts, planned = fitting._plan(model, POLL, rng, restarts, start, rounds)
            assert (len(starts), planned) == (n, rounds or 0)
    assert fitting._plan(model, POLL, rng, None, None, 0)[1] == 0
    with pytest.raises(ValueError, match="anneal_rounds"):
        noe.fit(model, POLL, anneal_rounds=-1)
    with pytest.raises(ValueError, match="restarts"):
        noe.fit(model, POLL, restarts=0)
