"""The input of `explain`, checked, and refused if the result would be too large to read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np

from noe_ref.core import checks
from noe_ref.core.autodiff import Array, value
from noe_ref.core.limits import Limit
from noe_ref.derivations.arithmetic import Arithmetic
from noe_ref.derivations.inputs import SYMBOLS, TOO_LARGE, read
from noe_ref.derivations.notation import Notation
from noe_ref.derivations.phrases import Phrase, listed
from noe_ref.derivations.questions import Question, as_names, name_questions

QUESTIONS = Limit(26, "questions")
MEASUREMENTS = Limit(5, "measurements")
STEPS = Limit(12, "steps")
BRANCHES = Limit(32, "branches")
PATH = Limit(10_000, "steps")

_ONE_PATH = f"{TOO_LARGE}, or follow one path"
Order = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Problem:
    """Questions, one or two orders, and a start, all in one kind of arithmetic."""

    questions: list[Question]
    orders: list[Order]
    state: Array  # a ket if every branch has one, and otherwise a density matrix
    notation: Notation
    path: tuple[int, ...] | None  # the answers to follow, or None to follow all

    @property
    def arithmetic(self) -> Arithmetic:
        return self.notation.arithmetic

    @property
    def mixed(self) -> bool:
        return self.state.ndim == 2

    def answered(self, order: Sequence[int]) -> list[int]:
        """The steps of an order that give an answer."""
        return [q for q in order if self.questions[q].labels]

    def only_measures(self, order: Sequence[int]) -> bool:
        """Whether every step of an order gives an answer."""
        return len(self.answered(order)) == len(order)

    def sizes(self, order: Sequence[int]) -> list[int]:
        """The number of outcomes of each step of an order that gives an answer."""
        return [len(self.questions[q].labels) for q in self.answered(order)]

    def distinct(self, order: Sequence[int]) -> list[Question]:
        """The questions of an order, one of each name."""
        return list({self.questions[q].name: self.questions[q] for q in sorted(order)}.values())

    def order_name(self, order: Sequence[int]) -> Phrase:
        """An order in words, such as B then A."""
        return listed([self.questions[q].name for q in order], " then ")


def set_up(
    measurements: Any, order: Any, state: Any, names: Any, answers: Any, basis: Any, path: Any
) -> Problem:
    """The arguments of `explain`, checked."""
    plain = value(measurements)
    if not isinstance(plain, list | tuple | np.ndarray) or not np.iterable(plain):
        found = type(measurements).__name__
        fix = "for one, write [it]"
        if isinstance(plain, str | PathLike):
            fix = "for a file, call noe.read_qasm"
        elif isinstance(plain, dict):
            fix = "give its values as a list, and its keys as names="
        raise TypeError(f"measurements must be a list or a Circuit, got {found}; {fix}")
    (QUESTIONS if path is None else PATH).check(len(measurements), "explain", TOO_LARGE)
    operators, state, arithmetic = read(measurements, state)
    questions = name_questions(operators, arithmetic, names, answers)
    orders = _orders(order, questions)
    steps = [questions[q] for q in orders[0]]
    if len(orders) > 1 and not any(step.labels for step in steps):
        raise ValueError("two orders are compared by their outcomes, but these have no measurement")
    if path is None:
        _check_size(steps, arithmetic)
    elif len(orders) > 1:
        raise ValueError("a path follows one order, but got two; explain them one at a time")
    if state.ndim == 1 and any(step.operators.shape[1] > 1 for step in steps):
        state = arithmetic.simplified(np.outer(state, np.conj(state)))
    notation = Notation(arithmetic, len(state), as_basis(basis, len(state)))
    return Problem(questions, orders, state, notation, None if path is None else _path(path, steps))


def as_basis(basis: Any, dim: int) -> tuple[Phrase, ...] | None:
    """The user's names for the basis vectors, if any."""
    return None if basis is None else as_names(basis, dim, "basis")


def _check_size(steps: list[Question], arithmetic: Arithmetic) -> None:
    what, asked = "explaining this order", sum(bool(step.labels) for step in steps)
    MEASUREMENTS.check(asked, what, _ONE_PATH)
    STEPS.check(len(steps), what, _ONE_PATH)
    SYMBOLS.check(len(arithmetic.symbols) * asked, "this case", "give some symbols a value")
    BRANCHES.check(math.prod(len(step.operators) for step in steps), what, _ONE_PATH)


def _orders(order: Any, questions: list[Question]) -> list[Order]:
    names = [question.name.text for question in questions]

    def numbered(x: Any, depth: int = 2) -> Any:
        if isinstance(x, list | tuple) and depth:
            PATH.check(len(x), "this order", "call noe.probability instead")
            return [numbered(part, depth - 1) for part in x]
        return index_of(x, names, "order") if isinstance(x, str) and depth < 2 else x

    given = range(len(names)) if order is None else numbered(order)
    try:
        rows = checks.integers(given, "order", len(names))
    except TypeError as error:
        raise TypeError(f"{error}; a state is given as state=") from None
    if rows.size == 0 or rows.ndim == 0 or rows.shape[:-1] not in ((), (1,), (2,)):
        raise ValueError(
            "order must be one order such as (0, 1), or two such as [(0, 1), (1, 0)]; "
            f"got shape {rows.shape}"
        )
    PATH.check(rows.shape[-1], "this order", "call noe.probability instead")
    orders = [tuple(row) for row in np.atleast_2d(rows).tolist()]
    words = [" then ".join(names[q] for q in each) for each in orders]
    if len(set(words)) < len(words) or sorted(orders[0]) != sorted(orders[-1]):
        raise ValueError(
            "two orders must ask the same questions in different sequences, but got "
            f"{' and '.join(words)}; explain them one at a time"
        )
    return orders


def _path(path: Any, steps: list[Question]) -> tuple[int, ...]:
    asked = [step for step in steps if step.labels]
    answers = list(path) if np.iterable(path) and not isinstance(path, str) else [path] * len(asked)
    if len(answers) != len(asked):
        raise ValueError(
            f"path must have an answer for each of the {len(asked)} measurements made, got "
            f"{len(answers)}; an evolution has none"
        )
    return tuple(
        index_of(x, [label.text for label in step.labels], f"path[{k}]")
        for k, (x, step) in enumerate(zip(answers, asked, strict=True))
    )


def index_of(x: Any, names: Sequence[str], what: str) -> int:
    """The place of something that is given by its name, or by its place.

    "1" is taken for "+1", and so is "+" if no other name begins with it.

    >>> [index_of(x, ["+1", "0", "-1"], "path") for x in ("1", "-", "0", 0)]
    [0, 2, 1, 0]
    """
    if isinstance(x, str):
        signed = [name for name in names if name[0] == x] if x in ("+", "-") else []
        for name in (x, f"+{x}", x.removeprefix("+"), *signed * (len(signed) == 1)):
            if name in names:
                return names.index(name)
    elif isinstance(x, int | np.integer) and not isinstance(x, bool) and 0 <= x < len(names):
        return int(x)
    choices = f"one of the names {', '.join(map(repr, list(dict.fromkeys(names))[:8]))}"
    if not isinstance(x, str):
        choices += f", in quotes, or an index from 0 to {len(names) - 1}"
    raise ValueError(f"{what} holds {x!r}, but expected {choices}")
