"""Simulated surveys: do the tests hold their level, and the intervals their coverage?

    python -m validation.survey_simulations [level] [coverage] [qq] [files] [ratings] [--runs N]

Every survey has fresh parameters, and each respondent a random order. The level is 5%.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

import noe_ref as noe


@dataclass(frozen=True)
class Design:
    """People hold one attitude, and each question cuts it, with some noise, into levels."""

    questions: int
    people: int
    levels: int = 2  # over 20 makes a slider
    weighted: bool = False  # with weights that depend on the attitude, and a design effect near 1.9
    stop: float = 0  # the chance of stopping after an answer in the lower half of the scale
    skip: float = 0  # of skipping the next question, after such an answer
    refuse: float = 0  # of leaving such an answer itself blank, wherever it stands
    leave: float = 0  # of stopping after any answer
    order_known: bool = True  # of those who stop
    shift: float = 0  # of the attitude, at every question but the first

    def __str__(self):
        words = [
            {2: "yes/no"}.get(self.levels, "slider" if self.levels > 20 else f"1 to {self.levels}"),
            "weights" * self.weighted,
            f"{self.stop:.0%} stop" * bool(self.stop),
            f"{self.leave:.0%} stop at random" * bool(self.leave),
            "order then unknown" * (not self.order_known),
            f"{self.skip:.0%} skip" * bool(self.skip),
            f"{self.refuse:.0%} refuse" * bool(self.refuse),
        ]
        return f"{self.questions}, {self.people:,}: " + ", ".join(filter(None, words))

    def draw(self, rng):
        """A survey, and the true difference in the mean answer to each question."""
        n, shape = self.people, (self.people, self.questions)
        cuts = np.linspace(-1.5, 1.5, self.levels + 1)[1:-1] + rng.uniform(-1, 1, (shape[1], 1))
        orders = rng.permuted(np.tile(np.arange(shape[1]), (n, 1)), axis=1)
        # The sample is shifted by 0.5 in attitude and by 0.6 in a second trait; weights undo that.
        attitude, trait = rng.normal(np.c_[[0.5, 0.6]] * self.weighted, 1, (2, n))
        weights = np.exp(-0.5 * attitude - 0.6 * trait) if self.weighted else None
        felt = 0.8 * attitude[:, None] + rng.normal(0, 0.6, shape)
        felt[:, 1:] += self.shift
        answers = (felt[..., None] > cuts[orders]).sum(axis=-1)
        asked, answers, cut_short = self.thinned(orders, answers, rng)
        scale = noe.Scale.slider if self.levels > 20 else noe.Scale.rating
        scales = None if self.levels == 2 else [scale(range(self.levels))] * shape[1]
        tasks = noe.Tasks.from_answers(
            asked, answers, scales=scales, weights=weights, cut_short=cut_short
        )
        return tasks, (ndtr(self.shift - cuts) - ndtr(-cuts)).sum(axis=1)

    def thinned(self, orders, answers, rng):
        """The orders and answers as they are recorded, and who was cut short."""
        is_low, (refuses, stops, skips) = 2 * answers < self.levels, rng.random((3, *orders.shape))
        blank, gone = is_low & (refuses < self.refuse), np.zeros(orders.shape, bool)
        for k in range(1, self.questions):
            said_low = is_low[:, k - 1] & ~blank[:, k - 1]
            gone[:, k] = gone[:, k - 1] | (stops[:, k] < self.leave + said_low * self.stop)
            blank[:, k] |= gone[:, k] | (said_low & (skips[:, k] < self.skip))
        answers = np.where(blank, noe.UNANSWERED, answers)
        if self.order_known:
            return orders, answers, None
        return np.where(gone, noe.NOT_ASKED, orders), answers, gone[:, -1]


DESIGNS = [
    Design(2, 30),
    Design(2, 900),
    Design(3, 100),
    Design(3, 3000),
    Design(8, 300),
    Design(2, 60, levels=7),
    Design(2, 1000, levels=11),
    Design(4, 200, levels=7),
    Design(12, 400, levels=5),
    Design(2, 400, levels=101),
    Design(2, 40, weighted=True),
    Design(2, 100, weighted=True),
    Design(2, 100, levels=7, weighted=True),
    Design(2, 1500, weighted=True),
    Design(2, 1000, levels=7, weighted=True),
    Design(6, 600, weighted=True),
    Design(2, 100, stop=0.4),
    Design(2, 4000, stop=0.4),
    Design(2, 4000, stop=0.4, order_known=False),
    Design(3, 3000, stop=0.3, skip=0.2),
    Design(2, 2000, levels=7, weighted=True, stop=0.4),
    Design(10, 1000, stop=0.15),
    Design(20, 500, stop=0.1, order_known=False),
    Design(2, 4000, refuse=0.3),
    Design(3, 2000, refuse=0.2),
]


def share(hits):
    return f"{np.mean(hits):.1%}" if len(hits) else "-"


def level(rng, runs):
    """False alarms when opinions are fixed. The last column drops those who did not finish.

    With eight questions or more, a row has half as many surveys.
    """
    yield "Questions, people", "Order matters", "Whole table", "Any shift", "QQ fails", "Finishers"
    for design in DESIGNS:
        alarms, naive = [], []
        for _ in range(runs // (1 + (design.questions >= 8))):
            tasks = design.draw(rng)[0]
            found = noe.analyse(tasks, [], rng=rng)
            shift = min((effect.adjusted_pvalue for effect in found.effects), default=1)
            alarms.append([found.order_pvalue, found.order_effect.pvalue, shift, found.qq.pvalue])
            if design.stop and design.questions <= 3:
                finishers = tasks.responses.counts * (tasks.responses.answers.min(axis=1) >= 0)
                naive.append(noe.order_effect_test(tasks.recounted(finishers), resamples=0).pvalue)
        order, whole, shifts, swaps = np.transpose(alarms)
        columns = order, whole, shifts, swaps if design.levels == 2 else [], naive
        yield str(design), *map(share, (np.less_equal(p, 0.05) for p in columns))


def coverage(rng, runs):
    """How often the 95% interval holds the true shift, when every later answer is pushed up."""
    yield "Questions, people", "Coverage"
    for design in DESIGNS:
        if not design.refuse:  # the share among all people cannot then be known
            hits = []
            for _ in range(10 * runs // design.questions):
                tasks, truth = replace(design, shift=0.3).draw(rng)
                for effect in noe.effect_sizes(tasks):
                    low, high = effect.interval
                    hits.append(low <= truth[tasks.questions.index(effect.question)] <= high)
            yield str(design), share(hits)


def qq(rng, runs):
    """False alarms on answers that a projective model made, in four dimensions or in two."""
    yield "Questions, people", "QQ fails, d = 4", "Grand reciprocity fails, d = 2"
    for design in Design(2, 60), Design(2, 2000), Design(2, 2000, stop=0.4), Design(4, 2000):
        alarms, n = [], design.people
        for _ in range(runs):
            orders, surveys = rng.permuted(np.tile(np.arange(design.questions), (n, 1)), axis=1), []
            for model in (noe.ProjectiveModel(design.questions, dim) for dim in (4, 2)):
                answers = model.sample(model.init(rng), orders, n, rng).astype(int)
                surveys.append(noe.Tasks.from_answers(*design.thinned(orders, answers, rng)[:2]))
            swap = min((test.adjusted_pvalue for test in noe.qq_tests(surveys[0])), default=1)
            alarms.append([swap, noe.reciprocity_test(surveys[1], rng=rng).pvalue])
        yield str(design), *map(share, np.transpose(alarms) <= 0.05)


def exported(tasks):
    """A row for each respondent, with 1 for yes, 2 for no, and a blank for no answer."""
    order, answers, counts = tasks.responses
    orders, names = tasks.orders[order].repeat(counts, axis=0), np.array(tasks.questions)
    said = np.where(answers < 0, np.nan, 2 - answers).repeat(counts, axis=0)
    frame = pd.DataFrame(np.take_along_axis(said, np.argsort(orders), axis=1), columns=names)
    return frame.assign(order=list(map(">".join, names[orders])))


def files(rng, runs):
    """How often "Order matters" is concluded from files that hide who stopped.

    A row has a quarter as many surveys. In brackets: how often the p-value is 0.05 or less.
    """
    yield "Questions, people", "Shift", "Order only for finishers", "99 for a break-off"
    designs = Design(2, 100, stop=0.2), Design(2, 2000, stop=0.02), Design(3, 2000, stop=0.3)
    losses = {"stop": 0.02}, {"stop": 0.2}, {"leave": 0.05}, {"leave": 0.2}
    shifted = (Design(2, 2000, shift=0.3, **loss) for loss in losses)
    for design in *designs, Design(2, 2000, leave=0.2), *shifted:
        alarms = []
        for _ in range(runs // 4):
            frame = exported(design.draw(rng)[0])
            unordered = frame.assign(order=frame.order.where(frame.notna().all(axis=1)))
            surveys = (noe.read_survey(x, yes=1, no=2) for x in (unordered, frame.fillna(99)))
            found = [noe.analyse(tasks, [], rng=rng) for tasks in surveys]
            alarms.append([(x.order_matters, x.order_pvalue <= 0.05) for x in found])
        cells = (f"{share(said)} ({share(low)})" for said, low in np.transpose(alarms, (1, 2, 0)))
        yield str(design), f"{design.shift:g}", *cells


def ratings(rng, runs):
    """Two ratings or sliders with no order effect, and then with a shift of the later answers."""
    yield "People in each order", "Order matters", "Coverage", "Order matters, true effect"
    for sizes in (30, 270), (100, 900), (150, 150), (1000, 1000), (3000, 3000):
        is_slider, n = min(sizes) >= 1000, sum(sizes)
        scale = noe.Scale.slider(range(101)) if is_slider else noe.Scale.rating(range(5))
        orders, rows = np.repeat([[0, 1], [1, 0]], sizes, axis=0), []
        for _ in range(runs):
            felt = 0.8**0.5 * rng.normal(size=(n, 1)) + 0.2**0.5 * rng.normal(size=(n, 2))
            draws, found = rng.random(n), []
            for x in felt, felt - [0, 0.1 if is_slider else 0.5]:
                answers = np.digitize(ndtr(x), [0.02, 0.04, 0.08, 0.2])
                if is_slider:
                    answers = np.rint(50 + 20 * x).clip(0, 100).astype(int)
                    answers[draws < expit(2 - answers[:, 0] / 10), 1] = noe.UNANSWERED
                tasks = noe.Tasks.from_answers(orders, answers, scales=[scale] * 2)
                found.append(noe.analyse(tasks, [], rng=rng))
            covers = np.mean([x.interval[0] <= 0 <= x.interval[1] for x in found[0].effects])
            rows.append([found[0].order_matters, covers, found[1].order_matters])
        kind = "slider, low answers stop" if is_slider else "1 to 5, skewed"
        yield f"{sizes[0]:,} + {sizes[1]:,}: {kind}", *map(share, np.transpose(rows))


def main():
    studies = {study.__name__: study for study in (level, coverage, qq, files, ratings)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of: {', '.join(studies)}")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=200)
    args = parser.parse_args()
    for name in args.studies or studies:
        print(f"\n{studies[name].__doc__}\n")
        for k, row in enumerate(studies[name](np.random.default_rng(args.seed), args.runs)):
            print(f"| {' | '.join(row)} |" + f"\n{'|---' * len(row)}|" * (k == 0), flush=True)


if __name__ == "__main__":
    main()
