"""`explain`, and the derivation that it returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.derivations import markup
from noe_ref.derivations.case import Case, set_up
from noe_ref.derivations.narrative import narrate
from noe_ref.derivations.working import Branch, Working, work


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """A worked case. It prints as text, and a notebook shows it typeset.

    Its numbers are floats, or SymPy expressions if the input was from SymPy.
    """

    case: Case
    workings: list[Working]

    @property
    def distribution(self) -> Array:
        """The joint distribution of the (first) order, as asked: shape (n_outcomes,)."""
        return self.workings[0].distribution.copy()

    @property
    def by_question(self) -> Array:
        """The distribution of each order, by question: shape (n_orders, n_outcomes)."""
        return np.array([working.distribution[working.places] for working in self.workings])

    @property
    def steps(self) -> list[list[Branch]]:
        """The branches after each measurement of the (first) order."""
        return self.workings[0].steps

    def markdown(self) -> str:
        """The derivation in Markdown, with formulas between dollars."""
        return markup.to_markdown(self._blocks)

    def latex(self) -> str:
        """The derivation as a whole LaTeX document, for pdflatex."""
        return markup.to_latex(self._blocks)

    def __repr__(self) -> str:
        return markup.to_text(self._blocks)

    def _repr_markdown_(self) -> str:
        return self.markdown()

    @cached_property
    def _blocks(self) -> list[markup.Block]:
        return list(narrate(self.case, self.workings))


def explain(measurements: Any, order: Any = None, state: Any = None) -> Explanation:
    """Work a small case of P(x_1..x_N) = |Π_N(x_N) ... Π_1(x_1) ψ|² step by step.

    The arguments are those of `distribution`, and the questions are called A, B, C and so on.
    Two orders, such as [(0, 1), (1, 0)], are also compared: by question, with their commutators
    and interference terms. If any matrix or the state is from SymPy the steps are exact, and may
    hold symbols, which are taken to be real.

    >>> from noe_ref.core.gates import X, Z
    >>> explain([Z, X], order=[(0, 1), (1, 0)]).by_question.tolist()
    [[0.5, 0.5, 0.0, 0.0], [0.25, 0.25, 0.25, 0.25]]
    """
    case = set_up(measurements, order, state)
    return Explanation(case, [work(case, each) for each in case.orders])
