"""Which bit of a compiled program stands for which of the case's."""

from collections.abc import Sequence
from typing import NamedTuple

from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.operations import walk
from noe_ref.conformance.calling import Failure
from noe_ref.conformance.cases.circuit_case import CircuitCase
from noe_ref.conformance.programs.spelling import text_name


class Pairing(NamedTuple):
    """A compiled program, and its name for each of the case's bits, or "" if it has left it out."""

    circuit: Circuit
    names: dict[str, str]

    @property
    def remark(self) -> str:
        """A clause that says which bits were compared, unless their names do."""
        pairs = [(a, b) for a, b in self.names.items() if b and text_name(a, 2) != text_name(b, 2)]
        listed = ", ".join(f"{b} for {a}" for a, b in pairs)
        return f"; as names differ, bits are matched by position: {listed}" * bool(pairs)

    def completed(self) -> tuple[Circuit, dict[str, str]]:
        """The same, with a new bit for each that is left out."""
        circuit, names = self.circuit, dict(self.names)
        for k, name in enumerate(name for name in self.names if not self.names[name]):
            names[name] = f"never_written_{k}"
            circuit = circuit.declare(names[name])
        return circuit, names


def pairings(case: CircuitCase, after: Circuit) -> list[Pairing]:
    """By name if the program has every name. Otherwise each way that may be meant.

    A compiler may rename the bits, leave out those that are never written, and add its own before
    or after them. The way that pairs most written bits with written ones comes first.
    """
    ours, theirs = case.circuit.bits, after.bits
    by_name = {text_name(name, 2): name for name in theirs}
    named = {name: by_name.get(text_name(name, 2), "") for name in ours}
    if all(named.values()):
        return [Pairing(after, named)]
    sent = case.sent.bits[: len(ours) + case.unjudged]
    written, rewritten = _written(case.circuit, sent), _written(after, theirs)
    found = [named] * all(named[name] for name in written if name in named)
    ways: list[tuple[Sequence[str], Sequence[str]]] = [(sent, theirs), (ours, theirs)]
    ways += [(written, theirs), (written, rewritten)] * (len(theirs) != len(sent))
    for some, others in ways:
        if (spare := len(others) - len(some)) >= 0:
            found += (dict(zip(some, others[k:], strict=False)) for k in (0, spare))
    if not found:
        raise Failure(
            "bits",
            f"the program writes {', '.join(written)}, "
            f"and the results of the compiled one are {', '.join(theirs) or 'none'}",
        )
    found.sort(key=lambda names: sum(names.get(name) not in rewritten for name in written))
    distinct = dict.fromkeys(tuple(names.get(name, "") for name in ours) for names in found)
    return [Pairing(after, dict(zip(ours, names, strict=True))) for names in distinct]


def _written(circuit: Circuit, bits: Sequence[str]) -> list[str]:
    written = {name for op in walk(circuit.operations) for name in op.writes}
    return [name for name in bits if name in written]
