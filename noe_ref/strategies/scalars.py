"""Strategies for angles, scales, orders and model parameters."""

import math

import numpy as np
from hypothesis import strategies as st

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array
from noe_ref.models.base import Model
from noe_ref.models.general import InstrumentModel, ProjectiveModel

_SPECIAL = (0.0, math.pi, math.pi / 2, -math.pi / 2, math.pi / 3, math.pi / 4, -math.pi, math.tau)
_TINY = (1e-3, 1e-5, 2e-7, -2e-7, math.pi - 2e-7)

SEEDS = st.integers(0, 2**16)
LENGTH = limits.Limit(2**12, "items")


def length(n: int, name: str, least: int = 1) -> int:
    """A checked number of things to draw one by one."""
    n = checks.count(n, name, least)
    LENGTH.check(n, name, "draw smaller cases")
    return n


def angles() -> st.SearchStrategy[float]:
    """Special angles (0, π, π/2, ...), angles of two decimals, and tiny ones. Shrinks to 0."""
    special, plain = st.sampled_from(_SPECIAL), st.integers(-314, 314).map(lambda k: k / 100)
    return st.one_of(special, plain, st.sampled_from(_TINY))


def scales() -> st.SearchStrategy[float]:
    """Positive factors from 1e-12 to 1e12, by which an observable keeps its probabilities."""
    return st.sampled_from((1.0, 2.0, 0.1, 1e4, 1e-4, 1e8, 1e-8, 1e12, 1e-12))


def orders(
    n_questions: int, *, repeats: bool = True, max_length: int | None = None
) -> st.SearchStrategy[tuple[int, ...]]:
    """Permutations of the questions and, with `repeats`, orders that repeat or leave out some.

    `max_length` is by default one more than the number of questions.
    """
    n = length(n_questions, "n_questions")
    longest = n + 1 if max_length is None else length(max_length, "max_length")
    permutations = st.permutations(range(n)).map(lambda order: tuple(order[:longest]))
    if not repeats:
        return permutations
    return permutations | st.lists(st.integers(0, n - 1), min_size=1, max_size=longest).map(tuple)


@st.composite
def parameters(draw: st.DrawFn, model: Model) -> Array:
    """Parameters of `model`: `angles` among zeros or generic values, at times two rows equal."""
    if not isinstance(model, Model):
        raise TypeError(f"model must be a model, such as noe.PaperModel(2); got {model!r}")
    size = math.prod(model.shape)
    limits.PARAMETERS.check(size, "model", "use a smaller one")
    if isinstance(model, ProjectiveModel | InstrumentModel):  # arbitrary entries may be dependent
        params = model.init(draw(SEEDS))
    else:
        generic = draw(st.none() | SEEDS)
        params = np.zeros(model.shape) if generic is None else model.init(generic).round(2)
        if size <= 64:
            changes = dict(enumerate(draw(st.lists(angles(), min_size=size, max_size=size))))
        else:
            changes = draw(st.dictionaries(st.integers(0, size - 1), angles(), max_size=16))
        for index, angle in changes.items():
            params.flat[index] = angle or params.flat[index]
    if len(params) > 1 and draw(st.integers(0, 4)) == 4:
        params[-1] = params[0]
    return params
