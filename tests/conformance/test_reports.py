"""The words and figures of a report."""

import json

import numpy as np
import pytest

from noe_ref import Circuit, bit
from noe_ref.conformance import (
    Coverage,
    Finding,
    Report,
    Result,
)
from noe_ref.conformance.coverage import Tally


def finding(expected=None, got=None, name="a name", sizes=(2,), **programs):
    arrays = (None if x is None else np.array(x) for x in (expected, got))
    return Finding(name, "why", "it is off", "the\ncode", "origin", sizes, 1, *arrays, **programs)


def lines(x):
    return [line for line in str(x).splitlines() if line]


def test_a_finding_sets_the_two_distributions_side_by_side():
    assert str(finding([0.25, 0.75], [1 / 3, 2 / 3])) == (
        "a name: why.\n\nIt is off.\n\n"
        "    outcome  expected  got\n"
        "    0        0.25      0.3333333333\n"
        "    1        0.75      0.6666666667\n\n"
        "    the\n    code"
    )


def test_a_long_table_keeps_its_worst_rows_in_order():
    got = np.zeros(32)
    got[10:] = np.arange(22)
    got[3] = np.nan
    rows = lines(finding(np.zeros(32), got, sizes=(2,) * 5))[3:-2]
    assert [row.split()[0] for row in rows[:-1]] == [f"{k:05b}" for k in (3, *range(17, 32))]
    assert rows[-1] == "    and 16 more"
    assert "more" not in str(finding(np.zeros(16), np.ones(16), sizes=(2,) * 4))


def test_arrays_of_other_shapes_are_listed():
    assert lines(finding([0.5, 0.5], np.arange(17) / 3, None))[:4] == [
        "no diagnosis: why.",
        "It is off.",
        "    expected  [0.5, 0.5]",
        f"    got       [{', '.join(f'{k / 3:.6g}' for k in range(16))}, ...]",
    ]
    assert lines(finding(got=[1e-20, 1j]))[2] == "    got       [1e-20+0j, 0+1j]"
    assert lines(finding(got=[1e-20, 1 + 0j, 0]))[2] == "    got       [0, 1, 0]"
    assert str(finding()) == "a name: why.\n\nIt is off.\n\n    the\n    code"


def test_a_compilers_finding_shows_the_programs_and_not_the_code():
    shown = lines(finding([1, 0], [0, 1], before="x;\ny;\n", after=" z;"))
    assert shown[2].split() == ["outcome", "before", "after"]
    assert shown[5:] == ["Before:", "    x;", "    y;", "After:", "     z;"]
    assert lines(finding(before="x;"))[2:] == ["Before:", "    x;"]


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (Result("a", "passed", 1), "1 case"),
        (Result("a", "passed", 2, 1), "2 cases, 1 skipped"),
        (Result("a", "skipped", reason="why"), "why"),
        (
            Result("a", "failed", 3, 0, "known", finding(name=None)),
            "no diagnosis, from origin (known)",
        ),
    ],
)
def test_a_results_summary(result, words):
    assert result.summary() == words


PASSED, COVERED = Result("one", "passed", 3), Coverage(1000, {"x": ("first", "last")}, 2000)


def test_a_report_that_passed():
    report = Report("f", 7, (PASSED, Result("longer", "skipped", reason="no")), 0.123, COVERED)
    assert str(report) == (
        "f: passed (seed 7)\n\n  one     passed   3 cases\n  longer  skipped  no\n\n"
        "Covered by 1,000 circuits: 1 kinds of operation, 2 pairings of a kind with a context, and "
        "2,000\npairs of neighbours.\n\n"
        "A right backend fails at most one run in 1,000,000. A bias of 0.12 in one answer is "
        "caught 99% of the time; more shots show smaller ones."
    )


@pytest.mark.parametrize(
    ("results", "refused", "verdict"),
    [
        ([PASSED], ("swap",), "passed, with gaps in its operations"),
        ([Result(x, "passed", 1, partial=True) for x in "ab"], (), "passed, with gaps in a, b"),
        ([Result("a", "skipped")], (), "FAILED, as nothing was checked and found right"),
        (
            [PASSED, Result("a", "incomplete")],
            (),
            "FAILED, as its essential cases were not checked",
        ),
        (
            [Result("a", "incomplete", 1, reason="no; interrupted")],
            (),
            "INTERRUPTED, with no failure so far",
        ),
    ],
)
def test_the_first_line_is_the_verdict(results, refused, verdict):
    report = Report("f", None, tuple(results), None, Coverage(1, {}, 0, refused))
    assert lines(report)[0] == f"f: {verdict}"
    assert report.passed == verdict.startswith("passed")


def test_a_report_that_failed_shows_each_fault_once_and_the_named_first():
    found = [finding(name=None), finding([[1j, 2]], [np.nan]), finding()]
    results = tuple(Result(f"c{k}", "failed", finding=x) for k, x in enumerate(found))
    report = Report("f", 0, results, None, COVERED)
    titles = [line for line in lines(report) if line.endswith("why.") or "Covered" in line]
    assert (lines(report)[0], titles) == (
        "f: FAILED (seed 0)",
        ["a name: why.", "no diagnosis: why."],
    )
    document = json.loads(report.json())
    assert (document["passed"], document["diagnosis"]) == (False, "a name")
    stored = document["results"][1]["finding"]
    assert (stored["expected"], stored["got"]) == ([[[0, 1], [2, 0]]], [None])


def test_the_tally_counts_contexts_and_neighbours_on_a_qubit():
    tally = Tally()
    assert tally.coverage() is None
    circuit = Circuit(2).h(0).measure(0).x(0, when=(0, 1)).y(1).reset(1)
    circuit = circuit.for_(2, lambda c: c.if_(bit("m0"), lambda d: d.s(1).t(1))).z(1)
    for _ in range(2):
        tally.add(circuit.operations)
    assert tally.coverage(["a"], ["b"]) == Coverage(
        2,
        {
            "h": ("before a measurement", "first", "plain"),
            "measure": ("plain",),
            "reset": ("plain",),
            "s": ("in a block", "in a loop", "plain"),
            "t": ("in a block", "in a loop", "plain"),
            "x": ("after a measurement", "conditioned"),
            "y": ("before a reset", "plain"),
            "z": ("last", "plain"),
        },
        4,
        ("a",),
        ("b",),
    )


def test_a_known_pair_does_not_end_the_count_of_neighbours():
    tally = Tally()
    tally.add(Circuit(1).x(0).x(0).x(0).y(0).operations)
    assert tally.coverage().neighbours == 2
