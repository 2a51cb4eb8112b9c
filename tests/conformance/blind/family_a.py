"""Family A: an operation does the wrong thing, because of what stands next to it or around it.

The contexts are those that select a special path in a simulator, or a peephole rule in a compiler.
The errors are slips within the one operation: its matrix, its operands, its condition or its bit.
"""

import math

import noe_ref as noe
from noe_ref.circuits.operations import Assign, For, Gate, If, Measure, While
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind.sites import (
    Family,
    guarded_like,
    is_gate,
    kind_of,
    named,
    share_a_qubit,
)

MEASUREMENTS = ("measure", "measure_pauli")


def is_conditioned(op):
    return op is not None and (op.condition is not None or op.name == "if_")


def fires_on_zeros(s):
    return s.guard is not None and s.guard.evaluate(dict.fromkeys(s.guard.bits, 0))


def reads_a_register(test):
    """Whether it reads several bits as one number, and not only one bit at a time."""
    if not isinstance(test, noe.Expression):
        return False
    return len(test.bits) > 1 if test.kind == "bits" else any(map(reads_a_register, test.operands))


def repeats(s):
    other = s.on_wire(-1)
    return other is not None and kind_of(other) == kind_of(s.op) and other.qubits == s.op.qubits


def after_a_wide_gate(s):
    return is_gate(other := s.on_wire(-1)) and len(other.qubits) > 1


def numbers(op):
    """Its angles, or none if any depends on bits."""
    return op.angles if all(isinstance(x, float) for x in op.angles) else ()


CONTEXTS = {
    "anywhere": lambda s: True,
    "conditioned": lambda s: s.guard is not None,
    "conditioned on reading 0": fires_on_zeros,
    "conditioned on a register": lambda s: reads_a_register(s.guard),
    "in an else": lambda s: s.branch == "else",
    "in a for": lambda s: "for_" in s.branches,
    "in a while": lambda s: "while_" in s.branches,
    "last in a block": lambda s: s.parent and s.sibling(1) is None,
    "first on its qubits": lambda s: (
        s.op.qubits and not any(share_a_qubit(s.op, op) for op in s.earlier)
    ),
    "just after its qubit is measured": lambda s: named(s.on_wire(-1), *MEASUREMENTS),
    "just before its qubit is measured": lambda s: named(s.on_wire(1), *MEASUREMENTS),
    "just after its qubit is reset": lambda s: named(s.on_wire(-1), "reset"),
    "just before its qubit is reset": lambda s: named(s.on_wire(1), "reset"),
    "just after its like on the same qubits": repeats,
    "just after a gate of several qubits": after_a_wide_gate,
    "next after a conditioned operation": lambda s: is_conditioned(s.sibling(-1)),
    "next before a conditioned operation": lambda s: is_conditioned(s.sibling(1)),
    "operands descending": lambda s: not s.op.blocks and s.op.qubits[:1] > s.op.qubits[-1:],
    "on the last of several qubits": lambda s: s.n_qubits > 1 and s.n_qubits - 1 in s.op.qubits,
    "with a negative angle": lambda s: any(x < 0 for x in numbers(s.op)),
}

#: The entry that a slip in a table of gates would take.
CONFUSED = {"x": "y", "y": "x", "z": "s", "s": "t", "t": "s", "sdg": "tdg", "tdg": "sdg", "sx": "x"}
CONFUSED |= {"rx": "ry", "ry": "rx", "rz": "rx", "rxx": "ryy", "ryy": "rxx", "rzz": "rxx"}
CONFUSED |= {"cx": "cz", "cy": "cx", "cz": "cx", "crx": "cry", "cry": "crx", "swap": "cx"}
CONFUSED |= {"cp": "crz", "crz": "cp"}


def confused(s):
    if s.op.name == "h":
        return [s.op.replace(name="ry", angles=(math.pi / 2,))]
    return s.op.name in CONFUSED and [s.op.replace(name=CONFUSED[s.op.name])]


def on_the_next_qubit(s):
    if s.op.blocks or not s.op.qubits:
        return None
    *others, last = s.op.qubits
    moved = (last + 1) % s.n_qubits
    return moved not in others and [s.op.replace(qubits=(*others, moved))]


def has_control(op):
    return is_gate(op) and (bool(op.controls) or op.name.startswith("c"))


