"""Batch P of the public reports: the large tools. See `modelling` for the method."""

import math

import numpy as np

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operations import Gate
from tests.conformance.blind.modelling import InCircuits, at_sites, is_fixed, register_of
from tests.conformance.blind.passes_c import plain
from tests.conformance.blind.readers_c import at_the_end, with_operations
from tests.conformance.blind.sites import guarded_like, is_gate, named, share_a_qubit

ROOT = math.sqrt(0.5)
#: A Hadamard on the span of |01> and |10>, with either sign on the rest, in either order of qubits.
INNER_HADAMARDS = [
    np.array([[sign, 0, 0, 0], [0, first, ROOT, 0], [0, ROOT, -first, 0], [0, 0, 0, sign]])
    for sign in (1, -1)
    for first in (ROOT, -ROOT)
]


def one_outcome_for_certain(gates, last, circuit):
    chances = circuit.outcomes()
    if len(chances) == 1:
        return [*gates, *last]
    likeliest = max(sorted(chances), key=lambda key: round(chances[key], 9))
    values = dict(zip(circuit.bits, likeliest, strict=True))
    ones = {op.qubits for op in last if values.get(op.bit) == "1"}
    return [*(Gate("x", qubits) for qubits in sorted(ones)), *last]


def crz_upside_down(s):
    fits = (named(s.op, "crz") and not s.op.controls) or (
        named(s.op, "rz") and s.op.controls == (1,)
    )
    return fits and [s.op.replace(qubits=s.op.qubits[::-1])]


def on_the_pair(op, pair):
    """The gate's matrix on both qubits."""
    if len(op.qubits) == 1:
        return np.kron(*(op.matrix if op.qubits == (q,) else np.eye(2) for q in pair))
    order = [0, 1, 2, 3] if op.qubits == pair else [0, 2, 1, 3]
    return op.matrix[np.ix_(order, order)]


def inner_hadamard_lost(s):
    pair, product, steps = s.op.qubits, np.eye(4), []
    for step, op in enumerate(s.block[s.index :] if len(pair) == 2 else ()):
        if not share_a_qubit(op, s.op):
            continue
        if not is_gate(op) or op.expressions() or not set(op.qubits) <= set(pair):
            break
        product = on_the_pair(op, pair) @ product
        steps.append(step)
        if any(abs(np.vdot(each, product)) > 4 - 1e-9 for each in INNER_HADAMARDS):
            return {step: [] for step in steps}
    return None


def measurements_postponed(circuit):
    ops = circuit.operations
    last = [op for op in ops if named(op, "measure") and op.is_plain]
    gates = [op for op in ops if is_gate(op) and not op.expressions()]
    return with_operations(circuit, gates + last) if len(gates + last) == len(ops) else circuit


def opening_hadamard_lost(s):
    after = s.on_wire(1)
    fits = plain(s.op, "h") and plain(after, "cx") and after.qubits[:1] == s.op.qubits
    return fits and not any(share_a_qubit(op, after) for op in s.earlier) and []


def cx_without_its_interaction(s):
    if not is_fixed(s.op, "cx"):
        return None
    control, target = s.op.qubits
    turns = Gate("rz", (control,), (math.pi / 2,)), Gate("rx", (target,), (math.pi / 2,))
    return guarded_like(s.op, *turns)


def slices_as_whole_registers(s):
    value = s.op.value
    if len(s.op.writes) < 2 or getattr(value, "kind", None) not in ("&", "|", "^"):
        return None
    if not all(getattr(x, "kind", None) == "bits" for x in value.operands):
        return None

    def whole(bits):
        return tuple(bit for bit in s.bits if register_of(bit) == register_of(bits[0])) or bits

    operands = (Expression("bits", *whole(x.bits)) for x in value.operands)
    return [s.op.replace(bits=whole(s.op.bits), value=Expression(value.kind, *operands))]


def no_turn_as_a_half_turn(s):
    fits = is_fixed(s.op, "rx", "ry") and s.op.condition is None
    is_whole = fits and abs(math.remainder(s.op.angle, math.tau)) < 1e-8
    return is_whole and [s.op.replace(angles=(math.pi,))]


REPORTS = [
    InCircuits(
        "quantumlib/Cirq/issues/4218",
        "The pass that moves half turns along takes an RX or RY by 0, modulo 2π, for one of them.",
        at_sites(no_turn_as_a_half_turn),
        "qubit q; bit m; rx(0.0) q; m = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/1584",
        "Asked for exact probabilities, the sampler gives one outcome for certain. Here it is the "
        "likeliest.",
        at_the_end(one_outcome_for_certain),
        "qubit[2] q; bit[2] c; h q[0]; cx q[0], q[1]; c = measure q;",
        ("exact",),
    ),
    InCircuits(
        "PennyLaneAI/pennylane-qulacs/pull/18",
        "The matrix of CRZ is for the other order of qubits, so that its target controls it.",
        at_sites(crz_upside_down),
        "qubit[2] q; bit m; x q[0]; h q[1]; crz(3.0) q[0], q[1]; h q[1]; m = measure q[1];",
    ),
    InCircuits(
        "PennyLaneAI/pennylane/issues/7339",
        "A unitary of two qubits that is a Hadamard on 01 and 10 is decomposed wrongly. Inferred: "
        "a run of gates with that product is lost.",
        at_sites(inner_hadamard_lost),
        "qubit[2] q; bit[2] c; x q[0]; cx q[0], q[1]; ch q[1], q[0]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "amazon-braket/Braket.jl/issues/99",
        "A circuit of gates and measurements is written with all its measurements at the end.",
        measurements_postponed,
        "qubit q; bit[2] c; c[0] = measure q; x q; c[1] = measure q;",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/3359",
        "On one GPU a Bell pair always reads 00. Inferred: H is lost before a CX from its qubit, "
        "where both qubits are fresh.",
        at_sites(opening_hadamard_lost),
        "qubit[2] q; bit[2] c; h q[0]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Quantinuum/tket2/issues/1594",
        "CX is rebased to a general interaction, which is then lost. Inferred: what remains is a "
        "quarter turn about Z on the control, and one about X on the target.",
        at_sites(cx_without_its_interaction),
        "qubit[2] q; bit[2] c; x q[0]; cx q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "Quantinuum/tket/issues/1327",
        "In a bitwise operation on several bits, the target and each operand are written as the "
        "whole register of their first bit.",
        at_sites(slices_as_whole_registers),
        "qubit[3] q; bit[3] a; bit[2] b; x q[0]; x q[1]; a = measure q; b = a[0:1] & a[1:2];",
    ),
]
