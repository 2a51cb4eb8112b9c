"""Names for what a circuit uses, and so for what a simulator or a compiler supports."""

from collections.abc import Iterable
from typing import Any

from noe_ref.circuits import noise
from noe_ref.circuits.builder import Builder
from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.gates import WIDTHS
from noe_ref.circuits.operations import Gate, If, Measure, Operation, walk

MEASUREMENTS = ("measure", "measure_pauli")
#: What a backend of circuits is sent unless it declares otherwise.
FEATURES = (
    *("x", "h", "y", "z", "s", "sdg", "t", "tdg", "cx", "cy", "cz", "swap", "ccx"),
    *("ry", "rx", "rz", "rxx", "ryy", "rzz"),
    *MEASUREMENTS,
    *("reset", "when", "postselect"),
)
GATES = (*dict.fromkeys(name for name in (*FEATURES, *WIDTHS) if name in WIDTHS), "unitary")
NOISE = (*noise.NAMES, "channel")
#: Named bits and their assignment, conditions of several bits, and blocks.
CLASSICAL = ("registers", "assign", "expressions", "if_", "for_", "while_")
#: Ways of writing a program that only OpenQASM has.
SYNTAX = ("barrier", "broadcast", "gate_definitions", "subroutines", "syntax", "rare_syntax")
#: Everything that can be declared. "when:x" is a condition on x; "when", on any gate or noise.
ALL_FEATURES = (
    *dict.fromkeys((*FEATURES, *GATES, "controlled", *NOISE, "readout_error", *CLASSICAL, *SYNTAX)),
    *(f"when:{name}" for name in (*GATES, *NOISE, *MEASUREMENTS, "reset", "assign")),
)


def as_features(operations: Iterable[str] | None) -> frozenset[str]:
    """Checked names from ALL_FEATURES, a measurement among them. None is FEATURES."""
    if isinstance(operations, str):
        raise TypeError(f"operations must be a list of names, got the one string {operations!r}")
    names = frozenset(FEATURES if operations is None else operations)
    if unknown := names.difference(ALL_FEATURES):
        known = " ".join(name for name in ALL_FEATURES if ":" not in name)
        raise ValueError(
            f"operations holds {min(map(repr, unknown))}; expected when:NAME or names from: {known}"
        )
    if names.isdisjoint(MEASUREMENTS):
        raise ValueError("operations must include measure or measure_pauli")
    return names


def with_implied(names: frozenset[str]) -> frozenset[str]:
    """The names with "when" spelled out for each gate and kind of noise among them."""
    conditioned = {f"when:{x}" for x in names.intersection((*GATES, *NOISE)) if "when" in names}
    return names - {"when"} | conditioned


def features_of(operations: Iterable[Operation]) -> set[str]:
    """The names of the operations, with those of the options "when" and "postselect" if in use."""
    found = set()
    for op in walk(operations):
        options = {"when": op.condition, "postselect": op.postselect}
        found |= {op.name, *(name for name, given in options.items() if given is not None)}
    return found


def requirements(circuit: Builder) -> frozenset[str]:
    """All that must be declared for a circuit to be sent, in the names of `with_implied`."""
    operations = circuit.operations
    found: set[str] = set()
    written = _add_required(operations, found, conditioned=False)
    records = [f"m{k}" for k in range(circuit.n_measurements)]
    if not written == records == list(circuit.bits) or circuit.hidden_bits:
        found.add("registers")
    return frozenset(found)


def _add_required(operations: Iterable[Operation], found: set[str], conditioned: bool) -> list[str]:
    """Add what the operations need to `found`, and list the bits that they write."""
    written: list[str] = []
    for op in operations:
        found.add(getattr(op, "form", op.name))  # a block that stands for SYNTAX has a form
        if op.condition is not None or (conditioned and not op.blocks):
            found.add(f"when:{op.name}")
        if op.controls:
            found.add("controlled")
        if op.condition is not None:
            found.update(_needs(op.condition))
        if Expression in map(type, op.angles):
            found.add("expressions")
        if isinstance(op, Gate):
            continue
        if op.postselect is not None:
            found.add("postselect")
        if isinstance(op, Measure) and op.error is not None:
            found.add("readout_error")
        found.update(_needs(op.test), _needs(op.value))
        written += op.writes
        for block in op.blocks:
            written += _add_required(block, found, conditioned or isinstance(op, If))
    return written


def _needs(x: Any) -> list[str]:
    """What a value needs. A constant, a bit, or a bit equal to a constant needs nothing."""
    if not isinstance(x, Expression):
        return []
    is_equality = x.kind == "==" and [getattr(y, "kind", "") for y in x.operands] == ["bits", ""]
    return ["registers"] * (len(x.bits) > 1) if is_equality or x.kind == "bits" else ["expressions"]
