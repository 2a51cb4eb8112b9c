"""What a derivation says, in which order: a problem and its workings in, a page's blocks out."""

import itertools
import math
import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from noe_ref.core import outcomes
from noe_ref.core.autodiff import Array
from noe_ref.derivations.markup import Block, Equations, Heading, Tabular
from noe_ref.derivations.notation import BLANK, Notation
from noe_ref.derivations.phrases import Phrase, bare, listed, named, say
from noe_ref.derivations.problem import STEPS, Problem
from noe_ref.derivations.questions import Question, spelled_values
from noe_ref.derivations.working import (
    Branch,
    Working,
    by_question,
    expectation,
    interference,
    products,
)

_CONDITIONAL = " The conditional probability is that of the last outcome, given those before it."
_GAP = Phrase("...", r"$\vdots$")
_SHORT = 8  # rows
_ENDS = 4  # the steps shown at each end of a long path


def narrate(problem: Problem, workings: Sequence[Working]) -> Iterator[Block]:
    """The set-up, the steps of each order, and the joint table or the comparison of two orders."""
    if problem.path is not None:
        yield from _path(problem, workings[0])
    else:
        yield from _set_up(problem, workings[0].order)
        yield _rule(problem)
        for working in workings:
            yield from _steps(problem, working)
        yield from _comparison(problem, *workings) if workings[1:] else _joint(problem, *workings)
    yield from problem.notation.footnotes()


def opening(notation: Notation, state: Array) -> Iterator[Block]:
    """How to read the page, and the state at the start."""
    arithmetic = notation.arithmetic
    if arithmetic.symbols:
        names = listed(arithmetic.symbols)
        yield say("Each symbol ({}) is taken to be real, as is any root that holds one.", names)
    if state.ndim == 1 or notation.basis:
        yield from notation.legend()
    name = say("$ρ$" if state.ndim == 2 else "$ψ$")
    yield Equations([(name, notation.spell(arithmetic.amplitude(arithmetic.hold(state))))])


def _set_up(problem: Problem, order: Sequence[int]) -> Iterator[Block]:
    arithmetic, spell = problem.arithmetic, problem.notation.spell
    kind = "measurements" if problem.only_measures(order) else "operators"
    yield Heading(say(f"The state and the {kind}"))
    yield from opening(problem.notation, problem.state)
    for question in problem.distinct(order):
        sides = [(name, spell(arithmetic.clean(k))) for name, k in question.named_operators()]
        if question.values is not None:
            sides.insert(0, (question.name, spell(question.observable())))
            values = spelled_values(question.values, arithmetic)
            if values != question.labels:
                pairs = [
                    say("{} for {}", *pair) for pair in zip(values, question.labels, strict=True)
                ]
                yield say(
                    "The outcomes of {} are its eigenvalues: {}.", question.name, listed(pairs)
                )
        yield Equations(sides)


def _rule(problem: Problem) -> Phrase:
    if problem.mixed:
        return say(
            "Each outcome acts on both sides of the state. A branch whose operators multiply to "
            "$K$ holds $KρK†$, summed over the operators if an outcome has several. Its "
            "probability is the trace of that, and the state left behind is that over its trace."
            + _CONDITIONAL
        )
    return say(
        "Each outcome multiplies the vector by its operator, which gives the amplitude of a "
        "branch. The probability of all the outcomes so far is the squared length of the "
        "amplitude. The state left behind is the amplitude scaled to length 1"
        + (", up to a phase." if problem.arithmetic.is_exact else ".")
        + _CONDITIONAL
    )


def _action(question: Question) -> Phrase:
    verb = "measure" if question.labels else "evolve by" if question.is_evolution else "apply"
    return say(verb + " {}", question.name)


def _steps(problem: Problem, working: Working) -> Iterator[Block]:
    """A table for each step. A branch that cannot occur is shown once, and then left."""
    words = "Measuring {}" if problem.only_measures(working.order) else "The sequence {}"
    yield Heading(say(words, problem.order_name(working.order)))
    for k, branches in enumerate(working.steps):
        question, so_far = problem.questions[working.order[k]], working.order[: k + 1]
        yield Heading(say(f"Step {k + 1}: {{}}", _action(question)), level=2)
        shown = [branch for branch in branches if branch.conditional is not None]
        answers, amplitudes, p, conditional, states = zip(*shown, strict=True)
        columns = {"$KρK†$" if problem.mixed else "amplitude": amplitudes, "probability": p}
        if question.labels and len(answers[0]) > 1:
            columns["conditional"] = conditional
        columns["state left"] = states
        yield _table(problem, so_far, {say(name): x for name, x in columns.items()}, answers)


def _joint(problem: Problem, working: Working) -> Iterator[Block]:
    """The probability of each sequence of outcomes. A long table leaves out the zeros."""
    if not problem.answered(working.order):
        return
    yield Heading(say("The joint distribution"))
    last = working.steps[-1]
    shown = [branch for branch in last if branch.state is not None or len(last) <= _SHORT]
    answers, _, p, _, _ = zip(*shown, strict=True)
    yield _table(problem, working.order, {say("probability"): p}, answers)
    if len(shown) < len(last):
        yield say("Every other sequence of outcomes has probability 0.")
    yield from _expectations(problem, [working])


