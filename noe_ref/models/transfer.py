"""What a template's steps do to a state, for each answer, as a matrix.

States are complex rows: kets, or density matrices written row by row. For a given answer every step
is a linear map, the measurement being a projection. So the matrix is found by taking each state of
a basis through the steps.

The basis of density matrices is that of `chain.Space`, in which a Hermitian matrix has real
coordinates. The steps keep it Hermitian, so two go through at once as A + iB: the first half of the
basis comes out as the real part, and the second half as the imaginary part.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from noe_ref.circuits import gates
from noe_ref.circuits.operations import Channel, Measure
from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp
from noe_ref.core.gates import kron, pauli
from noe_ref.models.chain import hermitian
from noe_ref.models.templates import Step, Template

_RESET = np.array([[[1.0, 0], [0, 0]], [[0, 1], [0, 0]]])
_MOST_QUBITS = limits.Limit(10, "qubits, each counted twice if the state can become mixed")


class Transfer:
    """The linear maps of a template. Its *ancillas*, qubits reset first or last, are left out.

    Attributes
    ----------
    mixed
        Whether one answer can leave a mixed state.
    dim
        The dimension without the ancillas.
    """

    def __init__(self, template: Template) -> None:
        self.n_qubits = n = template.n_qubits
        _MOST_QUBITS.check(n, "a question's circuit", "use fewer")
        self.steps, ancillas = _with_resets_last(template)
        self.mixed = any(map(_mixes, self.steps))
        _MOST_QUBITS.check(n << self.mixed, "a question's circuit", "use fewer")
        self.size = 1 << (n << self.mixed)
        # Rows that put a ket of the other qubits beside ancillas in |0>.
        embed = kron(*(np.eye(2 - (q in ancillas), 2) for q in range(n)))
        self.dim = len(embed)
        self.basis: Array = embed + 0j
        self.read_out: Array = embed.T + 0j
        if self.mixed:
            both, n_in = np.kron(embed, embed), self.dim**2
            real_basis = np.eye(n_in + n_in % 2, n_in).reshape(2, -1, n_in)
            first, second = hermitian(real_basis, self.dim).reshape(real_basis.shape) @ both
            self.basis = first + 1j * second
            self.read_out = both.T @ hermitian(np.eye(n_in), self.dim).reshape(n_in, -1).conj().T

    def matrices(self, numbers: Array) -> Array:
        """The images of the basis, for numbers (n_sets, n_numbers): (2, n_in, n_sets, n_out)."""
        both = [self.basis + np.zeros((len(numbers), 1, 1))] * 2
        for step in self.steps:
            both = [self.step(states, step, numbers, x) for x, states in enumerate(both)]
        return (anp.stack(both) @ self.read_out).swapaxes(1, 2)

    def step(self, states: Array, step: Step, numbers: Array, answer: int) -> Array:
        """States (n_sets, n_states, size) after one step."""
        if step.after not in (None, answer):
            return states
        return self.apply(states, self.local(step, numbers, answer), step.qubits)

    def local(self, step: Step, numbers: Array, answer: int) -> Array:
        """The step on its own qubits: K for kets, and Σ_j weights[j] K_j ⊗ conj(K_j) if mixed."""
        op, weights = step.operation(numbers), np.ones(1)
        if isinstance(op, Measure):
            signs = op.sign * np.array([1, -1])[:, None, None]
            operators = (np.eye(1 << len(op.qubits)) + signs * pauli(op.letters)) / 2
            if op.error is None:
                operators = operators[answer, None]
            else:
                reads_1 = anp.stack([op.error[0], 1 - op.error[1]], axis=-1)
                weights = reads_1 if answer else 1 - reads_1
        elif isinstance(op, Channel):
            operators, weights = op.operators, op.weights
        else:
            operators = _RESET if op.name == "reset" else op.matrix[..., None, :, :]
        if not self.mixed:
            return operators[..., 0, :, :]
        return (kron(operators, anp.conj(operators)) * weights[..., None, None]).sum(axis=-3)

    def apply(self, states: Array, matrix: Array, qubits: Sequence[int]) -> Array:
        """States (n_sets, n_states, size) after a matrix such as `local` gives."""
        columns = [self.n_qubits + q for q in qubits] if self.mixed else []
        return _on(states, matrix, [*qubits, *columns])


def _on(states: Array, matrix: Array, qubits: Sequence[int]) -> Array:
    """A matrix (..., m, m) applied to some qubits of states (n_sets, n_states, 2^n)."""
    n_sets, n_states, size = states.shape
    n = size.bit_length() - 1
    axes = [0, 1, *(2 + q for q in range(n) if q not in qubits), *(2 + q for q in qubits)]
    moved = anp.transpose(states.reshape(n_sets, n_states, *[2] * n), axes)
    images = moved.reshape(n_sets, -1, matrix.shape[-1]) @ matrix.swapaxes(-1, -2)
    return anp.transpose(images.reshape(moved.shape), np.argsort(axes)).reshape(states.shape)


def _with_resets_last(template: Template) -> tuple[list[Step], set[int]]:
    """Steps that give the same answers, and the qubits that they leave in |0> by a reset.

    A reset that comes first moves to the end of the question before. One that follows an exact
    measurement of its qubit becomes X after the answer 1, so that the state stays a ket.
    """
    steps, ancillas = list(template.steps), set()
    for qubit in range(template.n_qubits):
        reset, own = Step("reset", (qubit,)), [s for s in steps if qubit in s.qubits]
        first, last = (own and _bare(own[k]) == reset for k in (0, -1))
        if first:
            steps.remove(own.pop(0))
        if first and not (last and own):
            steps.append(reset)
        if first or last:
            ancillas.add(qubit)
        places = [k for k, step in enumerate(steps) if qubit in step.qubits]
        for before, k in pairwise(places):
            if (
                steps[before].pauli == "Z"
                and not _mixes(steps[before])
                and _bare(steps[k]) == reset
            ):
                steps[k] = Step("x", (qubit,), after=1)
    return steps, ancillas


def _bare(step: Step) -> Step:
    return step._replace(begin=0, end=0)


def _mixes(step: Step) -> bool:
    if step.pauli:
        return step.end > step.begin  # it has a readout error
    return step.name != "unitary" and step.name not in gates.N_ANGLES
