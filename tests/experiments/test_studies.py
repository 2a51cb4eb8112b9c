from dataclasses import replace

import numpy as np
import pytest
from autograd import grad

import noe_ref as noe
from noe_ref.experiments import FIGURES, STUDIES, Result, findings, report, run
from noe_ref.experiments.results import Cell
from noe_ref.experiments.running import Trials
from noe_ref.experiments.studies import cause, data, models, scale, small
from noe_ref.experiments.studies.qq import qq_floor
from noe_ref.models.classical import MarkovModel, OrderFreeModel
from noe_ref.models.commuting import CommutingModel
from noe_ref.plots.experiments import draw
from noe_ref.plots.style import render
from tests.support import assert_close, finite_differences

TWO = Trials(seed=1, numbers=range(2), epochs=150)


@pytest.mark.parametrize("name", [*FIGURES, *STUDIES])
def test_each_experiment_is_stored_reported_and_drawn(name, tmp_path):
    result = run(name, trials=1, epochs=1)
    result.save(tmp_path / "result.json")
    loaded = Result.load(tmp_path / "result.json")
    assert report(loaded) == report(result)
    assert "nan" not in report(loaded).split()
    assert "unclear" in {finding.verdict for finding in findings(loaded)}  # one trial: no interval
    figure = draw(loaded)
    figure.set_layout_engine("none")  # which takes most of the time, and changes no text
    assert b"mathdefault" not in render(figure, "svg")
    if name in ("models", "cause", "data"):  # their first release had no reversed model
        older = replace(loaded, cells=[x for x in loaded.cells if x.labels["model"] != "reversed"])
        assert "reversed" in report(loaded)
        assert "reversed" not in report(older)
        assert draw(older).axes


def test_the_qq_floor_of_two_questions():
    q = (0.2 - 0.7) * (1 - 0.2 - 0.7)
    assert_close(qq_floor(noe.d1([0.2, 0.7]).distributions), q**2 / 4)


def test_the_qq_floor_is_zero_for_projectors_only():
    def floor(model):
        return qq_floor(model.distributions(model.init(0), noe.all_orders(4)))

    assert floor(noe.ProjectiveModel(4, 6)) < 1e-25
    assert floor(noe.InstrumentModel(4, 2)) > 1e-4


def test_the_qq_floor_is_the_distance_to_all_that_projectors_span():
    model, orders, table = (
        noe.ProjectiveModel(3, 8),
        noe.all_orders(3),
        noe.d1([0.1, 0.4, 0.8]).distributions,
    )
    span = model.distributions(model.init(0, 200), orders).reshape(200, -1).T
    residual = table.ravel() - span @ np.linalg.lstsq(span, table.ravel(), rcond=1e-10)[0]
    assert_close(qq_floor(table), residual @ residual / 6, 1e-12)


def test_the_commuting_model_is_the_order_free_table_of_its_first_row():
    model, orders = CommutingModel(3), noe.all_orders(3)
    params = model.init(0, 2)
    u = np.linalg.qr(params[..., ::2] + 1j * params[..., 1::2])[0]
    assert_close(
        model.distributions(params, orders), OrderFreeModel(3).distributions(abs(u[:, 0]), orders)
    )
    assert_close(model.noncommutativity(params), np.zeros(2), 1e-12)
    with pytest.raises(ValueError, match="OrderFreeModel"):
        CommutingModel(9)


def test_the_commuting_model_has_the_right_gradient():
    model = CommutingModel(2)

    def chance(params):
        return model.distribution(params, (1, 0))[1]

    assert_close(grad(chance)(model.init(0)), finite_differences(chance, model.init(0)), 1e-10)


def test_d1_as_a_markov_chain():
    scores = np.array([0.1, 0.4, 0.8])
    got = MarkovModel(3).distributions(scale.d1_as_markov(scores), noe.all_orders(3))
    assert_close(got, noe.d1(scores).distributions)


def test_a_hidden_model_is_learnt_from_many_orders_and_not_from_one():
    one, many = (scale.measure_sampled(TWO, scale.HIDDEN, 10, k, 4) for k in (1, 64))
    assert_close(one["true_gain"], many["true_gain"], atol=0)  # the same held-out respondents
    assert (many["gain"] > 0.9 * many["true_gain"]).all()
    assert (one["gain"] < 0.5 * one["true_gain"]).all()


def test_orders_needed_are_those_from_which_on_the_fit_is_good():
    def needed(*gains):
        labels = {"data": scale.HIDDEN, "n_questions": 10}
        cells = [
            Cell(labels | {"n_train": 2**k}, {"gain": np.array([gain]), "true_gain": np.ones(1)})
            for k, gain in enumerate(gains)
        ]
        return scale.needed(Result("scale", 1, [[0, 0]], cells), scale.HIDDEN, 10)

    assert (needed(0.95, 0.5, 0.92, 0.99), needed(0.1, 0.8)) == (4, None)


