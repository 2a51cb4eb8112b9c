"""Calling a compiler on one case, and judging the program that comes back."""

from typing import Any

import numpy as np

from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.engine.runs import EndlessLoopError
from noe_ref.circuits.equivalence import equivalent
from noe_ref.conformance.backend import VERSIONS, Compiler
from noe_ref.conformance.calling import Failure
from noe_ref.conformance.cases.base import BaseCase
from noe_ref.conformance.cases.circuit_case import CircuitCase
from noe_ref.conformance.programs.spelling import text_name, unspelled
from noe_ref.conformance.trial import Trial, label
from noe_ref.core import outcomes
from noe_ref.core.autodiff import Array

_ROUNDING = 1e-10  # a distance that is allowed whatever is declared


class CompilerTrial(Trial):
    """A trial whose `result` is the distribution of the compiled program."""

    backend: Compiler
    _last: tuple[CircuitCase, tuple[Circuit, dict[str, str]]] | None = None

    def answer(self, case: BaseCase) -> Any:
        return self._once("output", case, lambda _: self.call(case, "distribution"))

    def passes_afresh(self, case: BaseCase, aspect: str) -> bool:
        self._last = None
        try:
            return super().passes_afresh(case, aspect)
        finally:
            self._last = None

    def run(self, case: Any) -> Array:
        after, names = self._compiled(case)
        try:
            return after.distribution(bits=list(names.values()))
        except ValueError as error:
            kind = "endless" if isinstance(error, EndlessLoopError) else "shape"
            raise Failure(kind, f"the compiled program cannot be run: {error}") from None

    def _judge_distribution(self, case: Any) -> None:
        after, names = self._compiled(case)
        if not (after is case.circuit or after == case.circuit):
            self._compare(case, after, names)
        # Thousands of right programs would fill the memory.
        self._known.pop(("output", case.key), None)

    def _compare(self, case: CircuitCase, after: Circuit, names: dict[str, str]) -> None:
        expected, got = case.distribution, self.result(case)
        if abs(got - expected).sum() / 2 > max(self.backend.distance, _ROUNDING) + case.slack:
            k = int(abs(got - expected).argmax())
            message = (
                f"outcome {label(k, case.sizes)} of {', '.join(names)} has probability "
                f"{expected[k]:.6g} before, and {got[k]:.6g} after"
            )
            shown = np.where(expected > outcomes.NEGLIGIBLE, expected, 0)
            raise Failure("values", message, expected=shown, got=got)
        if self.backend.preserves == "states":
            self._compare_states(case, after, names)

    def _compare_states(self, case: CircuitCase, after: Circuit, names: dict[str, str]) -> None:
        c = case.circuit
        before = Circuit(c.n_qubits, unspelled(c.operations), c.bits, c.hidden_bits)
        try:
            same = equivalent(before, after, True, bits=names, tolerance=self.backend.distance)
        except ValueError as error:
            raise Failure("shape", f"the two programs cannot be compared: {error}") from None
        if not same:
            words = str(same).replace("the first circuit", "the program")
            words = words.replace("the second", "the compiled one")
            raise Failure("states", " ".join(words.split()).rstrip("."))

    def _compiled(self, case: CircuitCase) -> tuple[Circuit, dict[str, str]]:
        """The output as a circuit, and its name for each of the case's bits. The last is kept."""
        if self._last is None or self._last[0] is not case:
            self._last = case, self._read(case)
        return self._last[1]

    def _read(self, case: CircuitCase) -> tuple[Circuit, dict[str, str]]:
        output, version = self.answer(case), VERSIONS.get(self.backend.takes)
        if not isinstance(output, str if version else Circuit):
            wanted = "OpenQASM text" if version else "a Circuit"
            raise Failure("shape", f"a compiler must give {wanted}, got {type(output).__name__}")
        after = output
        if version and output == case.text(version):
            after = case.circuit
        elif version:
            try:
                after = Circuit.from_qasm(str(output))
            except ValueError as error:
                raise Failure("unreadable", f"its output cannot be read: {error}") from None
        assert isinstance(after, Circuit)
        after = after + Circuit(case.n_qubits) if after.n_qubits < case.n_qubits else after
        return _matched(case, after)


def _matched(case: CircuitCase, after: Circuit) -> tuple[Circuit, dict[str, str]]:
    """Bits are matched by name if they can be, and else by their places among those declared.

    A compiler may add bits of its own after ours, and leave out those that are never written.
    """
    bits = case.circuit.bits
    theirs = {text_name(name, 2): name for name in after.hidden_bits + after.bits}
    names = {name: theirs.get(text_name(name, 2), "") for name in bits}
    if all(names.values()):
        return after, names
    if len(after.bits) >= len(bits):
        return after, dict(zip(bits, after.bits, strict=False))
    written = [name for name in bits if name in case.written]
    if not all(names[name] for name in written):
        if len(after.bits) != len(written):
            found = ", ".join(after.bits) or "none"
            raise Failure(
                "bits",
                f"the program writes {', '.join(written)}, and the compiled one has {found}",
            )
        names = dict.fromkeys(bits, "") | dict(zip(written, after.bits, strict=True))
    for k, name in enumerate(name for name in bits if not names[name]):
        names[name] = f"never_written_{k}"
        after = after.declare(names[name])
    return after, names
