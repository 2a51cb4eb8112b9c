"""Large circuits stay right, and the limits fall where a count by hand puts them."""

import numpy as np
import pytest
from autograd import grad

import noe_ref as noe
from noe_ref import Circuit
from noe_ref.circuits import builder, results
from noe_ref.circuits.engine import runs
from noe_ref.core import limits
from noe_ref.models import circuits
from tests.core.boundaries import assert_needs
from tests.support import assert_close, assert_drawn_from


def repeated(circuit, times):
    return sum([circuit] * (times - 1), circuit)


def slope(circuit, state=None):
    return lambda: grad(lambda t: circuit.with_angles(t).distribution(state)[0])(circuit.angles)


def test_twelve_qubits_end_in_their_places():
    angles, circuit = np.linspace(0.2, 2.9, 12), Circuit(12)
    for q in np.random.default_rng(0).permutation(12):
        circuit = circuit.ry(angles[q], q)
    qubits = np.stack([np.cos(angles / 2), np.sin(angles / 2)], axis=1)[:, None]
    swapped = qubits[[0, 1, 9, 3, 4, 5, 6, 7, 8, 2, 10, 11]]
    assert_close(circuit.swap(2, 9).branches(), noe.kron(*swapped))


@pytest.mark.parametrize("record", [0, 1, 2, 9])
def test_a_condition_reads_an_early_record_after_the_work_is_halved(record, monkeypatch):
    coins = repeated(Circuit(2).h(0).measure(0), 10)
    answers = noe.all_answers([2] * 11)
    monkeypatch.setattr(runs, "_PIECE", 16)
    copied = coins.x(1, when=(record, 1)).measure(1).distribution()
    assert_close(copied, (answers[:, record] == answers[:, 10]) / 2**10)


def test_work_is_the_sum_of_the_states_on_the_way():
    # After the start, the qubit is turned and read in each of 1, 2, ... 16 branches. In all but
    # the first it is prepared too.
    coins = repeated(Circuit(12).ry(1.0, 0).measure(0), 5)
    assert_needs(1 + 2 * 2 * 31 + 2 * 30, "WORK", coins.distribution)
    assert_needs(3 * 185, "WORK", coins.with_angles(np.ones((3, 5))).distribution)
    with pytest.raises(ValueError, match="kept for the derivative"):
        slope(repeated(coins, 5))()


def test_memory_is_the_largest_state_held():
    parities = repeated(Circuit(6).h(0).measure_pauli("ZZZZZZ"), 10)
    assert_needs(2**10 * 2**6, "AMPLITUDES", parities.branches)
    assert_needs(2**8, "AMPLITUDES", lambda: Circuit(8).distribution(np.eye(256)[0]))
    batch = Circuit(4).rx([1, 2, 3], 0).measure(0)
    assert_needs(3 * 2 * 64, "AMPLITUDES", batch.distribution)  # 64 for each gate's matrices
    assert_needs(3 * 2 * 16**2, "AMPLITUDES", batch.density_matrices)
    assert_needs(3 * 2, "PROBABILITIES", batch.distribution)


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(limits, "BLOCK", 1)
    monkeypatch.setattr(limits, "AMPLITUDES", limits.AMPLITUDES._replace(most=2**16))


def test_memory_that_nothing_reads_again_is_forgotten(little_memory):
    hop = Circuit(3).h(1).cx(1, 2).cx(0, 1).h(0).measure(0).measure(1)
    hop = hop.x(2, when=(1, 1)).z(2, when=(0, 1)).reset(0).reset(1).swap(0, 2)
    chain = (Circuit(3).ry(np.pi / 3, 0) + repeated(hop, 100)).measure(0, "out")
    assert_close(chain.distribution(bits="out"), [0.75, 0.25], 1e-13)


@pytest.mark.parametrize(
    "body",
    [
        lambda c: c.h(0).measure(0, "b"),
        lambda c: c.h(0).measure_pauli("Z", "b"),
        lambda c: c.h(0).measure(0, "b", when=noe.bit("b") < 2),
        lambda c: c.measure(0, "b", error=0.5),
        lambda c: c.h(0).measure(0, "a").assign("b", noe.bit("a") ^ noe.bit("b")),
    ],
)
def test_a_bit_that_is_overwritten_merges_its_branches(body, little_memory):
    start = Circuit(1).declare("b")
    for circuit in (start.for_(60, body), repeated(body(start), 60)):
        assert_close(circuit.distribution(bits="b"), [0.5, 0.5], 1e-13)


