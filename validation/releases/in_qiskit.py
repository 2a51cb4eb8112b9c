"""Faults in Qiskit's transpiler passes."""

from validation.releases import Fault
from validation.releases import qiskit_passes as run
from validation.releases.qiskit_text import IMPORTER, ISSUE, NOTES, PULL, releases
from validation.releases.texts import qasm2, qasm3

FAULTS = [
    Fault(
        "template-order",
        "Template matching lost track of which gates must stay in order once it had replaced a "
        "match.",
        NOTES.format("0.43"),
        *releases("0.23.3", "0.24.0"),
        run.templates,
        qasm2(2, "h q[0]; h q[0]; x q[0]; cz q[0],q[1]; swap q[1],q[0];"),
    ),
    Fault(
        "commutation-chain",
        "A gate joined a commuting set if it commuted with just the last member.",
        ISSUE.format(8020),
        *releases("0.25.3", "0.45.0"),
        run.alone("CommutativeCancellation"),
        qasm2(1, "h q[0]; u1(0) q[0]; x q[0]; u1(0) q[0]; h q[0];"),
    ),
    Fault(
        "swap-measured-twice",
        "A final swap was dropped with only the first of two later measurements redirected.",
        NOTES.format("0.45"),
        *releases("0.45.1", "0.45.2"),
        run.alone("OptimizeSwapBeforeMeasure"),
        qasm2(
            2, "x q[0]; swap q[0],q[1]; measure q[0] -> c[0]; measure q[0] -> c[1];", measure=False
        ),
    ),
    Fault(
        "inverse-any-angle",
        "A rotation was cancelled against a self-inverse one of its name, whatever its own angle.",
        ISSUE.format(11815),
        *releases("1.0.0", "1.0.1"),
        run.inverse_cancellation,
        qasm2(1, "h q[0]; u1(0) q[0]; u1(2) q[0]; h q[0];"),
    ),
    Fault(
        "hoare-removed-control",
        "The Hoare optimiser mishandled a gate after it had stripped its controls.",
        ISSUE.format(13079),
        *releases("1.2.0", "1.2.1", "z3-solver"),
        run.alone("HoareOptimizer"),
        qasm2(2, "x q[1]; cx q[1],q[0]; x q[0];"),
    ),
    Fault(
        "elide-permutation",
        "The qubit map was updated wrongly when a permutation gate was elided.",
        NOTES.format("1.2"),
        *releases("1.2.1", "1.2.2"),
        run.elision,
        qasm2(4, "swap q[2],q[1]; swap q[2],q[1]; swap q[2],q[1]; x q[2]; swap q[0],q[3];"),
    ),
    Fault(
        "commutation-cache",
        "Whether gates commute was remembered by name, so unlike gates of one name shared an "
        "answer.",
        NOTES.format("1.3"),
        *releases("1.3.1", "1.3.2", IMPORTER),
        run.alone("CommutativeInverseCancellation", lowered=True),
        qasm3(
            2,
            "gate g a { z a; } gate g_dg a { x a; } h q; s q[0]; inv @ g q[0]; sdg q[0]; s "
            "q[1]; g_dg q[1]; sdg q[1]; h q;",
        ),
        trigger=r"\bgate ",
    ),
    Fault(
        "controlled-full-turn",
        "A controlled rotation by 2 pi was taken to commute with everything.",
        NOTES.format("1.3"),
        *releases("1.3.1", "1.3.2"),
        run.alone("CommutativeInverseCancellation"),
        qasm2(2, "h q[0]; crz(2*pi) q[0],q[1]; h q[0];"),
        trigger=r"\bcr[xyz]\(",
    ),
    Fault(
        "wide-unitary-overwrites",
        "Synthesis of a three-qubit matrix discarded all that came before it.",
        ISSUE.format(13586),
        *releases("1.3.1", "1.3.2"),
        run.resynthesis(3),
        qasm2(3, "x q[0]; measure q[0] -> c[0]; ccx q[0],q[1],q[2]; h q[1];", measure=False),
    ),
    Fault(
        "commutation-open-control",
        "Some gates with open controls were wrongly found to commute.",
        ISSUE.format(14974),
        *releases("2.1.2", "2.2.0", IMPORTER),
        run.alone("CommutativeInverseCancellation", lowered=True),
        qasm3(
            2,
            "h q[1]; negctrl @ x q[0],q[1]; negctrl @ rz(2.0) q[0],q[1]; negctrl @ x q[0],q[1];"
            " sx q[1];",
        ),
        trigger="negctrl",
    ),
    Fault(
        "elide-permutation-again",
        "The port to Rust again mapped qubits wrongly after it had elided a permutation gate.",
        NOTES.format("2.2"),
        *releases("2.0.2", "2.0.3"),
        run.elision,
        qasm2(4, "x q[3]; swap q[0],q[1]; cx q[3],q[1]; swap q[0],q[3]; swap q[1],q[3];"),
    ),
    Fault(
        "commutation-controlled-rotation",
        "Controlled rotations were wrongly taken to commute with gates such as swap.",
        ISSUE.format(16164),
        *releases("2.4.1", "2.4.2"),
        run.alone("CommutativeInverseCancellation"),
        qasm2(2, "h q[0]; swap q[0],q[1]; crz(2) q[0],q[1]; swap q[0],q[1]; h q[0];"),
    ),
    Fault(
        "annotated-open-control",
        "Merging nested control modifiers put their open and closed states in the wrong order.",
        ISSUE.format(16410),
        *releases("2.4.2", "2.5.0", IMPORTER),
        run.annotated,
        qasm3(3, "x q[0]; ctrl @ negctrl @ x q[0],q[1],q[2];"),
        trigger="negctrl",
    ),
    Fault(
        "negative-x-turns",
        "X rotations that summed to a negative multiple of pi/2 became the wrong number of sx.",
        PULL.format(16599),
        *releases("2.5.0", "2.5.1"),
        run.alone("CommutativeCancellation", basis_gates=["rz", "sx", "cx"]),
        qasm2(1, "sxdg q[0]; sxdg q[0];"),
    ),
    Fault(
        "clifford-t-y-turn",
        "Without sx in the basis, an eighth of a turn about Y was rebuilt in the opposite sense.",
        "https://quantum.cloud.ibm.com/docs/en/api/qiskit/release-notes/2.5.md",
        *releases("2.5.1", "2.5.2"),
        run.clifford_t,
        qasm2(1, "s q[0]; tdg q[0]; tdg q[0]; tdg q[0]; tdg q[0]; h q[0]; t q[0]; s q[0]; h q[0];"),
    ),
    Fault(
        "pulse-optimal-synthesis",
        "Two-qubit synthesis into rz, sx and cx failed for some matrices with a zero corner or "
        "near a two-cx one.",
        ISSUE.format(17057),
        *releases("2.5.2", "2.6.0"),
        run.resynthesis(2, ("rz", "sx", "cx")),
        qasm2(
            2,
            "h q[0]; ry(1) q[1]; barrier q; rxx(0.3) q[0],q[1]; rx(pi/2) q; rzz(0.1) q[0],q[1];"
            " rx(-pi/2) q; rzz(-2e-7) q[0],q[1]; barrier q; h q;",
        ),
    ),
    Fault(
        "swap-loose-qubit",
        "A measurement moved past a swap went to the wrong qubit if a lone qubit was declared "
        "first.",
        ISSUE.format(16874),
        *releases("2.5.2", "2.6.0", IMPORTER),
        run.alone("OptimizeSwapBeforeMeasure"),
        qasm3(
            1, "qubit a; qubit[2] r; x r[1]; swap r[0],r[1]; c[0] = measure r[0];", measure=False
        ),
        trigger=r"qubit \w+;",
    ),
    Fault(
        "final-measurement-order",
        "The barrier before final measurements could reorder two that write one bit.",
        ISSUE.format(16851),
        *releases("2.5.2", "2.6.0"),
        run.alone("BarrierBeforeFinalMeasurements"),
        qasm2(2, "x q[1]; measure q[1] -> c[0]; measure q[0] -> c[0];", measure=False),
    ),
    Fault(
        "litinski-sign",
        "The Litinski transformation dropped the minus sign of a Pauli measurement in its input.",
        ISSUE.format(16869),
        *releases("2.5.2", "2.6.0"),
        run.litinski,
        qasm2(1, "x q[0];"),
    ),
]
