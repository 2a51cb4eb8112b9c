"""Family G: the paths that a tool for dynamic circuits takes, and what goes wrong on them.

A context is a reason to leave the usual path: a shortcut, a layout, a cache or a lowering.
An error is a slip of the kind that such code makes. Any error may meet any context.
"""

import math

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Assign, For, Gate, If, Measure, Reset
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind.family_a import numbers
from tests.conformance.blind.family_f import follows_a_join, writers
from tests.conformance.blind.sites import Family, guarded_like, is_gate, named, share_a_qubit

MEASUREMENTS = ("measure", "measure_pauli")
#: The controls that are part of a gate's name.
BUILT_IN_CONTROLS = dict.fromkeys(("cx", "cy", "cz", "ch", "cp", "crx", "cry", "crz"), 1)
BUILT_IN_CONTROLS |= {"cu": 1, "cswap": 1, "ccx": 2}
#: The gate in the next row of a table of names.
LOOKALIKES = {"x": "y", "y": "x", "z": "s", "s": "t", "t": "s", "sdg": "tdg", "tdg": "sdg"}
LOOKALIKES |= {"sx": "x", "sxdg": "x", "rx": "ry", "ry": "rx", "rxx": "ryy", "ryy": "rxx"}
LOOKALIKES |= {"cx": "cz", "cy": "cx", "cz": "cx", "crx": "cry", "cry": "crx"}
LOOKALIKES |= {"crz": "cp", "cp": "crz", "rzz": "cp"}


def comparison(test):
    """The bits and the integer that a test compares them with, or None."""
    if test is None:
        return None
    return (test.bits, 1) if test.kind == "bits" and len(test.bits) == 1 else test.equality


def on_untouched_qubits(s):
    """Qubits are allocated late, or known to be in |0>."""
    return bool(s.op.qubits) and not any(share_a_qubit(op, s.op) for op in s.earlier)


def before_final_readout(s):
    """Its qubits are only measured from here on, so the tool samples from one state."""
    rest = [op for op in s.later if share_a_qubit(op, s.op)]
    return bool(rest) and all(named(op, *MEASUREMENTS) for op in rest)


def on_measured_qubit(s):
    """One of its qubits has been measured, and not reset since."""
    for q in s.op.qubits:
        events = [op for op in s.earlier if q in op.qubits and not is_gate(op)]
        if events and events[-1].name in MEASUREMENTS:
            return True
    return False


def between_write_and_test(s):
    """An outcome is held for a condition that is still to come."""
    written = {name for op in s.earlier for name in op.writes}
    ahead = (other.own_test for other in s.program[s.position + 1 :])
    return any(test is not None and not written.isdisjoint(test.bits) for test in ahead)


def after_its_like(s):
    """The last operation on its qubits has the same name and qubits, so the two may merge."""
    other = s.on_wire(-1)
    return named(other, s.op.name) and set(other.qubits) == set(s.op.qubits)


def against_the_wiring(s):
    """Its first qubit has a higher number than its last."""
    return not s.op.blocks and len(s.op.qubits) > 1 and s.op.qubits[0] > s.op.qubits[-1]


def across_a_gap(s):
    """Its qubits are not neighbours on a line, so it is routed."""
    qubits = s.op.qubits
    return len(qubits) > 1 and max(qubits) - min(qubits) >= len(qubits)


def above_an_idle_qubit(s):
    """Dropping the unused wires changes the number of one of its qubits."""
    used = {q for other in s.program for q in other.op.qubits}
    return any(q not in used for q in range(max(s.op.qubits, default=0)))


def at_a_clifford_angle(s):
    quarters = [x / (math.pi / 2) for x in numbers(s.op)]
    return bool(quarters) and all(abs(x - round(x)) < 1e-9 for x in quarters)


def overwrites_a_bit(s):
    return any(writers(s, name) for name in s.op.writes)


def guarded_by_own_outcome(s):
    """As in an active reset: the test reads what one of its own qubits gave."""
    last = [op for name in getattr(s.guard, "bits", ()) for op in writers(s, name)[-1:]]
    return any(share_a_qubit(op, s.op) for op in last)


