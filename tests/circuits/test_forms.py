"""Gates given by a matrix, conditions, and a circuit's other forms."""

import copy
import itertools

import numpy as np
import pytest
from autograd import grad

import noe_ref as noe
from noe_ref import Circuit, definition
from noe_ref.core.autodiff import traced
from noe_ref.core.gates import X, Y
from tests.support import assert_close

TURN = np.array([[0.6, -0.8j], [0.8, 0.6j]])


def test_a_matrix_acts_on_its_qubits_in_the_order_given():
    start = np.array([1, 2j, 2, 4]) / 5
    circuit = Circuit(2).unitary(np.kron(TURN, X), 1, 0)
    assert_close(circuit.branches(start), [np.kron(X, TURN) @ start])
    assert_close(circuit.operations[0].matrix, np.kron(TURN, X))


def test_a_conditioned_matrix_leaves_the_other_branch_alone_even_in_phase():
    circuit = Circuit(1).unitary(TURN, 0).measure(0).unitary(TURN, 0, when=(0, 1))
    assert_close(circuit.branches(), [[0.6, 0], [-0.64j, 0.48j]])


def test_slopes_through_a_matrix_and_through_a_gate_that_no_measurement_sees():
    def turned(t):
        return Circuit(1).unitary(noe.rotation(Y, t), 0).measure(0).distribution()[1]

    def unseen(t):
        p = Circuit(2).unitary(noe.rotation(Y, t), 1).measure(0).distribution()
        assert traced(p)  # or Autograd may warn that the output is independent of the input
        return p[0]

    assert_close(grad(turned)(0.7), np.sin(0.7) / 2)
    assert grad(unseen)(0.7) == 0
    assert_close(Circuit(1).rx([1, 2, 3], 0).distribution(), np.ones((3, 1)))


def test_a_batch_keeps_its_slopes_through_many_resets():
    def yes(angles):
        circuit = Circuit(2).ry(angles, 0).cz(0, 1)
        for _ in range(4):
            circuit = circuit.h(1).reset(1)
        return circuit.measure(0).distribution()[:, 1].sum()

    angles = np.array([0.3, 1.1, 2.0])
    assert_close(grad(yes)(angles), np.sin(angles) / 2)


def test_one_angle_is_stored_as_a_float():
    assert type(Circuit(1).rx(1, 0).operations[0].angle) is float


def test_decomposing_adds_a_qubit_only_for_a_string_of_identities():
    assert Circuit(2).measure_pauli("XZ").decomposed().n_qubits == 2
    spare = Circuit(2).x(1).measure_pauli("-II").decomposed()
    assert repr(spare) == "Circuit(3).x(1).x(2).measure(2).x(2)"


def test_a_models_circuit_has_no_ancillas_by_default():
    assert noe.PaperModel(2).circuit(np.zeros((2, 7))).n_qubits == 2


GATES = Circuit(3).h(0).u(0.3, 1.1, -2.0, 1).cu(0.4, 0.5, 0.6, 0.7, 1, 2).sx(2).t(0).gphase(0.9)
GATES = GATES.controlled({0: 0}, Circuit(3).rxx(0.8, 2, 1)).for_(2, Circuit(3).s(1).cswap(1, 2, 0))


def test_a_matrix_has_qubit_0_leftmost_and_its_global_phase():
    assert_close(Circuit(2).x(0).gphase(np.pi / 2).matrix(), 1j * np.kron(X, np.eye(2)))
    assert_close(Circuit(2).cx(1, 0).matrix(), np.eye(4)[[0, 3, 2, 1]])
    assert_close(Circuit(1).rx([0, np.pi], 0).matrix(), [np.eye(2), -1j * X])
    assert_close(GATES.matrix()[:, :1], definition.final_states(GATES)[""])


def test_the_inverse_undoes_every_gate():
    circuit = GATES.unitary(TURN, 1).sxdg(0).cp(0.2, 0, 2)
    assert_close((circuit + circuit.inverse()).matrix(), np.eye(8))


@pytest.mark.parametrize("n_controls", [1, 7])
def test_controls_show_a_global_phase(n_controls):
    wanted = {q: q % 2 for q in range(1, n_controls + 1)}
    u = Circuit(n_controls + 1).controlled(wanted, Circuit(1).gphase(np.pi / 2).y(0)).matrix()
    on = noe.kron(*(np.diag([1 - x, x]) for x in wanted.values()))
    assert_close(u, np.kron(1j * Y, on) + np.kron(np.eye(2), np.eye(len(on)) - on))


@pytest.mark.parametrize("k", [0, 1, -1, 2, -3, 100, -101])
@pytest.mark.parametrize("circuit", [GATES, Circuit(1).t(0), Circuit(2).crx(0.3, 1, 0)])
def test_whole_powers_are_products(circuit, k):
    assert_close(circuit.power(k).matrix(), np.linalg.matrix_power(circuit.matrix(), k), 1e-12)


