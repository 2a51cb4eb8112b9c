"""Faults in PennyLane's transforms and decompositions."""

from validation.releases import Fault
from validation.releases import pennylane_passes as run
from validation.releases.pennylane_text import CHANGES, PULL, releases
from validation.releases.texts import qasm2, qasm3

FAULTS = [
    Fault(
        "pennylane-xyx-order",
        "Synthesis of a one-qubit matrix about X, Y and X gave its outer angles in reverse.",
        CHANGES.format("0.31.0"),
        *releases("0.30.0 0.31.0"),
        run.xyx_synthesis,
        qasm2(1, "u3(1,2,3) q[0]; h q[0];"),
    ),
    Fault(
        "pennylane-undo-swaps-open-control",
        "Removing swaps rebuilt every gate without its settings, and so closed its open controls.",
        PULL.format(5081),
        *releases("0.34.0 0.35.0"),
        run.alone("undo_swaps"),
        qasm3(3, "negctrl(2) @ x q[0],q[1],q[2];"),
        trigger="negctrl",
    ),
    Fault(
        "pennylane-many-controls-phase",
        "A one-qubit gate with several controls was decomposed without its global phase.",
        PULL.format(5148),
        *releases("0.34.0 0.35.0"),
        run.decomposition,
        qasm3(3, "x q[0]; h q[1]; ctrl(2) @ p(3) q[0],q[1],q[2]; h q[1];"),
        trigger="ctrl",
    ),
    Fault(
        "pennylane-two-qubit-edge",
        "Some two-qubit matrices that need two or three CNOTs were synthesised as other matrices.",
        CHANGES.format("0.42.0"),
        *releases("0.41.1 0.42.0"),
        run.resynthesis(2),
        qasm2(2, "cx q[0],q[1]; h q[0]; h q[0]; cry(-pi/2) q[1],q[0]; x q[1];"),
    ),
]
