"""A model of one's own, from the circuit that asks one question."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.circuits import gates
from noe_ref.circuits.circuit import Circuit
from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array, anp, traced, value
from noe_ref.core.measurement import Measurement
from noe_ref.core.orders import as_order
from noe_ref.data.tasks import Tasks
from noe_ref.models import chain
from noe_ref.models.base import Model, Shape
from noe_ref.models.product import Product
from noe_ref.models.quantum import QuantumModel
from noe_ref.models.questions import LinearQuestion, as_question
from noe_ref.models.transfer import Transfer

_PARAMETERS = limits.Limit(2**10, "parameters a question")


class CircuitModel(QuantumModel):
    """A model in which each question runs the same circuit, with parameters of its own.

    The qubits start in |0...0>, and pass from one question to the next. So the distribution of an
    order (i, j, ...) is that of the circuit `question(params[i]) + question(params[j]) + ...`.

    Parameters
    ----------
    n_questions
        N. The questions are yes/no, and a measured 1 is yes.
    n_params
        How many parameters a question has. The model's have shape (N, n_params).
    question
        A function from `n_params` numbers to a Circuit that measures once. It may use gates, noise,
        resets, readout errors and conditions on the answer. Angles, rates and matrices may depend
        on the parameters, through `autograd.numpy`; which operations there are may not. A saved
        fit gives plain data in its place.

    Attributes
    ----------
    dim
        The dimension of what passes between questions. A qubit whose first or last operation is a
        reset does not count.

    >>> model = CircuitModel(2, 1, lambda t: Circuit(1).ry(t[0], 0).measure(0))
    >>> model.distribution([[np.pi / 3], [np.pi]]).round(12).tolist()
    [0.0, 0.75, 0.25, 0.0]
    """

    def __init__(
        self,
        n_questions: int,
        n_params: int,
        question: Callable[[Array], Circuit] | Mapping[str, Any],
    ) -> None:
        self.n_questions = checks.count(n_questions, "n_questions")
        self.n_params = checks.count(n_params, "n_params")
        _PARAMETERS.check(self.n_params, "this model", "use a smaller circuit")
        if isinstance(question, Mapping):
            question = LinearQuestion.from_data(question, self.n_params)
        if not callable(question):
            raise TypeError(
                "question must be a function from parameters to a Circuit, such as "
                f"lambda t: noe.Circuit(1).ry(t[0], 0).measure(0); got {type(question).__name__}"
            )
        self.question = question
        #: The circuit as a template, and its numbers as a function of the parameters.
        self.parts = as_question(question, self.n_params)
        self._transfer = Transfer(self.parts.template)
        self.dim = self._transfer.dim

    @property
    def shape(self) -> Shape:
        return self.n_questions, self.n_params

    def __repr__(self) -> str:
        name = getattr(self.question, "__name__", "...")
        sizes = f"n_questions={self.n_questions}, n_params={self.n_params}"
        return f"CircuitModel({sizes}, question={name})"

    def circuit(self, params: ArrayLike, order: ArrayLike | None = None) -> Circuit:
        """The whole circuit of one order, whose k-th bit is the k-th answer.

        Parameters
        ----------
        params
            Shape (..., N, n_params).
        order
            By default each question once, in turn.

        Returns
        -------
        Circuit

        >>> model = CircuitModel(2, 1, lambda t: Circuit(1).ry(t[0], 0).measure(0))
        >>> model.circuit([[1], [2]], order=(1, 0))
        Circuit(1).ry(2.0, 0).measure(0).ry(1.0, 0).measure(0)
        """
        numbers, template = self.numbers(self.check(params)[0]), self.parts.template
        asked = [template.circuit(numbers[..., q, :]) for q in as_order(order, self.n_questions)]
        return reduce(Circuit.__add__, asked, Circuit(template.n_qubits))

    def numbers(self, params: Array) -> Array:
        """Each question's angles, rates and matrix entries: shape (..., N, n_numbers)."""
        numbers = self.parts.numbers(params.reshape(-1, self.n_params))
        return numbers.reshape((*params.shape[:-1], numbers.shape[-1]))

    @classmethod
    def for_tasks(cls, tasks: Tasks, *numbers: int) -> Model:
        raise ValueError("a CircuitModel needs its circuit: pass the model itself, not its name")

    def arguments(self) -> dict[str, Any]:
        question = self.parts.data() if isinstance(self.parts, LinearQuestion) else self.question
        return {"n_questions": self.n_questions, "n_params": self.n_params, "question": question}

    def storable(self, params: Array) -> tuple[Model, Array]:
        """If the function is not linear, the circuit's own numbers become the parameters."""
        if isinstance(self.parts, LinearQuestion):
            return self, params
        numbers = self.numbers(params)
        varying = self.parts.varying | (numbers != self.parts.typical).any(axis=0)
        model = CircuitModel(self.n_questions, int(varying.sum()), self.parts.freed(varying))
        return model, numbers[:, varying]

    @property
    def _space(self) -> chain.Space:
        return chain.Space(self.dim, self._transfer.mixed)

    @cached_property
    def only_angles_vary(self) -> bool:
        """Whether no rate or matrix depends on the parameters."""
        return all(step.name in gates.WAVES for step in self.parts.varying_steps)

    @cached_property
    def _product(self) -> Product:
        return Product(self._transfer, self.parts.typical, self.parts.varying)

    def _matrices(self, params: Array) -> Array:
        """As `Transfer.matrices`, for each trial's every question."""
        transfer, parts = self._transfer, self.parts
        size = 2 * math.prod(params.shape[:-1]) * len(transfer.basis) * transfer.size
        limits.AMPLITUDES.check(size, f"the matrices of {self}", "use fewer qubits or trials")
        numbers = parts.numbers(params.reshape(-1, self.n_params))
        if isinstance(parts, LinearQuestion) and not self.only_angles_vary:
            parts.template.circuit(numbers)  # no call of the function has checked them
        has_free_matrix = any(step.name in ("unitary", "channel") for step in parts.varying_steps)
        if has_free_matrix or (value(numbers) != parts.typical)[:, ~parts.varying].any():
            return transfer.matrices(numbers)
        return self._product.matrices(numbers)

    def operators(self, params: Array) -> Array:
        if self._transfer.mixed:
            raise TypeError(f"{self} has several Kraus operators an answer; call measurements")
        shape = (*params.shape[:-1], 2, self.dim, self.dim)
        return anp.transpose(self._matrices(params), (2, 0, 3, 1)).reshape(shape)

    def encode(self, params: Array) -> Array:
        if not self._transfer.mixed:
            return super().encode(params)
        paired = anp.transpose(self._matrices(params), (2, 1, 0, 3))
        maps = anp.concatenate([anp.real(paired), anp.imag(paired)], axis=1)
        maps = maps if self.dim > 1 else maps[:, :1]  # its one basis state has no partner
        return maps.reshape(len(maps), self.dim**2, -1)

    def _observables(self, params: Array) -> Array:
        if not self._transfer.mixed:
            return super()._observables(params)
        difference = self.encode(params) @ np.kron([1, -1], self._space.trace())
        return chain.hermitian(difference.reshape((*params.shape[:-1], -1)), self.dim)

    def measurements(self, params: ArrayLike) -> list[Measurement]:
        if not self._transfer.mixed:
            return super().measurements(params)
        (params, batch), d = self.check(params), self.dim
        if batch or traced(params):
            raise ValueError(f"the Kraus operators of {self} need one plain set of parameters")
        images = chain.hermitian(self.encode(params).reshape(-1, d * d, 2, d * d), d)
        # Choi's matrix Σ Φ(|j><l|) ⊗ |j><l| is a mixture of the Kraus operators, read as kets.
        choi = np.einsum("qbxik,blj->qxijkl", images, chain.hermitian(np.eye(d * d), d))
        return [
            Measurement.from_kraus([_kraus(matrix, d) for matrix in pair])
            for pair in choi.reshape(-1, 2, d * d, d * d)
        ]


def _kraus(choi: Array, dim: int) -> Array:
    weights, vectors = np.linalg.eigh(choi)
    kept = max(int((weights > 1e-15).sum()), 1)
    return (vectors * np.sqrt(np.maximum(weights, 0))).T[-kept:].reshape(-1, dim, dim)
