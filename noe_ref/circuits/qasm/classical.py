"""Assignments, branches, loops and subroutines."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

from openqasm3 import ast

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Assign
from noe_ref.circuits.qasm import arithmetic, references, values
from noe_ref.circuits.qasm.arithmetic import calculate, is_known, negation
from noe_ref.circuits.qasm.evaluation import MisfitError
from noe_ref.circuits.qasm.machine import Action, Draft, Variable
from noe_ref.circuits.qasm.parsing import descendants
from noe_ref.circuits.qasm.quantum import Definition, QuantumStatements
from noe_ref.circuits.qasm.references import Array, Qubits, Thing, describe
from noe_ref.circuits.qasm.values import BOOL, INT, Type, Value

_RESULT = "return"  # a subroutine's scope holds its result under this reserved word

_EXITS = ast.BreakStatement | ast.ReturnStatement | ast.EndStatement
_SAMPLE = 1000  # rounds, after which the cost of a whole loop is foreseen


class ClassicalStatements(QuantumStatements):
    """Runs what is known beforehand, and turns the rest into operations on bits."""

    def assign(self, target: Thing, node: Any) -> None:
        """Give a variable, some bits or an array the value of an expression or a measurement."""
        if not isinstance(node, ast.QuantumMeasurement):
            self.store(target, self.thing(node))
        elif isinstance(target, Variable) and not target.type.width and target.type.kind != "bit":
            self.store(target, self.measured_value(node))
        else:
            self.measure(self.measured_qubits(node), target)

    def update(self, node: ast.ClassicalAssignment) -> None:
        """`=`, or an operator such as `+=`."""
        target, source = self.thing(node.lvalue), self.thing(node.rvalue)
        if operator := node.op.name[:-1]:
            source = values.binary(operator, self.read(target), self.read(source))
            self.machine.spend(arithmetic.weight(source.x))
        self.store(target, source)

    def store(self, target: Thing, source: Thing) -> None:
        """Copy a value or an array."""
        if isinstance(references.example(target), Array):
            self.each_case([target, source], lambda a, b: self._copy(a, self._snapshot(b)))
        else:
            self.each_case([target], partial(self._store_value, v=self.read(source)))

    def _store_value(self, target: Any, v: Value) -> None:
        if isinstance(target, Value):
            raise ValueError("a constant, or a readonly array, cannot be changed")
        if isinstance(target, Variable):
            self._require_width(target.type, v)
            self.machine.write(target, v)
            return
        bits = references.as_bits(target)
        self._require_width(kind := Type("bit", len(bits.items)), v)
        self.machine.spend(len(bits.items))
        number = values.converted(v, kind)
        if not references.write_known_bits(self.machine, bits, number):
            self.machine.emit(Assign(references.bits_to_overwrite(self.machine, bits), number))

    def _require_width(self, to: Type, v: Value) -> None:
        if self.version == 3 and to.kind == v.type.kind == "bit" and to.size != v.type.size:
            raise MisfitError(
                f"{v.type.spoken} does not fit {to.spoken}; give as many bits, or a slice"
            )

    def _snapshot(self, thing: Any) -> Any:
        if isinstance(thing, Array):
            return Array([self._snapshot(x) for x in thing.items])
        if isinstance(references.example(thing), Array):
            return references.frozen(self.machine, references.mapped(self._snapshot, thing))
        self.machine.spend(1)
        return self.machine.frozen(self.read(thing))

    def _copy(self, target: Any, source: Any) -> None:
        shapes = [len(x.items) if isinstance(x, Array) else None for x in (target, source)]
        if shapes[0] != shapes[1]:
            raise MisfitError("the two sides of this assignment differ in shape")
        if not isinstance(target, Array):
            self._store_value(target, source)
            return
        for pair in zip(target.items, source.items, strict=True):
            self.each_case(pair, self._copy)

    def branch(self, node: ast.BranchingStatement) -> None:
        """`if` and `else`."""
        then, otherwise = partial(self.block, node.if_block), partial(self.block, node.else_block)
        self.machine.branch(self.test(node.condition), then, otherwise if node.else_block else None)

    def switch(self, node: ast.SwitchStatement) -> None:
        """An `if` for each case, on a copy of the target."""
        target = self.machine.frozen(self.value(node.target))
        number, seen, tests = values.integer(target, "the target of a switch"), set(), []
        for labels, _ in node.cases:
            matches = []
            for label in (values.integer(self.value(x), "a case") for x in labels):
                if not is_known(label) or label in seen:
                    raise ValueError("the cases of a switch must be different constants")
                seen.add(label)
                matches.append(calculate("==", number, label))
            tests.append(reduce(arithmetic.either, matches))
        for test, (_, body) in zip(tests, node.cases, strict=True):
            self.machine.branch(test, partial(self.block, body.statements))
        if node.default is not None:
            unmatched = negation(reduce(arithmetic.either, tests, 0))
            self.machine.branch(unmatched, partial(self.block, node.default.statements))

    def for_loop(self, node: ast.ForInLoop) -> None:
        """The rounds written out, until one neither reads its counter nor changes what is known.

        The rest are then alike, and become one `For`.
        """
        kind, over = self.type_of(node.type), node.set_declaration

        def one_round(v: Thing) -> bool:
            with self.scope():
                self.bind(
                    node.identifier.name, counter := self.variable(node.identifier.name, kind)
                )
                self.machine.write(counter, self.read(v))
                self._round(partial(self.block, node.block))
            return counter.was_read or counter.bits is not None

        item: Callable[[int], Thing]
        if isinstance(over, ast.RangeDefinition):
            start, step, count = self._range(over)
            item = lambda k: Value(INT, calculate("+", start, calculate("*", k, step)))  # noqa: E731
        else:
            things: Any = self._members(over)
            count, item = references.length(things), partial(references.member, things)
        if is_known(count):
            self._known_rounds(node, count, lambda k: one_round(item(k)))
        else:
            self._unknown_rounds(count, lambda k: one_round(item(k)))
        self.machine.resume("break")

    def _range(self, node: ast.RangeDefinition) -> tuple[Any, Any, Any]:
        """The start, the step and the number of rounds."""
        if node.start is None or node.end is None:
            raise ValueError("the range of a for loop needs a start and an end")
        start, step, end = (
            1 if x is None else values.integer(self.machine.frozen(self.value(x)), "a range")
            for x in (node.start, node.step, node.end)
        )
        if is_known(step) and step == 0:
            raise ValueError("the step of a range cannot be 0")
        return start, step, calculate("+", calculate("//", calculate("-", end, start), step), 1)

    def _members(self, node: Any) -> Thing:
        if isinstance(node, ast.DiscreteSet):
            return Array([self.machine.frozen(self.value(x)) for x in node.values])
        thing = self.thing(node)
        return self.machine.frozen(thing) if isinstance(thing, Value) else thing

    def _known_rounds(self, node: Any, count: int, one_round: Callable[[int], bool]) -> None:
        steps = self.machine.steps_left
        for k in range(count):
            if self.machine.has_stopped():
                break
            draft = self.machine.nested(partial(one_round, k))
            alike = not draft.result and not draft.changes
            self.machine.accept(draft, count - k if alike else 1)
            if alike:
                break
            if k == _SAMPLE:
                self._foresee(node, draft, (steps - self.machine.steps_left) // k * (count - k))

    def _foresee(self, node: Any, last: Draft, steps: int) -> None:
        """Act now on a loop that would pass the limit if it were written out."""
        if steps <= self.machine.steps_left:
            return
        if not last.result:  # its rounds will be alike once what they change is kept in bits
            for variable in last.changes:
                self.machine.move_to_bits(variable)
        elif not any(descendants(node.block, _EXITS)):
            self.machine.spend(steps)

    def _unknown_rounds(self, count: Any, one_round: Callable[[Any], bool]) -> None:
        span = arithmetic.bounds(count)
        width = max(span[1], 1).bit_length() if span else values.MACHINE_WIDTH
        self.machine.write(
            done := self.machine.scratch("round", Type("uint", width)), Value(INT, 0)
        )
        k = self.machine.read(done).x

        def body() -> None:
            one_round(k)
            self.machine.write(done, Value(INT, k + 1))

        self.machine.loop(lambda: k < count, body)

    def while_loop(self, node: ast.WhileLoop) -> None:
        """The rounds written out while the test is known and they differ, and then one `While`."""
        test, body = partial(self.test, node.while_condition), partial(self.block, node.block)
        place = self.place

        def tested_round() -> None:  # for a test that calls a subroutine
            self.place = place
            self.machine.branch(test(), body, partial(self.leave, "break"))

        while not self.machine.may_stop():
            self.place = place
            self.machine.spend(16)
            if not is_known(self.machine.draft(test).result):
                break
            draft = self.machine.nested(partial(self._round, tested_round))
            if not draft.changes:
                break
            self.machine.accept(draft)
        if not self.machine.has_stopped():
            self.place = place
            calls = descendants(node.while_condition, ast.FunctionCall)
            if any(x.name.name in self.subroutines for x in calls):
                self.machine.loop(lambda: 1, partial(self._round, tested_round))
            else:
                self.machine.loop(test, partial(self._round, body))
        self.machine.resume("break")

    def _round(self, body: Action) -> None:
        self.machine.spend(6)
        body()
        self.machine.resume("continue")

    def leave(self, exit: str) -> None:
        """`continue`, `break`, `return` or `end`."""
        self.machine.guarded(partial(self.machine.write, self.machine.exits[exit], Value(BOOL, 1)))

    def return_(self, node: ast.ReturnStatement) -> None:
        """Leave a subroutine, with its result."""
        result = self.scopes[0][_RESULT]
        if (result is None) != (node.expression is None):
            wanted = "no value" if result is None else f"{result.type.spoken}"
            raise ValueError(f"this subroutine must return {wanted}")
        if result is not None:
            self.assign(result, node.expression)
        self.leave("return")

    def call(self, node: ast.FunctionCall) -> Value | None:
        """A built-in function, or a subroutine written out in place."""
        if (name := node.name.name) not in self.subroutines:
            if name in self.gates or name in self.library:
                raise ValueError(f"{name} is a gate; write its qubits after it, without brackets")
            return values.built_in(name, self._arguments(node, [False] * len(node.arguments)))
        definition = self.subroutines[name]
        if len(node.arguments) != (n := len(definition.node.arguments)):
            raise ValueError(f"{name} takes {n} argument(s), but has {len(node.arguments)}")
        arguments = self._arguments(node, [*map(_is_reference, definition.node.arguments)])
        with self.scope():
            with self.inside(self.origin):
                returns = definition.node.return_type
                kind = None if returns is None else self.type_of(returns)
            result = None if kind is None else self.variable(name, kind)
            self.each_case(arguments, partial(self._run, definition, result))
            return None if result is None else self.machine.read(result)

    def _arguments(self, node: ast.FunctionCall, by_reference: Sequence[bool]) -> list[Any]:
        """They are evaluated from left to right."""
        return [
            self.kept(self.thing(x) if by_reference[k] else self.value(x), node.arguments[k + 1 :])
            for k, x in enumerate(node.arguments)
        ]

    def _run(self, definition: Definition, result: Variable | None, *arguments: Any) -> None:
        qubits = [q for x in arguments if isinstance(x, Qubits) for q in x.items]
        self.machine.spend(len(qubits))
        if len(set(qubits)) < len(qubits):
            raise MisfitError(f"{definition.node.name.name} is given one qubit twice")
        with self.inside(definition.origin or self.origin):
            self.bind(_RESULT, result)
            for parameter, thing in zip(definition.node.arguments, arguments, strict=True):
                self.bind(parameter.name.name, self._passed(parameter, thing))
            self.block(definition.node.body)
        if result is not None and not self.machine.may_stop():
            raise ValueError(f"{result.name} ends without returning {result.type.spoken}")
        if result is not None and not _always_leaves(definition.node.body):
            fault = Expression("unreturned", self.place.line)
            self.machine.guarded(partial(self.machine.evaluate, fault))
        self.machine.resume("return")

    def _passed(self, parameter: Any, thing: Any) -> Thing:
        """Qubits and arrays are passed by reference, and all else by value."""
        name = parameter.name.name
        if isinstance(parameter, ast.QuantumArgument):
            size = 1 if parameter.size is None else self.size(parameter.size)
            if not isinstance(thing, Qubits):
                raise ValueError(f"{name} must be given qubits, but has {describe(thing)}")
            if len(thing.items) != size:
                raise MisfitError(f"{name} takes {size} qubit(s), but has {len(thing.items)}")
            return Qubits(thing.items, parameter.size is None)
        if not _is_reference(parameter):
            self.store(variable := self.variable(name, self.type_of(parameter.type)), thing)
            return variable
        shape, wanted = _shape(thing), parameter.type.dimensions
        if isinstance(wanted, list):
            fits = shape == [self.size(x, least=0) for x in wanted]
        else:
            fits = len(shape) == self.size(wanted)
        if not fits:
            raise MisfitError(f"{name} takes an array of another shape than {shape}")
        return thing if parameter.access == ast.AccessControl.mutable else self._snapshot(thing)


def _always_leaves(block: Sequence[Any]) -> bool:
    """Whether the form of a subroutine's body shows that no path runs off its end."""

    def leaves(node: Any) -> bool:
        match node:
            case ast.BranchingStatement():
                return _always_leaves(node.if_block) and _always_leaves(node.else_block)
            case ast.SwitchStatement(default=default) if default is not None:
                return leaves(default) and all(leaves(body) for _, body in node.cases)
            case ast.CompoundStatement():
                return _always_leaves(node.statements)
            case ast.WhileLoop(while_condition=ast.BooleanLiteral(value=True)):
                return not any(descendants(node.block, ast.BreakStatement))
        return isinstance(node, ast.ReturnStatement | ast.EndStatement)

    return any(map(leaves, block))


def _is_reference(parameter: Any) -> bool:
    return isinstance(parameter, ast.QuantumArgument) or isinstance(
        parameter.type, ast.ArrayReferenceType
    )


def _shape(thing: Any) -> Sequence[int]:
    if not isinstance(thing, Array):
        return []
    return [len(thing.items), *_shape(thing.items[0])]
