"""Faults in Qiskit and Aer whose witnesses need five qubits or more."""

from validation.releases import Fault
from validation.releases import in_aer as aer
from validation.releases.qiskit_text import (
    IMPORTER,
    ISSUE,
    NOTES,
    PULL,
    dump,
    load,
    releases,
    through,
)
from validation.releases.texts import qasm2, qasm3


def linear_synthesis(text):
    """Blocks of cx and swap, synthesised again by Patel-Markov-Hayes in sections of up to 3."""
    from qiskit.transpiler import passes

    circuit = passes.CollectLinearFunctions()(load(text))
    widths = [len(x.qubits) for x in circuit.data if x.operation.name == "linear_function"]
    config = passes.HLSConfig(linear_function=[("pmh", {"section_size": min([3, *widths])})])
    return dump(passes.HighLevelSynthesis(config)(circuit), text)


def high_level(text):
    """HighLevelSynthesis, which may borrow idle qubits, down to u and cx."""
    from qiskit.circuit.equivalence_library import SessionEquivalenceLibrary as library
    from qiskit.transpiler.passes import HighLevelSynthesis

    synthesis = HighLevelSynthesis(basis_gates=["u", "cx"], equivalence_library=library)
    return through(text, synthesis, lowered=True)


FAULTS = [
    Fault(
        "pmh-sections",
        "Linear synthesis went wrong if its section size did not divide the width.",
        NOTES.format("1.2"),
        *releases("1.1.2", "1.2.0"),
        linear_synthesis,
        qasm2(5, "cx q[2],q[0]; cx q[2],q[3]; x q[4]; cx q[1],q[2]; cx q[4],q[3];"),
    ),
    Fault(
        "ancilla-tracking",
        "After borrowing ancillas, synthesis restored its record of clean qubits for the wrong "
        "ones.",
        PULL.format(15685),
        *releases("2.3.0", "2.3.1", IMPORTER),
        high_level,
        qasm3(5, "x q[0:2]; ctrl(3) @ x q[0],q[1],q[2],q[4]; ctrl(3) @ x q[0],q[1],q[2],q[3];"),
    ),
    Fault(
        "reset-in-other-branch",
        "A reset in one branch made synthesis borrow that qubit as clean in the other branch.",
        ISSUE.format(16859),
        *releases("2.5.2", "2.6.0", IMPORTER),
        high_level,
        qasm3(5, "x q; if (c[0]) { reset q[4]; } else { ctrl(3) @ x q[0],q[1],q[2],q[3]; }"),
    ),
    Fault(
        "stabilizer-mask",
        "The stabilizer method masked rows wrongly in a certain measurement, beyond 64 qubits.",
        aer.PULL.format(1895),
        *aer.releases("0.12.2", "0.13.0", aer.TERRA),
        aer.simulator("stabilizer"),
        qasm2(
            66,
            "h q; barrier q; h q; h q[0]; cx q[3],q[0]; h q[2]; h q[0]; cx q[3],q[0]; "
            "cx q[2],q[3];",
        ),
        compiles=False,
        trigger=r"q\[70\]",
    ),
    Fault(
        "sample-past-64",
        "Sampled results were wrong for qubits after the 64th.",
        "https://github.com/Qiskit/qiskit-aer/issues/2104",
        *aer.releases("0.14.0.1", "0.14.1", "qiskit==1.0.2"),
        aer.simulator("stabilizer"),
        qasm2(70, "x q;"),
        compiles=False,
        trigger=r"q\[70\]",
    ),
]
