"""`equivalent` against the definition, and against cases worked on paper."""

import numpy as np
import pytest

import noe_ref as noe
from noe_ref import Circuit, definition
from noe_ref.circuits.equivalence import equivalent
from tests.circuits.programs import Programs

BELL = Circuit(2).h(0).cx(0, 1).measure(0).measure(1)
TELEPORT = (
    Circuit(3).h(1).cx(1, 2).cx(0, 1).h(0).measure(0).measure(1).x(2, when="m1").z(2, when="m0")
)


def choi_states(circuit):
    n = circuit.n_qubits
    wide = Circuit(2 * n, circuit.operations, circuit.bits, circuit.hidden_bits)
    final = definition.final_states(wide, np.eye(2**n).ravel() / np.sqrt(2**n))
    return {x: f @ f.conj().T for x, f in final.items()}


def defined_distance(a, b, states):
    p, q = (choi_states(c) if states else definition.outcomes(c) for c in (a, b))
    gaps = [np.atleast_2d(p.get(x, 0) - q.get(x, 0)) for x in p.keys() | q.keys()]
    return sum(np.linalg.norm(gap, "nuc") for gap in gaps) / 2


def assert_shown(same):
    assert not same
    w = same.witness
    chances = [definition.outcomes(c).get(w.outcome, 0) for c in w.circuits]
    np.testing.assert_allclose(w.probabilities, chances, rtol=0, atol=1e-12, equal_nan=False)
    assert abs(np.sqrt(chances[0]) - np.sqrt(chances[1])) > min(same.distance, 1e-3) / 100


@pytest.mark.parametrize("states", [False, True])
@pytest.mark.parametrize("seed", range(16))
def test_random_programs_have_the_defined_distance(seed, states):
    a = Programs(seed, n=2, special=seed % 2, postselect=seed % 2 == 0).circuit(10)
    kept = [op for k, op in enumerate(a.operations) if k != seed % 10]
    b = Circuit(2, kept, a.bits, a.hidden_bits)
    expected = defined_distance(a, b, states)
    same = equivalent(a, b, states)
    assert abs(same.distance - expected) < 1e-12
    assert bool(same) == (expected < 1e-12)
    if not same:
        assert_shown(same)
    assert equivalent(a, a.decomposed(), states)


def test_phases_of_a_branch_do_not_count_but_relative_ones_do():
    a = Circuit(2).h(0).measure(0)
    assert equivalent(a, a.gphase(0.3, when="m0").z(0), states=True)
    assert equivalent(a, a.s(1, when="m0"))
    assert_shown(equivalent(a, a.s(1, when="m0"), states=True))
    turned = equivalent(Circuit(1), Circuit(1).rz(0.4, 0), states=True)
    assert abs(turned.distance - np.sin(0.2)) < 1e-15


def test_kraus_operators_count_only_by_their_channel():
    unread = Circuit(1).declare("h", hidden=True).measure(0, "h")
    assert equivalent(unread, Circuit(1).phase_flip(0.5, 0), states=True)
    assert equivalent(Circuit(1).reset(0), unread.x(0, when="h"), states=True)
    assert_shown(equivalent(unread, Circuit(1), states=True))


def test_the_witness_state_is_an_input_of_the_first_circuit():
    a, b = Circuit(2).sx(1).cx(0, 1).measure(1), Circuit(2).sxdg(1).cx(0, 1).measure(1)
    w = equivalent(a, b, states=True, final_qubits={}).witness
    assert w.input[1] in "rl"
    chances = [c.outcomes(state=w.state).get(w.outcome, 0) for c in (a, b)]
    assert sorted(np.round(chances, 12)) == [0, 1]
    np.testing.assert_allclose(chances, w.probabilities, rtol=0, atol=1e-14, equal_nan=False)