def repeats_a_test(s):
    """The last test before it reads the same bits, so its value may be kept."""
    tests = [other.own_test for other in s.program[: s.position] if other.own_test is not None]
    return s.own_test is not None and bool(tests) and tests[-1].bits == s.own_test.bits


CONTEXTS = {
    "anywhere": lambda s: True,
    "on untouched qubits": on_untouched_qubits,
    "before the final readout": before_final_readout,
    "on a measured qubit": on_measured_qubit,
    "straight after a reset": lambda s: named(s.on_wire(-1), "reset"),
    "between a write and its test": between_write_and_test,
    "after its like": after_its_like,
    "against the wiring": against_the_wiring,
    "across a gap": across_a_gap,
    "on the top qubit of three or more": lambda s: s.n_qubits > 2 and s.n_qubits - 1 in s.op.qubits,
    "above an idle qubit": above_an_idle_qubit,
    "at a Clifford angle": at_a_clifford_angle,
    "at an angle beyond a half turn": lambda s: any(abs(x) > math.pi for x in numbers(s.op)),
    "overwriting a bit": overwrites_a_bit,
    "guarded by a test for zero": lambda s: (found := comparison(s.guard)) and found[1] == 0,
    "guarded by a whole register": lambda s: s.guard is not None and len(s.guard.bits) > 1,
    "guarded by its own qubit's outcome": guarded_by_own_outcome,
    "repeating the last test": repeats_a_test,
    "where two paths meet": follows_a_join,
    "in an else": lambda s: "else" in s.branches,
    "in a loop": lambda s: "for_" in s.branches or "while_" in s.branches,
    "in nested blocks": lambda s: len(s.branches) + bool(s.op.blocks) > 1,
}


def once_too_often(s):
    """An operation is emitted twice, or a counted loop includes its upper bound."""
    op = s.op
    return [op.replace(times=op.times + 1)] if isinstance(op, For) else [op, op]


def lookalike(s):
    """A gate is taken for a similar one, or a measurement mixes up X and Y."""
    op = s.op
    if isinstance(op, Measure):
        return [op.replace(letters=op.letters.translate(str.maketrans("XY", "YX")))]
    return [op.replace(name=LOOKALIKES[op.name])] if op.name in LOOKALIKES else None


def angle_doubled(s):
    """exp(-iθP) in place of exp(-iθP/2)."""
    angles = numbers(s.op)
    return [s.op.replace(angles=(2 * angles[0], *angles[1:]))] if angles else None


def angles_wrapped(s):
    """Angles are brought into [-π, π], which loses a sign that matters under a control."""
    angles = tuple(math.remainder(x, math.tau) for x in numbers(s.op))
    return [s.op.replace(angles=angles)] if angles else None


def operands_reversed(s):
    op = s.op
    if isinstance(op, Assign):
        return [op.replace(bits=op.bits[::-1])]
    return None if op.blocks else [op.replace(qubits=op.qubits[::-1])]


def mirrored_qubits(s):
    """Qubits are counted from the other end."""
    op = s.op
    if op.blocks or not op.qubits:
        return None
    return [op.replace(qubits=tuple(s.n_qubits - 1 - q for q in op.qubits))]


def phase_on_control(s):
    """The target's matrix is right only up to a phase, which the controls make visible."""
    op = s.op
    controls = (*op.controls, *[1] * BUILT_IN_CONTROLS.get(op.name, 0))
    if not controls:
        return None
    name = "s" if controls[-1] else "sdg"
    return [op, *guarded_like(op, Gate(name, op.qubits[: len(controls)], controls=controls[:-1]))]


def dephased(s):
    """Its first qubit is treated as classical afterwards."""
    op, spare = s.op, s.n_qubits
    if not op.qubits:
        return None
    return [op, *guarded_like(op, Gate("cx", (op.qubits[0], spare))), Reset((spare,))]


def moved_too_early(s):
    """It passes the last operation that it depends on, through a qubit or a tested bit."""
    reads = {name for x in s.op.expressions() for name in x.bits}
    for k in range(s.index - 1, -1, -1):
        other = s.block[k]
        if share_a_qubit(other, s.op) or not reads.isdisjoint(other.writes):
            return {k - s.index: [s.op, other], 0: []}
    return None


