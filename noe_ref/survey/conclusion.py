"""What an analysis shows, in plain words, and no more than it shows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from noe_ref.survey.comparison import Score

if TYPE_CHECKING:
    from noe_ref.survey.analysis import Analysis

LEVEL = 0.05
_NOISE = 1e-7  # two fits of one distribution may differ by this much in held-out loss
_PEOPLE_A_PARAMETER = 10  # with fewer, the large-sample grounds of AIC and BIC are gone
_CAVEAT = (
    "A good fit describes the answers. It does not show that people are quantum, and the tests "
    "assume that orders were given out at random."
)


def conclude(analysis: Analysis) -> list[str]:
    """A paragraph each on the order, the QQ equality and the models; and what none of it shows."""
    order = f"{_on_order(analysis)} {_on_questions(analysis)}".strip()
    return [order, _on_qq(analysis), *_on_models(analysis), *_on_fits(analysis), _CAVEAT]


def spell_p(p: float) -> str:
    """A p-value to two figures."""
    return "< 1e-99" if p < 1e-99 else f"{p:.1e}" if p < 1e-3 else f"{p:#.2g}"


def p_is(p: float) -> str:
    return f"p = {spell_p(p)}".replace("= <", "<")


def _on_order(analysis: Analysis) -> str:
    p = analysis.order_pvalue
    if not analysis.order_effect.df and not (analysis.pools_orders and p < 1):
        return (
            "Whether order matters cannot be told: the answers never vary, or too few can be "
            "compared across orders."
        )
    both = ", corrected for all the tests of order" * analysis.pools_orders
    if p <= LEVEL:
        return f"Order matters ({p_is(p)}{both})."
    return f"No order effect was detected ({p_is(p)}{both}). That does not show that there is none."


def _on_questions(analysis: Analysis) -> str:
    """Where the effect lies; or else that a narrower test disagrees with the verdict."""
    pvalues, names = analysis.question_pvalues, analysis.tasks.questions
    moved = [names[k] for k in np.argsort(pvalues, kind="stable") if pvalues[k] <= LEVEL]
    if not moved:
        return ""
    which = _and(moved if len(moved) <= 5 else [*moved[:4], f"{len(moved) - 4} more"])
    if analysis.order_pvalue <= LEVEL:
        return f"It is clearest in the answers to {which}."
    return f"Tested singly, the answers to {which} do shift with the order."


def _on_qq(analysis: Analysis) -> str:
    tests = analysis.qq
    if not tests:
        return (
            "The QQ equality cannot be tested: no two orders differ first by swapping neighbours."
        )
    failed = int((tests.adjusted <= LEVEL).sum())
    p = p_is(tests.adjusted.min())
    p = p if len(tests) == 1 else f"least corrected {p}"
    if failed:
        where = f" at {failed:,} of {len(tests):,} swaps" * (len(tests) > 1)
        return (
            f"The QQ equality fails{where} ({p}). If the questions were asked back to back, no "
            "projective model of any dimension can explain these answers."
        )
    margin = np.diff(tests.intervals).min() / 2
    return (
        f"The QQ equality is not rejected ({p}; q is known to ±{margin:.2g}"
        f"{' at best' * (len(tests) > 1)}), so it does not rule out a projective model. "
        "Classical models can obey it too."
    )


def _on_models(analysis: Analysis) -> list[str]:
    scores, sentences = analysis.comparison.scores, []
    if len(scores) > 1:
        aic, bic = (_least(scores, criterion) for criterion in ("aic", "bic"))
        sentences.append(f"AIC prefers {_and(aic)}, and BIC {_and(bic)}.")
        if aic == bic:
            sentences[0] = f"AIC and BIC prefer {_and(aic)}."
        if close := [name for name in _least(scores, "aic", within=2) if name not in aic]:
            sentences.append(f"The lead in AIC over {_and(close)} is under 2, which is slight.")
        n = int(analysis.comparison.tasks.totals.sum())
        if n < _PEOPLE_A_PARAMETER * (k := max(scores[name].parameters for name in aic + bic)):
            sentences.append(
                f"With {n:,} respondents for {k:,} parameters, AIC and BIC are unreliable."
            )
    if rejected := [
        name for name, s in scores.items() if s.pvalue is not None and s.pvalue <= LEVEL
    ]:
        sentences.append(f"The data reject {_and(rejected)} as a full account.")
    if analysis.comparison.contrasts:
        sentences.append(f"On held-out data, {_on_held_out(analysis)}.")
        if absent := [name for name in analysis.comparison.skipped if name != "saturated"]:
            sentences.append(f"That leaves out {_and(absent)}, for which there is no fit.")
    return [" ".join(sentences)] if sentences else []


def _on_fits(analysis: Analysis) -> list[str]:
    scores, sentences = analysis.comparison.scores, []
    if stuck := [name for name, score in scores.items() if not score.fit.converged]:
        sentences.append(f"Not converged, so the true G² may be lower: {_and(stuck)}.")
    if lone := [name for name, score in scores.items() if score.found_once]:
        sentences.append(
            f"Only one restart reached the best G² of {_and(lone)}; more (--restarts) may lower it."
        )
    return [" ".join(sentences)] if sentences else []


def _on_held_out(analysis: Analysis) -> str:
    """One model beats another if the 95% interval of their difference leaves out zero."""
    contrasts = analysis.comparison.contrasts
    quantum = list(dict.fromkeys(c.quantum for c in contrasts))
    classical = list(dict.fromkeys(c.classical for c in contrasts))
    unbeaten = {
        q: [c.classical for c in contrasts if c.quantum == q and c.low <= _NOISE] for q in quantum
    }
    for left, but in (([], ""), (["saturated"], " except the saturated table")):
        if left != classical and (winners := [q for q in quantum if unbeaten[q] == left]):
            beat = "beat" if len(winners) > 1 else "beats"
            verdict = f"{_and(winners)} {beat} every classical rival tried{but}"
            idle = analysis.order_pvalue > LEVEL
            return verdict + ", though there may be no order effect to explain" * idle
    if victors := [
        x for x in classical if all(c.high < -_NOISE for c in contrasts if c.classical == x)
    ]:
        return f"every quantum model tried is beaten by the classical {_and(victors)}"
    return "no quantum model does clearly better than the classical rivals"


def _least(scores: Mapping[str, Score], criterion: str, within: float = 0.01) -> list[str]:
    values = {name: getattr(score, criterion) for name, score in scores.items()}
    return [name for name, value in values.items() if value <= min(values.values()) + within]


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
