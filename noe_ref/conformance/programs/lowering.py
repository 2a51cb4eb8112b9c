"""The usual ways to build one gate from others, up to a global phase."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, lru_cache
from math import pi

from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.gates import N_ANGLES
from noe_ref.circuits.operations import Operation

Form = Callable[..., Circuit]  # from a gate's angles, for that gate on the first qubits

C, HALF = Circuit(3), pi / 2


def _toffoli() -> Circuit:
    target = C.h(2).cx(1, 2).tdg(2).cx(0, 2).t(2).cx(1, 2).tdg(2).cx(0, 2).t(1).t(2).h(2)
    return target.cx(0, 1).t(0).tdg(1).cx(0, 1)


def _controlled_u(t: float, a: float, b: float, phase: float) -> Circuit:
    first = C.p(phase + (a + b) / 2, 0).rz((b - a) / 2, 1).cx(0, 1)
    return first.rz(-(a + b) / 2, 1).ry(-t / 2, 1).cx(0, 1).ry(t / 2, 1).rz(a, 1)


#: Where several forms would do, `lowered` takes the first.
FORMS: dict[str, list[Form]] = {
    "x": [lambda: C.rx(pi, 0), lambda: C.h(0).z(0).h(0), lambda: C.sx(0).sx(0)],
    "y": [lambda: C.z(0).x(0), lambda: C.sdg(0).x(0).s(0)],
    "z": [lambda: C.rz(pi, 0), lambda: C.h(0).x(0).h(0), lambda: C.s(0).s(0)],
    "h": [
        lambda: C.u(HALF, 0, pi, 0),
        lambda: C.rz(HALF, 0).sx(0).rz(HALF, 0),
        lambda: C.rz(HALF, 0).rx(HALF, 0).rz(HALF, 0),
        lambda: C.ry(HALF, 0).rx(pi, 0),
        lambda: C.s(0).h(0).s(0).h(0).s(0),
    ],
    "s": [lambda: C.rz(HALF, 0), lambda: C.t(0).t(0)],
    "sdg": [lambda: C.rz(-HALF, 0), lambda: C.z(0).s(0)],
    "t": [lambda: C.rz(pi / 4, 0), lambda: C.x(0).tdg(0).x(0)],
    "tdg": [lambda: C.rz(-pi / 4, 0), lambda: C.z(0).s(0).t(0)],
    "sx": [lambda: C.rx(HALF, 0), lambda: C.h(0).s(0).h(0), lambda: C.sdg(0).h(0).sdg(0)],
    "rx": [lambda t: C.u(t, -HALF, HALF, 0), lambda t: C.h(0).rz(t, 0).h(0)],
    "ry": [
        lambda t: C.u(t, 0, 0, 0),
        lambda t: C.rx(HALF, 0).rz(t, 0).rx(-HALF, 0),
        lambda t: C.sdg(0).h(0).rz(t, 0).h(0).s(0),
    ],
    "rz": [
        lambda t: C.p(t, 0),
        lambda t: C.u(0, 0, t, 0),
        lambda t: C.ry(HALF, 0).rx(t, 0).ry(-HALF, 0),
        lambda t: C.x(0).rz(-t, 0).x(0),
    ],
    "p": [lambda t: C.rz(t, 0)],
    "u": [
        lambda t, a, b: C.rz(b, 0).sx(0).rz(t + pi, 0).sx(0).rz(a + pi, 0),
        lambda t, a, b: C.rz(b, 0).ry(t, 0).rz(a, 0),
    ],
    "cx": [
        lambda: C.h(1).cz(0, 1).h(1),
        lambda: C.ry(HALF, 0).rxx(HALF, 0, 1).rx(-HALF, 0).rx(-HALF, 1).ry(-HALF, 0),
        lambda: C.h(0).h(1).cx(1, 0).h(0).h(1),
        lambda: C.cx(0, 2).cx(2, 1).cx(0, 2).cx(2, 1),
        lambda: C.swap(0, 2).cx(2, 1).swap(0, 2),
        lambda: C.x(0).cx(0, 1).x(0).x(1),
    ],
    "cy": [lambda: C.sdg(1).cx(0, 1).s(1)],
    "cz": [
        lambda: C.h(1).cx(0, 1).h(1),
        lambda: C.s(0).s(1).cx(0, 1).sdg(1).cx(0, 1),
        lambda: C.cp(pi, 0, 1),
        lambda: C.rzz(HALF, 0, 1).sdg(0).sdg(1),
    ],
    "ch": [
        lambda: C.ry(pi / 4, 1).cx(0, 1).ry(-pi / 4, 1),
        lambda: C.s(1).h(1).t(1).cx(0, 1).tdg(1).h(1).sdg(1),
    ],
    "swap": [
        lambda: C.cx(0, 1).cx(1, 0).cx(0, 1),
        lambda: C.cx(0, 1).h(0).cz(0, 1).h(0).cx(0, 1),
        lambda: C.rxx(HALF, 0, 1).ryy(HALF, 0, 1).rzz(HALF, 0, 1),
    ],
    "cp": [lambda t: C.p(t / 2, 0).cx(0, 1).p(-t / 2, 1).cx(0, 1).p(t / 2, 1)],
    "crx": [
        lambda t: C.h(1).crz(t, 0, 1).h(1),
        lambda t: C.rz(HALF, 1).ry(t / 2, 1).cx(0, 1).ry(-t / 2, 1).cx(0, 1).rz(-HALF, 1),
    ],
    "cry": [lambda t: C.ry(t / 2, 1).cx(0, 1).ry(-t / 2, 1).cx(0, 1)],
    "crz": [
        lambda t: C.rz(t / 2, 1).cx(0, 1).rz(-t / 2, 1).cx(0, 1),
        lambda t: C.cx(0, 1).rz(-t / 2, 1).cx(0, 1).rz(t / 2, 1),
    ],
    "cu": [_controlled_u],
    "rxx": [
        lambda t: C.h(0).h(1).rzz(t, 0, 1).h(0).h(1),
        lambda t: C.cx(0, 1).rx(t, 0).cx(0, 1),
    ],
    "ryy": [lambda t: C.rx(HALF, 0).rx(HALF, 1).rzz(t, 0, 1).rx(-HALF, 0).rx(-HALF, 1)],
    "rzz": [lambda t: C.cx(0, 1).rz(t, 1).cx(0, 1)],
    "ccx": [
        _toffoli,
        lambda: C.h(2).cp(HALF, 1, 2).cx(0, 1).cp(-HALF, 1, 2).cx(0, 1).cp(HALF, 0, 2).h(2),
    ],
    "cswap": [lambda: C.cx(2, 1).ccx(0, 1, 2).cx(2, 1)],
}


def lowered(operations: Iterable[Operation], basis: Collection[str]) -> list[Operation]:
    """The operations with each gate outside the basis built from those in it, if it can be."""
    rules, found = forms_from(frozenset(basis)), list[Operation]()
    for op in operations:
        if op.name not in rules or op.controls:
            found.append(op.with_blocks(lambda block: lowered(block, basis)) if op.blocks else op)
            continue
        for part in lowered(built(rules[op.name], op.angles), basis):
            qubits = tuple([op.qubits[q] for q in part.qubits])
            found.append(part.replace(qubits=qubits, condition=op.condition))
    return found


@lru_cache(2**10)
def built(form: Form, angles: tuple[float, ...]) -> Sequence[Operation]:
    """The gates of a form."""
    return form(*angles).operations


@cache
def forms_from(basis: frozenset[str]) -> dict[str, Form]:
    """A form for each gate that can be reached from the basis, in as few steps as can be."""
    rules: dict[str, Form] = {}
    while True:
        known = basis | rules.keys()
        for name in FORMS.keys() - known:
            for form in FORMS[name]:
                if {op.name for op in built(form, (1.0,) * N_ANGLES[name])} <= known:
                    rules.setdefault(name, form)
        if rules.keys() <= known:
            return rules
