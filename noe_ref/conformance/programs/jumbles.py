"""Short programs of any operations in any order, half of them measurements, resets and blocks.

A woven program avoids what would hide an error, such as a reset of an unused qubit or two
measurements in a row. Real programs have such things, and tools have shortcuts for them.
"""
import os
from collections.abc import Iterator

from noe_ref.circuits.operations import Operation
from noe_ref.conformance.programs import blocks, events, styles
from noe_ref.conformance.programs.drafts import Draft
from noe_ref.conformance.programs.loom import Loom, Motif
from noe_ref.conformance.programs.memory import Place
from noe_ref.conformance.programs.vocabulary import Pieces
E=lambda k,d: float(os.environ.get(k,d))
_PER_GATE = int(E("JN",20))
_TOP = Place()
_MOTIFS: list[tuple[str, Motif, int]] = [
    ("", lambda loom, place: loom.gates.dealt("anywhere", place), 10),
    ("", lambda loom, place: loom.gates.echo(place), 3),
    ("", lambda loom, place: loom.gates.turn(loom.p.choice(loom.gates.qubits), place), 2),
    ("reset", events.bare_reset, int(E("JR",2))),
    ("assign", events.bare_assignment, 1),
    ("if_", blocks.branch, 2),
    ("for_", blocks.for_loop, 1),
    ("while_", blocks.while_loop, 1),
]


def jumbled(p: Pieces) -> Iterator[Draft]:
    """So many programs that each kind of gate meets most short patterns."""
    for k in range(_PER_GATE * len(p.vocabulary.gates)):
        style = styles.jumbled_style(p)
        motifs = {motif: k for feature, motif, k in _MOTIFS if not feature or feature in style.uses}
        loom, n = Loom(p, style, motifs, events.bare_measurement), style.n_qubits
        loom.gates.qubits = list(range(n))
        size = n + (loom.spare is not None)
        body = _opening(loom)
        while loom.clock < style.length:
            body += loom.motif(_TOP)
        if p.vocabulary.aims and not p.chance(E("JA",0)):
            room = loom.least_read + loom.room
            body += [*(p.stir(*range(n)) if room >= n else p.entangle(n)), *p.read(range(n)[-room:])]
            yield Draft(f"jumble-{k}", size, body, 0, p.shuffled(range(size)))
        else:
            yield Draft(f"jumble-{k}", size, body, n, p.shuffled(range(size)))


def _opening(loom: Loom) -> list[Operation]:
    p, qubits = loom.p, loom.gates.qubits
    if p.chance(E("JE",0.4)):
        return p.entangle(len(qubits))
    return [op for q in qubits if p.chance(0.65) for op in loom.gates.turn(q, _TOP)]
