"""The numbers of a derivation: a dict of branches, which each measurement splits."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core import outcomes
from noe_ref.core.autodiff import Array
from noe_ref.derivations.arithmetic import Arithmetic
from noe_ref.derivations.problem import Order, Problem
from noe_ref.derivations.questions import Question


class Branch(NamedTuple):
    """One sequence of outcomes. With a mixed state, density matrices take the place of kets.

    Attributes
    ----------
    outcomes
        The outcomes' indices, as asked. An evolution adds none.
    amplitude
        Kψ, or KρK†, where K is the product of the operators so far.
    probability
        That of all these outcomes together: |Kψ|², or Tr KρK†.
    conditional
        That of the last step's outcome, given the others; None if those cannot occur.
    state
        The amplitude, normalised; None if the branch cannot occur.

    Examples
    --------
    >>> import noe_ref as noe
    >>> branch = noe.explain([noe.pauli("X")]).steps[0][1]
    >>> branch.outcomes, branch.amplitude.tolist(), float(branch.probability)
    ((1,), [0.5, -0.5], 0.5)
    """

    outcomes: tuple[int, ...]
    amplitude: Array
    probability: Any
    conditional: Any
    state: Array | None


class Working(NamedTuple):
    """One order, worked through."""

    order: Order
    steps: list[list[Branch]]  # the branches after each step
    distribution: Array  # as asked, with its rounding errors


def work(problem: Problem, order: Order) -> Working:
    """Follow every branch of one order."""
    arithmetic, steps = problem.arithmetic, []
    held: dict[tuple[int, ...], Array] = {(): arithmetic.hold(problem.state)}
    chances: dict[tuple[int, ...], Any] = {(): 1}
    for question in (problem.questions[q] for q in order):
        after, branches = {}, []
        for before, state in held.items():
            for x, operators in enumerate(question.operators):
                answers = (*before, x) if question.labels else before
                after[answers] = image = arithmetic.apply(operators, state)
                projector = _projector(question, x)
                branches.append(branch_of(arithmetic, answers, image, chances[before], projector))
        held, chances = after, {branch.outcomes: branch.probability for branch in branches}
        steps.append(branches)
    return Working(order, steps, np.array([*map(arithmetic.probability, held.values())]))


def follow(problem: Problem, path: Sequence[int]) -> Working:
    """Follow one branch. It is normalised at each step, so that a rare one keeps its digits.

    Each step's Branch is of that step alone, as if it were the first: see `accumulated`.
    """
    arithmetic, (order,), answers = problem.arithmetic, problem.orders, iter(path)
    held, steps = arithmetic.hold(problem.state), list[list[Branch]]()
    known: dict[Any, tuple[Branch, Array]] = {}  # a long path often repeats itself
    for q in order:
        question = problem.questions[q]
        x = next(answers) if question.labels else 0
        key = q, x, *held.flat
        if key not in known:
            known[key] = _kept(question, x, held)
        branch, held = known[key]
        steps.append([branch])
    chances = Counter(
        branch.probability
        for q, (branch,) in zip(order, steps, strict=True)
        if problem.questions[q].labels
    )
    total = math.prod((p**n for p, n in chances.items()), start=arithmetic.root(1))
    return Working(order, steps, np.array([total]))


def _kept(question: Question, x: int, held: Array) -> tuple[Branch, Array]:
    """Outcome x from a state that is normalised or 0, and the like state that it leaves."""
    arithmetic, projector = question.arithmetic, _projector(question, x)
    image = arithmetic.apply(question.operators[x], held)
    branch = branch_of(
        arithmetic, (x,) if question.labels else (), image, int(held.any()), projector
    )
    if branch.state is None:
        return branch, 0 * image
    return branch, arithmetic.normalised(image, branch.probability, projector)


def accumulated(problem: Problem, working: Working) -> Iterator[list[Branch]]:
    """The branches after each step. On a path, each then counts all the steps before it."""
    if problem.path is None:
        yield from working.steps
        return
    answers: tuple[int, ...] = ()
    total = norm = problem.arithmetic.root(1)
    for (step,) in working.steps:
        answers += step.outcomes
        if step.outcomes:
            total, norm = total * step.probability, norm * problem.arithmetic.root(step.probability)
        scale = total if problem.mixed else norm
        amplitude = 0 * step.amplitude if step.state is None else step.state * scale
        yield [step._replace(outcomes=answers, amplitude=amplitude, probability=total)]


def branch_of(
    arithmetic: Arithmetic,
    answers: tuple[int, ...],
    held: Array,
    before: Any,
    projector: Array | None = None,
) -> Branch:
    """What is shown of a state that is held, whose parent had the probability `before`."""
    p = arithmetic.probability(held)
    p = arithmetic.clean_squares(p, p) if before != 0 else 0 * p
    state = None if p == 0 else arithmetic.amplitude(arithmetic.normalised(held, p, projector))
    conditional = None if before == 0 else arithmetic.simplified(p / before)
    return Branch(answers, arithmetic.amplitude(held), p, conditional, state)


def _projector(question: Question, x: int) -> Array | None:
    return None if question.values is None else question.operators[x, 0]


def by_question(problem: Problem, working: Working) -> Array:
    """The distribution, with question 0 most significant."""
    order, places = problem.answered(working.order), np.arange(len(working.distribution))
    if len(places) > 1:
        places = outcomes.by_question(places, order, problem.sizes(order)).astype(int)
    return working.distribution[places]


def products(problem: Problem, working: Working, places: Sequence[int]) -> list[tuple[Any, Any]]:
    """For each possible branch: the product of the eigenvalues at `places`, and its probability."""
    questions: Any = [problem.questions[q] for q in problem.answered(working.order)]
    values = {k: questions[k].values.tolist() for k in places}
    return [
        (math.prod(values[k][branch.outcomes[k]] for k in places), branch.probability)
        for branch in working.steps[-1]
        if branch.state is not None
    ]


def expectation(problem: Problem, working: Working, places: Sequence[int]) -> Any:
    """Σ P(x) λ(x_j) λ(x_k) ..., for the measurements j, k, ... at `places`."""
    arithmetic, terms = problem.arithmetic, products(problem, working, places)
    size = 0 if arithmetic.is_exact else sum(abs(product) * p for product, p in terms)
    if size == math.inf:
        raise ValueError("the product of these outcomes overflows; scale the observables down")
    mean = arithmetic.simplified(sum(product * p for product, p in terms))
    return arithmetic.clean(mean, size)


def interference(problem: Problem, working: Working) -> tuple[Array, Array] | None:
    """The last question's distribution without the earlier questions, and after them.

    The projectors of a question sum to I. So without them the paths u through their answers add
    up, and the two differ by |Σ u|² - Σ |u|². Other operators have no such sum, and give None.
    """
    asked = [k for k, q in enumerate(working.order) if problem.questions[q].labels]
    if len(asked) < 2:
        return None
    if not all(problem.questions[working.order[k]].is_projective for k in asked[:-1]):
        return None
    alone = work(problem, tuple(q for k, q in enumerate(working.order) if k not in asked[:-1]))
    later = working.distribution.reshape(-1, len(alone.distribution)).sum(axis=0)
    return alone.distribution, problem.arithmetic.simplified(later)
