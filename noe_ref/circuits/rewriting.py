"""Operations from operations: other angles or bits, inverses, controls and basic gates."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Assign, Block, For, Gate, If, Measure, Operation, walk
from noe_ref.core.autodiff import Array, anp, dagger, traced

_TO_Z = {"X": ("h",), "Y": ("sdg", "h"), "Z": ()}
_INVERSES = {"s": "sdg", "sdg": "s", "t": "tdg", "tdg": "t", "sx": "sxdg", "sxdg": "sx"}


def angles_of(operations: Iterable[Operation]) -> list[Any]:
    """Every angle as written, apart from those that depend on bits."""
    return [x for op in walk(operations) for x in op.angles if type(x) is not Expression]


def with_angles(operations: Block, angles: Array) -> Block:
    """The operations with `angles[..., k]` for the k-th of `angles_of`."""
    plain = not traced(angles) and angles.ndim == 1
    each = iter(angles.tolist() if plain else anp.moveaxis(angles, -1, 0))

    def replaced(block: Block) -> Iterator[Operation]:
        for op in block:
            new = tuple([x if type(x) is Expression else next(each) for x in op.angles])
            yield op.replace(angles=new) if new else op.with_blocks(replaced)

    return tuple(replaced(operations))


def renamed(operations: Iterable[Operation], names: Mapping[str, str]) -> Iterator[Operation]:
    """The operations on other bits. A name that is not in `names` stays."""

    def rename(x: Any) -> Any:
        return x.renamed(names) if isinstance(x, Expression) else x

    for op in operations:
        changes: dict[str, Any] = {}
        for name in ("condition", "test", "value"):
            if isinstance(x := getattr(op, name), Expression):
                changes[name] = x.renamed(names)
        if Expression in map(type, op.angles):
            changes["angles"] = tuple(map(rename, op.angles))
        if isinstance(op, Measure):
            changes["bit"] = names.get(op.bit, op.bit)
        if isinstance(op, Assign):
            changes["bits"] = tuple(names.get(name, name) for name in op.bits)
        op = op.replace(**changes) if changes else op
        yield op.with_blocks(lambda block: renamed(block, names)) if op.blocks else op


def require_gates(operations: Iterable[Operation], purpose: str) -> None:
    """Raise unless the operations are gates, which may stand in an `if_` or a `for_`."""
    for op in walk(operations):
        if not isinstance(op, Gate | If | For):
            raise ValueError(f"{purpose} needs a circuit of gates alone, but this has {op.name}")


def inverse(operations: Sequence[Operation]) -> Iterator[Operation]:
    """Gates that undo the given gates, global phase included."""
    for op in reversed(operations):
        if not isinstance(op, Gate):
            yield op.with_blocks(inverse)
        elif op.unitary is not None:
            yield op.replace(unitary=dagger(op.unitary))
        elif not op.angles and op.name not in _INVERSES:
            yield op
        else:
            angles = [-x for x in op.angles]
            angles[1:3] = angles[2:0:-1]  # U(θ, φ, λ)† = U(-θ, -λ, -φ)
            yield op.replace(name=_INVERSES.get(op.name, op.name), angles=tuple(angles))


def controlled(operations: Iterable[Operation], controls: Mapping[int, int]) -> Iterator[Operation]:
    """The gates, acting only where each qubit in `controls` has the value that it gives."""
    for op in operations:
        if isinstance(op, Gate):
            values = (*controls.values(), *op.controls)
            yield op.replace(qubits=(*controls, *op.qubits), controls=values)
        else:
            yield op.with_blocks(lambda block: controlled(block, controls))


def decomposed(operations: Iterable[Operation], spare: int) -> Iterator[Operation]:
    """The operations without measure_pauli, swap or two-qubit rotations. `spare` is in |0>."""
    for op in operations:
        if isinstance(op, Measure) and op.name == "measure_pauli":
            qubits = op.qubits or (spare,)
            before = _onto_last(qubits, op.letters or "Z") + [Gate("x", qubits[-1:])] * (
                op.sign < 0
            )
            middle = op.replace(name="measure", qubits=qubits[-1:], letters="Z", sign=1)
            yield from (*before, middle, *inverse(before))
        elif isinstance(op, Gate) and op.name in ("swap", "rxx", "ryy", "rzz"):
            *controls, a, b = op.qubits
            if op.name == "swap":
                pairs = (a, b), (b, a), (a, b)
                yield from (op.replace(name="cx", qubits=(*controls, *pair)) for pair in pairs)
                continue
            if op.name == "rxx":
                before, turn = [Gate("cx", (a, b))], op.replace(name="rx", qubits=(*controls, a))
            else:
                before = _onto_last((a, b), op.name[1:].upper())
                turn = op.replace(name="rz", qubits=(*controls, b))
            yield from (*before, turn, *inverse(before))
        else:
            yield op.with_blocks(lambda block: decomposed(block, spare)) if op.blocks else op


def _onto_last(qubits: tuple[int, ...], letters: str) -> list[Gate]:
    """Gates that turn a Pauli string into Z on its last qubit: a change of basis, and a parity."""
    turns = [Gate(name, (q,)) for q, x in zip(qubits, letters, strict=True) for name in _TO_Z[x]]
    return turns + [Gate("cx", (q, qubits[-1])) for q in qubits[:-1]]
