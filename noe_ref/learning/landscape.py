"""What `fit` minimises, for batches of any size, and the optima that descents on it reach."""

from typing import NamedTuple

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.learning.descent import Descent, Differentiated, finite
from noe_ref.learning.losses import Loss, penalties
from noe_ref.learning.objective import objective
from noe_ref.learning.training import total_loss
from noe_ref.models.base import Model
from noe_ref.models.chunking import ArrayFunction

#: The steps that all the starts take, before the best quarter go on alone.
_FIRST_STEPS = 60
_SAMPLES = 3  # random points, which give the scale of a user's loss


class Optima(NamedTuple):
    """Where descents ended, best first."""

    params: Array
    losses: Array

    def times_found(self, margin: float) -> int:
        """How many are within `margin` of the best."""
        return int(np.count_nonzero(self.losses <= self.losses[0] + margin))

    def distinct(self, margin: float) -> Array:
        """The places of those that are not within `margin` of the one before."""
        with np.errstate(invalid="ignore"):  # infinite losses are all kept
            return np.flatnonzero(~(np.diff(self.losses, prepend=-np.inf) <= margin))

    def joined(self, other: "Optima") -> "Optima":
        """Both sets."""
        losses = np.append(self.losses, other.losses)
        order = np.argsort(losses, kind="stable")
        return Optima(np.concatenate([self.params, other.params])[order], losses[order])


class Landscape:
    """A model's loss on some tasks, with any penalty.

    Attributes
    ----------
    free
        Which parameters can change it.
    people
        If the loss is G² per respondent, the number of respondents. Otherwise 0.
    is_usual
        Whether it is the default loss, with no penalty.
    unit
        The scale of the loss: 1, or less for a user's function that is small everywhere.
    tolerance
        A fall in the loss that is too small to matter.
    """

    def __init__(
        self, model: Model, tasks: Tasks, loss: str | Loss | None, penalty: ArrayFunction | None
    ) -> None:
        self.model, self.tasks, self._loss, self._penalty = model, tasks, loss, penalty
        self.free = model.effective | (penalty is not None)
        self.people = (
            int(tasks.totals.sum()) if isinstance(tasks, CountedTasks) and loss is None else 0
        )
        self.is_usual = loss is None and penalty is None
        self._misfits: dict[int, ArrayFunction] = {}
        self.unit = min(self._size() or 1.0, 1.0) if callable(loss) else 1.0
        self.tolerance = 1e-7 / self.people if self.people else 1e-14 * self.unit

    def _size(self) -> float:
        """The largest value or slope of the misfit at some random points."""
        found = Differentiated(self.misfit(_SAMPLES))(self.model.init(0, trials=_SAMPLES))
        return float(max(abs(finite(x)).max(initial=0) for x in found))

    def misfit(self, n: int) -> ArrayFunction:
        """The loss without the penalty, for n sets of parameters."""
        if n not in self._misfits:
            given = self.model, self.tasks, (n,)
            loss = self._loss
            self._misfits[n] = objective(*given) if loss is None else total_loss(*given, loss)
        return self._misfits[n]

    def loss(self, n: int) -> ArrayFunction:
        """The loss with the penalty, for n sets of parameters."""
        misfit, penalty = self.misfit(n), self._penalty
        if penalty is None:
            return misfit
        return lambda params: misfit(params) + penalties(penalty, params, (n,))

    def descent(self, starts: Array) -> Descent:
        """A descent from each start, yet to run."""
        return Descent(self.loss(len(starts)), starts, starts.shape[:1], self.free)

    def settle(self, descent: Descent, steps: int, tolerance: float) -> tuple[Optima, Array]:
        """Where the best quarter end after up to `steps` more steps, and the start of each."""
        rows = np.zeros(1, np.intp)
        if len(descent.losses) > 1:
            descent.run(_FIRST_STEPS, tolerance)
            n = max(len(descent.losses) // 4, 2)
            rows = descent.keep_best(n, self.loss(n))
            descent.run(steps, tolerance)
        order = np.argsort(descent.losses)
        return Optima(descent.params[order], descent.losses[order]), rows[order]
