"""The paper's circuit as gates: each question is V†, a measurement of qubit 0, and V."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from noe_ref.circuits.builder import OPERATIONS
from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.operations import Gate, Measure, Operation
from noe_ref.circuits.rewriting import inverse
from noe_ref.core.autodiff import Array, anp
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.product import Product, alternating_product, phase_factors
from noe_ref.models.templates import Step, Template
from noe_ref.models.transfer import Transfer


def ansatz_circuit(
    params: Array, order: Array, n_qubits: int, ancillas: bool, v_first: bool
) -> Circuit:
    """The circuit of checked parameters (..., N, layers · (4n - 1)) for one order.

    With `ancillas`, the k-th answer is copied by a CX to qubit n + k, and those are read last.
    With `v_first`, V and V† change places.
    """
    size = len(order) * (2 * params.shape[-1] + 1 + ancillas)
    OPERATIONS.check(size, "this circuit", "use fewer questions, qubits or layers")
    operations: list[Operation] = []
    for k, question in enumerate(order.tolist()):
        v = list(_gates(params[..., question, :], n_qubits))
        undo = list(inverse(v))
        read = Gate("cx", (0, n_qubits + k)) if ancillas else Measure((0,))
        operations += [*v, read, *undo] if v_first else [*undo, read, *v]
    extra = range(n_qubits, n_qubits + len(order) * ancillas)
    return Circuit(extra.stop, operations + [Measure((q,)) for q in extra])


@lru_cache(maxsize=16)
def no_subspace(n_qubits: int, layers: int, v_first: bool) -> ArrayFunction:
    """The map from angles (..., n_angles) to a basis (..., dim, dim / 2) of the answer no.

    That is the first half of the columns of V, or with `v_first` of V†.
    """
    block = _block(n_qubits) * layers
    steps = [Step(name, qubits, k, k + 1) for k, (name, qubits) in enumerate(block)]
    template = Template(n_qubits, tuple(steps[::-1] if v_first else steps))
    product = Product(Transfer(template), np.zeros(len(steps)), np.ones(len(steps), bool))
    gaps = [product.gaps[0][:, : 1 << n_qubits - 1], *product.gaps[1:]]
    phases = -product.phases if v_first else product.phases

    def basis(angles: Array) -> Array:
        columns = alternating_product(phase_factors(angles.reshape(-1, len(steps)), phases), gaps)
        return anp.transpose(columns, (2, 3, 1, 0)).reshape((*angles.shape[:-1], 1 << n_qubits, -1))

    return basis


def _block(n_qubits: int) -> list[tuple[str, tuple[int, ...]]]:
    turns = [(name, (q,)) for q in range(n_qubits) for name in ("rx", "rz", "rx")]
    return [*turns, *(("rxx", (q, q + 1)) for q in range(n_qubits - 1))]


def _gates(angles: Array, n_qubits: int) -> Iterator[Operation]:
    block = _block(n_qubits)
    for k in range(angles.shape[-1]):
        name, qubits = block[k % len(block)]
        yield Gate(name, qubits, (angles[..., k],))
