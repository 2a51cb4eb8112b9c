"""A circuit worked an operation at a time: its input, its page and its tree."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from noe_ref.circuits.circuit import Circuit
from noe_ref.circuits.engine.runs import EndlessLoopError
from noe_ref.circuits.operations import Assign, Channel, Gate, Measure, While
from noe_ref.core.autodiff import Array
from noe_ref.core.limits import Limit
from noe_ref.core.outcomes import ImpossibleOutcomeError
from noe_ref.derivations.arithmetic import Arithmetic
from noe_ref.derivations.circuit_wording import BitNames, action, condition
from noe_ref.derivations.circuit_working import (
    TOO_LARGE,
    CircuitWorking,
    History,
    Stage,
    is_discarded,
    resolved,
)
from noe_ref.derivations.inputs import DIMENSION, read_state
from noe_ref.derivations.markup import Block, Equations, Heading, Page, Tabular
from noe_ref.derivations.narrative import opening, told_apart
from noe_ref.derivations.notation import BLANK, Notation
from noe_ref.derivations.phrases import Phrase, named, say
from noe_ref.derivations.problem import as_basis
from noe_ref.derivations.questions import as_names
from noe_ref.derivations.tree import LEVELS, Node
from noe_ref.derivations.working import Branch

QUBITS = Limit(5, "qubits")
BITS = Limit(16, "bits")

_NOT_SUMMED = "a loop is summed over all its rounds in decimals only; give each symbol a value"


@dataclass(frozen=True, eq=False, repr=False)
class CircuitExplanation(Page):
    """A worked circuit. It prints as text, and a notebook shows it typeset.

    Its numbers are floats, or SymPy expressions if the state was from SymPy.

    >>> import noe_ref as noe
    >>> steps = noe.explain(noe.Circuit(1).h(0).measure(0).x(0, when=(0, 1)))
    >>> [branch.state.round(12).tolist() for branch in steps.steps[-1]]
    [[1.0, 0.0], [1.0, 0.0]]
    """

    circuit: Circuit
    state: Array
    working: CircuitWorking
    notation: Notation
    names: BitNames
    answers: tuple[Phrase, ...]

    @cached_property
    def outcomes(self) -> dict[str, Any]:
        """The probability of each value of the bits that can occur, as `Circuit.outcomes` has.

        A loop that is not shown to its end is summed in floating point, and so without symbols.
        """
        if not self.working.is_cut_short:
            return _outcomes(self.circuit, self.working.histories, self.notation)
        if self.notation.arithmetic.symbols:
            raise ValueError(_NOT_SUMMED)
        return self.circuit.outcomes(state=self.state.astype(complex))

    @property
    def distribution(self) -> Array:
        """`outcomes` with its zeros, the first bit most significant: shape (2^n_bits,)."""
        dense = np.full(2 ** len(self.circuit.bits), 0 * next(iter(self.outcomes.values())))
        dense[[int(bits or "0", 2) for bits in self.outcomes]] = list(self.outcomes.values())
        return dense

    @property
    def steps(self) -> list[list[Branch]]:
        """The branches that can occur after each step. Their outcomes are the bits read so far."""
        return [[history.branch for history in stage.histories] for stage in self.working.stages]

    def trees(self, impossible: bool = False) -> dict[str, Node]:
        """The outcomes and their corrections, as `plots.derivations.branch_tree` draws them."""
        if impossible:
            raise ValueError("a circuit's tree has only what can occur; leave out impossible=True")
        root = Node("ρ" if self.state.ndim == 2 else "ψ")
        nodes: dict[tuple[Any, ...], Node] = {(): root}
        for k, stage in enumerate(self.working.stages):
            op, before = stage.op, nodes.copy()
            for history in filter(lambda history: history.acted, stage.histories):
                key = tuple((j, self._event(history, j)) for j in history.events)
                splits, kind = k in history.events, 1
                if splits:
                    label = f"{self._subject(k).text} = {self._event(history, k).text}"
                    label += ", discarded" * is_discarded(op, history)
                    kind = 0 if isinstance(op, Measure) else 3
                elif isinstance(op, While):
                    label = "and so on"
                elif _is_correction(stage):
                    label = action(resolved(op, history.memory), self.names).text
                else:
                    continue
                parent = before[key[:-1] if splits else key]
                nodes[key] = parent.grow(label, history.branch, kind, self.notation, splits)
        LEVELS.check(len(root.levels()) - 1, "this circuit's tree", "print the steps instead")
        return {"": root}

    def _narrate(self) -> Iterator[Block]:
        yield Heading(say("The start"))
        yield from opening(self.notation, self.state)
        yield say(
            "A gate turns the state of each branch. A measurement splits each branch, and writes 0 "
            "for the eigenvalue $+1$ and 1 for $-1$. The conditional probability is that of the "
            "outcome within its branch. Branches that cannot occur are left out."
            + " Kets are given up to a phase."
            * bool(self.notation.arithmetic.symbols)
        )
        yield Heading(say("The circuit"))
        for k, stage in enumerate(self.working.stages):
            yield from self._stage(k, stage)
        if self.circuit.bits:
            yield from self._distribution()
        yield from self.notation.footnotes()

    def _stage(self, k: int, stage: Stage) -> Iterator[Block]:
        op, histories, spell = stage.op, stage.histories, self.notation.spell
        if isinstance(op, While):
            left = sum(history.branch.probability for history in histories if history.acted)
            yield Heading(say(f"Step {k + 1}: and so on"), level=2)
            yield say(
                "With probability {} the loop goes on after these rounds. Those branches are not "
                "shown.",
                spell(left),
            )
            return
        title = action(op, self.names)
        if stage.conditions:
            title = say("if {}, {}", condition(stage.conditions, self.names), title)
        yield Heading(say(f"Step {k + 1}: {{}}", title), level=2)
        keys = sorted({j for history in histories for j in history.events})
        splits = k in keys
        columns: dict[str, list[Phrase]] = {}
        if not all(history.acted for history in histories):
            columns["acts"] = [say("yes" if history.acted else "no") for history in histories]
        if isinstance(op, Assign):
            written = ("".join(f"{h.memory[bit]}" for bit in op.bits[::-1]) for h in histories)
            columns["now"] = [named(digits) for digits in written]
        if splits:
            columns["probability"] = [spell(history.branch.probability) for history in histories]
        if splits and len(keys) > 1:
            columns["conditional"] = [spell(history.branch.conditional) for history in histories]
        columns["state"] = [
            say("discarded") if is_discarded(op, history) else spell(history.branch.state)
            for history in histories
        ]
        if splits and not isinstance(op, Measure):
            yield say("No bit records which of these happens.")
        if len(columns) == len(histories) == 1 and not keys:
            yield Equations([(say("$ρ$" if self.state.ndim == 2 else "$ψ$"), columns["state"][0])])
            return
        rows = [
            [*(self._event(history, j) for j in keys), *cells]
            for history, *cells in zip(histories, *columns.values(), strict=True)
        ]
        yield Tabular(
            [*told_apart([*map(self._subject, keys)]), *map(say, columns)], rows, len(keys)
        )

    def _subject(self, k: int) -> Phrase:
        """The heading of the column for how step k went."""
        op = self.working.stages[k].op
        if isinstance(op, Measure):
            return self.names[op.bit]
        qubits = ", ".join(map(str, op.qubits))
        return say(
            f"noise on {qubits}" if isinstance(op, Channel) else f"qubit {qubits} until reset"
        )

    def _event(self, history: History, k: int) -> Phrase:
        """How step k went on a branch."""
        if k not in history.events:
            return BLANK
        _, written, note = history.events[k]
        if not written:
            return named(note)
        (bit,) = written.values()
        return say("{}" + f" ({note})" * bool(note), self.answers[bit])

    def _distribution(self) -> Iterator[Block]:
        yield Heading(say("The distribution of the bits"))
        spell = self.notation.spell
        if self.working.is_cut_short and self.notation.arithmetic.symbols:
            yield say(f"It is left out, as {_NOT_SUMMED}.")
            return
        if self.working.is_cut_short:
            spell = Arithmetic().spell
            yield say("This counts every round of a loop, also those that are not shown.")
        if any(is_discarded(s.op, h) for s in self.working.stages for h in s.histories):
            yield say("The probabilities are divided by that of a run not being discarded.")
        rows = [
            [*(self.answers[int(bit)] for bit in bits), spell(p)]
            for bits, p in self.outcomes.items()
        ]
        header = [self.names[bit] for bit in self.circuit.bits]
        yield Tabular([*header, say("probability")], rows, len(header))


def explain_circuit(
    circuit: Circuit, state: Any, names: Any, answers: Any, basis: Any
) -> CircuitExplanation:
    """`explain` for a circuit."""
    QUBITS.check(circuit.n_qubits, "explaining this circuit", TOO_LARGE)
    BITS.check(len(circuit.bits), "explaining this circuit", TOO_LARGE)
    dim = 2**circuit.n_qubits
    start, arithmetic = read_state(state, dim)
    if start.ndim == 2:
        DIMENSION.check(dim, "explaining a mixed state", TOO_LARGE)
    called = {bit: named(bit) for bit in circuit.bits + circuit.hidden_bits}
    if names is not None:
        called |= zip(circuit.bits, as_names(names, len(circuit.bits), "names"), strict=True)
    labels = as_names(["0", "1"] if answers is None else answers, 2, "answers")
    notation = Notation(arithmetic, dim, as_basis(basis, dim))
    try:
        working = CircuitWorking(circuit, start, arithmetic)
    except ValueError:
        _check_loops_end(circuit, start, arithmetic)
        raise
    if not working.histories and not working.is_cut_short:
        raise ImpossibleOutcomeError(
            "the postselected outcomes have probability zero; postselect on others, or on none"
        )
    return CircuitExplanation(circuit, start, working, notation, called, labels)


def _check_loops_end(circuit: Circuit, state: Array, arithmetic: Arithmetic) -> None:
    """Raise EndlessLoopError if a loop may never end; with symbols, if it ends from no state."""
    if "while_" not in circuit.features:
        return
    start = np.eye(len(state)) / len(state) if arithmetic.symbols else state.astype(complex)
    try:
        circuit.outcomes(state=start)
    except EndlessLoopError as error:
        if not arithmetic.symbols or error.probability > 1 - 1e-12:
            raise error from None
    except ValueError:  # the caller has a refusal of its own
        return


def _is_correction(stage: Stage) -> bool:
    """Whether a step is a gate that depends on bits, other than through a loop's test."""
    is_chosen = any(not condition.round for condition in stage.conditions)
    return isinstance(stage.op, Gate) and (is_chosen or bool(stage.op.expressions()))


def _outcomes(circuit: Circuit, histories: list[History], notation: Notation) -> dict[str, Any]:
    simplified, chances = notation.arithmetic.simplified, dict[str, Any]()
    for history in histories:
        bits = "".join(f"{history.memory[bit]}" for bit in circuit.bits)
        chances[bits] = chances.get(bits, 0) + history.branch.probability
    total = simplified(sum(chances.values()))
    shares = np.array([simplified(chances[bits] / total) for bits in sorted(chances)])
    return dict(zip(sorted(chances), shares.tolist(), strict=True))
