"""What the circuits of a run contained."""

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from noe_ref.circuits.operations import Block

_INSIDE = {
    "if_": "in a block",
    "for_": "in a loop",
    "while_": "in a loop",
    "gate_definitions": "in a gate definition",
    "subroutines": "in a subroutine",
    "broadcast": "broadcast",
    "rare_syntax": "in rarer syntax",
}
_COLLAPSES = {"reset": "a reset", "measure": "a measurement", "measure_pauli": "a measurement"}

Kind = tuple[str, bool]  # an operation's name, and whether it has no condition


@dataclass(frozen=True)
class Coverage:
    """What the backend was given and got right.

    Attributes
    ----------
    cases
        How many circuits.
    contexts
        For each operation, where it stood: "conditioned", "in a loop", "after a reset", ...
    neighbours
        How many ordered pairs of operations stood side by side on a qubit. An operation with a
        condition counts as another.
    refused
        The features that it refused when asked, and that were then left out.
    undeclared
        The features that it could have declared, and did not.
    unsent
        The features that it declared and no case had, such as "assign" without "registers".

    Examples
    --------
    >>> print(Coverage(2, {"x": ("first", "last")}, 1, ("swap",), ("if_", "registers")))
    Covered by 2 circuits: 1 kinds of operation, 2 pairings of a kind with a context, and 1 pairs
    of neighbours. Refused, and so not checked: swap. Not declared in operations, and so not
    checked: if_, registers.
    """

    cases: int
    contexts: dict[str, tuple[str, ...]]
    neighbours: int
    refused: tuple[str, ...] = ()
    undeclared: tuple[str, ...] = ()
    unsent: tuple[str, ...] = ()

    def __str__(self) -> str:
        pairings = sum(map(len, self.contexts.values()))
        gaps = {
            "Refused": self.refused,
            "Declared but in no case": self.unsent,
            "Not declared in operations": self.undeclared,
        }
        left = "".join(f" {k}, and so not checked: {', '.join(x)}." for k, x in gaps.items() if x)
        return (
            f"Covered by {self.cases:,} circuits: {len(self.contexts)} kinds of operation, "
            f"{pairings} pairings of a kind with a context, and {self.neighbours:,} pairs of "
            f"neighbours.{left}"
        )


class Tally:
    """Coverage as it grows."""

    def __init__(self) -> None:
        self._cases = 0
        self._contexts: dict[str, set[str]] = defaultdict(set)
        self._pairs: set[tuple[Kind, Kind]] = set()

    def add(self, operations: Block) -> None:
        """Count one circuit."""
        self._cases += 1
        self._visit(operations, ())
        for op, place in zip(operations[:1] + operations[-1:], ("first", "last"), strict=False):
            if not op.blocks:
                self._contexts[op.name].add(place)

    def coverage(
        self,
        refused: Iterable[str] = (),
        undeclared: Iterable[str] = (),
        unsent: Iterable[str] = (),
    ) -> Coverage | None:
        """The result so far, or None if there was no circuit."""
        if not self._cases:
            return None
        contexts = {name: tuple(sorted(found)) for name, found in sorted(self._contexts.items())}
        unchecked = tuple(refused), tuple(undeclared), tuple(unsent)
        return Coverage(self._cases, contexts, len(self._pairs), *unchecked)

    def _visit(self, operations: Block, inside: tuple[str, ...]) -> None:
        for op in operations:
            for block in op.blocks:
                self._visit(block, (*inside, _INSIDE.get(getattr(op, "form", op.name), "")))
        kinds = [None if op.blocks else (op.name, op.condition is None) for op in operations]
        for name, plain in filter(None, set(kinds)):
            self._contexts[name].update(inside, ("plain" if plain else "conditioned",))
        for k, (first, second) in enumerate(itertools.pairwise(kinds)):
            if not (first and second) or (first, second) in self._pairs:
                continue
            if not set(operations[k].qubits).isdisjoint(operations[k + 1].qubits):
                self._meet(first, second)

    def _meet(self, first: Kind, second: Kind) -> None:
        self._pairs.add((first, second))
        for (one, _), (other, _), side in ((first, second, "before"), (second, first, "after")):
            if other in _COLLAPSES:
                self._contexts[one].add(f"{side} {_COLLAPSES[other]}")
