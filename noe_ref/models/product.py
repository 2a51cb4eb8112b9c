"""A question's matrices when only angles and noise rates vary, with the rest multiplied out once.

Such a step is U diag(f) U⁻¹, for a constant U and eigenvalues f that depend on its numbers. For a
rotation by t they are phases exp(-itλ). For noise and readout errors they are linear in the rates r
and, for damping, in √(1 - r). So the circuit alternates constant matrices, the *gaps*, with
diagonal *layers*. A gap takes one matrix product for the whole batch, and steps on different qubits
may share a layer.
"""

from collections.abc import Sequence

import numpy as np

from noe_ref.circuits import gates
from noe_ref.core import limits
from noe_ref.core.autodiff import Array, anp, summed_to
from noe_ref.models.adjoints import WithPullBack, by_hand
from noe_ref.models.templates import Step
from noe_ref.models.transfer import Transfer


class Product:
    """`Transfer.matrices` for numbers that differ from `typical` only where `varying` says.

    Attributes
    ----------
    gaps
        The constant matrices, as `alternating_product` takes them.
    phases
        The phase that a unit of each number adds: shape (n_layers, 1 or 2, n_numbers, size).
    """

    def __init__(self, transfer: Transfer, typical: Array, varying: Array) -> None:
        self._transfer, self.gaps = transfer, [self._identity(transfer.size)]
        rotations, noises, depth = [], {}, np.zeros(transfer.n_qubits, int)
        for step in transfer.steps:
            layer = int(depth[list(step.qubits)].max(initial=0))
            if not varying[step.begin : step.end].any():
                self._add_constant(step, layer, typical)
            elif step.name in gates.WAVES:
                values = self._add_diagonal(step, layer, *_rotation(step, transfer.mixed))
                rotations.append((step, layer, values))
                layer += 1
            else:
                while layer in noises:  # the product of two would not be linear in their rates
                    layer += 1
                noises[layer] = step, self._add_diagonal(step, layer, *_noise(step, transfer))
                layer += 1
            depth[list(step.qubits)] = layer
        self.gaps[0] = transfer.basis @ self.gaps[0]
        self.gaps[-1] = self.gaps[-1] @ transfer.read_out

        n_layers, n_answers = len(self.gaps) - 1, 1 + any(x[0].after is not None for x in rotations)
        self.phases = np.zeros((n_layers, n_answers, len(typical), transfer.size))
        for step, layer, values in rotations:
            answers = slice(None) if step.after is None else step.after
            self.phases[layer, answers, step.begin] = -values

        # The eigenvalues of a layer's noise are `_terms(numbers) @ slopes[layer, answer]`.
        self._damped = [step.begin for step, _ in noises.values() if _is_damping(step)]
        n_terms = len(typical) + len(self._damped) + 1
        n_answers = 1 + any(step.pauli or step.after is not None for step, _ in noises.values())
        self._slopes = np.zeros((n_layers * bool(noises), n_answers, n_terms, transfer.size))
        self._slopes[:, :, -1] = 1
        for layer, (step, slopes) in noises.items():
            roots = [len(typical) + k for k, x in enumerate(self._damped) if x == step.begin]
            self._slopes[layer][:, [*range(step.begin, step.end), *roots, -1]] = slopes[:n_answers]

    def matrices(self, numbers: Array) -> Array:
        """As `Transfer.matrices`."""
        layers = phase_factors(numbers, self.phases)
        if len(self._slopes):
            layers = layers * (_terms(numbers, self._damped) @ self._slopes)
        return alternating_product(layers, self.gaps)

    @staticmethod
    def _identity(size: int) -> Array:
        return np.eye(size, dtype=complex)[None]

    def _add_constant(self, step: Step, layer: int, numbers: Array) -> None:
        gap = self.gaps[layer]
        answers = range(2 if step.pauli or step.after is not None else len(gap))
        both = np.broadcast_to(gap, (len(answers), *gap.shape[1:]))[:, None]
        each = [self._transfer.step(both[x], step, numbers, x) for x in answers]
        self.gaps[layer] = np.concatenate(each)

    def _add_diagonal(self, step: Step, layer: int, values: Array, u: Array) -> Array:
        """Put U⁻¹ before the layer and U after it, and spread `values` over all the qubits."""
        transfer, gaps = self._transfer, self.gaps
        size = transfer.size
        limits.AMPLITUDES.check((layer + 2) * size**2, "a question's circuit", "use fewer gates")
        gaps += [self._identity(size)] * (layer + 2 - len(gaps))
        gaps[layer] = transfer.apply(gaps[layer], np.linalg.inv(u), step.qubits)
        gaps[layer + 1] = transfer.apply(gaps[layer + 1], u, step.qubits)
        ones = np.ones((1, 1, size))
        rows = [transfer.apply(ones, np.diag(x), step.qubits) for x in values.reshape(-1, len(u))]
        return np.reshape(rows, (*values.shape[:-1], size))


