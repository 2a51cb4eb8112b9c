"""A circuit's operations and conditions in words."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from noe_ref.circuits.expressions import Expression, register_names
from noe_ref.circuits.operations import Assign, Channel, Gate, Measure, Operation
from noe_ref.circuits.operators import COMPARISONS, OPERATORS
from noe_ref.derivations.circuit_working import Conditions
from noe_ref.derivations.phrases import Phrase, listed, named, say, verbatim

_GATES = {"cx": "CNOT", "ccx": "Toffoli", "sdg": "$S†$", "tdg": "$T†$", "unitary": "a unitary"}
_GATES |= {"sxdg": "$SX†$", "gphase": "the phase"}
_NOISE = {
    "amplitude_damp": "amplitude damping",
    "channel": "noise",
    "depolarize": "depolarizing noise",
    "pauli_noise": "Pauli noise",
    "phase_damp": "phase damping",
}
_SIGNS = {"==": "=", "^": "xor"}

#: What each bit is called.
BitNames = Mapping[str, Phrase]


def action(op: Operation, names: BitNames) -> Phrase:
    """What an operation does, such as "CNOT on qubits 0, 1"."""
    if isinstance(op, Assign):
        form = "set {} to ({})" if getattr(op.value, "kind", "") in OPERATORS else "set {} to {}"
        return say(form, formula(Expression("bits", *op.bits), names), formula(op.value, names))
    if isinstance(op, Measure):
        what = "" if op.name == "measure" else f"{'-' * (op.sign < 0)}{op.letters or 'I'}"
        kept = "" if op.postselect is None else f", and keep {op.postselect}"
        subject = " on ".join(filter(None, [what, _qubits(op.qubits)]))
        return say(f"measure {subject} into {{}}{kept}", names[op.bit])
    if isinstance(op, Channel):
        words = _NOISE.get(op.name, op.name.replace("_", " "))
        rates = f" ({', '.join(f'{float(rate):.4g}' for rate in op.rates)})" if op.rates else ""
        return say(f"{words}{rates} on {_qubits(op.qubits)}")
    if not isinstance(op, Gate):
        return say(f"reset {_qubits(op.qubits)}")
    angles = [formula(x, names) if isinstance(x, Expression) else _angle(x) for x in op.angles]
    targets = op.qubits[len(op.controls) :]
    words = _GATES.get(op.name, op.name.upper()) + "({})" * bool(angles)
    words += f" on {_qubits(targets)}" * bool(targets)
    controls = [f"qubit {q} is {x}" for q, x in zip(op.qubits, op.controls, strict=False)]
    return say(words + f", where {' and '.join(controls)}" * bool(controls), listed(angles))


def condition(tests: Conditions, names: BitNames) -> Phrase:
    """Tests that must hold or fail, such as "m0 = 1 and not (m1 = 1)"."""
    parts = []
    for given, holds, round_ in tests:
        test = plainest(given)
        is_bit = isinstance(test, Expression) and test.kind == "bits" and len(test.bits) == 1
        words = formula(test == int(holds) if is_bit else test, names)
        form = "{}" if holds or is_bit else "not ({})"
        parts.append(say(form + f" (round {round_})" * bool(round_), words))
    return listed(parts, " and ")


def plainest(test: Any) -> Any:
    """A nested test of a few bits as `bits == value` or `bits != value`, if that is all it says.

    OpenQASM's casts leave such tests: int[2](c) != 0 is read as (c + 2) % 4 - 2 != 0.

    >>> import noe_ref as noe
    >>> c = noe.register("c", 2)
    >>> plainest((c + 2) % 4 - 2 != 0).kind, plainest((c + 2) % 4 - 2 == -1).operands[1]
    ('!=', 3)
    """
    registers = {x.bits for x in _leaves(test)}
    is_nested = any(getattr(x, "kind", "bits") != "bits" for x in getattr(test, "operands", ()))
    if not is_nested or len(registers) != 1 or len(bits := registers.pop()) > 4:
        return test
    memories = [{bit: n >> k & 1 for k, bit in enumerate(bits)} for n in range(2 ** len(bits))]
    try:
        passes = [bool(test.evaluate(memory)) for memory in memories]
    except (ValueError, ArithmeticError):  # at a value that the program may never reach
        return test
    if passes.count(True) == 1:
        return Expression("bits", *bits) == passes.index(True)
    return Expression("bits", *bits) != passes.index(False) if passes.count(False) == 1 else test


def _leaves(x: Any) -> list[Expression]:
    """The bits and registers in an expression."""
    if not isinstance(x, Expression):
        return []
    return [x] if x.kind == "bits" else [leaf for each in x.operands for leaf in _leaves(each)]


def formula(x: Any, names: BitNames) -> Phrase:
    """An expression of bits. Several bits together are the number that they spell."""

    def leaf(x: Any) -> Phrase:
        if not isinstance(x, Expression):
            return _angle(x) if isinstance(x, float) else named(f"{int(x)}")
        register = register_of(x)
        if register and f"{register}[{len(x.bits)}]" not in names:
            return named(register)
        terms = [say(f"{2**k} " * bool(k) + "{}", names[bit]) for k, bit in enumerate(x.bits)]
        return terms[0] if len(terms) == 1 else say("({})", listed(terms, " + "))

    return written(x, leaf, lambda kind: f" {_SIGNS.get(kind, kind)} ")


def written(x: Any, leaf: Callable[[Any], Phrase], sign: Callable[[str], str]) -> Phrase:
    """An expression with its brackets. `leaf` writes numbers and bits, and `sign` operators."""
    if not isinstance(x, Expression) or x.kind == "bits":
        return leaf(x)
    parts = [written(each, leaf, sign) for each in x.operands]
    if x.kind not in OPERATORS:
        return say("{}({})", verbatim(x.kind), listed(parts))
    words = []
    for each, part in zip(x.operands, parts, strict=True):
        if isinstance(each, Expression):
            is_bare = each.kind not in OPERATORS
        else:  # not so -2 in (-2)**c, or π/2 in c/(π/2)
            is_bare = x.kind in COMPARISONS or bool(re.fullmatch("[0-9.]+|π", part.text))
        words += [verbatim(sign(x.kind)), part if is_bare else say("({})", part)]
    return listed(words[1:], "")


def register_of(x: Expression) -> str | None:
    """The name of a register, if the bits are two or more of its first ones, in turn."""
    name = x.bits[0].partition("[")[0]
    return name if len(x.bits) > 1 and x.bits == register_names(name, len(x.bits)) else None


def _qubits(qubits: Sequence[int]) -> str:
    return f"qubit{'s' * (len(qubits) > 1)} {', '.join(map(str, qubits))}" if qubits else ""


def _angle(x: Any) -> Phrase:
    turn = multiple_of_pi(float(x))
    return say(f"${turn}$") if turn else named(f"{float(x):.4g}")


def multiple_of_pi(angle: float) -> str | None:
    """The angle as a simple multiple of π other than 0, if it is one.

    >>> multiple_of_pi(-2 * math.pi / 3), multiple_of_pi(3.14)
    ('-2π/3', None)
    """
    turn = Fraction(angle / math.pi).limit_denominator(24)
    if not 0 < abs(turn) < 100 or abs(turn * math.pi - angle) > 1e-14:
        return None
    top = {1: "", -1: "-"}.get(turn.numerator, f"{turn.numerator}")
    return f"{top}π{f'/{turn.denominator}' * (turn.denominator > 1)}"
