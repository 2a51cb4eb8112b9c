"""Collects a circuit's operations, and keeps each variable as a number for as long as it can.

A variable moves into hidden bits when its value comes to depend on a measurement. So loop
counters and constants cost nothing when the circuit runs.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import partial, reduce
from typing import Any, NamedTuple

from noe_ref.circuits.builder import BITS, NESTING, OPERATIONS
from noe_ref.circuits.expressions import Expression, register_names
from noe_ref.circuits.operations import Assign, For, If, Operation, While
from noe_ref.circuits.qasm import arithmetic, values
from noe_ref.circuits.qasm.arithmetic import calculate, is_known, is_traced, negation
from noe_ref.circuits.qasm.values import BIT, BOOL, DURATION, Type, Value

#: Reading may take this many steps, and `STEPS_A_CHARACTER` more for each character of text.
STEPS, STEPS_A_CHARACTER = 2**19, 16

Action = Callable[[], Any]
Content = Enum("Content", ["IN_BITS", "OUT_OF_SCOPE"])


@dataclass(eq=False)
class Variable:
    """A scalar or a register. `content` is its number, or says that it has none."""

    name: str
    type: Type
    content: Any = Content.OUT_OF_SCOPE
    pinned: bool = False  # always in bits
    is_global: bool = False  # its bits take its own name
    is_result: bool = False
    was_read: bool = False
    bits: Expression | None = None


class Draft(NamedTuple):
    """What an action would add and change, and what it returned."""

    operations: list[Operation]
    changes: dict[Variable, Any]
    result: Any


class Machine:
    """The operations so far, the variables, and control flow that depends on measurements."""

    def __init__(self) -> None:
        self.operations: list[Operation] = []
        self.bit_names: dict[str, None] = {}
        self.reserved: set[str] = set()  # names that hidden bits must avoid
        self.steps_left = STEPS
        self._before: dict[Variable, Any] = {}  # what the current draft has overwritten
        self._depth = 0
        #: While one of these is true, statements are skipped.
        self.exits = {x: Variable(x, BOOL, 0) for x in ("continue", "break", "return", "end")}

    def spend(self, steps: int) -> None:
        """Count work, and stop a program that expands without bound."""
        self.steps_left -= steps
        if self.steps_left < 0:
            raise ValueError(
                f"writing out the loops, gates and subroutines passes the limit of {STEPS:,} steps "
                f"(and {STEPS_A_CHARACTER} for each character); "
                "loops whose rounds are alike take none"
            )

    def emit(self, *operations: Operation) -> None:
        """Add operations."""
        self.spend(len(operations))
        self.operations += operations
        OPERATIONS.check(len(self.operations), "this program", "use fewer, or a loop")

    def evaluate(self, x: Expression) -> None:
        """Have the circuit work out `x`, which must be false unless it has no value."""
        self.emit(While(x, ()))  # unlike a gate's condition, a loop's test is never left out

    def names(self, variable: Variable) -> tuple[str, ...]:
        """The bits that hold a variable when it is not known."""
        if variable.bits is None:
            name, size = variable.name, variable.type.size
            if not variable.is_global:
                name = f"_{name}_{len(self.bit_names)}"
                while name in self.reserved:
                    name += "_"
            BITS.check(len(self.bit_names) + size, "this program", "use fewer")
            self.spend(size)
            names = (name,) if variable.type in (BIT, BOOL) else register_names(name, size)
            if names[0] in self.bit_names:
                raise ValueError(f"two bits would be named {names[0]}")
            self.bit_names |= dict.fromkeys(names)
            variable.bits = Expression("bits", *names)
        return variable.bits.bits

    def read(self, variable: Variable) -> Value:
        """A variable's value."""
        variable.was_read = True
        return Value(variable.type, self._number(variable, variable.content))

    def write(self, variable: Variable, v: Value) -> None:
        """Give a variable a value, cast to its type."""
        x = values.converted(v, variable.type)
        if not variable.type.is_pattern and not is_known(x) and is_traced(x):
            # Bits cannot carry a derivative, so keep the formula, on a copy of what it reads.
            copy = self.frozen(Value(Type("bit", len(x.bits)), Expression("bits", *x.bits)))
            self.set(variable, x.renamed(dict(zip(x.bits, copy.x.bits, strict=True))))
        elif is_known(x) and not variable.pinned:
            self.set(variable, values.cast(Value(variable.type, x), variable.type).x)
        else:
            self.emit(self._assignment(variable, x))
            self.set(variable, Content.IN_BITS)

    def set(self, variable: Variable, content: Any) -> None:
        """Change what is known of a variable, and no bit."""
        self._before.setdefault(variable, variable.content)
        variable.content = content

    def move_to_bits(self, variable: Variable) -> None:
        """Put a known variable in its bits."""
        if variable.content is not Content.IN_BITS:
            self.emit(self._assignment(variable, variable.content))
            self.set(variable, Content.IN_BITS)

    def scratch(self, name: str, kind: Type) -> Variable:
        """New hidden bits."""
        return Variable(name, kind, Content.IN_BITS, pinned=True)

    def frozen(self, v: Value) -> Value:
        """The same value, which later changes to the bits leave alone."""
        if is_known(v.x):
            return v
        kind = v.type
        if kind.is_integer and (span := arithmetic.bounds(v.x)):
            width = max(-span[0], span[1], 1).bit_length()
            kind = Type("uint", width) if span[0] >= 0 else Type("int", width + 1)
        copy = self.scratch("copy", kind)
        self.write(copy, v)
        return Value(v.type, self.read(copy).x)

    def draft(self, action: Action) -> Draft:
        """Run an action, and take back all that it did."""
        outer = self.operations, self._before
        self.operations, self._before = [], {}
        try:
            result = action()
            changes = {x: x.content for x, old in self._before.items() if not _same(old, x.content)}
            return Draft(self.operations, changes, result)
        finally:
            for variable, content in self._before.items():
                variable.content = content
            self.operations, self._before = outer

    def accept(self, draft: Draft, times: int = 1) -> None:
        """Do what a draft would, once. One that changes no variable can be repeated."""
        if times == 1:
            self.operations += draft.operations
        elif draft.operations:
            self.emit(For(times, tuple(draft.operations)))
        for variable, content in draft.changes.items():
            self.set(variable, content)

    def branch(self, test: Any, then: Action, otherwise: Action | None = None) -> None:
        """One action where `test` is not zero, and another elsewhere."""
        if not is_known(test):
            self.join(test, self.nested(then), self.nested(otherwise) if otherwise else None)
        elif action := then if test else otherwise:
            action()

    def join(self, test: Expression, first: Draft, second: Draft | None = None) -> None:
        """An `if` of two drafts. A variable that they leave with two values moves to its bits."""
        self.spend(8)
        arms = first, second or Draft([], {}, None)
        for variable in arms[0].changes | arms[1].changes:
            a, b = (arm.changes.get(variable, variable.content) for arm in arms)
            if _same(a, b) or variable.content is Content.OUT_OF_SCOPE:
                self.set(variable, b if a is Content.OUT_OF_SCOPE else a)
            elif variable.type == DURATION:
                self.set(variable, float("nan"))
            elif is_traced(a) or is_traced(b):
                test = self.frozen(Value(BOOL, arithmetic.truth(test))).x
                numbers = (self._number(variable, x) for x in (a, b))
                self.set(variable, arithmetic.where(test, *numbers))
            else:
                for arm, x in zip(arms, (a, b), strict=True):
                    if x is not Content.IN_BITS:
                        arm.operations.append(self._assignment(variable, x))
                self.set(variable, Content.IN_BITS)
        match arms[0].operations, arms[1].operations:
            case [[], []]:
                pass
            case [[op], []] if not op.blocks and op.condition is None:
                self.emit(op.replace(condition=test))
            case [then, otherwise]:
                self.emit(If(test, tuple(then), tuple(otherwise)))

    def loop(self, test: Callable[[], Any], body: Action) -> None:
        """A `while` at run time. `test` must add no operations."""
        while True:  # each known variable that a round changes moves to its bits
            draft = self.nested(partial(self._running, body))
            changed = [x for x in draft.changes if x.content is not Content.IN_BITS]
            if not changed:
                break
            for variable in changed:
                self.move_to_bits(variable)
        draft.operations.extend(self._assignment(*change) for change in draft.changes.items())
        holds = test()
        if self.may_stop():
            holds = arithmetic.both(negation(self._stopped()), arithmetic.truth(holds))
        self.emit(While(int(bool(holds)) if is_known(holds) else holds, tuple(draft.operations)))

    def nested(self, action: Action) -> Draft:
        """The draft of a block."""
        NESTING.check(self._depth + 1, "this program", "nest fewer")
        self._depth += 1
        try:
            return self.draft(action)
        finally:
            self._depth -= 1

    def may_stop(self) -> bool:
        """Whether a `continue`, `break`, `return` or `end` may be in force."""
        a, b, c, d = self.exits.values()  # asked several times for each statement
        return bool(a.content or b.content or c.content or d.content)

    def has_stopped(self) -> bool:
        """Whether one is in force for certain."""
        return any(x.content == 1 for x in self.exits.values())

    def _stopped(self) -> Any:
        return reduce(arithmetic.either, (self.read(x).x for x in self.exits.values()))

    def guarded(self, action: Action) -> None:
        """An action, wherever none is in force."""
        if self.may_stop():
            self.branch(negation(self._stopped()), partial(self._running, action))
        else:
            action()

    def in_turn(self, actions: Iterable[Action]) -> None:
        """Guarded actions. As many as can share one `if` do."""
        pending = iter(actions)

        def stretch(action: Action | None) -> None:
            while action is not None:
                action()
                action = None if self.may_stop() else next(pending, None)

        for first in pending:
            self.guarded(partial(stretch, first))

    def resume(self, *exits: str) -> None:
        """Put exits out of force."""
        for name in exits:
            self.set(self.exits[name], 0)

    def _running(self, action: Action) -> None:
        self.resume(*self.exits)
        action()

    def _number(self, variable: Variable, content: Any) -> Any:
        if content is not Content.IN_BITS:
            return content
        self.names(variable)
        if not variable.type.is_pattern:
            return calculate("bits_to_float", variable.bits)
        if variable.type.kind == "int":
            return arithmetic.wrapped(variable.bits, variable.type.size, signed=True)
        return variable.bits

    def _assignment(self, variable: Variable, x: Any) -> Assign:
        if variable.type.kind in ("complex", "duration") or (
            not variable.type.is_pattern and is_traced(x)
        ):
            raise ValueError(
                f"{variable.name} would have to be kept in bits here, which a complex number, a "
                "duration or a number that is being differentiated cannot be"
            )
        if not variable.type.is_pattern:
            x = calculate("float_to_bits", x)
        return Assign(self.names(variable), x)


def _same(a: Any, b: Any) -> bool:
    return a is b or (isinstance(a, int | float) and isinstance(b, int | float) and a == b)
