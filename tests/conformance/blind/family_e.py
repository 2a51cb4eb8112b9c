"""Family E: an operation goes wrong where a tool makes use of what it has worked out beforehand.

It models tools that share the unitary start of a program among shots, track known values, keep
unentangled qubits apart, collect blocks of gates, route qubits and pack bits into words. Each
context is one circumstance that selects such a path, and none is one of families A to D. The
errors are slips in that bookkeeping and in lowering, and the most ordinary of the other families'.
"""

import math

import noe_ref as noe
from noe_ref.circuits.operations import Assign, Gate, If, Measure, Reset, While, walk
from tests.conformance.blind import family_c, family_d
from tests.conformance.blind.contexts_b import writers_of_its_guard
from tests.conformance.blind.contexts_c import (
    bits_read,
    guard_bits,
    is_wide_gate,
    last_writes,
    of_the_program,
)
from tests.conformance.blind.family_a import has_control, numbers
from tests.conformance.blind.family_b import comparison, lowered, renumbered, with_angles
from tests.conformance.blind.family_c import compared, register_of
from tests.conformance.blind.family_d import DIAGONAL
from tests.conformance.blind.sites import Family, guarded_like, is_gate, named, share_a_qubit

SLIPS = family_c.SLIPS | family_c.ERRORS | family_d.ERRORS
REAL = ("id", "x", "z", "h", "ry", "cx", "cz", "ch", "cry", "ccx", "swap", "cswap")
PERMUTING = ("id", "x", "y", "cx", "cy", "ccx", "swap", "cswap", *DIAGONAL)


def own_qubits(op):
    """Those that it acts on itself, apart from its blocks."""
    return set() if op.blocks else set(op.qubits)


@of_the_program
def end_of_the_unitary_start(program):
    """The position of the first operation that may differ from shot to shot."""
    branching = (s.position for s in program if not is_gate(s.op) or bits_read(s.op))
    return next(branching, math.inf)


@of_the_program
def last_gate(program):
    return max((s.position for s in program if is_gate(s.op)), default=-1)


@of_the_program
def on_basis_states(program):
    """The positions of the operations whose qubits are all known to hold 0 or 1."""
    spread, found = set(), set()
    for s in program:
        op, qubits = s.op, own_qubits(s.op)
        if op.qubits and spread.isdisjoint(op.qubits):
            found.add(s.position)
        if named(op, "measure", "reset"):
            spread -= qubits if op.condition is None and s.parent is None else set()
        elif op.name not in DIAGONAL and (op.name not in PERMUTING or spread & qubits):
            spread |= qubits
    return found


@of_the_program
def clusters(program):
    """Before each operation, and at the end, the qubits that each qubit has been joined to."""
    history = [{q: frozenset([q]) for q in range(program[0].n_qubits)}]
    for s in program:
        now = history[-1]
        joined = frozenset().union(*(now[q] for q in own_qubits(s.op)))
        history.append(now | dict.fromkeys(joined, joined))
    return history


@of_the_program
def has_real_gates_alone(program):
    return all(s.op.name in REAL for s in program if is_gate(s.op))


@of_the_program
def first_reset_of_a_joined_qubit(program):
    history = clusters(program[0])
    resets = (s for s in program if named(s.op, "reset"))
    mixing = (s.position for s in resets if len(history[s.position][s.op.qubits[0]]) > 1)
    return next(mixing, math.inf)


@of_the_program
def order_of_first_use(program):
    used = dict.fromkeys(q for s in program if not s.op.blocks for q in s.op.qubits)
    return {q: k for k, q in enumerate(used)}


def enlarges_a_cluster(s):
    met = {clusters(s)[s.position][q] for q in own_qubits(s.op)}
    return len(met) > 1 and any(len(cluster) > 1 for cluster in met)


def apart_from_an_entangled_group(s):
    final = clusters(s)[-1].values()
    return bool(s.op.qubits) and any(len(c) > 1 and c.isdisjoint(s.op.qubits) for c in final)


def on_the_target_before(s):
    other = s.on_wire(-1)
    return has_control(other) and set(other.qubits) & set(s.op.qubits) == {other.qubits[-1]}


def in_a_block_of_two_qubits(s):
    """Gates of one pair stand on both sides of it, so the three may be synthesised anew."""
    a, b = s.on_wire(-1), s.on_wire(1)
    fits = is_wide_gate(a) and is_wide_gate(b)
    return fits and len({*a.qubits, *b.qubits, *s.op.qubits}) == 2


