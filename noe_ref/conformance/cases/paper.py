"""Cases for `backend(params, order)`: the paper's model with a qubit for each question."""

import math
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from noe_ref import definition, strategies
from noe_ref.conformance.cases import base
from noe_ref.conformance.cases.base import SEQUENTIAL, BaseCase, Check, Lookalike
from noe_ref.conformance.cases.observables_case import ORDER_LOOKALIKES, ObservablesCase
from noe_ref.conformance.programs.pieces import generic
from noe_ref.conformance.programs.vocabulary import Vocabulary
from noe_ref.core import sequences
from noe_ref.core.autodiff import Array, dagger
from noe_ref.models import ansatz
from noe_ref.models.paper import PaperModel

_observable = lru_cache(2**10)(definition.paper_observable)


def _with_unitary(wrong: Callable[[Array], Array]) -> Callable[["PaperCase"], Array]:
    return lambda case: sequences.distribution(ansatz.observable(wrong(case.params)), case.order)


def _negated(rotation: int) -> Callable[["PaperCase"], Array]:
    """The distribution when one of each qubit's three rotations turns the other way."""

    def wrong(params: Array) -> Array:
        changed = params.copy()
        changed[:, rotation : 3 * len(params) : 3] *= -1
        return ansatz.unitary(changed)

    return _with_unitary(wrong)


class PaperCase(ObservablesCase):
    """Parameters (N, 4N - 1) and an order. The right answers come from Kronecker products."""

    lookalikes = (
        *ORDER_LOOKALIKES,
        Lookalike(
            "V for V†",
            "a question must measure V Z V†, so V† acts first, but this measures V† Z V",
            _with_unitary(lambda params: dagger(ansatz.unitary(params))),
        ),
        Lookalike(
            "angles doubled",
            "a rotation must be exp(-i t P / 2), but the half is missing",
            _with_unitary(lambda params: ansatz.unitary(2 * params)),
        ),
        Lookalike("sign or conjugation", "the first RX turns the wrong way", _negated(0)),
        Lookalike("sign or conjugation", "the second RX turns the wrong way", _negated(2)),
    )

    def __init__(self, params: Any, order: Any = None) -> None:
        self.params = np.array(params, float) + 0.0
        super().__init__([_observable(tuple(row)) for row in self.params.tolist()], order)

    def arguments(self, takes: str) -> tuple[Any, ...]:
        return self.params.copy(), self.order

    @cached_property
    def code(self) -> str:
        lines = [f"params = np.zeros({self.params.shape})"]
        for k, row in enumerate(self.params.tolist()):
            given = [(j, base.angle_code(angle)) for j, angle in enumerate(row) if angle]
            if len(given) > 2:
                lines.append(f"params[{k}] = {', '.join(map(base.angle_code, row))}")
            else:
                lines += [f"params[{k}, {j}] = {angle}" for j, angle in given]
        return "\n".join([*lines, f"order = {self.order}"])

    def differentiable(self) -> tuple[Array, Callable[[Array], tuple[Any, ...]]]:
        return self.params.copy(), lambda params: (params, self.order)

    @cached_property
    def jacobian(self) -> Array:
        """Each observable's slopes by the parameter-shift rule, and then the product rule."""
        dim, shifts = len(self.state), np.pi / 2 * np.eye(self.params.shape[1])
        kets, slopes = self.state[None], np.zeros((1, *self.params.shape, dim), complex)
        for k in self.order:
            up, down = (
                np.array([_observable(tuple(row)) for row in self.params[k] + s * shifts])
                for s in (1, -1)
            )
            projectors = np.array(definition.projectors(self.observables[k]))
            slopes = np.einsum("xij,bqaj->bxqai", projectors, slopes)
            slopes[:, :, k] += np.einsum("x,aij,bj->bxai", [0.25, -0.25], up - down, kets)
            slopes = slopes.reshape(-1, *self.params.shape, dim)
            kets = np.einsum("xij,bj->bxi", projectors, kets).reshape(-1, dim)
        return 2 * np.einsum("bi,bqai->bqa", kets.conj(), slopes).real

    def stored(self, takes: str) -> dict[str, Any]:
        program = PaperModel(len(self.params)).circuit(self.params, self.order).qasm()
        return {"params": self.params, "order": self.order, "qasm": program}

    def complexity(self) -> tuple[float, ...]:
        cost = sum(map(base.angle_cost, self.params.ravel().tolist()))
        return len(self.params), len(self.order), cost, sum(self.order)

    def smaller(self) -> Iterator[BaseCase]:
        params, order, n = self.params, self.order, len(self.params)
        for kept in base.shorter(len(order)):
            yield PaperCase(params, [order[k] for k in kept])
        for gone in range(n) if n > 2 else ():
            if left := [k - (k > gone) for k in order if k != gone]:
                last_qubit = [3 * n - 3, 3 * n - 2, 3 * n - 1, 4 * n - 2]
                yield PaperCase(np.delete(np.delete(params, gone, 0), last_qubit, 1), left)
        given = np.flatnonzero(params)
        for kept in base.shorter(len(given)):
            yield PaperCase(params * np.isin(range(params.size), given[kept]).reshape(n, -1), order)
        for index in given:
            for angle in base.plainer_angles(float(params.flat[index])):
                changed = params.copy()
                changed.flat[index] = angle
                yield PaperCase(changed, order)

    def alone(self, k: int) -> BaseCase:
        return PaperCase(self.params, self.order[k : k + 1])

    def repeated(self) -> BaseCase:
        return PaperCase(self.params, self.order[:1] * 2)

    def all_possible(self) -> BaseCase:
        return _generic(*range(max(len(self.order), 2)))

    def without_repeats(self) -> BaseCase | None:
        if len(set(self.order)) == len(self.order):
            return None
        n, size = len(self.params), max(len(self.params), len(self.order))
        params = np.zeros((size, 4 * size - 1))
        columns = [*range(3 * n), *range(3 * size, 3 * size + n - 1)]
        params[: len(self.order), columns] = self.params[list(self.order)]
        return PaperCase(params, range(len(self.order)))


