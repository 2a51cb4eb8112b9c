"""A case that is a piece of OpenQASM as someone wrote it."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.features import FEATURES
from noe_ref.conformance.cases.base import BaseCase, shorter
from noe_ref.conformance.cases.circuit_case import CircuitCase, solvable

_HEAD = 2  # lines: the version, and the library of gates
#: The features that a text has if its circuit does. Others may come from how we read it.
_AS_READ = {*FEATURES, "sx", "registers", "when:measure", "when:reset"}


class TextCase(CircuitCase):
    """The text, and the features that it needs apart from the operations of FEATURES."""

    def __init__(self, text: str, needs: Iterable[str]) -> None:
        super().__init__(Circuit.from_qasm(text))
        self._text, self._needs = text, frozenset(needs)
        self.unjudged = 0  # the text declares no bit for what the reader hides
        conditioned = {"when:x"} if any(x.startswith("when:") for x in self.features) else set()
        self.features = self._needs | self.features & _AS_READ | conditioned

    def text(self, version: int) -> str:
        return self._text

    @cached_property
    def code(self) -> str:
        return f"circuit = noe.Circuit.from_qasm({self._text!r})"

    def complexity(self) -> tuple[float, ...]:
        return (len(self._text),)

    def smaller(self) -> Iterator[BaseCase]:
        lines = self._text.splitlines(keepends=True)
        head, body = lines[:_HEAD], lines[_HEAD:]
        for kept in shorter(len(body)):
            try:
                yield from solvable(
                    [TextCase("".join(head + [body[k] for k in kept]), self._needs)]
                )
            except ValueError:  # what is left is not a program
                continue
