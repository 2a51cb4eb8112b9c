"""The checks of `backend(observables, order, state)`: their fixed cases, and their search."""

import math
from functools import cache, partial
from typing import Any

import numpy as np
from hypothesis import strategies as st

from noe_ref import strategies
from noe_ref.conformance.cases.base import (
    SEQUENTIAL,
    BaseCase,
    Check,
    Essential,
    drawing,
)
from noe_ref.conformance.cases.observables_case import ObservablesCase, generic_case
from noe_ref.conformance.programs.vocabulary import Vocabulary
from noe_ref.core.gates import I, X, Y, Z, kron, pauli


def _paulis(strings: str, order: Any = None, state: Any = None) -> ObservablesCase:
    return ObservablesCase([pauli(string) for string in strings.split()], order, state)


_BELL = np.array([1, 0, 0, 1]) * math.sqrt(0.5)
_TILTED = 0.6 * X + 0.8 * Z


@cache
def _pure() -> dict[str, BaseCase]:
    return {
        "one-answer": _paulis("Z", state=[0.6, 0.8]),
        "record-order": _paulis("-Z Z"),
        "collapse": _paulis("X Z"),
        "repeat": _paulis("Z", (0, 0), [0.6, 0.8]),
        "a-b-a": _paulis("Z X", (0, 1, 0)),
        "swapped": _paulis("Z X", (1, 0)),
        "cycled": _paulis("Z X -Z", (1, 2, 0)),
        "omitted": _paulis("Z X", (1,)),
        "y-term": _paulis("Y", state=[0.6, 0.8j]),
        "wire-order": _paulis("ZI IZ", state=[0, 1, 0, 0]),
        "eigenspace": _paulis("ZZ XX", state=_BELL),
        "identity": _paulis("I -I X", state=[0.6, 0.8]),
        "unequal-ranks": ObservablesCase([np.diag([1, 1, 1, -1]), kron(X, I)], None, [0.5] * 4),
        "small-amplitude": _paulis("Z", state=[math.cos(1e-7), math.sin(1e-7)]),
        "tiny-amplitude": _paulis("Z", state=[1, 1e-10]),
        "small-branch": _paulis("Z X", state=[math.cos(1e-6), math.sin(1e-6)]),
        "small-tilt": ObservablesCase([math.cos(2e-7) * Z + math.sin(2e-7) * Y]),
        "generic-1": generic_case(2, (1, 2, 0)),
        "generic-2": generic_case(4, (2, 0, 1)),
        "generic-3": generic_case(8, (0, 1, 0, 2), (1, -1, -1)),
        "generic-4": generic_case(16, (3, 1, 4, 0, 2)),
    }


@cache
def _mixed() -> dict[str, BaseCase]:
    return {
        "diagonal": _paulis("Z X", state=np.diag([0.75, 0.25])),
        "y-term": _paulis("Y", state=(I + 0.6 * Y) / 2),
        "pure": _paulis("ZZ XX", state=np.outer(_BELL, _BELL)),
        "small-weight": _paulis("Z", state=np.diag([1 - 1e-14, 1e-14])),
        "generic-1": generic_case(2, (1, 0), mixed=True),
        "generic-2": generic_case(4, (2, 0, 1), mixed=True),
    }


@cache
def _hermitian() -> dict[str, BaseCase]:
    twice, start = [kron(_TILTED, _TILTED), kron(Z, I)], [0, 1, 0, 0]
    scaled = {f"times-{s}": [float(s) * q for q in twice] for s in ("2", "1e4", "1e12", "1e-12")}
    return {
        "three-outcomes": ObservablesCase([np.diag([1, 3, 2])], None, [0.6, 0, 0.8]),
        "one-outcome": ObservablesCase([2 * I, X]),
        "close-eigenvalues": ObservablesCase([np.diag([1, 1 + 1e-6])], None, [0.6, 0.8]),
        **{name: ObservablesCase(listed, None, start) for name, listed in scaled.items()},
        "below-zero": ObservablesCase([np.diag([-2, 1, -1])], None, [0.6, 0, 0.8]),
        "traceless": ObservablesCase([1.5**0.5 * np.diag([1, 0, -1])], None, [0.6, 0.8, 0]),
        "small-and-sequential": ObservablesCase([1e-5 * X, 1e-5 * Z]),
        "turned-multiple-of-i": generic_case(3, (0,), (2,)),
        **{
            f"double-at-a-tie-{k}": generic_case(8, (0,), (1, *[round(5 / 9, k) - 0.5 / 10**k] * 7))
            for k in (6, 8, 10, 12)
        },
        "generic-1": generic_case(3, (1, 0), (2, 0, -1)),
        "generic-2": generic_case(6, (0, 1, 0), (3, 1, 1, -2)),
    }


@cache
def _mixed_hermitian() -> dict[str, BaseCase]:
    return {
        "small-and-sequential": ObservablesCase([1e-5 * X, 1e-5 * Z], None, np.diag([1, 0])),
        "generic-1": generic_case(3, (1, 0), (2, 0, -1), mixed=True),
        "generic-2": generic_case(6, (0, 1, 0), (3, 1, 1, -2), mixed=True),
    }


@st.composite
def _cases(
    draw: st.DrawFn, limits: Vocabulary, mixed: bool = False, binary: bool = True
) -> BaseCase:
    dims = (2, 4, 4, 4, 8, 16) if binary else (2, 3, 4, 4, 6, 8)
    dim = draw(st.sampled_from([d for d in dims if d <= 1 << limits.max_qubits]))
    n, longest = draw(st.integers(1, 3)), min(limits.max_measurements, 5 if binary else 3)
    if draw(st.integers(0, 5)) == 5:
        listed = draw(strategies.commuting_families(dim, n, binary=binary))
    else:
        listed = [draw(strategies.observables(dim, binary=binary)) for _ in range(n)]
    state = draw(strategies.density_matrices(dim) if mixed else strategies.states(dim))
    return ObservablesCase(listed, draw(strategies.orders(n, max_length=longest)), state)


_SEARCH, _MIXED = drawing(_cases), drawing(partial(_cases, mixed=True))
_HERMITIAN, _BOTH = (drawing(partial(_cases, mixed=x, binary=False)) for x in (False, True))
_NOT_BINARY = Essential("an observable is not ±1", lambda case: not case.binary)

CHECKS = (
    Check("measurement", _pure, _SEARCH, share=3, essential=SEQUENTIAL),
    Check("mixed", _mixed, _MIXED, needs=("mixed",), essential=SEQUENTIAL),
    Check(
        "hermitian", _hermitian, _HERMITIAN, needs=("hermitian",), share=2, essential=_NOT_BINARY
    ),
    Check("mixed-hermitian", _mixed_hermitian, _BOTH, needs=("mixed", "hermitian"), share=0.5),
    Check("states", _pure, _SEARCH, "states", ("states",), essential=SEQUENTIAL),
    Check("mixed-states", _mixed, _MIXED, "states", ("states", "mixed"), 0.5),
    Check("hermitian-states", _hermitian, _HERMITIAN, "states", ("states", "hermitian"), 0.5),
    Check("seeds", lambda: {"two-coins": _paulis("X Z")}, _SEARCH, "seeds", ("shots",), 0.2),
)
