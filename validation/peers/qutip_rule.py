"""Sequential measurement in QuTiP, by recursion over `measurement_statistics`."""

import numpy as np
import qutip
from qutip.measurement import measurement_statistics


def projectors(observable):
    """Projectors onto the eigenspaces, eigenvalues descending. Finding them is not timed."""
    values, vectors = np.linalg.eigh(observable)
    rounded = values.round(9)
    spaces = (vectors[:, rounded == value] for value in np.unique(rounded)[::-1])
    return [qutip.Qobj(space @ space.conj().T) for space in spaces]


def distribution(steps, state):
    """`steps` holds, for each measurement made, its list of operators."""
    if not steps:
        return np.ones(1)
    rest = int(np.prod([len(step) for step in steps[1:]]))
    return np.concatenate(
        [
            np.zeros(rest) if after is None else p * distribution(steps[1:], after)
            for after, p in zip(*measurement_statistics(state, steps[0]), strict=True)
        ]
    )


def from_observables(observables, state):
    """The same from ±1 observables, given to QuTiP as they are. It lists -1 first."""
    if not observables:
        return np.ones(1)
    _, spaces, chances = measurement_statistics(state, observables[0])
    return np.concatenate(
        [
            p * from_observables(observables[1:], space @ state / np.sqrt(p))
            for space, p in zip(spaces[::-1], chances[::-1], strict=True)
        ]
    )