@by_hand
def phase_factors(angles: Array, phases: Array) -> WithPullBack:
    """exp(i angles @ phases): shape (n_layers, 1 or 2, len(angles), size)."""
    factors = anp.exp(1j * (angles @ phases))
    return factors, lambda g: -((g * factors).imag @ phases.mT).sum(axis=(0, 1))


@by_hand
def alternating_product(layers: Array, gaps: Sequence[Array]) -> WithPullBack:
    """gaps[0] · diag(layers[0]) · gaps[1] ···, for layers of shape (n_layers, 1 or 2, n, size).

    A gap or a layer has a first axis of length 1, or of 2 if it depends on the answer. The result
    has shape (1 or 2, rows of gaps[0], n, columns of gaps[-1]).
    """
    (_, rows, size), n = gaps[0].shape, layers.shape[2]
    states, tape = gaps[0][:, :, None] + np.zeros((n, 1)), []
    for k, gap in enumerate(gaps[1:]):
        tape.append(states)
        states = (states * layers[k, :, None]).reshape(-1, rows * n, size) @ gap
        states = states.reshape(len(states), rows, n, -1)

    def pull_back(g: Array) -> Array:
        by_layers = np.empty(layers.shape, complex)
        for k, before in reversed(list(enumerate(tape))):
            g = (g.reshape(len(g), rows * n, -1) @ gaps[k + 1].mT).reshape(-1, rows, n, size)
            g = summed_to(g, (max(len(before), layers.shape[1]), rows, n, size))
            by_layers[k] = summed_to((g * before).sum(axis=1), layers.shape[1:])
            g = summed_to(g * layers[k, :, None], before.shape)
        return by_layers

    return states, pull_back


def _rotation(step: Step, mixed: bool) -> tuple[Array, Array]:
    """The eigenvalues λ and eigenvectors of H, where the step acts on a state as exp(-itH).

    The vectors are scaled to entries such as 1 and i. Products of those are exact, where the
    rounding error of 1/√2 would add up from gate to gate.
    """
    h = 1j * gates.WAVES[step.name].slope().at(np.zeros(()))
    h = gates.controlled(h, step.controls) - gates.controlled(0 * h, step.controls)
    values, u = np.linalg.eigh(h)
    values, u = np.round(2 * values) / 2, u / abs(u).max(axis=0)
    u = np.where(abs(u - u.round()) < 1e-15, u.round(), u)
    if mixed:
        return np.subtract.outer(values, values).ravel(), np.kron(u, u.conj())
    return values, u


def _noise(step: Step, transfer: Transfer) -> tuple[Array, Array]:
    """The slopes (2 answers, n_terms, m) of the eigenvalues by the `_terms`, and the eigenvectors.

    The slopes are whole numbers, and are read off from the step at a few rates.
    """
    n, damped = step.end - step.begin, [0] * _is_damping(step)
    own = step._replace(begin=0, end=n)
    typical = transfer.local(own, 0.05 * 2.0 ** np.arange(n), 0)  # no eigenvalues meet by chance
    _, u = (np.linalg.eig if step.name == "amplitude_damp" else np.linalg.eigh)(typical)
    rates = np.vstack([np.zeros(n), np.eye(n) / 2, np.ones((len(damped), n))])
    values = np.ones((2, len(rates), len(u)))
    for answer in (0, 1) if step.after is None else (step.after,):
        diagonal = np.linalg.solve(u, transfer.local(own, rates, answer) @ u)
        values[answer] = np.diagonal(diagonal, axis1=1, axis2=2).real
    return np.linalg.solve(_terms(rates, damped), values).round(), u


def _terms(numbers: Array, damped: list[int]) -> Array:
    """Each row's numbers, then √(1 - r) for the rates r at the places `damped`, and then 1."""
    roots = [anp.sqrt(1 - numbers[:, damped])] if damped else []
    return anp.concatenate([numbers, *roots, np.ones((len(numbers), 1))], axis=1)


def _is_damping(step: Step) -> bool:
    return step.name.endswith("damp")
