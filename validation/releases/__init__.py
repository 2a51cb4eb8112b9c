"""Faults that the release notes of other tools admit to, in the real releases that had them.

The modules `in_*` and `worker` run inside those releases' environments, which lack noe_ref. So they
import only the standard library at the top.
"""

from collections.abc import Callable
from typing import NamedTuple


class Fault(NamedTuple):
    """`function` runs the faulty part of the tool on OpenQASM text.

    It gives text if `compiles`, and else {bits: count or probability}. `faulty` and `fixed` are
    requirements, apart by spaces. `witness` is a program that only the first gets wrong.
    Where they differ in other faults too, a shrunk case must match the pattern `trigger`.
    """

    name: str
    what: str
    source: str
    faulty: str
    fixed: str
    function: Callable
    witness: str
    compiles: bool = True
    trigger: str = ""

    @property
    def takes(self):
        return "qasm2" if "OPENQASM 2" in self.witness else "qasm3"


def fault_of(tool, requirements, source, compiles=True):
    """A short form of Fault for one tool. A version fills the braces in `requirements`."""

    def fault(name, what, versions, function, witness, trigger=""):
        both = map(requirements.format, versions.split())
        return Fault(f"{tool}-{name}", what, source, *both, function, witness, compiles, trigger)

    return fault
