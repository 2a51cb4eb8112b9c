"""Real surveys against their known values: `python -m validation.survey_data FOLDER`.

The folder holds two_question_studies.csv (Wang, Solloway, Shiffrin and Busemeyer, 2014),
trolley_us.csv (Awad et al., 2020) and qualtrics_junk_fees.csv (Twin-2K-500 Mega-Study).
Times are CPU seconds. The exit status is 1 if a target is missed.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from scipy.stats import chi2_contingency

import noe_ref as noe
from noe_ref.plots.survey import html_report

HEARD = {"Hotel": 4, "Car": 37, "Ticket": 89, "Food": 106, "Apart": 120}


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def qq_bound(tasks):
    """The least G² under the QQ equality: that of "same or different" against the order."""
    differ = tasks.counts[:, 1:3].sum(axis=1)
    table = [differ, tasks.totals - differ]
    return chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic


def studies(folder, seed):
    path = folder / "two_question_studies.csv"
    tables = [noe.read_survey(path, where={"study": k}) for k in range(1, 73)]
    bounds = np.array([qq_bound(tasks) for tasks in tables])

    def deviances(model):
        return np.array([noe.fit(model, tasks, seed).deviance for tasks in tables])

    for model, target in ((noe.ProjectiveModel(2, 4), 75.915), (noe.PaperModel(2), 489.5)):
        found, seconds = timed(deviances, model)
        result = f"G² {found.sum():.2f}, {np.sum(found - bounds < 0.005)} at the QQ bound"
        yield f"72 studies, {model}", result, seconds, found.sum() <= target and seconds < 60


def trolley(folder, seed):
    tasks = noe.read_survey(folder / "trolley_us.csv")
    test, seconds = timed(noe.order_effect_test, tasks)
    failed = sum(swap.adjusted_pvalue < 0.05 for swap in noe.qq_tests(tasks))
    result = f"G² {test.statistic:.1f} on {test.df} df; QQ fails at {failed} swaps"
    met = (round(test.statistic, 1), test.df, failed) == (311.2, 35, 6)
    yield "Trolley, tests", result, seconds, met
    targets = {
        noe.PaperModel(3): 1933.5,
        noe.ProjectiveModel(3, 8): 173,
        noe.InstrumentModel(3, 4): 5,
    }
    for model, target in targets.items():
        best, seconds = timed(noe.fit, model, tasks, seed)
        met = best.deviance <= target and seconds < 20
        yield f"Trolley, {model}", f"G² {best.deviance:.2f}", seconds, met


def qualtrics(folder, seed):
    positions = {f"{name}.Heard": f"FL_143_DO_FL_{block}" for name, block in HEARD.items()}
    tasks = noe.read_survey(folder / "qualtrics_junk_fees.csv", positions=positions)
    analysis, seconds = timed(lambda: noe.analyse(tasks, rng=seed))
    yes = analysis.yes_by_position()[0].sum(axis=1).tolist()
    found = int(tasks.totals.sum()), len(tasks), yes
    met = found == (400, 112, [171, 95, 278, 179, 197]) and "<img" in html_report(analysis)
    result = "{} people, {} orders, yes counts {}; ".format(*found) + analysis.conclusion()[0]
    yield "Qualtrics export, whole analysis", result, seconds, met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args, missed = parser.parse_args(), False
    print("| Data | Result | Seconds | Target |\n|---|---|--:|---|")
    for check in (studies, trolley, qualtrics):
        for name, result, seconds, met in check(args.folder, args.seed):
            print(
                f"| {name} | {result} | {seconds:.1f} | {'met' if met else 'MISSED'} |", flush=True
            )
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
