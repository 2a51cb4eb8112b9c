"""What the laws share: asking a backend, judging its answer, and showing the case that failed."""

import copy
import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core.autodiff import Array
from noe_ref.core.measurement import Measurement, as_measurements
from noe_ref.core.orders import as_order
from noe_ref.core.states import prepare
from noe_ref.literals import literal
from noe_ref.models.base import Model

#: `backend(measurements, order, state)`, which gives a distribution.
Simulator: TypeAlias = Callable[[Any, Any, Any], ArrayLike]
Observable: TypeAlias = ArrayLike | Measurement
Measurements: TypeAlias = Sequence[Observable] | Array
Order: TypeAlias = Sequence[int]
State: TypeAlias = ArrayLike | None

ATOL = 1e-12

_LONGEST = 20_000  # characters of a case that is shown
_Arguments = ParamSpec("_Arguments")


def shows_its_case(law: Callable[_Arguments, None]) -> Callable[_Arguments, None]:
    """The law, whose AssertionError ends with code that fails in the same way."""

    @functools.wraps(law)
    def checked(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
        try:
            law(*args, **kwargs)
        except AssertionError as error:
            given = inspect.signature(law).bind(*args, **kwargs).arguments
            lines = [_argument(name, x) for name, x in given.items()]
            imports = "import numpy as np, noe_ref as noe\nfrom noe_ref import Circuit, laws"
            code = "\n".join([imports, f"laws.{law.__name__}(", *lines, ")"])
            if len(code) <= _LONGEST:
                error.add_note(f"To run this case again:\n{code}")
            raise

    return checked


def _argument(parameter: str, x: Any) -> str:
    """A line of the call. What has no code stands under a name, and the line says so."""
    if not callable(x) and not isinstance(x, Model):
        return f"    {parameter}={literal(x)},"
    if dataclasses.is_dataclass(x) and type(x).__module__.startswith("noe_ref.models."):
        return f"    {parameter}=noe.{x!r},"
    name = getattr(x, "__name__", "")
    if not name.isidentifier() or inspect.ismethod(x):
        name = parameter
    elif getattr(x, "__globals__", {}).get(name) is x:
        return f"    {parameter}={name},"
    return f"    {parameter}={name},  # first set {name} to yours, which cannot be printed"


def answer(
    backend: Callable[..., Any], measurements: Measurements, order: Order | None, state: State
) -> tuple[Array, list[int]]:
    """The backend's distribution, and how many outcomes each measurement made has."""
    listed = as_measurements(measurements)
    asked = tuple(as_order(order, len(listed)).tolist())
    sizes = [listed[k].n_outcomes for k in asked]
    prepare(state, listed[0].dim)  # a bad state is not the backend's fault
    p = np.array(backend(*copy.deepcopy((measurements, asked, state))))
    if p.shape != (math.prod(sizes),) or p.dtype.kind not in "iuf" or not np.isfinite(p).all():
        raise AssertionError(f"the result must be {math.prod(sizes)} finite real numbers, got {p}")
    return p, sizes


def require(law: str, got: Any, expected: Any, atol: float) -> None:
    """Raise AssertionError unless the numbers agree. NaN agrees with nothing."""
    got, expected = np.asarray(got), np.asarray(expected)
    if got.shape != expected.shape:
        raise AssertionError(f"{law}: expected shape {expected.shape}, got {got.shape}")
    error = abs(got - expected).max()
    if not error <= atol:
        raise AssertionError(f"{law}: off by {error:.3g}\nexpected {expected}\ngot      {got}")
