"""A whole program: its includes, declarations, inputs and outputs."""

import math
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from openqasm3 import ast

from noe_ref.circuits.builder import QUBITS
from noe_ref.circuits.expressions import as_operand, bit_name
from noe_ref.circuits.operations import Block
from noe_ref.circuits.qasm import library, references, source, values
from noe_ref.circuits.qasm.arithmetic import is_known
from noe_ref.circuits.qasm.classical import ClassicalStatements
from noe_ref.circuits.qasm.machine import STEPS_A_CHARACTER, Content, Variable
from noe_ref.circuits.qasm.outlines import WITH_BLOCKS
from noe_ref.circuits.qasm.parsing import Opaque, Parser, declared_in, descendants
from noe_ref.circuits.qasm.quantum import Definition
from noe_ref.circuits.qasm.references import Array, Qubits, Thing
from noe_ref.circuits.qasm.source import Piece, Place, QasmError
from noe_ref.circuits.qasm.values import BUILT_IN_NAMES, COMPLEX, DURATION, FLOAT, INT, Type, Value
from noe_ref.core import limits
from noe_ref.core.autodiff import traced, value

ELEMENTS = limits.Limit(2**16, "elements")
INCLUDES = limits.Limit(16, "levels of includes")
_NAME = re.compile(r"(?<![\w$#])[^\W\d]\w*")
#: The statements that only give something a name, and evaluate nothing but constants.
_DEFINITIONS = {ast.QubitDeclaration, ast.IODeclaration, ast.ConstantDeclaration, ast.Include}
_DEFINITIONS |= {ast.QuantumGateDefinition, ast.SubroutineDefinition, ast.ExternDeclaration}

Names = tuple[str, ...]


