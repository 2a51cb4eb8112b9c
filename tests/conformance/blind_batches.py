"""The blind faults by batch. A batch is a fair test only until the kit is changed to suit it."""

from tests.conformance import (
    blind_conditions_f,
    blind_family_c,
    blind_family_d,
    blind_family_e,
    blind_family_f,
    blind_gates_e,
    blind_gates_f,
    blind_gates_g,
    blind_histories,
    blind_measurements_f,
    blind_measurements_g,
    blind_neighbours,
    blind_passes_c,
    blind_passes_d,
    blind_passes_e,
    blind_passes_g,
    blind_readers_c,
    blind_readers_d,
    blind_reports_a,
    blind_reports_b,
    blind_texts_e,
    blind_texts_f,
    blind_texts_g,
)

FAMILIES = {
    "A": blind_neighbours.FAMILY,
    "B": blind_histories.FAMILY,
    "C": blind_family_c.FAMILY,
    "D": blind_family_d.FAMILY,
    "E": blind_family_e.FAMILY,
    "F": blind_family_f.FAMILY,
}
REPORTS = {
    "A": blind_reports_a.REPORTS,
    "B": blind_reports_b.REPORTS,
    "C": blind_passes_c.REPORTS + blind_readers_c.REPORTS,
    "D": blind_passes_d.REPORTS + blind_readers_d.REPORTS,
    "E": blind_gates_e.REPORTS + blind_passes_e.REPORTS + blind_texts_e.REPORTS,
    "F": [
        *blind_conditions_f.REPORTS,
        *blind_gates_f.REPORTS,
        *blind_measurements_f.REPORTS,
        *blind_texts_f.REPORTS,
    ],
    "G": [
        *blind_gates_g.REPORTS,
        *blind_measurements_g.REPORTS,
        *blind_passes_g.REPORTS,
        *blind_texts_g.REPORTS,
    ],
}
