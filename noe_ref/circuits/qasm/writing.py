"""From a circuit to OpenQASM text."""

from collections.abc import Iterable, Iterator

from noe_ref.circuits import rewriting
from noe_ref.circuits.builder import Builder
from noe_ref.circuits.operations import Gate, Operation, walk
from noe_ref.circuits.qasm import version2, version3
from noe_ref.circuits.qasm.expressible import InexpressibleError, refusal, require_ideal

__all__ = ["InexpressibleError", "write"]


def write(circuit: Builder, version: int) -> str:
    """The circuit as a program of version 2 or 3.

    >>> write(Builder(1).measure(0, "flag").x(0, when="flag"), 3).splitlines()[2:]
    ['qubit[1] q;', 'bit flag;', 'flag = measure q[0];', 'if (flag) x q[0];']
    """
    if type(version) is not int or version not in (2, 3):
        raise ValueError(f"version must be 2 or 3, got {version!r:.40}")
    written = circuit.operations
    others = [op for op in walk(written) if not isinstance(op, Gate)]
    for op in others:
        require_ideal(op, version)
    paulis = [op for op in others if op.name == "measure_pauli"]
    spare = circuit.n_qubits  # a string of I's alone is measured on a qubit of its own
    if version == 2:
        if circuit.hidden_bits:
            raise refusal(2, f"hidden bits, such as {circuit.hidden_bits[0]}")
        operations = tuple(rewriting.decomposed(written, spare))
        lines = version2.Writer(circuit.bits).lines
    else:
        operations = tuple(_measuring_z(written, spare)) if paulis else written
        lines = version3.Writer(circuit.bits, circuit.hidden_bits).lines
    return "\n".join([*lines(spare + any(not op.qubits for op in paulis), operations), ""])


def _measuring_z(operations: Iterable[Operation], spare: int) -> Iterator[Operation]:
    for op in operations:
        if op.name == "measure_pauli":
            yield from rewriting.decomposed([op], spare)
        else:
            yield op.with_blocks(lambda block: _measuring_z(block, spare))
