"""Whole programs that put each operation at their start or their end, or far from some event."""

import itertools
from collections.abc import Iterator

from noe_ref.circuits.operations import For, Gate, If, Operation, Reset, While
from noe_ref.conformance.programs.drafts import Draft
from noe_ref.conformance.programs.packing import coins
from noe_ref.conformance.programs.vocabulary import (
    ON_REGISTER,
    Pieces,
    has_value,
    placements,
    when,
)


def _kinds(p: Pieces) -> Iterator[tuple[str, int, Operation]]:
    """Each operation, with each kind of condition, and a name and a number of qubits for it."""
    v = p.vocabulary
    for k, kind in enumerate([*v.kinds, *[Reset((0,))] * ("reset" in v)]):
        for label, op in zip(("", "-on-bit", "-on-register"), p.guarded(kind), strict=False):
            n = p.room_for(len(kind.qubits))
            yield f"{kind.name}-{k}{label}", n, p.anywhere(kind, n).replace(condition=op.condition)


def first_and_last(p: Pieces) -> Iterator[Draft]:
    """Each operation first of all, first on its qubits, and after the last measurement."""
    for name, n, op in _kinds(p):
        others = [q for q in range(n) if q not in op.qubits]
        if op.condition is None:
            yield Draft(f"{name}-first", n, [op, *p.entangle(n)[: 2 * n - 1]])
            if "for_" in p.vocabulary:  # only the first round starts from |0>
                yield Draft(f"{name}-first-in-loop", n, [For(2, (op, *p.stir(*op.qubits)))])
        if spare := others or [n] * (n < p.vocabulary.max_qubits):
            start = [*coins(p, [op], spare[0]), *p.stir(*others)]
            yield Draft(f"{name}-fresh", max(n, spare[0] + 1), [*start, op])
        start = [*coins(p, [op]), *p.entangle(n)]
        if op.condition is not ON_REGISTER:
            yield Draft(f"{name}-last", n, [*start, *p.read(op.qubits or [0]), op], shown=0)
        if not isinstance(op, Gate):
            yield Draft(name, n, [*start, op])


def on_known_states(p: Pieces) -> Iterator[Draft]:
    """Each gate of several qubits with one of them in |0> or |1>, which an optimiser can know."""
    v = p.vocabulary
    for k, g in enumerate(g for g in v.gates if len(g.qubits) > 1 and "x" in v):
        for q, value in itertools.product(g.qubits, (0, 1)):
            start = [*p.stir(*(x for x in g.qubits if x != q)), *[Gate("x", (q,))] * value]
            yield Draft(f"{g.name}-{k}-with-{q}-in-{value}", len(g.qubits), [*start, p.on(g)])


def before_the_readout(p: Pieces) -> Iterator[Draft]:
    """Each operation just before the final measurements: of all qubits, or of one of its own."""
    for name, n, op in _kinds(p):
        tosses = coins(p, [op])
        for q in op.qubits if op.condition is None else p.shuffled(op.qubits)[:1]:
            start = p.entangle(n)
            if p.vocabulary.sampled and isinstance(op, Gate):
                # No gate can follow to aim it, so the input makes this qubit's answer certain.
                others = (k for k in range(n) if k != q)
                turns = [x for k in others for x in p.tilt(k, 2.0)]
                start = [*turns, p.undone(op)]
            readings = {"all": [q, *p.shuffled(k for k in range(n) if k != q)]}
            readings |= {"only": [q]} if n > 1 and op.condition is None else {}
            for label, order in readings.items():
                body = [*tosses, *start, op, *p.read(order)]
                yield Draft(f"{name}-read-{label}-{q}", n, body, shown=0)


def _events(p: Pieces, qubit: int) -> Iterator[tuple[str, list[Operation]]]:
    """What may make a tool change its whole method, or lose track of the qubit or the bit a."""
    flip, look = Gate("x", (qubit,)), p.measure(qubit, "a")
    toss, test = p.coin("a", qubit), has_value("a", 1)
    yield "nothing", []
    yield "measurement", toss
    yield "repeat", [*toss, p.measure(qubit, "k")]
    yield "overwriting", [flip, look, *toss]
    yield "reset", [*p.tilt(qubit, 1.6), Reset((qubit,))]
    yield "measurement-and-reset", [*toss, Reset((qubit,))]
    yield "condition", [*toss, when(flip)]
    yield "postselection", [*p.tilt(qubit, 1.6), look.replace(postselect=1)]
    yield "block", [*toss, If(test, (flip,), (flip, flip))]
    yield "loop", [For(2, (flip,))]
    yield "while", [flip, look, While(test, (flip, look))]


def far_from_events(p: Pieces) -> Iterator[Draft]:
    """Each gate long after an event, on the event's qubit or not, and long before one elsewhere."""
    v = p.vocabulary
    n = min(3, v.max_qubits - 1)
    kinds = [g for g in v.gates if len(g.qubits) <= n]
    for qubit in (0, n) if kinds else ():
        for name, event in _events(p, qubit):
            places = ([x for x in placements(g, n) if 0 in x] for g in kinds)
            gates = [p.on(g, *p.choice(x)) for g, x in zip(kinds, places, strict=True)]
            chain, size = [*p.entangle(n), *p.shuffled(gates)], max(n, qubit + 1)
            yield Draft(f"long-after-{name}-{qubit}", size, [*event, *chain], shown=n)
            if qubit:
                yield Draft(f"long-before-{name}", size, [*chain, *event], shown=n)
            elif any(op.writes and op.postselect is None for op in event):
                guarded = [when(x, "a", p.choice((0, 1))) for x in gates if v.conditions(x)]
                body = [*event, *p.entangle(n), *p.shuffled(guarded)]
                yield Draft(f"conditioned-long-after-{name}", n, body)


FAMILIES = (first_and_last, on_known_states, before_the_readout, far_from_events)
