"""What a derivation says, in which order: a case and its workings in, the blocks of a page out."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from noe_ref.core import outcomes
from noe_ref.core.autodiff import Array
from noe_ref.derivations import working as numbers
from noe_ref.derivations.case import LETTERS, Case, order_name
from noe_ref.derivations.markup import (
    Block,
    Equations,
    Heading,
    Phrase,
    Table,
    listed,
    matrix,
    say,
    vector,
)
from noe_ref.derivations.working import Working

_BLANK = Phrase("", "")
_CONDITIONAL = " The conditional probability is that of the last outcome, given those before it."


def narrate(case: Case, workings: Sequence[Working]) -> Iterator[Block]:
    """The set-up, the steps of each order, and the joint table or the comparison of two orders."""
    yield from _set_up(case)
    for working in workings:
        yield from _steps(case, working)
    if len(workings) == 1:
        yield Heading("The joint distribution")
        p = [branch.probability for branch in workings[0].steps[-1]]
        yield _table(case, workings[0].order, {"probability": p})
    else:
        yield from _comparison(case, *workings)


def _set_up(case: Case) -> Iterator[Block]:
    yield Heading("The state and the measurements")
    if case.arithmetic.symbols:
        names = listed(case.arithmetic.symbols)
        yield say("Each symbol ({}) is taken to be real, as is any root that holds one.", names)
    yield Equations([(say("$ρ$" if case.mixed else "$ψ$"), _spell(case, case.state))])
    for q in case.asked:
        observable = case.observable(q)
        sides = [] if observable is None else [(say(f"${LETTERS[q]}$"), _spell(case, observable))]
        sides += [(name, _spell(case, case.arithmetic.clean(k))) for name, k in _named(case, q)]
        yield Equations(sides)
    if case.mixed:
        yield say(
            "Each outcome acts on both sides of the state. A branch whose operators multiply to "
            "$K$ holds $KρK†$, summed over the operators if an outcome has several. Its "
            "probability is the trace of that, and the state left behind is that over its trace."
            + _CONDITIONAL
        )
    else:
        yield say(
            "Each outcome multiplies the vector by its operator, which gives the amplitude of a "
            "branch. The probability of all the outcomes so far is the squared length of the "
            "amplitude. The state left behind is the amplitude scaled to length 1"
            + ("." if case.arithmetic.keeps_phase else ", up to a phase.")
            + _CONDITIONAL
        )


def _named(case: Case, q: int) -> Iterator[tuple[Phrase, Array]]:
    """A question's operators and their names, less the zeros that pad a list of them."""
    sign = "Π" if case.is_projective(q) else "K"
    for label, operators in zip(case.labels(q), case.measurements[q].operators, strict=True):
        for j, k in enumerate(operators):
            index = f", {j}" if len(operators) > 1 else ""
            if j == 0 or k.any():
                yield say(f"${sign}_{LETTERS[q]}({{}}{index})$", label), k


def _steps(case: Case, working: Working) -> Iterator[Block]:
    yield Heading(f"Measuring {order_name(working.order)}")
    for k, branches in enumerate(working.steps):
        yield Heading(f"Step {k + 1}: measure {LETTERS[working.order[k]]}", level=2)
        _, amplitudes, p, conditional, states = zip(*branches, strict=True)
        columns = {"$KρK†$" if case.mixed else "amplitude": amplitudes, "probability": p}
        if k:
            columns["conditional"] = conditional
        yield _table(case, working.order[: k + 1], columns | {"state left": states})


def _comparison(case: Case, first: Working, second: Working) -> Iterator[Block]:
    clean, questions = case.arithmetic.clean_squares, sorted(first.order)
    p, q = (clean(w.distribution, w.distribution)[w.places] for w in (first, second))
    difference = clean(case.arithmetic.simplified(p - q), p + q)
    yield Heading("The two orders, by question")
    names = [order_name(first.order), order_name(second.order), "difference"]
    yield _table(case, questions, dict(zip(names, (p, q, difference), strict=True)))
    if not difference.any():
        yield say("The two orders agree in this state.")
    yield from _commutators(case, first.order, second.order)
    if any(case.measurements[k].n_kraus > 1 for k in questions):
        return
    yield Heading("The interference term")
    projective_pair = len(questions) == 2 and all(map(case.is_projective, questions))
    if projective_pair:
        yield from _interference(case, first, second)
    if projective_pair and case.sizes(questions) == [2, 2]:
        a, b = (LETTERS[k] for k in first.order)
        yield say(
            f"For two answers each, these terms are the whole order effect: the difference for "
            f"${a} = x$ and ${b} = y$ is $(δ_{a}(x) - δ_{b}(y))/2$."
        )
        return
    yield say(
        f"For the same answers, let {names[1]} leave the amplitude $v$, and {names[0]} the "
        "amplitude $v + c$, so that $c$ comes from the commutators. The difference is then "
        "$|c|²$ plus the interference term $2 Re⟨v|c⟩$." + _averaged(case)
    )
    square, cross = numbers.change(case, first, second)
    columns = {"$|c|²$": clean(square, square), "$2 Re⟨v|c⟩$": clean(cross, p + q)}
    yield _table(case, questions, columns | {"difference": difference})


