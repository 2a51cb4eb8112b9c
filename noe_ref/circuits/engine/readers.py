"""Expressions of a circuit's bits, read from the memories of the branches."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from noe_ref.circuits.expressions import Expression, evaluate
from noe_ref.core.autodiff import Array


class Reader:
    """Evaluates an expression on every branch, once for each value of the bits that it reads."""

    def __init__(self, expression: Any, masks: dict[str, int]) -> None:
        self._expression, self._masks, self.mask = expression, masks, sum(masks.values())

    def __call__(self, memory: Array, convert: Callable[[Any], Any]) -> list[Any]:
        keys = (memory & self.mask).tolist()
        found = {key: convert(evaluate(self._expression, self._bits(key))) for key in set(keys)}
        return list(map(found.__getitem__, keys))

    def holds(self, memory: Array) -> Array:
        """Where the expression is not zero."""
        if isinstance(test := self._expression, Expression):
            if test.kind == "bits":
                return memory & self.mask != 0
            names, number = test.equality or ((), -1)
            if len(names) == len(self._masks) and 0 <= number < 1 << len(names):
                return memory & self.mask == spread(number, self._masks.values())
        return np.array(self(memory, bool), bool)

    def _bits(self, key: int) -> dict[str, int]:
        return {name: 1 if key & mask else 0 for name, mask in self._masks.items()}


def spread(number: int, masks: Iterable[int]) -> int:
    """The binary digits of a number at the masks, the least significant first."""
    return sum([mask for k, mask in enumerate(masks) if number >> k & 1])
