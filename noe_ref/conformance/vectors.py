"""The fixed cases as a file, for backends in other languages, and the judging of their answers."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from noe_ref import storage
from noe_ref.conformance.backend import Backend
from noe_ref.conformance.cases import CHECKS
from noe_ref.conformance.cases.base import Case, Check
from noe_ref.conformance.report import Report
from noe_ref.conformance.run import Run
from noe_ref.conformance.trial import Failure, Trial

VECTORS = storage.Format("vectors", 1)
ANSWERS = storage.Format("answers", 1)

_TOP_FIELDS = {"format", "version", "answers", "shots", "precision", "backend"}


def write_vectors(path: storage.StrPath, overwrite: bool = False) -> int:
    """Write each fixed case's id, inputs and right answers as JSON. Returns how many there are."""
    cases = [_entry(id_, takes, check, case) for id_, takes, check, case in _listed()]
    VECTORS.save(path, {"cases": cases}, overwrite)
    return len(cases)


def check_answers(path: storage.StrPath) -> Report:
    """Judge a file of answers to the cases of `write_vectors`. Cases left out are skipped."""
    listed = {id_: (takes, case) for id_, takes, _, case in _listed()}
    with ANSWERS.open(path) as document:
        answers, shots = document["answers"], document.get("shots")
        if unknown := set(document) - _TOP_FIELDS:
            raise ValueError(f"{min(unknown)!r} is not a field of an answer file")
        if not isinstance(answers, dict):
            raise TypeError('"answers" must be an object that maps ids to answers')
        by_kind: dict[str, dict[str, Any]] = {}
        for id_, answer in answers.items():
            if id_ not in listed:
                raise ValueError(f"no case has the id {id_!r}; noe-ref vectors lists them")
            takes, case = listed[id_]
            by_kind.setdefault(takes, {})[case.code] = _read(id_, answer, shots is not None)
        declared = {"shots": shots, "precision": document.get("precision", "double")}
        runs = [
            _run(takes, by_kind.get(takes, {}), declared, len(by_kind) or 1)
            for takes in CHECKS
            if takes in by_kind or not by_kind
        ]
    results = [
        dataclasses.replace(run.check(check), check=f"{run.backend.takes}/{check.name}")
        for run in runs
        for check in _stored_checks(run.backend.takes)
    ]
    name = str(document.get("backend", Path(path).name))
    bias = max(run.detectable_bias or 0 for run in runs) or None
    return Report(name, None, tuple(results), bias)


def _stored_checks(takes: str) -> list[Check]:
    return [c for c in CHECKS[takes] if c.aspect in ("distribution", "gradients") and c.fixed()]


def _listed() -> Iterator[tuple[str, str, Check, Case]]:
    for takes in CHECKS:
        for check in _stored_checks(takes):
            for name, case in check.fixed().items():
                yield f"{takes}/{check.name}/{name}", takes, check, case


def _entry(id_: str, takes: str, check: Check, case: Case) -> dict[str, Any]:
    entry = {"id": id_, "takes": takes, **case.stored(), "sizes": case.sizes}
    if case.success == 0:
        return entry | {"error": "the postselected outcome is impossible"}
    entry["distribution"] = case.distribution
    return entry | ({"gradient": case.jacobian} if check.aspect == "gradients" else {})


def _read(id_: str, answer: Any, sampled: bool) -> dict[str, Any]:
    """One answer with its numbers as arrays, null being NaN."""
    main = "counts" if sampled else "distribution"
    allowed = {main, "error"} if sampled else {main, "error", "gradient"}
    fields = set(answer) if isinstance(answer, dict) else set()
    if fields - allowed or fields.isdisjoint({main, "error"}):
        found = sorted(answer) if isinstance(answer, dict) else type(answer).__name__
        raise ValueError(
            f'{id_} must be an object with "{main}" or "error", got {found}; "counts" go with '
            '"shots" at the top of the file, and "distribution" and "gradient" without it'
        )
    arrays = {}
    for field in fields - {"error"}:
        cells = np.array(answer[field], object)
        if not all(type(cell) in (int, float, type(None)) for cell in cells.flat):
            raise ValueError(f'"{field}" of {id_} must be a rectangular list of numbers')
        arrays[field] = cells.astype(float)
    return answer | arrays


class _Answers(Trial):
    """A trial whose backend answered beforehand."""

    answers: dict[str, dict[str, Any]]

    def call(self, case: Case, aspect: str, **sampling: int) -> Any:
        answer = self.answers.get(case.code, {})
        field = "gradient" if aspect == "gradients" else "counts" if sampling else "distribution"
        if field in answer:
            return answer[field]
        if "error" in answer:
            raise Failure("raised", f"the backend reported the error {answer['error']!r}")
        raise NotImplementedError(f"no {field} given")


def _run(takes: str, answers: dict[str, Any], declared: dict[str, Any], n_runs: int) -> Run:
    if takes == "observables":
        declared = declared | {"mixed": True, "hermitian": True}
    elif declared["shots"] is None:
        declared = declared | {"gradients": True}
    run = Run(Backend(lambda *_, **__: None, takes, **declared), 0, 0, fixed=True)
    run.trial = _Answers(run.backend, 0, run.trial.level / n_runs)
    run.trial.answers = answers
    return run
