"""Latent classes: a few kinds of people, each of whom answers the questions independently."""

from dataclasses import dataclass, field
from typing import ClassVar

from numpy.typing import ArrayLike

from noe_ref.core import checks
from noe_ref.core.autodiff import Array
from noe_ref.models.base import Levels, check_levels
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.classical.common import rate_of
from noe_ref.models.classical.hidden import HiddenStateModel


@dataclass(frozen=True, repr=False)
class LatentClassModel(HiddenStateModel):
    """P(x_1..x_L) = Σ_c π(c) Π_k θ(x_k | question k, c), over C classes of respondents.

    The order plays no part. A question that is asked again is answered afresh, so that slips are
    possible. The parameters are flat: C amplitudes for π, and then one for each question, level
    and class. A probability is an amplitude's square, divided by the sum over its alternatives.

    Parameters
    ----------
    n_questions
        N.
    classes
        C.
    levels
        The number of outcomes of every question, or of each.

    >>> LatentClassModel(1, 2).distribution([1, 1, 1, 1, 0, 1], order=(0, 0)).tolist()
    [0.625, 0.125, 0.125, 0.125]
    """

    n_questions: int
    classes: int
    levels: Levels = field(default=2, kw_only=True)
    sizes_tried: ClassVar[range] = range(1, 9)

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1, classes=1)
        check_levels(self)

    @property
    def n_states(self) -> int:
        return self.classes


@dataclass(frozen=True, repr=False)
class LatentRepetitionModel(LatentClassModel):
    """Latent classes, but each answer after the first repeats the last with probability r.

    P(x | c, last) = r [x = last] + (1 - r) θ(x | question, c). An answer can be repeated only if
    the two questions have the same number of levels. The parameters are those of
    `LatentClassModel`, and then t, with r = sin²(t/2).

    Parameters
    ----------
    n_questions, classes, levels
        As in `LatentClassModel`.

    >>> import numpy as np
    >>> LatentRepetitionModel(2, 1).distribution([1, 1, 1, 1, 1, np.pi / 2]).round(12).tolist()
    [0.375, 0.125, 0.125, 0.375]
    """

    repeats: ClassVar[bool] = True

    def rate(self, params: ArrayLike) -> Array:
        """r, the probability of repeating the last answer: shape (...)."""
        return rate_of(self.check(params)[0][..., -1])

    def rates(self) -> dict[str, ArrayFunction]:
        return {"r": self.rate}
