"""A fault is scored only if a witness shows it. `validation.unseen_faults` does the scoring."""

import hashlib

import pytest

from noe_ref.circuits.features import FEATURES, requirements, with_implied
from tests.conformance.blind import family_a, family_h, witnesses
from tests.conformance.blind.batches import REPORTS
from tests.conformance.blind.witnesses import PLAIN, QASM, distance, struck, witness


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(witnesses, "KEPT", 40)


def mutant(*parts):
    return next(m for m in family_a.FAMILY.mutants(parts[:1]) if m[:3] == parts)


def test_a_witness_shows_its_mutant_within_the_default_operations():
    faulty = mutant("x", "conditioned", "condition ignored")
    circuit = witness(faulty, PLAIN, "sampled")
    assert requirements(circuit) <= with_implied(frozenset(FEATURES))
    assert distance(circuit.outcomes(), faulty(circuit).outcomes()) > 0.05


def test_an_equivalent_mutant_has_no_witness():
    harmless = mutant("cz", "anywhere", "operands reversed")
    assert any(struck(harmless, PLAIN))
    assert witness(harmless, PLAIN, "exact") is None


def test_a_compiler_that_cannot_write_its_wrong_program_has_no_witness():
    parts = "x", "steered by a register of all ones", "its test clears the bits that it reads"
    faulty = next(m for m in family_h.FAMILY.mutants(["x"]) if m[:3] == parts)
    assert witness(faulty, QASM["qasm2"], "exact") is not None
    assert witness(faulty, QASM["qasm2"], "compiler") is None


@pytest.mark.parametrize("batch", REPORTS)
def test_each_report_shows_in_its_witness(batch):
    assert [report.thread for report in REPORTS[batch] if not report.forms()] == []


@pytest.mark.parametrize("batch", "ABCDGHIJ")
def test_reports_that_were_found_together_are_split_by_their_hash(batch):
    for report in REPORTS[batch]:
        digest = hashlib.sha256(f"https://github.com/{report.thread}".encode()).digest()
        assert batch in ("AC", "BD")[digest[-1] % 2] + ("GI", "HJ", "HJ")[digest[-1] % 3]
