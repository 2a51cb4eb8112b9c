"""Family C: an operation goes wrong on one of the special paths of a simulator or a compiler.

Each context is one circumstance that may select such a path: a pattern of gates, a fact about the
flow of bits, the shape of a block or a property of the whole program. Each error is one slip in
optimising, lowering or running the operation. No context is one of family A's or B's, and the
errors taken from `SLIPS` are the most ordinary of theirs.

The entries are those of a longer list for which the last byte of the name's SHA-256 is even.
"""

import functools
import math

import noe_ref as noe
from noe_ref.circuits.operations import Assign, Gate, If, Measure, Reset
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind import family_a, family_b
from tests.conformance.blind.family_a import MEASUREMENTS, has_control, numbers
from tests.conformance.blind.family_b import (
    can_take_a_condition,
    is_clifford_angle,
    measurements,
    with_angles,
    y_negated,
)
from tests.conformance.blind.sites import (
    Family,
    guarded_like,
    is_gate,
    kind_of,
    named,
    share_a_qubit,
)

SLIPS = family_a.ERRORS | family_b.ERRORS
CLIFFORD = ("id", "gphase", "x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "cx", "cy", "cz", "swap")
ROTATIONS = ("rx", "ry", "rz", "p", "u", "rxx", "ryy", "rzz")


def of_the_program(fact):
    """A function of all the sites, as a function of any one. It is worked out once."""
    cached = functools.lru_cache(maxsize=16)(lambda first: fact(first.program))
    return lambda s: cached(s.program[0])


def bits_read(op):
    return {name for x in op.expressions() for name in x.bits}


def guard_bits(s):
    return () if s.guard is None else s.guard.bits


def register_of(s, name):
    """The bits of the register that holds the named bit."""
    prefix = name.partition("[")[0] + "["
    return tuple(other for other in s.bits if other.startswith(prefix))


def is_wide_gate(op):
    return is_gate(op) and len(op.qubits) > 1


def is_beyond_clifford(op):
    if not is_gate(op) or (op.name in CLIFFORD and not op.controls):
        return False
    turns = op.name in ROTATIONS and not op.controls and numbers(op)
    return not (turns and all(map(is_clifford_angle, turns)))


@of_the_program
def first_beyond_clifford(program):
    return next((s for s in program if is_beyond_clifford(s.op)), None)


@of_the_program
def last_reads(program):
    """For each bit that is read, the position of its last reader."""
    return {name: s.position for s in program for name in bits_read(s.op)}


@of_the_program
def last_writes(program):
    """For each bit that is written, the position of its last writer."""
    return {name: s.position for s in program for name in s.op.writes}


@of_the_program
def measures_only_at_the_end(program):
    """So one state can be sampled for all shots."""
    measured = set()
    for s in program:
        if s.op.blocks or named(s.op, "reset") or bits_read(s.op):
            return False
        if not measured.isdisjoint(s.op.qubits):
            return False
        measured.update(s.op.qubits if isinstance(s.op, Measure) else ())
    return True


@of_the_program
def more_answers_than_qubits(program):
    return sum(isinstance(s.op, Measure) for s in program) > program[0].n_qubits


def in_a_run(s):
    """Three gates of one qubit follow each other on the wire, and it is the middle one."""
    run = s.op, s.on_wire(-1), s.on_wire(1)
    return all(is_gate(op) and len(op.qubits) == 1 for op in run)


def before_its_inverse(s):
    other = s.on_wire(1)
    return is_gate(s.op) and is_gate(other) and other == next(inverse([s.op]))


def on_the_control_before(s):
    """It meets the controlled gate before it at the control alone, and so may commute with it."""
    other = s.on_wire(-1)
    return has_control(other) and set(other.qubits) & set(s.op.qubits) == {other.qubits[0]}


def next_after_elsewhere(*names):
    return lambda s: named(other := s.sibling(-1), *names) and not share_a_qubit(other, s.op)


def while_an_answer_waits(s):
    """A bit has been measured, which a later operation reads and this one does not."""
    reads = last_reads(s)
    waiting = (op.bit for op in measurements(s.earlier) if reads.get(op.bit, -1) > s.position)
    return any(name not in guard_bits(s) for name in waiting)


def steered_at_once(s):
    holder = s if s.own_test is not None else s.parent
    before = s.guard is not None and holder.sibling(-1)
    return before and not set(before.writes).isdisjoint(s.guard.bits)


def steered_by_an_unwritten_bit(s):
    return s.guard is not None and not set(s.guard.bits) <= {
        name for op in s.earlier for name in op.writes
    }


def first_to_entangle(s):
    """It joins qubits, of which none has met another so far."""
    wide = (op for op in s.earlier if len(op.qubits) > 1)
    joins = len(s.op.qubits) > 1 and not s.op.blocks
    return joins and not any(share_a_qubit(op, s.op) for op in wide)


def partner_was_measured(s):
    partners = set()
    for op in s.earlier:
        if is_wide_gate(op) and share_a_qubit(op, s.op):
            partners |= set(op.qubits) - set(s.op.qubits)
        elif isinstance(op, Measure) and not partners.isdisjoint(op.qubits):
            return True
    return False


CONTEXTS = {
    "within a run of one-qubit gates": in_a_run,
    "just before its inverse": before_its_inverse,
    "on the control of the gate before": on_the_control_before,
    "in a program of Clifford gates alone": lambda s: first_beyond_clifford(s) is None,
    "in a program that measures only at the end": measures_only_at_the_end,
    "in a program with more measurements than qubits": more_answers_than_qubits,
    "in a program of one qubit": lambda s: s.n_qubits == 1,
    "last on its qubits": lambda s: (
        s.op.qubits and not any(share_a_qubit(op, s.op) for op in s.later)
    ),
    "after twelve or more operations": lambda s: s.position >= 12,
    "after a postselection": lambda s: any(op.postselect is not None for op in s.earlier),
    "next after a measurement of other qubits": next_after_elsewhere(*MEASUREMENTS),
    "next after a reset of another qubit": next_after_elsewhere("reset"),
    "between a measurement and what it steers": while_an_answer_waits,
    "writes a bit that is written again later": lambda s: any(
        last_writes(s)[name] > s.position for name in s.op.writes
    ),
    "steered by the operation just before": steered_at_once,
    "steered by a bit that is not yet written": steered_by_an_unwritten_bit,
    "steered by a bit that is written again later": lambda s: any(
        last_writes(s).get(name, -1) > s.position and any(name in op.writes for op in s.earlier)
        for name in guard_bits(s)
    ),
    "alone in a block": lambda s: s.parent and len(s.block) == 1,
    "in an if that has an else": lambda s: s.branch == "then" and s.parent.op.otherwise,
    "in a loop of one round": lambda s: s.branch == "for_" and s.parent.op.times == 1,
    "next before a loop": lambda s: named(s.sibling(1), "for_", "while_"),
    "the first to entangle its qubits": first_to_entangle,
    "on a qubit whose partner was measured": partner_was_measured,
    "on the first of several qubits": lambda s: s.n_qubits > 1 and 0 in s.op.qubits,
}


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
