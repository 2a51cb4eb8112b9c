"""Reading what a backend returns. Whatever is malformed raises a Failure that says how."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from noe_ref.conformance.calling import Failure
from noe_ref.core import outcomes
from noe_ref.core.autodiff import Array

_FEWEST_FLOATS = 10  # whole floats that sum to less are wrong probabilities, and not counts


def as_numbers(answer: Any, name: str, *shapes: tuple[int, ...], dtype: type = float) -> Array:
    """A new array of finite numbers, with one of the shapes if any are given."""
    try:
        array = np.asarray(answer)
        if array.dtype == object and all(isinstance(x, numbers.Real) for x in array.flat):
            array = array.astype(float)  # fractions
    except Exception:  # ragged lists, and other libraries' arrays that refuse to convert
        array = np.array(None)
    if array.dtype.kind not in ("biufc" if dtype is complex else "biuf"):
        kinds = {"c": "complex numbers; take the real part", "U": "text"}
        odd = (x for x in array.flat if not isinstance(x, numbers.Number))
        culprit = next(odd, answer) if array.ndim else answer
        found = kinds.get(array.dtype.kind, type(culprit).__name__)
        raise Failure("shape", f"the {name} must be an array of numbers, got {found}")
    array = array.astype(dtype)
    if shapes and array.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise Failure("shape", f"the {name} must have shape {wanted}, got {array.shape}", got=array)
    if not np.isfinite(array).all():
        raise Failure("nan", f"there is NaN or infinity in the {name}", got=array)
    return array


def from_mapping(
    answer: Mapping[Any, Any], n_bits: int, unjudged: int = 0, *, samples: bool = False
) -> Array:
    """{bits: number} as a flat array: of integers, if the numbers are counts of several shots.

    Each key has `unjudged` more bits, which are summed over. If the backend is known to draw
    `samples`, one shot or none is a count too.
    """
    index = [_outcome(key, n_bits + unjudged) >> unjudged for key in answer]
    values = as_numbers(list(answer.values()), "values of the result", (len(index),))
    dense = np.bincount(np.array(index, int), values, 1 << n_bits).astype(float)
    integers = all(isinstance(x, numbers.Integral) for x in answer.values())
    whole = not (dense % 1).any() and dense.min() >= 0
    fewest = 0 if samples else 2 if integers else _FEWEST_FLOATS
    return dense.astype(int) if whole and 2**53 > dense.sum() >= fewest else dense


def as_shots(answer: Any, sizes: tuple[int, ...], shots: int, fewer: bool) -> tuple[Array, bool]:
    """Each shot's flat outcome, and whether they stand in the order drawn."""
    answer, size = as_numbers(answer, "samples"), math.prod(sizes)
    are_counts = answer.shape == (size,)
    if answer.size and not are_counts and answer.shape[1:] != (len(sizes),):
        wanted = f"({shots}, {len(sizes)}), or counts of shape ({size},)"
        raise Failure("shape", f"the samples have shape {answer.shape}, not {wanted}")
    whole = answer if are_counts else answer.reshape(-1, len(sizes))
    is_invalid = (whole != np.floor(whole)) | (whole < 0)
    if is_invalid.any() or not (are_counts or (whole < sizes).all()):
        message = "the samples must be whole counts, or outcome indices (0 for +1, 1 for -1)"
        raise Failure("shape", f"{message}, but range from {whole.min():g} to {whole.max():g}")
    found = whole.sum() if are_counts else len(whole)
    if found > shots or (found < shots and not fewer):
        raise Failure("shape", f"{shots} shots were asked for, and {found:.0f} came")
    if are_counts:
        return np.repeat(np.arange(len(whole)), whole.astype(int)), False
    return outcomes.flat_index(whole.astype(int), sizes), True


def _outcome(key: Any, n_bits: int) -> int:
    """The index of a key such as "011". Spaces between registers are allowed."""
    digits = key.replace(" ", "") if isinstance(key, str) else ""
    if len(digits) != n_bits or digits.strip("01"):
        raise Failure(
            "shape",
            f"each key of the result must be a string of {n_bits} zeros and ones, one for each "
            f"declared bit with the first on the left; got {key!r:.60}",
        )
    return int(digits, 2)
