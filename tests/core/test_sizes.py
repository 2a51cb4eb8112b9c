"""Where the size limits fall, how they are written, and the memory that large jobs take."""

import tracemalloc

import numpy as np
import pytest
from autograd import grad

import noe_ref as noe
from noe_ref.core import limits
from noe_ref.core.gates import X, Y, Z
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
    assert_needs(72**3 // 8, "WORK", lambda: noe.noncommutativity([np.eye(72)] * 2))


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
