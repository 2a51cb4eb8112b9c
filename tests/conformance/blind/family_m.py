"""A family of faults: where simulators, transpilers and converters branch, and how they slip.

A context is a circumstance in which such code takes a path of its own. An error is a slip on that
path. It gives None where it does not apply, and otherwise leaves a valid circuit.
"""

import math

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Assign, For, Gate, If, Measure, Reset, walk
from tests.conformance.blind.contexts_c import guard_bits
from tests.conformance.blind.family_g import above_an_idle_qubit, across_a_gap
from tests.conformance.blind.family_l import numbers
from tests.conformance.blind.sites import Family, guarded_like, is_gate, named, share_a_qubit

MEASUREMENTS = ("measure", "measure_pauli")
ADJOINTS = {"s": "sdg", "sdg": "s", "t": "tdg", "tdg": "t", "sx": "sxdg", "sxdg": "sx"}
#: The entry that a table of gates gives when a row is copied from its neighbour.
LOOKALIKES = {"x": "y", "y": "x", "z": "s", "s": "t", "sdg": "tdg", "t": "s", "tdg": "sdg"}
LOOKALIKES |= {"sx": "x", "sxdg": "x", "rx": "ry", "ry": "rx", "rz": "rx", "cx": "cz", "cy": "cx"}
LOOKALIKES |= {"cz": "cx", "crx": "cry", "cry": "crx", "crz": "cp", "cp": "crz"}
LOOKALIKES |= {"rxx": "ryy", "ryy": "rxx", "rzz": "rxx"}
#: What is left of a gate without its first control.
TARGETS = {"cx": "x", "cy": "y", "cz": "z", "ch": "h", "ccx": "cx", "cswap": "swap", "cp": "p"}
TARGETS |= {"crx": "rx", "cry": "ry", "crz": "rz", "cu": "u"}


def written_by(operations):
    return [name for op in walk(operations) for name in op.writes]


def read_by(op):
    return [name for x in op.expressions() for name in x.bits]


def repeats_the_last_test(s):
    """A run of operations under one test, which a converter may gather into one block."""
    if s.own_test is None or s.index == 0:
        return False
    return repr(s.own_test) == repr(before(s).own_test)


def before(s):
    """The site of the previous operation in the block, which must exist."""
    place = s.parent, s.branch, s.index - 1
    return next(t for t in s.program if (t.parent, t.branch, t.index) == place)


def reads_an_overwritten_bit(s):
    written = written_by(s.earlier)
    return any(written.count(name) > 1 for name in guard_bits(s))


def feeds_a_later_test(s):
    """It writes a bit that is read later, or is the last to touch a qubit measured into one."""
    following = s.on_wire(1)
    names = set(written_by([s.op]))
    if named(following, *MEASUREMENTS):
        names.add(following.bit)
    return any(names.intersection(read_by(t.op)) for t in s.program[s.position + 1 :])


def on_a_measured_qubit(s):
    return any(named(op, *MEASUREMENTS) and share_a_qubit(op, s.op) for op in s.earlier)


def before_a_final_measurement(s):
    following = s.on_wire(1)
    if not named(following, *MEASUREMENTS):
        return False
    return sum(share_a_qubit(op, following) for op in s.later) == 1


def first_on_a_qubit(s):
    return bool(set(s.op.qubits) - {q for op in s.earlier for q in op.qubits})


def follows_its_like(s):
    return named(s.on_wire(-1), s.op.name, ADJOINTS.get(s.op.name))


def amid_entangling_gates(s):
    """Within a stretch of gates on several qubits, which may be gathered and made anew."""
    sides = s.on_wire(-1), s.on_wire(1)
    return all(map(is_gate, sides)) and any(len(op.qubits) > 1 for op in sides)


def quarter_turns(s):
    return any(abs(math.remainder(a, math.pi / 2)) < 1e-9 for a in numbers(s.op))


