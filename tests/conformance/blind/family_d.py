"""Family D: an operation goes wrong on one of the special paths of a simulator or a compiler.

Each context is one circumstance that may select such a path: a pattern of gates, a fact about the
flow of bits, the shape of a block or a property of the whole program. Each error is one slip in
optimising, lowering or running the operation. No context is one of family A's or B's, and the
errors taken from `SLIPS` are the most ordinary of theirs.

The entries are those of a longer list for which the last byte of the name's SHA-256 is odd.
"""

import math

import noe_ref as noe
from noe_ref.circuits.operations import Assign, For, Gate, If, Measure, Reset, While
from tests.conformance.blind.contexts_b import writers_of_its_guard
from tests.conformance.blind.contexts_c import (
    first_beyond_clifford,
    guard_bits,
    is_wide_gate,
    last_reads,
)
from tests.conformance.blind.family_a import has_control, numbers
from tests.conformance.blind.family_b import comparison, lowered, renumbered, with_angles
from tests.conformance.blind.family_c import SLIPS, last_answer_of_its_qubit, register_of
from tests.conformance.blind.sites import (
    Family,
    guarded_like,
    is_gate,
    kind_of,
    named,
    share_a_qubit,
)

DIAGONAL = ("z", "s", "sdg", "t", "tdg", "rz", "p", "cz", "cp", "crz", "rzz")


def after_its_qubits_in_another_order(s):
    other = s.on_wire(-1)
    fits = is_gate(s.op) and is_gate(other) and other.qubits != s.op.qubits
    return fits and set(other.qubits) == set(s.op.qubits)


def source_has_changed(s):
    """The qubit whose answer steers it has had a gate or a reset since."""
    changed = set()
    for op in reversed(s.earlier) if s.guard is not None else ():
        if not isinstance(op, Measure):
            changed.update(op.qubits)
        elif op.bit in s.guard.bits:
            return not changed.isdisjoint(op.qubits)
    return False


def block_skips_a_lower_qubit(s):
    """So the block's own numbering of its qubits differs from the program's."""
    qubits = s.parent.op.qubits if s.parent else ()
    return qubits != tuple(range(len(qubits)))


def like_in_the_other_branch(s):
    if s.branch not in ("then", "else"):
        return False
    other = s.parent.op.blocks[s.branch == "then"]
    return any(kind_of(op) == kind_of(s.op) for op in other)


def on_a_late_qubit(s):
    """One of its qubits was untouched at the first measurement, so it may be allocated late."""
    used = set()
    for op in s.earlier:
        used.update(op.qubits)
        if isinstance(op, Measure):
            return not used.issuperset(s.op.qubits)
    return False


def just_after(*kinds):
    return lambda s: (other := s.on_wire(-1)) is not None and kind_of(other) in kinds


def after_the_last_reader(s):
    """What stands in the blocks of the last reader is not yet after it."""
    last = max(last_reads(s).values(), default=math.inf)
    holder = s.parent
    while holder is not None and holder.position != last:
        holder = holder.parent
    return last < s.position and holder is None


def angle_seen_before(s):
    angles = numbers(s.op)
    return angles and any(op.angles and numbers(op) == angles for op in s.earlier)


CONTEXTS = {
    "just after a diagonal gate": lambda s: named(s.on_wire(-1), *DIAGONAL),
    "just after a Hadamard": just_after("h"),
    "just after a Pauli gate": just_after("x", "y", "z"),
    "just before a gate of several qubits": lambda s: is_wide_gate(s.on_wire(1)),
    "just after a gate on its qubits in another order": after_its_qubits_in_another_order,
    "on a qubit that was swapped": lambda s: any(
        named(op, "swap") and share_a_qubit(op, s.op) for op in s.earlier
    ),
    "the first gate that is not Clifford": lambda s: first_beyond_clifford(s) is s,
    "after the last operation that reads a bit": after_the_last_reader,
    "writes a bit that is read later": lambda s: any(
        last_reads(s).get(name, -1) > s.position for name in s.op.writes
    ),
    "steered by an assigned bit": lambda s: (
        s.guard is not None and any(isinstance(op, Assign) for op in writers_of_its_guard(s)[-1:])
    ),
    "steered by one bit of a longer register": lambda s: (
        len(guard_bits(s)) == 1 and len(register_of(s, s.guard.bits[0])) > 1
    ),
    "steered by the answer of a qubit that has changed since": source_has_changed,
    "with a condition of its own inside a block": lambda s: s.parent and s.op.condition is not None,
    "in a block that measures": lambda s: (
        s.parent and any(isinstance(op, Measure) for op in s.block)
    ),
    "in a block that skips a lower qubit": block_skips_a_lower_qubit,
    "with its like in the other branch": like_in_the_other_branch,
    "on a qubit that is first used after a measurement": on_a_late_qubit,
    "on a qubit that is reset later": lambda s: any(
        named(op, "reset") and share_a_qubit(op, s.op) for op in s.later
    ),
    "with a small angle": lambda s: any(0 < abs(x) < 0.2 for x in numbers(s.op)),
    "with the angles of an earlier gate": angle_seen_before,
}