def test_routing_and_spare_qubits():
    routed = Circuit(127).h(100).swap(100, 7).cx(7, 50).measure(7).measure(50).h(100)
    assert equivalent(BELL, routed, True, qubits=[100, 50, 3], final_qubits=[7, 50])
    assert not equivalent(BELL, routed, True, qubits=[100, 50])
    assert not equivalent(BELL, routed, True, qubits=[50, 100], final_qubits=[7, 50])
    assert equivalent(Circuit(1), TELEPORT, True, final_qubits=[2], bits=[])
    assert_shown(equivalent(Circuit(1), TELEPORT.z(2, when="m0"), True, final_qubits=[2], bits=[]))
    assert equivalent(Circuit(2).swap(0, 1), Circuit(2), True, final_qubits=[1, 0])
    assert_shown(equivalent(Circuit(2), Circuit(2), True, final_qubits=[1, 0]))
    assert_shown(equivalent(Circuit(1), Circuit(2).cx(0, 1), True))  # the spare keeps a copy
    assert equivalent(Circuit(500).x(499).x(499), Circuit(500), True)


def test_postselection_counts_up_to_one_overall_chance():
    lucky = Circuit(3).h(1).cx(1, 2).cx(0, 1).h(0).measure(0, postselect=0).measure(1, postselect=0)
    assert equivalent(Circuit(1), lucky, True, final_qubits=[2], bits=[])
    # Both always leave |0>, but one accepts |1> half as often as |0>.
    fair = Circuit(2).measure(1, postselect=0).reset(0)
    biased = Circuit(2).ch(0, 1).measure(1, postselect=0).reset(0)
    same = equivalent(fair, biased, True, qubits={0: 0})
    assert_shown(same)
    assert abs(same.distance - 1 / 6) < 1e-14
    assert same.witness.input == "e0"


@pytest.mark.parametrize("states", [False, True])
def test_impossible_postselection(states):
    never, always = (Circuit(1).reset(0).measure(0, postselect=x) for x in (1, 0))
    same = equivalent(never, always, states)
    assert not same
    assert same.distance == 1
    assert same.witness.probabilities[0] == 0
    with pytest.raises(noe.ImpossibleOutcomeError, match="both"):
        equivalent(never, never, states)


@pytest.mark.parametrize("states", [False, True])
def test_small_differences_are_seen(states):
    def rare(angle):
        return Circuit(2).reset(0).ry(angle, 0).measure(0)

    for angle in (0, 1, np.pi):
        assert_shown(equivalent(rare(angle), rare(angle + 1e-6), states))
    assert_shown(equivalent(rare(2e-8).measure(1), rare(2e-8).x(1, when="m0").measure(1), states))
    assert equivalent(rare(1), rare(1 + 1e-6), states, tolerance=1e-6)
    assert not equivalent(rare(1), rare(1 + 1e-6), states, tolerance=1e-7)


@pytest.mark.parametrize("states", [False, True])
def test_rounding_is_not_a_difference(states):
    deep = Circuit(3)
    for k, angle in enumerate(np.random.default_rng(0).uniform(-3, 3, 700)):
        deep = deep.h(k % 3).rzz(angle, k % 3, (k + 1) % 3).t(k % 2)
    end = Circuit(3).depolarize(1e-15, 0, 1).measure(0).measure(1)
    assert equivalent(deep + deep.decomposed().inverse() + end, end, states)


@pytest.mark.parametrize("angle", [1, 1e-2, 2e-3])
@pytest.mark.parametrize("states", [False, True])
def test_a_loop_that_is_summed_equals_its_closed_form(angle, states):
    def attempt(c):
        return c.u(1, 2, 3, 1).reset(0).ry(angle, 0).u(-1, -3, -2, 1).measure(0, "done")

    loop = Circuit(2).declare("done").while_(~noe.bit("done"), attempt).measure(1)
    assert equivalent(Circuit(2).reset(0).x(0).measure(0, "done").measure(1), loop, states)


def test_many_bits_stay_sparse():
    ones = Circuit(1).h(0)
    for _ in range(100):
        ones = ones.measure(0)
    assert equivalent(ones.measure(0), ones.z(0).measure(0), states=True)
    assert equivalent(ones.measure(0), ones.x(0).measure(0)).witness.outcome == "0" * 101


