"""Batch E of the public reports: gates that are lowered, converted or simulated wrongly.

See `modelling` for how they are modelled.
"""

import math

from noe_ref import Circuit
from noe_ref.circuits.operations import Gate
from tests.conformance.blind.modelling import InCircuits, at_sites
from tests.conformance.blind.sites import guarded_like, is_gate

QUARTER = math.pi / 2
CONTROLLED = ("cx", "cy", "cz", "ch", "cp", "crx", "cry", "crz", "cswap")


class InCircuitsAlone(InCircuits):
    """A fault in a gate that OpenQASM's libraries lack. Its witness is a circuit."""

    def forms(self):
        return [("circuits", way) for way in self.ways if self.shows_in(self.witness)]


def spelled_out(op):
    """The gate with all of its controls in `controls`."""
    if op.name == "ccx":
        return op.replace(name="x", controls=(*op.controls, 1, 1))
    if op.name in CONTROLLED:
        return op.replace(name=op.name[1:], controls=(*op.controls, 1))
    return op


def lowered(change, *names, controls=()):
    """`change(op)` gives the gates for one of those names and controls, or None for no change."""

    def rule(s):
        if not is_gate(s.op):
            return None
        op = spelled_out(s.op)
        fits = op.name in names and (controls is None or op.controls == controls)
        gates = change(op) if fits else None
        return None if gates is None else guarded_like(op, *gates)

    return at_sites(rule)


def with_one_control(change, *names):
    return lowered(change, *names, controls=(1,))


def on(name, qubit, *angles):
    return Gate(name, (qubit,), angles)


def turned_back(op):
    return [op.replace(angles=(-op.angle,))]


def undaggered(op):
    return [op.replace(name=op.name.removesuffix("dg"))]


def as_a_phase(op):
    return [op.replace(name="p")]


def wrapped(op):
    odd = isinstance(op.angle, float) and math.floor(op.angle / math.tau) % 2 == 1
    return [op.replace(angles=(op.angle % math.tau,))] if odd else None


def half_turn_as_cx(op):
    fits = isinstance(op.angle, float) and abs(op.angle - math.pi) < 1e-12
    return [Gate("cx", op.qubits)] if fits else None


def wrong_macros(op):
    if op.name == "ry" and op.controls in ((), (1,)):
        return turned_back(op)
    if (op.name, op.controls) != ("rx", (1,)):
        return None
    cx, t = Gate("cx", op.qubits), op.qubits[1]
    return [on("ry", t, -QUARTER), cx, on("ry", t, -op.angle), cx, on("ry", t, QUARTER)]


def turned_on_the_target(op):
    c, t = op.qubits
    back = [on("rx", t, -QUARTER), on("rx", c, -QUARTER), on("ry", t, -QUARTER)]
    return [on("ry", t, QUARTER), Gate("rxx", op.qubits, (QUARTER,)), *back]


def toffoli_on_the_next_axis(op):
    *controls, target = op.qubits
    fits = target > 0 and min(controls) == target + 1
    return [Gate("ccx", (*controls, target - 1))] if fits else None


def target_first(op):
    fits = op.controls in ((1,), (1, 1))
    return [op.replace(qubits=op.qubits[::-1])] if fits else None


def control_below(op):
    return [op.replace(qubits=op.qubits[::-1])] if op.qubits[0] > op.qubits[1] else None


def closed(op):
    fits = 0 in op.controls and len(op.controls) < 3
    return [op.replace(controls=(1,) * len(op.controls))] if fits else None


def flips_in_reverse(op):
    if 0 not in op.controls:
        return None
    wanted = zip(reversed(op.qubits), (*op.controls, 0, 0), strict=False)
    flips = [on("x", q) for q, value in wanted if not value]
    return [*flips, op.replace(controls=(1,) * len(op.controls)), *flips]


def joint_turn_on_one_qubit(op):
    if not op.controls:
        return None
    cx = Gate("cx", (op.qubits[-1], op.qubits[-2]))
    return [cx, op.replace(name=op.name[:2], qubits=op.qubits[:-1]), cx]