@pytest.mark.parametrize(
    ("circuit", "root"),
    [
        (Circuit(1).z(0), Circuit(1).s(0)),
        (Circuit(1).x(0), Circuit(1).sx(0)),
        (Circuit(1).p(-np.pi, 0), Circuit(1).s(0)),
        (Circuit(1).p(1.5 * np.pi, 0), Circuit(1).tdg(0)),
        (Circuit(1).rz(3 * np.pi, 0), Circuit(1).rz(-np.pi / 2, 0)),
        (Circuit(1).rz(2 * np.pi, 0), Circuit(1).gphase(np.pi / 2)),
        (Circuit(2).h(1).cx(0, 1).h(1), Circuit(2).cp(np.pi / 2, 0, 1)),
    ],
    ids=str,
)
def test_a_root_takes_phases_above_minus_pi_and_up_to_pi(circuit, root):
    assert_close(circuit.power(0.5).matrix(), root.matrix())


def test_a_power_may_depend_on_bits_or_be_differentiated():
    counted = Circuit(1).declare("k", 2)
    for gate in (counted.sx(0), counted.rx(np.pi / 2, 0)):
        circuit = counted.assign("k", 2) + gate.power(noe.register("k", 2))
        assert_close(circuit.measure(0).distribution(bits="m0"), [0, 1])
    slope = grad(lambda k: Circuit(1).x(0).power(k).measure(0).distribution()[1])(0.5)
    assert_close(slope, np.pi / 2)
    with pytest.raises(ValueError, match="fractional power has a derivative"):
        grad(lambda t: Circuit(1).h(0).rx(t, 0).power(0.5).measure(0).distribution()[1])(0.5)


def test_a_sum_numbers_records_on_and_shares_names():
    part = Circuit(1).measure(0).x(0, when=(0, 0)).measure(0, "last")
    both = part + part + Circuit(2).h(1)
    assert both == (
        Circuit(2).measure(0).x(0, when=(0, 0)).measure(0, "last")
        .measure(0).x(0, when=(1, 0)).measure(0, "last").h(1)
    )  # fmt: skip
    assert both.bits == ("m0", "last", "m1")


def test_a_sum_keeps_names_that_do_not_clash():
    named = Circuit(2).x(0).measure(0, "m1").measure(1, "m0")
    assert Circuit(2) + named == named


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_root_of_a_rotation_by_bits_is_that_of_the_constant(turns):
    start = Circuit(2).declare("a").assign("a", 1).h(0)
    by_bits = Circuit(2).declare("a").crx(noe.bit("a") * turns * np.pi, 0, 1).power(0.5)
    constant = Circuit(2).crx(turns * np.pi, 0, 1).power(0.5)
    assert_close((start + by_bits).branches(), (start + constant).branches())


def test_equality_sees_every_field():
    a = Circuit(2).declare("a")
    circuits = [a, Circuit(2), Circuit(3), Circuit(2).declare("a", hidden=True)]
    circuits += [a.rx(1, 0), a.rx(2, 0), a.rx(1, 1), a.rx([1], 0), a.rx(1, 0, when="a")]
    circuits += [a.x(0, when=("a", 0)), a.x(0, when=("a", 1)), a.unitary(X, 0), a.unitary(Y, 0)]
    circuits += [a.measure(0, "a"), a.measure(0, "a", error=0.1), a.bit_flip(0.1, 0)]
    circuits += [a.if_("a", a.x(0)), a.if_("a", a, a.x(0)), a.while_("a", a.x(0))]
    assert len(set(circuits)) == len(circuits)
    assert [eval(repr(c)) for c in circuits] == circuits


