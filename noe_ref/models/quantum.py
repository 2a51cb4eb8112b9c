"""Models whose questions are quantum measurements, evaluated by the Lüders rule itself."""

import math
from abc import abstractmethod
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, dagger, take, traced, value
from noe_ref.core.commutators import noncommutativity
from noe_ref.core.measurement import Measurement
from noe_ref.data.tasks import CountedTasks
from noe_ref.models import chain
from noe_ref.models.base import Footprint, Model, Shape
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.defaults import question_rows
from noe_ref.models.gaps import compatible, forward
from noe_ref.models.prefixes import schedule

_MOST_BY_DEFAULT = 512  # parameters
_MOST_KEPT, _MOST_KEPT_ANSWERS = 32, 2048  # predictors, and the size of each


class QuantumModel(Model):
    """A measurement for each question, made in turn on the first basis vector.

    P(x_1..x_L) = |K_L(x_L) ... K_1(x_1) |0>|². A subclass gives `n_questions`, `dim`, `shape` and
    `operators`.

    >>> class Spin(QuantumModel):
    ...     n_questions, dim, shape = 1, 2, (1, 1)
    ...     def operators(self, params):
    ...         angle = params[..., None, None]
    ...         q = anp.cos(angle) * np.diag([1, -1]) + anp.sin(angle) * np.eye(2)[::-1]
    ...         return (np.eye(2) + np.array([1, -1])[:, None, None] * q) / 2
    >>> Spin().distribution([[np.pi / 3]]).round(12).tolist()
    [0.75, 0.25]
    """

    dim: int
    is_quantum: ClassVar[bool] = True

    @abstractmethod
    def operators(self, params: Array) -> Array:
        """Each outcome's Kraus operator, from checked parameters: (..., N, most_levels, dim, dim).

        A question with fewer outcomes ends in zero matrices.
        """

    def _observables(self, params: Array) -> Array:
        k, steps = self.operators(params), np.maximum(np.array(self.question_levels) - 1, 1)
        values = 1 - 2 * np.arange(self.most_levels) / steps[:, None]
        return (dagger(k) @ k * values[..., None, None]).sum(axis=-3)

    def observables(self, params: ArrayLike) -> Array:
        """Q = K_no† K_no - K_yes† K_yes for each question: shape (..., N, dim, dim).

        With more levels, the weights of the terms fall evenly from +1 to -1.

        Parameters
        ----------
        params
            Shape (..., *model.shape).

        Returns
        -------
        ndarray

        >>> import noe_ref as noe
        >>> noe.PaperModel(1).observables([[0, 0, 0]]).real.tolist()
        [[[1.0, 0.0], [0.0, -1.0]]]
        """
        return self._observables(self._within_limits(self.check(params)[0]))

    def measurements(self, params: ArrayLike) -> list[Measurement]:
        """Each question's Measurement, for `noe.distribution`, `noe.branches` and the like.

        Parameters
        ----------
        params
            Shape (..., *model.shape).

        Returns
        -------
        list of Measurement

        >>> import noe_ref as noe
        >>> noe.PaperModel(1).measurements([[0, 0, 0]])
        [<Measurement: 2 outcomes, dimension 2>]
        """
        k = self.operators(self._within_limits(self.check(params)[0]))
        return [
            Measurement(k[..., i : i + 1, :n, :, :]) for i, n in enumerate(self.question_levels)
        ]

    def noncommutativity(self, params: ArrayLike, *, scaled: bool = False) -> Array:
        """ζ of the observables (Eq. 7), shape (...).

        ζ grows with the dimension and the number of pairs. `scaled` divides it by 2·dim for each
        pair, which leaves 0 for commuting observables and 1 for anticommuting ones.

        Parameters
        ----------
        params
            Shape (..., *model.shape).
        scaled
            Whether to give ζ on that scale.

        Returns
        -------
        ndarray

        >>> import noe_ref as noe
        >>> z_and_x = [[1, 0, 0, 0], [1, 0, 1, 0]]
        >>> float(noe.ProjectiveModel(2, 2).noncommutativity(z_and_x).round(9))
        4.0
        """
        zeta = noncommutativity(self.observables(params))
        return zeta / (2 * self.dim * max(math.comb(self.n_questions, 2), 1)) if scaled else zeta

    def _within_limits(self, params: Array) -> Array:
        what = f"the matrices of this {type(self).__name__}"
        fix = "use fewer qubits, or a smaller dimension or batch"
        limits.DIMENSION.check(self.dim, what, fix)
        entries = self._matrices_a_question() * math.prod(params.shape[:-1]) * self.dim**2
        (limits.TRACED if traced(params) else limits.AMPLITUDES).check(entries, what, fix)
        return params

    def _matrices_a_question(self) -> int:
        return self.most_levels

    def reason_to_skip(self, tasks: CountedTasks) -> str:
        if (
            math.prod(self.shape) <= limits.PARAMETERS.most
            and self.effective.sum() <= _MOST_BY_DEFAULT
        ):
            return ""
        return "it would take minutes; --models asks for it"

    @property
    def _space(self) -> chain.Space:
        return chain.Space(self.dim, mixed=False)

    def footprint(self) -> Footprint:
        n = self._space.size // 2 or 1  # a complex number counts as one
        return Footprint(n, 4 * n, 8 * self.most_levels * self.dim**2)

    def predictor(self, orders: Array, batch: Shape = ()) -> ArrayFunction:
        """Small ones are kept: preparing one takes longer than using it."""
        if orders.size * math.prod(batch) > _MOST_KEPT_ANSWERS:
            return super().predictor(orders, batch)
        kept, key = vars(self).setdefault("_kept", {}), (orders.tobytes(), orders.shape, batch)
        if (found := kept.get(key)) is None:
            if len(kept) >= _MOST_KEPT:
                kept.clear()
            found = kept[key] = super().predictor(orders.copy(), batch)
        return found

    def __getstate__(self) -> dict[str, object]:
        return {name: x for name, x in vars(self).items() if name != "_kept"}

    def encode(self, params: Array) -> Array:
        """The maps of each trial's every question, as `chain` describes them."""
        k = self.operators(self._within_limits(params))
        if not type(self).operators.__module__.startswith("noe_ref."):
            _require_complete(value(k), self)
        return chain.ket_maps(k)

    def _maps(self, encoded: Array) -> Array:
        """For a subclass that encodes its parameters in another way."""
        return encoded

    def prepare_distributions(self, orders: Array, batch: Shape) -> ArrayFunction:
        asked, n_maps = (
            question_rows(orders, batch, self.n_questions),
            math.prod(batch) * self.n_questions,
        )
        tables = chain.distributions(asked, n_maps, self.sizes(orders), self._space)
        return lambda encoded: tables(self._maps(encoded))

    def prepare_log_probability(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        seen = self.most_levels * question_rows(orders, batch, self.n_questions) + answers
        space, n = self._space, 1 + self.most_levels * math.prod(batch) * self.n_questions
        stages, slots = schedule(np.where(answers < 0, 0, 1 + seen), n)

        def log_probability(encoded: Array) -> Array:
            # Only the outcome that was seen acts, and after the last answer the identity.
            each = _by_outcome(self._maps(encoded)).reshape(-1, space.size, space.size)
            matrices = anp.concatenate([np.eye(space.size)[None], each])
            return chain.log_probabilities(matrices, space, stages, slots)

        return log_probability

    def prepare_with_gaps(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        """ρ becomes Σ K ρ K†, over the outcomes that agree with the answer."""
        asked, space = question_rows(np.maximum(orders, 0), batch, self.n_questions), self._space
        agrees, identity = compatible(answers, self.most_levels), np.eye(space.size)
        # A mixed state is a row already. Kets v become the matrix Σ vᵀv.
        start = identity[:1] if space.mixed else np.diag(identity[0])
        diagonal = space.trace() if space.mixed else identity

        def trace(rho: Array) -> Array:
            return (rho * diagonal).sum(axis=(-2, -1))

        def log_probability(encoded: Array) -> Array:
            each = _by_outcome(self._maps(encoded))

            def step(rho: Array, place: int) -> Array:
                m = take(each, asked[..., place]) * agrees[..., place, :, None, None]
                right = rho[..., None, :, :] @ m
                return (right if space.mixed else m.swapaxes(-1, -2) @ right).sum(axis=-3)

            return forward(start, step, orders.shape[-1], trace, chain.ROUNDING)

        return log_probability

    def draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        return chain.draw(self._maps(encoded), self._space, orders, shots, rng)


def _require_complete(k: Array, model: QuantumModel) -> None:
    error = abs((dagger(k) @ k).sum(axis=-3) - np.eye(model.dim)).max()
    if error > 1e-6:
        raise ValueError(
            f"the operators of each question of {model} must have Σ K†K = I, so that the "
            f"probabilities sum to 1; but that is off by {error:.3g}"
        )


def _by_outcome(maps: Array) -> Array:
    """Shape (n_questions, n_outcomes, D, D)."""
    n, size, _ = maps.shape
    return maps.reshape(n, size, -1, size).swapaxes(1, 2)
