"""Family C: an operation goes wrong on one of the special paths of a simulator or a compiler.

Each context is one circumstance that may select such a path: a pattern of gates, a fact about the
flow of bits, the shape of a block or a property of the whole program. Each error is one slip in
optimising, lowering or running the operation. No context is one of family A's or B's, and the
errors taken from `SLIPS` are the most ordinary of theirs.

The entries are those of a longer list for which the last byte of the name's SHA-256 is even.
"""

import math

import noe_ref as noe
from noe_ref.circuits.operations import Assign, Gate, If, Measure, Reset
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind import family_a, family_b
from tests.conformance.blind.contexts_c import CONTEXTS
from tests.conformance.blind.family_a import numbers
from tests.conformance.blind.family_b import can_take_a_condition, with_angles, y_negated
from tests.conformance.blind.sites import (
    Family,
    guarded_like,
    is_gate,
    kind_of,
    named,
    share_a_qubit,
)

SLIPS = family_a.ERRORS | family_b.ERRORS


def register_of(s, name):
    """The bits of the register that holds the named bit."""
    prefix = name.partition("[")[0] + "["
    return tuple(other for other in s.bits if other.startswith(prefix))


def conjugated(s):
    op = s.op
    if not is_gate(op) or op.name in ("ry", "cry"):
        return None
    if op.name == "unitary":
        return [op.replace(unitary=op.unitary.conj())]
    if op.name in ("u", "cu"):
        return [op.replace(angles=(op.angles[0], *(-x for x in op.angles[1:])))]
    if op.name in ("y", "cy"):
        return y_negated(op)
    return [*inverse([op])]


def merged_with_the_next(s):
    """The next rotation of its qubits takes its angle, whatever its axis or condition."""
    other = s.on_wire(1)
    if other is None or other.qubits != s.op.qubits:
        return None
    angles = numbers(s.op), numbers(other)
    if any(len(each) != 1 for each in angles):
        return None
    return {0: [], s.step_on_wire(1): [other.replace(angles=(s.op.angle + other.angle,))]}


def fused_under_its_condition(s):
    other = s.on_wire(-1)
    fits = s.op.condition is not None and is_gate(other) and can_take_a_condition(other)
    return fits and {s.step_on_wire(-1): [], 0: [*guarded_like(s.op, other), s.op]}


def gate_before_replayed(s):
    """The queue of gates is flushed for it, and not cleared."""
    return is_gate(other := s.on_wire(-1)) and [s.op, other]


def routing_not_undone(s):
    """Its first qubit is swapped with a neighbour to reach the others, and stays there."""
    if s.op.blocks or len(s.op.qubits) < 2:
        return None
    first, last = s.op.qubits[0], s.op.qubits[-1]
    if first - 1 in s.op.qubits or first + 1 in s.op.qubits:  # it needs no routing
        return None
    return [s.op, Gate("swap", (first, first + (1 if last > first else -1)))]


def misses_the_last_swap(s):
    """Swaps are made by relabelling, and it is given the labels from before the last."""
    swaps = (op for op in reversed(s.earlier) if kind_of(op) == "swap")
    swap = next((op for op in swaps if share_a_qubit(op, s.op)), None)
    if swap is None or s.op.blocks:
        return None
    a, b = swap.qubits
    return [s.op.replace(qubits=tuple({a: b, b: a}.get(q, q) for q in s.op.qubits))]


def broadcast(s):
    fits = isinstance(s.op, Gate | Reset) and len(s.op.qubits) == 1
    return fits and [s.op.replace(qubits=(q,)) for q in range(s.n_qubits)]


def last_answer_of_its_qubit(s):
    """The last measurement of Z on its qubit, or None."""
    found = (op for op in reversed(s.earlier) if named(op, "measure") and op.qubits == s.op.qubits)
    return next(found, None)


def reset_clears_the_answer(s):
    last = named(s.op, "reset") and last_answer_of_its_qubit(s)
    return last and [s.op, *guarded_like(s.op, Assign((last.bit,), 0))]


def register_overwritten(s):
    """The answer is stored as a whole word, with zeros for the other bits."""
    if not isinstance(s.op, Measure):
        return None
    others = tuple(name for name in register_of(s, s.op.bit) if name != s.op.bit)
    return others and [s.op, *guarded_like(s.op, Assign(others, 0))]