def phases_exchanged(s):
    if not named(s.op, "u", "cu"):
        return None
    theta, phi, lam, *rest = s.op.angles
    return [s.op.replace(angles=(theta, lam, phi, *rest))]


def put_off_to_the_end(s):
    step = len(s.block) - 1 - s.index
    return step > 0 and {0: [], step: [s.block[-1], s.op]}


def numbered_within_its_block(s):
    return s.parent and renumbered(lambda s: map(s.parent.op.qubits.index, s.op.qubits))(s)


def lowered_backwards(s):
    return len(steps := lowered(s)) > 1 and guarded_like(s.op, *steps[::-1])


def dephasing(s, qubit):
    """A measurement whose answer is thrown away, under the operation's condition."""
    return [*guarded_like(s.op, Gate("cx", (qubit, s.n_qubits))), Reset((s.n_qubits,))]


def answer_from_a_cache(s):
    last = named(s.op, "measure") and last_answer_of_its_qubit(s)
    return last and guarded_like(s.op, Assign((s.op.bit,), noe.bit(last.bit)))


def bit_of_its_qubit(s):
    fits = named(s.op, "measure") and s.op.qubits[0] < len(s.bits)
    return fits and [s.op.replace(bit=s.bits[s.op.qubits[0]])]


def folded_on_zeros(s):
    """Constant propagation misses the writes to its bits."""
    if s.own_test is None or isinstance(s.op, While):
        return None
    try:
        holds = s.own_test.evaluate(dict.fromkeys(s.own_test.bits, 0))
    except ValueError:
        return None
    if isinstance(s.op, If):
        return list(s.op.then if holds else s.op.otherwise)
    return [s.with_test(None)] if holds else []


def loop_split(s):
    """Each statement is repeated on its own."""
    return isinstance(s.op, For) and [s.op.replace(body=(op,)) for op in s.op.body]


ERRORS = {
    "dropped": SLIPS["dropped"],
    "inverted": SLIPS["inverted"],
    "operands reversed": SLIPS["operands reversed"],
    "condition ignored": SLIPS["condition ignored"],
    "condition negated": SLIPS["condition negated"],
    "angle's sign lost": with_angles(abs),
    "its two phases exchanged": phases_exchanged,
    "put off to the end of its block": put_off_to_the_end,
    "moved to the start of its block": lambda s: (
        s.index > 0 and {0: [], -s.index: [s.op, s.block[0]]}
    ),
    "qubits numbered within its block": numbered_within_its_block,
    "its decomposition runs backwards": lowered_backwards,
    "collapses its control": lambda s: has_control(s.op) and [*dephasing(s, s.op.qubits[0]), s.op],
    "controls on 0 are taken as on 1": lambda s: (
        0 in s.op.controls and [s.op.replace(controls=(1,) * len(s.op.controls))]
    ),
    "reset collapses and does not flip": lambda s: (
        named(s.op, "reset") and dephasing(s, s.op.qubits[0])
    ),
    "the answer is not stored": lambda s: named(s.op, "measure") and dephasing(s, s.op.qubits[0]),
    "repeats its qubit's last answer": answer_from_a_cache,
    "the answer goes to the bit with its qubit's number": bit_of_its_qubit,
    "condition decided on the initial zeros": folded_on_zeros,
    "any value but 0 passes the comparison": comparison(lambda c, k: c != 0),
    "each statement of the loop is repeated on its own": loop_split,
}

FAMILY = Family(CONTEXTS, ERRORS)
