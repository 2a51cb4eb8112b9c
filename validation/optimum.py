"""Whether `fit` finds the optimum near the truth: `python -m validation.optimum [ROW ...]`.

Each survey is drawn from random parameters of a model. A descent from those very parameters gives
the reference, and a fit succeeds if its G² is at most 2 above that. The search was tuned on the
shapes of TUNED. Those of UNTUNED were written down before it was first run on them.
"""

import sys
import time

import numpy as np

import noe_ref as noe

SURVEYS = 10
#: The model, the number of orders, and the people in each.
TUNED = [
    (noe.InstrumentModel(4, 3), 15, 500),
    (noe.InstrumentModel(5, 3), 12, 1000),
    (noe.InstrumentModel(4, 4), 24, 5000),
]
UNTUNED = [
    (noe.InstrumentModel(6, 2), 8, 400),
    (noe.InstrumentModel(6, 3), 12, 600),
    (noe.InstrumentModel(5, 4), 40, 1000),
    (noe.InstrumentModel(3, 3, levels=3), 6, 3000),
    (noe.ProjectiveModel(5, 8), 20, 1000),
    (noe.LayeredModel(4, 2, 3), 12, 1000),
]
SHAPES = TUNED + UNTUNED


def outcomes(model, n_orders, people, seed):
    """Whether restarts alone succeed, whether the default does, and the seconds that each takes."""
    rng = np.random.default_rng([seed, n_orders, people])
    truth, orders = model.init(rng), noe.random_orders(model.n_questions, n_orders, rng)
    tasks = noe.Tasks(orders, model.distributions(truth, orders), scales=scales(model))
    tasks = tasks.draw(people, rng)
    reference = noe.fit(model, tasks, start=truth).deviance
    for rounds in (0, None):
        began = time.process_time()
        yield noe.fit(model, tasks, seed, anneal_rounds=rounds).deviance <= reference + 2
        yield time.process_time() - began


def scales(model):
    return [noe.Scale.rating(range(n)) for n in model.question_levels]


if __name__ == "__main__":
    print(
        "| Model | Orders × people | Tuned on | Restarts alone | Default |\n|---|--:|---|--:|--:|"
    )
    for row in map(int, sys.argv[1:] or range(len(SHAPES))):
        model, n_orders, people = SHAPES[row]
        totals = np.sum([list(outcomes(*SHAPES[row], seed)) for seed in range(SURVEYS)], axis=0)
        cells = [f"{n:.0f} of {SURVEYS}, {t / SURVEYS:.1f} s" for n, t in totals.reshape(2, 2)]
        design = f"{n_orders} × {people:,} | {'yes' if row < len(TUNED) else 'no'}"
        print(f"| `{model}` | {design} | {' | '.join(cells)} |", flush=True)
