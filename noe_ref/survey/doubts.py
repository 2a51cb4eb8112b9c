"""Could a finding be the work of people whose answers we lack?

Some people who stop cannot be made up for by `weighting`: they were left out, or a code such as 99
hides their stopping. A finding then counts only if it would stand whatever they might have said.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core.autodiff import Array
from noe_ref.data.tasks import CountedTasks
from noe_ref.survey.effects import Effect, by_context
from noe_ref.survey.estimates import LEVEL, Z95, Mass, share_difference

_FEW = 5  # people


def are_negligible(people: Array | int, tasks: CountedTasks) -> Array:
    """Whether so few people can hardly move a test: m of n move its z by about m / √n."""
    return np.less(people, max(_FEW, math.sqrt(tasks.totals.sum()) / 10))


def withstands(gap: ArrayLike, interval: ArrayLike, slack: ArrayLike, n_tests: int) -> Array:
    """Whether each difference is still significant, by Bonferroni's rule, when `slack` nearer 0."""
    from scipy.special import ndtr

    error = np.ptp(interval, axis=-1) / (2 * Z95)
    return 2 * ndtr(np.subtract(slack, np.abs(gap)) / error) * n_tests <= LEVEL


def some_effect_withstands(people: int, effects: list[Effect], tasks: CountedTasks) -> bool:
    """Whether some effect would stand if so many of its smaller group gave the worst answer."""
    scales = dict(zip(tasks.questions, tasks.scales, strict=True))
    for effect in effects:
        span = 1.0
        if effect.measure == "mean":
            values = np.array(scales[effect.question].values)
            span = np.nanmax(values) - np.nanmin(values)
        slack = span * people / min(effect.n)
        if withstands(effect.difference, effect.interval, slack, len(effects)):
            return True
    return False


def shifting_codes(tasks: CountedTasks) -> dict[str, int]:
    """Each doubtful code whose share depends on the order, and how many people that moves.

    A code for a break-off is commoner later on. One whose share stays put does no harm.
    """
    zs: dict[str, list[float]] = {}
    moved: dict[str, float] = {}
    for question, askings, group, _ in by_context(tasks) if tasks.doubts.codes else ():
        name, people = tasks.questions[question], tasks.responses.counts[askings.cells]
        for level, code in enumerate(tasks.scales[question].labels):
            if (name, code) not in tasks.doubts.codes:
                continue
            hits = np.bincount(group, people * (askings.answer == level))
            everyone = np.bincount(group, people)
            pairs = np.stack([np.zeros(len(hits) - 1, int), np.arange(1, len(hits))])
            found = share_difference(Mass.of(hits[pairs]), Mass.of(everyone[pairs]))
            zs.setdefault(code, []).extend(found.z)
            moved[code] = moved.get(code, 0) + (hits - everyone * (hits / everyone).min()).sum()
    return {
        code: round(moved[code])
        for code, z in zs.items()
        if z and max(*np.abs(z), sum(z) / math.sqrt(len(z))) > Z95
    }
