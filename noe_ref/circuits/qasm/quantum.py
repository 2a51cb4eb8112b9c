"""Gates with their definitions and modifiers, measurements and resets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from openqasm3 import ast

from noe_ref.circuits import powers, rewriting
from noe_ref.circuits.builder import Builder
from noe_ref.circuits.engine.runs import Execution
from noe_ref.circuits.operations import Gate, Measure, Operation, Reset, walk
from noe_ref.circuits.qasm import library, references, values
from noe_ref.circuits.qasm.evaluation import Evaluator, MisfitError
from noe_ref.circuits.qasm.library import LibraryGate
from noe_ref.circuits.qasm.parsing import descendants
from noe_ref.circuits.qasm.references import Qubits, describe
from noe_ref.circuits.qasm.source import Place
from noe_ref.circuits.qasm.values import BIT, FLOAT, Type, Value
from noe_ref.core import limits
from noe_ref.core.autodiff import Array

CALLS = limits.Limit(64, "levels of gates and subroutines")


class Definition(NamedTuple):
    """A gate or subroutine of the program. An opaque gate has no `origin`."""

    node: Any
    origin: Place | None

    @property
    def n_angles(self) -> int:
        """How many arguments a gate takes."""
        return len(self.node.arguments)

    @property
    def width(self) -> int:
        """How many qubits a gate takes."""
        return len(self.node.qubits)


#: A gate's name, the gate, its angles and its modifiers.
Call = tuple[str, Definition | LibraryGate, tuple[Any, ...], list[tuple[str, Any]]]


class QuantumStatements(Evaluator):
    """Turns the statements that act on qubits into operations."""

    def __init__(self, version: int) -> None:
        super().__init__(version)
        self.library = dict(library.BUILT_IN[version])
        self.gates: dict[str, Definition | LibraryGate] = {}  # the program's own come first
        self.subroutines: dict[str, Definition] = {}
        self._callees: dict[int, Definition | LibraryGate] = {}  # as they were when defined
        self._expansions: dict[Any, list[Operation]] = {}
        self._calls = 0

    def define_gate(self, node: ast.QuantumGateDefinition, gate: Definition | LibraryGate) -> None:
        """Add a gate. Its body can call only those before it, so none is recursive."""
        self.require_new(node.name.name)
        names = [x.name for x in (*node.arguments, *node.qubits)]
        if len(set(names)) < len(names):
            raise ValueError(f"the gate {node.name.name} has two arguments of one name")
        for call in descendants(node.body, ast.QuantumGate) if type(gate) is Definition else ():
            self.place = self.origin.below(call.line - 1)
            self._callees[id(call)] = self.gate_named(call.name.name)
        self.gates[node.name.name] = gate

    def require_new(self, name: str) -> None:
        """Refuse a second definition. One may replace a gate of a library."""
        if name in self.gates or name in self.subroutines or name in library.BUILT_IN[self.version]:
            raise ValueError(f"{name!r} is already defined")

    def gate_named(self, name: str) -> Definition | LibraryGate:
        """The program's gate of that name, or else a library's."""
        if (gate := self.gates.get(name) or self.library.get(name)) is not None:
            return gate
        if name in self.subroutines:
            raise ValueError(f"{name} is a subroutine, not a gate; call it as {name}(arguments)")
        file = "qelib1.inc" if self.version == 2 else "stdgates.inc"
        missing = name in (library.library(file, self.version) or ())
        raise ValueError(f"the gate {name!r} is not defined" + f'; add include "{file}";' * missing)

    @contextmanager
    def inside(self, origin: Place) -> Iterator[None]:
        """The body of a gate or subroutine, which sees none of its caller's names."""
        CALLS.check(self._calls + 1, "this call", "does a recursion end without a measurement?")
        self.machine.spend(16)
        outer = self.scopes, self.origin, self.place, self._calls
        self.scopes, self.origin, self._calls = [], origin, self._calls + 1
        try:
            with self.scope():
                yield
        finally:
            self.scopes, self.origin, _, self._calls = outer
        self.place = outer[2]

    def apply_gate(self, node: Any) -> None:
        """A call of a gate or of `gphase`, on each qubit in turn of the registers given."""
        modifiers, n_controls = [], 0
        if node.modifiers:
            modifiers = list(map(self._modifier, node.modifiers))
            n_controls = sum(x for kind, x in modifiers if kind.endswith("ctrl"))
        gate: Definition | LibraryGate
        if type(node) is ast.QuantumPhase:
            name, angles = "gphase", (self.angle(node.argument),)
            width = max(len(node.qubits) - n_controls, 0)
            gate = LibraryGate(1, width, lambda _, x: [Gate("gphase", (), (x,))])
        else:
            name, angles = node.name.name, self.angles(node.arguments) if node.arguments else ()
            gate = self._callees.get(id(node)) or self.gate_named(name)
        if len(angles) != gate.n_angles:
            raise ValueError(f"{name} takes {gate.n_angles} argument(s), but has {len(angles)}")
        if len(node.qubits) != (width := gate.width + n_controls):
            raise ValueError(f"{name} takes {width} qubit(s) here, but has {len(node.qubits)}")
        call = name, gate, angles, modifiers
        if not self.machine.may_stop() and (qubits := self._numbered_qubits(node.qubits)):
            self._apply(call, qubits)
        else:
            self.each_case(list(map(self.thing, node.qubits)), partial(self._apply_to_each, call))

    def _apply_to_each(self, call: Call, *operands: Any) -> None:
        for qubits in _broadcast(operands):
            self._apply(call, qubits)

    def _apply(self, call: Call, qubits: tuple[int, ...]) -> None:
        name, gate, angles, modifiers = call
        if len(qubits) > 1 and len(set(qubits)) < len(qubits):
            raise MisfitError(f"{name} is given one qubit twice")
        if not modifiers:
            self.machine.emit(*self._expanded(gate, angles, qubits))
            return
        n_controls = len(qubits) - gate.width
        gates = self._expanded(gate, angles, qubits[n_controls:])
        self.machine.emit(*self._modified(gates, modifiers, qubits[:n_controls]))

    def _numbered_qubits(self, operands: Sequence[Any]) -> tuple[int, ...]:
        """The qubits, if all are written like `q[3]` and exist, as in nearly every statement."""
        qubits = []
        for node in operands:
            if type(node) is not ast.IndexedIdentifier:
                return ()
            match node.indices, self.lookup(node.name.name):
                case [[k]], register if type(k) is ast.IntegerLiteral and type(register) is Qubits:
                    if register.single or k.value >= len(register.items):
                        return ()
                    qubits.append(register.items[k.value])
                case _:
                    return ()
        self.machine.spend(3 * len(qubits))
        return tuple(qubits)

    def reset(self, node: ast.QuantumReset) -> None:
        """A reset of each qubit."""
        self.each_case(
            [self.thing(node.qubits)],
            lambda thing: self.machine.emit(*(Reset((q,)) for q in _qubits(thing).items)),
        )

    def wait(self, operands: Sequence[Any]) -> None:
        """A barrier or a delay, which does nothing to its qubits."""
        for node in operands:
            references.mapped(_qubits, self.thing(node))

    def measure(self, source: Any, target: Any) -> None:
        """Measure qubits into as many bits."""

        def effect(measured: Any, destination: Any) -> None:
            qubits, bits = _qubits(measured).items, references.as_bits(destination)
            if len(qubits) != len(bits.items):
                raise MisfitError(
                    f"{len(qubits)} qubit(s) cannot be measured into {len(bits.items)} bit(s)"
                )
            names = references.bits_to_overwrite(self.machine, bits)
            self.machine.emit(*(Measure((q,), x) for q, x in zip(qubits, names, strict=True)))
            for variable, _ in bits.items:
                variable.is_result |= variable.is_global and variable.type.kind != "bit"

        self.each_case([source, target], effect)

    def measured_value(self, node: Any) -> Value:
        """Measure qubits into hidden bits."""
        qubits = _qubits(references.example(source := self.measured_qubits(node)))
        bits = self.machine.scratch(
            "read", BIT if qubits.single else Type("bit", len(qubits.items))
        )
        self.measure(source, bits)
        return self.machine.read(bits)

    def measured_qubits(self, node: Any) -> Any:
        """The operand of `measure`."""
        return self.thing(node.qubit if isinstance(node, ast.QuantumMeasurement) else node)

    def _modifier(self, node: ast.QuantumGateModifier) -> tuple[str, Any]:
        kind = node.modifier.name
        if node.argument is None:
            return kind, 1
        if kind != "pow":
            return kind, self.size(node.argument, "the number of controls")
        exponent = self.value(node.argument)
        return kind, exponent.x if exponent.type.is_integer else values.real(exponent)

    def _expanded(self, gate: Any, angles: tuple[Any, ...], qubits: tuple[int, ...]) -> list[Any]:
        if isinstance(gate, LibraryGate):
            return gate.gates(qubits, *angles)
        if gate.origin is None:
            raise ValueError(f"{gate.node.name.name} is opaque, and so has no exact meaning")
        key = (id(gate), angles, qubits) if all(type(x) is float for x in angles) else None
        if key in self._expansions:
            return self._expansions[key]
        with self.inside(gate.origin):
            for name, x in zip(gate.node.arguments, angles, strict=True):
                self.bind(name.name, Value(FLOAT, x))
            for name, q in zip(gate.node.qubits, qubits, strict=True):
                self.bind(name.name, Qubits((q,), True))
            draft = self.machine.draft(partial(self.block, gate.node.body))
        rewriting.require_gates(draft.operations, "the body of a gate")
        if draft.changes or not {q for op in draft.operations for q in op.qubits} <= {*qubits}:
            raise ValueError("the body of a gate can do nothing but apply gates to its arguments")
        if key is not None:
            self._expansions[key] = draft.operations
        return draft.operations

    def _modified(
        self, gates: list[Any], modifiers: list[tuple[str, Any]], controls: tuple[int, ...]
    ) -> list[Any]:
        """The modifier nearest the gate acts first, and has the last of the controls."""
        for kind, x in reversed(modifiers):
            self.machine.spend(sum(3 for _ in walk(gates)))
            if kind == "inv":
                gates = list(rewriting.inverse(gates))
            elif kind == "pow":
                gates = powers.power(gates, x, partial(self._matrix, gates))
            else:
                own, controls = dict.fromkeys(controls[-x:], int(kind == "ctrl")), controls[:-x]
                gates = list(rewriting.controlled(gates, own))
        return gates

    def _matrix(self, gates: list[Operation], qubits: tuple[int, ...]) -> Array:
        if any(op.expressions() for op in walk(gates)):
            raise ValueError("a gate that depends on measurements has only whole, known powers")
        self.machine.spend(200 + 4 ** len(qubits))
        return Execution(Builder(max(qubits) + 1, gates), (), None, qubits).matrix()


def _qubits(thing: Any) -> Qubits:
    if not isinstance(thing, Qubits):
        raise ValueError(f"expected qubits, but found {describe(thing)}")
    return thing


def _broadcast(things: Sequence[Any]) -> list[tuple[int, ...]]:
    operands = [_qubits(x) for x in things]
    sizes = {len(x.items) for x in operands if not x.single}
    if len(sizes) > 1:
        raise MisfitError(f"the registers must have one size, but have {sorted(sizes)}")
    rounds = range(sizes.pop() if sizes else 1)
    return [tuple([x.items[0 if x.single else k] for x in operands]) for k in rounds]
