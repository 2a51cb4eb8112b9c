"""The numbers of a derivation. Every branch comes from `luders.branch`, a step at a time."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from noe_ref.core import luders, outcomes
from noe_ref.core.autodiff import Array
from noe_ref.core.measurement import Measurement
from noe_ref.core.states import Ensemble
from noe_ref.derivations.case import Case


class Branch(NamedTuple):
    """One sequence of outcomes. With a mixed state, density matrices take the place of kets."""

    outcomes: tuple[int, ...]  # indices, as asked
    amplitude: Array  # Kψ, or KρK†
    probability: Any  # of all these outcomes together
    conditional: Any  # of the last, given the others; None if those cannot occur
    state: Array | None  # normalised; None if the branch cannot occur


class Working(NamedTuple):
    """One order, worked through."""

    order: tuple[int, ...]
    steps: list[list[Branch]]  # the branches after each measurement
    ensembles: list[Ensemble]  # the same, as the core holds them
    distribution: Array  # as asked
    places: Array  # where each outcome by question stands in `distribution`


def work(case: Case, order: tuple[int, ...]) -> Working:
    """Follow every branch of one order."""
    arithmetic, ensembles, steps = case.arithmetic, [case.start], []
    before = np.ones(1, int)
    for k, question in enumerate(order):
        step = case.measurements[question]
        after = luders.branch(ensembles[-1], step)
        ensembles.append(after._replace(kets=arithmetic.simplified(after.kets)))
        rhos = ensembles[-1].density_matrices()
        p = arithmetic.real(rhos.trace(axis1=1, axis2=2))
        answers = outcomes.all_answers(case.sizes(order[: k + 1])).tolist()
        amplitudes = arithmetic.simplified(rhos) if case.mixed else ensembles[-1].kets[0]
        rows = zip(answers, amplitudes, p, before.repeat(step.n_outcomes), strict=True)
        steps.append([_branch(case, step, *row) for row in rows])
        before = np.array([branch.probability for branch in steps[-1]])
    places = outcomes.by_question(np.arange(len(p)), order, case.sizes(order)).astype(int)
    return Working(order, steps, ensembles[1:], p, places)


def _branch(
    case: Case, step: Measurement, answers: list[int], amplitude: Array, p: Any, before: Any
) -> Branch:
    arithmetic, state = case.arithmetic, None
    p = arithmetic.clean_squares(p, p)
    if p != 0 and case.mixed:
        state = arithmetic.clean(arithmetic.simplified(amplitude / p))
    elif p != 0:
        state = arithmetic.normalised(amplitude, p, step.operators[answers[-1], 0])
    shown = arithmetic.clean_squares(amplitude, p) if case.mixed else arithmetic.clean(amplitude)
    conditional = None if before == 0 else arithmetic.simplified(p / before)
    return Branch(tuple(answers), shown, p, conditional, state)


def interference(case: Case, working: Working) -> Array:
    """What a first projective question takes from the chance of each answer y to the second.

    ψ is the sum of its projections Π(x)ψ, so unasked, the paths u_x = Π(y) Π(x) ψ would add up to
    Π(y)ψ. The term is the part of |Σ_x u_x|² that the question removes: 2 Re Σ_{x<x'} <u_x|u_x'>.
    """
    kets, signs, _ = working.ensembles[1]
    paths = kets.reshape(len(kets), *case.sizes(working.order[:2]), -1).swapaxes(0, 1)
    terms = [_overlap(u, v, signs) for u, v in itertools.combinations(paths, 2)]
    return case.arithmetic.real(2 * sum(terms, _overlap(0 * paths[0], paths[0], signs)))


def change(case: Case, first: Working, second: Working) -> tuple[Array, Array]:
    """|c|² and 2 Re <v|c> by question, where the orders leave the branches v + c and v."""
    u, v = (working.ensembles[-1].kets[:, working.places] for working in (first, second))
    c, signs = case.arithmetic.simplified(u - v), first.ensembles[-1].signs
    real = case.arithmetic.real
    return real(_overlap(c, c, signs)), real(2 * _overlap(v, c, signs))


def _overlap(u: Array, v: Array, signs: Array | None) -> Array:
    """<u|v> for each branch, summed over the kets of an ensemble: (rank, n, dim) to (n,)."""
    products = (np.conj(u) * v).sum(axis=-1)
    return products.sum(axis=0) if signs is None else signs @ products
