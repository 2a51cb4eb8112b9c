"""Strategies for angles, scales, orders and model parameters."""

import math

import numpy as np
from hypothesis import strategies as st

from noe_ref.core import limits
from noe_ref.core.autodiff import Array
from noe_ref.models.base import Model
from noe_ref.models.commuting import CommutingModel
from noe_ref.models.general import InstrumentModel, ProjectiveModel
from noe_ref.strategies.drawing import below, length, noted

SPECIAL_ANGLES = tuple(math.pi * x for x in (0, 1 / 2, 1, -1 / 2, 1 / 4, 1 / 3, -1, 2))
TINY_ANGLES = (1e-3, 1e-5, 2e-7, -2e-7, math.pi - 2e-7)

_PLAIN_ANGLES = sorted((k / 100 for k in range(-314, 315) if k), key=lambda x: (len(str(x)), x < 0))
_ANGLES = (*SPECIAL_ANGLES, *_PLAIN_ANGLES, *TINY_ANGLES * 125)
_SEEDS = st.integers(0, 2**16)
_OF_VECTORS = (ProjectiveModel, InstrumentModel, CommutingModel)  # which must be independent


def angles() -> st.SearchStrategy[float]:
    """Special angles (0, π/2, π, ...), angles of two decimals, and tiny ones, in radians.

    Returns
    -------
    SearchStrategy
        Of floats, which shrink to 0.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(angles(), lambda t: t > 1)
    1.5707963267948966
    """
    return below(len(SPECIAL_ANGLES), len(_ANGLES), len(_ANGLES) - 1).map(_ANGLES.__getitem__)


def scales() -> st.SearchStrategy[float]:
    """Positive factors from 1e-12 to 1e12, by which an observable keeps its probabilities.

    Returns
    -------
    SearchStrategy
        Of floats, which shrink to 1.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(scales(), lambda _: True)
    1.0
    """
    return st.sampled_from((1.0, 2.0, 0.1, 1e4, 1e-4, 1e8, 1e-8, 1e12, 1e-12))


def orders(
    n_questions: int, *, repeats: bool = True, min_length: int = 1, max_length: int | None = None
) -> st.SearchStrategy[tuple[int, ...]]:
    """Permutations of the questions, and orders that repeat or leave out some.

    Parameters
    ----------
    n_questions
        How many there are to choose from.
    repeats
        If false, only permutations, cut short if `max_length` says so.
    min_length, max_length
        The shortest and the longest order. By default that has one more than `n_questions`.

    Returns
    -------
    SearchStrategy
        Of tuples, which shrink to the shortest.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(orders(3, min_length=2), lambda _: True)
    (0, 1)
    """
    n, shortest = length(n_questions, "n_questions"), length(min_length, "min_length")
    longest = max(n + 1, shortest) if max_length is None else length(max_length, "max_length")
    if shortest > (most := longest if repeats else min(longest, n)):
        raise ValueError(f"min_length is {shortest}, but these orders have at most {most} entries")
    if not repeats:
        return st.permutations(range(n)).map(lambda order: tuple(order[:longest]))
    return _orders(n, shortest, longest)


@st.composite
def _orders(draw: st.DrawFn, n: int, shortest: int, longest: int) -> tuple[int, ...]:
    """One way of drawing both kinds, so that a permutation can shrink to a part of itself."""
    may_repeat, order = draw(st.booleans()), []
    sizes = [*range(shortest, longest + 1), *[min(max(n, shortest), longest)] * (longest // 2)]
    unasked = list(range(n))
    for _ in range(draw(st.sampled_from(sizes))):
        k = draw(st.integers(0, n - 1))
        order.append(k if may_repeat or not unasked else unasked.pop(k % len(unasked)))
    return tuple(order)


@st.composite
def parameters(draw: st.DrawFn, model: Model) -> Array:
    """A model's parameters: `angles` among zeros or generic values, at times two rows equal.

    Parameters
    ----------
    model
        Such as `noe.PaperModel(2)`.

    Returns
    -------
    SearchStrategy
        Of arrays of `model.shape`.

    Examples
    --------
    >>> from hypothesis import find
    >>> from noe_ref import PaperModel
    >>> find(parameters(PaperModel(2)), lambda _: True).shape
    (2, 7)
    """
    if not isinstance(model, Model):
        raise TypeError(f"model must be a model, such as noe.PaperModel(2); got {model!r}")
    size = math.prod(model.shape)
    limits.PARAMETERS.check(size, "model", "use a smaller one")
    if isinstance(model, _OF_VECTORS):
        params = model.init(draw(_SEEDS))
    else:
        generic = draw(st.none() | _SEEDS)
        params = np.zeros(model.shape) if generic is None else model.init(generic).round(2)
        if size <= 64:
            changes = dict(enumerate(draw(st.lists(angles(), min_size=size, max_size=size))))
        else:
            changes = draw(st.dictionaries(st.integers(0, size - 1), angles(), max_size=16))
        for index, angle in changes.items():
            params.flat[index] = angle or params.flat[index]
    if len(params) == model.n_questions > 1 and draw(st.integers(0, 4)) == 4:
        params[-1] = params[0]
    return noted("params", params if model.is_quantum else _with_sound_tables(model, params))


def _with_sound_tables(model: Model, params: Array) -> Array:
    """A table θ²/Σθ² has no value at θ = 0, and is steep near it. So each needs a large entry."""
    is_small = abs(params) < 0.5
    try:
        model.encode(np.where(is_small, 0.0, params))
    except ValueError:
        return np.where(is_small, 1.0, params)
    return params
