import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from noe_ref.experiments import FIGURES, Experiment, Result, report, run
from noe_ref.experiments.recipes import split_orders
from noe_ref.experiments.running import Condition, Purpose, Trials
from tests.support import assert_close

STORED = Path(__file__).parent.parent / "stored" / "experiment-1.json"
SMALL = {"trials": 3, "epochs": 4}


def toy(calls, stop_after=None):
    """Two conditions in batches of two trials, which note each call and may be interrupted."""

    def measure(trials, scale):
        if len(calls) == stop_after:
            raise KeyboardInterrupt
        calls.append((scale, list(trials.numbers)))
        return {"x": scale * trials.draw(Purpose.DATA, lambda rng: rng.random())}

    return Experiment("toy", "", [Condition(measure, {"scale": k}, 2) for k in (1, 2)], None, None)


def test_a_trial_draws_from_its_recorded_seed():
    result = toy([]).run(trials=5, seed=7)
    assert result.seeds == [[7, k] for k in range(5)]
    expected = [np.random.default_rng([*seed, 0]).random() for seed in result.seeds]
    assert_close(result.sweep("x", "scale"), np.outer(expected, [1, 2]), atol=0)


def test_an_interrupted_run_resumes_with_what_is_left(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        toy([], stop_after=3).run(trials=3, keep=tmp_path)
    calls = []
    resumed = toy(calls).run(trials=3, keep=tmp_path)
    assert calls == [(2, [2])]
    assert resumed.encode() == toy([]).run(trials=3).encode()


@pytest.mark.parametrize("change", [{"seed": 1}, {"epochs": 3}])
def test_trials_kept_under_other_settings_are_not_used(tmp_path, change):
    toy([]).run(trials=2, keep=tmp_path)
    calls = []
    toy(calls).run(trials=2, keep=tmp_path, **change)
    assert len(calls) == 2


def test_threads_give_the_same_bytes():
    """Processes do too: see the study that resumes on other workers, in test_commands.py."""
    with ThreadPoolExecutor(3) as pool:
        assert run("fig3", **SMALL, executor=pool).encode() == run("fig3", **SMALL).encode()


def test_a_failure_cancels_the_batches_that_wait():
    started, release = [], threading.Event()

    def measure(trials):
        started.append(trials)
        if len(started) > 1:
            release.wait(10)
        raise ZeroDivisionError

    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(ZeroDivisionError):
            replace(FIGURES["fig3"], conditions=[Condition(measure, {}, 1)]).run(executor=pool)
        release.set()
    assert len(started) <= 2


def test_held_out_orders_are_unseen_and_stay_as_training_grows():
    trials = Trials(0, range(3), 1)
    few, many = (split_orders(trials, 4, k, 8, 4) for k in (3, 12))
    for trial in np.concatenate(many, axis=1):
        assert len(np.unique(trial, axis=0)) == 24
    assert (few[0] == many[0][:, :3]).all()
    assert (np.hstack(few[1:]) == np.hstack(many[1:])).all()
    assert (many[0][0] != many[0][1]).any()
    with pytest.raises(ValueError, match="cannot take 13"):
        split_orders(trials, 4, 13, 8, 4)


def test_a_result_loads_with_every_digit_and_is_not_overwritten(tmp_path):
    result, path = run("fig3", **SMALL), tmp_path / "fig3.json"
    result.save(path)
    assert_close(
        Result.load(path).sweep("test_loss", "n_train"),
        result.sweep("test_loss", "n_train"),
        atol=0,
    )
    with pytest.raises(FileExistsError):
        result.save(path)


def test_a_file_of_version_1_loads():
    result = Result.load(STORED)
    assert (result.name, result.trials, result.epochs) == ("fig3", 2, 2)
    assert result.get("test_loss", n_train=5).shape == (2, 3)
    assert "Training lowers the test loss" in report(result)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"seeds": [[0, 0]]}, "a row for each of 1 trials"),
        ({"seeds": []}, "seeds"),
        ({"cells": [{"labels": {}}]}, "lacks 'values'"),
        ({"cells": [{"labels": {}, "values": {"x": ["a", "b"]}}]}, "array of numbers"),
        ({"version": 2}, "upgrade"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, damage, message):
    path = tmp_path / "bad.json"
    path.write_text(json.dumps(json.loads(STORED.read_text()) | damage))
    with pytest.raises(ValueError, match=rf"bad\.json.*{message}"):
        Result.load(path)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: run("fig9"), ValueError, "one of fig2"),
        (lambda: run("fig2", trials=0), ValueError, "trials must be at least 1"),
        (lambda: run("fig2", epochs=1.5), TypeError, "epochs must be an integer"),
        (lambda: run("fig2", seed=-1), ValueError, "seed must be at least 0"),
        (lambda: run("fig2", trials=10**12), ValueError, "limit"),
        (lambda: run("fig2", executor=4), TypeError, "get_executor"),
        (lambda: Result.load(STORED).get("test_loss"), ValueError, "fits 5.*n_train"),
        (lambda: Result.load(STORED).get("loss", n_train=1), ValueError, "one of train_loss"),
        (lambda: Result.load(STORED).sweep("test_loss", "n"), ValueError, "label 'n'"),
    ],
)
def test_bad_input_names_its_cause(call, error, message):
    with pytest.raises(error, match=message):
        call()
