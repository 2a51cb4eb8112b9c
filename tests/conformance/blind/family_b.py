"""Family B: an operation is misplaced or mixed up with another, because of the rest of the program.

The contexts are facts that an analysis of the whole program finds: what was done to a qubit or a
bit before, what is done later, and how the qubits are laid out. The errors are those of scheduling,
caching, merging, lowering and scope. No context or error is one of family A's.
"""

import math

import noe_ref as noe
from noe_ref.circuits.operations import Assign, For, Gate, If, Measure, Reset, While
from noe_ref.circuits.rewriting import decomposed, inverse
from tests.conformance.blind.contexts_b import (
    CONTEXTS,
    its_like,
    loops_around,
    on_its_qubits,
    writers_of_its_guard,
)
from tests.conformance.blind.family_a import has_control, numbers
from tests.conformance.blind.sites import (
    Family,
    guarded_like,
    is_gate,
    named,
)


def overtakes(direction):
    """An error: it changes places with its neighbour on the wire."""

    def edit(s):
        step, other = s.step_on_wire(direction), s.on_wire(direction)
        return other is not None and {0: [], step: [other, s.op][::direction]}

    return edit


def left_in_the_queue(s):
    """It waits to be fused, and the next measurement does not flush the queue."""
    steps = range(1, len(s.block) - s.index)
    step = next((k for k in steps if isinstance(s.sibling(k), Measure)), None)
    return step is not None and {0: [], step: [s.sibling(step), s.op]}


def before_its_bit_is_written(s):
    writers = writers_of_its_guard(s) if s.own_test is not None else []
    steps = (k for k in range(-1, -s.index - 1, -1) if any(s.sibling(k) is op for op in writers))
    step = next(steps, None)
    return step is not None and {0: [], step: [s.op, s.sibling(step)]}


def stale(field):
    """An error: a cache that is keyed by name gives a field of the first operation of the kind."""

    def edit(s):
        first = next(iter(its_like(s, s.earlier)), None)
        fits = first and first.name == s.op.name and len(first.qubits) == len(s.op.qubits)
        return fits and getattr(first, field) and [s.op.replace(**{field: getattr(first, field)})]

    return edit


def cancelled_with_the_next(s):
    """With the next of its kind on the same qubits, whatever stands between them."""
    for step in range(1, len(s.block) - s.index):
        other = s.sibling(step)
        if is_gate(other) and other.name == s.op.name and other.qubits == s.op.qubits:
            return {0: [], step: []}
    return None


def renumbered(new):
    """An error: it acts on the qubits `new(site)`."""
    return lambda s: s.op.qubits and not s.op.blocks and [s.op.replace(qubits=tuple(new(s)))]


def dephases(s):
    if not is_gate(s.op) or not s.op.qubits:
        return None
    spare = s.n_qubits
    return [s.op, *guarded_like(s.op, Gate("cx", (s.op.qubits[-1], spare))), Reset((spare,))]


def y_negated(op):
    """A controlled Y with -Y for Y, which is both its transpose and its conjugate."""
    flip = Gate("x", op.qubits[-1:])
    return has_control(op) and [flip, op, flip]


def transposed(s):
    op = s.op
    if not is_gate(op) or not op.qubits or op.angles != numbers(op):
        return None
    if op.name in ("u", "cu"):
        theta, phi, lam, *rest = op.angles
        return [op.replace(angles=(-theta, lam, phi, *rest))]
    if op.name in ("y", "cy"):
        return y_negated(op)
    return op.name in ("ry", "cry") and [*inverse([op])]


def phase_left_on_the_control(s):
    """The target's gate is right up to a global phase, which the control makes relative."""
    return has_control(s.op) and [s.op, *guarded_like(s.op, Gate("s", s.op.qubits[:1]))]


#: Gates as (before, middle, after), where the outer two change the target's basis.
LOWERED = {"x": ("h", "z", "h"), "y": ("sdg", "x", "s"), "rx": ("h", "rz", "h")}
LOWERED |= {"ry": ("sdg", "rx", "s"), "cz": ("h", "cx", "h"), "cx": ("h", "cz", "h")}
LOWERED |= {"cy": ("sdg", "cx", "s"), "crx": ("h", "crz", "h"), "cry": ("sdg", "crx", "s")}
LOWERED |= {"sx": ("h", "s", "h"), "sxdg": ("h", "sdg", "h")}


def lowered(s):
    """Its usual decomposition, with no condition. It has one step if there is none."""
    op = s.op
    if op.blocks or not op.qubits:
        return [op]
    op = op.replace(condition=None)
    if op.name not in LOWERED:
        return list(decomposed([op], s.n_qubits))
    before, middle, after = LOWERED[op.name]
    return [Gate(before, op.qubits[-1:]), op.replace(name=middle), Gate(after, op.qubits[-1:])]


def last_step_lost(s):
    return len(steps := lowered(s)) > 1 and guarded_like(s.op, *steps[:-1])


def first_step_guarded(s):
    return (
        s.op.condition is not None
        and len(steps := lowered(s)) > 1
        and [*guarded_like(s.op, steps[0]), *steps[1:]]
    )


def with_angles(change):
    return lambda s: numbers(s.op) and [s.op.replace(angles=tuple(map(change, s.op.angles)))]


def can_take_a_condition(op):
    return op is not None and not op.blocks and op.condition is None and op.postselect is None