def bits_of(s):
    """Those that it writes or is steered by."""
    return (*s.op.writes, *guard_bits(s))


def with_a_later_register(s):
    return any(name not in register_of(s, s.bits[0]) for name in bits_of(s) if "[" in name)


def below_a_written_bit(s):
    """It writes a bit of a register of which a higher bit has been written."""
    for name in s.op.writes[-1:]:
        register = register_of(s, name)
        higher = set(register[register.index(name) + 1 :]) if name in register else set()
        return any(not higher.isdisjoint(op.writes) for op in s.earlier)
    return False


def steered_by_a_bit_read_before(s):
    if s.guard is None:
        return False
    holder = s if s.own_test is not None else s.parent
    return any(not bits_read(x.op).isdisjoint(s.guard.bits) for x in s.program[: holder.position])


def steered_by_an_uncertain_write(s):
    """The last write to its bits is under a condition or in a block."""
    read = set(guard_bits(s))
    before = reversed(s.program[: s.position]) if read else ()
    writer = next((x for x in before if not read.isdisjoint(x.op.writes)), None)
    return writer is not None and (writer.parent is not None or writer.op.condition is not None)


def steered_by_what_its_loop_writes(s):
    read, inner = set(guard_bits(s)), s
    while read and inner.parent is not None:
        if inner.branch in ("for_", "while_"):
            return any(not read.isdisjoint(op.writes) for op in walk(inner.block))
        inner = inner.parent
    return False


def steered_by_a_partner(s):
    sources = [op for op in writers_of_its_guard(s) if not share_a_qubit(op, s.op)]
    joined = {p for q in s.op.qubits for p in clusters(s)[s.position][q]}
    return any(not joined.isdisjoint(op.qubits) for op in sources)


def on_a_qubit_of_one_branch(s):
    other = s.parent.op.blocks[s.branch == "then"] if s.branch in ("then", "else") else ()
    return bool(other and s.op.qubits) and not any(share_a_qubit(op, s.op) for op in other)


CONTEXTS = {
    "the last of the unitary start": lambda s: s.position + 1 == end_of_the_unitary_start(s),
    "the first after the unitary start": lambda s: s.position == end_of_the_unitary_start(s),
    "after the last gate of the program": lambda s: s.position > last_gate(s),
    "on used qubits that are known to hold 0 or 1": lambda s: (
        s.position in on_basis_states(s) and any(share_a_qubit(op, s.op) for op in s.earlier)
    ),
    "joins a qubit to an entangled group": enlarges_a_cluster,
    "on a qubit in a group of three or more": lambda s: any(
        len(clusters(s)[s.position][q]) > 2 for q in s.op.qubits
    ),
    "apart from a group of entangled qubits": apart_from_an_entangled_group,
    "after an entangled qubit is reset": lambda s: s.position > first_reset_of_a_joined_qubit(s),
    "in a program of real gates alone": has_real_gates_alone,
    "in a program with a bit that is never written": lambda s: set(s.bits) - last_writes(s).keys(),
    "on all of several qubits": lambda s: len(s.op.qubits) == s.n_qubits > 1,
    "on the target of the gate before": on_the_target_before,
    "between two gates of one pair of qubits": in_a_block_of_two_qubits,
    "just before a diagonal gate": lambda s: named(s.on_wire(1), *DIAGONAL),
    "with a half or whole turn": lambda s: any(
        x and abs(math.remainder(x, math.pi)) < 1e-9 for x in numbers(s.op)
    ),
    "with a bit of a register that is not the first": with_a_later_register,
    "writes below a bit that is already written": below_a_written_bit,
    "steered by a bit that has been read before": steered_by_a_bit_read_before,
    "steered by a bit whose write may not have run": steered_by_an_uncertain_write,
    "steered by a bit that its loop writes": steered_by_what_its_loop_writes,
    "steered by the answer of an entangled partner": steered_by_a_partner,
    "on a qubit that the other branch leaves alone": on_a_qubit_of_one_branch,
}


def displaces_the_gate_before(s):
    """A qubit has one slot for its pending gate, which is overwritten and not applied."""
    other = s.on_wire(-1)
    return is_gate(other) and len(other.qubits) == 1 and {s.step_on_wire(-1): []}


def takes_the_angle_before(s):
    """The index into the table of parameters is one too low."""
    before = next((op for op in reversed(s.earlier) if numbers(op)), None)
    if before is None or not numbers(s.op):
        return None
    return [s.op.replace(angles=(before.angles[-1], *s.op.angles[:-1]))]


