"""From a user's function of one set of parameters to the numbers of many circuits at once.

Building a circuit costs far more than running a small one. So the function is first tried on a few
sets of parameters, from tiny to huge, to find the quickest way that gives its results:

1. If its numbers are linear in the parameters, as is usual, one matrix product replaces it. A
   narrow bump or step could lie between those sets, so the function is traced for signs of one.
2. If it gives the right circuits when each parameter is a vector, one call serves a whole batch.
3. Otherwise it is called for each set.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from autograd.tracer import Node, trace

from noe_ref.circuits.circuit import Circuit
from noe_ref.core import checks
from noe_ref.core.autodiff import Array, anp, traced
from noe_ref.models.templates import Step, Template, take_apart

_SCALES = np.array([1e-3, 1, np.pi, np.pi, 30, 1e3, 1e3])

#: The elementwise operations that can stand in a linear function, and others that cannot.
_ARITHMETIC = (np.add, np.subtract, np.negative, np.multiply, np.divide, np.matmul, np.deg2rad)
_PIECEWISE = ("clip", "max", "min", "amax", "amin", "argmax", "argmin", "round", "around", "sort")


class Question(ABC):
    """A template, with `typical` numbers, of which those marked `varying` depend on parameters."""

    template: Template
    typical: Array
    varying: Array

    @abstractmethod
    def numbers(self, params: Array) -> Array:
        """Shape (n_sets, n_params) to (n_sets, n_numbers)."""

    @cached_property
    def varying_steps(self) -> list[Step]:
        """The steps with a number that depends on parameters."""
        return [step for step in self.template.steps if self.varying[step.begin : step.end].any()]

    def freed(self, varying: Array) -> "LinearQuestion":
        """The same template with a parameter for each of the numbers marked."""
        matrix = np.eye(len(varying))[varying]
        return LinearQuestion(self.template, matrix, self.typical * ~varying, self.typical)


class LinearQuestion(Question):
    """A question whose numbers are `params @ matrix + offset`. It can be stored as plain data."""

    def __init__(self, template: Template, matrix: Array, offset: Array, typical: Array) -> None:
        self.template, self.matrix, self.offset, self.typical = template, matrix, offset, typical
        self.varying = np.asarray(matrix.any(axis=0))

    def numbers(self, params: Array) -> Array:
        return params @ self.matrix + self.offset

    def __call__(self, params: Array) -> Circuit:
        return self.template.circuit(self.numbers(params))

    def data(self) -> dict[str, Any]:
        """Lists, numbers and text, which `from_data` reads."""
        arrays = {x: getattr(self, x).tolist() for x in ("matrix", "offset", "typical")}
        steps = [list(step) for step in self.template.steps]
        return {"n_qubits": self.template.n_qubits, "steps": steps, **arrays}

    @classmethod
    def from_data(cls, data: Mapping[str, Any], n_params: int) -> "LinearQuestion":
        """The inverse of `data`. The circuit is built and taken apart again, which checks it."""
        matrix, offset, typical = (
            checks.reals(data[x], x) for x in ("matrix", "offset", "typical")
        )
        rows: Any = [[tuple(x) if type(x) is list else x for x in row] for row in data["steps"]]
        stored = Template(data["n_qubits"], tuple(Step(*row) for row in rows))
        template, numbers = take_apart(stored.circuit(typical))
        n, fixed = len(numbers), ~matrix.any(axis=0)
        fits = template == stored and (matrix.shape, offset.shape) == ((n_params, n), (n,))
        if not fits or (offset != typical)[fixed].any():
            raise ValueError("the stored question's steps and numbers do not fit together")
        return cls(template, matrix, offset, typical)


class _CalledQuestion(Question):
    def __init__(self, function: Callable[[Array], Circuit], params: Array) -> None:
        self._function, self._takes_vectors = function, False
        self.template, self.typical = take_apart(function(params.copy()))

    def _call(self, params: Array, batch: tuple[int, ...] = ()) -> Array:
        try:
            circuit = self._function(params * 1.0)
        except TypeError as error:
            if traced(params):
                error.add_note("For derivatives, question must use autograd.numpy, and not math.")
            raise
        template, numbers = take_apart(circuit, batch)
        if template != self.template:
            raise ValueError(
                "question must give the same operations for all parameters; only angles, rates "
                "and matrices may depend on them"
            )
        return numbers

    def numbers(self, params: Array) -> Array:
        if self._takes_vectors:
            return self._call(params.T, (len(params),))
        return anp.stack([self._call(row) for row in params])

    def quickest(self, small: Array, wide: Array) -> Question:
        """This question, or a linear one that gives the same numbers at all these points."""
        valid = [(point, self._call(point)) for point in small]
        for point in wide:
            with suppress(Exception):  # as for a rate outside [0, 1]
                valid.append((point, self._call(point)))
        points, numbers = map(np.array, zip(*valid, strict=True))
        self.varying, n = (numbers != self.typical).any(axis=0), small.shape[1]

        def agrees(other: Array) -> bool:
            scale = 1 + abs(numbers).max(axis=1, keepdims=True, initial=0)
            return bool((abs(other - numbers) <= 1e-13 * scale).all())

        with suppress(Exception):  # whatever the function makes of input that it was not meant for
            self._takes_vectors = agrees(self._call(points.T, (len(points),)))
        with suppress(Exception):
            offset = self._call(np.zeros(n))
            matrix = (self.numbers(1024 * np.eye(n)) - offset) / 1024
            fits = len(valid) == len(small) + len(wide) and agrees(points @ matrix + offset)
            if fits and not _may_bend(self._function, small[0]):
                return LinearQuestion(self.template, matrix, offset, self.typical)
        return self


class _Bend(Exception):
    """A parameter has met something other than arithmetic."""


class _Arithmetic(Node):
    """A step of a trace that allows only arithmetic and the moving of entries."""

    def __init__(self, value: Any, function: Any, *_: Any) -> None:
        plain = function.fun
        is_other = isinstance(plain, np.ufunc) and plain not in _ARITHMETIC
        if is_other or plain.__name__ in _PIECEWISE:
            raise _Bend

    def initialize_root(self) -> None:
        pass


def _may_bend(function: Callable[[Array], Circuit], params: Array) -> bool:
    """Whether it compares a parameter, or applies a function such as exp to one."""
    try:
        trace(_Arithmetic.new_root(), lambda x: (function(x), x)[1], params)
    except Exception as error:  # plain Python, such as float(t[0]), cannot be traced
        return isinstance(error, _Bend)
    return False


def as_question(function: Callable[[Array], Circuit], n_params: int) -> Question:
    """The quickest form of a function from one set of parameters to a circuit."""
    if isinstance(function, LinearQuestion) and len(function.matrix) == n_params:
        return function
    rng = np.random.default_rng(0)
    small = rng.uniform(1 / 16, 1 / 8, (3, n_params))  # valid as angles and as rates
    wide = _SCALES[:, None] * rng.uniform(-1, 1, (len(_SCALES), n_params))
    try:
        with np.errstate(all="ignore"):
            return _CalledQuestion(function, small[0]).quickest(small[1:], np.vstack([wide, -wide]))
    except IndexError as error:
        raise ValueError(f"question fails on n_params={n_params} parameters: {error}") from error
