"""The whole analysis of a survey, and the plain conclusion that follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array, Rng
from noe_ref.data.tasks import CountedTasks
from noe_ref.models.classical import SaturatedModel
from noe_ref.storage import Format
from noe_ref.survey.comparison import Comparison, Score, compare
from noe_ref.survey.measures import Estimate
from noe_ref.survey.qq import Swaps
from noe_ref.survey.significance import (
    CarryOverTest,
    GTest,
    carry_over_test,
    counted,
    holm,
    order_effect_test,
    question_tests,
)

FORMAT = Format("survey", 1)
LEVEL = 0.05
_MOST_SWAPS = 1000  # in the JSON
_MOST_CELLS = 4096
_NOISE = 1e-7  # two fits of one distribution may differ by this much in held-out loss


@dataclass(frozen=True, eq=False)
class Analysis:
    """The tests, which use every respondent, and the comparison of models."""

    tasks: CountedTasks
    order_effect: GTest
    by_question: list[GTest]
    carry_over: CarryOverTest | None
    qq: Swaps
    comparison: Comparison

    @property
    def left_out(self) -> Mapping[str, int]:
        return getattr(self.tasks, "left_out", {})

    @property
    def notes(self) -> Sequence[str]:
        return getattr(self.tasks, "notes", [])

    @property
    def pools_orders(self) -> bool:
        """Whether the whole table is too thin for its own test to have much power."""
        thin = self.order_effect.resamples > 0 or self.order_effect.df == 0
        return thin and self.tasks.n_questions > 2

    @property
    def question_pvalues(self) -> Array:
        """Those of `by_question`, adjusted by Holm's method."""
        return holm([test.pvalue for test in self.by_question])

    @property
    def order_pvalue(self) -> float:
        """That of the order-effect test. On a thin table the pooled tests share its level."""
        if not self.pools_orders:
            return self.order_effect.pvalue
        pvalues = [self.order_effect.pvalue, float(self.question_pvalues.min())]
        pvalues += [self.carry_over.pvalue] if self.carry_over else []
        return min(len(pvalues) * min(pvalues), 1.0)

    def yes_by_position(self) -> tuple[Array, Array]:
        """How many said yes to each question at each position, and how many were asked: (N, L)."""
        order, answers, counts = self.tasks.responses
        n, table = self.tasks.n_questions, []
        for asked, said in zip(self.tasks.orders.T, answers.T, strict=True):
            table.append(np.bincount(2 * asked[order] + said, counts, 2 * n).reshape(n, 2))
        tallies = np.stack(table, axis=1).astype(np.int64)
        return tallies[..., 1], tallies.sum(axis=-1)

    def fitted_counts(self, most: int) -> dict[str, Array]:
        """The observed table and each model's, as asked, unless it has more than `most` cells."""
        tasks = self.comparison.tasks
        if len(tasks) * 2 ** tasks.orders.shape[1] > most:
            return {}
        return {"observed": tasks.counts} | {
            name: score.fit.model.distributions(score.fit.params, tasks.orders)
            * tasks.totals[:, None]
            for name, score in self.comparison.scores.items()
            if not isinstance(score.fit.model, SaturatedModel)
        }

    def conclusion(self) -> list[str]:
        """Whether order matters, if projectors could explain it, and which model does best."""
        caveat = (
            "A good fit describes the answers. It does not show that people are quantum, and the "
            "tests assume that orders were given out at random."
        )
        return [_on_order(self), _on_qq(self), *_on_models(self), caveat]

    def to_json(self) -> str:
        """Everything, as a versioned JSON document."""
        tasks, comparison = self.tasks, self.comparison
        fitted = self.fitted_counts(_MOST_CELLS)
        by_question = zip(self.by_question, self.question_pvalues, strict=True)
        content = {
            "questions": tasks.questions,
            "respondents": tasks.totals.sum(),
            "n_orders": len(tasks),
            "left_out": self.left_out,
            "notes": self.notes,
            "order_effect": asdict(self.order_effect),
            "by_question": [asdict(test) | {"adjusted_pvalue": p} for test, p in by_question],
            "carry_over": self.carry_over and asdict(self.carry_over),
            "order_pvalue": self.order_pvalue,
            "n_swaps": len(self.qq),
            "qq": [asdict(test) for test in self.qq.strongest(_MOST_SWAPS)],
            "respondents_fitted": comparison.tasks.totals.sum(),
            "hold_out": comparison.hold_out,
            "models": {name: _plain(score) for name, score in comparison.scores.items()},
            "skipped": comparison.skipped,
            "contrasts": [contrast._asdict() for contrast in comparison.contrasts],
            "table": {"orders": comparison.tasks.orders, "counts": fitted} if fitted else None,
            "conclusion": self.conclusion(),
        }
        return FORMAT.encode(content).decode()

    def __str__(self) -> str:
        from noe_ref.survey.report import as_text

        return as_text(self)


