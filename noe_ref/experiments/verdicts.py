"""Claims, and verdicts computed from the trials: by 95% intervals of Student's t."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from noe_ref.core.autodiff import Array

Verdict: TypeAlias = Literal["holds", "fails", "unclear"]


class Finding(NamedTuple):
    """A claim, what was measured, and the verdict that follows."""

    claim: str
    measured: str
    verdict: Verdict


def margin(samples: Array) -> Array:
    """Half the width of the 95% interval of the mean over trials: t · s / sqrt(n).

    One trial has no interval, and gives infinity.

    >>> round(float(margin(np.array([0.0, 2.0]))), 2)
    12.71
    """
    from scipy.special import stdtrit

    n = len(samples)
    if n < 2:
        return np.full(samples.shape[1:], np.inf)
    return stdtrit(n - 1, 0.975) * samples.std(axis=0, ddof=1) / np.sqrt(n)


def positive(*quantities: Array) -> Verdict:
    """Whether every mean over trials (the first axis) is above 0.

    It holds if every interval lies above 0, and fails if one lies wholly at or below 0.

    >>> positive(np.array([1.0, 1.1, 0.9])), positive(np.array([1.0, -1.1, 0.9]))
    ('holds', 'unclear')
    """
    ends = [(x.mean(axis=0) - margin(x), x.mean(axis=0) + margin(x)) for x in quantities]
    if any((high <= 0).any() for _, high in ends):
        return "fails"
    return "holds" if all((low > 0).all() for low, _ in ends) else "unclear"


def no_trend(samples: Array) -> Verdict:
    """For a claim that no effect can be seen: it holds while the interval covers 0."""
    return "unclear" if len(samples) < 2 else fact(abs(samples.mean()) <= margin(samples))


def fact(true: object) -> Verdict:
    """For a claim about the trials themselves, which needs no interval."""
    return "holds" if true else "fails"


def slope(x: Iterable[float], y: Array) -> Array:
    """Each trial's least-squares slope of y (trials, n) against x (n)."""
    centred = np.array(list(x)) - np.mean(list(x))
    return y @ centred / (centred @ centred)


def estimate(samples: Array) -> str:
    """The mean over trials ± `margin`, to the second digit of the margin.

    >>> estimate(np.array([0.0301, 0.0352, 0.0333]))
    '0.0329 ± 0.0064'
    """
    mean, error = samples.mean(), float(margin(samples))
    if not 1e-9 * abs(mean) < error < np.inf:
        return f"{mean:.3g}"
    if max(abs(mean), error) < 1e-4:
        return f"{mean:.1e} ± {error:.1e}"
    digits = min(max(1 - int(np.floor(np.log10(error))), 0), 6)
    return f"{mean:.{digits}f} ± {error:.{digits}f}"


def lower(claim: str, ours: Array, theirs: Array, factor: float = 1) -> Finding:
    """The claim that our loss is lower than theirs, by more than `factor`, trial for trial.

    >>> lower("We win", np.array([1.0, 2.0]), np.array([3.0, 4.1]))[1:]
    ('test loss 1.5 against 3.55; lead 2.05 ± 0.64, ahead in 2 of 2 trials', 'holds')
    """
    losses = " against ".join(f"{round(x.mean(), 20):.3g}" for x in (ours, theirs))
    ahead = f"ahead in {(ours < theirs).sum()} of {len(ours)} trials"
    lead = (
        f"lead {estimate(theirs - ours)}"
        if factor == 1
        else f"{theirs.mean() / ours.mean():,.1f}× below"
    )
    return Finding(claim, f"test loss {losses}; {lead}, {ahead}", positive(theirs - factor * ours))


def means(samples: Array, spec: str = ".2g") -> str:
    """The mean over trials of each column of (trials, n), as a list."""
    return ", ".join(f"{x:{spec}}" for x in samples.mean(axis=0))
