"""Faults as rewritings: an error that strikes an operation wherever it stands in some context."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from noe_ref import Circuit
from noe_ref.circuits.operations import Gate, If, Operation, walk


def kind_of(op):
    """Its name, except that all gates under `ctrl @` or `negctrl @` are of one kind."""
    return "controlled" if op.controls else op.name


def is_gate(op):
    return isinstance(op, Gate)


def named(op, *names):
    """Whether there is an operation, and it has one of the names."""
    return op is not None and op.name in names


def negated(op):
    return op.replace(angles=(-op.angle,))


def share_a_qubit(a, b):
    return not set(a.qubits).isdisjoint(b.qubits)


@dataclass(eq=False)
class Site:
    """An operation, with all that surrounds it."""

    block: tuple[Operation, ...]
    index: int
    parent: "Site | None"  # the `if` or loop that holds the block
    branch: str  # "top", "then", "else", "for_" or "while_"
    program: list["Site"]  # every site, as written
    position: int  # in `program`
    n_qubits: int
    bits: tuple[str, ...]

    @cached_property
    def op(self):
        return self.block[self.index]

    def sibling(self, step):
        """The operation that many places on in the block, or None."""
        k = self.index + step
        return self.block[k] if 0 <= k < len(self.block) else None

    def step_on_wire(self, direction):
        """How far back (-1) or on (+1) in the block the next operation on its qubits is."""
        for step in itertools.count(direction, direction):
            other = self.sibling(step)
            if other is None or share_a_qubit(other, self.op):
                return step

    def on_wire(self, direction):
        """That operation, or None."""
        return self.sibling(self.step_on_wire(direction))

    @cached_property
    def earlier(self):
        """The operations written before it, in any block, without the blocks themselves."""
        return [s.op for s in self.program[: self.position] if not s.op.blocks]

    @cached_property
    def later(self):
        """Those written after it."""
        end = self.position + sum(1 for _ in walk([self.op]))
        return [s.op for s in self.program[end:] if not s.op.blocks]

    @property
    def branches(self):
        """The kinds of block around it, the innermost first."""
        return () if self.parent is None else (self.branch, *self.parent.branches)

    @property
    def own_test(self):
        """Its condition, or the test of the `if` or `while` that it is, if that reads bits."""
        test = self.op.test if self.op.name in ("if_", "while_") else self.op.condition
        return test if getattr(test, "bits", ()) else None

    @property
    def guard(self):
        """`own_test`, or else the test of the `if` that holds it."""
        if self.own_test is None and self.branch == "then":
            return self.parent.own_test
        return self.own_test

    def with_test(self, test):
        """The operation with another `own_test`."""
        return self.op.replace(**{"test" if self.op.blocks else "condition": test})


def sites_of(operations, n_qubits, bits):
    """Every site, as written."""
    program = []

    def visit(block, parent, branch):
        for index, op in enumerate(block):
            site = Site(block, index, parent, branch, program, len(program), n_qubits, bits)
            program.append(site)
            names = ("then", "else") if isinstance(op, If) else (op.name,)
            for name, inner in zip(names, op.blocks, strict=False):
                visit(inner, site, name)

    visit(tuple(operations), None, "top")
    return program


def rewritten(circuit, rule):
    """The circuit after `rule` has seen each site, or the same object if nothing changes.

    The rule gives the operations that replace the site's, or a dict of such lists by how many
    places on in the block they stand, or anything else for no change. It sees the original
    circuit, and of two edits to one place the first wins. It may use a spare qubit, the next.
    """
    sites = circuit.derived(sites_of, circuit.n_qubits, circuit.bits)
    edits = {}
    for site in sites:
        edit = rule(site)
        if isinstance(edit, list | dict):
            steps = edit if isinstance(edit, dict) else {0: edit}
            places = {(site.parent, site.branch, site.index + k): x for k, x in steps.items()}
            if places.keys().isdisjoint(edits):
                edits |= places
    if not edits:
        return circuit

    def block_of(parent, branch):
        for site in (s for s in sites if s.parent is parent and s.branch == branch):
            op = site.op
            if (parent, branch, site.index) in edits:
                yield from edits[parent, branch, site.index]
            elif isinstance(op, If):
                yield If(op.test, tuple(block_of(site, "then")), tuple(block_of(site, "else")))
            else:
                yield op.replace(body=tuple(block_of(site, op.name))) if op.blocks else op

    operations = tuple(block_of(None, "top"))
    if operations == circuit.operations:
        return circuit
    n_qubits = max([circuit.n_qubits, *(q + 1 for op in operations for q in op.qubits)])
    return Circuit(n_qubits, operations, circuit.bits, circuit.hidden_bits)


def guarded_like(op, *others):
    """The other operations, under the condition of `op`."""
    return [other.replace(condition=op.condition) for other in others]


class Family(NamedTuple):
    """Two axes of a product. The third is the kind of operation."""

    contexts: dict[str, Callable[[Site], object]]
    errors: dict[str, Callable[[Site], object]]

    def mutants(self, kinds):
        for kind, context, error in itertools.product(kinds, self.contexts, self.errors):
            yield Mutant(kind, context, error, self.contexts[context], self.errors[error])


class Mutant(NamedTuple):
    """A rewriting of circuits, which makes one error at one kind of operation in one context."""

    kind: str
    context: str
    error: str
    holds: Callable[[Site], object]
    edit: Callable[[Site], object]

    def __call__(self, circuit):
        def rule(s):  # a context may be an empty list, which as an edit would drop the operation
            return self.edit(s) if kind_of(s.op) == self.kind and self.holds(s) else None

        return rewritten(circuit, rule)

    def __str__(self):
        return f"{self.kind} | {self.context} | {self.error}"
