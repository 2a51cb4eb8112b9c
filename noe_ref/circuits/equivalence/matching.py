"""Which bits and qubits of one circuit stand for which of another."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.operations import Operation, Qubits
from noe_ref.circuits.validity import index

#: For each qubit of the first circuit, that of the second.
QubitMap: TypeAlias = Sequence[int] | Mapping[int, int]
#: Bits or registers of both circuits, or the second circuit's name for each of the first's.
BitMap: TypeAlias = str | Sequence[str | int] | Mapping[str, str] | Mapping[int, int]


class Side(NamedTuple):
    """A circuit with what is compared of it, listed in the same order as for the other."""

    circuit: Circuit
    bits: tuple[str, ...]
    inputs: Qubits = ()
    outputs: Qubits = ()

    def between(
        self,
        before: Iterable[Operation],
        after: Iterable[Operation] = (),
        more_qubits: int = 0,
        more_bits: Sequence[str] = (),
    ) -> Circuit:
        """The circuit inside a longer one, whose result is the compared bits and `more_bits`."""
        c, shown = self.circuit, set(self.bits)
        hidden = [name for name in c.bits + c.hidden_bits if name not in shown]
        operations = (*before, *c.operations, *after)
        return Circuit(c.n_qubits + more_qubits, operations, (*self.bits, *more_bits), hidden)


def matched_bits(
    a: Circuit, b: Circuit, bits: BitMap | None
) -> tuple[tuple[str, ...], tuple[str, ...], str]:
    """The bits of `a`, their partners in `b`, and how those were found."""
    if bits is not None:
        given: Any = (
            (list(bits), list(bits.values())) if isinstance(bits, Mapping) else (bits, bits)
        )
        first, second = tuple(a.named_bits(given[0])), tuple(b.named_bits(given[1]))
        if len(first) != len(second):
            raise ValueError(
                f"bits pairs {_listed(first)} with {_listed(second)}; registers must have one size"
            )
        return first, second, "as given"
    if a.bits == b.bits:
        return a.bits, b.bits, "by name"
    ours, theirs = _shown(a, b), _shown(b, a)
    if a.bits and b.bits and not ours and not theirs:
        problem = "the results of each are working memory in the other"
    elif ours.keys() == theirs.keys():
        return tuple(ours.values()), tuple(theirs[name] for name in ours), "by name"
    elif len(a.bits) != len(b.bits):
        problem = "their numbers differ"
    elif moved := [x for x, y in zip(_names(a), _names(b), strict=True) if x != y and x in theirs]:
        problem = f"their names differ, yet {moved[0]} is in both, at different positions"
    else:
        return a.bits, b.bits, "by position"
    raise ValueError(
        f"cannot match the bits {_listed(a.bits)} with {_listed(b.bits)}: {problem}; say which to "
        "compare, with bits={'first name': 'second name', ...} (--bits FIRST=SECOND in a command)"
    )


def _names(circuit: Circuit, hidden: bool = False) -> dict[str, str]:
    """Each bit, under its register's name if it is alone there, as OpenQASM 2 writes a bit."""
    known = set(circuit.bits + circuit.hidden_bits)
    return {
        name[:-3] if name.endswith("[0]") and f"{name[:-3]}[1]" not in known else name: name
        for name in (circuit.hidden_bits if hidden else circuit.bits)
    }


def _shown(circuit: Circuit, other: Circuit) -> dict[str, str]:
    """`_names`, without the bits that are only working memory in the other circuit."""
    working = _names(other, hidden=True)
    return {short: name for short, name in _names(circuit).items() if short not in working}


def _listed(bits: Sequence[str]) -> str:
    return f"({', '.join(bits[:8])}{', ...' * (len(bits) > 8)})"


def matched_qubits(
    a: Circuit, b: Circuit, qubits: QubitMap | None, final_qubits: QubitMap | None
) -> tuple[dict[int, int], dict[int, int]]:
    """The maps at the start and at the end, without the qubits that both circuits leave alone."""
    used_a, used_b = ({q for op in c.operations for q in op.qubits} for c in (a, b))
    if qubits is None and max(used_a, default=0) >= b.n_qubits:
        raise ValueError(
            f"the first circuit uses qubit {max(used_a)}, and the second has {b.n_qubits}; put the "
            "circuit with spare qubits second, or say which to compare with qubits={0: 0, ...}"
        )
    same = {q: q for q in range(min(a.n_qubits, b.n_qubits))}
    start = same if qubits is None else _qubit_map(qubits, "qubits", a, b)
    end = start if final_qubits is None else _qubit_map(final_qubits, "final_qubits", a, b)
    idle = {q for q, p in start.items() if q not in used_a and p not in used_b and end.get(q) == p}
    return (
        {q: p for q, p in start.items() if q not in idle},
        {q: p for q, p in end.items() if q not in idle},
    )


def _qubit_map(given: QubitMap, name: str, a: Circuit, b: Circuit) -> dict[int, int]:
    if not isinstance(given, Mapping):
        if not isinstance(given, Iterable) or isinstance(given, str | set | frozenset):
            raise TypeError(f"{name} must be a list or a dict of qubits, got {given!r:.60}")
        if len(listed := list(given)) < a.n_qubits:
            raise ValueError(
                f"{name} must place each of the first circuit's {a.n_qubits} qubits, got "
                f"{len(listed)}; to leave some out, give a dict"
            )
        given = dict(enumerate(listed[: a.n_qubits]))  # a layout may go on to the spare qubits
    found = {
        index(q, f"a key of {name}", a.n_qubits): index(p, f"an entry of {name}", b.n_qubits)
        for q, p in given.items()
    }
    if len(set(found.values())) < len(found):
        raise ValueError(f"{name} must give each qubit a place of its own, got {found!s:.200}")
    return dict(sorted(found.items()))
