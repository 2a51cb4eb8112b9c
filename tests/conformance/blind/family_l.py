"""Family L: slips of simulators, transpilers and converters, where their code takes another path.

The contexts are those of fast paths, peephole passes and the lowering of control flow. The errors
are those of conventions, indices, stale state and wrong simplifications.
"""

import math

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Assign, For, Gate, If, Measure, Reset, While
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind.contexts_c import bits_read
from tests.conformance.blind.family_g import above_an_idle_qubit, guard_leaks
from tests.conformance.blind.sites import Family, guarded_like, is_gate, named, share_a_qubit

MEASUREMENTS = ("measure", "measure_pauli")
LOOPS = ("for_", "while_")

#: The entry beside each gate in a table of names.
LOOKALIKES = {"x": "y", "y": "x", "z": "s", "s": "t", "sdg": "tdg", "t": "s", "tdg": "sdg"}
LOOKALIKES |= {"h": "sx", "sx": "x", "sxdg": "x", "rx": "ry", "ry": "rx", "rz": "rx", "p": "rz"}
LOOKALIKES |= {"cx": "cz", "cy": "cx", "cz": "cx", "ch": "cx", "cp": "crz", "crz": "cp"}
LOOKALIKES |= {"crx": "cry", "cry": "crx", "rxx": "ryy", "ryy": "rxx", "rzz": "rxx"}

#: Each controlled gate, without its first control.
BASES = {"cx": "x", "cy": "y", "cz": "z", "ch": "h", "cp": "p", "crx": "rx", "cry": "ry"}
BASES |= {"crz": "rz", "cu": "u", "ccx": "cx", "cswap": "swap"}


def numbers(op):
    """Its angles, or none unless all are plain numbers."""
    return op.angles if all(isinstance(a, int | float) for a in op.angles) else ()


def equality(s):
    return None if s.own_test is None else s.own_test.equality


def last_on(s, qubit):
    """The operation on the qubit that is written last before the site, or None."""
    return next((op for op in reversed(s.earlier) if qubit in op.qubits), None)


def same_test_as_previous(s):
    before = s.sibling(-1)
    if before is None or s.own_test is None:
        return False
    return repr(before.test if before.blocks else before.condition) == repr(s.own_test)


def guard_just_written(s):
    before = s.sibling(-1)
    if before is None or s.guard is None:
        return False
    return not set(before.writes).isdisjoint(s.guard.bits)


def bit_written_twice(s):
    """It reads or writes a bit that two operations write, counting itself and earlier ones."""
    written = [name for op in (*s.earlier, s.op) for name in op.writes]
    return any(written.count(name) > 1 for name in (*bits_read(s.op), *s.op.writes))


def before_mid_circuit_measurement(s):
    step = s.step_on_wire(1)
    after = s.sibling(step)
    if not named(after, *MEASUREMENTS):
        return False
    return any(share_a_qubit(after, op) for op in s.block[s.index + step + 1 :])


def repeats_on_wire(s):
    before = s.on_wire(-1)
    return named(before, s.op.name) and set(before.qubits) == set(s.op.qubits)


def inside_one_qubit_run(s):
    return all(is_gate(op) and len(op.qubits) == 1 for op in (s.on_wire(-1), s.on_wire(1)))


def quarter_turns(s):
    return any(abs(math.remainder(a, math.pi / 2)) < 1e-9 for a in numbers(s.op))