def condition_leaks(s):
    other = s.sibling(1)
    fits = s.op.condition is not None and can_take_a_condition(other)
    return fits and {1: guarded_like(s.op, other)}


def condition_inherited(s):
    conditioned = [op for op in s.earlier if op.condition is not None]
    return bool(conditioned) and not s.op.blocks and guarded_like(conditioned[-1], s.op)


def comparison(change):
    """An error: `register == number` becomes `change(register, number)`."""

    def edit(s):
        test = s.own_test
        if test is None or test.kind != "==" or not isinstance(test.operands[1], int):
            return None
        register, number = test.operands
        return register.kind == "bits" and [s.with_test(change(register, number))]

    return edit


def answer_ored_in(s):
    """The bit is set if the answer is 1, and never cleared."""
    if not named(s.op, "measure"):
        return None
    if not loops_around(s) and not any(s.op.bit in op.writes for op in s.earlier):
        return None
    spare = (s.n_qubits,)
    copy = [Gate("cx", (*s.op.qubits, *spare)), Reset(spare)]
    return [If(noe.bit(s.op.bit), tuple(guarded_like(s.op, *copy)), (s.op,))]


def collapses_too_much(s):
    """A joint measurement reads each qubit, or a measurement or a reset its neighbour too."""
    op, spare = s.op, s.n_qubits
    if named(op, "measure", "reset"):
        seen = [((op.qubits[0] + 1) % s.n_qubits, "z")]
    elif named(op, "measure_pauli"):
        seen = zip(op.qubits, op.letters.lower(), strict=True)
    else:
        return None
    h = Gate("h", (spare,))
    looks = [[h, Gate("c" + letter, (spare, q)), Reset((spare,))] for q, letter in seen]
    return [op, *guarded_like(op, *(step for look in looks for step in look))]


def reset_as_a_flip(s):
    """It is lowered to an X on the qubit's last answer, however old that is."""
    last = [op for op in on_its_qubits(s, s.earlier) if named(op, "measure")][-1:]
    if not (named(s.op, "reset") and s.op.condition is None and last):
        return None
    return [Gate("x", s.op.qubits, condition=noe.bit(last[0].bit) == 1)]


def body_of(op):
    """The name and the contents of the block that is written last."""
    name = "body" if isinstance(op, For | While) else "otherwise" if op.otherwise else "then"
    return name, getattr(op, name)


def block_ends_early(s):
    if not isinstance(s.op, If | For):
        return None
    name, body = body_of(s.op)
    return [s.op.replace(**{name: body[:-1]}), *body[-1:]]


def block_ends_late(s):
    if not s.op.blocks or s.sibling(1) is None:
        return None
    name, body = body_of(s.op)
    return {0: [s.op.replace(**{name: (*body, s.sibling(1))})], 1: []}


def hoisted(s):
    """The first gate of a loop is taken to be the same in each round, and is done once before."""
    fits = isinstance(s.op, For | While) and s.op.body and is_gate(s.op.body[0])
    return fits and [s.op.body[0], s.op.replace(body=s.op.body[1:])]


def tested_for_each_statement(s):
    if not isinstance(s.op, If) or s.own_test is None:
        return None
    test = s.op.test
    return [If(test, (op,)) for op in s.op.then] + [If(test == 0, (op,)) for op in s.op.otherwise]


ERRORS = {
    "moved before its neighbour on the wire": overtakes(-1),
    "moved after its neighbour on the wire": overtakes(1),
    "put off until after the next measurement": left_in_the_queue,
    "scheduled before its bit is written": before_its_bit_is_written,
    "takes the qubits of the first of its kind": stale("qubits"),
    "takes the angles of the first of its kind": stale("angles"),
    "cancelled with the next of its kind": cancelled_with_the_next,
    "qubits counted from the other end": renumbered(
        lambda s: (s.n_qubits - 1 - q for q in s.op.qubits)
    ),
    "operands sorted": renumbered(lambda s: sorted(s.op.qubits)),
    "dephases its target": dephases,
    "transposed": transposed,
    "leaves a phase on its control": phase_left_on_the_control,
    "last step of its decomposition lost": last_step_lost,
    "only the first step of its decomposition guarded": first_step_guarded,
    "angle taken modulo 2π": with_angles(lambda x: x % math.tau),
    "angle taken modulo π": with_angles(lambda x: x % math.pi),
    "angle cut to an integer": with_angles(lambda x: float(int(x))),
    "angle written with four digits": with_angles(lambda x: float(f"{x:.4g}")),
    "its condition leaks to the next operation": condition_leaks,
    "takes the condition that was used last": condition_inherited,
    "only the lowest bit is compared": comparison(lambda c, k: noe.bit(c.bits[0]) == k % 2),
    "only the bits that should be 1 are compared": comparison(lambda c, k: c & k == k),
    "the answer is ORed into its bit": answer_ored_in,
    "collapses more than it reads": collapses_too_much,
    "reset is an X on the last answer": reset_as_a_flip,
    "the value is ORed into its bits": lambda s: (
        isinstance(s.op, Assign)
        and [s.op.replace(value=noe.Expression("bits", *s.op.bits) | s.op.value)]
    ),
    "the block ends a statement early": block_ends_early,
    "the block ends a statement late": block_ends_late,
    "first gate hoisted out of the loop": hoisted,
    "tested again for each statement": tested_for_each_statement,
}

FAMILY = Family(CONTEXTS, ERRORS)
