"""Batch I of the public reports: other tools. See `modelling` for the method."""

import itertools
import re

from openqasm3 import dumps
from openqasm3.visitor import QASMTransformer

import noe_ref as noe
from noe_ref.circuits.operations import Gate
from tests.conformance.blind.large_tools_i import phases_of_cu_exchanged
from tests.conformance.blind.modelling import (
    InCircuits,
    InText,
    at_sites,
    equality,
    is_fixed,
    register_of,
)
from tests.conformance.blind.passes_c import following, plain
from tests.conformance.blind.readers_c import at_the_end
from tests.conformance.blind.reports_a import register_offset_forgotten
from tests.conformance.blind.sites import guarded_like, is_gate, named, negated, share_a_qubit
from tests.conformance.blind.texts_f import having


def u1_divided_by_pi(text):
    return re.sub(r"(?<!gate )\bu1\s*\(([^;{}]*)\)", r"u1((\1) / pi)", text)


def conditions_read_bit_zero(s):
    bits, number = equality(s.own_test)
    first = f"{register_of(bits[0])}[0]" if bits else None
    if named(s.op, "while_") or first not in s.bits or bits == (first,):
        return None
    return [s.with_test(noe.bit(first) == int(number != 0))]


def starts_a_fourier_step(s):
    if not (plain(s.op, "rz") and is_fixed(s.op, "rz")):
        return False
    cx, *rest = [op for _, op in itertools.islice(following(s), 3)] or [None]
    return plain(cx, "cx") and cx.qubits[:1] == s.op.qubits and rest == [negated(s.op), cx]


def emptied_by_folding(s):
    fits = s.position == 0 and any(map(starts_a_fourier_step, s.program))
    return fits and {step: [] for step in range(len(s.block))}


class TurnsOfAnAliasDropped(QASMTransformer):
    def visit_Program(self, node):
        self.aliases = set()
        return self.generic_visit(node)

    def visit_AliasStatement(self, node):
        self.aliases.add(node.target.name)
        return node

    def visit_QuantumGateDefinition(self, node):
        return node

    def visit_QuantumGate(self, node):
        return None if len(node.qubits) == 1 and dumps(node.qubits[0]) in self.aliases else node


def sign_beside_a_controlled_y(s):
    fits = is_fixed(s.op, "cy") or (named(s.op, "y") and s.op.controls == (1,))
    return fits and [s.op, *guarded_like(s.op, Gate("z", s.op.qubits[:1]))]


def u_without_its_phases(s):
    return is_fixed(s.op, "u") and [s.op.replace(angles=(s.op.angle, 0.0, 0.0))]


def reset_between_rounds_lost(s):
    if not (plain(s.op, "reset") and plain(s.on_wire(-1), "measure")):
        return None
    return any(named(op, "measure") and op.qubits == s.op.qubits for op in s.later) and []


def crz_as_rzz(s):
    return is_fixed(s.op, "crz") and [s.op.replace(name="rzz")]


def block_fused_the_other_way(s):
    def inside(op):
        return is_gate(op) and not op.expressions() and set(op.qubits) <= set(s.op.qubits)

    if len(s.op.qubits) != 2 or not inside(s.op):
        return None
    run = {0: s.op, **dict(itertools.takewhile(lambda x: inside(x[1]), following(s)))}
    other = dict(zip(s.op.qubits, s.op.qubits[::-1], strict=True))
    fits = sum(len(op.qubits) == 2 for op in run.values()) > 1
    return fits and {
        k: [op.replace(qubits=tuple(map(other.get, op.qubits)))] for k, op in run.items()
    }


def even_odds_drawn_once(gates, last, _):
    def is_even(op):
        own = [gate for gate in gates if share_a_qubit(gate, op)]
        return len(own) == 1 and plain(own[0], "h")

    even = [op for op in last if is_even(op)]
    return [*gates, *(op.replace(qubits=even[0].qubits) if op in even else op for op in last)]


def chain_loses_its_h(s):
    if not plain(s.op, "cx"):
        return None
    start, middle = s.op.qubits
    on_middle = (op for _, op in following(s) if middle in op.qubits)
    second, turn = next(on_middle, None), next(on_middle, None)
    if not (plain(second, "cx") and second.qubits[0] == middle and start not in second.qubits):
        return None
    fits = plain(turn, "h") and s.on_wire(-1) == Gate("h", (start,))
    return fits and {s.step_on_wire(-1): []}


def latest_result_tested_and_angles_lost(s):
    if named(s.op, "rx", "ry", "rz"):
        return []
    results = [op.bit for op in s.earlier if named(op, "measure")]
    if s.own_test is None or not results or equality(s.own_test) == ((results[-1],), 1):
        return None
    return [s.with_test(noe.bit(results[-1]) == 1)]


