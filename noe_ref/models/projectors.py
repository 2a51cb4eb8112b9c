"""Models whose questions are projective measurements, which allow a shorter way to a distribution.

A question's last projector is I less the others. So with yes/no questions A and B, whose projectors
for "no" are P and Q, the four branches are

    QPψ,   Pψ - QPψ,   Qψ - QPψ,   ψ - Pψ - Qψ + QPψ.

In general each branch is a sum, with signs, of *subproducts*: ψ after some of the projectors, in
the order asked. Different orders have most of their subproducts in common, so for a dozen orders of
four questions these take about a tenth of the arithmetic that the branches would.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np

from noe_ref.core.autodiff import Array, anp, squared_norm
from noe_ref.core.outcomes import all_answers
from noe_ref.models.adjoints import WithPullBack, by_hand, complex_numbers, real_pairs
from noe_ref.models.base import Shape
from noe_ref.models.chain import ket_maps
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.defaults import question_rows
from noe_ref.models.prefixes import Gather, Stage, next_stage
from noe_ref.models.quantum import QuantumModel

#: The sums with signs cost the square of the number of outcomes, so they pay only while that is
#: small beside the dimension. Their rounding error grows with it too.
_OUTCOMES_A_DIMENSION, _MOST_OUTCOMES = 4, 64


class ProjectorModel(QuantumModel):
    """A quantum model whose subclass gives `projectors` in place of `operators`."""

    @abstractmethod
    def projectors(self, params: Array) -> Array:
        """Those of each outcome but the last: shape (..., N, most_levels - 1, dim, dim).

        A question with fewer outcomes ends in zero matrices.
        """

    def operators(self, params: Array) -> Array:
        return _completed(self.projectors(params), self._is_last)

    def encode(self, params: Array) -> Array:
        """The `projectors`."""
        return self.projectors(self._within_limits(params))

    def _maps(self, encoded: Array) -> Array:
        return ket_maps(_completed(encoded, self._is_last))

    @cached_property
    def _is_last(self) -> Array:
        return np.eye(self.most_levels)[np.array(self.question_levels) - 1]

    def prepare_distributions(self, orders: Array, batch: Shape) -> ArrayFunction:
        sizes, each = self.sizes(orders), self.most_levels - 1
        if math.prod(sizes) > min(_OUTCOMES_A_DIMENSION * self.dim, _MOST_OUTCOMES):
            return super().prepare_distributions(orders, batch)
        first = each * question_rows(orders, batch, self.n_questions)
        stages, terms = _subproducts(first, each * self.n_questions * math.prod(batch), sizes)
        signs = reduce(np.kron, map(_signs, sizes))
        return lambda projectors: _distributions(projectors, stages, terms, signs)


@by_hand
def _completed(projectors: Array, is_last: Array) -> WithPullBack:
    """With I less their sum at the outcome that each question's row of `is_last` marks."""
    *batch, n, dim, _ = projectors.shape
    signs = np.eye(n + 1, n) - is_last[..., None]
    flat = signs @ real_pairs(projectors).reshape((*batch, n, -1))
    operators = complex_numbers(flat).reshape((*batch, n + 1, dim, dim))

    def pull_back(g: Array) -> Array:
        by_flat = signs.mT @ real_pairs(g).reshape(flat.shape)
        return complex_numbers(by_flat).reshape(projectors.shape)

    return operators + is_last[..., None, None] * np.eye(dim), pull_back


def _signs(n: int) -> Array:
    """Each of n projectors as a sum of the first n - 1 and I."""
    signs = np.eye(n)
    signs[-1, :-1] = -1
    return signs


def _subproducts(first: Array, n: int, sizes: Sequence[int]) -> tuple[list[Stage], Gather]:
    """The stages that make the subproducts of one projector, then of two, and so on.

    `first` (..., L) numbers the first projector of each question asked, out of n. Also gives the
    slot (..., n_outcomes) of each term of each order, counted through ψ and all the stages.
    """
    outcomes = all_answers(sizes)
    acts = outcomes < np.array(sizes) - 1  # in the place of a last outcome stands I
    places = np.argsort(~acts, axis=1, kind="stable")
    factors = first[..., places] + np.take_along_axis(outcomes, places, axis=1)
    stages, slots = [], np.zeros(factors.shape[:-1], np.intp)
    begin, end = 0, 1  # the slots of the last stage
    for k in range(acts.sum(axis=1).max()):
        longer = acts.sum(axis=1) > k
        before = Gather(slots[..., longer].ravel() - begin, end - begin)
        stage, after = next_stage(Gather(factors[..., longer, k].ravel(), n), before)
        stages.append(stage)
        slots[..., longer] = end + after.index.reshape(*slots.shape[:-1], -1)
        begin, end = end, end + after.n
    return stages, Gather(slots, end)


@by_hand
def _distributions(
    projectors: Array, stages: Sequence[Stage], terms: Gather, signs: Array
) -> WithPullBack:
    """States are rows here. As P is Hermitian, they are the kets' conjugates."""
    dim = projectors.shape[-1]
    matrices, states, tape = projectors.reshape(-1, dim, dim), [np.eye(1, dim)[None] + 0j], []
    for stage in stages:
        after, back = stage.advance(states[-1], matrices)
        states.append(after)
        tape.append(back)
    subproducts = real_pairs(anp.concatenate(states))
    branches = signs @ terms(subproducts).reshape((*terms.index.shape, -1))

    def pull_back(g: Array) -> Array:
        by_terms = (2 * g[..., None, :] * signs.T) @ branches
        by_states = complex_numbers(terms.transposed(by_terms)).conj()
        by_stage = np.split(by_states, np.cumsum([len(each) for each in states[:-1]]))
        total = np.zeros(matrices.shape, complex)
        for k, back in reversed(list(enumerate(tape))):
            by_parents, by_matrices = back(by_stage[k + 1])
            by_stage[k] += by_parents
            total += by_matrices
        return total.reshape(projectors.shape)

    return squared_norm(branches), pull_back
