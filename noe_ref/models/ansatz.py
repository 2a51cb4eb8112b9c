"""The paper's circuit as matrices, from explicit Kronecker products.

V applies RX, RZ, RX to each of n qubits, and then XX to (0, 1), (1, 2), ... Its 4n - 1 angles are
three for qubit 0 in the order applied, three for qubit 1, and so on, then the n - 1 couplers.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.circuits.circuit import Circuit
from noe_ref.core import checks
from noe_ref.core.autodiff import Array, dagger
from noe_ref.core.gates import X, Z, kron, rotation
from noe_ref.core.orders import as_order
from noe_ref.data.tasks import Tasks
from noe_ref.models.base import Model, Shape
from noe_ref.models.circuit_model import CircuitModel
from noe_ref.models.circuits import ansatz_circuit, no_subspace
from noe_ref.models.isometries import spans
from noe_ref.models.projectors import ProjectorModel

_AXES, _XX = np.array([X, Z, X]), kron(X, X)
_ONE_SPAN = np.ones((1, 1))  # every column belongs to it
#: Up to these sizes, distributions come from a product of dense matrices that is made beforehand.
_FEW_QUBITS, _FEW_LAYERS = 4, 64


def unitary(angles: Array, half: bool = False) -> Array:
    """V = XX_{n-2,n-1} ... XX_{0,1} (R_0 ⊗ ... ⊗ R_{n-1}): shape (..., 4n - 1) to (..., 2^n, 2^n).

    Gates on different qubits commute, so V grows a qubit at a time: V_k = (I ⊗ XX)(V_{k-1} ⊗ R_k).
    With `half`, only the first half of the columns is built: those where qubit 0 is |0>.
    """
    *batch, n_angles = angles.shape
    n = (n_angles + 1) // 4
    turns = rotation(_AXES, angles[..., : 3 * n].reshape((*batch, n, 3)))
    r = turns[..., 2, :, :] @ turns[..., 1, :, :] @ turns[..., 0, :, :]
    xx = rotation(_XX, angles[..., 3 * n :])
    v = r[..., 0, :, : 1 if half else 2]
    for k in range(1, n):
        dim = 2 ** (k + 1)
        # I ⊗ XX is block diagonal: it multiplies each run of four rows by XX.
        rows = kron(v, r[..., k, :, :]).reshape((*batch, dim // 4, 4, -1))
        v = (xx[..., k - 1 : k, :, :] @ rows).reshape((*batch, dim, -1))
    return v


def observable(v: Array) -> Array:
    """Q = V Z_0 V†. As Z_0 = 2 |0><0| ⊗ I - I, only the first half of V's columns is needed."""
    dim = v.shape[-2]
    plus = v[..., : dim // 2]
    return (2 * plus) @ dagger(plus) - np.eye(dim)


@dataclass(frozen=True, repr=False)
class LayeredModel(ProjectorModel):
    """The paper's block repeated: Q = V Z_0 V† with V = V_layers ... V_1.

    Parameters have shape (N, layers · (4n - 1)), the block that acts first coming first.

    Parameters
    ----------
    n_questions
        N. The questions are yes/no.
    n_qubits
        n.
    layers
        The number of blocks.

    >>> LayeredModel(n_questions=3, n_qubits=2, layers=2).shape
    (3, 14)
    """

    n_questions: int
    n_qubits: int
    layers: int
    _USUAL: ClassVar[tuple[int, ...]] = (2, 2)  # what `for_tasks` gives the constructor
    _V_FIRST: ClassVar[bool] = False  # whether V, and not V†, comes before the measurement

    def __post_init__(self) -> None:
        checks.count_fields(self, n_questions=1, n_qubits=1, layers=1)

    @classmethod
    def for_tasks(cls, tasks: Tasks, *numbers: int) -> Model:
        return super().for_tasks(tasks, *(numbers or cls._USUAL))

    @property
    def dim(self) -> int:  # type: ignore[override]
        return 1 << self.n_qubits

    @property
    def shape(self) -> Shape:
        return self.n_questions, self.layers * (4 * self.n_qubits - 1)

    def circuit(
        self, params: ArrayLike, order: ArrayLike | None = None, ancillas: bool = False
    ) -> Circuit:
        """The gates for one order: for each question V†, a measurement of qubit 0, and V.

        Parameters
        ----------
        params
            Shape (..., *model.shape).
        order
            By default each question once, in turn.
        ancillas
            Whether a CX copies each answer to a qubit of its own, and those are measured last.

        Returns
        -------
        Circuit

        >>> LayeredModel(1, 1, 1).circuit([[1, 2, 3]])
        Circuit(1).rx(-3.0, 0).rz(-2.0, 0).rx(-1.0, 0).measure(0).rx(1.0, 0).rz(2.0, 0).rx(3.0, 0)
        """
        asked = as_order(order, self.n_questions)
        return ansatz_circuit(self.check(params)[0], asked, self.n_qubits, ancillas, self._V_FIRST)

    def as_circuits(self) -> CircuitModel:
        """A CircuitModel with the same parameters and distributions.

        >>> LayeredModel(2, 1, 1).as_circuits().shape
        (2, 3)
        """
        return CircuitModel(self.n_questions, self.shape[1], self._question)

    def _question(self, angles: Array) -> Circuit:
        return ansatz_circuit(angles[None], np.array([0]), self.n_qubits, False, self._V_FIRST)

    def _matrices_a_question(self) -> int:
        return self.layers + 1

    def _no_basis(self, params: Array) -> Array:
        """A basis of the answer no, from Kronecker products: the first half of V's columns."""
        if self.layers == 1:
            return unitary(params, half=True)
        blocks = unitary(params.reshape((*params.shape[:-1], self.layers, -1)))
        v = blocks[..., 0, :, : self.dim // 2]
        for layer in range(1, self.layers):
            v = blocks[..., layer, :, :] @ v
        return v

    def _observables(self, params: Array) -> Array:
        return observable(self._no_basis(params))

    def projectors(self, params: Array) -> Array:
        return spans(self._no_basis(params), _ONE_SPAN)

    def encode(self, params: Array) -> Array:
        if self.n_qubits > _FEW_QUBITS or self.layers > _FEW_LAYERS:
            return super().encode(params)
        basis = no_subspace(self.n_qubits, self.layers, self._V_FIRST)
        return spans(basis(self._within_limits(params)), _ONE_SPAN)


@dataclass(frozen=True, repr=False)
class ReversedModel(LayeredModel):
    """The paper's gates the other way round: Q = V† Z_0 V, in place of V Z_0 V†.

    With one block V = XX · R, where R holds the rotations, so

        Q = R† (cos φ Z_0 + sin φ Y_0 X_1) R.

    In the paper's model R stands next to Z_0, and qubit 1's rotations cancel. All its questions
    then commute with X_1, which acts as a classical coin. Here each question turns X_1 to an axis
    of its own, so nothing is conserved, and six angles count in place of four. Qubits past the
    second still play no part unless there are more layers.

    Parameters
    ----------
    n_questions
        N. The questions are yes/no.
    n_qubits, layers
        n, and the number of blocks. Parameters have shape (N, layers · (4n - 1)).

    >>> ReversedModel(1).distribution([[0, 0, 0, 0, 0, 0, np.pi / 3]]).round(12).tolist()
    [0.75, 0.25]
    """

    n_qubits: int = 2
    layers: int = 1
    _USUAL: ClassVar[tuple[int, ...]] = ()
    _V_FIRST: ClassVar[bool] = True

    @property
    def effective(self) -> Array:
        if self.layers > 1:
            return super().effective
        columns = [0, 1, 2, 3, 4, 3 * self.n_qubits] if self.n_qubits > 1 else [0, 1, 2]
        return np.broadcast_to(np.isin(np.arange(self.shape[1]), columns), self.shape)

    def _no_basis(self, params: Array) -> Array:
        blocks = unitary(params.reshape((*params.shape[:-1], self.layers, -1)))
        rows = blocks[..., -1, : self.dim // 2, :]
        for layer in reversed(range(self.layers - 1)):
            rows = rows @ blocks[..., layer, :, :]
        return dagger(rows)
