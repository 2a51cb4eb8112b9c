"""What the writers of both versions share: refusals, numbers, and the layout of the bits."""

import functools
import itertools
import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from noe_ref.circuits.expressions import register_names
from noe_ref.circuits.operations import Channel, Measure, Operation, Qubits
from noe_ref.core.autodiff import traced


class InexpressibleError(ValueError, NotImplementedError):
    """The circuit uses something that the version of OpenQASM cannot say."""


def refusal(version: int, what: str, fix: str = "use version=3") -> InexpressibleError:
    """The error for something that a version cannot say."""
    return InexpressibleError(f"OpenQASM {version} cannot express {what}; {fix}")


def require_ideal(op: Operation, version: int) -> None:
    """Refuse noise and postselection, which neither version has."""
    if isinstance(op, Channel):
        raise refusal(version, f"noise, such as {op.name}", "export the circuit without it")
    if isinstance(op, Measure) and op.error is not None:
        raise refusal(version, "readout error", "export without error=")
    if isinstance(op, Measure) and op.postselect is not None:
        which = op.bit if op.record is None else op.record
        raise refusal(
            version,
            f"postselection, which measurement {which} uses",
            "export without postselect=, and discard the other shots",
        )


def plain(x: Any, version: int, axes: int = 0) -> Any:
    """A number or a matrix that is neither a batch nor traced."""
    if type(x) is not float and (traced(x) or np.ndim(x) > axes):
        raise refusal(
            version,
            "a batch of angles, or one that is being differentiated",
            "export one circuit of plain numbers",
        )
    return x


def real(x: Any, version: int) -> str:
    """Every digit, and the decimal point that version 2 requires: 1.0e-05, not 1e-05."""
    text = repr(x if type(x) is float else float(plain(x, version)))
    return text if "." in text else text.replace("e", ".0e")


@functools.lru_cache(maxsize=4096)
def operands(register: str, qubits: Qubits, comma: str) -> str:
    """Such as "q[0], q[2]"."""
    return comma.join([f"{register}[{q}]" for q in qubits])


class Register(NamedTuple):
    """A declaration in the text, and the circuit's bits that it holds."""

    name: str
    bits: tuple[str, ...]
    stem: str  # the circuit's name for the register, or for its one bit

    @property
    def is_scalar(self) -> bool:
        """Whether it is one bit that takes no index."""
        return self.bits == (self.stem,)


def registers(bits: Sequence[str], taken: Collection[str], pattern: str) -> list[Register]:
    """A declaration for each run name[0], name[1], ... that is whole, and for each other bit.

    A name that is `taken`, or does not match the pattern, is changed.
    """
    runs = [(x, tuple(run)) for x, run in itertools.groupby(bits, lambda x: x.partition("[")[0])]
    whole: dict[str, bool] = {}
    for stem, run in runs:
        whole[stem] = stem not in whole and run == register_names(stem, len(run))
    parts = [x for stem, run in runs for x in _parts(stem, run, whole[stem])]
    used, result = {*taken, *(stem for stem, _ in parts)}, []
    for stem, run in parts:
        name = stem
        if name in taken or not re.fullmatch(pattern, name):
            name = unused("c_" + re.sub(r"\W+", "_", stem, flags=re.ASCII).strip("_"), used)
            used.add(name)
        result.append(Register(name, run, stem))
    return result


def _parts(stem: str, run: tuple[str, ...], whole: bool) -> list[tuple[str, tuple[str, ...]]]:
    return [(stem, run)] if whole else [(name, (name,)) for name in run]


def unused(name: str, used: Collection[str]) -> str:
    """The name, or else the first with a number after it that is free."""
    numbered = (f"{name}_{k}" for k in itertools.count(len(used) * (len(used) > 1000) + 1))
    return next(x for x in itertools.chain([name], numbered) if x not in used)
