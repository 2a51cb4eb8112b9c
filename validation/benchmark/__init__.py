"""Speed and memory beside the peers, as ratios from one run: `python -m validation.benchmark`.

A group is a module of this package with a generator `jobs()`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Job:
    """One piece of work, as we do it and as others do.

    Each of `peers` must give our result within `atol`, unless that is None. Where no peer does the
    job, `floor` is the bare work that it cannot do without, such as its matrix products.
    """

    name: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]] = field(default_factory=dict)
    goal: float = 2  # times faster than the fastest peer
    atol: float | None = 1e-10
    floor: Callable[[], Any] | None = None
    floor_goal: float | None = None  # at most this many times the floor's time
    seconds: float | None = None  # a goal in absolute time
    needs_bytes: int | None = None  # the arrays that the job needs; peak memory is set against it
    warm_up: bool = True  # False counts compilation, and times a single call
    per: int = 1  # our call does this many of the units that a peer's call does one of
