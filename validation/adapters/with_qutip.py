"""QuTiP, by recursion over `measurement_statistics`, given observables or given projectors."""

from functools import partial

import numpy as np
from qutip import Qobj
from qutip.measurement import measurement_statistics

import noe_ref as noe
from noe_ref.conformance import Backend


def by_observable(measurement, observable, state):
    """QuTiP omits impossible outcomes, so each of its eigenvalues goes to the nearest of ours."""
    for value, projector, p in zip(*measurement_statistics(state, Qobj(observable)), strict=True):
        after = projector @ state if state.isket else projector @ state @ projector
        yield abs(measurement.eigenvalues - value).argmin(), p, after.unit()


def by_projectors(measurement, observable, state):
    projectors = [Qobj(p) for p in measurement.operators[:, 0]]
    for x, (after, p) in enumerate(zip(*measurement_statistics(state, projectors), strict=True)):
        if after is not None:
            yield x, p, after


def distribution(observables, order, state, measure):
    measurements = [noe.Measurement.from_observable(q) for q in observables]
    table = np.zeros([measurements[k].n_outcomes for k in order])

    def descend(state, answers, weight):
        if len(answers) == len(order):
            table[answers] += weight
            return
        k = order[len(answers)]
        for x, p, after in measure(measurements[k], observables[k], state):
            descend(after, (*answers, x), weight * np.real(p))

    descend(Qobj(state), (), 1.0)
    return table.ravel()


# QuTiP documents that it drops probabilities below its tolerance, 1e-12 by default.
DECLARED = {"mixed": True, "hermitian": True, "precision": 1e-10}
observables = Backend(partial(distribution, measure=by_observable), **DECLARED)
projectors = Backend(partial(distribution, measure=by_projectors), **DECLARED)
