"""Runs the named groups, or all of them, and prints a Markdown table for each."""

import argparse
import importlib
import pkgutil
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

from validation import benchmark
from validation.benchmark import Job


def timed(function: Callable[[], Any], warm_up: bool) -> tuple[Any, float]:
    """The result, and the seconds a call takes: the best of up to seven batches."""

    def batch(calls: int) -> tuple[Any, float]:
        start = time.perf_counter()
        for _ in range(calls):
            result = function()
        return result, (time.perf_counter() - start) / calls

    result, best = batch(1)
    if warm_up:
        _, best = batch(1)
        calls = max(int(0.02 / best), 1)
        best = min([best, *(batch(calls)[1] for _ in range(min(int(1.5 / best), 7)))])
    return result, best


def peak_bytes(function: Callable[[], Any]) -> int:
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{figure(seconds * scale)} {unit}"


def figure(x: float) -> str:
    return f"{x:,.0f}" if x >= 10 else f"{x:.1f}" if x >= 1 else f"{x:.2f}"


def row(job: Job) -> list[str]:
    result, ours = timed(job.ours, job.warm_up)
    ours /= job.per
    beside, ratio, goals = "", "", []
    if job.peers:
        times = {}
        for name, peer in job.peers.items():
            answer, times[name] = timed(peer, job.warm_up)
            if job.atol is not None:
                np.testing.assert_allclose(
                    answer, result, rtol=0, atol=job.atol, equal_nan=False, err_msg=name
                )
        name, fastest = min(times.items(), key=lambda item: item[1])
        beside, ratio = f"{name}, {duration(fastest)}", f"{figure(fastest / ours)}× as fast"
        goals.append((f"{job.goal:,g}×", fastest / ours >= job.goal))
    elif job.floor is not None:
        _, floor = timed(job.floor, job.warm_up)
        beside, ratio = f"floor, {duration(floor)}", f"{figure(ours / floor)}× its time"
        if job.floor_goal is not None:
            goals.append((f"≤ {job.floor_goal:g}×", ours / floor <= job.floor_goal))
    if job.seconds is not None:
        goals.append((f"≤ {job.seconds:g} s", ours <= job.seconds))
    if job.needs_bytes is not None:
        memory = peak_bytes(job.ours) / job.needs_bytes
        goals.append((f"memory {figure(memory)}× ≤ 3×", memory <= 3))
    verdicts = "; ".join(goal if met else f"**{goal}: missed**" for goal, met in goals)
    return [job.name, duration(ours), beside, ratio, verdicts]


def main() -> None:
    modules = pkgutil.iter_modules(benchmark.__path__)
    known = [module.name for module in modules if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of: {', '.join(known)}")
    parser.add_argument("--only", default="", help="run the jobs whose names hold this text")
    args = parser.parse_args()
    if unknown := set(args.groups) - set(known):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    for group in args.groups or known:
        module = importlib.import_module(f"validation.benchmark.{group}")
        print(f"\n### {group}\n\n{module.__doc__.strip()}\n")
        print("| Job | noe_ref | Beside | Ratio | Goal |\n|---|--:|---|--:|---|")
        for job in module.jobs():
            if args.only in job.name:
                print(f"| {' | '.join(row(job))} |", flush=True)


if __name__ == "__main__":
    main()
