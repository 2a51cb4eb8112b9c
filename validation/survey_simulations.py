"""Simulated surveys: do the tests hold their level, the intervals their coverage, and is the
generating model recovered? `python -m validation.survey_simulations [level] [coverage] [recovery]`

Every survey has fresh parameters unless its row names them, and each respondent a random order.
"""

import argparse
from collections import Counter

import numpy as np

import noe_ref as noe
from noe_ref.models.quantum import QuantumModel

DESIGNS = [(2, 30), (2, 900), (3, 100), (3, 3000), (5, 400), (8, 500)]  # questions, respondents


def survey(model, params, n, rng):
    orders = rng.permuted(np.tile(np.arange(model.n_questions), (n, 1)), axis=1)
    return noe.Tasks.from_answers(orders, model.sample(params, orders, n, rng))


def share(hits):
    rate = np.mean(hits)
    return f"{rate:.1%} ± {np.sqrt(rate * (1 - rate) / len(hits)):.1%}"


def level(rng, runs=400):
    """False alarms at 5%: order effects under order-free opinions, and QQ under projectors."""
    yield (
        "Questions, people",
        "Order effect",
        "The same by χ²",
        "Order, as concluded",
        "Any QQ swap",
    )
    for questions, n in DESIGNS:
        free, projective, alarms = (
            noe.OrderFreeModel(questions),
            noe.ProjectiveModel(questions, 4),
            [],
        )
        for _ in range(runs):
            tasks = survey(free, free.init(rng), n, rng)
            result = noe.analyse(tasks, [], rng=rng)
            swaps = noe.qq_tests(survey(projective, projective.init(rng), n, rng))
            asymptotic = noe.order_effect_test(tasks, resamples=0).pvalue
            qq = min((swap.adjusted_pvalue for swap in swaps), default=1)
            alarms.append([result.order_effect.pvalue, asymptotic, result.order_pvalue, qq])
        yield f"{questions}, {n}", *map(share, np.transpose(alarms) <= 0.05)


def coverage(rng, runs=200):
    """How often a 95% interval holds the true value."""
    yield "Interval", "Questions, people", "Coverage"
    model = noe.MarkovModel(2)
    for n in (40, 900):
        hits = []
        for params in model.init(rng, 15 * runs):
            differ = model.distributions(params, noe.all_orders(2))[:, 1:3].sum(axis=1)
            ((low, high),) = (swap.interval for swap in noe.qq_tests(survey(model, params, n, rng)))
            hits.append(low <= differ[0] - differ[1] <= high)
        yield "q", f"2, {n}", share(hits)
    for model, n in [
        (noe.RepetitionModel(2), 879),
        (noe.RepetitionModel(3), 300),
        (noe.PaperModel(3), 2000),
    ]:
        repeats, hits = isinstance(model, noe.RepetitionModel), []
        statistic = model.rate if repeats else lambda p, model=model: noe.flip_rate(model, p)
        for params in model.init(rng, runs):
            if repeats:
                params[-1] = 2 * np.arcsin(np.sqrt(1 / 3))
            tasks = survey(model, params, n, rng)
            _, low, high = noe.bootstrap(noe.fit(model, tasks, rng), tasks, statistic, rng=rng)
            hits.append(low <= statistic(params) <= high)
        name = "r = 1/3, bootstrap" if repeats else "the paper's model's flip rate, bootstrap"
        yield name, f"{model.n_questions}, {n}", share(hits)


def recovery(rng, runs=12):
    """Three questions, 3,000 people: how often each criterion picks the generating model."""
    yield "Generating model", "AIC", "BIC", "Held out", "A quantum model is said to win"
    models = {
        "order-free": noe.OrderFreeModel(3),
        "repetition": noe.RepetitionModel(3),
        "markov": noe.MarkovModel(3),
        "paper": noe.PaperModel(3),
        "projective:4": noe.ProjectiveModel(3, 4),
        "instrument:2": noe.InstrumentModel(3, 2),
    }
    for name, model in models.items():
        tally = Counter()
        for params in model.init(rng, runs):
            result = noe.analyse(survey(model, params, 3000, rng), models, resamples=0, rng=rng)
            for criterion in ("aic", "bic", "held_out"):
                values = {k: getattr(s, criterion) for k, s in result.comparison.scores.items()}
                tally[criterion] += min(values, key=values.get) == name
            tally["quantum"] += "every classical rival tried" in result.conclusion()[2]
        kind = "quantum" if isinstance(model, QuantumModel) else "classical"
        yield f"{name} ({kind})", *(f"{count} of {runs}" for count in tally.values())


def main():
    studies = {study.__name__: study for study in (level, coverage, recovery)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of: {', '.join(studies)}")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for name in args.studies or studies:
        print(f"\n{studies[name].__doc__}\n")
        for k, row in enumerate(studies[name](np.random.default_rng(args.seed))):
            print(f"| {' | '.join(row)} |" + f"\n{'|---' * len(row)}|" * (k == 0), flush=True)


if __name__ == "__main__":
    main()
