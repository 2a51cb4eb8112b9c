"""The paper's recipe: Adam on Eq. 9, the loss summed over the training orders."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, Rng, squared_norm, summed_to
from noe_ref.data.responses import sums
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.learning.descent import Differentiated
from noe_ref.learning.losses import Loss, as_loss, lms, mmd, nll, penalties
from noe_ref.learning.shots import shot_gradient
from noe_ref.models.adjoints import WithPullBack, by_hand
from noe_ref.models.base import Model, Shape
from noe_ref.models.chunking import ArrayFunction

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-8


@dataclass(frozen=True, eq=False)
class Run:
    """What `train` gives.

    Attributes
    ----------
    params
        The final parameters.
    train_loss, test_loss
        The mean loss per order, with shape (..., epochs + 1), the start first. `test_loss` is None
        if there were no test orders.

    >>> import noe_ref as noe
    >>> train(noe.PaperModel(1), noe.d1([0.5]), [[0, 0, 0]], epochs=2)
    <Run: 2 epochs, train loss 0.5 to 0.5>
    """

    params: Array
    train_loss: Array
    test_loss: Array | None

    @property
    def generalization_difference(self) -> Array:
        """The test loss at the start less that at the end."""
        if self.test_loss is None:
            raise ValueError("this run had no test orders; pass test= to train")
        return self.test_loss[..., 0] - self.test_loss[..., -1]

    def __repr__(self) -> str:
        losses = {"train": self.train_loss, "test": self.test_loss}
        falls = ", ".join(
            f"{name} loss {loss[..., 0].mean():.4g} to {loss[..., -1].mean():.4g}"
            for name, loss in losses.items()
            if loss is not None
        )
        return f"<Run: {self.train_loss.shape[-1] - 1} epochs, {falls}>"


def train(
    model: Model,
    tasks: Tasks,
    params: ArrayLike,
    test: Tasks | None = None,
    epochs: int = 150,
    step_size: float = 0.1,
    *,
    loss: str | Loss | None = None,
    penalty: ArrayFunction | None = None,
    callback: Callable[[int, Array], object] | None = None,
    shots: int | None = None,
    rng: Rng = None,
) -> Run:
    """Train from `params` by Adam (β 0.9 and 0.999, ε 1e-8), a full-batch step an epoch.

    Parameters
    ----------
    model, tasks, params
        Leading axes of `params` and `tasks` are independent trials, all run at once.
    test
        Tasks whose loss is recorded, and not trained on.
    epochs, step_size
        The number of steps, and Adam's learning rate.
    loss
        "lms", "nll", "mmd" or a function from one distribution and its target to a number. The
        default is "lms"; or "nll" if some answers are missing, as the others need a whole table.
    penalty
        A function of the parameters, one number a trial. It is minimised along with Eq. 9, but
        left out of the histories.
    callback
        Called as `callback(epoch, params)` for epochs 0 to `epochs`.
    shots, rng
        Estimate each gradient as hardware would, from this many shots of each order's circuit and
        of each circuit of the parameter-shift rule. The histories still hold the exact losses.

    Returns
    -------
    Run
        The final parameters, and the losses at each epoch.

    >>> import noe_ref as noe
    >>> model = noe.PaperModel(2)
    >>> run = train(model, noe.d1([0.1, 0.9]), model.init(rng=0, trials=3))
    >>> run.train_loss.shape
    (3, 151)
    """
    check_tasks(model, tasks, "tasks")
    params, batch = model.check(params)
    epochs, rate = checks.count(epochs, "epochs", least=0), checks.reals(step_size, "step_size")
    if rate.ndim or rate <= 0:
        raise ValueError(f"step_size must be a positive number, got {step_size}")
    batch = checks.batch_shape(params=batch, tasks=tasks.batch_shape)
    if test is not None:
        check_tasks(model, test, "test")
        _check_names(tasks.questions, test.questions)
        batch = checks.batch_shape(params=batch, test=test.batch_shape)
    limits.PARAMETERS.check(math.prod(batch) * epochs, "the history", "train for fewer epochs")
    if loss is None:
        loss = "lms" if tasks.is_complete and (test is None or test.is_complete) else "nll"
    train_total = total_loss(model, tasks, batch, loss)
    test_total = None if test is None else total_loss(model, test, batch, loss)
    estimate = None if shots is None else shot_gradient(model, tasks, batch, loss, shots, rng)
    differentiated = Differentiated(train_total)
    history = np.empty((2, *batch, epochs + 1))

    def record(epoch: int, theta: Array, total: Array) -> None:
        if not np.isfinite(total).all():
            raise ValueError(
                f"the loss is not finite at epoch {epoch}, as when the model gives probability 0 "
                "to answers that occur; start from model.init(rng)"
            )
        history[0, ..., epoch] = total / len(tasks)
        if test is not None and test_total is not None:
            history[1, ..., epoch] = test_total(theta) / len(test)
        if callback is not None:
            callback(epoch, theta.copy())

    theta, adam = np.broadcast_to(params, batch + model.shape).copy(), _Adam(float(rate))
    for epoch in range(epochs):
        if estimate is None:
            total, slope = differentiated(theta)
        else:
            total, slope = train_total(theta), estimate(theta)
        record(epoch, theta, total)
        if penalty is not None:
            slope = slope + Differentiated(lambda x: penalties(penalty, x, batch))(theta)[1]
        theta = theta - adam.step(slope)
    record(epochs, theta, train_total(theta))
    return Run(theta, history[0], None if test is None else history[1])


def _check_names(trained: Sequence[str], tested: Sequence[str]) -> None:
    if any(name in trained and trained.index(name) != k for k, name in enumerate(tested)):
        raise ValueError(
            f"test must number its questions as tasks does, {trained}; but it has {tested}"
        )


class _Adam:
    """The steps of Kingma and Ba (2015), from running means of the gradient and of its square."""

    def __init__(self, rate: float) -> None:
        self._rate, self._steps = rate, 0
        self._mean = self._square = np.zeros(())

    def step(self, slope: Array) -> Array:
        self._steps += 1
        self._mean = (1 - _BETA_1) * slope + _BETA_1 * self._mean
        self._square = (1 - _BETA_2) * (slope * slope) + _BETA_2 * self._square
        size = np.sqrt(self._square / (1 - _BETA_2**self._steps)) + _EPSILON
        return self._rate * (self._mean / (1 - _BETA_1**self._steps)) / size


def total_loss(
    model: Model, tasks: Tasks, batch: Shape = (), loss: str | Loss = "lms"
) -> ArrayFunction:
    """Eq. 9 as a function of parameters with leading axes `batch`: one number for each trial."""
    distance = as_loss(loss, tasks)
    if isinstance(tasks, CountedTasks) and not tasks.is_complete:
        if distance is not nll:
            raise ValueError(f"loss must be 'nll' where some answers are missing, got {loss!r}")
        order, answers, weights = tasks.cells()
        score = model.scorer(tasks.orders[order], answers, batch)
        shares = weights / sums(weights, order, len(tasks))[..., order]
        return lambda params: -(score(params) * shares).sum(axis=-1)
    if distance is mmd and set(tasks.levels) != {2}:
        raise ValueError(f"mmd needs yes/no answers, but the levels are {tasks.levels}; use lms")
    predict, target = model.predictor(tasks.orders, batch), tasks.distributions
    if distance is lms:
        return lambda params: _total_lms(predict(params), target)
    return lambda params: distance(predict(params), target).sum(axis=-1)


@by_hand
def _total_lms(p: Array, target: Array) -> WithPullBack:
    difference = p - target
    total = squared_norm(difference.reshape((*difference.shape[:-2], -1)))
    return total, lambda g: summed_to(2 * np.asarray(g)[..., None, None] * difference, p.shape)


def check_tasks(model: Model, tasks: Tasks, name: str) -> None:
    """Raise unless `tasks` are Tasks that ask only the model's questions."""
    if not isinstance(model, Model):
        raise TypeError(f"model must be a Model such as PaperModel(2), got {type(model).__name__}")
    if not isinstance(tasks, Tasks):
        raise TypeError(f"{name} must be Tasks, such as noe.d1 gives; got {type(tasks).__name__}")
    model.check_tasks(tasks, name)
