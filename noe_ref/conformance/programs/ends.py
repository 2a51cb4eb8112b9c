"""Whole programs that put each operation at their start or their end."""

import itertools
from collections.abc import Iterator

from noe_ref.circuits.operations import For, Gate, Measure, Operation, Reset
from noe_ref.conformance.programs.drafts import Draft
from noe_ref.conformance.programs.packing import coins
from noe_ref.conformance.programs.vocabulary import (
    ON_REGISTER,
    Pieces,
)


def _kinds(p: Pieces) -> Iterator[tuple[str, int, Operation]]:
    """Each operation, with each kind of condition, and a name and a number of qubits for it."""
    v = p.vocabulary
    others: list[Operation] = [Reset((0,))] * ("reset" in v)
    if "measure_pauli" in v:
        pauli = Measure((0,), "k", letters="Y", sign=-1, name="measure_pauli")
        others += [pauli, *[pauli.replace(postselect=1)] * ("postselect" in v)]
    for k, kind in enumerate([*v.kinds, *others]):
        for label, op in zip(("", "-on-bit", "-on-register"), p.guarded(kind), strict=False):
            n = p.room_for(len(kind.qubits))
            yield f"{kind.name}-{k}{label}", n, p.anywhere(kind, n).replace(condition=op.condition)


def first_and_last(p: Pieces) -> Iterator[Draft]:
    """Each operation first of all, first on its qubits, and after the last measurement."""
    for name, n, op in _kinds(p):
        others = [q for q in range(n) if q not in op.qubits]
        if op.condition is None:
            yield Draft(f"{name}-first", n, [op, *p.entangle(n)[: 2 * n - 1]])
            if "for_" in p.vocabulary and not op.writes:  # only the first round starts from |0>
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


FAMILIES = (first_and_last, on_known_states, before_the_readout)
