"""Models whose questions are quantum measurements, evaluated by the Lüders rule itself."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np

from noe_ref.core import limits, luders, sampling
from noe_ref.core.autodiff import Array, anp, dagger, squared_norm, take, traced, value
from noe_ref.core.commutators import noncommutativity
from noe_ref.core.measurement import Measurement
from noe_ref.core.outcomes import NEGLIGIBLE
from noe_ref.core.states import Ensemble, prepare
from noe_ref.models.base import Model, Plan, Shape, question_rows
from noe_ref.models.prefixes import Level, next_level, schedule


class QuantumModel(Model):
    """A two-outcome measurement for each question, made in turn on the first basis vector.

    A subclass gives `dim`, `shape` and `_operators`.
    """

    dim: int

    @abstractmethod
    def _operators(self, params: Array) -> Array:
        """The Kraus operators of no and yes: shape (..., N, 2, dim, dim)."""

    def _observables(self, params: Array) -> Array:
        k = self._operators(params)
        effects = dagger(k) @ k
        return effects[..., 0, :, :] - effects[..., 1, :, :]

    def observables(self, params: Any) -> Array:
        """Q = K_no† K_no - K_yes† K_yes for each question: shape (..., N, dim, dim)."""
        return self._observables(self._within_limits(self.check(params)[0]))

    def measurements(self, params: Any) -> list[Measurement]:
        """Each question's Measurement, for `noe.distribution`, `noe.branches` and the like."""
        k = self._operators(self._within_limits(self.check(params)[0]))
        return [Measurement(k[..., i : i + 1, :, :, :]) for i in range(self.n_questions)]

    def noncommutativity(self, params: Any, *, scaled: bool = False) -> Array:
        """ζ of the observables (Eq. 7), shape (...).

        ζ grows with the dimension and the number of pairs. `scaled` divides it by 2·dim for each
        pair, which leaves 0 for commuting observables and 1 for anticommuting ones.
        """
        zeta = noncommutativity(self.observables(params))
        return zeta / (2 * self.dim * max(math.comb(self.n_questions, 2), 1)) if scaled else zeta

    def _within_limits(self, params: Array) -> Array:
        what, fix = f"the matrices of {self}", "use fewer qubits, or a smaller dimension or batch"
        limits.DIMENSION.check(self.dim, what, fix)
        entries = self._matrices_a_question() * math.prod(params.shape[:-1]) * self.dim**2
        (limits.TRACED if traced(params) else limits.AMPLITUDES).check(entries, what, fix)
        return params

    def _matrices_a_question(self) -> int:
        return 2

    def footprint(self) -> tuple[int, int]:
        return self.dim, 4 * self.dim

    def _encode(self, params: Array) -> Array:
        return self._operators(self._within_limits(params)).reshape(-1, 1, 2, self.dim, self.dim)

    def _plan_distributions(self, orders: Array, batch: Shape) -> Plan:
        asked, start = question_rows(orders, batch, self.n_questions), prepare(None, self.dim)
        if orders.shape[-2] == 1:
            steps = np.moveaxis(asked, -1, 0)
            return lambda k: luders.probabilities(start, [Measurement(take(k, q)) for q in steps])
        levels, slots = schedule(asked)

        def distributions(k: Array) -> Array:
            kets = start.kets
            for level in levels:
                kets = _advance(kets, k, level)
            return take(squared_norm(kets), slots)

        return distributions

    def _plan_log_probability(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        levels, slots = schedule(2 * question_rows(orders, batch, self.n_questions) + answers)

        def log_probability(k: Array) -> Array:
            k = k.reshape(-1, 1, 1, self.dim, self.dim)  # only the outcome that was seen acts
            kets, log_scale = prepare(None, self.dim).kets, np.zeros(1)
            for level in levels:
                kets = _advance(kets, k, level)
                p = squared_norm(value(kets)).ravel()
                possible = p > NEGLIGIBLE
                p = np.where(possible, p, 1)
                # A constant factor keeps the kets from underflowing, and changes no derivative.
                kets = kets * (possible / np.sqrt(p))[:, None, None]
                log_scale = log_scale[level.parents.ravel()] + np.where(
                    possible, np.log(p), -np.inf
                )
            return take(anp.log(squared_norm(kets).ravel() + ~possible) + log_scale, slots)

        return log_probability

    def _draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        start = prepare(None, self.dim)
        if len(orders) == 1:
            return sampling.draw(start, [Measurement(encoded[q]) for q in orders[0]], shots, rng)
        kets, ket_of_shot = start.kets, np.zeros(shots, np.intp)
        answers = np.empty(orders.shape, np.intp)
        for k, asked in enumerate(orders.T):
            level, slots = next_level(asked, ket_of_shot)
            chosen, ket_of_shot, answers[:, k] = sampling.choose(
                _advance(kets, encoded, level), slots, rng
            )
            kets = chosen[:, None]
        return answers


def _advance(kets: Array, operators: Array, level: Level) -> Array:
    """The branches (n_slots, n_branches, dim) after one more step, from those before it."""
    blocks = Ensemble(take(kets, level.parents))
    after = luders.branch(blocks, Measurement(take(operators, level.operators))).kets
    return after.reshape((-1, *after.shape[-2:]))
