"""Quantum models with no circuit behind them: any projectors, and any instrument."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array
from noe_ref.data.tasks import Tasks
from noe_ref.models.adjoints import real_pairs
from noe_ref.models.base import Levels, Model, Shape, check_levels
from noe_ref.models.isometries import isometry, spans
from noe_ref.models.projectors import ProjectorModel
from noe_ref.models.quantum import QuantumModel


@dataclass(frozen=True, repr=False)
class ProjectiveModel(ProjectorModel):
    """Any projectors that share out the dimensions as evenly as they can.

    A question has free complex vectors, which are made orthonormal in turn. Of its K outcomes, x
    projects onto the vectors from x·dim // K up to (x + 1)·dim // K, and the last onto the rest of
    the space. So for yes/no, "no" projects onto the span of dim // 2 vectors.

    Each row of the parameters holds the real and imaginary part of each entry of the matrix whose
    columns are those vectors, row by row. For yes/no their shape is (N, 2 · dim · (dim // 2)).

    Parameters
    ----------
    n_questions
        N.
    dim
        The dimension of the space: at least the number of outcomes.
    levels
        K for every question, or for each.

    >>> ProjectiveModel(1, dim=2).distribution([[3, 0, 0, 4]]).round(12).tolist()
    [0.36, 0.64]
    """

    n_questions: int
    dim: int
    levels: Levels = field(default=2, kw_only=True)

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1)
        check_levels(self)
        checks.count_fields(self, dim=self.most_levels)

    @classmethod
    def for_tasks(cls, tasks: Tasks, *numbers: int) -> Model:
        usual = max(8 if tasks.n_questions == 3 else 4, *tasks.levels)
        return super().for_tasks(tasks, *(numbers or [usual]))

    @property
    def shape(self) -> Shape:
        return self.n_questions, 2 * self.dim * self._n_vectors(self.most_levels)

    @property
    def effective(self) -> Array:
        vector = np.arange(self.shape[1]) // 2 % self._n_vectors(self.most_levels)
        return vector < np.array([self._n_vectors(k) for k in self.question_levels])[:, None]

    def _n_vectors(self, n_levels: int) -> int:
        return (n_levels - 1) * self.dim // n_levels

    @cached_property
    def _members(self) -> Array:
        """Whether each vector belongs to each outcome but the last, for each question."""
        levels = np.array(self.question_levels)[:, None, None]
        x = np.arange(self.most_levels - 1)[:, None]
        vector = np.arange(self._n_vectors(self.most_levels))
        outcome = (levels * (vector + 1) - 1) // self.dim
        return ((outcome == x) & (x < levels - 1)).astype(complex)

    def projectors(self, params: Array) -> Array:
        return spans(isometry(params, self.dim), self._members)

    def normalised(self, params: Array) -> Array:
        return real_pairs(isometry(params, self.dim)).reshape(params.shape)


@dataclass(frozen=True, repr=False)
class InstrumentModel(QuantumModel):
    """Any Kraus operator for each outcome. Unlike projectors, these may break the QQ equality.

    For K outcomes the parameters have shape (N, 2 · K · dim²): the real and imaginary part of each
    entry of a K·dim × dim matrix, row by row. With its columns made orthonormal, it is the
    operators one above another, K_no first. A question with fewer outcomes ignores the last rows.

    Parameters
    ----------
    n_questions
        N.
    dim
        The dimension of the space.
    levels
        K for every question, or for each.

    >>> InstrumentModel(1, dim=1).distribution([[3, 0, 0, 4]]).round(12).tolist()
    [0.36, 0.64]
    """

    n_questions: int
    dim: int
    levels: Levels = field(default=2, kw_only=True)

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1, dim=1)
        check_levels(self)

    @classmethod
    def for_tasks(cls, tasks: Tasks, *numbers: int) -> Model:
        return super().for_tasks(tasks, *(numbers or [2]))

    @property
    def shape(self) -> Shape:
        return self.n_questions, 2 * self.most_levels * self.dim**2

    @property
    def effective(self) -> Array:
        return np.arange(self.shape[1]) < 2 * self.dim**2 * np.array(self.question_levels)[:, None]

    def operators(self, params: Array) -> Array:
        used = params if isinstance(self.levels, int) else params * self.effective
        return isometry(used, self.most_levels, self.dim)

    def normalised(self, params: Array) -> Array:
        return real_pairs(self.operators(params)).reshape(params.shape)