class Program(ClassicalStatements):
    """Reads one program."""

    def __init__(self, text: str, inputs: Mapping[str, Any], path: Path | None) -> None:
        file = "" if path is None else str(path)
        super().__init__(source.version_of(text, file))
        if not text.strip():
            raise Place(file, 1).error("there is no statement")
        self._inputs, self._path, self._parser = dict(inputs), path, Parser(self.version)
        self._annotations: dict[str, str] = {}
        self._variables: list[Variable] = []  # the global ones
        self._outputs: list[Variable] = []
        self._files: set[str] = set()
        self._statements = list(self._parsed(text, file, 0))

    def translated(self) -> tuple[int, Block, Names, Names, Names]:
        """What `reading.read` returns."""
        try:
            self._run_all()
            results = self._outputs or [x for x in self._variables if x.is_result]
            for variable in results:
                self.machine.move_to_bits(variable)
        except QasmError:
            raise
        except RecursionError:
            raise self.place.error("this is nested too deeply; does a recursion end?") from None
        except OverflowError:
            raise self.place.error("a number here is too large for a float") from None
        except (ValueError, ArithmeticError) as error:
            raise self.place.error(error) from None
        if self._inputs:
            raise ValueError(f"inputs has {list(self._inputs)}, but the program has no such input")
        bits = dict.fromkeys(name for x in results for name in self.machine.names(x))
        hidden = tuple(name for name in self.machine.bit_names if name not in bits)
        qubits = tuple(self.qubit_names) or ("$0",)
        return len(qubits), tuple(self.machine.operations), tuple(bits), hidden, qubits

    def execute(self, node: Any) -> None:
        """Carry out a statement."""
        self.place = self.origin.below(node.line - 1) if node.line > 1 else self.origin
        self.machine.spend(2)
        if handler := _HANDLERS.get(type(node)):
            handler(self, node)
        else:  # the only other statement is `nop`, which older parsers lack
            self.wait(node.operands)

    def _parsed(self, text: str, file: str, depth: int) -> Iterator[tuple[Piece, Any]]:
        """The top-level statements, with those of included files in place."""
        if file not in self._files:
            self._files.add(file)
            self.machine.steps_left += STEPS_A_CHARACTER * len(text)
            self.machine.reserved.update(re.findall(r"_(?<!\w_)\w+", text))
        for piece in source.pieces(text, file, self.version):
            node = self._parser.parse(piece)
            if not isinstance(node, ast.Include) or library.library(node.filename, self.version):
                yield piece, node
                continue
            try:
                INCLUDES.check(depth + 1, "this file", "does a file include itself?")
                included = source.text_of(path := source.included_path(node.filename, self._path))
                self.machine.spend(200 + len(included) * (str(path) in self._files))
            except (ValueError, OSError, RuntimeError) as error:
                raise piece.place.error(error) from None
            yield from self._parsed(included, str(path), depth + 1)

    def _run_all(self) -> None:
        pending, end = deque(self._statements), self.machine.exits["end"]

        def up_to_a_possible_end() -> None:
            while pending and not end.content:
                self._run_top_level(*pending.popleft())

        while pending and end.content != 1:
            self.machine.guarded(up_to_a_possible_end)
        for statement in pending:
            self._declare_only(*statement)

    def _declare_only(self, piece: Piece, node: Any) -> None:
        """A statement after `end`. It never runs, but what it declares may be in the result."""
        if type(node) in _DEFINITIONS:
            self._run_top_level(piece, node)
            return
        self.place, self._annotations = piece.place, piece.annotations
        self._require_declared(piece, node)
        if isinstance(node, ast.ClassicalDeclaration):
            self.bind(name := node.identifier.name, self._new(name, node.type, is_input=False))
        elif isinstance(node, ast.AliasStatement):
            self.bind(node.target.name, Qubits((), False))

    def _run_top_level(self, piece: Piece, node: Any) -> None:
        self.origin, self._annotations = piece.place, piece.annotations
        before = len(self.machine.operations)
        self.execute(node)
        if type(node) in WITH_BLOCKS and not (
            _is_short_if(node) and len(self.machine.operations) > before
        ):
            self._require_declared(piece, node)

    def _require_declared(self, piece: Piece, node: ast.Statement) -> None:
        """Find misspelt names in what has not run, such as a subroutine that is never called."""
        # Mostly every word of the text is known, and the tree need not be searched.
        words = set(_NAME.findall(piece.text)) - library.KEYWORDS[self.version] - BUILT_IN_NAMES
        for known in (self.globals, self.library, self.gates, self.subroutines):
            words = words.difference(known)
        declared = declared_in(node)
        while words and (name := next(declared, None)):
            words.discard(name)
        for use in descendants(node, ast.Identifier) if words else ():
            if use.name in words:
                raise piece.place_of(rf"{use.name}\b").error(f"{use.name!r} is not declared")

    def _measurement(self, node: ast.QuantumMeasurementStatement) -> None:
        if node.target is None:
            self.measured_value(node.measure)
        else:
            self.assign(self.thing(node.target), node.measure)

    def _delay(self, node: ast.DelayInstruction) -> None:
        self.value(node.duration)
        self.wait(node.qubits)

    def _expression(self, node: ast.ExpressionStatement) -> None:
        if isinstance(node.expression, ast.FunctionCall):
            self.call(node.expression)
        else:
            self.thing(node.expression)

    def _declare_qubits(self, node: ast.QubitDeclaration) -> None:
        if self.qubit_names[:1] == ["$0"]:
            raise ValueError("a program cannot have both declared and physical qubits")
        name, first = node.qubit.name, len(self.qubit_names)
        size = 1 if node.size is None else self.size(node.size, least=0)
        QUBITS.check(first + size, "this program", "use fewer")
        self.bind(name, Qubits(range(first, first + size), node.size is None))
        self.qubit_names += [name] if node.size is None else [f"{name}[{k}]" for k in range(size)]

    def _declare_variable(self, node: ast.ClassicalDeclaration) -> None:
        thing = self._new(node.identifier.name, node.type, is_input=False)
        if node.init_expression is not None:
            self.assign(thing, node.init_expression)
        self.bind(node.identifier.name, thing)

    def _new(self, name: str, node: Any, is_input: bool) -> Thing:
        """A variable or an array. Global bits are the program's result, and are never folded."""
        if isinstance(node, ast.ArrayType):
            kind, shape = self.type_of(node.base_type), [self.size(x) for x in node.dimensions]
            ELEMENTS.check(math.prod(shape), "this array", "use a smaller one")
            return self._array(name, kind, shape)
        if isinstance(node, ast.BitType) and node.size and not self.size(node.size, least=0):
            return references.Bits((), False)  # Qiskit exports empty registers
        variable = self.variable(name, self.type_of(node))
        if isinstance(node, ast.StretchType):
            self.machine.set(variable, math.nan)
        if self.scopes[-1] is self.globals:
            if name in self.globals:
                raise ValueError(f"{name!r} is already declared")
            variable.is_global = True
            self._variables.append(variable)
            if variable.type.kind == "bit" and not is_input:
                variable.name = bit_name(self._annotations.get("name", name))
                variable.is_result = "hidden" not in self._annotations
                variable.pinned = True
                self.machine.set(variable, Content.IN_BITS)
                self.machine.names(variable)
        return variable

    def _array(self, name: str, kind: Type, shape: list[int]) -> Thing:
        if not shape:
            return self.variable(name, kind)
        return Array([self._array(name, kind, shape[1:]) for _ in range(shape[0])])

    def _declare_input_or_output(self, node: ast.IODeclaration) -> None:
        name, is_input = node.identifier.name, node.io_identifier == ast.IOKeyword.input
        self.bind(name, thing := self._new(name, node.type, is_input))
        if is_input:
            if name not in self._inputs:
                raise ValueError(f"the input {name} has no value; give inputs={{{name!r}: ...}}")
            self._fill(thing, self._inputs.pop(name), f"the input {name}")
        elif isinstance(thing, Variable) and thing.type.is_pattern:
            self._outputs.append(thing)
        else:
            raise ValueError(
                f"an output must be made of bits, and {references.describe(thing)} is not"
            )

    def _fill(self, thing: Any, given: Any, what: str) -> None:
        if isinstance(thing, Array):
            if (
                isinstance(given, str)
                or not hasattr(given, "__len__")
                or len(given) != len(thing.items)
            ):
                raise ValueError(f"{what} must be an array of {len(thing.items)} members")
            for k, item in enumerate(thing.items):
                self._fill(item, given[k], what)
            return
        kind = thing.type
        if kind.kind == "bit" and isinstance(given, str):
            if not re.fullmatch(f"[01]{{{kind.size}}}", given):
                raise ValueError(f"{what} must have {kind.size} digits 0 or 1, got {given!r:.40}")
            given = int(given, 2)
        if kind == COMPLEX and isinstance(given, complex):
            self.machine.write(thing, Value(COMPLEX, given))
            return
        try:
            x = as_operand(int(given) if isinstance(given, np.bool_) else given, what)
        except TypeError as error:
            raise ValueError(error) from None
        if not is_known(x):
            raise ValueError(f"{what} must be a number, got an expression")
        v = Value(INT, x) if isinstance(x, int) else Value(FLOAT, x)
        if kind.is_integer:
            v = Value(INT, int(value(x)))
            if values.cast(v, kind).x != x or traced(x):
                raise ValueError(f"{what} must be a plain integer that fits {kind}, got {value(x)}")
        self.machine.write(thing, Value(DURATION, x) if kind == DURATION else v)

    def _declare_constant(self, node: ast.ConstantDeclaration) -> None:
        if isinstance(node.init_expression, ast.QuantumMeasurement) or not is_known(
            (v := self.value(node.init_expression)).x
        ):
            raise ValueError(f"the constant {node.identifier.name} cannot depend on measurements")
        self.bind(node.identifier.name, values.cast(v, self.type_of(node.type)))

    def _declare_alias(self, node: ast.AliasStatement) -> None:
        thing = references.frozen(self.machine, self.thing(node.value))
        self.bind(
            node.target.name, self.machine.frozen(thing) if isinstance(thing, Value) else thing
        )

    def _define_gate(self, node: ast.QuantumGateDefinition) -> None:
        """One of our writer's own definitions is read as the gate that it was written for."""
        name, standard = node.name.name, library.STDGATES
        called = (call.name.name for call in node.body)  # type: ignore[attr-defined]
        is_ours = (
            name in library.DEFINITIONS
            and node == self._parser.parse(Piece(library.DEFINITIONS[name], self.place, {}, []))
            and all(self.gate_named(x) is standard[x] for x in called)
        )
        self.define_gate(node, standard[name] if is_ours else Definition(node, self.origin))

    def _define_opaque(self, node: Opaque) -> None:
        name, opaque = node.gate.name.name, Definition(node.gate, None)
        known = library.DELAY if name == "delay" else self.library.get(name)
        fits = known is not None and (known.n_angles, known.width) == (
            opaque.n_angles,
            opaque.width,
        )
        self.define_gate(node.gate, known if known and fits else opaque)

    def _define_subroutine(self, node: ast.SubroutineDefinition) -> None:
        self.require_new(node.name.name)
        self.subroutines[node.name.name] = Definition(node, self.origin)
        if any(getattr(x, "access", None) == ast.AccessControl.mutable for x in node.arguments):
            self.changers.add(node.name.name)

    def _extern(self, node: ast.ExternDeclaration) -> None:
        name = node.name.name
        for piece, statement in (x for x in self._statements if name in x[0].text):
            self.machine.spend(len(piece.text))
            for call in descendants(statement, ast.FunctionCall):
                if call.name.name == name:
                    line = piece.place_of(rf"{name}\s*\(").line
                    raise ValueError(
                        f"the extern {name}, called on line {line}, has no exact meaning; "
                        "write it as a def"
                    )

    def _include_library(self, node: ast.Include) -> None:
        self.library |= library.library(node.filename, self.version) or {}


