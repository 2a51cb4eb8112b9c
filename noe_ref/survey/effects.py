"""How large is the effect? Each question's shift with the order, and the change in correlation."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from noe_ref.core import limits
from noe_ref.core.autodiff import Array
from noe_ref.data.scales import Scale
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.survey import estimates
from noe_ref.survey.contexts import NOTHING, Askings, first_askings
from noe_ref.survey.estimates import Difference, Mass, holm
from noe_ref.survey.significance import counted
from noe_ref.survey.weighting import Weighting, cautious, weightings

CORRELATED = limits.Limit(32, "rating questions to correlate")


@dataclass(frozen=True)
class Effect:
    """The difference that the order makes to one measure of the answers.

    Attributes
    ----------
    question
        Its name. For a correlation, the two names joined by "and".
    measure
        "mean", "correlation", or "share of" and an answer, as in "share of yes".
    groups
        The two groups of respondents, such as ("first", "later") or ("after L1", "after L2").
    values, n
        The measure in each group, and how many people it rests on.
    difference, interval
        The second value less the first, and its 95% interval.
    pvalue, adjusted_pvalue
        Of the test that the difference is 0; and the same by Holm's method, for the whole list.
    normal_pvalue
        For a correlation, Fisher's usual p-value, which holds only for normal answers.

    >>> import noe_ref as noe
    >>> print(effect_sizes(noe.load("clinton-gore"))[1])
    Gore, share of yes, later - first: -0.095 (95%: -0.154 to -0.035), n = 432 and 447, p = 0.0019
    """

    question: str
    measure: str
    groups: tuple[str, str]
    values: tuple[float, float]
    n: tuple[int, int]
    difference: float
    interval: tuple[float, float]
    pvalue: float
    adjusted_pvalue: float
    normal_pvalue: float | None = None

    @property
    def contrast(self) -> str:
        """What `difference` is, such as "later - first"."""
        return f"{self.groups[1]} - {self.groups[0]}"

    def __str__(self) -> str:
        return (
            f"{self.question}, {self.measure}, {self.contrast}: {self.difference:+.3f} "
            f"(95%: {self.interval[0]:+.3f} to {self.interval[1]:+.3f}), "
            f"n = {self.n[0]:,} and {self.n[1]:,}, p = {self.pvalue:.2g}"
        )


def effect_sizes(tasks: Tasks) -> list[Effect]:
    """For each question, its answers when it came later less its answers when it came first.

    A yes/no question gives the share of yes, categories the share of each, and a rating or slider
    the mean. Shares get Newcombe's interval, and means Welch's, widened for skew. A question that
    follows different lead-ins is compared between them. Only a person's first answer counts.

    Parameters
    ----------
    tasks
        Respondents. Their survey weights are used, and missing answers are made up for.

    Returns
    -------
    list of Effect
        In the order of the questions. A question that always stood in one context has none.

    >>> import noe_ref as noe
    >>> clinton, gore = effect_sizes(noe.load("clinton-gore"))
    >>> clinton.question, clinton.contrast, round(clinton.difference, 3), clinton.n
    ('Clinton', 'later - first', 0.053, (447, 432))
    """
    return shifts(weightings(counted(tasks)))


def correlation_changes(tasks: Tasks) -> list[Effect]:
    """For each pair of ratings or sliders, how Pearson's r changes when their order is reversed.

    The test is of atanh(r), with a variance that does not assume normal answers.

    Parameters
    ----------
    tasks
        As in `effect_sizes`, with at most 32 ratings and sliders.

    Returns
    -------
    list of Effect
        One for each pair that ten or more people answered each way round.

    >>> import noe_ref as noe
    >>> counts, scale = [[30, 10, 10, 30], [20, 20, 20, 20]], noe.Scale.rating([1, 2])
    >>> tasks = noe.Tasks.from_counts([[0, 1], [1, 0]], counts, "asked", "AB", scales=[scale] * 2)
    >>> (change,) = correlation_changes(tasks)
    >>> change.contrast, round(change.difference, 3)
    ('B first - A first', -0.5)
    """
    CORRELATED.check(len(rated(counted(tasks))), "tasks", "read fewer questions")
    return correlations(weightings(counted(tasks)))


def rated(tasks: CountedTasks) -> list[int]:
    """The questions that are ratings or sliders."""
    return [q for q, scale in enumerate(tasks.scales) if scale.kind in ("rating", "slider")]


def by_context(tasks: CountedTasks) -> Iterator[tuple[int, Askings, Array, list[str]]]:
    """For each question with answers: its number, those answers, each one's group, and the names
    of the groups. An effect compares another group with group 0."""
    is_fixed = _has_one_position(tasks)
    for question, askings in enumerate(first_askings(tasks)):
        if (answered := askings.answer >= 0).any():
            askings = Askings(*(x[answered] for x in askings))
            yield question, askings, *_groups(askings, tasks.questions, is_fixed)


def shifts(ways: list[Weighting]) -> list[Effect]:
    """`effect_sizes`, from the weightings."""
    tasks, effects = ways[0].tasks, []
    for question, askings, group, groups in by_context(tasks):
        name, scale = tasks.questions[question], tasks.scales[question]
        shape, found = (len(groups), scale.n_levels), []
        for way in ways:
            mass = way.mass(askings.cells, askings.place)
            sums = mass.by(group * shape[1] + askings.answer, shape[0] * shape[1])
            found.append(list(_measured(name, scale, groups, Mass(*np.reshape(sums, (3, *shape))))))
        effects += _standing(found)
    return _adjusted(effects)


def correlations(ways: list[Weighting]) -> list[Effect]:
    """`correlation_changes`, from the weightings."""
    tasks, effects = ways[0].tasks, []
    if len(questions := rated(tasks)) < 2:
        return []
    shape = (len(questions), len(tasks.weights))
    places, values = np.zeros(shape, np.int32), np.full(shape, np.nan)
    chosen = (x for q, x in enumerate(first_askings(tasks)) if q in questions)
    for k, (cells, place, _, answer) in enumerate(chosen):
        numbers = np.append(np.array(tasks.scales[questions[k]].values, float), np.nan)
        places[k, cells], values[k, cells] = place, numbers[np.maximum(answer, -1)]
    for a, b in itertools.combinations(range(len(questions)), 2):
        names = tasks.questions[questions[a]], tasks.questions[questions[b]]
        found = [_correlated(way, names, places[[a, b]], values[[a, b]]) for way in ways]
        effects += _standing(found)
    return _adjusted(effects)


def _has_one_position(tasks: CountedTasks) -> Array:
    """For each question, and last for NOTHING: whether it has just one position, as lead-ins do."""
    orders, n = tasks.orders, tasks.n_questions
    place = np.broadcast_to(np.arange(orders.shape[1]), orders.shape)
    some_place = np.zeros(n + 1, np.intp)
    some_place[orders] = place
    moves = (place != some_place[orders]) & (orders >= 0)
    return np.bincount(orders[moves], minlength=n + 1) == 0


def _groups(askings: Askings, names: Sequence[str], is_fixed: Array) -> tuple[Array, list[str]]:
    """Each entry's group, and the groups' names."""
    previous, by_previous = np.unique(askings.previous, return_inverse=True)
    earliest = askings.place.min()
    is_later = askings.place > earliest
    if is_later.any() and not (len(previous) > 2 and is_fixed[previous].all()):
        is_first = (askings.previous[~is_later] == NOTHING).all()
        return is_later.astype(np.intp), ["first" if is_first else "earliest", "later"]
    return by_previous, ["first" if q == NOTHING else f"after {names[q]}" for q in previous]


def _measured(name: str, scale: Scale, groups: list[str], table: Mass) -> Iterator[Effect]:
    """The effects on one question, from the masses of its groups by its levels."""
    values = np.array(scale.values or [np.nan] * scale.n_levels, float)
    has_mean = scale.kind in ("rating", "slider")
    on_scale = ~np.isnan(values) & has_mean
    levels = np.flatnonzero(~on_scale)
    if not has_mean and len(levels) == 2:  # one share gives the other
        levels = levels[1:]
    for k in range(1, len(groups)):
        both, pair = table.at(np.array([0, k])), (groups[0], groups[k])
        everyone = both.total(axis=1).at(np.s_[:, None])
        if not everyone.people.all():
            continue
        numbered = both.at(np.s_[:, on_scale])
        if mean := estimates.mean_difference(values[on_scale], numbered):
            yield _effect(name, "mean", pair, numbered.people.sum(axis=1), mean)
        for level in levels[both.people[:, levels].any(axis=0) | (scale.kind == "yes/no")]:
            share = estimates.share_difference(both.at(np.s_[:, [level]]), everyone)
            yield _effect(name, f"share of {scale.labels[level]}", pair, everyone.people, share)


def _correlated(
    way: Weighting, names: tuple[str, str], places: Array, values: Array
) -> list[Effect]:
    """The change in one pair's correlation, if it can be measured."""
    answered, parts = ~np.isnan(values).any(axis=0), []
    for early, late in (places, places[::-1]):
        cells = np.flatnonzero(answered & (early < late))
        mass = way.mass(cells, early[cells], late[cells])
        parts.append(np.vstack([values[:, cells], *mass])[:, mass.weight > 0])
    found = [estimates.correlation(x, y, Mass(*mass)) for x, y, *mass in (*parts, np.hstack(parts))]
    if None in found:
        return []
    *each, (_, joint, joint_normal) = np.array(found)
    (r, variances, normal), n = np.transpose(each), [part[2].sum() for part in parts]
    # Under about 200 people tell the variance poorly: it is then at least that of normal answers.
    variances = np.maximum(variances, np.where(normal > 1 / 200, normal, 0))
    # Skewed answers need far more people, so both groups together set a floor too.
    variances = max(variances, normal * joint / joint_normal, key=np.sum)
    change = estimates.correlation_difference(r, variances)
    groups = f"{names[0]} first", f"{names[1]} first"
    effect = _effect(" and ".join(names), "correlation", groups, np.array(n), change)
    fisher = estimates.correlation_difference(r, normal)
    return [replace(effect, normal_pvalue=float(fisher.pvalue))]


def _effect(
    name: str, measure: str, groups: tuple[str, str], n: Array, found: Difference
) -> Effect:
    (before, after), (n_before, n_after) = found.values.ravel().tolist(), n.ravel().tolist()
    low, high, p = (x.item() for x in (found.low, found.high, found.pvalue))
    sizes = int(n_before), int(n_after)
    return Effect(name, measure, groups, (before, after), sizes, after - before, (low, high), p, p)


def _standing(found: list[list[Effect]]) -> list[Effect]:
    """Each effect that every weighting can measure, under the one that `cautious` picks."""
    keyed = [{(x.measure, x.groups): x for x in effects} for effects in found]
    return [
        cautious([each[key] for each in keyed])
        for key in keyed[0]
        if all(key in each for each in keyed)
    ]


def _adjusted(effects: list[Effect]) -> list[Effect]:
    adjusted = holm([effect.pvalue for effect in effects]).tolist()
    return [replace(x, adjusted_pvalue=p) for x, p in zip(effects, adjusted, strict=True)]