REPORTS = [
    InText(
        "eclipse-qrisp/Qrisp/issues/631",
        "The angle of a gate named u1 is divided by π once too often.",
        u1_divided_by_pi,
        {
            "qasm2": "qreg q[1]; creg c[1]; h q[0]; u1(2.5) q[0]; h q[0]; measure q -> c;",
            "qasm3": "qubit q; bit m; h q; u1(2.5) q; h q; m = measure q;",
        },
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/653",
        "A test of a register, or of one of its bits, reads bit 0, and any number but 0 counts as"
        " 1. Found in a converter that was switched off.",
        at_sites(conditions_read_bit_zero),
        "qubit[2] q; bit[2] c; x q[0]; c[1] = measure q[0]; if (c[1]) x q[1]; c[0] = measure q[1];",
    ),
    InCircuits(
        "eclipse-xacc/xacc/issues/249",
        "Folding the rotations of a Fourier transform leaves an empty program. Inferred: whenever"
        " opposite RZ gates on a control each precede the same CX.",
        at_sites(emptied_by_folding),
        "qubit[2] q; bit m; h q[0]; rz(-0.6) q[0]; cx q[0], q[1]; rz(0.6) q[0]; cx q[0], q[1]; m "
        "= measure q[0];",
    ),
    InCircuits(
        "qBraid/qBraid/pull/1160",
        "A measurement keeps the index of its bit but not the register, so registers collide.",
        at_sites(register_offset_forgotten),
        "qubit[2] q; bit[1] a; bit[1] b; x q[0]; a[0] = measure q[0]; b[0] = measure q[1];",
    ),
    InText(
        "qBraid/qBraid/issues/1421",
        "A one-qubit gate on the whole of an alias is dropped.",
        having(r"\blet\b", TurnsOfAnAliasDropped),
        {"qasm3": "qubit[3] q; bit[3] c; let pair = q[1:2]; x pair; c = measure q;"},
    ),
    InCircuits(
        "qiboteam/qibo/pull/343",
        "A controlled Y gives a wrong sign to a density matrix where the control is 0. Inferred: "
        "as the nearest gate, a Z on the control.",
        at_sites(sign_beside_a_controlled_y),
        "qubit[2] q; bit m; h q[0]; rx(-pi / 2) q[1]; cy q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "quantastica/quantum-circuit/issues/16",
        "The phases in the matrix of U are computed wrongly. Inferred: they are lost.",
        at_sites(u_without_its_phases),
        "qubit q; bit m; h q; U(1.0, 0.5, 2.5) q; m = measure q;",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/5063",
        "With an empty noise model, rounds that measure, reset and reuse a qubit go wrong. "
        "Inferred: the reset is lost.",
        at_sites(reset_between_rounds_lost),
        "qubit[2] q; bit[2] c; x q[0]; cx q[0], q[1]; c[0] = measure q[1]; reset q[1]; cx q[0], "
        "q[1]; c[1] = measure q[1];",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/622",
        "CRZ is read as RZZ by the same angle.",
        at_sites(crz_as_rzz),
        "qubit[2] q; bit m; h q[1]; crz(2.0) q[0], q[1]; h q[1]; m = measure q[1];",
    ),
    InCircuits(
        "quantastica/quantum-circuit/issues/26",
        "The matrix of a controlled U has wrong parameters. Inferred: its two phases change "
        "places.",
        at_sites(phases_of_cu_exchanged),
        "qubit[2] q; bit m; x q[0]; h q[1]; cu(1.2, 0.2, 2.6, 0) q[0], q[1]; m = measure q[1];",
    ),
    InCircuits(
        "eclipse-xacc/xacc/pull/309",
        "A block on two qubits is fused with the qubits in the other order. Inferred: if it has "
        "two gates on both.",
        at_sites(block_fused_the_other_way),
        "qubit[2] q; bit[2] c; x q[0]; cx q[0], q[1]; h q[1]; cz q[0], q[1]; c = measure q;",
    ),
    InCircuits(
        "QuTech-Delft/qx-simulator/issues/6",
        "Qubits that have each had an H all read the same. Inferred: those with no other gate.",
        at_the_end(even_odds_drawn_once),
        "qubit[2] q; bit[2] c; h q[0]; h q[1]; c = measure q;",
    ),
    InCircuits(
        "unitaryfoundation/qrack/issues/1017",
        "After H, a chain of two CX gates and H on the middle qubit, the ends always read 0. "
        "Inferred: the first H is lost.",
        at_sites(chain_loses_its_h),
        "qubit[3] q; bit[3] c; h q[0]; cx q[0], q[1]; cx q[1], q[2]; h q[1]; c = measure q;",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/493",
        "A branch or loop tests the latest result, whatever it should test, and rotations lose "
        "their angles. Inferred: they then do nothing.",
        at_sites(latest_result_tested_and_angles_lost),
        "qubit[3] q; bit a; bit b; bit m; x q[0]; a = measure q[0]; b = measure q[1]; if (a) x "
        "q[2]; m = measure q[2];",
    ),
]