def _commutators(case: Case, first: Sequence[int], second: Sequence[int]) -> Iterator[Block]:
    """Those of the pairs of questions that are not asked in the same sequence in both orders."""
    yield Heading("The commutator")
    sides = [
        _commutator(case, a, b)
        for a, b in itertools.combinations(case.asked, 2)
        if [q for q in first if q in (a, b)] != [q for q in second if q in (a, b)]
    ]
    yield Equations([(name, _spell(case, c if c.any() else c.flat[0])) for name, c in sides])
    if not any(c.any() for _, c in sides):
        yield say("The questions that change places commute, so the orders agree in every state.")


def _commutator(case: Case, a: int, b: int) -> tuple[Phrase, Array]:
    """That of the observables; or if it shows nothing, of the first operators not to commute."""
    arithmetic, pairs = case.arithmetic, list(itertools.product(_named(case, a), _named(case, b)))
    names = [say(f"${LETTERS[q]}$") for q in (a, b)]
    first, second = case.observable(a), case.observable(b)
    if first is not None and second is not None:
        pairs.insert(0, ((names[0], first), (names[1], second)))
    for (m, x), (n, y) in pairs:
        with np.errstate(over="ignore", invalid="ignore"):
            c = arithmetic.clean(arithmetic.simplified(x @ y - y @ x), abs(x).sum() * abs(y).sum())
        if c.any():
            return say("$[{}, {}]$", m, n), c
    return say("$[{}, {}]$", *names), c


def _interference(case: Case, first: Working, second: Working) -> Iterator[Block]:
    yield say(
        "A question reaches its answer $y$ along a path $u(x) = Π(y) Π(x) ψ$ for each answer $x$ "
        "to the other question. When it is asked first, the amplitudes of the paths add. When it "
        "is asked second, the paths have been told apart, and their probabilities add. What is "
        "lost is the interference term $δ(y)$: the sum of $2 Re⟨u(x)|u(x')⟩$ over pairs of paths."
        + _averaged(case)
    )
    clean = case.arithmetic.clean_squares
    for leading, following in ((first, second), (second, first)):
        q = leading.order[0]
        alone = np.array([branch.probability for branch in leading.steps[0]])
        joint = following.distribution.reshape(case.sizes(following.order))
        later = case.arithmetic.simplified(joint.sum(axis=0))
        columns = {"asked first": alone, "asked second": clean(later, later)}
        term = clean(numbers.interference(case, following), alone + later)
        yield _table(case, [q], columns | {f"$δ_{LETTERS[q]}$": term})


def _averaged(case: Case) -> str:
    return " Each term is averaged over the vectors $ψ$ that $ρ$ mixes." if case.mixed else ""


def _table(case: Case, questions: Sequence[int], columns: dict[str, Any]) -> Table:
    """A row for each sequence of answers to the questions, with the named columns of values."""
    labels = [case.labels(q) for q in questions]
    answers = outcomes.all_answers(case.sizes(questions)).tolist()
    rows = [
        [*(labels[k][x] for k, x in enumerate(row)), *(_spell(case, x) for x in values)]
        for row, *values in zip(answers, *columns.values(), strict=True)
    ]
    header = [*(say(f"${LETTERS[q]}$") for q in questions), *map(say, columns)]
    return Table(header, rows, len(questions))


def _spell(case: Case, x: Any) -> Phrase:
    """A number, a vector or a matrix; or nothing, for None."""
    if x is None:
        return _BLANK
    if np.ndim(x) == 2:
        return matrix([[case.arithmetic.spell(entry) for entry in row] for row in x])
    return vector([*map(case.arithmetic.spell, x)]) if np.ndim(x) else case.arithmetic.spell(x)
