"""Simulated surveys: does `compare` claim false wins, or miss true ones? Do its intervals cover?

`python -m validation.model_comparison [classical] [quantum] [coverage] [--runs N] [--seed S]`

Every survey has fresh parameters. The classical people are written here as stories, and share no
code with the models that are fitted to them.
"""

import argparse
from collections import Counter

import numpy as np
from scipy.special import expit
from scipy.stats import beta

import noe_ref as noe

DESIGNS = [
    (2, 900),
    (3, 2000),
    (4, 3000),
    (5, 600),
    (10, 1000),
    (20, 500),
]  # questions, respondents


def shuffled(questions, n, rng):
    """A random order for each respondent."""
    return rng.permuted(np.tile(np.arange(questions), (n, 1)), axis=1)


def there_and_back(questions, n, rng):
    """A random order, in which the first question is asked again in third place."""
    orders = shuffled(questions, n, rng)
    return np.insert(orders, 2, orders[:, 0], axis=1)


# Each story gives everybody's yes/no opinion on every question.


def two_camps(questions, n, rng):
    return rng.random((n, questions)) < rng.beta(1, 1, (2, questions))[rng.integers(2, size=n)]


def one_attitude(questions, n, rng):
    slope, level = rng.uniform(0.5, 3, questions), rng.normal(size=questions)
    return rng.random((n, questions)) < expit(slope * rng.normal(size=(n, 1)) + level)


def a_ladder(questions, n, rng):
    """Yes to everything up to one's own rung, and no above it."""
    return rng.random((n, 1)) > rng.uniform(0.1, 0.9, questions)


def three_attitudes(questions, n, rng):
    traits = rng.normal(size=(n, 3)) @ rng.normal(size=(3, questions))
    return traits + rng.normal(size=(n, questions)) > rng.normal(size=questions)


def coins(questions, n, rng):
    return rng.random((n, questions)) < 0.5


def reported(story, design=shuffled, slips=0.0, repeats=0.0):
    """People who report the opinions of a story, but for slips and for repeating themselves."""

    def survey(questions, n, rng):
        orders = design(questions, n, rng)
        answers = np.take_along_axis(story(questions, n, rng), orders, axis=1)
        answers ^= rng.random(answers.shape) < slips
        habit = rng.beta(2, 2, n) * 2 * repeats  # it differs from person to person
        for k in range(1, answers.shape[1]):
            answers[:, k] = np.where(rng.random(n) < habit, answers[:, k - 1], answers[:, k])
        return noe.Tasks.from_answers(orders, answers)

    return survey


def a_drifting_mood(questions, n, rng):
    """A continuous mood, which wanders and which each answer pulls along."""
    orders, mood = shuffled(questions, n, rng), rng.normal(size=n)
    slope, level, answers = rng.uniform(1, 2.5, questions), rng.normal(size=questions), []
    for asked in orders.T:
        answers.append(rng.random(n) < expit(slope[asked] * mood + level[asked]))
        mood = 0.8 * mood + 0.5 * rng.normal(size=n) + 0.4 * (answers[-1] - 0.5)
    return noe.Tasks.from_answers(orders, np.transpose(answers))


def a_contrast(questions, n, rng):
    """One attitude, and each answer pushes the next the other way."""
    orders, attitude, level = (
        shuffled(questions, n, rng),
        rng.normal(size=n),
        rng.normal(size=questions),
    )
    answers = []
    for asked in orders.T:
        push = 1 - 2 * answers[-1] if answers else 0
        answers.append(rng.random(n) < expit(attitude + 0.6 * level[asked] + push))
    return noe.Tasks.from_answers(orders, np.transpose(answers))


def weighted_ratings(questions, n, rng):
    """One attitude on four-point scales, with survey weights, and people who stop early."""
    orders, attitude = shuffled(questions, n, rng), rng.normal(size=(n, 1))
    felt = attitude * rng.uniform(0.5, 2, questions) + rng.normal(size=(n, questions))
    answers = np.take_along_axis(np.digitize(felt, [-1, 0, 1]), orders, axis=1)
    stops = np.logical_or.accumulate((answers == 0) & (rng.random(answers.shape) < 0.2), axis=1)
    answers[:, 1:][stops[:, :-1]] = noe.UNANSWERED
    weights = np.exp(0.3 * attitude[:, 0] + 0.5 * rng.normal(size=n))
    scales = [noe.Scale.rating(range(4))] * questions
    return noe.Tasks.from_answers(orders, answers, scales=scales, weights=weights)