def flushed_too_late(s):
    """It waits in a buffer until after the next measurement or reset in its block."""
    for k in range(s.index + 1, len(s.block)):
        if named(s.block[k], *MEASUREMENTS, "reset"):
            return {0: [], k - s.index: [s.block[k], s.op]}
    return None


def guard_ignored(s):
    """A condition is lost in a copy, and a test of a block is taken to hold just once."""
    if s.own_test is None:
        return None
    return list(s.op.blocks[0]) if s.op.blocks else [s.with_test(None)]


def with_new_test(change):
    """An error in a test, from a function of its bits and integer. Loops might not end."""

    def error(s):
        found = None if s.op.name == "while_" else comparison(s.own_test)
        test = None if found is None else change(*found)
        return None if test is None else [s.with_test(test)]

    return error


def ones_only(bits, number):
    """The integer serves as a mask, so the bits that should be 0 are not looked at."""
    ones = [name for k, name in enumerate(bits) if number >> k & 1]
    return Expression("bits", *ones) == 2 ** len(ones) - 1 if 0 < len(ones) < len(bits) else None


def guard_leaks(s):
    """Its test also covers the next operation."""
    after = s.sibling(1)
    if s.own_test is None or s.op.name == "while_" or after is None:
        return None
    if isinstance(s.op, If):
        return {0: [s.op.replace(then=(*s.op.then, after))], 1: []}
    if after.blocks or after.condition is not None:
        return None
    return {1: [after.replace(condition=s.own_test)]}


def jump_missing(s):
    """`then` falls into `else`, and a loop never jumps back."""
    op = s.op
    if isinstance(op, If):
        return [op.replace(otherwise=()), *op.otherwise] if op.otherwise else None
    if isinstance(op, For):
        return [op.replace(times=min(op.times, 1))]
    return [If(op.test, op.body)] if op.blocks else None


def wrong_state_left(s):
    """A measurement leaves |0>, and a reset only collapses its qubit."""
    op, spare = s.op, s.n_qubits
    if isinstance(op, Measure) and op.qubits:
        return [op, *guarded_like(op, Reset(op.qubits[-1:]))]
    if isinstance(op, Reset):
        return [*guarded_like(op, Gate("cx", (op.qubits[0], spare))), Reset((spare,))]
    return None


def wrong_bit(s):
    """The result goes to the bit declared before its own, or the first to the last."""
    op = s.op
    if len(op.writes) != 1 or op.writes[0] not in s.bits:
        return None
    name = s.bits[s.bits.index(op.writes[0]) - 1]
    return [op.replace(bit=name) if isinstance(op, Measure) else op.replace(bits=(name,))]


def ones_stick(s):
    """A result is ORed into its bits, which are never cleared."""
    op = s.op
    if not overwrites_a_bit(s):
        return None
    old = Expression("bits", *op.writes)
    if isinstance(op, Assign):
        return [op.replace(value=old | op.value)]
    return [If(old == 1, (op, Assign(op.writes, 1)), (op,))]


ERRORS = {
    "dropped": lambda s: [],
    "once too often": once_too_often,
    "adjoint": lambda s: list(inverse([s.op])) if is_gate(s.op) else None,
    "taken for a lookalike": lookalike,
    "angle doubled": angle_doubled,
    "angles wrapped": angles_wrapped,
    "operands reversed": operands_reversed,
    "qubits mirrored": mirrored_qubits,
    "phase on the control": phase_on_control,
    "dephased": dephased,
    "moved too early": moved_too_early,
    "flushed too late": flushed_too_late,
    "test ignored": guard_ignored,
    "test negated": with_new_test(lambda bits, k: Expression("bits", *bits) != k),
    "test read big-endian": with_new_test(lambda bits, k: Expression("bits", *bits[::-1]) == k),
    "zeros of a test unchecked": with_new_test(ones_only),
    "guard leaks onward": guard_leaks,
    "jump missing": jump_missing,
    "wrong state left": wrong_state_left,
    "result in the wrong bit": wrong_bit,
    "ones stick": ones_stick,
}

FAMILY = Family(CONTEXTS, ERRORS)
