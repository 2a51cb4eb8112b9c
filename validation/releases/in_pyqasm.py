"""Faults of pyqasm."""

from validation.releases import fault_of
from validation.releases.texts import qasm3

NOTES = "https://github.com/qBraid/pyqasm/blob/main/CHANGELOG.md"


def unrolled(text, then=lambda module: None):
    import pyqasm

    module = (getattr(pyqasm, "loads", None) or pyqasm.load)(text)
    module.unroll()
    then(module)
    return pyqasm.dumps(module) if hasattr(pyqasm, "dumps") else module.unrolled_qasm


def unroll(text):
    return unrolled(text)


def remove_idle_qubits(text):
    return unrolled(text, lambda module: module.remove_idle_qubits())


def reverse_qubit_order(text):
    return unrolled(text, lambda module: module.reverse_qubit_order())


fault = fault_of("pyqasm", "pyqasm=={} openqasm3==1.0.1", NOTES)
FAULTS = [
    fault(
        "controlled-phase",
        "The controlled phase gate unrolls to some other operation.",
        "0.0.3 0.1.0",
        unroll,
        qasm3(2, "h q[0]; h q[1]; cp(1.1) q[0], q[1]; h q[1];"),
        trigger=r"\bcp\(",
    ),
    fault(
        "idle-qubits-in-branch",
        "Removing idle qubits does not renumber the operands inside a branch.",
        "1.0.4 1.1.0",
        remove_idle_qubits,
        qasm3(
            4,
            "x q[1]; x q[2]; c[0] = measure q[1]; if (c[0]) { x q[1]; } c[1] = measure q[1]; "
            "c[2] = measure q[2];",
            measure=False,
        ),
    ),
    fault(
        "reversal-in-branch",
        "Reversing the qubits leaves the operands inside a branch as they were.",
        "1.0.4 1.1.0",
        reverse_qubit_order,
        qasm3(2, "x q[0]; c[0] = measure q[0]; if (c[0]) { x q[0]; }"),
    ),
    fault(
        "slice-end",
        "A slice of a register leaves out its last index.",
        "1.2.1 1.3.0",
        unroll,
        qasm3(2, "x q[0:1];"),
        trigger=r"\[[^]]*:",
    ),
    fault(
        "register-bit-order",
        "A register is compared with a number as if its bit 0 were the highest.",
        "1.2.1 1.3.0",
        unroll,
        qasm3(2, "x q[0]; c[0] = measure q[0]; if (c == 1) { x q[1]; }"),
        trigger=r"if \(\w+ ==",
    ),
    fault(
        "bit-comparison",
        "Any comparison of one bit with a number becomes a test of equality.",
        "1.2.1 1.3.0",
        unroll,
        qasm3(2, "x q[0]; c[0] = measure q[0]; if (c[0] < 1) { x q[1]; }"),
        trigger=r"\] *(<|>|!=)",
    ),
    fault(
        "inverse-of-controlled",
        "The inv modifier does nothing to a named controlled rotation.",
        "1.3.0 1.4.0",
        unroll,
        qasm3(2, "x q[0]; inv @ crx(1.0) q[0], q[1]; rx(1.0) q[1];"),
        trigger="inv @",
    ),
    fault(
        "broadcast",
        "The operands of a broadcast gate are joined and cut up, not paired by position.",
        "1.3.0 1.4.0",
        unroll,
        qasm3(4, "x q[0]; cx q[{0, 1}], q[{2, 3}];"),
        trigger=r"\b(c\w+|swap)(\(.*\))? \w+(\[[^]]*[:{][^]]*\])?, ",
    ),
]
