import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref import strategies as some
from noe_ref.core.gates import X, Z
from tests.support import assert_drawn_from


@given(st.integers(1, 4), st.data())
def test_samples_follow_the_distribution(dim, data):
    kinds = some.observables(dim, binary=False).map(noe.Measurement.from_observable)
    measurements = [data.draw(kinds | some.instruments(dim)) for _ in range(2)]
    order, state = (
        data.draw(some.orders(2)),
        data.draw(some.states(dim) | some.density_matrices(dim)),
    )
    shots = noe.sample(measurements, order, 5000, state, rng=0)
    sizes = [measurements[k].n_outcomes for k in order]
    assert_drawn_from(shots, noe.distribution(measurements, order, state), sizes)


def test_a_seed_repeats_and_another_does_not():
    draws = [noe.sample([X, Z], None, 100, rng=rng) for rng in (1, np.random.default_rng(1), 2)]
    assert (draws[0] == draws[1]).all()
    assert (draws[0] != draws[2]).any()


def test_three_thousand_measurements_do_not_underflow():
    shots = noe.sample([X, Z], [0, 0, 1] * 1000, 8, rng=0)
    assert (shots[:, ::3] == shots[:, 1::3]).all()
    assert_drawn_from(shots[:, 1500::3].reshape(-1, 2), np.full(4, 0.25))


def test_shots_cut_into_pieces_are_all_drawn():
    shots = noe.sample([noe.pauli("XIIIII"), -np.eye(64)], [0] + [1] * 15, 20_000, rng=0)
    assert (shots[:, 1:] == 1).all()
    assert_drawn_from(shots[:, :1], [0.5, 0.5])


@pytest.mark.parametrize(("order", "shots"), [((0,), 0), ((), 3)])
def test_nothing_to_draw(order, shots):
    drawn = noe.sample([Z], order, shots)
    assert (drawn.shape, drawn.dtype.kind) == ((shots, len(order)), "i")