def _path(problem: Problem, working: Working) -> Iterator[Block]:
    """One row for each step, as far as the path can go. A long path shows only its two ends."""
    spell, branches = problem.notation.spell, [step[0] for step in working.steps]
    reached = [branch for branch in branches if branch.conditional is not None]
    n, is_long = len(reached), len(reached) > STEPS.most
    shown = [*range(_ENDS), *range(n - _ENDS, n)] if is_long else list(range(n))
    yield from _set_up(problem, [working.order[k] for k in shown])
    yield Heading(say("Following one path"))
    yield say(
        "At each measurement one outcome is kept. Its conditional probability is "
        + ("the trace of $KρK†$" if problem.mixed else "the squared length of $Kψ$")
        + ", where $K$ is its operator and the state is that left by the step before."
        + " Kets are given up to a phase." * (problem.arithmetic.is_exact and not problem.mixed)
    )
    # Exact products would fill the page, and floats can underflow.
    has_totals = not is_long or not (
        problem.arithmetic.is_exact or working.distribution[0] < 1e-300
    )
    chances = (branch.probability if branch.outcomes else 1 for branch in reached)
    so_far = list(itertools.accumulate(chances, operator.mul)) if has_totals else []
    rows, captions = [], []
    for k in shown:
        question, branch = problem.questions[working.order[k]], branches[k]
        cells = [_action(question), BLANK, BLANK]
        if question.labels:
            cells[1:] = question.labels[branch.outcomes[-1]], spell(branch.conditional)
        kept = ", and keep {}." if question.labels else "."
        captions.append(say(f"Step {k + 1}: {{}}" + kept, *cells))
        total = [spell(problem.arithmetic.simplified(so_far[k]))] if has_totals else []
        rows.append([named(f"{k + 1}"), *cells, *total, spell(branch.state)])
    header = ["step", "action", "outcome", "conditional", *["so far"] * has_totals, "state left"]
    if is_long:
        captions.insert(_ENDS, _GAP)
        rows.insert(_ENDS, [_GAP] + [BLANK] * (len(header) - 1))
    yield Tabular([*map(say, header)], rows, 3, captions)
    if reached[-1].state is None:
        yield say(f"The outcome of step {n} cannot occur, so the path ends there.")
    whole = rows[-1][-2] if has_totals else _powers(problem, branches)
    yield Equations([(say("probability of the path"), whole)])


def _powers(problem: Problem, branches: list[Branch]) -> Phrase:
    """The product of the conditional probabilities, where it cannot be written as one number."""
    if branches[-1].state is None:
        return named("0")
    if not problem.arithmetic.is_exact:
        exponent = f"{sum(math.log10(branch.conditional) for branch in branches):.2f}"
        return Phrase(f"10^{exponent}", f"$10^{{{exponent}}}$")
    factors = Counter(branch.conditional for branch in branches if branch.conditional != 1)
    spelled = [(problem.notation.spell(x), n) for x, n in factors.items()]
    powers = [Phrase(f"({x.text})^{n}", rf"$\left({bare(x)}\right)^{{{n}}}$") for x, n in spelled]
    return _times(powers or [named("1")])


def _times(factors: Sequence[Phrase]) -> Phrase:
    return say(f"${'·'.join(['{}'] * len(factors))}$", *factors)


def _expectations(problem: Problem, workings: Sequence[Working]) -> Iterator[Block]:
    """The mean of each outcome, and of the product of all, in each order."""
    orders = [problem.answered(working.order) for working in workings]
    questions = [problem.questions[q] for q in sorted(orders[0])]
    if len(workings) == 1:
        questions = [problem.questions[q] for q in orders[0]]
    places = [np.argsort(o, kind="stable") if len(orders) > 1 else range(len(o)) for o in orders]
    valued = [k for k, question in enumerate(questions) if question.values is not None]
    names = told_apart([question.name for question in questions])
    groups = [[k] for k in valued] + [valued] * (len(valued) > 1)
    rows = [
        [
            _times([names[k] for k in group]),
            *(
                _mean(problem, working, [place[k] for k in group])
                for working, place in zip(workings, places, strict=True)
            ),
        ]
        for group in groups
    ]
    if rows:
        yield Heading(say("Expectation values"))
        yield say("Each outcome counts as its eigenvalue, and is weighted by its probability.")
        header = [problem.order_name(w.order) for w in workings] if workings[1:] else [say("mean")]
        yield Tabular([say("outcome"), *header], rows, keys=1)