def answers_exchanged(s):
    steps = range(1, len(s.block) - s.index) if isinstance(s.op, Measure) else ()
    step = next((k for k in steps if isinstance(s.sibling(k), Measure)), None)
    if step is None:
        return None
    other = s.sibling(step)
    return {0: [s.op.replace(bit=other.bit)], step: [other.replace(bit=s.op.bit)]}


def reads_the_latest_answer(s):
    test = s.own_test
    if test is None or len(test.bits) > 1:
        return None
    last = next((op for op in reversed(s.earlier) if isinstance(op, Measure)), None)
    return last and [s.with_test(test.renamed({test.bits[0]: last.bit}))]


def compared(test):
    """The bits and the number of a test `bits == number`, or of a bare bit. Otherwise None."""
    if test is None:
        return None
    if test.kind == "bits":
        return (test.bits, 1) if len(test.bits) == 1 else None
    if test.kind != "==" or getattr(test.operands[0], "kind", None) != "bits":
        return None
    return (test.bits, test.operands[1]) if isinstance(test.operands[1], int) else None


def deferred_without_a_copy(s):
    """The measured qubit itself controls the gate, whatever has happened to it since."""
    bits, number = compared(s.own_test) or ((), None)
    if not is_gate(s.op) or len(bits) != 1 or number not in (0, 1):
        return None
    source = next((op for op in reversed(s.earlier) if bits[0] in op.writes), None)
    if not named(source, "measure") or share_a_qubit(source, s.op):
        return None
    qubits, controls = (*source.qubits, *s.op.qubits), (number, *s.op.controls)
    return [s.op.replace(qubits=qubits, controls=controls, condition=None)]


def whole_register_compared(s):
    bits, number = compared(s.own_test) or ((), None)
    register = register_of(s, bits[0]) if len(bits) == 1 else ()
    return len(register) > 1 and [s.with_test(noe.Expression("bits", *register) == number)]


def dangling_else(s):
    """The `else` goes to the condition that ends the first branch."""
    if not (isinstance(s.op, If) and s.op.then and s.op.otherwise):
        return None
    *rest, last = s.op.then
    if last.condition is not None:
        last = If(last.condition, (last.replace(condition=None),))
    if not isinstance(last, If) or last.otherwise:
        return None
    return [If(s.op.test, (*rest, If(last.test, last.then, s.op.otherwise)))]


ERRORS = {
    "done twice": SLIPS["done twice"],
    "taken for a similar gate": SLIPS["taken for a similar gate"],
    "on the next qubit": SLIPS["on the next qubit"],
    "angle halved": SLIPS["angle halved"],
    "control lost": SLIPS["control lost"],
    "answer inverted": SLIPS["answer inverted"],
    "moved before its neighbour on the wire": SLIPS["moved before its neighbour on the wire"],
    "moved after its neighbour on the wire": SLIPS["moved after its neighbour on the wire"],
    "qubits counted from the other end": SLIPS["qubits counted from the other end"],
    "last step of its decomposition lost": SLIPS["last step of its decomposition lost"],
    "complex conjugated": conjugated,
    "angle read as half turns": with_angles(lambda x: x * math.pi),
    "angle snapped to a multiple of π/2": with_angles(lambda x: x - math.remainder(x, math.pi / 2)),
    "merged into the next rotation": merged_with_the_next,
    "the gate before is fused under its condition": fused_under_its_condition,
    "the next operation is skipped": lambda s: s.sibling(1) is not None and {1: []},
    "the gate before is done again after it": gate_before_replayed,
    "the swap that routes it is not undone": routing_not_undone,
    "takes its qubits from before the last swap": misses_the_last_swap,
    "broadcast to every qubit": broadcast,
    "leaves a Z on its target": lambda s: (
        not s.op.blocks and s.op.qubits and [s.op, *guarded_like(s.op, Gate("z", s.op.qubits[-1:]))]
    ),
    "reset clears its qubit's last answer": reset_clears_the_answer,
    "the answer clears the rest of its register": register_overwritten,
    "exchanges bits with the next measurement": answers_exchanged,
    "Pauli letters in reverse order": lambda s: (
        named(s.op, "measure_pauli") and [s.op.replace(letters=s.op.letters[::-1])]
    ),
    "condition reads the latest answer": reads_the_latest_answer,
    "condition becomes a control on the measured qubit": deferred_without_a_copy,
    "a bit's whole register is compared": whole_register_compared,
    "only the first statement of a block is kept": lambda s: (
        s.op.blocks and [s.op.with_blocks(lambda block: block[:1])]
    ),
    "the else goes to the inner if": dangling_else,
}

FAMILY = Family(CONTEXTS, ERRORS)
