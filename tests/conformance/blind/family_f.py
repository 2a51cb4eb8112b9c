"""A family of faults: where a tool for dynamic circuits takes another path, and what goes wrong.

The contexts are the special cases of fast paths, peephole passes, layouts and lowerings of control
flow. The errors are slips of bookkeeping, of convention, of order, and of what collapse means.
"""

import math

from noe_ref.circuits.expressions import Expression, bit
from noe_ref.circuits.operations import Gate, If, Measure, Reset
from noe_ref.circuits.rewriting import inverse
from tests.conformance.blind.contexts_c import guard_bits
from tests.conformance.blind.family_a import numbers
from tests.conformance.blind.sites import Family, guarded_like, is_gate, named, share_a_qubit


def measures(op):
    return isinstance(op, Measure)


def writers(s, name):
    """The operations written before it that set the bit."""
    return [op for op in s.earlier if name in op.writes]


def n_controls(op):
    """How many of a gate's first qubits control it."""
    if not is_gate(op):
        return 0
    return len(op.controls) + len(op.name) - len(op.name.lstrip("c"))


# Contexts


def on_untouched_qubit(s):
    """One of its qubits is still known to be |0>."""
    return not set(s.op.qubits) <= {q for op in s.earlier for q in op.qubits}


def in_the_final_measurements(s):
    """Only measurements follow, so a simulator samples once from the final state."""
    return s.branch == "top" and all(map(measures, s.later))


def bystander_of_a_collapse(s):
    """Other qubits have been measured or reset, and its own have not."""
    collapses = [op for op in s.earlier if measures(op) or named(op, "reset")]
    return bool(collapses) and not any(share_a_qubit(op, s.op) for op in collapses)


def on_a_qubit_reset_later(s):
    """A pass that removes dead code, or reuses qubits, takes the wire to end."""
    return any(named(op, "reset") and share_a_qubit(op, s.op) for op in s.later)


def follows_an_entangler(s):
    """It is fused into the block of a gate on several qubits."""
    before = s.on_wire(-1)
    return is_gate(before) and len(before.qubits) > 1


def runs_against_the_line(s):
    """Its first qubit is above its last, as against a directed coupling."""
    return len(s.op.qubits) > 1 and s.op.qubits[0] > s.op.qubits[-1]


def above_an_idle_qubit(s):
    """Removing unused qubits changes its indices."""
    used = {q for site in s.program for q in site.op.qubits}
    return not used.issuperset(range(max(s.op.qubits, default=0)))


def has_a_clifford_angle(s):
    return any(abs(math.remainder(x, math.pi / 2)) < 1e-9 for x in numbers(s.op))


def under_a_zero_test(s):
    equality = None if s.guard is None else s.guard.equality
    return equality is not None and equality[1] == 0


def shares_a_test_with_the_last(s):
    """Neighbours that test the same bits are merged into one branch."""
    before = s.sibling(-1)
    if before is None or s.own_test is None:
        return False
    return any(x.bits == s.own_test.bits for x in before.expressions())


def feeds_back_on_its_qubit(s):
    """It acts on the qubit whose result it tests, as an active reset does."""
    latest = [op for name in guard_bits(s) for op in writers(s, name)[-1:]]
    return any(share_a_qubit(op, s.op) for op in latest)


def uses_a_recycled_bit(s):
    """It writes or tests a bit that has by then been written more than once."""
    rewrites = any(writers(s, name) for name in s.op.writes)
    return rewrites or any(len(writers(s, name)) > 1 for name in guard_bits(s))


def uses_a_later_register(s):
    """It writes or tests a bit that needs an offset, being outside the first register."""
    first = s.bits[0].partition("[")[0] if s.bits else None
    return any(name.partition("[")[0] != first for name in (*s.op.writes, *guard_bits(s)))


def follows_a_join(s):
    """It is the first operation after a branch or a loop."""
    before = s.sibling(-1)
    return before is not None and (bool(before.blocks) or before.condition is not None)


CONTEXTS = {
    "on an untouched qubit": on_untouched_qubit,
    "with only measurements to come": in_the_final_measurements,
    "next on the wire after a measurement": lambda s: measures(s.on_wire(-1)),
    "next on the wire after a reset": lambda s: named(s.on_wire(-1), "reset"),
    "after a collapse of other qubits only": bystander_of_a_collapse,
    "on a qubit that is reset later": on_a_qubit_reset_later,
    "next on the wire after its own kind": lambda s: named(s.on_wire(-1), s.op.name),
    "next on the wire after an entangler": follows_an_entangler,
    "on descending qubits": runs_against_the_line,
    "on the last of three or more qubits": lambda s: s.n_qubits - 1 in set(s.op.qubits) - {0, 1},
    "above an idle qubit": above_an_idle_qubit,
    "with a negative angle": lambda s: any(x < 0 for x in numbers(s.op)),
    "with a Clifford angle": has_a_clifford_angle,
    "under a test for zero": under_a_zero_test,
    "under a test of several bits": lambda s: len(guard_bits(s)) > 1,
    "testing the same bits as the operation before": shares_a_test_with_the_last,
    "on the qubit whose result it tests": feeds_back_on_its_qubit,
    "using a recycled bit": uses_a_recycled_bit,
    "using a bit outside the first register": uses_a_later_register,
    "first after a branch or loop": follows_a_join,
    "in an else branch": lambda s: "else" in s.branches,
    "last in the body of a loop": lambda s: s.branch in ("for_", "while_") and not s.sibling(1),
    "two blocks deep": lambda s: len(s.branches) > 1,
}


# Errors


def inverted(s):
    return list(inverse([s.op])) if is_gate(s.op) else None