def turned_round_by_half(s):
    """It is turned to suit a directed coupling, and only one qubit gets its Hadamards."""
    if not is_gate(s.op) or len(s.op.qubits) != 2:
        return None
    h = guarded_like(s.op, Gate("h", s.op.qubits[-1:]))
    return [*h, s.op.replace(qubits=s.op.qubits[::-1]), *h]


def first_step_lost(s):
    return is_gate(s.op) and len(steps := lowered(s)) > 1 and guarded_like(s.op, *steps[1:])


def basis_not_restored(s):
    """Each qubit is turned so that its letter reads as Z, and is left so."""
    if not named(s.op, "measure_pauli"):
        return None
    turns = {"X": ("h",), "Y": ("sdg", "h")}
    letters = zip(s.op.qubits, s.op.letters, strict=True)
    gates = [Gate(name, (q,)) for q, letter in letters for name in turns.get(letter, ())]
    return [s.op, *guarded_like(s.op, *gates)]


def answer_xored_in(s):
    """The answer is copied by a CX to a place that still holds the bit's old value."""
    if not named(s.op, "measure"):
        return None
    if not any(s.op.bit in op.writes for op in s.earlier) and s.parent is None:
        return None
    spare = (s.n_qubits,)
    old = Gate("x", spare, condition=noe.bit(s.op.bit) == 1)
    copy = guarded_like(s.op, Gate("cx", (*s.op.qubits, *spare)))
    return [old, *copy, s.op.replace(qubits=spare), Reset(spare)]


def resets_its_group(s):
    """The factor of the state that holds its qubit is replaced whole."""
    group = sorted(clusters(s)[s.position][s.op.qubits[0]]) if named(s.op, "reset") else ()
    return len(group) > 1 and [s.op.replace(qubits=(q,)) for q in group]


def offset_lost(s):
    """A bit's index within its register is taken for its index among all bits."""

    def flat(name):
        register = register_of(s, name)
        return s.bits[register.index(name)] if name in register else name

    if isinstance(s.op, Measure):
        return [s.op.replace(bit=flat(s.op.bit))]
    found = compared(s.own_test)
    return found is not None and [s.with_test(s.own_test.renamed({b: flat(b) for b in found[0]}))]


def highest_bit_masked(s):
    """The mask for a register is one bit short."""
    if isinstance(s.op, Assign):
        return len(s.op.bits) > 1 and [s.op.replace(bits=s.op.bits[:-1])]
    bits, number = compared(s.own_test) or ((), None)
    if len(bits) < 2:
        return None
    return [s.with_test(noe.Expression("bits", *bits[:-1]) == number % 2 ** (len(bits) - 1))]


def jump_lands_late(s):
    """The jump past an `if`'s first branch, or back to a loop's start, misses one statement."""
    op = s.op
    if isinstance(op, If):
        return [op.replace(otherwise=op.otherwise[1:])] if op.otherwise else None
    if not op.blocks or not op.body:
        return None
    if isinstance(op, While):
        return [If(op.test, (*op.body, op.replace(body=op.body[1:])))]
    return op.times > 1 and [*op.body, op.replace(times=op.times - 1, body=op.body[1:])]


ORDINARY = (
    "dropped",
    "done twice",
    "inverted",
    "taken for a similar gate",
    "operands reversed",
    "on the next qubit",
    "angle doubled",
    "control lost",
    "condition ignored",
    "answer inverted",
    "moved after its neighbour on the wire",
    "reset collapses and does not flip",
)

ERRORS = {name: SLIPS[name] for name in ORDINARY} | {
    "displaces the pending gate of its qubit": displaces_the_gate_before,
    "takes the parameter before its own": takes_the_angle_before,
    "angle read as degrees": with_angles(math.radians),
    "qubits numbered in order of first use": renumbered(
        lambda s: (order_of_first_use(s)[q] for q in s.op.qubits)
    ),
    "turned round with half of its Hadamards": turned_round_by_half,
    "first step of its decomposition lost": first_step_lost,
    "the measured basis is not restored": basis_not_restored,
    "the answer is XORed into its bit": answer_xored_in,
    "resets all that its qubit is joined to": resets_its_group,
    "its register's offset is lost": offset_lost,
    "its register's highest bit is masked": highest_bit_masked,
    "any greater value passes the comparison": comparison(lambda c, k: c >= k),
    "its jump lands a statement late": jump_lands_late,
}

FAMILY = Family(CONTEXTS, ERRORS)