CONTEXTS = {
    "under a test of several bits": lambda s: len(guard_bits(s)) > 1,
    "under a test for zero": lambda s: s.guard is not None and compared(s.guard) == 0,
    "under the same test as the one before": repeats_the_last_test,
    "under a test of an overwritten bit": reads_an_overwritten_bit,
    "straight after a conditional": lambda s: s.index > 0 and before(s).own_test is not None,
    "feeding a later test": feeds_a_later_test,
    "in an else": lambda s: "else" in s.branches,
    "first in the body of a loop": lambda s: s.branch in ("for_", "while_") and s.index == 0,
    "in nested blocks": lambda s: len(s.branches) > 1,
    "straight after a block": lambda s: s.index > 0 and bool(s.sibling(-1).blocks),
    "on a qubit measured earlier": on_a_measured_qubit,
    "after a reset on its wire": lambda s: named(s.on_wire(-1), "reset"),
    "before a final measurement on its wire": before_a_final_measurement,
    "first on one of its qubits": first_on_a_qubit,
    "after its like on its wire": follows_its_like,
    "between gates, one of them entangling": amid_entangling_gates,
    "at a multiple of a quarter turn": quarter_turns,
    "at an angle beyond half a turn": lambda s: any(abs(a) > math.pi for a in numbers(s.op)),
    "on qubits that are not adjacent": across_a_gap,
    "on the last of three or more qubits": lambda s: (
        max(s.op.qubits, default=0) + 1 == max(s.n_qubits, 3)
    ),
    "above an idle qubit": above_an_idle_qubit,
}


def compared(test):
    """The integer in a test of the form `bits == integer`, or None."""
    return None if test.equality is None else test.equality[1]


def with_angles(s, change):
    angles = numbers(s.op)
    return [s.op.replace(angles=tuple(map(change, angles)))] if angles else None


def adjoint(s):
    if s.op.name in ADJOINTS:
        return [s.op.replace(name=ADJOINTS[s.op.name])]
    return with_angles(s, lambda a: -a)


def lookalike(s):
    op = s.op
    if op.name in LOOKALIKES:
        return [op.replace(name=LOOKALIKES[op.name])]
    if op.name == "h":
        return [op.replace(name="ry", angles=(math.pi / 2,))]
    if op.name == "measure_pauli":
        return [op.replace(letters=op.letters.replace("Y", "X"))]
    return [If(op.test, op.body)] if op.name == "while_" else None


def arguments_reversed(s):
    op = s.op
    if len(op.angles) > 2:
        theta, phi, lam, *rest = op.angles
        return [op.replace(angles=(theta, lam, phi, *rest))]
    if op.name == "measure_pauli":
        return [op.replace(letters=op.letters[::-1])]
    if op.name == "if_":
        return [If(op.test, op.otherwise, op.then)] if op.otherwise else None
    return [op.replace(qubits=op.qubits[::-1])] if is_gate(op) else None


def stale_qubit(s):
    """Its last qubit is the last qubit of the operation before."""
    qubits = () if s.op.blocks else s.op.qubits
    stale = next((op.qubits[-1] for op in reversed(s.earlier) if op.qubits), None)
    if not qubits or stale is None or stale in qubits or s.op.name == "measure_pauli":
        return None
    return [s.op.replace(qubits=(*qubits[:-1], stale))]


def control_lost(s):
    op = s.op
    if op.controls:
        return [op.replace(qubits=op.qubits[1:], controls=op.controls[1:])]
    if op.name in TARGETS:
        return [op.replace(name=TARGETS[op.name], qubits=op.qubits[1:], angles=op.angles[:3])]
    return None


def phase_on_the_control(s):
    """Its target is right only up to a global phase, which the control makes relative."""
    op = s.op
    if not (op.controls or op.name in TARGETS):
        return None
    return [op, *guarded_like(op, Gate("s", op.qubits[:1]))]


def unconditional(s):
    if s.own_test is None or s.op.name == "while_":
        return None
    return list(s.op.then) if s.op.name == "if_" else [s.op.replace(condition=None)]


def condition_leaks(s):
    """The next operation falls under its test, or within its block."""
    op, following = s.op, s.sibling(1)
    if following is None:
        return None
    if op.name == "if_":
        branch = "otherwise" if op.otherwise else "then"
        return {0: [op.replace(**{branch: (*getattr(op, branch), following)})], 1: []}
    if op.name == "for_":
        return {0: [For(op.times, (*op.body, following))], 1: []}
    if op.condition is None or following.blocks or following.condition is not None:
        return None
    return {1: guarded_like(op, following)}


def bits_reversed(s):
    if s.op.name == "assign" and len(s.op.bits) > 1:
        return [s.op.replace(bits=s.op.bits[::-1])]
    if s.own_test is None or s.own_test.equality is None:
        return None
    names, number = s.own_test.equality
    return [s.with_test(Expression("bits", *names[::-1]) == number)]