def operands_reversed(s):
    """The other convention for the order of qubits."""
    if s.op.blocks or len(s.op.qubits) < 2:
        return None
    if measures(s.op):
        return [s.op.replace(letters=s.op.letters[::-1])]
    return [s.op.replace(qubits=s.op.qubits[::-1])]


def on_mirrored_qubits(s):
    """Qubits are counted from the other end."""
    if s.op.blocks or not s.op.qubits:
        return None
    return [s.op.replace(qubits=tuple(s.n_qubits - 1 - q for q in s.op.qubits))]


def with_each_angle(change):
    def rule(s):
        angles = numbers(s.op)
        return [s.op.replace(angles=tuple(map(change, angles)))] if angles else None

    return rule


def phase_on_control(s):
    """The target's gate is right only up to a phase, which the control then shows."""
    if not n_controls(s.op):
        return None
    return [s.op, *guarded_like(s.op, Gate("s", s.op.qubits[:1]))]


def ignores_its_test(s):
    if s.own_test is None or named(s.op, "while_"):
        return None
    return list(s.op.then) if s.op.blocks else [s.with_test(None)]


def negates_its_test(s):
    return None if s.own_test is None else [s.with_test(s.own_test == 0)]


def register_read_backwards(s):
    names = () if s.own_test is None else s.own_test.bits
    if len(names) < 2:
        return None
    return [s.with_test(s.own_test.renamed(dict(zip(names, reversed(names), strict=True))))]


def only_ones_compared(s):
    """`c == k` becomes `c & k == k`, as if each set bit were a control."""
    equality = None if s.own_test is None else s.own_test.equality
    if equality is None:
        return None
    names, number = equality
    return [s.with_test((Expression("bits", *names) & number) == number)]


def overtakes_its_bit(s):
    """The schedule misses a classical dependency: it runs before the latest write that it needs."""
    names = {*s.op.writes, *(name for x in s.op.expressions() for name in x.bits)}
    for step in range(-1, -s.index - 1, -1):
        other = s.sibling(step)
        if not names.isdisjoint(other.writes):
            return {step: [s.op, other], 0: []}
        if share_a_qubit(other, s.op):
            break
    return None


def commuted_past_the_next(s):
    step = s.step_on_wire(1)
    after = s.sibling(step)
    return None if after is None else {0: [], step: [after, s.op]}


def dephasing(op, spare):
    """Operations that collapse the last qubit of `op` and keep no record."""
    return [Gate("cx", (op.qubits[-1], spare)), Reset((spare,))]


def dephases(s):
    """The qubit is treated as classical from here on."""
    return [s.op, *dephasing(s.op, s.n_qubits)] if s.op.qubits else None


def leaves_zero(s):
    """Its last qubit is released afterwards, as by a destructive measurement."""
    if not s.op.qubits or named(s.op, "reset"):
        return None
    return [s.op, *guarded_like(s.op, Reset(s.op.qubits[-1:]))]


def basis_not_restored(s):
    """A change of basis on its last qubit is not undone, or not under the same condition."""
    if s.op.blocks or not s.op.qubits:
        return None
    turn = Gate("h", s.op.qubits[-1:])
    return [s.op, turn] if s.op.condition is None else [s.op, turn, *guarded_like(s.op, turn)]


def writes_the_next_bit(s):
    """The bits that it writes are off by one."""
    if not s.op.writes or len(s.bits) < 2:
        return None
    names = tuple(s.bits[(s.bits.index(name) + 1) % len(s.bits)] for name in s.op.writes)
    return [s.op.replace(bit=names[0]) if measures(s.op) else s.op.replace(bits=names)]


def never_clears_a_bit(s):
    """The new value is combined with the old by OR."""
    op = s.op
    if named(op, "assign"):
        return [op.replace(value=Expression("bits", *op.bits) | op.value)]
    if not named(op, "measure") or not (writers(s, op.bit) or s.branches):
        return None
    clear = bit(op.bit) == 0
    condition = clear if op.condition is None else (op.condition != 0) & clear
    return [*guarded_like(op, *dephasing(op, s.n_qubits)), op.replace(condition=condition)]


def jump_misplaced(s):
    """`then` falls through into `else`, or a loop tests only after its body."""
    op = s.op
    if named(op, "if_"):
        return [If(op.test, op.then), *op.otherwise] if op.otherwise else None
    return [*op.body, op] if op.blocks else None


def loop_runs_once(s):
    if named(s.op, "while_"):
        return [If(s.op.test, s.op.body)]
    return [s.op.replace(times=min(s.op.times, 1))] if named(s.op, "for_") else None


ERRORS = {
    "dropped": lambda s: [],
    "done twice": lambda s: [s.op, s.op],
    "inverted": inverted,
    "operands reversed": operands_reversed,
    "on the mirrored qubits": on_mirrored_qubits,
    "angles doubled": with_each_angle(lambda x: 2 * x),
    "angles taken modulo 2π": with_each_angle(lambda x: x % math.tau),
    "angles cut to integers": with_each_angle(lambda x: float(int(x))),
    "a phase left on the control": phase_on_control,
    "test ignored": ignores_its_test,
    "test negated": negates_its_test,
    "register read backwards": register_read_backwards,
    "only the ones of a test compared": only_ones_compared,
    "runs before its bit is written": overtakes_its_bit,
    "commuted past the next on the wire": commuted_past_the_next,
    "dephases its qubit": dephases,
    "leaves its qubit in zero": leaves_zero,
    "basis not restored": basis_not_restored,
    "writes the next bit": writes_the_next_bit,
    "never clears a bit": never_clears_a_bit,
    "jump misplaced": jump_misplaced,
    "loop runs once at most": loop_runs_once,
}

FAMILY = Family(CONTEXTS, ERRORS)
