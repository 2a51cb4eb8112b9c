import numpy as np
import pytest
from autograd import elementwise_grad

import noe_ref as noe
from noe_ref.learning.shots import _shift_rules, shot_gradient
from noe_ref.learning.training import total_loss
from noe_ref.models.ansatz import ReversedModel
from noe_ref.models.circuit_model import CircuitModel
from tests.support import assert_close


def shared_and_scaled(t):
    c = noe.Circuit(2).for_(2, lambda c: c.ry(3 * t[0], 0).depolarize(0.05, 0))
    c = c.crx(t[0] * t[1], 0, 1).cu(t[1], t[0], 0.2, t[1], 1, 0).h(0).measure(0, error=0.02)
    return c.rx(t[1] / 2, 1, when=(0, 1))


MODELS = [noe.PaperModel(2, 3), noe.PaperModel(2, 1), ReversedModel(2), noe.LayeredModel(2, 1, 2)]
MODELS += [CircuitModel(2, 2, shared_and_scaled)]
ROWS = np.random.default_rng(0).integers(1, 9, (2, 8)) * [[1] * 8, [1] * 4 + [0] * 4]
TASKS = noe.Tasks.from_counts([[0, 1, 0], [1, 0]], ROWS, "asked")


def exact(model, params, loss="lms"):
    return elementwise_grad(total_loss(model, TASKS, params.shape[:-2], loss))(params)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_endless_shots_give_the_exact_gradient(model):
    for params in (model.init(0), model.init(0, trials=2)):
        estimate = shot_gradient(model, TASKS, params.shape[:-2], "mmd", 10**15, rng=0)
        assert_close(estimate(params), exact(model, params, "mmd"), 1e-6)


def test_two_shots_give_it_on_average():
    model = CircuitModel(2, 1, lambda t: noe.Circuit(1).ry(t[0], 0).measure(0).ry(-2 * t[0], 0))
    params = model.init(1)
    estimate = shot_gradient(model, TASKS, (2000,), "lms", 2, rng=0)
    draws = estimate(np.tile(params, (2000, 1, 1)))
    error = draws.std(axis=0) / np.sqrt(len(draws))
    assert (error > 1e-3).all()
    assert (abs(draws.mean(axis=0) - exact(model, params)) <= 4 * error).all()


def test_training_is_seeded_and_nears_the_exact_run():
    model, tasks = noe.PaperModel(2), noe.d1([0.1, 0.9])
    runs = [
        noe.train(model, tasks, model.init(0), epochs=20, shots=shots, rng=rng)
        for shots, rng in [(None, 0), (10**12, 0), (50, 0), (50, 0), (50, 1)]
    ]
    assert_close(runs[1].train_loss, runs[0].train_loss, 1e-4)
    assert (runs[2].params == runs[3].params).all()
    assert (runs[2].params != runs[4].params).any()
    assert_close(runs[2].train_loss[-1], total_loss(model, tasks)(runs[2].params) / 2)


def learned_rate(t):
    return noe.Circuit(1).bit_flip(np.sin(t[0]) ** 2, 0).measure(0)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (noe.ProjectiveModel(2, 2), {"shots": 10}, "made of gates"),
        (CircuitModel(2, 1, learned_rate), {"shots": 10}, "only angles"),
        (MODELS[0], {"shots": 0}, "shots must be at least 1"),
        (MODELS[0], {"shots": 10, "loss": "nll"}, "infinite"),
    ],
)
def test_bad_input(model, options, message):
    with pytest.raises(ValueError, match=message):
        noe.train(model, TASKS, model.init(0), **options)


def test_a_gate_takes_two_shifted_circuits_and_a_controlled_rotation_four():
    def question(t):
        c = noe.Circuit(2).ry(t[0], 0).cp(t[1], 0, 1).crz(t[2], 0, 1).rx(1, 0)
        return c.controlled({1: 1}, lambda c: c.rx(t[3], 0).p(t[4], 0)).measure(0)

    shifts, _ = _shift_rules(CircuitModel(1, 5, question))
    assert np.count_nonzero(shifts, axis=0).tolist() == [2, 2, 4, 4, 2]
    assert np.unique(abs(shifts) / np.pi).tolist() == [0, 0.5, 1.5]


def test_a_circuit_with_nothing_to_shift_stays_as_it_is():
    model = CircuitModel(2, 1, lambda t: noe.Circuit(1).h(0).measure(0))
    assert_close(noe.train(model, TASKS, [[1], [2]], epochs=1, shots=9).params, [[1], [2]], 0)