def low_bit_tested(s):
    if s.own_test is None or s.own_test.equality is None:
        return None
    names, number = s.own_test.equality
    return [s.with_test(Expression("bits", names[0]) == number % 2)] if names[1:] else None


def last_result_tested(s):
    """It tests the latest measurement in place of the bit that it names."""
    results = [op.bit for op in s.earlier if isinstance(op, Measure)]
    if s.own_test is None or len(s.own_test.bits) != 1 or not results:
        return None
    return [s.with_test(s.own_test.renamed({s.own_test.bits[0]: results[-1]}))]


def overtakes(s):
    """It changes places with the last operation before it on its wire."""
    step = s.step_on_wire(-1) if s.op.qubits else -1
    other = s.sibling(step)
    if other is None:
        return None
    passed = s.block[s.index + step : s.index]
    if not set(written_by(passed)).isdisjoint(n for op in walk([s.op]) for n in read_by(op)):
        return None  # a bit may not be read before anything has written it
    return None if makes_a_record(s.op) and written_by(passed) else {step: [s.op, other], 0: []}


def swallows_the_next(s):
    return {s.step_on_wire(1): []} if is_gate(s.on_wire(1)) else None


def one_short(s):
    """A loop loses a round, a block its last gate, or an assignment its highest bit."""
    op = s.op
    if op.name == "for_":
        return [For(op.times - 1, op.body)] if op.times > 1 else None
    if op.name == "assign":
        return [Assign(op.bits[:-1], op.value, op.condition)] if op.bits[1:] else None
    if not op.blocks:
        return None
    return [op.with_blocks(lambda block: block[:-1] if block and is_gate(block[-1]) else block)]


def wrong_state_left(s):
    """A measurement clears its qubit, a reset flips it, or a gate's change of basis stays."""
    op = s.op
    if op.name == "measure":
        return None if op.bit in read_by(op) else [op, Reset(op.qubits, op.condition)]
    if op.name == "reset":
        return guarded_like(op, Gate("x", op.qubits))
    if op.name == "measure_pauli":
        turned = [q for q, letter in zip(op.qubits, op.letters, strict=True) if letter != "Z"]
    else:
        turned = op.qubits[-1:] if op.name in ("rxx", "ryy", "cz", "ch", "ccx", "rx") else ()
    return [op, *guarded_like(op, *(Gate("h", (q,)) for q in turned))] if turned else None


def swap_not_undone(s):
    """It is routed by a swap, and what follows still uses the old places."""
    qubits = s.op.qubits
    if not is_gate(s.op) or len(qubits) < 2:
        return None
    other = qubits[0] + (1 if qubits[-1] > qubits[0] else -1)
    pair = qubits[0], other
    return [s.op, *guarded_like(s.op, Gate("cx", pair), Gate("cx", pair[::-1]), Gate("cx", pair))]


def makes_a_record(op):
    """Records are numbered in order, so none may be dropped, repeated or moved past another."""
    return any(inner.record is not None for inner in walk([op]))


ERRORS = {
    "dropped": lambda s: None if makes_a_record(s.op) else [],
    "emitted twice": lambda s: None if makes_a_record(s.op) else [s.op, s.op],
    "adjoint": adjoint,
    "taken for a similar operation": lookalike,
    "angle halved": lambda s: with_angles(s, lambda a: a / 2),
    "angle reduced modulo 2 pi": lambda s: with_angles(s, lambda a: a % math.tau),
    "angle kept to two decimals": lambda s: with_angles(s, lambda a: round(a, 2)),
    "arguments reversed": arguments_reversed,
    "qubit left over from the one before": stale_qubit,
    "control lost": control_lost,
    "phase on the control": phase_on_the_control,
    "test ignored": unconditional,
    "scope takes in the next": condition_leaks,
    "bits in reverse order": bits_reversed,
    "only the lowest bit tested": low_bit_tested,
    "latest result tested": last_result_tested,
    "overtakes the one before": overtakes,
    "swallows the next gate": swallows_the_next,
    "one short": one_short,
    "wrong state left behind": wrong_state_left,
    "routing swap not undone": swap_not_undone,
}

FAMILY = Family(CONTEXTS, ERRORS)
