"""Fixed opinions, reported by people who now and then answer at random."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core.autodiff import Array, Rng
from noe_ref.data.padding import asks_twice
from noe_ref.data.tasks import Tasks
from noe_ref.models.base import Shape
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.classical.common import rate_of
from noe_ref.models.classical.opinions import RepetitionModel


@dataclass(frozen=True, repr=False)
class CarelessModel(RepetitionModel):
    """`RepetitionModel`, in which an answer that is not a repeat is random with probability e.

    For opinion y and K levels, P(x | y, last) = r [x = last] + (1 - r) ((1 - e) [x = y] + e / K).
    So every sequence of answers is possible. Only a question that is asked twice tells e from π.

    The parameters are those of `OrderFreeModel`, then s with e = sin²(s/2), and then t.

    Parameters
    ----------
    n_questions, levels
        As in `OrderFreeModel`.

    >>> CarelessModel(1).distribution([1, 0, np.pi / 2, 0], order=(0, 0)).round(12).tolist()
    [0.5625, 0.1875, 0.1875, 0.0625]
    """

    @property
    def shape(self) -> Shape:
        return (self._n_opinions + 2,)

    def careless_rate(self, params: ArrayLike) -> Array:
        """e, the probability of answering at random: shape (...)."""
        return rate_of(self.check(params)[0][..., -2])

    def rates(self) -> dict[str, ArrayFunction]:
        return super().rates() | {"e": self.careless_rate}

    def starts(self, tasks: Tasks, rng: Rng, n: int) -> Array:
        """Those of `RepetitionModel`, with one answer in twenty careless."""
        return np.insert(super().starts(tasks, rng, n), -1, 0.45, axis=1)

    def n_identifiable(self, orders: Array) -> int:
        """Those of π; and if a question is asked twice, e and any r. Else as `RepetitionModel`."""
        return super().n_identifiable(orders) + asks_twice(orders)

    def _blurred(self, e: Array, chances: Array, at_random: Array) -> Array:
        return (1 - e) * chances + e * at_random
