"""A failing case as a script that shows the failure."""

import sys

import numpy as np

from noe_ref.conformance.backend import ARGUMENTS, Backend, loose_tolerance, tolerance
from noe_ref.conformance.cases.base import Case
from noe_ref.conformance.trial import Failure, Trial


def script(trial: Trial, case: Case, failure: Failure) -> str:
    """Python that builds the case and, if the backend can be imported, calls it."""
    backend, aspect = trial.backend, failure.aspect
    role = aspect if aspect in ("states", "gradients") else "function"
    arguments = ", ".join(ARGUMENTS[backend.takes])
    if backend.shots and role == "function":
        arguments += f", shots={backend.shots}, seed={trial.seed_of(case)}"
    imports = "import numpy as np\nimport noe_ref as noe\n"
    found = source(backend, role)
    if found is None:
        return f"{imports}\n{case.code}\n# now call the backend's {role} with ({arguments})"
    module, name = found
    lines = [f"{imports}from {module} import {name.partition('.')[0]}\n", case.code]
    lines.append(f"got = {name}({arguments})")
    if aspect == "seeds":
        lines.append(f"print(got[:8], {name}({arguments} + 1)[:8])")
    elif backend.shots or aspect == "states" or failure.expected is None:
        lines.append("print(got)")
    else:
        lines += _assertion(backend, case, failure)
    return "\n".join(lines)


def source(backend: Backend, role: str = "function") -> tuple[str, str] | None:
    """The module from which one of a backend's functions can be imported, and its name there."""
    function = getattr(backend, role)
    module = getattr(getattr(function, "func", function), "__module__", "__main__")
    if module == "__main__" or module not in sys.modules:
        return None
    for name, found in list(vars(sys.modules[module]).items()):
        if found is function:
            return module, name
        if isinstance(found, Backend) and getattr(found, role) is function:
            return module, name if role == "function" else f"{name}.{role}"
    return None


def _assertion(backend: Backend, case: Case, failure: Failure) -> list[str]:
    expected, where = np.asarray(failure.expected), ""
    allowed = loose_tolerance(backend.precision, case.length)
    if (failure.aspect, failure.kind) == ("distribution", "values"):
        each = tolerance(backend.precision, expected, case.length) / case.success
        worst = int((abs(np.asarray(failure.got) - expected) / each).argmax())
        allowed, where = float(f"{each[worst]:.2g}") / 1.05, f"[{worst}]"  # rounded down
    return [
        f"expected = np.array({expected.tolist()})",
        "assert np.shape(got) == expected.shape, got",
        f"assert abs(got - expected){where or '.max()'} < {allowed:.1e}, got",
    ]
