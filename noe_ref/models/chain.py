"""A chain of measurements, as products of real matrices.

A state is a real row vector of D numbers (see `Space`), and each outcome of a question is a real
D × D matrix that multiplies it from the right. *Maps* are these matrices side by side, with shape
(n_questions, D, n_outcomes · D). On small matrices real products are far quicker than complex ones.
States are never normalised, so each gives the probability of the answers that led to it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, take, traced, value
from noe_ref.core.orders import distinct_integers
from noe_ref.core.outcomes import NEGLIGIBLE
from noe_ref.models.adjoints import WithPullBack, by_hand, complex_numbers, real_pairs
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.prefixes import Gather, Stage, StepBack, next_stage, schedule

#: The rounding error of a probability that is the trace of a density matrix.
ROUNDING = 1e-14


class Space(NamedTuple):
    """How a state of dimension `dim` is written as real numbers.

    A ket is the real and imaginary part of each entry. A mixed state ρ is Re ρ + Im ρ, row by row:
    the first is symmetric and the second antisymmetric, so the sum keeps both.
    """

    dim: int
    mixed: bool

    @property
    def size(self) -> int:
        """D."""
        return self.dim**2 if self.mixed else 2 * self.dim

    def start(self) -> Array:
        """The first basis vector, with shape (1, 1, D)."""
        return np.eye(1, self.size)[None]

    def trace(self) -> Array:
        """The vector whose product with a mixed state is its trace."""
        return np.eye(self.dim).ravel()

    def probabilities(self, states: Array) -> Array:
        """|ψ|² or Tr ρ: shape (..., D) to (...)."""
        rows = states.reshape(-1, self.size)
        p = _not_negative(rows @ self.trace()) if self.mixed else rows * rows @ np.ones(self.size)
        return p.reshape(states.shape[:-1])

    def pull_back(self, states: Array, g: Array) -> Array:
        """The gradient by the states, from that by their probabilities."""
        if self.mixed:
            return g[..., None] * self.trace()
        result = (2 * g).repeat(self.size).reshape(states.shape)
        result *= states
        return result


def hermitian(states: Array, dim: int) -> Array:
    """Mixed states (..., dim²) as complex matrices (..., dim, dim)."""
    r = states.reshape((*states.shape[:-1], dim, dim))
    return (0.5 + 0.5j) * r + (0.5 - 0.5j) * r.swapaxes(-1, -2)


@by_hand
def ket_maps(operators: Array) -> WithPullBack:
    """The maps of Kraus operators (..., n_outcomes, dim, dim), with the leading axes made one."""
    shape, dim = operators.shape, operators.shape[-1]
    columns = operators.reshape(-1, 1, shape[-3] * dim, dim).swapaxes(1, 3).swapaxes(2, 3)
    images = real_pairs(columns * np.array([[1], [1j]]))  # of each basis vector, and i times it

    def pull_back(g: Array) -> Array:
        g = complex_numbers(g.reshape(images.shape))
        result = (g[:, :, 0] - 1j * g[:, :, 1]).swapaxes(1, 2).conj().reshape(shape)
        return result if operators.dtype.kind == "c" else result.real

    return images.reshape(len(images), 2 * dim, -1), pull_back


def distributions(asked: Array, n_maps: int, sizes: Sequence[int], space: Space) -> ArrayFunction:
    """The function from maps to the distribution of each row of `asked`, which numbers the maps.

    The k-th question of every row has `sizes[k]` outcomes.
    """
    if space.mixed and len(sizes) > 2:
        return _from_both_ends(asked, n_maps, sizes, space)
    if math.prod(sizes) * space.size <= 4 * limits.BLOCK:
        tree = _Tree(asked, n_maps, sizes)
        return lambda maps: _leaf_probabilities(maps, tree, space)

    def each_alone(maps: Array) -> Array:
        tables = []
        for row in asked.reshape(-1, len(sizes)):
            steps = [_first_outcomes(maps[q], n) for q, n in zip(row, sizes, strict=True)]
            tables.append(_long_distribution(space.start()[0], space, steps))
        return (anp.stack(tables) if tables[1:] else tables[0]).reshape((*asked.shape[:-1], -1))

    return each_alone


class _Tree:
    """The branches of many orders, which share their work as far as they start alike."""

    def __init__(self, asked: Array, n_maps: int, sizes: Sequence[int]) -> None:
        self._sizes, first = sizes, Gather(asked[..., 0].ravel(), n_maps)
        self._stages, self.slots = schedule(asked[..., 1:], n_maps, sizes, first)

    def leaves(self, maps: Array, start: Array) -> WithPullBack:
        """The last states (n_slots, n_branches, D) from the one state `start`."""
        first = _first_outcomes(maps, self._sizes[0])
        states, tape = (start @ first).reshape(len(maps), -1, len(start)), []
        for stage, n in zip(self._stages, self._sizes[1:], strict=True):
            states, back = stage.advance(states, _first_outcomes(maps, n))
            tape.append(back)

        def pull_back(g: Array) -> Array:
            g, total = _backwards(g, tape, maps)
            for row in start.nonzero()[0]:
                total[:, row, : first.shape[-1]] += start[row] * g.reshape(len(maps), -1)
            return total

        return states, pull_back


@by_hand
def _leaf_probabilities(maps: Array, tree: _Tree, space: Space) -> WithPullBack:
    states, back = tree.leaves(maps, space.start().ravel())
    p, slots = space.probabilities(states), tree.slots

    def pull_back(g: Array) -> Array:
        return back(space.pull_back(states, slots.transposed(g).reshape(p.shape)))

    return slots(p).reshape((*slots.index.shape, -1)), pull_back


@by_hand
def _leaf_states(maps: Array, tree: _Tree, start: Array) -> WithPullBack:
    states, back = tree.leaves(maps, start)
    return tree.slots(states), lambda g: back(tree.slots.transposed(g))


def _from_both_ends(asked: Array, n_maps: int, sizes: Sequence[int], space: Space) -> ArrayFunction:
    """P = Tr(ρ E), for the state ρ after the first answers and the effect E of the others.

    E comes from the trace by the transposed maps, last question first. Each half has only about the
    square root of the number of branches that the whole order has.
    """
    middle, size = (len(sizes) + 1) // 2, space.size
    late_sizes = sizes[middle:][::-1]
    early = _Tree(asked[..., :middle], n_maps, sizes[:middle])
    late = _Tree(asked[..., middle:][..., ::-1], n_maps, late_sizes)
    as_asked = np.arange(math.prod(late_sizes)).reshape(late_sizes).T.ravel()

    def tables(maps: Array) -> Array:
        transposed = maps.reshape(n_maps, size, -1, size).swapaxes(1, 3).reshape(maps.shape)
        states = _leaf_states(maps, early, space.start().ravel())
        effects = take(_leaf_states(transposed, late, space.trace()).swapaxes(0, 1), as_asked)
        p = states @ anp.transpose(effects, (1, 2, 0))
        return _not_negative(p.reshape((*asked.shape[:-1], -1)))

    return tables


def _long_distribution(states: Array, space: Space, steps: Sequence[Array]) -> Array:
    """The probabilities after states (n, D) have met each question's map in turn.

    Once the states outgrow the cache, each half is finished alone. So the memory needed is that of
    the answer, and not of all the states behind it.
    """
    for k, step in enumerate(steps):
        if states.size > limits.BLOCK and len(states) >= 256 and not traced(states):
            halves = np.array_split(states, 2)
            return np.concatenate([_long_distribution(half, space, steps[k:]) for half in halves])
        states = (states @ step).reshape(-1, space.size)
    return space.probabilities(states)


@by_hand
def log_probabilities(
    matrices: Array, space: Space, stages: Sequence[Stage], slots: Gather
) -> WithPullBack:
    """log P after each scheduled sequence of single matrices (n, D, D). Impossible is -inf."""
    states, log_scale, tape = space.start(), np.zeros(1), []
    for stage in stages:
        states, back = stage.advance(states, matrices)
        p = space.probabilities(value(states)).ravel()
        possible = p > (ROUNDING if space.mixed else NEGLIGIBLE)
        p = np.where(possible, p, 1)
        # A constant factor keeps the states from underflowing, and changes no derivative.
        factor = (possible / (p if space.mixed else np.sqrt(p)))[:, None, None]
        states = states * factor
        log_scale = log_scale[stage.parents.index.ravel()] + np.where(possible, np.log(p), -np.inf)
        tape.append(_scaled(back, factor))
    p = space.probabilities(states).ravel() + ~possible

    def pull_back(g: Array) -> Array:
        by_states = space.pull_back(states, slots.transposed(g) / p[:, None])
        return _backwards(by_states, tape, matrices)[1]

    return slots(anp.log(p) + log_scale).reshape(slots.index.shape), pull_back


def draw(maps: Array, space: Space, orders: Array, shots: int, rng: np.random.Generator) -> Array:
    """Answers (shots, L), a question at a time. Shots that have agreed so far share a state."""
    states, state_of_shot = space.start(), np.zeros(shots, np.intp)
    answers = np.empty((shots, orders.shape[1]), np.intp)
    for k, asked in enumerate(orders.T):
        if len(asked) == 1:
            options, slots = states[:, 0] @ maps[asked[0]], state_of_shot
        else:
            stage, after = next_stage(Gather(asked, len(maps)), Gather(state_of_shot, len(states)))
            options, slots = stage.advance(states, maps)[0], after.index
        p = space.probabilities(options.reshape(len(options), -1, space.size))
        cumulative = p.cumsum(axis=1).T
        thresholds = (cumulative[:-1] / cumulative[-1]).take(slots, axis=1)
        answers[:, k] = (rng.random(shots) >= thresholds).sum(axis=0)
        used, state_of_shot = distinct_integers(slots * p.shape[1] + answers[:, k], p.size)
        scale = p.ravel()[used, None, None] ** (1 if space.mixed else 0.5)
        states = options.reshape(-1, 1, space.size)[used] / scale
    return answers


def _first_outcomes(maps: Array, n: int) -> Array:
    """The maps without the outcomes from n on."""
    width = n * maps.shape[-2]
    return maps if width == maps.shape[-1] else maps[..., :width]


def _not_negative(p: Array) -> Array:
    """Probabilities that rounding error has made negative become 0, and keep their derivatives."""
    return p - np.minimum(value(p), 0) if value(p).min() < 0 else p


def _scaled(back: StepBack, factor: Array) -> StepBack:
    return lambda g: back(g.reshape(len(factor), 1, -1) * factor)


def _backwards(g: Array, tape: Sequence[StepBack], maps: Array) -> tuple[Array, Array]:
    """From the gradient by the last states to those by the first states, and by the maps."""
    total = np.zeros(maps.shape)
    for back in reversed(tape):
        g, by_maps = back(g)
        used = total[..., : by_maps.shape[-1]]
        used += by_maps
    return g, total
