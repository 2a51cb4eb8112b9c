"""Writes OpenQASM 2, in the gates of the original qelib1.inc, which every reader has."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from noe_ref.circuits.builder import OPERATIONS
from noe_ref.circuits.expressions import Expression, evaluate
from noe_ref.circuits.gates import WIDTHS
from noe_ref.circuits.operations import (
    Assign,
    Block,
    For,
    Gate,
    If,
    Measure,
    Operation,
    While,
    walk,
)
from noe_ref.circuits.qasm import library, synthesis
from noe_ref.circuits.qasm.expressible import (
    Register,
    operands,
    plain,
    real,
    refusal,
    registers,
    unused,
)

_FUNCTIONS = ("pi", "sin", "cos", "tan", "exp", "ln", "sqrt", "opaque")
_TAKEN = {*library.KEYWORDS[2], *_FUNCTIONS, *(library.library("qelib1.inc", 2) or ())}
_WIDEST_TEST = 8  # bits of a register whose values are tried one by one
_MOST_CONTROLS = 8

#: Tests that an operation stands under, and whether each must hold.
Tests = tuple[tuple[Any, bool], ...]


class Writer:
    """Each bit is in a register, as `if` reads only whole ones."""

    def __init__(self, bits: tuple[str, ...]) -> None:
        self._registers = registers(bits, _TAKEN, r"[a-z][A-Za-z0-9_]*")
        self._places = {b: (x, k) for x in self._registers for k, b in enumerate(x.bits)}
        self._qubits = unused("q", {x.name for x in self._registers})

    def lines(self, n_qubits: int, operations: Block) -> Iterator[str]:
        """The program."""
        yield from ("OPENQASM 2.0;", 'include "qelib1.inc";', f"qreg {self._qubits}[{n_qubits}];")
        yield from (f"creg {x.name}[{len(x.bits)}];" for x in self._registers)
        if _length(operations) > OPERATIONS.most:
            raise refusal(2, f"for_ loops of over {OPERATIONS.most:,} operations when written out")
        yield from self._block(operations, ())

    def _block(self, operations: Iterable[Operation], tests: Tests) -> list[str]:
        lines: list[str] = []
        for op in operations:
            if isinstance(op, (While, Assign)):
                raise refusal(2, op.name)
            if isinstance(op, For):
                once = self._block(op.body, tests) if op.times else []
                lines += once * (op.times if once else 0)
            elif isinstance(op, If):
                _require_steady(op)
                lines += self._block(op.then, (*tests, (op.test, True)))
                lines += self._block(op.otherwise, (*tests, (op.test, False)))
            elif op.condition is not None:
                lines += self._conditioned(op, (*tests, (op.condition, True)))
            elif tests or Expression in map(type, op.angles):
                lines += self._conditioned(op, tests)
            else:
                lines += self._statements(op)
        return lines

    def _conditioned(self, op: Operation, tests: Tests) -> list[str]:
        """The operation once for each value of a register at which it acts."""
        read = [x for x in (*[x for x, _ in tests], *op.angles) if isinstance(x, Expression)]
        tested = {self._places[name][0] for x in read for name in x.bits}
        if len(tested) > 1:
            raise refusal(2, f"{op.name} that depends on more than one register")
        register = tested.pop() if tested else Register("", (), "")
        cases = []
        for number in _candidates(register, tests):
            memory = {name: number >> k & 1 for k, name in enumerate(register.bits)}
            if all(bool(evaluate(test, memory)) == wanted for test, wanted in tests):
                angles = tuple([evaluate(x, memory) for x in op.angles])
                varies = Expression in map(type, op.angles)
                cases.append((number, op.replace(angles=angles) if varies else op))
        if len(cases) > 1 and not set(op.writes).isdisjoint(register.bits):
            raise refusal(2, "this condition on the register that its measurement writes")
        prefix = f"if({register.name}=={{}}) " if register.bits else ""
        return [prefix.format(k) + line for k, case in cases for line in self._statements(case)]

    def _statements(self, op: Operation) -> list[str]:
        if isinstance(op, Measure):
            register, k = self._places[op.bit]
            return [f"measure {self._operands(op)} -> {register.name}[{k}];"]
        if not isinstance(op, Gate):
            return [f"reset {self._operands(op)};"]
        if op.name in synthesis.QELIB1 and not op.controls:
            return [self._call(op)]
        if op.name == "unitary":
            raise refusal(2, "unitary, a gate given by its matrix", "use named gates, or version=3")
        if len(op.qubits) - WIDTHS[op.name.lstrip("c")] > _MOST_CONTROLS:
            raise refusal(2, f"more than {_MOST_CONTROLS} controls in a text of any sensible size")
        for angle in op.angles:
            plain(angle, 2)
        return list(map(self._call, synthesis.in_qelib1(op)))

    def _call(self, gate: Gate) -> str:
        angles = f"({','.join([real(x, 2) for x in gate.angles])})" if gate.angles else ""
        return f"{synthesis.QELIB1[gate.name]}{angles} {self._operands(gate)};"

    def _operands(self, op: Operation) -> str:
        return operands(self._qubits, op.qubits, ",")


def _length(operations: Block) -> int:
    flows = [op for op in operations if isinstance(op, (For, If, While))]
    inner = sum(getattr(op, "times", 1) * sum(map(_length, op.blocks)) for op in flows)
    return len(operations) - len(flows) + inner


def _require_steady(op: If) -> None:
    """Each statement will read the test again, so only the last may change it."""
    tested = {name for x in op.expressions() for name in x.bits}
    inner = list(walk(itertools.chain(*op.blocks)))
    repeats = any(isinstance(x, For) and x.times > 1 for x in inner)
    if any(tested.intersection(x.writes) for x in (inner if repeats else inner[:-1])):
        raise refusal(2, "an if_ whose block changes the bits that it tests")


def _candidates(register: Register, tests: Tests) -> Iterable[int]:
    """The register's values at which the tests may hold."""
    for test, wanted in tests:
        bits, number = (test.equality if isinstance(test, Expression) else None) or (None, 0)
        if wanted and bits == register.bits:
            return [number] * (0 <= number < 1 << len(register.bits))
    if len(register.bits) > _WIDEST_TEST:
        raise refusal(2, f"a test of the wide register {register.stem} other than == of it all")
    return range(1 << len(register.bits))
