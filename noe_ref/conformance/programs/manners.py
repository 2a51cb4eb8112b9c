"""Other words for the statements of a whole program, as another exporter might write them.

The words depend on the statement alone, so they stay the same while a case is shrunk.
"""

import math
from fractions import Fraction

from noe_ref.circuits.operations import Operation
from noe_ref.conformance.programs.vocabulary import Vocabulary

#: The manners of each version, with the features that their words need.
_MANNERS = {2: {"names": "", "sums": "", "wrapped": "gate_definitions"}}
_MANNERS[2]["calls"] = "gate_definitions"
_MANNERS[3] = _MANNERS[2] | {
    "inverses": "s t",
    "powers": "s t sx",
    "controls": "controlled x y z h p rx ry rz swap cx",
    "indices": "",
    "aliases": "",
    "loops": "for_",
    "subroutines": "subroutines",
    "tests": "",
    "physical": "",
}
#: Manners that reach a gate or its qubits by a detour. X, H and CX stay plain, so both ways meet.
_DETOURS = ("indices", "aliases", "calls", "loops", "subroutines")
_USUAL = {2: {"p": "u1", "cp": "cu1", "u": "u3"}, 3: {"u": "u3", "sxdg": "inv @ sx"}}
_OTHER = {2: {"u": "U", "cx": "CX"}, 3: {"u": "U", "cx": "CX", "p": "u1", "cp": "cphase"}}
_INVERSES = {"sdg": "inv @ s", "tdg": "inv @ t"}
_POWERS = {"s": "pow(2) @ t", "z": "pow(2) @ s", "x": "pow(2) @ sx", "sdg": "pow(-1) @ s"}
_OWN_INVERSE = ("x", "y", "z", "h", "cx", "cy", "cz", "ch", "swap", "ccx", "cswap")


def offered(v: Vocabulary) -> list[str]:
    """The manners that it may be sent. `spelling` sees to those that are not about one gate."""
    usable = v.version and "rare_syntax" in v
    listed = _MANNERS[v.version].items() if usable else ()
    return [name for name, needs in listed if v.features.issuperset(needs.split())]


def detour(op: Operation, manner: str) -> str:
    """The manner, if it makes a detour to this operation, and otherwise nothing."""
    return manner if manner in _DETOURS and op.name not in ("x", "h", "cx") else ""


def call(op: Operation, version: int, manner: str = "") -> tuple[str, list[str]]:
    """A gate's name with its modifiers, and its angles, which are numbers."""
    name, angles = _USUAL[version].get(op.name, op.name), op.angles
    is_rotation = len(angles) == 1
    if manner == "names":
        if op.name == "u" and op.angle == math.pi / 2:
            return "u2", [_in_turns(x) for x in angles[1:]]
        return _modifiers(op.controls) + _OTHER[version].get(op.name, name), [
            *map(_in_turns, angles)
        ]
    if manner == "sums":
        halves = [(number(x / 2), "-" if x < 0 else "+", number(abs(x / 2))) for x in angles]
        return _modifiers(op.controls) + name, [" ".join(words) for words in halves]
    if manner == "inverses" and is_rotation and op.angle < 0:
        name, angles = f"inv @ {name}", (-op.angle,)
    elif manner == "inverses":
        name = _INVERSES.get(name, "inv @ " * (name in _OWN_INVERSE and op.qubits[0] % 2) + name)
    elif manner == "powers" and is_rotation and op.angle < 0:
        name, angles = f"pow(-2) @ {name}", (-op.angle / 2,)
    elif manner == "powers":
        name = _POWERS.get(name, name)
    elif manner == "controls" and name.startswith("c") and name != "cu":
        name = f"ctrl @ {name[1:]}"
    return _modifiers(op.controls) + name, [number(x) for x in angles]


def number(x: float) -> str:
    """With a decimal point, as version 2 requires."""
    text = repr(x)
    return text if "." in text else text.replace("e", ".0e")


def _in_turns(angle: float) -> str:
    """A multiple of π/4 in terms of pi, and any other angle as a number."""
    times = Fraction(round(4 * angle / math.pi), 4)
    if times * math.pi != angle:
        return number(angle)
    factor = {1: "pi", -1: "-pi"}.get(times.numerator, f"{times.numerator}*pi")
    return "0" if not times else factor + f"/{times.denominator}" * (times.denominator > 1)


def _modifiers(controls: tuple[int, ...]) -> str:
    if len(controls) > 1 and all(controls):
        return f"ctrl({len(controls)}) @ "
    return "".join(["ctrl @ " if x else "negctrl @ " for x in controls])
