"""Names, types, indices and expressions."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from openqasm3 import ast

from noe_ref.circuits.builder import QUBITS
from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operators import DIGITS
from noe_ref.circuits.qasm import arithmetic, references, values
from noe_ref.circuits.qasm.arithmetic import calculate, is_known, negation, truth
from noe_ref.circuits.qasm.machine import Content, Machine, Variable
from noe_ref.circuits.qasm.parsing import descendants
from noe_ref.circuits.qasm.references import Array, Choice, Qubits, Thing, mapped
from noe_ref.circuits.qasm.source import Place
from noe_ref.circuits.qasm.values import BOOL, COMPLEX, DURATION, FLOAT, INT, Type, Value

_CONSTANTS = {"pi": math.pi, "π": math.pi}
_NEW_CONSTANTS = {"tau": math.tau, "τ": math.tau, "euler": math.e, "ℇ": math.e}
_SECONDS = {"dt": math.nan, "ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_SIZED = {ast.BitType: "bit", ast.IntType: "int", ast.UintType: "uint", ast.AngleType: "angle"}
_UNSIZED = {ast.BoolType: BOOL, ast.FloatType: FLOAT, ast.ComplexType: COMPLEX}


class MisfitError(ValueError):
    """Qubits or bits do not suit an operation. With other indices they might."""


class Evaluator(ABC):
    """The names in scope, and what expressions of them mean."""

    def __init__(self, version: int) -> None:
        self.version, self.machine = version, Machine()
        constants = _CONSTANTS | (_NEW_CONSTANTS if version == 3 else {})
        self.globals: dict[str, Any] = {name: Value(FLOAT, x) for name, x in constants.items()}
        self.scopes = [self.globals]  # in a gate or subroutine, without `globals`
        self.qubit_names: list[str] = []
        self.origin = self.place = Place("", 1)  # the top-level statement, and the one within it
        self.changers: set[str] = set()  # the subroutines that take a mutable array
        self._literal = INT  # version 2's angles have no integers
        self._owned: list[Variable] = []

    @abstractmethod
    def call(self, node: ast.FunctionCall) -> Value | None:
        """What a function or subroutine returns."""

    @abstractmethod
    def execute(self, node: ast.Statement) -> None:
        """Carry out a statement."""

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Names that are declared within last only so long."""
        outer = self.scopes, self._owned
        self.scopes, self._owned = [*self.scopes, {}], []
        try:
            yield
        finally:
            for variable in self._owned:
                self.machine.set(variable, Content.OUT_OF_SCOPE)
            self.scopes, self._owned = outer

    def block(self, statements: Sequence[ast.Statement]) -> None:
        """Carry out statements in a scope of their own."""
        if len(statements) == 1 and type(statements[0]) is ast.QuantumGate:  # it declares nothing
            self.machine.guarded(partial(self.execute, statements[0]))
            return
        with self.scope():
            self.machine.in_turn(partial(self.execute, node) for node in statements)

    def bind(self, name: str, thing: Thing | None) -> None:
        """Declare a name in the innermost scope."""
        if name in self.scopes[-1]:
            raise ValueError(f"{name!r} is already declared")
        self.scopes[-1][name] = thing

    def variable(self, name: str, kind: Type) -> Variable:
        """A variable that is 0, and lasts as long as the innermost scope."""
        self.machine.spend(1)
        self._owned.append(variable := Variable(name, kind))
        self.machine.set(variable, 0 if kind.is_pattern else 0j if kind == COMPLEX else 0.0)
        return variable

    def lookup(self, name: str) -> Thing:
        """What a name refers to."""
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        if name[0] == "$":
            return self._physical(int(name[1:]))
        if name not in self.globals:
            raise ValueError(f"{name!r} is not declared")
        if not isinstance(self.globals[name], Value):
            raise ValueError(
                f"{name!r} is global and not const, so a gate or subroutine cannot see it; "
                "pass it as an argument"
            )
        return self.globals[name]

    def type_of(self, node: Any) -> Type:
        """A scalar type."""
        if type(node) not in _SIZED:
            return _UNSIZED.get(type(node), DURATION)
        width = None if node.size is None else self.size(node.size)
        DIGITS.check(width or 0, "this register", "use a smaller one")
        return Type(_SIZED[type(node)], width)

    def size(self, node: ast.Expression, what: str = "a size", least: int = 1) -> int:
        """An integer that must be known before the program runs."""
        size = values.integer(self.value(node), what)
        if not is_known(size):
            raise ValueError(f"{what} cannot depend on measurements")
        if size < least:
            raise ValueError(f"{what} must be at least {least}, but is {size}")
        return int(size)

    def angle(self, node: ast.Expression) -> Any:
        """The argument of a gate."""
        if type(node) is ast.FloatLiteral and node.value and math.isfinite(node.value):
            self.machine.spend(1)
            return node.value
        self._literal = FLOAT if self.version == 2 else INT
        x = values.real(self.value(node))
        self._literal = INT
        return x

    def angles(self, nodes: Sequence[ast.Expression]) -> tuple[Any, ...]:
        """The arguments of a gate, from left to right."""
        if not self.changers:
            return tuple([self.angle(x) for x in nodes])
        return tuple(
            self.kept(Value(FLOAT, self.angle(x)), nodes[k + 1 :]).x for k, x in enumerate(nodes)
        )

    def test(self, node: ast.Expression) -> Any:
        """The condition of an `if` or a `while`."""
        return values.condition(self.value(node))

    def value(self, node: Any) -> Value:
        """The classical value of an expression."""
        thing = self.thing(node)
        return thing if type(thing) is Value else self.read(thing)

    def kept(self, thing: Any, later: Any) -> Any:
        """The same thing, whatever the subroutines in the expressions `later` then change."""
        calls = descendants(later, ast.FunctionCall)
        if not self.changers or not any(call.name.name in self.changers for call in calls):
            return thing
        if isinstance(thing, Value):
            return self.machine.frozen(thing)
        return references.frozen(self.machine, thing)

    def read(self, thing: Thing) -> Value:
        """The classical value of a thing."""
        return references.value_of(self.machine, thing, self.place.line)

    def thing(self, node: Any) -> Thing:
        """What an expression refers to, or else its value."""
        self.machine.spend(1)
        match node:
            case ast.Identifier():
                return self.lookup(node.name)
            case ast.IntegerLiteral():
                return Value(self._literal, node.value)
            case ast.FloatLiteral():
                return Value(FLOAT, calculate("+", node.value, 0.0))  # which refuses 1e999
            case ast.IndexedIdentifier():
                thing = self.lookup(node.name.name)
                for index in node.indices:
                    thing = self._indexed(thing, index)
                return thing
            case ast.IndexExpression():
                return self._indexed(self.thing(node.collection), node.index)
            case ast.BinaryExpression():
                return self._binary(node)
            case ast.UnaryExpression():
                return values.unary(node.op.name, self.value(node.expression))
            case ast.Cast() if not isinstance(node.type, ast.ArrayType):
                return values.cast(self.value(node.argument), self.type_of(node.type))
            case ast.FunctionCall():
                if (result := self.call(node)) is None:
                    raise ValueError(f"{node.name.name} returns no value")
                return result
            case ast.Concatenation():
                joined = mapped(references.concatenated, self.thing(node.lhs), self.thing(node.rhs))
                self.machine.spend(len(getattr(joined, "items", ())))
                return joined
            case ast.ArrayLiteral():
                return Array([self.thing(x) for x in node.values])
            case ast.SizeOf():
                array: Any = self.thing(node.target)
                for _ in range(0 if node.index is None else self.size(node.index, "an axis", 0)):
                    array = references.member(array, 0) if references.length(array) else array
                return Value(Type("uint"), references.length(array))
        return _literal(node)

    def each_case(self, things: Sequence[Any], effect: Callable[..., Any]) -> None:
        """`effect(*things)`, under a condition for each option of those that are choices."""
        if Choice not in map(type, things):
            self.machine.guarded(partial(effect, *things))
            return
        k = next(k for k, thing in enumerate(things) if isinstance(thing, Choice))
        selector = self.machine.frozen(Value(INT, things[k].selector)).x
        if not arithmetic.is_total(things[k].selector):
            self.machine.guarded(partial(self.machine.evaluate, selector == len(things[k].options)))
        for position, option in enumerate(things[k].options):
            chosen = [*things[:k], option, *things[k + 1 :]]
            self.machine.branch(selector == position, partial(self._case, chosen, effect))

    def _case(self, things: Sequence[Any], effect: Callable[..., Any]) -> None:
        """A case that is invalid is a fault only if it can occur, which the engine finds out."""
        self.machine.spend(8)
        try:
            if any(thing is None for thing in things):
                raise MisfitError
            self.machine.accept(self.machine.draft(partial(self.each_case, things, effect)))
        except MisfitError:
            self.machine.evaluate(Expression("invalid", self.place.line))

    def _physical(self, number: int) -> Qubits:
        if self.qubit_names and self.qubit_names[0] != "$0":
            raise ValueError("a program cannot have both declared and physical qubits")
        QUBITS.check(number + 1, "this program", "use lower numbers")
        self.qubit_names += [f"${k}" for k in range(len(self.qubit_names), number + 1)]
        return Qubits((number,), True)

    def _binary(self, node: Any) -> Value:
        chain = []  # a long sum leans to the left, and needs no recursion
        while isinstance(node, ast.BinaryExpression):
            chain.append(node)
            node = node.lhs
        result = self.value(node)
        for link in reversed(chain):
            if self.version == 2 and result.type.kind == "bit":  # pytket computes in whole words
                result = Value(INT, result.x)
            if (op := link.op.name) in ("&&", "||"):
                result = self._logical(op == "&&", result, link.rhs)
            else:
                left = self.kept(result, link.rhs)
                result = values.binary(op, left, self.value(link.rhs))
            # Bounds and copies take time in proportion to an expression's or a number's size.
            self.machine.spend(2 + arithmetic.weight(result.x))
        return result

    def _logical(self, conjunction: bool, left: Value, right: ast.Expression) -> Value:
        """The right side counts, and its subroutines run, only where the left is not enough."""
        first = truth(values.condition(left))
        if is_known(first):
            return Value(BOOL, truth(self.test(right)) if first == conjunction else first)
        draft = self.machine.nested(lambda: truth(self.test(right)))
        if draft.operations or draft.changes:
            first = self.machine.frozen(Value(BOOL, first)).x
            needed = first if conjunction else negation(first)
            self.machine.join(needed, draft)
        combine = arithmetic.both if conjunction else arithmetic.either
        return Value(BOOL, combine(first, draft.result))

    def _indexed(self, thing: Any, index: Any) -> Thing:
        """Commas in an index go through the axes of an array."""
        axes = [index] if isinstance(index, ast.DiscreteSet) else index
        if len(axes) == 1 and type(axes[0]) is ast.IntegerLiteral and type(thing) is not Choice:
            self.machine.spend(2)  # q[0], which is nearly every operand of a long program
            position: Any = self._position(axes[0].value, references.length(thing))
            return references.member(thing, position)
        if self.version == 2:
            raise ValueError("in version 2 an index must be a plain number from 0 up")
        evaluated = [(type(axis), self._index_parts(axis)) for axis in axes]
        found = mapped(partial(self._along, evaluated), thing)
        if found is None:
            raise ValueError("this index selects nothing")
        return found

    def _index_parts(self, axis: Any) -> list[Any]:
        nodes: Sequence[Any] = axis.values if isinstance(axis, ast.DiscreteSet) else [axis]
        if isinstance(axis, ast.RangeDefinition):
            nodes = [axis.start, axis.end, axis.step]
        return [None if x is None else values.integer(self.value(x), "an index") for x in nodes]

    def _along(self, axes: list[tuple[type, list[Any]]], thing: Any) -> Any:
        if not axes:
            return thing
        self.machine.spend(1)
        (form, parts), n, later = axes[0], references.length(thing), partial(self._along, axes[1:])
        if axes[1:] and not isinstance(thing, Array):
            raise ValueError(f"{references.describe(thing)} takes one index, or a set in braces")
        if form not in (ast.RangeDefinition, ast.DiscreteSet):
            return mapped(lambda k: later(references.member(thing, k)), self._position(parts[0], n))

        def some(*positions: Any) -> Any:
            chosen = positions if form is ast.DiscreteSet else _span(n, parts[2], *positions)
            self.machine.spend(1 + len(chosen))
            if not chosen:
                return None
            part: Any = references.members(thing, chosen)
            return Array([later(x) for x in part.items]) if axes[1:] else part

        given = parts if form is ast.DiscreteSet else parts[:2]
        return mapped(some, *(None if x is None else self._position(x, n) for x in given))

    def _position(self, index: Any, n: int) -> int | Choice:
        """From 0 to n - 1. A negative index counts from the end."""
        if is_known(index):
            if not -n <= index < n:
                raise ValueError(f"the index {index} is out of range: there are {n} members")
            return index % n
        self.machine.spend(n)
        if not arithmetic.lies_in(index, 0, n - 1):
            valid = calculate("&", index >= -n, index < n)
            index = arithmetic.where(valid, index % n, Expression("invalid", self.place.line))
        span = arithmetic.bounds(index)
        return Choice(index, range(min(n, span[1] + 1) if span else n))


def _span(n: int, step: Any, start: int | None, end: int | None) -> range:
    """A range includes its end."""
    step = 1 if step is None else step
    if not is_known(step) or step == 0:
        raise ValueError("the step of a slice cannot be 0, or depend on measurements")
    first, last = (0, n - 1) if step > 0 else (n - 1, 0)
    stop = (last if end is None else end) + (1 if step > 0 else -1)
    return range(first if start is None else start, stop, step)


def _literal(node: Any) -> Value:
    match node:
        case ast.BooleanLiteral():
            return Value(BOOL, int(node.value))
        case ast.BitstringLiteral():
            return Value(Type("bit", node.width), node.value)
        case ast.ImaginaryLiteral():
            return Value(COMPLEX, node.value * 1j)
        case ast.DurationLiteral():
            return Value(DURATION, node.value * _SECONDS[node.unit.name])
        case ast.DurationOf():
            return Value(DURATION, math.nan)
        case ast.Cast():
            raise ValueError("nothing can be cast to an array")
    raise ValueError("only measure gives a value from qubits; call a subroutine as name(arguments)")
