"""The parts of a report that are about the models. None means nothing to say."""

import itertools
from collections import defaultdict

from noe_ref.survey.findings import Findings
from noe_ref.survey.measures import Estimate
from noe_ref.survey.predictions import FEWEST_RESAMPLED
from noe_ref.survey.sections import Section
from noe_ref.survey.wording import listed, order_name, spell_p

#: For each field of a `Score` that is a prediction: its heading, format and meaning.
_PREDICTED = {
    "flip_rate": (
        "A-B-A flips (95%)",
        ".1%",
        "Flips: how often A gets another answer when it is asked again after B.",
    ),
    "repetition_rate": ("r (95%)", ".2f", "r: the chance of repeating the last answer."),
    "careless_rate": ("e (95%)", ".3f", "e: the chance of answering at random."),
    "zeta": (
        "ζ",
        ".2f",
        "ζ: how far the questions are from commuting, with its range over equally good fits.",
    ),
}


def models(found: Findings) -> Section | None:
    """How well each model fits."""
    comparison = found.comparison
    if not (comparison.scores or comparison.skipped):
        return None
    rows = [["model", "parameters", "G²", "p", "AIC", "BIC", "held out"]] + [
        [
            name + " (not converged)" * (not score.fit.converged),
            f"{score.parameters:,}",
            f"{score.fit.deviance:,.2f}",
            "-" if score.pvalue is None else spell_p(score.pvalue),
            f"{score.aic:,.1f}",
            f"{score.bic:,.1f}",
            "-" if score.held_out is None else f"{score.held_out:.4f}",
        ]
        for name, score in comparison.distinct.items()
    ]
    notes = [
        "Only parameters that the data can pin down count. Lower G², AIC and BIC are better. A "
        "small p counts against the model. It is given only if the cells hold enough people."
    ]
    if found.tasks.is_weighted:
        effect = comparison.design_effect
        notes.append(
            f"For p, AIC and BIC, G² is divided by the weights' design effect, {effect:.2f}."
        )
    if comparison.hold_out:
        notes.append(f"Held out: {comparison.hold_out}; mean -log P, so lower is better.")
    if (n := comparison.tasks.totals.sum()) < found.tasks.totals.sum():
        notes.append(
            f"The models were fitted to a random {n:,} of the respondents; --max-respondents sets "
            "how many. The tests use everyone."
        )
    notes += [
        f"The same fit as {x}: {listed(names)}." for x, names in _by_value(comparison.same_as)
    ]
    notes += [
        f"Not fitted: {listed(names)}: {'for each, ' * (len(names) > 1)}{why}."
        for why, names in _by_value(comparison.skipped)
    ]
    return Section("Models", rows, notes)


def predictions(found: Findings) -> Section | None:
    """What each model says of A, B, A, beside what was seen; and its rates."""
    scores = {name: s for name, s in found.comparison.distinct.items() if s.flip_rate is not None}
    seen, columns, notes = found.flips, [["model", *scores]], []
    if not (scores or seen.runs):
        return None
    for field, (heading, style, meaning) in _PREDICTED.items():
        estimates = [getattr(score, field) for score in scores.values()]
        if any(estimates) or (field == "flip_rate" and seen.runs):
            is_open = [field in score.undetermined for score in scores.values()]
            columns.append([heading, *map(_spell, estimates, itertools.repeat(style), is_open)])
            notes.append(meaning)
    rows = [list(row) for row in zip(*columns, strict=True)]
    if seen.interval:
        observed = _spell(Estimate(seen.rate, *seen.interval), ".1%")
        rows.insert(1, ["(observed)", observed, *[""] * (len(columns) - 2)])
        notes.insert(1, f"Observed: {seen.flips:,} of {seen.runs:,} runs of A, B, A flipped.")
        if found.binned is not found.tasks:
            notes.insert(2, "A slider flips when it moves to another of its ranges.")
    if any(score.undetermined for score in scores.values()):
        notes.append(
            "Open: these orders do not pin it down, as fits of the same G² give different values. "
            "Any range is of the values that were found, and the true one may be wider."
        )
    settled = (s.flip_rate for s in scores.values() if "flip_rate" not in s.undetermined)
    rates = [rate for rate in settled if rate and rate.value]
    if found.comparison.tasks.totals.sum() < FEWEST_RESAMPLED:
        notes.append("There are too few respondents for a bootstrap interval to be trusted.")
    elif any(rate.low is None for rate in rates):
        notes.append("--bootstrap 200 gives the missing intervals, and may take minutes.")
    return Section("Predictions", rows, notes)


def fitted(found: Findings, most: int) -> Section | None:
    """The table of counts beside each model's."""
    counts, tasks = found.fitted_counts(most), found.comparison.tasks
    counts = {name: x for name, x in counts.items() if name not in found.comparison.same_as}
    if len(counts) < 2:
        return None
    rows, style = [["order", "answers", *counts]], ".1f" if tasks.is_weighted else "d"
    for k, order in enumerate(tasks.orders):
        answers = itertools.product(*(tasks.scales[q].labels for q in order if q >= 0))
        for column, said in enumerate(answers):
            observed, *expected = (table[k, column] for table in counts.values())
            name = order_name(order, tasks.questions) * (column == 0)
            words = (", " if " " in "".join(said) else " ").join(said)
            rows.append([name, words, f"{observed:{style}}", *(f"{n:.1f}" for n in expected)])
    return Section("Observed and fitted", rows, ["Answers are listed as asked."], labels=2)


def definitions(found: Findings) -> Section | None:
    """What each model is."""
    notes = [
        f"{name} ({'quantum' if score.fit.model.is_quantum else 'classical'}): {score.definition}"
        for name, score in found.comparison.distinct.items()
    ]
    return Section("What the models are", [], notes) if notes else None


def _by_value(mapping: dict[str, str]) -> list[tuple[str, list[str]]]:
    """Each distinct value, with the keys that have it."""
    keys = defaultdict(list)
    for key, value in mapping.items():
        keys[value].append(key)
    return list(keys.items())


def _spell(estimate: Estimate | None, style: str, is_open: bool = False) -> str:
    """An open value is an accident of the search, and is not shown. Nor is a range of no width."""
    if estimate is None:
        return "-"
    value, low, high = (x if x is None else f"{x:{style}}" for x in estimate)
    return ("open" if is_open else f"{value}") + ("" if low == high else f" ({low} to {high})")