CONTEXTS = {
    "has a condition of its own": lambda s: s.op.condition is not None,
    "guarded by a whole register": lambda s: s.guard is not None and len(s.guard.bits) > 1,
    "guarded by a test for zero": lambda s: (
        s.guard is not None and s.guard.equality is not None and s.guard.equality[1] == 0
    ),
    "same test as the previous operation": same_test_as_previous,
    "guarded by a bit just written": guard_just_written,
    "uses a bit that is written twice": bit_written_twice,
    "in an else branch": lambda s: s.branch == "else",
    "last in the body of a loop": lambda s: s.branch in LOOPS and s.sibling(1) is None,
    "in nested blocks": lambda s: len(s.branches) > 1,
    "straight after a block": lambda s: named(s.sibling(-1), "if_", *LOOPS),
    "next on its wire after a measurement": lambda s: named(s.on_wire(-1), *MEASUREMENTS),
    "next on its wire after a reset": lambda s: named(s.on_wire(-1), "reset"),
    "before a mid-circuit measurement": before_mid_circuit_measurement,
    "only measurements follow": lambda s: all(named(op, *MEASUREMENTS) for op in s.later),
    "first use of one of its qubits": lambda s: any(last_on(s, q) is None for q in s.op.qubits),
    "repeats the operation before it on its wires": repeats_on_wire,
    "between one-qubit gates": inside_one_qubit_run,
    "an angle is a multiple of a quarter turn": quarter_turns,
    "an angle is beyond half a turn": lambda s: any(abs(a) > math.pi for a in numbers(s.op)),
    "its qubits are not adjacent": lambda s: (
        bool(s.op.qubits) and max(s.op.qubits) - min(s.op.qubits) >= len(s.op.qubits)
    ),
    "its first qubit is above its last": lambda s: s.op.qubits[:1] > s.op.qubits[-1:],
    "above an idle qubit": above_an_idle_qubit,
}


def lookalike(s):
    op = s.op
    if op.name == "measure_pauli":
        return [op.replace(letters=op.letters.replace("Y", "X"))]
    if op.name in ("u", "cu"):
        theta, phi, lam, *rest = op.angles
        return [op.replace(angles=(theta, lam, phi, *rest))]
    return [op.replace(name=LOOKALIKES[op.name])] if op.name in LOOKALIKES else None


def with_angles(change):
    return lambda s: bool(numbers(s.op)) and [s.op.replace(angles=tuple(map(change, s.op.angles)))]


def stale_parameters(s):
    """A cache is keyed by name alone, and gives what the previous operation of that name had."""
    before = next((op for op in reversed(s.earlier) if op.name == s.op.name), None)
    if before is None:
        return None
    if isinstance(s.op, Assign):
        return [s.op.replace(value=before.value)]
    if isinstance(s.op, Measure):
        return [s.op.replace(bit=before.bit)]
    return bool(s.op.angles) and [s.op.replace(angles=before.angles)]


def operands_reversed(s):
    op = s.op
    if isinstance(op, Assign):
        return [op.replace(bits=op.bits[::-1])]
    if isinstance(op, If):
        return [If(op.test, op.otherwise, op.then)]
    if isinstance(op, Measure):
        return [op.replace(letters=op.letters[::-1])]
    return is_gate(op) and [op.replace(qubits=op.qubits[::-1])]


def target_off_by_one(s):
    op = s.op
    if op.blocks or not op.qubits:
        return None
    q = op.qubits[-1] - 1
    return q >= 0 and q not in op.qubits and [op.replace(qubits=(*op.qubits[:-1], q))]


def control_lost(s):
    op = s.op
    if op.controls:
        return [op.replace(qubits=op.qubits[1:], controls=op.controls[1:])]
    if op.name not in BASES:
        return None
    return [op.replace(name=BASES[op.name], qubits=op.qubits[1:], angles=op.angles[:3])]


def phase_on_control(s):
    """A global phase of the target's decomposition becomes a relative one under the control."""
    op = s.op
    if not (op.controls or op.name in BASES):
        return None
    return [op, *guarded_like(op, Gate("s", op.qubits[:1]))]


def condition_lost(s):
    op = s.op
    if isinstance(op, If):
        return list(op.then)
    return op.condition is not None and [op.replace(condition=None)]


def low_bit_only(s):
    if (found := equality(s)) is None:
        return None
    names, number = found
    return len(names) > 1 and [s.with_test(Expression("bits", names[0]) == number % 2)]


def big_endian(s):
    if (found := equality(s)) is None:
        return None
    names, number = found
    flipped = sum((number >> k & 1) << j for j, k in enumerate(reversed(range(len(names)))))
    return [s.with_test(Expression("bits", *names) == flipped)]


def hoisted(s):
    """It moves ahead of the previous operation on its qubits, as if the two commuted."""
    step = s.step_on_wire(-1)
    before = s.sibling(step)
    if before is None:
        return None
    return {step: [s.op, before], 0: []}


