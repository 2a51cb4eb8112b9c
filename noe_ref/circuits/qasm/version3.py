"""Writes OpenQASM 3, in the forms that Qiskit's importer loads wherever there are such.

That importer tests only one bit, or one register against a number. So a test or an angle that
reads a few bits is written as nested `if` statements on them.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from noe_ref.circuits.expressions import Expression, evaluate
from noe_ref.circuits.operations import Assign, Block, For, Gate, If, Measure, Operation, While
from noe_ref.circuits.qasm import library, synthesis
from noe_ref.circuits.qasm.arithmetic import is_known
from noe_ref.circuits.qasm.expressible import operands, plain, real, refusal, registers, unused
from noe_ref.circuits.qasm.formulas import Formula
from noe_ref.circuits.qasm.values import BUILT_IN_NAMES

_TAKEN = {*library.KEYWORDS[3], *BUILT_IN_NAMES, *(library.library("stdgates.inc", 3) or ())}
_TAKEN |= {"U", "pi", "tau", "euler", "sizeof", "pragma"}
_MOST_BITS, _MOST_LINES = 8, 256  # that a tree of `if` statements may read, and may repeat
_WIDEST_MATRIX = 6


class Writer:
    """Annotations tell our reader which bits are hidden, or had a name that is not allowed."""

    def __init__(self, bits: tuple[str, ...], hidden_bits: tuple[str, ...]) -> None:
        self._hidden = set(hidden_bits)
        self._registers = registers(bits + hidden_bits, _TAKEN, r"[A-Za-z_][A-Za-z0-9_]*")
        if any(0 < len(self._hidden & {*x.bits}) < len(x.bits) for x in self._registers):
            raise refusal(3, "a register that is partly hidden", "hide all of it, or none")
        self._words: dict[tuple[str, ...], str] = {x.bits: x.name for x in self._registers}
        for x in (x for x in self._registers if not x.is_scalar):
            self._words |= {(name,): f"{x.name}[{k}]" for k, name in enumerate(x.bits)}
        self._names = {x.name for x in self._registers}
        self._qubits = unused("q", self._names)
        self._defined: dict[str, None] = {}
        self._loops = 0

    def lines(self, n_qubits: int, operations: Block) -> Iterator[str]:
        """The program."""
        body = self._block(operations)
        yield from ("OPENQASM 3.0;", 'include "stdgates.inc";')
        yield from (library.DEFINITIONS[name] for name in self._defined)
        yield f"qubit[{n_qubits}] {self._qubits};"
        for x in self._registers:
            yield from ["@noe_hidden"] * (x.bits[0] in self._hidden)
            yield from [f"@noe_name {x.stem}"] * (x.stem != x.name)
            yield f"bit{'' if x.is_scalar else f'[{len(x.bits)}]'} {x.name};"
        yield from body

    def _block(self, operations: Sequence[Operation]) -> list[str]:
        return [line for op in operations for line in self._operation(op)]

    def _operation(self, op: Operation) -> list[str]:
        lines = self._gate(op) if isinstance(op, Gate) else self._other(op)
        return lines if op.condition is None else self._if(op.condition, lines, [])

    def _other(self, op: Operation) -> list[str]:
        if isinstance(op, If):
            return self._if(op.test, self._block(op.then), self._block(op.otherwise))
        if isinstance(op, While):
            test = self._simple(op.test) or Formula(op.test, self._words).as_test()
            return _braced(f"while ({test})", self._block(op.body))
        if isinstance(op, For):
            self._loops += 1
            counter = unused(f"i{self._loops}", self._names)
            return _braced(f"for int {counter} in [0:{op.times - 1}]", self._block(op.body))
        if isinstance(op, Assign):
            return self._assignment(op)
        target = f"{self._words[op.bit,]} = measure" if isinstance(op, Measure) else "reset"
        return [f"{target} {self._qubits}[{op.qubits[0]}];"]

    def _if(self, test: Any, then: list[str], otherwise: list[str]) -> list[str]:
        if simple := self._simple(test):
            return _branches(simple, then, otherwise)
        if test.kind == "!=" and (simple := self._simple(Expression("==", *test.operands))):
            return _branches(simple, otherwise, then)
        tree = self._tree([test], lambda holds: then if holds else otherwise)
        if tree is not None and len(tree) <= len(then) + len(otherwise) + _MOST_LINES:
            return tree
        return _branches(Formula(test, self._words).as_test(), then, otherwise)

    def _simple(self, test: Any) -> str | None:
        """The test in a form that Qiskit's importer takes, if it has one."""
        if is_known(test):
            return "true" if test else "false"
        if test.kind == "bits" and len(test.bits) == 1:
            return self._words[test.bits]
        bits, number = test.equality or ((), -1)
        if bits[1:] and bits in self._words and 0 <= number < 1 << len(bits):
            return f"{self._words[bits]} == {number}"
        if len(bits) == 1 and number in (0, 1):
            return f"{self._words[bits]} == true" if number else f"!{self._words[bits]}"
        holds = [bool(x) for (x,) in _table([test], test.bits) or ()]
        if len(test.bits) == 1 and holds.count(True) == 1:
            return "!" * holds[0] + self._words[test.bits]
        if test.bits in self._words and holds.count(True) == 1:
            return f"{self._words[test.bits]} == {holds.index(True)}"
        return None

    def _tree(self, read: Sequence[Any], leaf: Callable[..., list[str]]) -> list[str] | None:
        """`leaf` of the expressions' values, under an `if` for each bit that matters."""
        bits = tuple(dict.fromkeys(name for x in read if not is_known(x) for name in x.bits))
        if (table := _table(read, bits)) is None:
            return None
        level = [leaf(*row) for row in table]
        for name in reversed(bits):
            half, word = len(level) // 2, self._words[name,]
            level = [
                off
                if on == off
                else _branches(word, on, off)
                if on
                else _branches(f"!{word}", off, [])
                for off, on in zip(level[:half], level[half:], strict=True)
            ]
        return level[0]

    def _assignment(self, op: Assign) -> list[str]:
        size, source = len(op.bits), op.value
        if isinstance(source, Expression):
            same = source.kind == "bits" and len(source.bits) == size and source.bits in self._words
            formula = Formula(source, self._words)
            text = self._words[source.bits] if same else formula.as_bits(size, size == 1)
        else:
            text = f"{int(source) % (1 << size):0{size}b}"
            text = text if size == 1 else f'"{text}"'
        if op.bits in self._words:
            return [f"{self._words[op.bits]} = {text};"]
        copy = unused("value", self._names)
        each = [f"{self._words[name,]} = {copy}[{k}];" for k, name in enumerate(op.bits)]
        return _braced("", [f"bit[{size}] {copy} = {text};", *each])

    def _gate(self, op: Gate) -> list[str]:
        if op.unitary is not None:
            if len(op.qubits) - len(op.controls) > _WIDEST_MATRIX:
                raise refusal(3, f"a unitary on over {_WIDEST_MATRIX} qubits", "use named gates")
            return self._block(list(synthesis.from_matrix(op, plain(op.unitary, 3, axes=2))))
        if Expression in map(type, op.angles):
            tree = self._tree(op.angles, lambda *angles: self._gate(op.replace(angles=angles)))
            if tree is not None and len(tree) <= _MOST_LINES:
                return tree
        if op.name == "gphase" and op.controls:  # Qiskit's importer takes no control on it
            *others, last = op.controls
            phase = op.replace(name="p", controls=tuple(others))
            flip = self._gate(Gate("x", op.qubits[-1:])) * (not last)
            return [*flip, *self._gate(phase), *flip]
        if op.name in library.DEFINITIONS:
            self._defined[op.name] = None
        call = op.name
        for on, run in itertools.groupby(op.controls[::-1]) if op.controls else ():
            call = f"{'neg' * (not on)}ctrl({len(list(run))}) @ ".replace("(1)", "") + call
        if op.angles:
            call += f"({', '.join(map(self._angle, op.angles))})"
        qubits = operands(self._qubits, op.qubits, ", ")
        return [f"{call} {qubits};" if qubits else f"{call};"]

    def _angle(self, x: Any) -> str:
        return real(x, 3) if is_known(x) else Formula(x, self._words).as_angle()


def _table(read: Sequence[Any], bits: tuple[str, ...]) -> list[list[Any]] | None:
    """The expressions' values for each number that a few bits spell, if all have values."""
    if len(bits) > _MOST_BITS:
        return None
    for number in (x for each in read for x in ([each] if is_known(each) else each.constants())):
        plain(number, 3)
    memories = ({x: n >> k & 1 for k, x in enumerate(bits)} for n in range(1 << len(bits)))
    try:
        return [[evaluate(x, memory) for x in read] for memory in memories]
    except ValueError:
        return None


def _braced(head: str, lines: list[str]) -> list[str]:
    return [f"{head} {{".lstrip(), *["  " + line for line in lines], "}"]


def _branches(test: str, then: list[str], otherwise: list[str]) -> list[str]:
    if len(then) == 1 and not otherwise and not then[0].startswith("if"):
        return [f"if ({test}) {then[0]}"]
    first = _braced(f"if ({test})", then)
    return first[:-1] + _braced("} else", otherwise) if otherwise else first
