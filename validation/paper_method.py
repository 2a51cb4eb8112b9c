"""The library against the paper's own method: `python -m validation.paper_method`.

That method is PennyLane's `default.mixed`, with phase damping and an ancilla for each answer.
"""

import numpy as np

import noe_ref as noe
from validation.peers.paper_circuit import pennylane_circuit
from validation.verdicts import conclude


def errors():
    rng = np.random.default_rng(0)
    for n in (2, 3, 4):
        model, theirs = noe.PaperModel(n), pennylane_circuit("default.mixed", n, n, damping=True)
        differences = []
        for order in noe.all_orders(n):
            params = model.init(rng)
            ours = (
                model.distribution(params, order),
                noe.distribution(model.observables(params), order),
            )
            differences.append(np.array(ours) - theirs(params[order]))
        yield f"N = {n}, every order, both forms", np.abs(differences).max(), 1e-13


if __name__ == "__main__":
    conclude(errors())