CLASSICAL = {
    "Two camps": reported(two_camps),
    "One continuous attitude": reported(one_attitude),
    "Fixed opinions on a ladder": reported(a_ladder),
    "Three attitudes": reported(three_attitudes),
    "Tossed coins": reported(coins),
    "A, B, A with one slip in 1,000": reported(one_attitude, there_and_back, slips=0.001),
    "A, B, A with one slip in 20": reported(three_attitudes, there_and_back, slips=0.05),
    "One attitude, and a habit of repeating": reported(one_attitude, repeats=0.25),
    "A drifting mood": a_drifting_mood,
    "One attitude, and a contrast with the last answer": a_contrast,
    "Weighted ratings with dropout": weighted_ratings,
}


def drawn_from(model, params, n, rng):
    orders = shuffled(model.n_questions, n, rng)
    return noe.Tasks.from_answers(orders, model.sample(params, orders, n, rng))


def _wins(sources, designs, rng, runs):
    yield "People", *(f"{questions} questions, {n:,} people" for questions, n in designs)
    tally = Counter()
    for name, survey in sources.items():
        cells = []
        for design, own in zip(designs, rng.spawn(len(designs)), strict=True):
            found = [noe.compare(survey(*design, own), resamples=0, rng=own) for _ in range(runs)]
            wins = sum(bool(x.verdict.winners) for x in found)
            tally.update(wins=wins, obstacles=sum(bool(x.verdict.obstacles) for x in found))
            cells.append(f"{wins} of {runs}")
        yield name, *cells
    wins, total = tally["wins"], len(sources) * len(designs) * runs
    most = beta.ppf(0.95, wins + 1, total - wins) if wins < total else 1
    print(f"\n{wins} of {total} (at most {most:.1%}, with 95% confidence).", end=" ")
    print(f"In {tally['obstacles']}, a rival was missing or had not converged.")


def classical(rng, runs=2):
    """False wins: how often a quantum model is said to win on classical data."""
    return _wins(CLASSICAL, DESIGNS, rng, runs)


def quantum(rng, runs=2):
    """True wins: how often a quantum model is said to win on data from one."""

    def source(kind, *numbers):
        def survey(questions, n, rng):
            model = kind(questions, *numbers)
            return drawn_from(model, model.init(rng), n, rng)

        return survey

    sources = {
        "`paper`": source(noe.PaperModel),
        "`projective:4`": source(noe.ProjectiveModel, 4),
        "`instrument:2`": source(noe.InstrumentModel, 2),
    }
    return _wins(sources, DESIGNS, rng, runs)


def coverage(rng, runs=250):
    """How often a 95% bootstrap interval holds the true value."""
    yield "Interval", "Questions, people", "Coverage"
    for model, n, is_weighted in [
        (noe.RepetitionModel(3), 300, False),
        (noe.RepetitionModel(3), 600, True),
        (noe.PaperModel(3), 2000, False),
    ]:
        repeats, hits = isinstance(model, noe.RepetitionModel), []
        statistic = model.rate if repeats else lambda p, model=model: noe.flip_rate(model, p)
        for params in model.init(rng, runs):
            if repeats:
                params[-1] = 2 * np.arcsin(np.sqrt(1 / 3))
            orders = shuffled(model.n_questions, n, rng)
            weights = rng.lognormal(0, 0.7, n) if is_weighted else None
            answers = model.sample(params, orders, n, rng)
            tasks = noe.Tasks.from_answers(orders, answers, weights=weights)
            _, low, high = noe.bootstrap(noe.fit(model, tasks, rng), tasks, statistic, rng=rng)
            hits.append(low <= statistic(params) <= high)
        name, rate = "r = 1/3" if repeats else "The flip rate of `paper`", np.mean(hits)
        share = f"{rate:.1%} ± {np.sqrt(rate * (1 - rate) / runs):.1%}"
        yield name + ", weighted" * is_weighted, f"{model.n_questions}, {n:,}", share


def main():
    studies = {study.__name__: study for study in (classical, quantum, coverage)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of: {', '.join(studies)}")
    parser.add_argument("--runs", type=int, help="surveys for each entry of a table")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.studies or studies:
        print(f"\n{studies[name].__doc__}\n")
        rows = studies[name](np.random.default_rng(args.seed), *filter(None, [args.runs]))
        for k, row in enumerate(rows):
            print(f"| {' | '.join(row)} |" + f"\n{'|---' * len(row)}|" * (k == 0), flush=True)


if __name__ == "__main__":
    main()
