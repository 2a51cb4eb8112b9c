"""The blind faults by batch. Each was scored once before the kit's authors saw it, but for C."""

from tests.conformance import (
    blind_family_c,
    blind_gates_e,
    blind_histories,
    blind_neighbours,
    blind_passes_c,
    blind_passes_d,
    blind_passes_e,
    blind_readers_c,
    blind_readers_d,
    blind_reports_a,
    blind_reports_b,
    blind_texts_e,
)

FAMILIES = {"A": blind_neighbours.FAMILY, "B": blind_histories.FAMILY, "C": blind_family_c.FAMILY}
REPORTS = {
    "A": blind_reports_a.REPORTS,
    "B": blind_reports_b.REPORTS,
    "C": blind_passes_c.REPORTS + blind_readers_c.REPORTS,
    "D": blind_passes_d.REPORTS + blind_readers_d.REPORTS,
    "E": blind_gates_e.REPORTS + blind_passes_e.REPORTS + blind_texts_e.REPORTS,
}
