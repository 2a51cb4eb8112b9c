"""Small circuits without feedback have their measurements moved to the end."""

import numpy as np
import pytest
from autograd import hessian, jacobian

from noe_ref import Circuit, definition
from noe_ref.circuits.engine.deferring import deferred
from tests.circuits.programs import Programs
from tests.support import assert_close, assert_drawn_from


def without_feedback(seed):
    draw, circuit = Programs(seed, special=seed % 2), Circuit(3)
    for _ in range(6):
        a, b, _ = draw.rng.permutation(3).tolist()
        circuit = draw.pick([circuit.x(b), circuit.crx(draw.angle(), a, b), circuit.cx(a, b)])
        circuit = circuit.ry(draw.angle(), b).measure(
            draw.pick([a, b]), draw.pick(["u", "v", None])
        )
    return circuit


@pytest.mark.parametrize("seed", range(12))
def test_they_equal_the_definition(seed):
    circuit = without_feedback(seed)
    assert deferred(circuit.operations, circuit.bits, 3)
    got, expected = circuit.outcomes(), definition.outcomes(circuit)
    assert got.keys() == expected.keys()
    assert_close([got[key] for key in expected], list(expected.values()))
    table = circuit.distribution().reshape(2, -1, 2).sum(axis=1)
    assert_close(circuit.distribution(bits=[circuit.bits[-1], circuit.bits[0]]), table.T.ravel())
    assert_drawn_from(circuit.sample(2000, rng=seed), circuit.distribution())


def test_a_product_of_small_probabilities_keeps_its_digits():
    turned = Circuit(3).ry(2e-10, 0).measure(0).ry(2e-10, 1).measure(1).rx(np.pi, 1).measure(1)
    outcomes = turned.outcomes()
    assert list(outcomes) == ["001", "010", "101", "110"]
    assert_close(np.log10(list(outcomes.values())), [0, -20, -20, -40], 1e-12)


def test_what_follows_an_impossible_outcome_is_impossible():
    assert list(Circuit(2).rx(np.pi, 0).measure(0).h(1).measure(1).outcomes()) == ["10", "11"]


def test_derivatives_at_an_impossible_outcome():
    def both_ones(t):  # sin²(t/2) cos²(t/2) = (1 - cos 2t)/8
        return Circuit(1).ry(t, 0).measure(0).ry(t, 0).measure(0).distribution()[3]

    assert_close(jacobian(both_ones)(0.3), np.sin(0.6) / 4)
    assert_close(hessian(both_ones)(0.0), 0.5)


def test_a_spare_qubit_is_taken_only_where_the_measured_one_is_used_again():
    circuit = Circuit(2).measure(0).measure(1).h(1).measure(1)
    gates, holders = deferred(circuit.operations, circuit.bits, 2)
    assert (gates, holders) == (Circuit(3).cx(1, 2).h(1).operations, (0, 2, 1))
    assert deferred(circuit.operations, circuit.bits, 10)
    assert not deferred(circuit.operations, circuit.bits, 11)
