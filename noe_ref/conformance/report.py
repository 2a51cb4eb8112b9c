"""What a run found, as text and as JSON."""

import dataclasses
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from noe_ref import storage
from noe_ref.conformance import statistics
from noe_ref.conformance.trial import label
from noe_ref.core.autodiff import Array

FORMAT = storage.Format("check", 1)
_ROWS = 16


@dataclass(frozen=True, eq=False)
class Finding:
    """A shrunk failure. `diagnosis` is None if it fits no known fault."""

    diagnosis: str | None
    explanation: str
    message: str  # what was wrong with the answer
    code: str  # runnable Python
    origin: str  # the fixed case that failed before shrinking, or "search"
    sizes: tuple[int, ...]  # the number of outcomes of each measurement of the case
    n_qubits: int
    expected: Array | None
    got: Array | None

    def __str__(self) -> str:
        title = f"{self.diagnosis or 'no diagnosis'}: {self.explanation}."
        parts = [title, f"{self.message[0].upper()}{self.message[1:]}.", *self._beside()]
        return "\n\n".join([*parts, textwrap.indent(self.code, "    ")])

    def _beside(self) -> list[str]:
        """Expected beside got, a row an outcome: the worst ones, if there are many."""
        expected, got = self.expected, self.got
        if expected is None or got is None or got.shape != expected.shape:
            given = {"expected": expected, "got": got}.items()
            lines = [f"    {name:8}  {_text(x)}" for name, x in given if x is not None]
            return ["\n".join(lines)] if lines else []
        errors = abs(got - expected).reshape(len(got), -1).max(axis=1)
        shown = np.sort(np.argsort(-np.nan_to_num(errors, nan=np.inf), kind="stable")[:_ROWS])
        rows = [(label(k, self.sizes), _text(expected[k]), _text(got[k])) for k in shown]
        rows = [("outcome", "expected", "got"), *rows]
        width = max(len(row[1]) for row in rows)
        lines = [f"    {a:7}  {b:{width}}  {c}" for a, b, c in rows]
        return ["\n".join(lines + [f"    and {len(got) - _ROWS} more"] * (len(got) > _ROWS))]


@dataclass(frozen=True)
class Result:
    """One check. `status` is "passed", "failed", "skipped" or "expected failure"."""

    check: str
    status: str
    cases: int = 0  # how many were judged
    skipped: int = 0  # how many the backend does not support
    reason: str = ""  # for a skip, or for an expected failure
    finding: Finding | None = None

    def summary(self) -> str:
        """What follows the status in a report's table."""
        parts = [f"{self.cases} case{'s' * (self.cases != 1)}"] * (self.cases > 0)
        if self.finding is not None:
            parts = [f"{self.finding.diagnosis or 'no diagnosis'}, from {self.finding.origin}"]
        parts += [f"{self.skipped} skipped"] * (self.skipped > 0)
        return ", ".join(parts) + (f" ({self.reason})" if parts and self.reason else self.reason)


@dataclass(frozen=True, repr=False)
class Report:
    """Every check's Result. `seed`, passed as `rng`, repeats the run.

    For a sampled backend, `detectable_bias` is the least shift in one answer's probability that a
    case catches 99 times in 100.
    """

    backend: str
    seed: int | None
    results: tuple[Result, ...]
    detectable_bias: float | None = None

    @property
    def passed(self) -> bool:
        """Whether nothing failed unexpectedly, and something was found to be right."""
        statuses = {result.status for result in self.results}
        return "passed" in statuses and "failed" not in statuses

    @property
    def findings(self) -> list[Finding]:
        """The unexpected failures, those with a diagnosis first."""
        found = [r.finding for r in self.results if r.status == "failed" and r.finding]
        return sorted(found, key=lambda finding: finding.diagnosis is None)

    @property
    def diagnosis(self) -> str | None:
        """The name of the first finding's fault, or None."""
        return next((finding.diagnosis for finding in self.findings), None)

    @property
    def counterexample(self) -> str | None:
        """The first finding's case as runnable Python, or None."""
        return next((finding.code for finding in self.findings), None)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        verdict = "passed" if self.passed else "FAILED"
        if not self.passed and not self.findings:
            verdict += ", as nothing was checked and found right"
        seed = "" if self.seed is None else f" (seed {self.seed})"
        lines = [f"{self.backend}: {verdict}{seed}", ""]
        width = max(len(result.check) for result in self.results)
        status = max(len(result.status) for result in self.results)
        lines += [f"  {r.check:{width}}  {r.status:{status}}  {r.summary()}" for r in self.results]
        if self.detectable_bias is not None:
            lines += ["", _power(self.detectable_bias)]
        distinct: dict[str, Finding] = {}  # one fault often fails several checks
        for finding in self.findings:
            distinct.setdefault(
                finding.explanation if finding.diagnosis else finding.message, finding
            )
        return "\n\n".join(["\n".join(lines), *map(str, distinct.values())])

    def json(self) -> str:
        """The report as versioned JSON. NaN is null, and a complex number is [real, imag]."""
        content = dataclasses.asdict(self, dict_factory=lambda kv: {k: _plain(v) for k, v in kv})
        return FORMAT.encode(
            {"passed": self.passed, "diagnosis": self.diagnosis, **content}
        ).decode()


def _power(bias: float) -> str:
    """What the tests of a sampled backend can and cannot see."""
    caught = f"A bias of {bias:.2g} in one answer is caught {statistics.POWER:.0%} of the time"
    if bias >= 0.5:
        caught = "With so few shots, even the largest bias may be missed"
    return (
        f"A right backend fails at most one run in {1 / statistics.FALSE_ALARMS:,.0f}. "
        f"{caught}; more shots show smaller ones."
    )


def _plain(x: Any) -> Any:
    if not isinstance(x, np.ndarray):
        return x
    real = np.stack([x.real, x.imag], axis=-1) if np.iscomplexobj(x) else x
    return np.where(np.isfinite(real), real, np.array(None))


def _text(x: Array) -> str:
    if np.ndim(x) == 0:
        return f"{x:.10g}"
    rounded = np.real_if_close(x if x.ndim == 1 and x.size < 3 else x.round(12)).ravel() + 0
    return f"[{', '.join([*(f'{v:.6g}' for v in rounded[:16]), *['...'] * (x.size > 16)])}]"