def named(*names):
    c = Circuit(len(names)).x(0)
    for q, name in enumerate(names):
        c = c.measure(q, name)
    return c


def test_bits_are_matched_by_name_or_else_by_position():
    reordered = Circuit(2).x(0).measure(1, "b[0]").measure(0, "a[0]")
    assert equivalent(named("a", "b"), reordered).matching == "by name"
    assert equivalent(named("a", "b"), reordered)
    assert not equivalent(named("a", "b"), named("b", "a"))
    assert equivalent(named("a", "b"), named("b", "a"), bits={"a": "b", "b": "a"})
    same = equivalent(named("m0", "m1"), named("c[0]", "c[1]"))
    assert same
    assert "by position: m0 with c[0], m1 with c[1]" in str(same)
    assert equivalent(named("c[0]", "c[1]"), named("d[0]", "d[1]", "e"), bits={"c": "d"})
    assert equivalent(named("a").declare("h", hidden=True), named("a[0]", "h[0]"))


@pytest.mark.parametrize(
    ("a", "b", "options", "message"),
    [
        (named("a", "b"), named("b", "c"), {}, "b is in both"),
        (named("a"), named("a", "b"), {}, "numbers differ"),
        (
            named("a").declare("b", hidden=True),
            named("b").declare("a", hidden=True),
            {},
            "working memory in the other",
        ),
        (named("a"), named("c[0]", "c[1]"), {"bits": {"a": "c"}}, "one size"),
        (Circuit(1).x(0), Circuit(1), {}, "states=True"),
        (Circuit(2).x(1), Circuit(1), {"states": True}, "spare qubits second"),
        (BELL, BELL, {"qubits": [0, 0]}, "place of its own"),
        (BELL, BELL, {"final_qubits": [0, 2]}, "out of range"),
        (BELL, BELL, {"qubits": [0]}, "each of"),
        (BELL, BELL, {"tolerance": -1}, "tolerance"),
        (BELL, BELL.rx([1, 2], 0), {}, "batch"),
        (BELL, "OPENQASM 2.0;", {}, "from_qasm"),
        (named(*"abcdefghijklm"), named(*"abcdefghijklm"), {"states": True}, "limit"),
    ],
)
def test_what_cannot_be_decided_is_refused(a, b, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        equivalent(a, b, **options)


def test_a_million_rounds_may_add_up_their_rounding_errors():
    def loop(extra):
        start = noe.Circuit(2).declare("d")
        return start.while_(~noe.bit("d"), lambda c: extra(c.reset(0).ry(2e-3, 0).measure(0, "d")))

    undone = loop(lambda c: c.rz(np.pi / 2, 1).sx(1).rz(np.pi / 2, 1).h(1))
    assert noe.equivalent(loop(lambda c: c), undone, states=True)
    assert not noe.equivalent(loop(lambda c: c), loop(lambda c: c.rz(1e-9, 1)), states=True)


def test_what_a_result_prints():
    a, b = Circuit(2).h(0).measure(0, "q1").z(1, when="q1"), Circuit(2).h(0).measure(0, "b")
    assert repr(noe.equivalent(a, b, states=True)).splitlines() == [
        "Not equivalent: over all inputs, the bits and the states left behind are 0.5 apart.",
        "From |-+>, measuring qubit 1 in X at the end, the outcome q1=1, q1_=0 has probability 0 "
        "in the first circuit and 1 in the second.",
        "Bits are matched by position: q1 with b.",
    ]
    close = noe.equivalent(*(Circuit(1).ry(t, 0).measure(0) for t in (1, 1 + 2e-8)))
    assert "0.229848847 in the first circuit and 0.229848855 in the second" in str(close.witness)


@pytest.mark.parametrize(("n", "ending"), [(8, "a[7] with b[7]."), (9, "a[7] with b[7], ....")])
def test_eight_pairs_of_bits_are_listed(n, ending):
    a, b = (Circuit(1).declare(name, n).assign(name, 1) for name in "ab")
    assert repr(noe.equivalent(a, b)).endswith(ending)
