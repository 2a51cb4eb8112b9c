"""Faults in PennyLane's simulators."""

from validation.releases import Fault
from validation.releases.pennylane_text import PULL, releases, simulator
from validation.releases.texts import qasm2

FAULTS = [
    Fault(
        "pennylane-counts-overflow",
        "Counting packed each sample into a signed byte, which is too small from eight wires on.",
        PULL.format(5544),
        *releases("0.35.1 0.36.0"),
        simulator("default.qubit", 1000),
        qasm2(8, "x q[0];"),
        compiles=False,
    ),
    Fault(
        "pennylane-tree-wire-order",
        "Tree traversal mixed up the wires unless the program first used them in rising order.",
        "https://github.com/PennyLaneAI/pennylane/issues/7990",
        *releases("0.42.3 0.43.0"),
        simulator("default.qubit", 1000, mcm_method="tree-traversal"),
        qasm2(2, "x q[1]; measure q[0] -> c[0]; measure q[1] -> c[1]; x q[0];", measure=False),
        compiles=False,
    ),
]
