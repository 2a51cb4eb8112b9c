"""`explain`, and the derivation that it returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.circuits.circuit import Circuit
from noe_ref.core.autodiff import Array
from noe_ref.core.measurement import Measurement
from noe_ref.derivations.circuit_explanation import CircuitExplanation, explain_circuit
from noe_ref.derivations.markup import Block, Page
from noe_ref.derivations.narrative import narrate
from noe_ref.derivations.problem import Problem, index_of, set_up
from noe_ref.derivations.tree import Node, tree_of
from noe_ref.derivations.working import (
    Branch,
    Working,
    accumulated,
    by_question,
    expectation,
    follow,
    interference,
    work,
)

Names: TypeAlias = Sequence[str]
Choices: TypeAlias = Sequence[int | str] | Array


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Page):
    """A worked sequence of measurements. It prints as text, and a notebook shows it typeset.

    Its numbers are floats, or SymPy expressions if the input was from SymPy.

    >>> import noe_ref as noe
    >>> steps = noe.explain([noe.pauli("X"), noe.pauli("Z")])
    >>> steps.distribution.tolist()
    [0.25, 0.25, 0.25, 0.25]
    """

    problem: Problem
    workings: list[Working]

    @property
    def distribution(self) -> Array:
        """The joint distribution of the (first) order, as asked: shape (n_outcomes,)."""
        return self._whole("distribution").distribution.copy()

    @property
    def by_question(self) -> Array:
        """The distribution of each order, by question: shape (n_orders, n_outcomes)."""
        self._whole("by_question")
        return np.array([by_question(self.problem, working) for working in self.workings])

    @property
    def probability(self) -> Any:
        """The probability of the path that was followed."""
        if self.problem.path is None:
            raise ValueError("no path was followed; pass path= to explain, or see .distribution")
        return self.workings[0].distribution[0]

    @property
    def steps(self) -> list[list[Branch]]:
        """The branches after each step of the (first) order."""
        return list(accumulated(self.problem, self.workings[0]))

    @property
    def interference(self) -> Array:
        """δ(y) = P(y, asked alone) - P(y, asked last), for the (first) order's last question."""
        found = interference(self.problem, self._whole("interference"))
        if found is None:
            raise ValueError(
                "the interference term needs two measurements or more, all but the last projective"
            )
        return self.problem.arithmetic.simplified(found[0] - found[1])

    def expectation(self, *measurements: int | str) -> Any:
        """The mean of a product of outcomes in the (first) order: Σ P(x) λ(x_j) λ(x_k) ...

        Parameters
        ----------
        *measurements
            Names, or places among the measurements made, counting from 0. By default all.

        Returns
        -------
        The mean of the product of their eigenvalues.

        Examples
        --------
        >>> import noe_ref as noe
        >>> steps = noe.explain([noe.pauli("ZI"), noe.pauli("IZ")], state=[0, 0.6, 0.8, 0])
        >>> round(float(steps.expectation("A")), 12), float(steps.expectation("A", "B"))
        (-0.28, -1.0)
        """
        working = self._whole("expectation")
        asked = [self.problem.questions[q] for q in self.problem.answered(working.order)]
        names = [question.name.text for question in asked]
        places = [index_of(x, names, "expectation") for x in measurements] or range(len(asked))
        for k in places:
            if names[k] in measurements and names.count(names[k]) > 1:
                raise ValueError(f"{names[k]} is measured more than once; give its place, from 0")
            if asked[k].values is None:
                raise ValueError(
                    f"{names[k]} is not an observable, so its outcomes have no values; weight "
                    ".distribution by the values that you mean"
                )
        return expectation(self.problem, working, places)

    def trees(self, impossible: bool = False) -> dict[str, Node]:
        """Each order's name, and its branches as `plots.derivations.branch_tree` draws them."""
        return {
            self.problem.order_name(working.order).text: tree_of(self.problem, working, impossible)
            for working in self.workings
        }

    def _whole(self, what: str) -> Working:
        if self.problem.path is not None:
            raise ValueError(f"{what} needs every branch; leave out path=, or see .probability")
        return self.workings[0]

    def _narrate(self) -> Iterator[Block]:
        return narrate(self.problem, self.workings)


@overload
def explain(
    measurements: Circuit,
    order: None = None,
    state: ArrayLike | None = None,
    *,
    names: Names | None = None,
    answers: Names | None = None,
    basis: Names | None = None,
) -> CircuitExplanation: ...


@overload
def explain(
    measurements: Sequence[ArrayLike | Measurement] | Array,
    order: Choices | Sequence[Choices] | None = None,
    state: ArrayLike | None = None,
    *,
    names: Sequence[str | None] | None = None,
    answers: Names | Sequence[Names | None] | None = None,
    basis: Names | None = None,
    path: Choices | int | str | None = None,
) -> Explanation: ...


def explain(
    measurements: Sequence[ArrayLike | Measurement] | Array | Circuit,
    order: Choices | Sequence[Choices] | None = None,
    state: ArrayLike | None = None,
    *,
    names: Sequence[str | None] | None = None,
    answers: Names | Sequence[Names | None] | None = None,
    basis: Names | None = None,
    path: Choices | int | str | None = None,
) -> Explanation | CircuitExplanation:
    """Work a small case of P(x_1..x_N) = |Π_N(x_N) ... Π_1(x_1) ψ|² step by step.

    If any matrix or the state is from SymPy, the steps are exact. They may then hold symbols,
    which are taken to be real.

    Parameters
    ----------
    measurements
        Hermitian matrices, Measurements and evolutions, as for `distribution`. A list of matrices
        stands for Kraus operators, one an outcome, so [U] is an evolution; these may hold symbols.
        Or a Circuit, for which `names` are those of its bits, and `answers` those of 0 and 1.
    order
        The measurements made, by index or by name; by default each once, in turn. Two orders,
        such as [(0, 1), (1, 0)], are also compared.
    state
        A ket or a density matrix; by default the first basis vector.
    names
        What each measurement is called; by default A, B, C and so on, and U for an evolution.
    answers
        What the outcomes are called, the largest eigenvalue first: one list for all the
        measurements, or a list (or None) for each. By default their eigenvalues.
    basis
        What the basis vectors are called in kets; by default 0, 1, 00, 01 and so on.
    path
        The one sequence of outcomes to follow, by index or by name; a single outcome stands for
        all. The order may then be thousands of steps long.

    Returns
    -------
    Explanation, or CircuitExplanation
        The steps, which print as text, Markdown or LaTeX, and their numbers.

    Examples
    --------
    >>> from noe_ref.core.gates import X, Z
    >>> explain([Z, X], order=[(0, 1), (1, 0)]).by_question.tolist()
    [[0.5, 0.5, 0.0, 0.0], [0.25, 0.25, 0.25, 0.25]]
    >>> beam = explain([X, Z], names=["Sx", "Sz"], answers=["up", "down"], path=["up", "down"])
    >>> round(float(beam.probability), 12)
    0.25
    """
    if isinstance(measurements, Circuit):
        if order is not None or path is not None:
            raise ValueError(
                "a circuit has its own order, and follows a path by postselection; leave out order "
                "and path, and give a state as state="
            )
        return explain_circuit(measurements, state, names, answers, basis)
    problem = set_up(measurements, order, state, names, answers, basis, path)
    if problem.path is not None:
        return Explanation(problem, [follow(problem, problem.path)])
    return Explanation(problem, [work(problem, each) for each in problem.orders])