REPORTS = [
    InCircuits(
        "QunaSys/quri-sdk/pull/441",
        "The RY gates around the CZ of a controlled H have the wrong signs.",
        with_one_control(lambda op: [on("z", op.qubits[1]), op, on("z", op.qubits[1])], "h"),
        "qubit[2] q; bit m0; x q[0]; h q[1]; ch q[0], q[1]; m0 = measure q[1];",
    ),
    InCircuits(
        "Quantinuum/guppylang/issues/1304",
        "CY spreads 00 evenly. Inferred: a quarter turn about X is left on both qubits.",
        with_one_control(lambda op: [op, *(on("rx", q, QUARTER) for q in op.qubits)], "y"),
        "qubit[2] q; bit m0; cy q[1], q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "eclipse-xacc/xacc/issues/491",
        "CRY also turns its control by the same angle.",
        with_one_control(lambda op: [op, on("ry", op.qubits[0], op.angle)], "ry"),
        "qubit[2] q; bit m0; cry(1.3) q[0], q[1]; m0 = measure q[0];",
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/issues/754",
        "A decomposed CX leaves a Z on its control.",
        with_one_control(lambda op: [op, on("z", op.qubits[0])], "x"),
        "qubit[2] q; bit m0; h q; cx q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "Quantinuum/tket2/pull/1080",
        "The RZ gates of a decomposed CZ have the wrong sign, which leaves a Z on both qubits.",
        with_one_control(lambda op: [op, *(on("z", q) for q in op.qubits)], "z"),
        "qubit[2] q; bit m0; h q[0]; cz q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "pnnl/qasmtrans/issues/12",
        "CX is lowered to RXX with its RY gates on the target, and not on the control.",
        with_one_control(turned_on_the_target, "x"),
        "qubit[2] q; bit[2] c; x q[1]; cx q[1], q[0]; c = measure q;",
    ),
    InCircuits(
        "qiboteam/qibolab/pull/93",
        "The three rotations of U are played in reverse, so its two phases change places.",
        lowered(lambda op: [op.replace(angles=(op.angles[0], *op.angles[:0:-1]))], "u"),
        "qubit q; bit m0; h q; u3(1.2, 0.1, 2.5) q; m0 = measure q;",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/626",
        "The angle of CRZ is reduced modulo 2π, which can leave a Z on the control.",
        with_one_control(wrapped, "rz"),
        "qubit[2] q; bit m0; h q[0]; crz(-0.4) q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/637",
        "RY and CRY turn the wrong way, and CRX turns its target where the control is 0.",
        lowered(wrong_macros, "ry", "rx", controls=None),
        "qubit q; bit m0; h q; ry(0.8) q; m0 = measure q;",
    ),
    InCircuits(
        "PECOS-packages/PECOS/pull/647",
        "A controlled SX is defined as a plain CX.",
        with_one_control(lambda op: [Gate("cx", op.qubits)], "sx"),
        "qubit[2] q; bit m0; x q[0]; ctrl @ sx q[0], q[1]; m0 = measure q[1];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/1135",
        "A controlled RX by exactly π acts as CX, without the factor of -i.",
        with_one_control(half_turn_as_cx, "rx"),
        "qubit[2] q; bit m0; h q; crx(pi) q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/3111",
        "A controlled RX has the phase of half its angle also where the control is 0.",
        with_one_control(lambda op: [op, on("p", op.qubits[0], op.angle / 2)], "rx"),
        "qubit[2] q; bit m0; h q; crx(2.2) q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "softwareQinc/qpp/issues/118",
        "CRZ is simulated as the controlled phase.",
        with_one_control(as_a_phase, "rz"),
        "qubit[2] q; bit m0; h q[1]; crz(2.4) q[1], q[0]; h q[1]; m0 = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/9202",
        "RZ under several controls has a phase on the controls, as a phase gate would.",
        lowered(
            lambda op: as_a_phase(op) if op.controls in ((1, 1), (1, 1, 1)) else None,
            "rz",
            controls=None,
        ),
        "qubit[3] q; bit m0; h q[0]; x q[1]; ctrl(2) @ rz(2.4) q[0], q[1], q[2]; h q[0];"
        "m0 = measure q[0];",
    ),
    InCircuits(
        "PennyLaneAI/catalyst/pull/2454",
        "The inverses of S and T lose their sign when they are lowered to measurements.",
        lowered(undaggered, "sdg", "tdg"),
        "qubit q; bit m0; h q; t q; tdg q; h q; m0 = measure q;",
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/pull/559",
        "The inverses of S and SX are converted to S and SX.",
        lowered(undaggered, "sdg", "sxdg"),
        "qubit q; bit m0; h q; s q; sdg q; h q; m0 = measure q;",
    ),
    InCircuits(
        "oqtopus-team/device-gateway/pull/10",
        "RZ reaches a simulator of the opposite convention with its sign unchanged.",
        lowered(turned_back, "rz"),
        "qubit q; bit m0; h q; rz(1.1) q; sdg q; h q; m0 = measure q;",
    ),
    InCircuits(
        "pasqal-io/horqrux/issues/35",
        "Where a control has a higher number than its target, the two change places.",
        with_one_control(control_below, "x", "y", "z", "h", "p", "rx", "ry", "rz"),
        "qubit[2] q; bit m0; x q[1]; cx q[1], q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "epiqc/ScaffCC/pull/23",
        "CX and Toffoli gates are written out with their qubits in reverse.",
        lowered(target_first, "x", controls=None),
        "qubit[2] q; bit m0; x q[0]; cx q[0], q[1]; m0 = measure q[1];",
    ),
    InCircuits(
        "LochanPS/Quantum-Collective-Monthly-Projects/pull/15",
        "A Toffoli gate whose lower control is just above its target flips the qubit below it.",
        lowered(toffoli_on_the_next_axis, "x", controls=(1, 1)),
        "qubit[4] q; bit m0; x q[3]; h q[2]; ccx q[3], q[2], q[1]; m0 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/728",
        "CX and Toffoli gates are simulated as if every control were on 1.",
        lowered(closed, "x", controls=None),
        "qubit[2] q; bit m0; x q[1]; negctrl @ x q[1], q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/pull/2251",
        "The X gates for controls on 0 are placed from the last qubit back, the target included.",
        lowered(flips_in_reverse, "x", "y", "z", "sx", "p", "rx", "ry", "rz", controls=None),
        "qubit[2] q; bit m0; h q[0]; negctrl @ z q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuitsAlone(
        "Qiskit/qiskit/issues/1907",
        "The phase between the two CX gates of RZZ is on the control, and not on the target.",
        lowered(lambda op: [on("rz", op.qubits[0], op.angle)], "rzz"),
        Circuit(2, [on("h", 1), Gate("rzz", (0, 1), (2.0,)), on("h", 1)]).measure(1),
    ),
    InCircuitsAlone(
        "microsoft/qdk/pull/2699",
        "A controlled RXX or RYY is lowered to a controlled RX or RY between two CX gates.",
        lowered(joint_turn_on_one_qubit, "rxx", "ryy", controls=None),
        Circuit(3, [on("x", 0), Gate("rxx", (0, 1, 2), (2.0,), controls=(1,))]).measure(2),
        ways=("compiler",),
    ),
]
