"""Latent classes in which an answer draws the next one towards itself, or pushes it away."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, Rng, anp
from noe_ref.data.tasks import Tasks
from noe_ref.models.base import Levels, Model, Shape, check_levels
from noe_ref.models.classical.hidden import HiddenStateModel
from noe_ref.models.classical.latent import LatentClassModel


@dataclass(frozen=True, repr=False)
class CarryOverModel(HiddenStateModel):
    """Latent classes, but the odds of giving the last answer again are multiplied by exp(g).

    P(x | c, last) is proportional to θ(x | question, c) exp(g [x = last]). A negative g is a
    contrast effect. The parameters are those of `LatentClassModel`, and then g. The hidden state
    is the class together with the last answer.

    Parameters
    ----------
    n_questions, classes, levels
        As in `LatentClassModel`.

    >>> CarryOverModel(2, 1).distribution([1, 1, 1, 1, 1, -np.log(3)]).round(12).tolist()
    [0.125, 0.375, 0.375, 0.125]
    """

    n_questions: int
    classes: int
    levels: Levels = field(default=2, kw_only=True)
    moves: ClassVar[bool] = True

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1, classes=1)
        check_levels(self)

    @property
    def _latent(self) -> LatentClassModel:
        return LatentClassModel(self.n_questions, self.classes, levels=self.levels)

    @property
    def n_states(self) -> int:
        return self.classes * (self.most_levels + 1)  # at first there is no last answer

    @property
    def shape(self) -> Shape:
        return (math.prod(self._latent.shape) + 1,)

    @property
    def effective(self) -> Array:
        return np.append(self._latent.effective, True)

    def encode(self, params: Array) -> Array:
        rows, c, k = params.reshape(-1, self.shape[0]), self.classes, self.most_levels
        plain, is_last = self._latent.encode(rows[:, :-1]), np.eye(k, k + 1)
        pull = anp.exp(rows[:, -1].reshape(-1, 1, 1, 1, 1) * is_last[:, None])
        odds = plain[:, c:-1].reshape((len(rows), -1, k, c, 1)) * pull
        chances = odds / odds.sum(axis=2, keepdims=True)
        table = anp.einsum("tqxcl,cd,xm->tqxcldm", chances, np.eye(c), is_last)
        prior = plain[:, :c, None] * np.eye(k + 1)[k]
        parts = prior, table, plain[:, -1]
        return anp.concatenate([x.reshape(len(rows), -1) for x in parts], axis=1)

    @classmethod
    def for_tasks(cls, tasks: Tasks, *numbers: int) -> Model:
        """Unless their number is given, there are two classes."""
        return super().for_tasks(tasks, *(numbers or [2]))

    def starts(self, tasks: Tasks, rng: Rng, n: int) -> Array:
        """Those of `LatentClassModel`, and as many random ones, in which no class has faded."""
        generator = np.random.default_rng(rng)
        fitted = self._latent.starts(tasks, generator, n)
        both = np.concatenate([fitted, generator.uniform(0.5, 1, fitted.shape)])
        return np.column_stack([both, np.zeros(len(both))])
