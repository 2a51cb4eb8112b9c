"""Whole programs in which each gate is far from what may decide how it is treated."""

from collections.abc import Iterator

from noe_ref.circuits.operations import For, Gate, If, Operation, Reset, While
from noe_ref.conformance.programs.drafts import Draft
from noe_ref.conformance.programs.packing import coins
from noe_ref.conformance.programs.vocabulary import ON_REGISTER, Pieces, has_value, placements, when

_CLIFFORD = frozenset(
    {"x", "y", "z", "h", "s", "sdg", "sx", "sxdg", "id", "cx", "cy", "cz", "swap"}
)
#: A stabiliser state hides an error from a measurement about every other time.
_CLIFFORD_ROUNDS = 12


def _events(p: Pieces, qubit: int) -> Iterator[tuple[str, list[Operation]]]:
    """What may make a tool change its whole method, or lose track of the qubit or the bit a."""
    flip, look = Gate("x", (qubit,)), p.measure(qubit, "a")
    toss, test = p.coin("a", qubit), has_value("a", 1)
    yield "nothing", []
    yield "measurement", toss
    yield "repeat", [*toss, p.measure(qubit, "k")]
    later = [p.measure(qubit, f"k{k}") for k in range(3)]
    yield "many-measurements", [*toss, *later]
    yield "many-earlier", [*later, *toss]
    if qubit == 0:
        yield "many-gates", [flip] * 260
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
                if name == "condition":  # elsewhere, a circuit with conditions measures first
                    again = (p.anywhere(g, n) for g in p.shuffled(kinds))
                    chain += [x for g in again for x in (g, g, *p.stir(*g.qubits)[::2], g)]
                yield Draft(f"long-before-{name}", size, [*chain, *event], shown=n)
            elif any(op.writes and op.postselect is None for op in event):
                guarded = [when(x, "a", p.choice((0, 1))) for x in gates if v.conditions(x)]
                body = [*event, *p.entangle(n), *p.shuffled(guarded)]
                yield Draft(f"conditioned-long-after-{name}", n, body)
            if not qubit and "registers" in v and name in ("repeat", "reset", "loop"):
                guarded = [x.replace(condition=ON_REGISTER) for x in gates if v.conditions(x)]
                body = [*coins(p, guarded, n - 1), *event, *p.entangle(n), *p.shuffled(guarded)]
                yield Draft(f"on-register-long-after-{name}", n, body)


def clifford_only(p: Pieces) -> Iterator[Draft]:
    """Programs of Clifford gates alone, for which a simulator may have another method."""
    v = p.vocabulary
    n = min(2, v.max_qubits)
    kinds = [g for g in v.gates if g.name in _CLIFFORD and not g.controls]
    toss = [Gate("h", (0,)), p.measure(0, "a")]
    for k in range(_CLIFFORD_ROUNDS if v.generic else 0):  # or else all programs are like these
        first, second, third = ([p.anywhere(g, n) for g in p.shuffled(kinds)] for _ in range(3))
        guarded = [when(op, "a", k % 2) if v.conditions(op) else op for op in second]
        collapse = Reset((k % n,)) if k % 4 > 1 and "reset" in v else p.measure(k % n, "k")
        bodies = {"gates": first, "collapse": [*first, collapse, *third]}
        bodies["conditioned"] = [*toss, *third, *guarded]
        for name, body in bodies.items():
            yield Draft(f"clifford-{name}-{k}", n, [*body, *p.read(range(n))], shown=0)


FAMILIES = (far_from_events, clifford_only)