def ahead_of_its_bit(s):
    """The scheduler overlooks that it depends on a bit, and runs it before that is written."""
    wanted = bits_read(s.op) | set(s.op.writes)
    for step in range(-1, -s.index - 1, -1):
        if not wanted.isdisjoint(s.sibling(step).writes):
            return {step: [s.op, s.sibling(step)], 0: []}
    return None


def deferred(s):
    """It waits in a queue until the end of its block, or until the final measurements."""
    step = len(s.block) - 1 - s.index
    while step and not isinstance(s.op, Measure) and isinstance(s.sibling(step), Measure):
        step -= 1
    return step > 0 and {0: [], step: [s.sibling(step), s.op]}


def cancels_with_next(s):
    step = s.step_on_wire(1)
    return named(s.sibling(step), s.op.name) and {0: [], step: []}


def basis_not_restored(s):
    """The last step of its lowering is missing."""
    op = s.op
    if op.name == "swap" and not op.controls:
        return guarded_like(op, Gate("cx", op.qubits), Gate("cx", op.qubits[::-1]))
    if op.name == "measure_pauli":
        turned = [q for q, letter in zip(op.qubits, op.letters, strict=True) if letter != "Z"]
        return [op, *guarded_like(op, *(Gate("h", (q,)) for q in turned))]
    last = {"cz": "h", "ccx": "h", "rx": "h", "rxx": "h", "crx": "h", "cy": "sdg"}
    last |= {"ry": "sx", "ryy": "sx", "ch": "sdg"}
    return op.name in last and [op, *guarded_like(op, Gate(last[op.name], op.qubits[-1:]))]


def wrong_state_left(s):
    """A measurement leaves |0>, a reset flips without looking, and any other collapses a qubit."""
    op = s.op
    if op.name == "measure":
        return [op, *guarded_like(op, Reset(op.qubits))]
    if op.name == "reset":
        return guarded_like(op, Gate("x", op.qubits))
    if not op.qubits:
        return None
    q, spare = op.qubits[0], s.n_qubits
    return [op, Gate("cx", (q, spare)), Reset((spare,))]


def count_off_by_one(s):
    op = s.op
    if isinstance(op, For):
        return [op.replace(times=op.times + 1)]
    if isinstance(op, While):
        return [If(op.test, op.body)]
    if not op.writes:
        return None
    if isinstance(op, Assign) and len(op.bits) > 1:
        return [op.replace(bits=op.bits[:-1])]
    k = s.bits.index(op.writes[0]) - 1 if op.writes[0] in s.bits else -1
    if k < 0:
        return None
    return [op.replace(bit=s.bits[k]) if isinstance(op, Measure) else op.replace(bits=(s.bits[k],))]


def leaves_its_block(s):
    """A brace closes too early, so it runs once after the block."""
    op = s.op
    if not op.blocks:
        return None
    field = "body" if op.name in LOOPS else "otherwise" if op.otherwise else "then"
    inner = getattr(op, field)
    return len(inner) > 1 and [op.replace(**{field: inner[:-1]}), inner[-1]]


ERRORS = {
    "dropped": lambda s: [],
    "emitted twice": lambda s: [s.op, s.op],
    "inverted": lambda s: is_gate(s.op) and list(inverse([s.op])),
    "taken for a lookalike": lookalike,
    "angles doubled": with_angles(lambda a: 2 * a),
    "angles reduced by a signed remainder of pi": with_angles(lambda a: math.fmod(a, math.pi)),
    "angles printed with two decimals": with_angles(lambda a: round(a, 2)),
    "parameters from a stale cache": stale_parameters,
    "operands reversed": operands_reversed,
    "target one too low": target_off_by_one,
    "first control lost": control_lost,
    "phase left on the control": phase_on_control,
    "condition lost": condition_lost,
    "condition leaks to the next operation": guard_leaks,
    "test reads only the low bit": low_bit_only,
    "test is big-endian": big_endian,
    "hoisted on its wire": hoisted,
    "run before its bit is written": ahead_of_its_bit,
    "deferred to the end": deferred,
    "cancels with the next of its name": cancels_with_next,
    "last step of its lowering missing": basis_not_restored,
    "wrong state left behind": wrong_state_left,
    "count or bit index off by one": count_off_by_one,
    "block closed one operation early": leaves_its_block,
}

FAMILY = Family(CONTEXTS, ERRORS)