def test_single_precision_matrices_are_made_exact():
    circuit = Circuit(1).for_(1000, Circuit(1).unitary(TURN.astype(np.complex64), 0)).measure(0)
    assert_close(circuit.distribution().sum(), 1, 1e-12)
    assert circuit.sample(3, rng=0).shape == (3, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Circuit(3).h(3), "is 3, which is out of range: expected 0 to 2$"),
        (lambda: Circuit(1).measure(0, postselect=2), "postselect is 2"),
        (lambda: Circuit(1).h(0).rx([1, 2], 0).rx([1] * 3, 0).distribution(), r"got \(2,\) for"),
        (lambda: Circuit(1).reset(0).inverse(), "gates alone, but this has reset"),
        (lambda: Circuit(1).measure(0).matrix(), "gates alone, but this has measure"),
        (lambda: Circuit(1).declare("a").x(0, when="a").matrix(), "depends on bits"),
        (lambda: Circuit(2).controlled(0, Circuit(2).x(0)), "different qubits"),
        (lambda: Circuit(2).controlled({0: 2}, Circuit(2).x(1)), "value of a control"),
        (lambda: Circuit(13).matrix(), "limit"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_new_angles_reach_the_operations_and_what_is_added_later():
    def built(a, b):
        return Circuit(1).rx(a, 0).measure(0).for_(2, lambda c: c.u(b, noe.bit(0), 0.5, 0))

    assert built(0.1, 0.2).with_angles([1.0, 2.0, 0.5]).h(0) == built(1.0, 2.0).h(0)
    batch = built(0.1, 0.2).with_angles([[1.0, 2.0, 0.5], [3.0, 4.0, 0.5]]).h(0)
    assert_close(batch.angles, [[1, 2, 0.5], [3, 4, 0.5]])
    assert_close(built([1.0, 3.0], 2.0).angles, [[1, 2, 0.5], [3, 2, 0.5]])


def test_the_older_names_of_u():
    assert Circuit(2).u2(1, 2, 0).cu3(1, 2, 3, 0, 1) == (
        Circuit(2).u(np.pi / 2, 1, 2, 0).cu(1, 2, 3, 0, 0, 1)
    )


def test_long_powers_of_what_has_no_one_matrix_are_loops():
    turns = np.array([0.01, 0.02])
    power = Circuit(1).rx(turns, 0).id(0).power(-50)
    assert_close(power.matrix(), Circuit(1).rx(-50 * turns, 0).matrix(), 1e-13)
    ones = Circuit(9).x(0).controlled(range(8), lambda c: c.id(8)).power(101)
    assert ones.measure(0).outcomes() == {"1": 1}
    assert Circuit(1).power(0.5) == Circuit(1)


def test_a_control_reaches_into_a_loop():
    circuit = Circuit(2).controlled(0, lambda c: c.for_(2, lambda c: c.s(1)))
    assert_close(circuit.matrix(), np.diag([1, 1, 1, -1]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.controlled([0, 0], lambda c: c.x(1)), "controls must be different"),
        (lambda c: c + 1, "unsupported operand"),
        (lambda c: c.if_(None, c), "test must be an expression"),
        (lambda c: c.append("h"), "expected an Operation"),
        (lambda c: c.outcomes({"m0"}), "bits must be a list of names, got set"),
        (lambda c: c.branches(np.eye(4) / 4), "call density_matrices"),
        (lambda c: c.operations[0].matrix, "measure is not a gate"),
        (lambda c: c.operations[0].replace(angle=1), "only the fields qubits, bit"),
        (lambda c: c.rx(noe.bit(0), 0).operations[1].matrix, "depends on bits"),
        (lambda c: ~(noe.bit(0) + 1), "write == 0"),
        (lambda c: noe.Expression("sin", 1, 2), "no expression 'sin' of 2"),
        (lambda c: noe.Expression("max", 1, 2), "no expression 'max' of 2"),
        (lambda c: Circuit.from_qasm(b"qubit q;"), "got bytes"),
        (lambda c: Circuit.from_qasm("qubit q;", [1]), "inputs must be a dict"),
        (lambda c: noe.equivalent(c, c, tolerance=[0.1]), "tolerance must be one number"),
        (lambda c: noe.equivalent(c, c, True, qubits="01"), "a list or a dict of qubits"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(Circuit(2).measure(0))


def test_circuits_that_are_written_otherwise_are_not_equal():
    start, x = Circuit(2).measure(0, "a").measure(1, "b"), lambda c: c.x(0)
    circuits = [
        *(start, start.x(0), start.x(1), start.y(0), start.reset(0), start.controlled(1, x)),
        *(start.x(0, when=test) for test in ("a", "b", ("a", 0), ("a", 1), noe.bit("a") > 0)),
        *(start.rx(angle, 0) for angle in (1, 2, [1, 2], [[1, 2]], noe.bit("a"))),
        *(start.unitary(X, 0), start.unitary(Y, 0), start.bit_flip(0.1, 0), start.bit_flip(1, 0)),
        *(start.measure(0, "a", **more) for more in ({}, {"postselect": 0}, {"error": 0.1})),
        *(start.assign("a", 0), start.assign("a", 1), start.assign("b", 1)),
        *(start.if_("a", x), start.if_("b", x), start.if_("a", x, x), start.while_("a", x)),
        *(start.for_(1, x), start.for_(2, x), start.for_(2, lambda c: c.x(1))),
    ]
    for a, b in itertools.product(circuits, repeat=2):
        assert (a == copy.deepcopy(b)) is (a is b)
    assert len({*circuits, *map(copy.deepcopy, circuits)}) == len(circuits)
    assert start.operations[0] != "measure"


def test_a_batch_may_have_angles_that_all_its_members_share():
    turns = np.array([[0.1], [0.2]]) + np.arange(3)
    circuit = Circuit(1).ry(turns[:, :1], 0).ry(0.5, 0).ry([0, 1, 2], 0).measure(0)
    assert_close(circuit.distribution()[..., 1], np.sin((turns + 0.5) / 2) ** 2)