def control_lost(s):
    op = s.op
    if op.controls:
        return [op.replace(qubits=op.qubits[1:], controls=op.controls[1:])]
    return has_control(op) and [
        op.replace(name=op.name[1:], qubits=op.qubits[1:], angles=op.angles[:3])
    ]


def control_negated(s):
    flip = Gate("x", s.op.qubits[:1])
    return has_control(s.op) and [flip, s.op, flip]


def condition_reads_the_bit_before(s):
    test = s.own_test
    if test is None or len(test.bits) > 1 or test.bits[0] not in s.bits[1:]:
        return None
    other = s.bits[s.bits.index(test.bits[0]) - 1]
    return [s.with_test(test.renamed({test.bits[0]: other}))]


def register_read_backwards(s):
    def backwards(x):
        if not reads_a_register(x):
            return x
        parts = x.bits[::-1] if x.kind == "bits" else map(backwards, x.operands)
        return noe.Expression(x.kind, *parts)

    return reads_a_register(s.own_test) and [s.with_test(backwards(s.own_test))]


def answer_inverted(s):
    if named(s.op, "measure_pauli"):
        return [s.op.replace(sign=-s.op.sign)]
    flip = Gate("x", s.op.qubits)
    return named(s.op, "measure") and [flip, s.op, flip]


def bit_off_by_one(s):
    if not isinstance(s.op, Measure) or s.op.bit not in s.bits[1:]:
        return None
    return [s.op.replace(bit=s.bits[s.bits.index(s.op.bit) - 1])]


def followed_by(name, kinds):
    """An error: a gate, or a reset, strikes the operation's qubit after it."""

    def edit(s):
        if not named(s.op, *kinds):
            return None
        extra = getattr(noe.Circuit(s.n_qubits), name)(s.op.qubits[0]).operations
        return [s.op, *guarded_like(s.op, *extra)]

    return edit


def rounds(change):
    return lambda s: isinstance(s.op, For) and [s.op.replace(times=max(s.op.times + change, 0))]


def scaled(factor):
    return lambda s: [s.op.replace(angles=tuple(factor * x for x in s.op.angles))]


ERRORS = {
    "dropped": lambda s: [],
    "done twice": lambda s: [s.op, s.op],
    "inverted": lambda s: is_gate(s.op) and [*inverse([s.op])],
    "taken for a similar gate": confused,
    "operands reversed": lambda s: (
        s.op.qubits and not s.op.blocks and [s.op.replace(qubits=s.op.qubits[::-1])]
    ),
    "on the next qubit": on_the_next_qubit,
    "angle halved": lambda s: s.op.angles and scaled(0.5)(s),
    "angle doubled": lambda s: s.op.angles and scaled(2)(s),
    "control lost": control_lost,
    "control negated": control_negated,
    "condition ignored": lambda s: s.op.condition is not None and [s.with_test(None)],
    "condition negated": lambda s: s.own_test is not None and [s.with_test(s.own_test == 0)],
    "condition reads the bit before": condition_reads_the_bit_before,
    "register read backwards": register_read_backwards,
    "answer inverted": answer_inverted,
    "answer goes to the bit before": bit_off_by_one,
    "measurement clears its qubit": followed_by("reset", ["measure"]),
    "reset leaves 1": followed_by("x", ["reset"]),
    "Pauli's sign lost": lambda s: named(s.op, "measure_pauli") and [s.op.replace(sign=1)],
    "Y measured as X": lambda s: (
        named(s.op, "measure_pauli") and [s.op.replace(letters=s.op.letters.replace("Y", "X"))]
    ),
    "postselection ignored": lambda s: (
        s.op.postselect is not None and [s.op.replace(postselect=None)]
    ),
    "value assigned backwards": lambda s: (
        isinstance(s.op, Assign) and [s.op.replace(bits=s.op.bits[::-1])]
    ),
    "else dropped": lambda s: isinstance(s.op, If) and [s.op.replace(otherwise=())],
    "else always runs": lambda s: (
        isinstance(s.op, If) and [s.op.replace(otherwise=()), *s.op.otherwise]
    ),
    "one round more": rounds(1),
    "one round fewer": rounds(-1),
    "while runs at most once": lambda s: isinstance(s.op, While) and [If(s.op.test, s.op.body)],
    "while runs at least once": lambda s: isinstance(s.op, While) and [*s.op.body, s.op],
}

FAMILY = Family(CONTEXTS, ERRORS)
