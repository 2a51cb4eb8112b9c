"""A search for deeper optima than restarts find: shake the best optima so far, and let them settle.

Some losses have thousands of local optima, and a best one whose basin a random start almost never
hits. But good optima share parts with it, so each round starts from copies of the best ones. In
time those all resemble each other. Once such a *family* stops improving, a new one is founded.
"""

import math
from functools import cached_property

import numpy as np
from autograd import make_vjp

from noe_ref.core.autodiff import Array
from noe_ref.learning.landscape import Landscape, Optima
from noe_ref.learning.objective import residuals
from noe_ref.learning.shaking import heated, pressed
from noe_ref.models.chunking import ArrayFunction

_COPIES = 24
#: The steps of the first round's shaking, which later ones triple; and of the best copies' descent.
_SHAKING_STEPS, _SETTLING_STEPS = 100, 120
#: The search ends once the best optimum has been reached this many times from different places,
#: and as many again for each round that it took to find: a rugged loss needs more evidence.
_ENOUGH = 3
#: It also ends after some rounds without a better optimum, which `Annealing.patience` chooses.
_SHORT_PATIENCE, _PATIENCE, _PARAMETERS_A_ROUND = 2, 6, 4
#: A family that gains less than `_CLOSE` margins in `_STALE` rounds gives way to random starts.
_CLOSE, _STALE = 20, 3
_MOST_RANKED = 1024  # with more parameters than this, all are taken to count


class Annealing:
    """The search that goes on from the optima of the restarts.

    `height` is the loss of a typical start above the best of those. Losses within `margin` of each
    other count as one optimum.
    """

    def __init__(
        self,
        landscape: Landscape,
        restarts: Optima,
        height: float,
        margin: float,
        rng: np.random.Generator,
    ) -> None:
        self._landscape, self._model, self._restarts = landscape, landscape.model, restarts
        self._height, self._margin, self._rng = height, margin, rng

    def run(self, rounds: int) -> Optima:
        """The optima of the restarts, and those found in up to `rounds` rounds."""
        optima = family = self._restarts
        found_in = gained_in = 0  # the last rounds that improved on `optima`, and on `family`
        for done in range(rounds):
            is_confirmed = optima.times_found(self._margin) >= _ENOUGH * (1 + found_in)
            if is_confirmed or done - found_in >= self.patience(optima.losses[0]):
                break
            if done - gained_in == _STALE:
                starts = self._model.init(self._rng, _COPIES)
                family = Optima(starts, np.full(_COPIES, np.inf))
            new = self._offspring(family, _SHAKING_STEPS * min(1 + done, 3))
            best = new.losses.min(initial=np.inf)
            if best < family.losses[0] - _CLOSE * self._margin or done - gained_in == _STALE:
                gained_in = done + 1
            if best < optima.losses[0] - self._margin:
                found_in = done + 1
            optima, family = optima.joined(new), family.joined(new)
        return optima

    def _offspring(self, family: Optima, steps: int) -> Optima:
        """The best optima that copies of the family's best reach, other than their own."""
        landscape, margin = self._landscape, self._margin
        parents = np.resize(family.distinct(margin)[: _COPIES // 2], _COPIES)
        descent = landscape.descent(self._shaken(family.params[parents], steps))
        ends, rows = landscape.settle(descent, _SETTLING_STEPS, margin / 1000)
        is_new = ~np.isclose(ends.losses, family.losses[parents[rows]], rtol=0, atol=margin)
        return Optima(ends.params[is_new], ends.losses[is_new])

    def patience(self, best: float) -> int:
        """How many rounds to go on for, if they find no loss below `best`.

        Few, if two restarts reached that loss, or most came close. Many, if it is more than
        sampling noise explains: then a far better optimum may exist, and is the harder to find the
        more parameters the data pin down.
        """
        losses, margin = self._restarts.losses, self._margin
        if (losses <= best + margin).sum() > 1 or np.median(losses) < best + _CLOSE * margin:
            return _SHORT_PATIENCE
        if self._residuals is None:
            return _PATIENCE
        tasks, people = self._landscape.tasks, self._landscape.people
        n_cells, rank = self._cells_and_rank
        freedom = max(n_cells - len(tasks) - rank, 0)  # the mean of G² if the model is true
        by_noise = (freedom + 3 * math.sqrt(2 * freedom)) / people if people else 0
        if best < by_noise + margin:
            return _PATIENCE
        return max(rank // _PARAMETERS_A_ROUND, _PATIENCE)

    @cached_property
    def _residuals(self) -> ArrayFunction | None:
        landscape = self._landscape
        return residuals(self._model, landscape.tasks, (_COPIES,)) if landscape.is_usual else None

    @cached_property
    def _cells_and_rank(self) -> tuple[int, int]:
        """The number of residuals, and the rank of their Jacobian, from random sums of its rows."""
        free = self._landscape.free
        point = np.broadcast_to(self._model.init(self._rng), (_COPIES, *free.shape))
        pull_back, r = make_vjp(self._residuals)(point)
        if (n := int(free.sum())) > _MOST_RANKED:
            return r.shape[1], n
        sums = [pull_back(self._rng.standard_normal(r.shape)) for _ in range(0, n, _COPIES)]
        rows = np.nan_to_num(np.concatenate(sums)[:, free])
        return r.shape[1], int(np.linalg.matrix_rank(rows, rtol=1e-9))

    def _shaken(self, params: Array, steps: int) -> Array:
        model, landscape, params = self._model, self._landscape, self._model.normalised(params)
        if self._residuals is not None:
            return pressed(model, self._residuals, params, steps, self._rng)
        loss = landscape.loss(_COPIES)
        return heated(model, loss, params, steps, self._rng, landscape.free, self._height)
