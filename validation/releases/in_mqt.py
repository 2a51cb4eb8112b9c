"""Faults of the Munich Quantum Toolkit."""

import tempfile

from validation.releases import fault_of
from validation.releases.texts import qasm2

CORE = "https://github.com/munich-quantum-toolkit/core"
DDSIM = "https://github.com/munich-quantum-toolkit/ddsim"
SHOTS = 4000


def read(text):
    from mqt.core.ir import QuantumComputation

    return getattr(QuantumComputation, "from_qasm_str", QuantumComputation.from_qasm)(text)


def round_trip(text):
    circuit = read(text)
    return circuit.qasm2_str() if "OPENQASM 2" in text else circuit.qasm3_str()


def in_order(counts):
    return {bits[::-1]: count for bits, count in counts.items()}


def ddsim(text):
    """These releases read only files."""
    from mqt import ddsim

    with tempfile.NamedTemporaryFile("w", suffix=".qasm") as file:
        print(text, file=file, flush=True)
        simulator = ddsim.CircuitSimulator(file.name)
    return in_order(simulator.simulate(SHOTS))


def imported(text):
    from mqt.core.mlir import QCProgram

    return (getattr(QCProgram, "from_openqasm_str", None) or QCProgram.from_qasm_str)(text)


def mlir_sample(text):
    from mqt.core import mlir

    return in_order(mlir.sample(imported(text), shots=SHOTS))


FAULTS = [
    fault_of("mqt", "mqt.core=={}", CORE)(
        "conditional-block",
        "A condition on several operations is written so that it covers only the first.",
        "3.2.1 3.3.0",
        round_trip,
        qasm2(3, "if(c==1) x q;"),
        trigger=r"\bif\b",
    ),
    fault_of("mqt", "mqt.core=={}", CORE, compiles=False)(
        "quotient-in-angle",
        "In OpenQASM 2, a quotient of whole numbers in an angle is rounded to a whole number.",
        "4.1.1 4.2.1",
        mlir_sample,
        qasm2(1, "rx(3/2*pi) q[0];"),
        trigger=r"\d\)* */ *[(-]*\d",
    ),
    fault_of(
        "ddsim", "mqt.ddsim=={} qiskit-terra==0.23.3 numpy<2 scipy<1.14", DDSIM, compiles=False
    )(
        "controlled-rz",
        "A controlled Z rotation is run as a controlled phase.",
        "1.16.0 1.17.0",
        ddsim,
        qasm2(2, "h q[0]; crz(2*pi) q[0],q[1]; h q[0];"),
        trigger=r"\bcrz\(",
    ),
]
