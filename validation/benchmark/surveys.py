"""Reading, testing and comparing surveys, in which each respondent has a random order.

No library reads orders or fits these models, so most jobs stand beside a floor.
"""

import contextlib
import io
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from autograd import grad
from scipy import stats

import noe_ref as noe
from noe_ref.cli import main
from noe_ref.plots.survey import html_report
from validation.benchmark import Job
from validation.survey_simulations import Design


def respondents(n_questions, n):
    rng, model = np.random.default_rng(0), noe.RepetitionModel(n_questions)
    orders = rng.permuted(np.tile(np.arange(n_questions), (n, 1)), axis=1)
    return orders, model.sample(np.append(model.init(rng)[:-1], 0.8), orders, n, rng)


def export(folder, n_questions, n):
    orders, answers = respondents(n_questions, n)
    names, path = [f"Q{k}" for k in range(n_questions)], Path(folder, f"{n_questions}x{n}.csv")
    by_question = np.take_along_axis(answers, np.argsort(orders), axis=1)
    frame = pd.DataFrame(by_question, columns=names).replace({0: "no", 1: "yes"})
    frame["order"] = [">".join([names[k] for k in order]) for order in orders.tolist()]
    frame.to_csv(path, index=False)
    return path


def command(*words):
    with contextlib.redirect_stdout(io.StringIO()):
        assert main(["fit", *map(str, words)]) == 0


def g_test(table):
    return stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic


def shuffled_by_scipy(orders, answers, resamples):
    row = np.unique(orders, axis=0, return_inverse=True)[1].ravel()
    column = (answers << orders).sum(axis=1)
    stats.permutation_test(
        [column],
        lambda x: g_test(stats.contingency.crosstab(row, x).count),
        permutation_type="pairings",
        n_resamples=resamples,
    )


def reading(folder):
    for n_questions, n in [(2, 100), (5, 10_000), (10, 100_000), (10, 1_000_000)]:
        path = export(folder, n_questions, n)
        yield Job(
            f"read_survey, {n:,} rows of {n_questions} questions",
            partial(noe.read_survey, path),
            floor=partial(pd.read_csv, path),
            seconds=10,
            warm_up=n < 100_000,
        )
    frame = pd.read_csv(export(folder, 5, 10_000))
    floor = frame.value_counts
    yield Job(
        "read_survey, a DataFrame of 10,000 rows", partial(noe.read_survey, frame), floor=floor
    )


def other_layouts(folder):
    for n in (2000, 20_000):
        wide = pd.read_csv(export(folder, 5, n)).rename_axis("id").reset_index()
        names = [f"Q{k}" for k in range(5)]
        wide = wide.assign(**{f"at_{q}": wide.order.str.find(q) // 3 for q in names})
        long = pd.concat(wide.assign(item=q, value=wide[q], trial=wide[f"at_{q}"]) for q in names)
        trials = {
            "response": map(json.dumps, wide[names].to_dict("records")),
            "order": "[" + wide.order.str.replace("Q", "").str.replace(">", ",") + "]",
        }
        for name, frame, read in [
            ("positions", wide, partial(noe.read_survey, positions={q: f"at_{q}" for q in names})),
            ("a row an answer", long[["id", "item", "value", "trial"]], noe.read_long_survey),
            ("jsPsych", pd.DataFrame(trials), noe.read_survey),
        ]:
            frame.to_csv(path := Path(folder, f"{name} {n}.csv"), index=False)
            floor = partial(pd.read_csv, path)
            yield Job(f"reading {name}, {n:,} people", partial(read, path), floor=floor)


def testing():
    for name, tasks in [("2", noe.load("clinton-gore")), ("4", noe.d1([0.5] * 4).draw(2000, 0))]:
        yield Job(
            f"order_effect_test, a dense table of {name} questions",
            lambda tasks=tasks: noe.order_effect_test(tasks).statistic,
            {"SciPy": lambda tasks=tasks: g_test(tasks.by_question() * tasks.totals[:, None])},
            atol=1e-8,
        )
    for n in (400, 4000):
        rows = respondents(5, n)
        yield Job(
            f"order_effect_test, 499 shuffles of {n:,} people",
            partial(noe.order_effect_test, noe.Tasks.from_answers(*rows), resamples=499),
            {"SciPy": partial(shuffled_by_scipy, *rows, 499)},
            atol=None,
        )
    for n_questions, n in [(2, 1000), (8, 5000), (8, 50_000)]:
        rows = respondents(n_questions, n)
        tasks, floor = noe.Tasks.from_answers(*rows), partial(np.unique, np.hstack(rows), axis=0)
        tests = noe.effect_sizes, noe.qq_tests, noe.question_tests, noe.carry_over_test
        for test in tests[: 2 + 2 * (n > 1000)]:
            name = f"{test.__name__}, {n:,} people and {n_questions} questions"
            yield Job(name, partial(test, tasks), floor=floor)
    for design in Design(2, 1000, levels=7, weighted=True), Design(10, 50_000, stop=0.05):
        tasks = design.draw(np.random.default_rng(0))[0]
        yield Job(f"analyse with no models, {design}", partial(noe.analyse, tasks, []), seconds=2)


def classical():
    for n in (5000, 50_000):
        orders, answers = respondents(8, n)
        for model in (noe.OrderFreeModel(8), noe.RepetitionModel(8), noe.MarkovModel(8)):
            score = partial(model.log_probability, orders=orders, answers=answers)
            yield Job(
                f"{type(model).__name__}, likelihood gradient, {n:,} people",
                partial(grad(lambda params, score=score: score(params).sum()), model.init(0)),
                floor=partial(np.log, answers + 0.5),
            )


def fitting(folder):
    poll, model = noe.load("clinton-gore"), noe.RepetitionModel(2)
    best, path = noe.fit(model, poll), Path(folder, "fit.json")
    yield Job("bootstrap, 200 refits", partial(noe.bootstrap, best, poll, model.rate), seconds=1)
    yield Job("save_fit", partial(noe.save_fit, path, best, overwrite=True))
    noe.save_fit(path, best, overwrite=True)
    yield Job("load_fit", partial(noe.load_fit, path))
    large = noe.ProjectiveModel(6, 4)
    yield Job("identifiable, 6 questions", partial(noe.identifiable, large, noe.all_orders(6)))
    yield Job("flip_rate, 6 questions", partial(noe.flip_rate, large, large.init(0)))
    report = partial(html_report, noe.analyse(poll, resamples=0))
    yield Job("html_report", report, seconds=2, warm_up=False)
    sizes = [(3, 2000), (3, 20_000), (5, 400), (5, 2000)]
    surveys = {"clinton-gore": "clinton-gore"} | {
        f"on {n:,} people and {k} questions": export(folder, k, n) for k, n in sizes
    }
    for name, survey in surveys.items():
        yield Job(f"noe-ref fit {name}", partial(command, survey), seconds=10, warm_up=False)
    words = [sys.executable, "-m", "noe_ref", "fit", export(folder, 3, 2000)]
    process = partial(subprocess.run, words, check=True, capture_output=True)
    yield Job("noe-ref fit on 2,000 people and 3 questions, as a process", process, seconds=3)


def jobs():
    with tempfile.TemporaryDirectory() as folder:
        yield from reading(folder)
        yield from other_layouts(folder)
        yield from testing()
        yield from classical()
        yield from fitting(folder)
