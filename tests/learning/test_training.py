import numpy as np
import pytest

import noe_ref as noe
from tests.support import assert_close, finite_differences

MODEL = noe.PaperModel(3, 2)
TRAIN, TEST = noe.d1([0.1, 0.6, 0.8]).split(4, rng=0)


def mean_loss(params, tasks):
    return ((MODEL.distributions(params, tasks.orders) - tasks.distributions) ** 2).sum() / len(
        tasks
    )


def test_two_steps_of_adam_from_finite_differences():
    start = MODEL.init(0)

    def slope(params):
        return finite_differences(lambda p: 4 * mean_loss(p, TRAIN), params) * MODEL.effective

    g1 = slope(start)
    middle = start - 0.1 * g1 / (abs(g1) + 1e-8)
    g2 = slope(middle)
    mean, square = (0.9 * g1 + g2) / 1.9, (0.999 * g1**2 + g2**2) / 1.999
    end = middle - 0.1 * mean / (np.sqrt(square) + 1e-8)
    seen = []
    run = noe.train(MODEL, TRAIN, start, TEST, epochs=2, callback=lambda *step: seen.append(step))
    assert [epoch for epoch, _ in seen] == [0, 1, 2]
    assert_close([params for _, params in seen], [start, middle, end], atol=1e-9)
    assert_close(run.params, end, atol=1e-9)
    for history, tasks in ((run.train_loss, TRAIN), (run.test_loss, TEST)):
        assert_close(history, [mean_loss(p, tasks) for p in (start, middle, end)], atol=1e-9)
    assert_close(run.generalization_difference, mean_loss(start, TEST) - mean_loss(end, TEST), 1e-9)


def test_a_run_prints_the_mean_first_and_last_losses():
    run = noe.Run(np.zeros(1), np.array([[5, 9, 1], [3, 9, 2]]), np.array([[8, 9, 6]]))
    assert repr(run) == "<Run: 2 epochs, train loss 4 to 1.5, test loss 8 to 6>"


def test_trials_in_a_batch_are_independent():
    scores, orders = [[0.1, 0.6, 0.8], [0.9, 0.2, 0.3]], [TRAIN.orders[:2], TEST.orders]
    starts = MODEL.init(0, trials=2)
    together = noe.train(MODEL, noe.d1(scores, orders), starts, epochs=20)
    for k in range(2):
        alone = noe.train(MODEL, noe.d1(scores[k], orders[k]), starts[k], epochs=20)
        assert_close(together.train_loss[k], alone.train_loss, atol=1e-12)
    shared = noe.train(MODEL, noe.d1(scores, orders), starts[1], epochs=20)
    assert_close(shared.params[1], together.params[1], atol=0)


def test_identical_observables_stay_on_the_saddle_until_nudged():
    model, tasks = noe.PaperModel(2), noe.d1([0.1, 0.1])
    start = np.repeat(model.init(0, trials=15)[:, :1], 2, axis=1)
    run = noe.train(model, tasks, start)
    assert run.train_loss.shape == (15, 151)
    assert (run.params[:, 0] == run.params[:, 1]).all()
    assert_close(run.train_loss[:, -1], [4 * 0.09**2] * 15, atol=1e-5)  # both answers always agree
    nudged = noe.train(model, tasks, start + 1e-6 * model.init(1, trials=15))
    assert model.noncommutativity(nudged.params).min() > 1


@pytest.mark.parametrize("loss", ["lms", "nll", "mmd"])
def test_each_loss_recovers_a_reachable_target_from_shots(loss):
    model = noe.InstrumentModel(2, 1)
    tasks = noe.d2([0.2, 0.7], 0).draw(10**6, rng=0)
    run = noe.train(model, tasks, model.init(0), epochs=150, loss=loss)
    assert_close(model.distribution(run.params), [0.24, 0.56, 0.06, 0.14], atol=3e-3)


def test_a_penalty_steers_training_but_stays_out_of_the_history():
    run = noe.train(MODEL, TRAIN, MODEL.init(0), penalty=lambda p: 100 * (p * p).sum(), epochs=250)
    assert abs(run.params).max() < 0.01
    assert_close(run.train_loss[-1], mean_loss(run.params, TRAIN))


def test_no_epochs_leaves_a_copy_of_the_start():
    start = MODEL.init(0)
    run = noe.train(MODEL, TRAIN, start, epochs=0)
    assert_close(run.params, start, atol=0)
    assert not np.shares_memory(run.params, start)
    assert (run.train_loss.shape, run.test_loss) == ((1,), None)
    with pytest.raises(ValueError, match="no test orders"):
        _ = run.generalization_difference


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"epochs": -1}, ValueError, "epochs"),
        ({"epochs": 10**12}, ValueError, "fewer epochs"),
        ({"step_size": 0}, ValueError, "step_size"),
        ({"loss": "l2"}, ValueError, "lms, nll, mmd"),
        ({"loss": "nll", "params": np.zeros(MODEL.shape)}, ValueError, "not finite at epoch 0"),
        ({"tasks": TRAIN.distributions}, TypeError, "tasks must be Tasks"),
        ({"model": noe.PaperModel}, TypeError, "model must be a Model"),
        ({"test": noe.d1([0.5] * 4)}, ValueError, r"test\.orders.*holds 3"),
    ],
)
def test_bad_input(options, error, message):
    with pytest.raises(error, match=message):
        noe.train(**{"model": MODEL, "tasks": TRAIN, "params": MODEL.init(0), **options})


def test_held_out_tasks_must_number_the_questions_alike():
    tasks, test = (noe.Tasks([[0, 1]], [[0.1, 0.2, 0.3, 0.4]], list(x)) for x in ("AB", "BA"))
    with pytest.raises(ValueError, match="test must number its questions as tasks does"):
        noe.train(noe.PaperModel(2), tasks, np.zeros((2, 7)), test=test)
