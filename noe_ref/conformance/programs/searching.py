"""Random tests, each of a few kinds of operation, so that those kinds meet each other often."""

import math
from collections.abc import Collection, Iterator

from noe_ref.circuits.expressions import bit
from noe_ref.circuits.operations import For, If, Measure, Operation, Reset
from noe_ref.conformance.programs.contents import Contents
from noe_ref.conformance.programs.drafts import Draft
from noe_ref.conformance.programs.packing import coins
from noe_ref.conformance.programs.vocabulary import Pieces, when

_ANGLES = (0.0, math.pi, math.pi / 2, -math.pi / 2, math.pi / 4, math.tau, 0.001)
_LENGTHS = (*range(2, 12), 16, 20, 24, 30)


def draft(p: Pieces, name: str, wanted: Collection[str]) -> Draft:
    """Up to four kinds of gate with measurements, and those of `wanted` that the backend has.

    These are "reset", "when", "measure_pauli", "readout_error", "noise", "if_" and "for_".
    """
    v = p.vocabulary
    n = p.choice([k for k in (1, 2, 2, 2, 3, 3, 4, 5, 6) if k <= v.max_qubits])
    kinds = p.shuffled(g for g in v.gates if len(g.qubits) <= n)[: p.choice((1, 2, 3, 4))]
    kinds += [p.measure(0, "a"), *[Reset((0,))] * ("reset" in wanted and "reset" in v)]
    if "measure_pauli" in wanted and "measure_pauli" in v:
        kinds.append(Measure((0,), "a", name="measure_pauli"))
    if "noise" in wanted:
        kinds += p.shuffled(x for x in v.kinds if hasattr(x, "rates") and len(x.qubits) <= n)[:2]
    shown = p.choice((0, min(n, 2), n)) if n < v.max_measurements else 0
    room = v.max_measurements - (shown or 1)
    body, read, measured = list[Operation](), dict[str, None](), 0
    for _ in range(p.choice(_LENGTHS)):
        more = list(_operations(p, kinds, n, wanted))
        found = Contents.of(more)
        if len(read | found.read) + measured + found.n_measurements <= room:
            body, read, measured = body + more, read | found.read, measured + found.n_measurements
    if not shown:  # the last measurement, and perhaps something after it
        body.insert(max(len(body) - p.choice((0, 0, 1)), 0), p.measure(p.choice(range(n)), "out"))
    start = p.choice(([], p.entangle(n), p.stir(*range(n))))
    return Draft(name, n, [*coins(p, body), *start, *body], shown)


def _operations(
    p: Pieces, kinds: list[Operation], n: int, wanted: Collection[str], depth: int = 0
) -> Iterator[Operation]:
    v = p.vocabulary
    blocks = [name for name in ("if_", "for_") if name in wanted and name in v and depth < 2]
    if blocks and p.choice(range(3)) == 0:
        one, two = (
            tuple(op for _ in range(size) for op in _operations(p, kinds, n, wanted, depth + 1))
            for size in (p.choice((1, 1, 2)), p.choice((0, 1)))
        )
        test = bit(p.choice("aab")) == p.choice((0, 1))
        yield If(test, one, two) if p.choice(blocks) == "if_" else For(p.choice((1, 2, 3)), one)
        return
    op = p.anywhere(p.choice(kinds), n)
    if isinstance(op, Measure):
        op = _measurement(p, op, n, wanted)
    elif op.angles and p.choice(range(3)) == 0:
        op = op.replace(angles=tuple(p.choice(_ANGLES) for _ in op.angles))
    conditioned = "when" in wanted and v.conditions(op) and p.choice((True, False))
    yield when(op, p.choice("aab"), p.choice((0, 1))) if conditioned else op


def _measurement(p: Pieces, op: Measure, n: int, wanted: Collection[str]) -> Measure:
    op = op.replace(bit=p.choice("aab"))
    if op.name == "measure_pauli":
        qubits = tuple(sorted(p.shuffled(range(n))[: p.choice(range(n)) + 1]))
        letters = "".join(p.choice("XYZ") for _ in qubits)
        op = op.replace(qubits=qubits, letters=letters, sign=p.choice((1, -1)))
    if "readout_error" in wanted and "readout_error" in p.vocabulary:
        op = op.replace(error=p.choice((None, (0.25, 0.0), (0.1, 0.4), (0.0, 1.0))))
    return op
