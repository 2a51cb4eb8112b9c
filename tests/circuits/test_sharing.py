"""Calls and circuits share matrices. What ran before must not show."""

import pickle

import numpy as np
from autograd import grad

from noe_ref import Circuit
from noe_ref.circuits.engine import matrices
from noe_ref.circuits.operations import Gate
from tests.support import assert_close


def turned(a, b):
    """Where m0 is 1, qubit 1 turns by a + b."""
    measured = Circuit(2).h(0).measure(0)
    return measured.ry(a, 1, when="m0").u(b, 0, 0, 1, when="m0").measure(1)


def expected(angle):
    return np.array([1, 0, np.cos(angle / 2) ** 2, np.sin(angle / 2) ** 2]) / 2


def test_other_angles_leave_a_circuits_own_alone(each_way):
    circuit = turned(0.3, 0.4)
    for _ in range(2):
        assert_close(circuit.distribution(), expected(0.7))
        assert_close(circuit.with_angles([0.1, 0.8, 0, 0]).distribution(), expected(0.9))
        assert_close(circuit.with_angles([[0.2, 0.3, 0, 0]]).distribution(), [expected(0.5)])
        slope = grad(lambda t: circuit.with_angles(t).distribution()[3])(circuit.angles)
        assert_close(slope[:2], [np.sin(0.7) / 4] * 2)
    assert_close(pickle.loads(pickle.dumps(circuit)).distribution(), expected(0.7))


def test_a_batch_of_one_passes_through_blocks_of_gates(each_way):
    circuit = Circuit(3).ry(np.array([0.6]), 0).cx(0, 1).cx(1, 2).measure(2)
    assert_close(circuit.distribution(), [[np.cos(0.3) ** 2, np.sin(0.3) ** 2]])


def test_a_result_can_be_changed_without_harm():
    circuit = Circuit(1).u(np.pi, 0, np.pi, 0)
    circuit.matrix()[:] = circuit.operations[0].matrix[:] = 0
    assert_close(circuit.matrix(), [[0, 1], [1, 0]])


def test_the_sign_of_an_earlier_zero_does_not_show():
    found = []
    for zeros in ([0.0, -0.0], [-0.0, 0.0]):
        matrices._named.cache_clear()
        found.append({repr(x): Circuit(1).u(x, x, x, 0).matrix().tobytes() for x in zeros})
    assert found[0] == found[1]


def test_a_gate_does_not_keep_its_callers_lists():
    angles, controls = [0.5, 0.0, 0.0], []
    circuit = Circuit(1, [Gate("u", (0,), angles, None, controls)])
    angles[0] = 2.0
    assert_close(circuit.measure(0).distribution()[1], np.sin(0.25) ** 2)
