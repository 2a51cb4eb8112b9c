"""What some operations hold, and so which check they belong to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.features import NOISE
from noe_ref.circuits.operations import Gate, Measure, Operation, walk

#: A case belongs to the first of these checks whose operations it has.
_ADVANCED = {
    "subroutines": {"subroutines"},
    "syntax": {"gate_definitions", "broadcast", "rare_syntax"},
    "loops": {"for_", "while_"},
    "blocks": {"if_"},
    "assignments": {"assign"},
    "noise": {"noise"},
    "readout": {"readout_error"},
    "registers": {"registers"},
}
#: Failing that, it belongs to the check of the one of these that it has, or else to "combined".
_BASIC = {
    "measure_pauli": "pauli",
    "reset": "reset",
    "postselect": "postselection",
    "when": "conditions",
}


@dataclass
class Contents:
    """Each dict is a set of bits, in the order in which they come."""

    names: set[str] = field(default_factory=set)  # of all but gates, and of the options in use
    read: dict[str, None] = field(default_factory=dict)
    written: dict[str, None] = field(default_factory=dict)
    inputs: dict[str, None] = field(default_factory=dict)  # read before they are written
    n_measurements: int = 0
    length: int = 0

    @classmethod
    def of(cls, operations: Iterable[Operation]) -> Self:
        """The contents of the operations, and of their blocks."""
        found = cls()
        for op in walk(operations):
            found.length += 1
            if op.condition is not None:
                found.names.add("when")
                found._read(op.condition)
            if not isinstance(op, Gate):
                found._add(op)
        return found

    @property
    def bits(self) -> list[str]:
        """The bits that are read, and then those that are only written."""
        return list(self.read | self.written)

    @property
    def check(self) -> str:
        """The check of the most advanced thing here, so that a fault fails as few as it can."""
        advanced = (check for check, names in _ADVANCED.items() if names & self.names)
        basic = [check for name, check in _BASIC.items() if name in self.names]
        return next(advanced, "combined" if len(basic) > 1 else (*basic, "measurement")[0])

    def _read(self, x: Expression) -> None:
        if x.kind not in ("bits", "=="):  # which a backend may refuse, so few checks have it
            self.names.add("registers")
        for name in x.bits:
            if name not in self.read:
                self.read[name] = None
                self.inputs.update({} if name in self.written else {name: None})
                self.names.update(["registers"] * ("[" in name))

    def _add(self, op: Operation) -> None:
        self.names.add("noise" if op.name in NOISE else getattr(op, "form", op.name))
        if isinstance(op, Measure):
            self.n_measurements += 1
            options = {"postselect": op.postselect, "readout_error": op.error}
            self.names.update(name for name, given in options.items() if given is not None)
        else:
            for x in op.expressions():
                self._read(x)
        for name in op.writes:
            self.names.update(["registers"] * (name in self.written))
            self.written[name] = None
