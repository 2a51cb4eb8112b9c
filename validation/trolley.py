"""Real people: fit five orders of the trolley problems, and predict the sixth.

    python -m validation.trolley PATH

PATH is a table that `read_survey` reads, such as the US counts of Awad et al. (2020): the columns
order, switch, loop, footbridge and count. Each entry is G² on the order that was left out. The
true distribution would score about 7 an order, which is the number of degrees of freedom.
"""

import argparse

import numpy as np

import noe_ref as noe
from noe_ref.experiments import markdown
from noe_ref.experiments.studies.optimising import build
from noe_ref.learning.objective import objective
from noe_ref.survey.reading import read_survey

MODELS = [
    "paper",
    "projective, d = 4",
    "projective, d = 8",
    "instrument, d = 2",
    "instrument, d = 4",
    "order-free",
    "repetition",
    "Markov",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--restarts", type=int, default=16)
    args = parser.parse_args()
    tasks = read_survey(args.path)
    every = np.arange(len(tasks))
    orders = [" ".join(tasks.questions[q][0].upper() for q in order) for order in tasks.orders]
    rows = [["Model", *orders, "Sum", "Mean G² in training", "Converged"]]
    for name in MODELS:
        model = build(name, tasks.n_questions)
        fits = [
            noe.fit(model, tasks.select(np.delete(every, k)), args.seed, restarts=args.restarts)
            for k in every
        ]
        unseen = [
            objective(model, tasks.select([k]))(fits[k].params) * tasks.totals[k] for k in every
        ]
        numbers = *unseen, sum(unseen), np.mean([each.deviance for each in fits])
        converged = sum(each.converged for each in fits)
        rows.append([name, *(f"{x:.0f}" for x in numbers), f"{converged} of {len(fits)}"])
    print(tasks, markdown(rows), sep="\n\n")


if __name__ == "__main__":
    main()