def _is_short_if(node: Any) -> bool:
    """Whether it is an `if` of one plain statement, as long programs have by the thousand."""
    body = getattr(node, "if_block", [])
    return len(body) == 1 and not node.else_block and type(body[0]) not in WITH_BLOCKS


_HANDLERS: dict[type, Callable[[Program, Any], Any]] = {
    ast.QuantumGate: Program.apply_gate,
    ast.QuantumPhase: Program.apply_gate,
    ast.QuantumReset: Program.reset,
    ast.QuantumMeasurementStatement: Program._measurement,
    ast.QuantumBarrier: lambda program, node: program.wait(node.qubits),
    ast.DelayInstruction: Program._delay,
    ast.Box: lambda program, node: program.block(node.body),
    ast.CompoundStatement: lambda program, node: program.block(node.statements),
    ast.BranchingStatement: Program.branch,
    ast.SwitchStatement: Program.switch,
    ast.ForInLoop: Program.for_loop,
    ast.WhileLoop: Program.while_loop,
    ast.ContinueStatement: lambda program, _: program.leave("continue"),
    ast.BreakStatement: lambda program, _: program.leave("break"),
    ast.EndStatement: lambda program, _: program.leave("end"),
    ast.ReturnStatement: Program.return_,
    ast.ClassicalAssignment: Program.update,
    ast.ExpressionStatement: Program._expression,
    ast.QubitDeclaration: Program._declare_qubits,
    ast.ClassicalDeclaration: Program._declare_variable,
    ast.IODeclaration: Program._declare_input_or_output,
    ast.ConstantDeclaration: Program._declare_constant,
    ast.AliasStatement: Program._declare_alias,
    ast.QuantumGateDefinition: Program._define_gate,
    Opaque: Program._define_opaque,
    ast.SubroutineDefinition: Program._define_subroutine,
    ast.ExternDeclaration: Program._extern,
    ast.Include: Program._include_library,
}