def _mean(problem: Problem, working: Working, places: Sequence[int]) -> Phrase:
    try:
        mean = problem.notation.spell(expectation(problem, working, places))
    except ValueError:  # the steps can still be read
        return say("too large to show")
    found = np.array([product for product, _ in products(problem, working, places)])
    varies = problem.arithmetic.clean(found - found[0], abs(found).sum()).any()
    return mean if varies else say("{} (certain)", mean)


def told_apart(names: list[Phrase]) -> list[Phrase]:
    """The names, with (1), (2), ... after each that comes more than once."""
    return [
        say(f"${{}}({names[: k + 1].count(name)})$", name) if names.count(name) > 1 else name
        for k, name in enumerate(names)
    ]


def _comparison(problem: Problem, first: Working, second: Working) -> Iterator[Block]:
    arithmetic = problem.arithmetic
    p, q = (
        arithmetic.clean_squares(x, x) for x in (by_question(problem, w) for w in (first, second))
    )
    difference = arithmetic.clean_squares(arithmetic.simplified(p - q), p + q)
    yield Heading(say("The two orders, by question"))
    names = [problem.order_name(first.order), problem.order_name(second.order), say("difference")]
    yield _table(problem, sorted(first.order), dict(zip(names, (p, q, difference), strict=True)))
    if not difference.any():
        yield say("The two orders agree in this state.")
    yield from _expectations(problem, [first, second])
    yield from _commutators(problem, first.order, second.order)
    yield from _interference(problem, first, second)


def _commutators(problem: Problem, first: Sequence[int], second: Sequence[int]) -> Iterator[Block]:
    """Those of the pairs of questions that are not asked in the same sequence in both orders."""
    yield Heading(say("The commutator"))
    sides = dict(
        _commutator(problem.questions[a], problem.questions[b])
        for a, b in itertools.combinations(sorted(set(first)), 2)
        if [q for q in first if q in (a, b)] != [q for q in second if q in (a, b)]
    )
    spell = problem.notation.spell
    yield Equations([(name, spell(c if c.any() else c.flat[0])) for name, c in sides.items()])
    if not any(c.any() for c in sides.values()):
        yield say("The questions that change places commute, so the orders agree in every state.")


def _commutator(a: Question, b: Question) -> tuple[Phrase, Array]:
    """That of the observables; or if it shows nothing, of the first operators not to commute."""
    arithmetic, pairs = a.arithmetic, [*itertools.product(a.named_operators(), b.named_operators())]
    first, second = a.observable(), b.observable()
    if first is not None and second is not None:
        pairs.insert(0, ((a.name, first), (b.name, second)))
    for (m, x), (n, y) in pairs:
        with np.errstate(over="ignore", invalid="ignore"):
            c = arithmetic.clean(arithmetic.simplified(x @ y - y @ x), abs(x).sum() * abs(y).sum())
        if c.any():
            return say("$[{}, {}]$", m, n), c
    return say("$[{}, {}]$", a.name, b.name), c


def _interference(problem: Problem, first: Working, second: Working) -> Iterator[Block]:
    arithmetic, tables = problem.arithmetic, list[Block]()
    for working in (second, first):
        if found := interference(problem, working):
            (alone, later), last = found, problem.answered(working.order)[-1]
            columns = {
                say("asked alone"): arithmetic.clean_squares(alone, alone),
                problem.order_name(working.order): arithmetic.clean_squares(later, later),
                say("$δ_{}$", problem.questions[last].name): arithmetic.clean_squares(
                    arithmetic.simplified(alone - later), alone + later
                ),
            }
            tables.append(_table(problem, [last], columns))
    if not tables:
        return
    yield Heading(say("The interference term"))
    yield say(
        "The last question reaches its answer $y$ along one path for each sequence of earlier "
        "answers. When it is asked alone, the amplitudes $u$ of the paths add. When the earlier "
        "questions are asked, the paths have been told apart, and their probabilities add. What is "
        "lost is the interference term $δ(y)$: the sum of $2 Re⟨u|u'⟩$ over pairs of paths."
        + " It is averaged over the vectors that the state mixes."
        * problem.mixed
    )
    yield from tables
    if len(tables) == len(first.order) == 2 and problem.sizes(first.order) == [2, 2]:
        a, b = (problem.questions[q].name for q in first.order)
        yield say(
            "For two answers each, these terms are the whole order effect: the difference for "
            "${} = x$ and ${} = y$ is $(δ_{}(x) - δ_{}(y))/2$.",
            *(a, b, a, b),
        )


def _table(
    problem: Problem, order: Sequence[int], columns: dict[Phrase, Any], answers: Any = None
) -> Tabular:
    """A row for each sequence of answers, by default all, with the named columns of values."""
    questions = [problem.questions[q] for q in problem.answered(order)]
    if answers is None:
        answers = outcomes.all_answers(problem.sizes(order)).tolist()
    rows = [
        [*(questions[k].labels[x] for k, x in enumerate(row)), *map(problem.notation.spell, values)]
        for row, *values in zip(answers, *columns.values(), strict=True)
    ]
    names = told_apart([question.name for question in questions])
    return Tabular([*names, *columns], rows, len(questions))
