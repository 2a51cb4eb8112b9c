"""The paper's model through its closed form, which is the fast path. `ansatz` is its definition.

Every gate but qubit 0's rotations (a, b, c) and the first coupler φ cancels in V Z_0 V†, and X on
qubit 1 is conserved, with value s = ±1 equally likely. Given s, a question is a spin measurement
along an axis m(s), so the answers are an even mixture of two Markov chains:

    t = c + sφ,   y = -sin a cos b,   z = cos a
    m(s) = (sin a sin b,  y cos t - z sin t,  y sin t + z cos t)

    P(x_1..x_N) = 1/2 Σ_s Π_k |x_{k-1} m_{k-1}(s) + x_k m_k(s)|² / 4,   x_0 = +1, m_0 = (0, 0, 1)

Each factor, a *link*, equals (1 + x_{k-1} x_k m_{k-1}·m_k)/2, but keeps its digits when small.
"""

import math
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.circuits.circuit import Circuit
from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, anp, take, traced, value
from noe_ref.core.orders import distinct_integers
from noe_ref.models.ansatz import LayeredModel
from noe_ref.models.base import Footprint, Shape
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.defaults import question_rows
from noe_ref.models.gaps import compatible, forward

_START = np.array([[0.0, 0.0], [0.0, 0.0], [1.0, 1.0]])[None]
# The angles (a, b, c, φ) to a, b and t, each for s = +1 and for s = -1.
_ANGLES = np.array(
    [[1.0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, -1]]
)
_EVEN = np.array([0.5, 0.5])  # the chances of s
_S = np.array([[0], [1]])
_FLIP = np.array([[0, 1], [1, 0]]).reshape(2, 2, 1, 1, 1)  # by the previous answer and this one
_SUM_AND_DIFFERENCE = np.array([[0.5, 0.5], [0.5, -0.5]])
_PARALLEL = checks.DOUBLE.same / 2  # a smaller sine is rounding error, as in `noncommutativity`
_TINY = 1e-150  # stands in for a link of zero under a logarithm; its square is still a float


