"""What several experiments share: a trial's data and start, and predictions that need no model."""

import math

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.core.orders import random_orders
from noe_ref.data.tasks import Tasks
from noe_ref.experiments.running import Purpose, Trials, Values
from noe_ref.learning.losses import lms


def scores(trials: Trials, n_questions: int) -> Array:
    """D1's scores, uniform in [0, 1): shape (trials, N)."""
    return trials.draw(Purpose.DATA, lambda rng: rng.random(n_questions))


def split_orders(trials: Trials, n_questions: int, n_train: int, *held_out: int) -> list[Array]:
    """Each trial's training orders, and sets of other orders of the given sizes: (trials, n, N).

    They are the two ends of one shuffled list. So when `n_train` grows, a trial keeps its earlier
    training orders and its held-out orders.
    """
    listed = min(math.factorial(n_questions), 120)
    if n_train + sum(held_out) > listed:
        raise ValueError(f"cannot take {n_train} and {held_out} orders from a list of {listed}")
    orders = trials.draw(Purpose.ORDERS, lambda rng: random_orders(n_questions, listed, rng))
    return [orders[:, :n_train], *np.split(orders[:, ::-1], np.cumsum(held_out), axis=1)[:-1]]


def controls(train: Tasks, test: Tasks) -> Values:
    """The test loss per order of three predictions that need no model.

    They are the uniform distribution, and the mean training distribution in each layout.
    """
    asked, by_question = test.distributions, test.by_question()
    pairs = {
        "uniform": (np.full(asked.shape[-1], 1 / asked.shape[-1]), asked),
        "mean_as_asked": (train.distributions.mean(axis=-2, keepdims=True), asked),
        "mean_by_question": (train.by_question().mean(axis=-2, keepdims=True), by_question),
    }
    return {name: lms(guess, truth).mean(axis=-1) for name, (guess, truth) in pairs.items()}