def test_noise_and_flips_on_every_qubit_hold_few_of_them(little_memory):
    noisy, active = Circuit(12), Circuit(40)
    for q in range(12):
        noisy = noisy.bit_flip(0.5, q)
    for q in range(40):
        active = active.x(q).measure(q)
    for q in range(40):
        active = active.x(q, when=(q, 1))
    for q in range(40):
        noisy, active = noisy.measure(q) if q < 12 else noisy, active.measure(q)
    assert_close(noisy.distribution(), np.full(2**12, 2.0**-12))
    assert active.outcomes() == {"1" * 40 + "0" * 40: 1}


def test_a_slope_at_the_rate_zero_needs_one_error_at_most(little_memory):
    def clean(p):
        found = repeated(Circuit(1).measure(0, error=p), 24).outcomes()
        assert len(found) == 25
        return found["0" * 24]

    assert grad(clean)(0.0) == -24


def test_a_pure_state_stays_one_ket_through_resets(little_memory):
    circuit = Circuit(12).h(0)
    for q in range(10):
        circuit = circuit.cx(q, q + 1)
    circuit = circuit.for_(30, Circuit(12).rx(0.3, 11).reset(11).cz(11, 0))
    assert_close(circuit.measure_pauli("X" * 11 + "I").distribution(), [1, 0], 1e-13)


@pytest.mark.parametrize("error", [0, 1e-12])
def test_forty_digits_of_a_phase(error, little_memory):
    digits, circuit = f"{0xA5C3F19B27:040b}", Circuit(2).declare("c", 40).x(1)
    for k in range(40):
        circuit = (
            circuit.reset(0).h(0).cp(2 * np.pi * int(digits[39 - k :], 2) / 2 ** (k + 1), 0, 1)
        )
        circuit = (
            circuit.p(-np.pi * noe.register("c", 40) / 2**k + error, 0).h(0).measure(0, f"c[{k}]")
        )
    found = circuit.outcomes()
    assert_close(found.pop(digits[::-1]), 1, 1e-13)
    assert sum(found.values()) == pytest.approx(40 * error**2 / 4, rel=0.02, abs=0)


def test_shots_never_list_the_outcomes(little_memory):
    flips = repeated(Circuit(1).ry(np.pi / 3, 0).measure(0), 80).sample(500, rng=0)
    assert_drawn_from(np.diff(flips, prepend=0).reshape(-1, 2) % 2, np.array([9, 3, 3, 1]) / 16)


@pytest.mark.parametrize("angle", [1.0, 1e-3, 1e-11])
def test_rejected_shots_are_drawn_again(each_way, angle):
    coins = repeated(Circuit(2).h(0).measure(0), 2).ry(angle, 1, when=(0, 0))
    shots = coins.ry(2 * angle, 1, when=(0, 1)).measure(1, postselect=1).sample(2000, rng=0)
    chances = np.sin([angle / 2, angle]) ** 2
    assert_drawn_from(shots, np.kron(chances / chances.sum(), [0, 0.5, 0, 0.5]))


def test_many_postselections_do_not_underflow(each_way):
    zeno = Circuit(5).h(1).h(2).h(3).h(4).measure(2).measure(3).measure(4)
    zeno = zeno.for_(600, Circuit(5).reset(0).ry(1.0, 0).measure(0, "kept", postselect=1))
    assert_close(zeno.measure(1).distribution(bits=["m0", "m3"]), [0.25] * 4)


@pytest.mark.parametrize("n", [20, 60, 3000])
def test_too_many_outcomes_are_refused(n, monkeypatch):
    monkeypatch.setattr(runs, "_PIECE", 2**12)
    monkeypatch.setattr(results, "OUTCOMES", results.OUTCOMES._replace(most=2**14))
    with pytest.raises(ValueError, match="outcomes, and the limit is"):
        repeated(Circuit(1).h(0).measure(0), n).outcomes()


def test_blocks_nest_up_to_a_limit():
    circuit = Circuit(1).x(0).measure(0, "a")
    for _ in range(64):
        circuit = Circuit(1).if_(True, circuit)
    assert circuit.outcomes() == {"1": 1}
    with pytest.raises(ValueError, match="nested blocks"):
        Circuit(1).for_(1, circuit)


def test_operations_and_qubits_are_counted():
    assert_needs(3, "OPERATIONS", lambda: Circuit(1).h(0).x(0).measure(0), builder)
    assert_needs(3, "QUBITS", lambda: Circuit(3), builder)


@pytest.mark.parametrize("ancillas", [False, True])
def test_a_models_circuit_is_counted_before_it_is_built(ancillas):
    model = noe.LayeredModel(3, 2, 2)

    def build():
        return model.circuit(model.init(0, trials=2), (2, 0, 1, 0), ancillas)

    assert_needs(len(build().operations), "OPERATIONS", build, circuits)


def test_shots_are_independent(each_way):
    coin = Circuit(1).h(0).measure(0)
    heads = [coin.sample(2, rng=seed)[:, 0] for seed in range(400)]
    assert_drawn_from(np.array(heads), np.full(4, 1 / 4))
