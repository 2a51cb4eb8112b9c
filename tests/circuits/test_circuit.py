import pickle

import numpy as np
import pytest
from autograd import hessian, jacobian, make_jvp
from hypothesis import given, settings
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref import Circuit, definition, strategies
from noe_ref.circuits.engine import runs
from noe_ref.circuits.features import FEATURES
from noe_ref.circuits.gates import N_ANGLES, WIDTHS
from noe_ref.circuits.operations import Gate, Measure
from noe_ref.laws import finite_differences
from tests.circuits.programs import states_by_definition
from tests.support import assert_close

BELL = Circuit(2).h(0).cx(0, 1)


def long_circuit(seed, n, length):
    """Every operation, on enough qubits that blocks of gates must be split."""
    rng, circuit = np.random.default_rng(seed), Circuit(n)
    for k in range(1, length + 1):
        name = str(rng.choice([*FEATURES[:19], "reset", "ry"]))
        qubits, angles = rng.permutation(n)[: WIDTHS.get(name, 1)], rng.uniform(-3, 3, 1)
        conditioned = circuit.n_measurements and name != "reset" and rng.random() < 0.3
        when = (rng.integers(circuit.n_measurements), rng.integers(2)) if conditioned else None
        circuit = getattr(circuit, name)(*angles[: N_ANGLES.get(name, 0)], *qubits, when=when)
        if k % (length // 4) == 0:
            string = "".join(rng.choice(list("IXYZ"), n))
            circuit = (
                circuit.measure_pauli(string) if rng.random() < 0.4 else circuit.measure(k % n)
            )
    return circuit


@pytest.mark.parametrize(
    ("circuit", "expected"),
    [
        (Circuit(1), [1]),
        (Circuit(1).x(0).measure(0).x(0).measure(0), [0, 0, 1, 0]),
        (Circuit(1).h(0).measure(0).h(0).measure(0), [0.25] * 4),
        (Circuit(1).ry(np.pi / 3, 0).measure(0).measure(0), [0.75, 0, 0, 0.25]),
        (BELL.measure_pauli("ZZ").measure_pauli("XX"), [1, 0, 0, 0]),
        (BELL.measure_pauli("-YY").measure_pauli("-II"), [0, 1, 0, 0]),
        (BELL.reset(0).measure(0).measure(1), [0.5, 0.5, 0, 0]),
        (BELL.measure(0).x(1, when=(0, 0)).measure(1), [0, 0.5, 0, 0.5]),
        (Circuit(1).h(0).measure(0).ry(np.pi / 3, 0).measure(0, postselect=0), [0.75, 0, 0.25, 0]),
        (Circuit(2).unitary(np.eye(4)[[1, 0, 2, 3]], 1, 0).measure(0).measure(1), [0, 0, 1, 0]),
        (Circuit(1000).x(999).cx(999, 3).measure(3), [0, 1]),
    ],
    ids=str,
)
def test_worked_by_hand(circuit, expected):
    assert_close(circuit.distribution(), expected)


@pytest.mark.parametrize("name", WIDTHS)
def test_each_method_makes_its_gate(name):
    n, angles = WIDTHS[name], [0.7, 1.9, -0.4, 2.3][: N_ANGLES[name]]
    (op,) = getattr(Circuit(3).measure(0), name)(*angles, *range(n), when=(0, 1)).operations[1:]
    assert (op.name, op.when) == (name, (0, 1))
    assert_close(op.matrix, definition.gate(name, *angles))


@settings(max_examples=100)
@given(strategies.circuits())
def test_agrees_with_the_definition(circuit):
    states = states_by_definition(circuit)
    assert_close(circuit.distribution(), np.einsum("xii->x", states).real, 1e-12)
    assert_close(circuit.density_matrices(), states, 1e-12)
    assert_close(circuit.decomposed().distribution(), circuit.distribution(), 1e-12)
    assert eval(repr(circuit)).operations == circuit.operations


@pytest.mark.parametrize("seed", range(3))
def test_long_circuits_agree_too(seed, each_way):
    circuit = long_circuit(seed, 5, 120)
    states = states_by_definition(circuit)
    assert_close(circuit.density_matrices(), states)
    assert_close(circuit.decomposed().distribution(), np.einsum("xii->x", states).real)


@given(strategies.circuits(max_qubits=2, operations=set(FEATURES) - {"postselect"}), st.data())
def test_any_start(circuit, data):
    rho = data.draw(strategies.density_matrices(2**circuit.n_qubits))
    assert_close(circuit.density_matrices(rho), states_by_definition(circuit, rho), 1e-13)


def test_conditions_follow_their_branches_when_the_work_is_halved(monkeypatch):
    circuit, angles = Circuit(1), np.linspace(0.3, 2.5, 11)
    for k, angle in enumerate(angles):
        circuit = circuit.ry(angle, 0).measure(0).x(0, when=(k, 1))
    expected = noe.kron(*np.stack([np.cos(angles / 2), np.sin(angles / 2)], 1)[:, None] ** 2)[0]
    monkeypatch.setattr(runs, "_PIECE", 16)
    assert_close(circuit.distribution(), expected)


def test_kets_left_behind():
    half = np.sqrt(0.5)
    assert_close(BELL.measure(1).reset(1).branches(), [[half, 0, 0, 0], [0, 0, half, 0]])
    assert_close(BELL.measure(1, postselect=1).branches(), [[0, 0, 0, 0], [0, 0, 0, 1]])
    with pytest.raises(ValueError, match="density_matrices"):
        BELL.reset(0).branches()


def test_small_probabilities_survive_many_resets():
    circuit = Circuit(2).h(0).rz(2e-7, 0)
    for _ in range(30):
        circuit = circuit.h(1).reset(1).cx(1, 0)
    assert abs(circuit.h(0).measure(0).distribution()[1] / 1e-14 - 1) < 1e-6


def test_the_slope_worked_by_hand():
    def mean(t):
        return Circuit(1).ry(t, 0).measure(0).ry(t, 0).measure(0).distribution() @ [1, -1, 1, -1]

    t = np.pi / 4  # the mean is cos² t
    assert_close([jacobian(mean)(t), make_jvp(mean)(t)(1.0)[1], hessian(mean)(0.0)], [-1, -1, -2])


@pytest.mark.parametrize("postselect", [None, 0])
@pytest.mark.parametrize("at_zero", [False, True])
def test_derivatives_equal_finite_differences(postselect, at_zero, each_way):
    circuit = long_circuit(1, 3, 24)
    for _ in range(4):  # enough resets that the kets are compressed
        circuit = circuit.ryy(0.4, 0, 1).reset(0)
    circuit = circuit.h(1).measure(1, postselect=postselect)
    angles = circuit.angles * (not at_zero)

    def mean(angles):
        return circuit.with_angles(angles).distribution() @ np.cos(np.arange(32))

    assert_close(jacobian(mean)(angles), finite_differences(mean, angles), 1e-10)


def test_a_batch_is_a_loop(each_way):
    circuit = long_circuit(2, 3, 40).measure(0, postselect=0).rx(0.1, 0)
    angles = np.random.default_rng(0).normal(size=(2, 3, len(circuit.angles)))
    batch = circuit.with_angles(angles)
    each = [[circuit.with_angles(a).distribution() for a in row] for row in angles]
    assert_close(batch.distribution(), each)
    assert_close(batch.angles, angles)
    slope = jacobian(lambda t: circuit.with_angles(t).distribution()[..., 0].sum())
    assert_close(slope(angles)[1, 2], slope(angles[1, 2]))
    assert Circuit(2).rx([1, 2, 3], 1).measure(0).distribution().shape == (3, 2)


@pytest.mark.parametrize("model", [noe.PaperModel(3), noe.LayeredModel(2, 2, 2)], ids=str)
@pytest.mark.parametrize("ancillas", [False, True])
def test_a_models_circuit_measures_its_observables(model, ancillas):
    params, order = model.init(0, trials=2), (1, 0, 1)
    circuit = model.circuit(params, order, ancillas=ancillas)
    assert circuit.n_qubits == model.n_qubits + 3 * ancillas
    assert_close(circuit.distribution(), noe.distribution(model.observables(params), order))
    gradient = jacobian(lambda x: model.circuit(x, order, ancillas).distribution()[2])(params[0])
    assert_close(gradient, jacobian(lambda x: model.distribution(x, order)[2])(params[0]))


def test_samples_follow_the_distribution():
    circuit = Circuit(1).ry(np.pi / 3, 0).measure(0).x(0).measure(0)
    shots = circuit.sample(10_000, rng=0)
    assert_close(shots.mean(axis=0), [0.25, 0.75], 0.02)
    assert_close(shots, circuit.sample(10_000, rng=0))
    assert circuit.sample(0).shape == (0, 2)


def test_a_circuit_never_changes():
    angles, base = np.ones(2), Circuit(1).h(0)
    first, second = base.measure(0), base.rx(angles, 0)
    angles[:] = 0
    assert [repr(c) for c in (base, first, pickle.loads(pickle.dumps(second)))] == [
        "Circuit(1).h(0)",
        "Circuit(1).h(0).measure(0)",
        "Circuit(1).h(0).rx([1.0, 1.0], 0)",
    ]


def ghz(n):
    circuit = Circuit(n).h(0)
    for q in range(1, n):
        circuit = circuit.cx(q - 1, q)
    return circuit


def test_qubits_that_the_result_does_not_need_cost_nothing():
    chain = ghz(1000)
    assert chain.measure(3).outcomes().keys() == {"0", "1"}
    for q in range(1000):
        chain = chain.measure(q)
    assert chain.outcomes() == pytest.approx({"0" * 1000: 0.5, "1" * 1000: 0.5}, abs=1e-15)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Circuit(0), "n_qubits must be at least 1"),
        (lambda: BELL.h(2), "out of range"),
        (lambda: BELL.h(-1), "out of range"),
        (lambda: BELL.rx(0, 0.3), "qubit of rx must be an integer"),
        (lambda: BELL.cx(1, 1), "different qubits"),
        (lambda: BELL.rx(np.nan, 0), "finite"),
        (lambda: BELL.rx(1j, 0), "real"),
        (lambda: BELL.x(0, when=(0, 1)), "only 0 measurement"),
        (lambda: BELL.measure(0).x(0, when=(0, 2)), "bit of when"),
        (lambda: BELL.measure(0).x(0, when=0), r"\(record, bit\)"),
        (lambda: BELL.measure(0, postselect=-1), "postselect"),
        (lambda: BELL.measure_pauli("Z"), "a letter for each"),
        (lambda: BELL.unitary(np.ones((2, 2)), 0), "must be unitary"),
        (lambda: BELL.unitary(np.eye(4), 0), "1 qubit"),
        (lambda: BELL.append(Gate("foo", (0,))), "no operation 'foo'"),
        (lambda: BELL.append(Gate("rx", (0,))), "takes 1 angle"),
        (lambda: BELL.with_angles([1.0]), "one for each rotation"),
        (lambda: BELL.rx([1, 2], 0).rx([1, 2, 3], 0).distribution(), "broadcast"),
        (lambda: BELL.rx([1, 2], 0).sample(1), "not a batch"),
        (lambda: BELL.rx([], 0).distribution(), "at least one circuit"),
        (lambda: BELL.distribution([1, 0]), "dimension 4"),
        (lambda: ghz(60).measure(59).distribution(), "limit"),
        (lambda: ghz(14).density_matrices(), "limit"),
        (lambda: Circuit(1, [Measure((0,))] * 60).distribution(), r"2\^60"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("flipped", [Circuit(1).x(0), Circuit(1).rx(np.pi, 0)])
def test_impossible_postselection_is_one_named_error(flipped):
    with pytest.raises(noe.ImpossibleOutcomeError):
        flipped.measure(0, postselect=0).distribution()
