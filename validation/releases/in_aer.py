"""Faults in Qiskit Aer's simulators."""

import zlib

from validation.releases import Fault
from validation.releases.qiskit_text import IMPORTER, load
from validation.releases.texts import qasm2, qasm3

NOTE = "https://github.com/Qiskit/qiskit-aer/blob/main/releasenotes/notes/{}.yaml"
PULL = "https://github.com/Qiskit/qiskit-aer/pull/{}"
TERRA = "qiskit==0.45.3 numpy<2 scipy<1.14"
QISKIT = f"qiskit==1.2.4 {IMPORTER}"


def releases(faulty, fixed, beside):
    """The requirements for two releases of Aer."""
    return [f"qiskit-aer=={x} {beside}" for x in (faulty, fixed)]


def unrolled(circuit, known):
    """The circuit with each gate that is not known replaced by its definition."""
    from qiskit.circuit import ControlFlowOp, Gate

    flat = circuit.copy_empty_like()
    for step in circuit.data:
        gate = step.operation
        if isinstance(gate, ControlFlowOp):
            gate = gate.replace_blocks([unrolled(x, known) for x in gate.blocks])
        if not isinstance(gate, Gate) or known(gate):
            flat.append(gate, step.qubits, step.clbits)
            continue
        if gate.definition is None:
            raise NotImplementedError(f"the method lacks {gate.name}")
        body = unrolled(gate.definition, known)
        for inner in body.data:
            part = inner.operation
            if gate.condition and isinstance(part, Gate):
                part = part.to_mutable().c_if(*gate.condition)
            flat.append(part, [step.qubits[body.find_bit(x).index] for x in inner.qubits])
    return flat


def simulator(method, **options):
    """The function that runs one method, on the program's own gates wherever it has them."""

    def run(text):
        from math import pi, remainder

        from qiskit_aer import AerSimulator

        backend = AerSimulator(method=method, max_parallel_threads=1, **options)
        names = set(backend.configuration().basis_gates)

        def known(gate):
            if method == "stabilizer" and any(
                abs(remainder(x, pi / 2)) > 1e-9 for x in gate.params
            ):
                raise NotImplementedError("not Clifford")
            standard = gate.base_class.__module__.startswith("qiskit.circuit.library")
            return standard and gate.name.split("_o")[0] in names

        circuit = unrolled(load(text), known)
        job = backend.run(circuit, shots=1000, seed_simulator=zlib.crc32(text.encode()))
        result = job.result()
        if not result.success:
            raise RuntimeError(result.status)
        counts = result.data().get("counts", {"0x0": 1000})
        return {f"{int(x, 16):0{circuit.num_clbits}b}"[::-1]: n for x, n in counts.items()}

    return run


FAULTS = [
    Fault(
        "conditional-reset",
        "A reset ignored its condition.",
        NOTE.format("0.13/support_c_if_reset-1f0b8e84948fb3fc"),
        *releases("0.12.2", "0.13.0", TERRA),
        simulator("statevector"),
        qasm2(1, "x q[0]; if (c==1) reset q[0];"),
        compiles=False,
    ),
    Fault(
        "stabilizer-ry",
        "The stabilizer method turned the wrong way for ry by an odd multiple of pi/2.",
        PULL.format(2001),
        *releases("0.13.0", "0.13.1", TERRA),
        simulator("automatic"),
        qasm2(1, "ry(pi/2) q[0]; h q[0];"),
        compiles=False,
    ),
    Fault(
        "stabilizer-sign",
        "The stabilizer method got the sign of some products of rows wrong when measuring.",
        PULL.format(2132),
        *releases("0.14.1", "0.14.2", "qiskit==1.0.2"),
        simulator("stabilizer"),
        qasm2(3, "cx q[1],q[2]; cx q[2],q[0]; h q[1]; cx q[1],q[2]; s q[2]; h q[2];"),
        compiles=False,
    ),
    Fault(
        "open-control-flips",
        "The X gates that stand in for open controls went on the wrong qubits.",
        "https://qiskit.github.io/qiskit-aer/release_notes.html",
        *releases("0.15.1", "0.16.0", QISKIT),
        simulator("statevector"),
        qasm3(2, "negctrl @ z q[0],q[1]; h q[1]; negctrl @ ry(1.0) q[0],q[1];"),
        compiles=False,
    ),
]
