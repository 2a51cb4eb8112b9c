"""Faults of quimb."""

import os
from collections import Counter

from validation.releases import fault_of
from validation.releases.states import from_qubits, shares
from validation.releases.texts import qasm2

NOTES = "https://github.com/jcmgray/quimb/blob/main/docs/changelog.md"
SHOTS = 1000


def read(text):
    os.environ["NUMBA_DISABLE_JIT"] = "1"  # to compile takes longer than to run
    import quimb.tensor

    return quimb.tensor.CircuitPermMPS.from_openqasm2_str(text)


def permuted_state(text):
    return from_qubits(text, lambda gates: shares(read(gates).to_dense().ravel()))


def permuted_sample(text):
    return from_qubits(text, lambda gates: Counter(read(gates).sample(SHOTS)))


fault = fault_of("quimb", "quimb=={} networkx", NOTES, compiles=False)
FAULTS = [
    fault(
        "permuted-samples",
        "The MPS that moves its qubits about gives its samples in the wrong order of qubits.",
        "1.13.0 1.14.0",
        permuted_sample,
        qasm2(4, "x q[0]; cx q[0],q[3]; ry(1.0) q[1]; cx q[1],q[2];"),
    ),
    fault(
        "permuted-state",
        "The same MPS gives its state vector in the order of its sites, not of the qubits.",
        "1.14.0 1.15.0",
        permuted_state,
        qasm2(4, "x q[0]; cx q[0],q[3]; ry(1.0) q[1]; cx q[1],q[2];"),
    ),
]
