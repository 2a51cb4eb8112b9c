"""The words in a circuit's picture."""

import math

from noe_ref.circuits.expressions import Expression, Operand
from noe_ref.circuits.gates import WIDTHS
from noe_ref.circuits.operations import Assign, Channel, For, If, Measure, Operation, While
from noe_ref.core.autodiff import value
from noe_ref.derivations.circuit_wording import multiple_of_pi, plainest, register_of, written
from noe_ref.derivations.phrases import verbatim

_LONGEST = 72  # characters of a formula
_NAMES = {"sdg": "S†", "tdg": "T†", "sx": "√X", "sxdg": "√X†", "reset": "|0⟩", "unitary": "U"}
_SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "*": "·", "-": "−"}


def labels(op: Operation) -> list[str]:
    """What stands on each of the operation's wires: a marker's name, or the text of a box."""
    if isinstance(op, Assign):
        return [f"{formula(Expression('bits', *op.bits))} ← {formula(op.value)}"]
    if op.name == "measure":  # the first line is left for the picture of a meter
        return [f"\n→{_cut(op.writes[0])}"]
    if isinstance(op, Measure):
        letters = list(op.letters or "I")
        letters[0] = "−" * (op.sign < 0) + letters[0]
        return [f"{letter}\n→{_cut(op.bit)}" for letter in letters]
    name, controls = op.name, op.controls
    while name in WIDTHS and name[0] == "c":
        name, controls = name[1:], (*controls, 1)
    dots, width = (
        ["control" if x else "open control" for x in controls],
        len(op.qubits) - len(controls),
    )
    if name == "gphase":
        return dots or [f"global phase\n{formula(op.angle)}"]
    if name == "swap" or (name == "x" and dots):
        return dots + ["swap" if name == "swap" else "target"] * width
    text = name.replace("_", " ") if isinstance(op, Channel) else _NAMES.get(name, name.upper())
    numbered = name in ("unitary", "channel") and width > 1
    below = f"\n{', '.join(map(formula, numbers(op)))}" if numbers(op) else ""
    return dots + [text + f" {k}" * numbered + below for k in range(width)]


def numbers(op: Operation) -> tuple[Operand, ...]:
    """Its angles, its rates of noise, or its chances of misreading."""
    if isinstance(op, Measure):
        return op.error or ()
    return op.rates if isinstance(op, Channel) else op.angles


def footnote(op: Operation) -> str:
    """The options, which stand under the operation."""
    notes = [f"phase {formula(op.angle)}"] if op.name == "gphase" and op.controls else []
    if op.condition is not None:
        notes.append(f"if {formula(plainest(op.condition))}")
    if isinstance(op, Measure) and op.error is not None:
        notes.append(f"misread {'/'.join(map(formula, op.error))}")
    if op.postselect is not None:
        notes.append(f"keep {op.postselect}")
    return "; ".join(notes)


def headings(op: Operation) -> list[str]:
    """A heading for each block, but for an empty `else`."""
    if isinstance(op, For):
        return [f"repeat {op.times:,}×"]
    assert isinstance(op, If | While)
    first = f"{op.name[:-1]} {formula(plainest(op.test))}"
    return [first, "else"] if isinstance(op, If) and op.otherwise else [first]


def formula(x: Operand) -> str:
    """A multiple of π, a number to three digits, or an expression as one would write it by hand."""
    return _cut(written(x, lambda leaf: verbatim(_leaf(leaf)), _sign).text)


def _leaf(x: Operand) -> str:
    if isinstance(x, int):
        return str(x) if abs(x) < 10**20 else f"{'-' * (x < 0)}2^{math.log2(abs(x)):.4g}"
    if not isinstance(x, Expression):
        return multiple_of_pi(float(value(x))) or f"{float(value(x)) + 0.0:.3g}"
    if register := register_of(x):
        return f"{register}[0:{len(x.bits) - 1}]"
    return f"{{{', '.join(x.bits)}}}" if len(x.bits) > 1 else x.bits[0]


def _sign(kind: str) -> str:
    sign = _SIGNS.get(kind, kind)
    return f" {sign} " if kind in ("&", "|", "^", "+", "-") else sign


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
