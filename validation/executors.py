"""The same numbers from any Executor: threads, processes and a local Dask cluster.

    python -m validation.executors [NAME ...] [--trials N] [--epochs N]

Each experiment runs once with no executor and once on each, and the stored bytes are compared.
The exit status is 1 if any differ.
"""

import argparse
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

from dask.distributed import Client

from noe_ref.experiments import FIGURES, STUDIES, markdown, run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=[*FIGURES, *STUDIES])
    parser.add_argument("--trials", type=int, default=2)
    parser.add_argument("--epochs", type=int, default=10)
    settings = vars(parser.parse_args())
    names = settings.pop("names")
    with (
        ThreadPoolExecutor(2) as threads,
        ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes,
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as dask,
    ):
        executors = {"Threads": threads, "Processes": processes, "Dask": dask.get_executor()}
        rows = []
        for name in names:
            alone = run(name, **settings).encode()
            same = [run(name, **settings, executor=x).encode() == alone for x in executors.values()]
            rows.append([name, *("identical" if each else "DIFFERENT" for each in same)])
    print(markdown([["Experiment", *executors], *rows]))
    return int(any("DIFFERENT" in row for row in rows))


if __name__ == "__main__":
    sys.exit(main())