def _generic(*order: int) -> PaperCase:
    n = max(order) + 1
    return PaperCase(generic(f"paper {order}", n, 4 * n - 1), order)


def _tilted(first: float, second: float, order: tuple[int, ...] = (0, 1)) -> PaperCase:
    """Two questions whose axes are turned from Z by one RX each."""
    return PaperCase(np.outer([first, second], np.eye(7)[0]), order)


@cache
def _measurement() -> dict[str, BaseCase]:
    return {
        "one-answer": _tilted(math.pi / 3, 0, (0,)),
        "record-order": _tilted(math.pi, 0),
        "collapse": _tilted(math.pi / 2, 0),
        "repeat": _tilted(math.pi / 3, 0, (0, 0)),
        "a-b-a": _tilted(0, math.pi / 2, (0, 1, 0)),
        "swapped": _tilted(0, math.pi / 3, (1, 0)),
        "small-tilt": _tilted(2e-7, 0, (0,)),
        "tiny-tilt": _tilted(2e-10, 0, (0,)),
        "small-branch": _tilted(2e-6, math.pi / 2),
        "many-turns": _tilted(7.0, -20.0),
        "generic-1": _generic(0, 1),
        "generic-2": _generic(1, 0, 1),
        "generic-3": _generic(1, 2, 0),
        "generic-4": _generic(2, 0, 3, 1, 0),
    }


@cache
def _gradients() -> dict[str, BaseCase]:
    return {
        "tilted": _tilted(math.pi / 4, math.pi / 2),
        "at-zero": _tilted(0, 0),
        "at-pi": _tilted(math.pi, math.pi),
        "near-zero": _tilted(1e-6, 0),
        "generic-1": _generic(1, 0),
        "generic-2": _generic(0, 2, 0),
    }


@st.composite
def _cases(draw: st.DrawFn, limits: Vocabulary) -> BaseCase:
    n = draw(st.sampled_from([n for n in (2, 2, 2, 3, 3, 4) if n <= max(limits.max_qubits, 2)]))
    params = draw(strategies.parameters(PaperModel(n)))
    longest = min(n + 1, limits.max_measurements)
    return PaperCase(params, draw(strategies.orders(n, max_length=longest)))


_SEARCH = base.drawing(_cases)

CHECKS = (
    Check("measurement", _measurement, _SEARCH, share=2, essential=SEQUENTIAL),
    Check("states", _measurement, _SEARCH, "states", ("states",), 0.5, SEQUENTIAL),
    Check("gradients", _gradients, _SEARCH, "gradients", ("gradients",), 0.3, SEQUENTIAL),
    Check(
        "seeds", lambda: {"two-coins": _tilted(math.pi / 2, 0)}, _SEARCH, "seeds", ("shots",), 0.2
    ),
)