def analyse(tasks: Any, models: Any = None, *, rng: Rng = 0, **options: Any) -> Analysis:
    """What `noe-ref fit` does: every test, and `compare`, which takes `models` and the options.

    >>> import noe_ref as noe
    >>> print(analyse(noe.load("rose-jackson"), models=[]).conclusion()[0])
    Order matters (p = 1.7e-14).
    """
    for_tests, for_models = np.random.default_rng(rng).spawn(2)
    comparison = compare(counted(tasks), models, rng=for_models, **options)
    whole, each = order_effect_test(tasks, rng=for_tests), question_tests(tasks, rng=for_tests)
    return Analysis(tasks, whole, each, carry_over_test(tasks), Swaps(tasks), comparison)


def spell_p(p: float) -> str:
    """A p-value to two figures."""
    return "< 1e-99" if p < 1e-99 else f"{p:.1e}" if p < 1e-3 else f"{p:#.2g}"


def p_is(p: float) -> str:
    return f"p = {spell_p(p)}".replace("= <", "<")


def _plain(score: Score) -> dict[str, Any]:
    best, rest = score.fit, {k: v for k, v in vars(score).items() if k != "fit"}
    return {
        "model": repr(best.model),
        "deviance": best.deviance,
        "log_likelihood": best.log_likelihood,
        "converged": bool(best.converged),
    } | {name: x._asdict() if isinstance(x, Estimate) else x for name, x in rest.items()}


def _on_order(analysis: Analysis) -> str:
    p = analysis.order_pvalue
    if not analysis.order_effect.df and not (analysis.pools_orders and p < 1):
        return (
            "Whether order matters cannot be told: too few answers can be compared across orders."
        )
    both = ", corrected for all the tests of order" * analysis.pools_orders
    if p <= LEVEL:
        return f"Order matters ({p_is(p)}{both})."
    return f"No order effect was detected ({p_is(p)}{both}). That does not show that there is none."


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
    if rejected := [
        name for name, s in scores.items() if s.pvalue is not None and s.pvalue <= LEVEL
    ]:
        sentences.append(f"The data reject {_and(rejected)} as a full account.")
    if analysis.comparison.contrasts:
        sentences.append(f"On held-out data, {_on_held_out(analysis)}.")
        if absent := [name for name in analysis.comparison.skipped if name != "saturated"]:
            sentences.append(f"That leaves out {_and(absent)}, for which there is no fit.")
    paragraphs = [" ".join(sentences)] * bool(sentences)
    if stuck := [name for name, score in scores.items() if not score.fit.converged]:
        paragraphs.append(f"Not converged, so the true G² may be lower: {_and(stuck)}.")
    return paragraphs


def _on_held_out(analysis: Analysis) -> str:
    """One model beats another if the 95% interval of their difference leaves out zero."""
    contrasts = analysis.comparison.contrasts
    quantum = list(dict.fromkeys(c.quantum for c in contrasts))
    classical = list(dict.fromkeys(c.classical for c in contrasts))
    unbeaten = {
        q: [c.classical for c in contrasts if c.quantum == q and c.low <= _NOISE] for q in quantum
    }
    for left, but in (([], ""), (["saturated"], " but the saturated table")):
        if left != classical and (winners := [q for q in quantum if unbeaten[q] == left]):
            verdict = f"every classical rival tried{but} is beaten by {_and(winners)}"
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