def test_orders_needed_on_exact_data_do_not_depend_on_the_final_lead():
    def needed(*losses):
        labels, scatter = {"data": scale.EXACT, "n_questions": 4}, np.array([0.99, 1, 1.01])
        cells = [
            Cell(labels | {"n_train": 2**k}, {"test_loss": loss * scatter, "uniform": np.ones(3)})
            for k, loss in enumerate(losses)
        ]
        return scale.needed(Result("scale", 1, [[0, k] for k in range(3)], cells), scale.EXACT, 4)

    assert (needed(2, 0.9, 0.8), needed(2, 0.9, 0.1), needed(2, 0.9, 0.999)) == (2, 2, None)


def test_the_sizes_that_cause_states():
    assert [cause.n_parameters(x) for x in ("paper", "commuting", cause.FREE)] == [16, 512, 1024]
    for name, model in (("paper", noe.PaperModel(4)), ("reversed", noe.ReversedModel(4, 4))):
        slopes = grad(lambda p, model=model: model.distribution(p)[3])(model.init(0))
        assert (abs(slopes) > 1e-12).sum() == cause.n_parameters(name)


def test_spread_of_z_and_x():
    # Each of the four projectors is |Z - X|² / 16 = 1/4 from its mean.
    assert_close(
        models.spread(noe.ProjectiveModel(2, 2), np.array([[1.0, 0, 0, 0], [1, 0, 1, 0]])), 1.0
    )


def test_validation_and_not_test_orders_choose_the_model():
    def cell(model, validation, test):
        values = {"validation_loss": np.array(validation), "test_loss": np.array(test)}
        return Cell({"model": model, "n_train": 20}, values)

    result = Result(
        "models", 1, [[0, 0], [0, 1]], [cell("a", [1, 4], [9, 5]), cell("b", [2, 3], [7, 8])]
    )
    assert models.best(result, "test_loss", ["a", "b"], 20).tolist() == [9, 8]


def test_a_shared_instrument_predicts_unseen_orders():
    ours, paper = (
        models.measure(TWO, name, 20, sharing)["test_loss"]
        for name, sharing in ((models.INSTRUMENTS[0], models.SHARING), ("paper", [0]))
    )
    assert (4 * ours < paper).all()


@pytest.mark.parametrize("name", ["D1", "D2"])
def test_small_effects_obey_qq_and_have_the_stated_shift(name):
    tasks = small.targets(name, 0.1)
    assert qq_floor(tasks.distributions) < 1e-30
    first, second = noe.marginal(tasks.by_question(), 0)[:, 1]
    assert_close(second - first, 0.1)


def test_the_bound_holds_for_random_projectors():
    params = small.MODEL.init(0, 500)
    first, second = (
        noe.marginal(small.MODEL.distribution(params, x), k)[:, 1]
        for k, x in enumerate([(0, 1), (1, 0)])
    )
    assert (small.bound(abs(second - first)) <= small.MODEL.noncommutativity(params)).all()


def test_the_least_zeta_is_near_its_bound_and_fits():
    values = small.measure(Trials(1, range(1), 150), "D1", 0.01)
    assert values["loss"][0] <= small.FIT
    assert small.bound(0.01) < values["least_zeta"][0] < 2.1 * small.bound(0.01)


def test_a_trial_that_does_not_fit_has_no_least_zeta():
    def cell(name, shift):
        fits = np.array([True, True, False]) & (name == "D1") & (shift < 0.25)
        values = {
            "strength": np.full(3, shift**2),
            "least_zeta": np.where(fits, np.array([15.9, 16.1, 0]) * shift, 7),
            "loss": np.where(fits, 0, 0.1),
            "trained_zeta": np.full(3, 5.0),
        }
        return Cell({"data": name, "shift": shift}, values)

    cells = [cell(name, shift) for name in ("D1", "D2") for shift in (0, 0.01, 0.1, 0.25)]
    result = Result("small", 1, [[0, k] for k in range(3)], cells)
    assert [row[4] for row in small.table(result)[1:5]] == ["0.000", "0.160", "1.600", "-"]
    found = small.findings(result)[1:]
    assert found[0].measured == "least ζ 0.1600 at strength 0.0001, and 0.0000 at 0"
    assert found[1].measured == "as strength to the power 0.50"
    assert [x.verdict for x in found] == ["holds", "unclear", "fails", *["unclear"] * 3]
    d1, d2 = (ax.containers[1].lines[0].get_ydata().astype(float) for ax in draw(result).axes)
    np.testing.assert_allclose([d1, d2], [[0.16, 1.6, np.nan], [np.nan] * 3])


def test_the_commuting_model_finds_order_free_data_and_a_penalty_lowers_zeta():
    assert cause.measure(TWO, "order-free", "commuting", [0])["test_loss"].max() < 1e-8
    zeta = cause.measure(Trials(1, range(2), 40), "D1", "paper", [0, 3])["scaled_zeta"]
    assert (zeta[:, 1] < 0.1 * zeta[:, 0]).all()


def test_a_hidden_projective_model_is_recovered():
    assert data.measure(TWO, "hidden projective", data.HIDDEN)["test_loss"].max() < 1e-8
