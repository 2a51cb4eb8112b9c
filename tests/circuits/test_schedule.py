"""The schedule keeps the kets small and the branches few. Counts are by hand."""

import numpy as np

from noe_ref import Circuit, bit
from noe_ref.circuits.engine.schedule import Schedule
from tests.support import assert_close


def schedule(circuit, *bits):
    return Schedule(circuit.operations, bits, (), None)


def kinds(circuit, *bits):
    return [type(step).__name__ for step in schedule(circuit, *bits).steps]


def test_a_gate_waits_for_the_first_step_that_needs_it():
    steps = schedule(Circuit(2).h(0).h(1).measure(0).measure(1), "m0", "m1").steps
    assert [[gate.qubits for gate in step.gates] for step in steps[::2]] == [[(0,)], [(1,)]]


def test_what_the_result_does_not_depend_on_is_left_out():
    circuit = Circuit(2).h(0).h(1).measure(0).cx(0, 1).assign("a", 1).measure(1).reset(0)
    assert kinds(circuit, "m0") == ["Gates", "Measurement"]


def test_a_dead_bit_lends_its_place_in_the_memory():
    circuit = Circuit(1)
    for k in range(50):
        circuit = circuit.h(0).measure(0).x(0, when=(k, 1))
    assert schedule(circuit.measure(0), "m50").width == 3  # the result, the qubit and one record


def test_each_step_knows_which_bits_of_the_result_are_settled():
    circuit = Circuit(1).h(0).measure(0).h(0).measure(0).h(0).measure(0)
    steps = schedule(circuit, *circuit.bits).steps
    assert [step.settled for step in steps] == [0, 0, 0b100, 0b100, 0b110, 0b110]
    assert not any(step.mixes for step in steps)


def test_a_condition_on_one_gate_parts_no_branches():
    measured = Circuit(2).h(0).measure(0)
    for guarded in (measured.h(1, when="m0"), measured.if_("m0", lambda c: c.h(1).t(1))):
        assert kinds(guarded.measure(1), "m0", "m1")[2] == "GateIf"
        assert not schedule(guarded.measure(1), "m0", "m1").steps[2].mixes
        assert schedule(guarded.measure(1), "m1").steps[2].mixes  # as it forgets m0
    wide = Circuit(5).h(0).measure(0).unitary(np.eye(32), *range(5), when="m0").measure(1)
    assert "Choice" in kinds(wide, "m1")


def test_a_flip_under_a_condition_keeps_its_qubit_out_of_the_kets():
    circuit = Circuit(80).h(0).measure(0)
    for q in range(1, 80):
        circuit = circuit.x(q, when=bit(0) == q % 2)
    for q in range(1, 80):
        circuit = circuit.measure(q)
    outcomes = circuit.outcomes()
    assert list(outcomes) == ["0" + "01" * 39 + "0", "1" + "10" * 39 + "1"]
    assert_close(list(outcomes.values()), [0.5, 0.5])


def test_finished_qubits_are_traced_out_before_noise():
    """An answer is handed along a chain, and is flipped on the way with chance 0.01 each time."""
    circuit = Circuit(40)
    for q in range(39):
        circuit = circuit.cx(q, q + 1).bit_flip(0.01, q + 1)
    assert_close(circuit.measure(39).distribution()[1], (1 - 0.98**39) / 2)
