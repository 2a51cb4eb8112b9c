"""Where the size limits fall, how they are written, and the memory that large jobs take."""

import tracemalloc

import numpy as np
import pytest
from autograd import grad

import noe_ref as noe
from noe_ref.core import limits
from noe_ref.core.gates import X, Y, Z
from noe_ref.core.orders import distinct_rows
from tests.core.boundaries import assert_needs
from tests.support import assert_close


@pytest.mark.parametrize(
    ("size", "text"),
    [
        (2**16, "65,536"),
        (2**17, r"2\^17"),
        (10**12 - 1, "999,999,999,999"),
        (10**12, r"1.00e\+12"),
        (2**999, r"2\^999"),
        (2**1000, r"over 2\^1000"),
    ],
    ids=range(6),
)
def test_sizes_are_written_for_reading(size, text):
    with pytest.raises(ValueError, match=f"would need {text} things"):
        limits.Limit(1, "things").check(size, "this", "do less")


def test_zeta_counts_the_entries_of_every_commutator():
    batch = np.array([[X, Y, Z, X]] * 5)  # 5 trials of 6 pairs of 4 entries
    assert_needs(8 * 120, "WORK", lambda: noe.noncommutativity(batch))
    assert_needs(2 * 120, "TRACED", lambda: grad(lambda q: noe.noncommutativity(q).sum())(batch))
    assert_needs(72**3 // 8, "WORK", lambda: noe.noncommutativity([[np.eye(72)] * 2]))


def test_matrices_and_their_batch_axes_are_told_apart():
    assert_needs(2, "DIMENSION", lambda: noe.noncommutativity([[X, Y, Z]]))
    assert_needs(7 * 120, "AMPLITUDES", lambda: noe.kron(np.ones((7, 2, 3)), np.ones((4, 5))))
    assert_close(noe.distribution(np.array([[noe.pauli("XIIII")]])), [[0.5, 0.5]])


def test_kraus_operators_multiply_the_kets_up_to_twice_the_dimension():
    reset = noe.Measurement.from_kraus([[np.diag([1, 0]), [[0, 1], [0, 0]]]])
    assert_needs(2 * 2 * 2, "WORK", lambda: noe.distribution([reset, Z]))
    assert_needs(2 * 4 * 2, "WORK", lambda: noe.distribution([reset, Z], [0, 0, 0, 1]))


def test_zeta_in_pieces_counts_each_pair_once(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK", 1)
    for dim in (1, 2, 4):
        observables = [np.kron(p, np.eye(dim)) for p in (X, Y, Z)] * 3  # 27 pairs anticommute
        assert_close(noe.noncommutativity(observables), 27 * 4 * dim, 1e-12)


def megabytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def test_a_distribution_never_holds_all_its_branches():
    pair = [noe.pauli("XIIIII"), noe.pauli("ZIIIII")]
    assert megabytes(lambda: noe.distribution(pair, [0, 1] * 7)) < 16  # 2^14 kets of 1 kB


def test_a_sample_never_holds_a_ket_for_every_shot(monkeypatch):
    pair = [noe.Measurement.from_observable(noe.pauli(s)) for s in ("XIIIII", "ZIIIII")]
    monkeypatch.setattr(limits, "BLOCK", 2**10)
    assert megabytes(lambda: noe.sample(pair, [0, 1] * 6, 3000, rng=0)) < 2  # 3,000 kets of 1 kB


def test_rows_too_wide_for_one_integer_stay_distinct():
    rows = np.ones((3, 70), int)
    rows[1, 0] = 0
    distinct, place = distinct_rows(rows)
    assert (distinct.tolist(), place.tolist()) == (rows[:2].tolist(), [0, 1, 0])
