"""What the circuits of a run contained."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from noe_ref.circuits.operations import Block, Measure, Operation, Reset

_INSIDE = {
    "if_": "in a block",
    "for_": "in a loop",
    "while_": "in a loop",
    "gate_definitions": "in a gate definition",
    "subroutines": "in a subroutine",
    "broadcast": "broadcast",
    "rare_syntax": "in rarer syntax",
}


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

    Examples
    --------
    >>> print(Coverage(2, {"x": ("first", "last")}, 1, ("swap",)))
    Covered by 2 circuits: 1 kinds of operation, 2 pairings of a kind with a context, and 1 pairs
    of neighbours. Refused, and so not checked: swap.
    """

    cases: int
    contexts: dict[str, tuple[str, ...]]
    neighbours: int
    refused: tuple[str, ...] = ()

    def __str__(self) -> str:
        pairings = sum(map(len, self.contexts.values()))
        refused = f" Refused, and so not checked: {', '.join(self.refused)}." * bool(self.refused)
        return (
            f"Covered by {self.cases:,} circuits: {len(self.contexts)} kinds of operation, "
            f"{pairings} pairings of a kind with a context, and {self.neighbours:,} pairs of "
            f"neighbours.{refused}"
        )


class Tally:
    """Coverage as it grows."""

    def __init__(self) -> None:
        self._cases = 0
        self._contexts: dict[str, set[str]] = defaultdict(set)
        self._pairs: set[tuple[str, bool, str, bool]] = set()

    def add(self, operations: Block) -> None:
        """Count one circuit."""
        self._cases += 1
        self._visit(operations, ())
        for op, place in zip(operations[:1] + operations[-1:], ("first", "last"), strict=False):
            if not op.blocks:
                self._contexts[op.name].add(place)

    def coverage(self, refused: Iterable[str]) -> Coverage | None:
        """The result so far, or None if there was no circuit."""
        contexts = {name: tuple(sorted(found)) for name, found in sorted(self._contexts.items())}
        return (
            Coverage(self._cases, contexts, len(self._pairs), tuple(refused))
            if self._cases
            else None
        )

    def _visit(self, operations: Block, inside: tuple[str, ...]) -> None:
        last: Operation | None = None
        for op in operations:
            for block in op.blocks:
                self._visit(block, (*inside, _INSIDE.get(getattr(op, "form", op.name), "")))
            if op.blocks:
                last = None
                continue
            self._contexts[op.name].update(
                inside, ("plain" if op.condition is None else "conditioned",)
            )
            if last is not None and not set(last.qubits).isdisjoint(op.qubits):
                self._pairs.add((last.name, last.condition is None, op.name, op.condition is None))
                for one, other, side in ((last, op, "before"), (op, last, "after")):
                    if isinstance(other, Measure | Reset):
                        what = "a reset" if isinstance(other, Reset) else "a measurement"
                        self._contexts[one.name].add(f"{side} {what}")
            last = op
