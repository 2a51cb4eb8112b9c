"""Faults of pytket."""

from validation.releases import Fault
from validation.releases.texts import on_gates, qasm2

NOTES = "https://github.com/Quantinuum/tket/blob/main/pytket/docs/changelog.md"
TKET = "https://github.com/Quantinuum/tket"


def compiled(text, *steps):
    """Read, apply each pass or function to the circuit, and write."""
    from pytket.qasm import circuit_from_qasm_str, circuit_to_qasm_str
    from pytket.qasm.qasm import QASMUnsupportedError

    circuit = circuit_from_qasm_str(text)
    for step in steps:
        try:
            getattr(step, "apply", step)(circuit)
        except RuntimeError as error:
            if "Predicate requirements are not satisfied" in str(error):
                raise NotImplementedError(str(error)) from error
            raise
    try:
        return circuit_to_qasm_str(circuit)
    except QASMUnsupportedError:
        return circuit_to_qasm_str(circuit, header="hqslib1")


def rebase(*names):
    from pytket import OpType, passes

    make = getattr(passes, "AutoRebase", None) or passes.auto_rebase_pass
    return make({getattr(OpType, name) for name in names})


def unboxed(text, *steps):
    from pytket.passes import DecomposeBoxes

    return compiled(text, DecomposeBoxes(), *steps)


def pauli_gates():
    """A rebase that keeps the gates that the passes on Pauli graphs take."""
    names = "X Y Z H S Sdg T Tdg Rx Ry Rz CX CY CZ SWAP XXPhase ZZPhase"
    return rebase(*names.split())


def round_trip(text):
    return compiled(text)


def greedy(text):
    from pytket.passes import GreedyPauliSimp

    return unboxed(text, pauli_gates(), GreedyPauliSimp())


def greedy_after_wire_swaps(text):
    from pytket import Circuit
    from pytket.passes import GreedyPauliSimp

    steps = Circuit.replace_SWAPs, GreedyPauliSimp(), Circuit.replace_implicit_wire_swaps
    return on_gates(text, lambda gates: unboxed(gates, pauli_gates(), *steps))


def greedy_on_phased_x(text):
    from pytket.passes import GreedyPauliSimp

    return unboxed(text, rebase("CX", "Rz", "PhasedX"), GreedyPauliSimp())


def pauli_exponentials(text):
    from pytket.passes import DecomposeBoxes, PauliExponentials

    return unboxed(text, rebase("CX", "Rz", "PhasedX"), PauliExponentials(), DecomposeBoxes())


def needs(version):
    old = " numpy<2 types-pkg-resources==0.1.3" if version < "1.31" else ""
    return f"pytket=={version}{old}"


def fault(name, what, source, versions, function, witness, **options):
    return Fault(
        f"pytket-{name}", what, source, *map(needs, versions.split()), function, witness, **options
    )


FAULTS = [
    fault(
        "conditional-custom-gate",
        "Only the first line of a defined gate keeps its condition on export.",
        NOTES,
        "1.26.0 1.27.0",
        round_trip,
        qasm2(2, "gate g a,b { x a; x b; } if(c==1) g q[0],q[1];"),
    ),
    fault(
        "pauli-phased-x",
        "A PhasedX with a Clifford angle enters the Pauli graph along outdated axes.",
        f"{TKET}/pull/1245",
        "1.24.0 1.25.0",
        pauli_exponentials,
        qasm2(1, "u3(pi/2,0.3,0.7) q[0]; rx(1.0) q[0];"),
    ),
    fault(
        "greedy-conditional-block",
        "A gate that joins a conditional block jumps a rotation that it does not commute with.",
        f"{TKET}/pull/2014",
        "2.9.1 2.9.3",
        greedy,
        qasm2(2, "rx(1.0) q[0]; if(c==0) ry(0.8) q[1]; if(c==0) cx q[0],q[1];"),
        trigger=r"\bif\b",
    ),
    fault(
        "greedy-wire-swaps",
        "GreedyPauliSimp forgets the swaps that its input holds as crossed wires.",
        NOTES,
        "2.10.3 2.11.0",
        greedy_after_wire_swaps,
        qasm2(2, "x q[0]; swap q[0],q[1];"),
    ),
    fault(
        "greedy-reset",
        "GreedyPauliSimp changes basis the wrong way round about a reset.",
        f"{TKET}/pull/2110",
        "2.12.0 2.13.0",
        greedy,
        qasm2(1, "rx(pi/2) q[0]; reset q[0];"),
    ),
    fault(
        "greedy-merged-clifford",
        "A merge into a Clifford angle does not reach the rest of the same PhasedX.",
        f"{TKET}/pull/1989",
        "2.8.0 2.9.1",
        greedy_on_phased_x,
        qasm2(1, "h q[0]; rz(0.3) q[0]; u3(1.0,0.2,-0.3) q[0];"),
    ),
]
