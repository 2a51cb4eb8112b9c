"""`fit` at a hundred questions recovers the model: `python -m validation.large_fit`.

2,500 respondents, each with an order of their own, answer as a hidden paper model would. The fit is
scored on 1,000 others, by its share of the true model's gain in log-likelihood over coin flips.
"""

import numpy as np

import noe_ref as noe
from validation.verdicts import conclude


def shortfall(seed):
    model, rng = noe.PaperModel(100), np.random.default_rng(seed)
    truth, orders = model.init(rng), noe.random_orders(100, 3500, rng)
    answers = model.sample(truth, orders, 3500, rng)
    best = noe.fit(model, noe.Tasks.from_answers(orders[:2500], answers[:2500]), rng)
    fitted, true = (
        model.log_probability(params, orders[2500:], answers[2500:]).mean() + 100 * np.log(2)
        for params in (best.params, truth)
    )
    return 1 - fitted / true


if __name__ == "__main__":
    conclude((f"Share of the gain missed, seed {k}", shortfall(k), 0.05) for k in range(10))
