"""Models whose questions are quantum measurements, evaluated by the Lüders rule itself."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np

from noe_ref.core import limits, luders, sampling
from noe_ref.core.autodiff import Array, anp, dagger, take, value
from noe_ref.core.commutators import noncommutativity
from noe_ref.core.measurement import Measurement
from noe_ref.core.outcomes import NEGLIGIBLE
from noe_ref.core.states import Ensemble, prepare
from noe_ref.models.base import Model, Plan, Shape, question_rows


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
        limits.AMPLITUDES.check(2 * math.prod(params.shape[:-1]) * self.dim**2, what, fix)
        return params

    def footprint(self) -> tuple[int, int]:
        return self.dim, 2 * self.dim**2

    def _encode(self, params: Array) -> Array:
        return self._operators(self._within_limits(params)).reshape(-1, 1, 2, self.dim, self.dim)

    def _plan_distributions(self, orders: Array, batch: Shape) -> Plan:
        asked = np.moveaxis(question_rows(orders, batch, self.n_questions), -1, 0)
        start = prepare(None, self.dim)
        return lambda k: luders.probabilities(start, [Measurement(take(k, q)) for q in asked])

    def _plan_log_probability(self, orders: Array, answers: Array, batch: Shape) -> Plan:
        given = np.moveaxis(2 * question_rows(orders, batch, self.n_questions) + answers, -1, 0)

        def log_probability(k: Array) -> Array:
            k = k.reshape(-1, 1, 1, self.dim, self.dim)
            ensemble, log_scale = prepare(None, self.dim), np.zeros(())
            for rows in given:  # only the outcome that was seen, rescaled against underflow
                kets = luders.branch(ensemble, Measurement(take(k, rows))).kets
                p = Ensemble(value(kets)).probabilities()
                p = p * (p > NEGLIGIBLE)
                with np.errstate(divide="ignore"):
                    log_scale = log_scale + np.log(p)
                ensemble = Ensemble(kets / np.sqrt(p + (p == 0))[..., None, None])
            return (anp.log(ensemble.probabilities() + (p == 0)) + log_scale)[..., 0]

        return log_probability

    def _draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        start = prepare(None, self.dim)
        if len(orders) == 1:
            return sampling.draw(start, [Measurement(encoded[q]) for q in orders[0]], shots, rng)
        kets, answers = start.kets[0], np.empty(orders.shape, np.intp)
        for k, asked in enumerate(orders.T):
            options = Measurement(encoded[asked]).apply(Ensemble(kets[:, None, None]))[:, 0]
            kets, _, answers[:, k] = sampling.choose(options, np.arange(shots), rng)
        return answers
