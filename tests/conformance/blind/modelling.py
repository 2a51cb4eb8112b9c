"""Public bug reports that the kit's authors had not seen, as faults that can be scored.

A fault follows the cause that its thread states. Where none is stated, it keeps the operations of
the report's example and their neighbours. The threads were read as excerpts, and the descriptions
and witnesses are ours. Reports that were found together are split by the last byte of the SHA-256
of their URLs: A and C are even, and B and D odd; G and I are divisible by 3, and H and J not.
The other batches are whole.
"""

import contextlib
import functools
import pickle
from collections.abc import Callable
from typing import NamedTuple

import openqasm3

from noe_ref import Circuit
from noe_ref.circuits.features import FEATURES, requirements, with_implied
from tests.conformance.blind.sites import named, rewritten
from tests.conformance.blind.witnesses import VISIBLE, distance, outcomes
from tests.conformance.scoring import WAYS
from tests.conformance.subjects import parsed

HEADERS = {
    "qasm2": 'OPENQASM 2.0; include "qelib1.inc";\n',
    "qasm3": 'OPENQASM 3.0; include "stdgates.inc";\n',
}


class InCircuits(NamedTuple):
    """A fault that rewrites circuits."""

    thread: str  # its address after https://github.com/
    what: str
    rewrite: Callable[[Circuit], Circuit]
    witness: str  # OpenQASM 3, without the header
    ways: tuple[str, ...] = WAYS

    def shows_in(self, circuit):
        return distance(outcomes(circuit), outcomes(self.rewrite(circuit))) > VISIBLE["sampled"]

    def forms(self):
        """Each (takes, way) whose default operations can express the witness."""
        circuit = parsed(HEADERS["qasm3"] + self.witness)
        if not self.shows_in(circuit):
            return []
        is_plain = requirements(circuit) <= with_implied(frozenset(FEATURES))
        found = [("circuits", way) for way in self.ways if is_plain or way == "compiler"]
        found += [("qasm3", way) for way in self.ways]
        with contextlib.suppress(ValueError):  # of version 2, at what it cannot say
            circuit = parsed(circuit.qasm(2))
            if self.shows_in(circuit):
                found += [("qasm2", way) for way in self.ways if way != "compiler"]
                self.rewrite(circuit).qasm(2)  # a compiler must also write its wrong program
                found += [("qasm2", way) for way in self.ways if way == "compiler"]
        return found


class InText(NamedTuple):
    """A fault in reading something that only the text of a program has."""

    thread: str
    what: str
    misread: Callable[[str], str]
    witnesses: dict[str, str]  # by kind of text, without the header

    def rewrite(self, text):
        """The text as misread, unless that is invalid: only a wrong result is to count."""
        changed = self.misread(text)
        try:
            return changed if changed != text and parsed(changed) else text
        except ValueError:
            return text

    def shows_in(self, text):
        right, wrong = (outcomes(parsed(each)) for each in (text, self.rewrite(text)))
        return distance(right, wrong) > VISIBLE["sampled"]

    def forms(self):
        shown = [takes for takes, x in self.witnesses.items() if self.shows_in(HEADERS[takes] + x)]
        return [(takes, way) for takes in shown for way in WAYS]


def at_sites(rule):
    """A rewriting of circuits, from a rule for `rewritten`."""
    return functools.partial(rewritten, rule=rule)


def in_the_tree(visitor, *words):
    """A rewriting of OpenQASM 3 that has all the words, from a class that transforms its tree."""

    @functools.cache
    def misread(text):
        if not all(word in text for word in words):
            return text
        stored, before = _stored_tree(text)
        after = openqasm3.dumps(visitor().visit(pickle.loads(stored)))
        return text if after == before else after

    return misread


@functools.cache
def _stored_tree(text):
    """The text's tree as bytes, of which each fault gets a copy, and how that tree is written."""
    tree = openqasm3.parse(text)
    return pickle.dumps(tree), openqasm3.dumps(tree)


def is_fixed(op, *names):
    """Whether it has one of the names, no added control, and angles that read no bits."""
    fits = named(op, *names) and not op.controls
    return fits and all(isinstance(angle, float) for angle in op.angles)


def register_of(bit):
    return bit.partition("[")[0]


def equality(test):
    """(bits, number) for a test of one bit, or of bits against a number. Otherwise ((), None)."""
    if test is not None and test.kind == "bits" and len(test.bits) == 1:
        return test.bits, 1
    if test is not None and test.kind == "==":
        left, right = test.operands
        if getattr(left, "kind", None) == "bits" and isinstance(right, int):
            return left.bits, right
    return (), None


def measures_only_at_the_end(s):
    """Whether the site's program is gates and then plain measurements, each into its own bit."""
    ops = [other.op for other in s.program]
    bits = [op.bit for op in ops if op.name == "measure"]
    plain = all(op.condition is None and not op.blocks and op.name != "reset" for op in ops)
    plain = plain and all(op.name == "measure" for op in ops if op.writes)
    last = ops[len(ops) - len(bits) :]
    return plain and len(set(bits)) == len(bits) and all(op.name == "measure" for op in last)