@dataclass(frozen=True, repr=False, init=False)
class PaperModel(LayeredModel):
    """The model of Gili, Alonso and Schuld (2024): Q = V Z_0 V† on n qubits, by default n = N.

    Parameters have shape (N, 4n - 1). `observables` and `measurements` come from Kronecker
    products. Everything else comes from the closed form, and costs the same for any n.

    Parameters
    ----------
    n_questions
        N. The questions are yes/no.
    n_qubits
        n.

    >>> model = PaperModel(2)
    >>> params = np.zeros(model.shape)
    >>> params[1, 0] = np.pi / 3
    >>> model.distribution(params, order=(0, 1)).round(12).tolist()
    [0.75, 0.25, 0.0, 0.0]
    """

    layers: int = field(default=1, init=False, repr=False)
    _USUAL: ClassVar[tuple[int, ...]] = ()

    def __init__(self, n_questions: int, n_qubits: int | None = None) -> None:
        super().__init__(n_questions, n_questions if n_qubits is None else n_qubits, 1)

    def axes(self, params: ArrayLike) -> Array:
        """The unit vectors m(s), along which each question measures qubit 0.

        Parameters
        ----------
        params
            Shape (..., *model.shape).

        Returns
        -------
        ndarray
            Shape (..., N, 2, 3), for s = +1 and then s = -1.

        >>> PaperModel(1).axes([[np.pi / 2, np.pi / 2, 0]]).round(12)[0, 0, 0].item()
        1.0
        """
        params, batch = self.check(params)
        return self.encode(params)[1:].swapaxes(-1, -2).reshape((*batch, self.n_questions, 2, 3))

    def noncommutativity(self, params: ArrayLike, *, scaled: bool = False) -> Array:
        """ζ = 2^n Σ_{i<j} Σ_s |m_i(s) × m_j(s)|. `scaled` divides it by 2^(n+1) for each pair."""
        params, batch = self.check(params)
        n, copies = self.n_questions, math.prod(batch)
        pairs = math.comb(n, 2)
        limits.PARAMETERS.check(copies * pairs, "ζ of every pair", "use fewer questions or trials")
        if not scaled and self.n_qubits > 960:
            raise ValueError(f"ζ on {self.n_qubits} qubits overflows a float; pass scaled=True")
        m = self.encode(params)[1:].reshape(copies, n, 3, 2).swapaxes(0, 1)
        first, second = np.triu_indices(n, 1)
        total, step = np.zeros(copies), max(limits.BLOCK // copies, 1)
        for k in range(0, pairs, step):
            total = total + _sines(take(m, first[k : k + step]), take(m, second[k : k + step]))
        return total.reshape(batch) * (0.5 / max(pairs, 1) if scaled else 2.0**self.n_qubits)

    @property
    def effective(self) -> Array:
        return np.broadcast_to(np.isin(np.arange(self.shape[1]), self._columns()), self.shape)

    def _columns(self) -> list[int]:
        """Where a, b, c and φ stand among a question's angles. One qubit has no φ."""
        return [0, 1, 2, 3 * self.n_qubits] if self.n_qubits > 1 else [0, 1, 2]

    def _question(self, angles: Array) -> Circuit:
        """Only the gates that do not cancel, on at most two qubits."""
        a, b, c, *coupler = angles[self._columns()]
        v = Circuit(1 + len(coupler)).rx(a, 0).rz(b, 0).rx(c, 0)
        v = v.rxx(coupler[0], 0, 1) if coupler else v
        return v.inverse().measure(0) + v

    def footprint(self) -> Footprint:
        return Footprint(1, 12)

    def encode(self, params: Array) -> Array:
        """m_0, and then each trial's every question: shape (1 + trials · N, 3, 2), s last."""
        xp = anp if traced(params) else np  # Autograd's wrappers are a quarter of a small call
        columns = self._columns()
        used = params.reshape(-1, params.shape[-1])[:, columns]
        a_b_t = (_ANGLES[:, : len(columns)] @ used.T).reshape(3, -1)
        sines, cosines = xp.sin(a_b_t), xp.cos(a_b_t)
        sin_a, sin_t, cos_t = sines[0], sines[2], cosines[2]
        y, z = -sin_a * cosines[1], cosines[0]
        m = xp.concatenate([sin_a * sines[1], y * cos_t - z * sin_t, y * sin_t + z * cos_t])
        return xp.concatenate([_START, m.reshape(6, -1).T.reshape(-1, 3, 2)])

    def _pairs(self, orders: Array, batch: Shape) -> tuple[Array, Array]:
        """The (previous, current) rows of `encode` that occur, and each question's pair.

        Padding stands for some other row, which is harmless: no answer comes after it.
        """
        current = question_rows(orders, batch, self.n_questions) + 1
        ends = np.zeros((2, *current.shape), np.intp)
        ends[0, ..., 1:], ends[1] = current[..., :-1], current
        ends = ends.reshape(2, -1)
        if orders.shape[-2] == 1:
            return ends, np.arange(current.size).reshape(current.shape)
        rows = 1 + math.prod(batch) * self.n_questions
        distinct, pair = distinct_integers(ends[0] * rows + ends[1], rows**2)
        return np.array(np.divmod(distinct, rows)), pair.reshape(current.shape)

    def prepare_distributions(self, orders: Array, batch: Shape) -> ArrayFunction:
        ends, pair = self._pairs(orders, batch)
        *shape, length = pair.shape
        # index[k, previous answer, answer, 1, s, order] picks the links of the k-th question.
        offsets = _S + 2 * ends.shape[1] * _FLIP
        index = 2 * pair.reshape(-1, length).T.reshape(length, 1, 1, 1, 1, -1) + offsets
        middle = length // 2 if length > 7 else length
        first, second = [index[k] if k else index[0, :1] for k in range(middle)], index[middle:]

        def distributions(m: Array) -> Array:
            links = _links(m, ends).ravel()
            head = _chain(links, first).reshape(2**middle, 2, -1)
            if middle == length:
                return (_EVEN @ head).T.reshape((*shape, -1))
            # Two half chains meet in a product over s, so only the result is 2^L long.
            rows = anp.transpose(head, (2, 0, 1)).reshape(-1, 2 ** (middle - 1), 2, 1, 2)
            columns = anp.transpose(_chain(links, second), (3, 0, 2, 1))[:, None]
            return (rows @ (columns * _EVEN[:, None])).reshape((*shape, -1))

        return distributions

    def prepare_log_probability(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        is_shared = (orders == orders[..., :1, :]).all()
        ends, pair = self._pairs(orders[..., :1, :] if is_shared else orders, batch)
        flips = np.diff(answers, axis=-1, prepend=np.int8(0)) != 0
        index = pair + 1 + ends.shape[1] * flips
        index *= answers >= 0  # row 0 of the links is 1
        index = np.moveaxis(index, -1, 0).copy()

        def log_probability(m: Array) -> Array:
            links = anp.concatenate([np.ones((1, 2)), _links(m, ends).reshape(-1, 2)])
            zero = value(links) == 0
            chains = take(anp.log(links + _TINY * zero), index).sum(axis=0)
            top = value(chains).max(axis=-1)
            result = anp.log(anp.exp(chains - top[..., None]).sum(axis=-1) / 2) + top
            if zero.any():
                result = result + np.where(zero[index].any(axis=0).all(axis=-1), -np.inf, 0)
            return result

        return log_probability

    def prepare_with_gaps(self, orders: Array, answers: Array, batch: Shape) -> ArrayFunction:
        (ends, pair), agrees = self._pairs(orders, batch), compatible(answers, 2)

        def log_probability(m: Array) -> Array:
            stays, flips = _links(m, ends)

            def step(last: Array, k: int) -> Array:
                """`last` is the chance of each last answer and s."""
                here = pair[..., k, None]
                chances = last * take(stays, here) + last[..., ::-1, :] * take(flips, here)
                return chances * agrees[..., k, :, None]

            return forward(np.outer([1, 0], _EVEN), step, orders.shape[-1])

        return log_probability

    def draw(self, encoded: Array, orders: Array, shots: int, rng: np.random.Generator) -> Array:
        ends, pair = self._pairs(orders, ())
        chance_of_flip = _links(encoded, ends)[1][pair, rng.integers(2, size=(shots, 1))]
        return np.logical_xor.accumulate(rng.random(chance_of_flip.shape) < chance_of_flip, axis=1)


def _links(m: Array, ends: Array) -> Array:
    """The chance that the answer stays, and that it flips: |m ± m'|²/4, shape (2, n_pairs, 2)."""
    halves = (_SUM_AND_DIFFERENCE @ take(m, ends).reshape(2, -1)).reshape(2, -1, 3, 2)
    return (halves * halves).sum(axis=2)


def _chain(links: Array, index: Any) -> Array:
    """The chance of each run of answers, given the one before it: (before, run, s, order)."""
    tail = take(links, index[-1])
    s_and_order = tail.shape[-2:]
    for earlier in index[-2::-1]:
        tail = take(links, earlier) * tail.reshape((2, -1, *s_and_order))
    return tail.reshape((len(tail), -1, *s_and_order))


def _sines(u: Array, v: Array) -> Array:
    """Σ |u × v| over pairs and s, for shape (pairs, trials, 3, 2). Parallel axes have slope 0."""
    ahead = [1, 2, 0]
    cross = u * v[:, :, ahead] - u[:, :, ahead] * v
    squares = (cross * cross).sum(axis=2)
    zero = value(squares) <= _PARALLEL**2
    return anp.where(zero, np.sqrt(value(squares)), anp.sqrt(squares + zero)).sum(axis=(0, 2))
