"""`while` loops, against geometric series and other closed forms."""

import numpy as np
import pytest
from autograd import grad

import noe_ref as noe
from noe_ref import Circuit, bit, register
from noe_ref.circuits.engine import loops, runs
from tests.support import assert_close, assert_drawn_from

OK = bit("ok")


def coin(c, p, qubit=0, into="ok"):
    return c.reset(qubit).bit_flip(p, qubit).measure(qubit, into)


def until_success(p, t):
    """Qubit 1 turns by t in each of n rounds, so its mean Z is Re E[exp(int)]."""
    return Circuit(2).declare("ok").while_(~OK, lambda c: coin(c, p).ry(t, 1)).measure(1)


def chance_of_zero(p, t):
    return (1 + (p / (p + np.expm1(-1j * t))).real) / 2


@pytest.mark.parametrize("p", [1, 0.9, 0.1, 1e-6, 1e-12])
def test_a_loop_is_summed_to_rounding_however_rarely_it_ends(p):
    zero = chance_of_zero(p, 2 * p)
    assert_close(until_success(p, 2 * p).distribution(), [0, 0, zero, 1 - zero], 1e-14)


def test_two_rare_ways_out_keep_their_ratio():
    start = Circuit(2).declare("ok").declare("b")
    race = start.while_(~OK & ~bit("b"), lambda c: coin(coin(c, 1e-9), 3e-9, 1, "b"))
    expected = np.array([0, 3e-9 * (1 - 1e-9), 1e-9 * (1 - 3e-9), 3e-18])
    assert_close(race.distribution()[1:] / expected[1:] * expected.sum(), np.ones(3), 1e-13)


def test_the_gamblers_ruin():
    place = register("x", 4)

    def step(c):
        return c.h(0).measure(0, "up").assign("x", place + 2 * bit("up") - 1)

    walk = Circuit(1).declare("x", 4).assign("x", 3).while_(place % 15 != 0, step)
    assert walk.outcomes("x") == pytest.approx({"0000": 0.8, "1111": 0.2}, abs=1e-14)


def test_a_counter_of_rounds_has_the_geometric_distribution():
    counted = Circuit(1).declare("ok").declare("n", 32)
    counted = counted.while_(~OK, lambda c: coin(c, 0.5).assign("n", register("n", 32) + 1))
    found = {int(key[::-1], 2): p for key, p in counted.outcomes("n").items()}
    assert_close([found[n] * 2**n for n in range(1, 90)], np.ones(89), 1e-13)
    assert max(found) < 100


def test_a_counter_that_is_not_asked_for_costs_nothing():
    counted = Circuit(1).declare("ok").declare("n", 32)
    counted = counted.while_(~OK, lambda c: coin(c, 1e-9).assign("n", register("n", 32) + 1))
    assert_close(counted.distribution(bits="ok"), [0, 1])


def test_loops_nest_and_postselect():
    inner = until_success(1e-3, 1e-3).operations[0]

    def outer(c):
        return coin(c.assign("ok", 0).append(inner), 1e-3, 0, "done")

    nested = Circuit(2).declare("ok").declare("done").while_(~bit("done"), outer).measure(1)
    assert_close(nested.distribution(bits="m0")[0], chance_of_zero(1e-6, 1e-3), 1e-13)

    def lossy(c):  # qubit 1 in |1> passes each round with chance 1/2
        return coin(c.reset(2).ch(1, 2).measure(2, "lost", postselect=0), 0.25)

    filtered = Circuit(3).declare("ok").h(1).while_(~OK, lossy).measure(1)
    assert_close(filtered.distribution(bits="m0"), [1 / 1.2, 0.2 / 1.2])


def halved(c):
    return c.h(0).measure(0, "kept", postselect=0)


@pytest.mark.parametrize("p", [1e-6, 1e-16])
def test_a_postselection_costs_a_rare_loop_no_digits(p):
    def body(c):
        return coin(c.measure(2, "kept", postselect=0), p).h(1).t(1)

    circuit = Circuit(3).h(0).measure(0, "ok").assign("first", OK).while_(~OK, body).measure(1)
    assert_close(circuit.distribution(bits="first"), [0.5, 0.5])


def test_a_postselection_does_not_hide_an_endless_loop():
    start = Circuit(2).h(1).measure(1, "a")
    with pytest.raises(noe.EndlessLoopError, match=r"probability 0\.5;"):
        start.while_("a", lambda c: c.h(0).measure(1, "a", postselect=1)).measure(0).outcomes()


@pytest.mark.parametrize("rounds", [100, 250])
def test_a_loop_keeps_what_postselection_has_made_small(rounds):
    n, start = register("n", 8), Circuit(2).declare("n", 8).h(1).measure(1, "a")

    def counted(c):
        return c.while_(n < rounds, lambda c: halved(c).assign("n", n + 1))

    either = start.if_("a", counted, lambda c: c.for_(rounds, halved))
    assert_close(either.distribution(bits="a"), [0.5, 0.5], 1e-13)


def test_underflow_that_cannot_be_rescaled_is_refused():
    with pytest.raises(ValueError, match="cannot be rescaled"):
        Circuit(1).if_(True, lambda c: c.for_(1073, halved)).outcomes()


def test_a_register_that_each_round_overwrites_is_one_start():
    def flips(c):
        for k in range(7):
            c = coin(c, 0.5, 0, f"c[{k}]")
        return c

    assert_close(flips(Circuit(1)).while_(register("c", 7), flips).distribution()[0], 1, 1e-13)


def test_a_fault_in_a_state_that_cannot_occur_does_not_count():
    def body(c):
        c = c.h(1).measure(1, "k").h(1).assign("inverse", 1 // (1 - bit("k")))
        return coin(c, 0.5)

    circuit = Circuit(2).declare("ok").h(1).while_(~OK, body)
    assert circuit.outcomes("inverse") == pytest.approx({"1": 1}, abs=1e-14)


def test_a_rare_end_is_sampled_without_running_every_round(each_way):
    circuit = until_success(1e-7, 1e-7)
    assert_drawn_from(circuit.sample(4000, rng=0), [0, 0, 0.75, 0.25])


def test_derivatives_of_a_loop():
    def zero(p, t):
        return until_success(p, t).outcomes("m0")["0"]

    p, t, z = 0.01, 0.02, 0.01 + np.expm1(-0.02j)
    assert_close(grad(zero, 0)(p, t), (1 / z - p / z**2).real / 2, 1e-11)
    assert_close(grad(zero, 1)(p, t), (1j * p * np.exp(-1j * t) / z**2).real / 2, 1e-11)
    assert_close(grad(grad(zero, 1), 1)(p, 0.0) * p**2, -(2 - p) / 2, 1e-12)  # -E[n²]/2


def test_a_loop_that_is_entered_with_probability_zero_has_a_second_derivative():
    def flagged(t):
        circuit = Circuit(1).ry(t, 0).measure(0, "go").assign("ok", ~bit("go"))
        return circuit.while_(~OK, lambda c: coin(c, 0.01)).outcomes()["11"]

    assert_close(grad(grad(flagged))(0.0), 0.5)


@pytest.mark.parametrize(
    "call", [Circuit.outcomes, Circuit.density_matrices, lambda c: c.sample(99, rng=0)]
)
def test_a_loop_that_may_never_end_is_refused_with_that_probability(each_way, call):
    trapped = Circuit(2).declare("ok").ry(np.pi / 3, 1)
    trapped = trapped.while_(~OK, lambda c: c.reset(0).ch(1, 0).rz(0.3, 1).measure(0, "ok"))
    with pytest.raises(noe.EndlessLoopError, match=r"probability 0\.75;") as error:
        call(trapped)
    assert_close(error.value.probability, 0.75)


def test_a_trap_that_is_never_entered_does_no_harm():
    safe = Circuit(2).declare("ok").rx(np.pi, 1)
    safe = safe.while_(~OK, lambda c: c.reset(0).cry(0.1, 1, 0).measure(0, "ok"))
    assert_close(safe.distribution(), [0, 1])


def test_a_loop_too_large_to_sum_meets_the_limit_on_rounds(monkeypatch):
    monkeypatch.setattr(loops, "ROUNDS", loops.ROUNDS._replace(most=100))
    n = register("n", 40)
    with pytest.raises(ValueError, match=r"after 100 rounds.* probability 1\."):
        Circuit(1).declare("n", 40).while_(n >= 0, lambda c: c.assign("n", n + 1)).outcomes()


def test_a_qubit_that_only_a_later_round_entangles_joins_the_sum():
    def body(c):  # from the fourth round on, each one turns qubit 1 by π/2 about Y
        c = c.ry(np.pi / 2, 1, when=count == 3).assign("n", count + 1, when=count < 3)
        return c.reset(0).ry(2 * np.arcsin(1e-3), 0).measure(0, "ok")

    count, stay = noe.register("n", 2), 1 - 1e-6
    circuit = Circuit(2).declare("ok").declare("n", 2).while_(~OK, body).measure(1, "out")
    ones = 1e-6 * (stay**3 / 2 + stay**4 + stay**5 / 2) / (1 - stay**4)
    assert_close(circuit.outcomes("out")["1"], ones, 1e-9)


def test_a_derivative_towards_an_endless_loop_is_refused():
    def ends(t):
        trapped = Circuit(1).ry(t, 0).measure(0, "stuck").while_("stuck", Circuit(1))
        return trapped.distribution()[0]

    assert ends(0.0) == 1
    with pytest.raises(ValueError, match="derivative may not exist"):
        grad(grad(ends))(0.0)


def scrambling(n):
    """A loop whose resets give it ever more Kraus operators."""

    def attempt(c):
        for q in range(n - 1):
            c = c.ry(0.3 + q, q).cx(q, q + 1)
        return coin(c, 0.9)

    return Circuit(n).declare("ok").while_(~OK, attempt).measure(n - 1)


def test_a_short_loop_with_many_operators_is_run_round_by_round():
    expected = noe.definition.outcomes(scrambling(5))
    assert_close(scrambling(5).distribution(), [0, 0, expected["10"], expected["11"]])
    assert scrambling(7).sample(50, rng=0)[:, 0].all()


def test_the_shots_of_a_loop_or_a_wide_mixture_are_followed(monkeypatch):
    monkeypatch.delattr(runs.Execution, "probabilities")
    assert_drawn_from(until_success(0.5, np.pi).sample(999, rng=0), [0, 0, 1 / 3, 2 / 3])
    noisy = Circuit(7).bit_flip(0.25, 0)
    for q in range(6):
        noisy = noisy.cx(q, q + 1)
    assert_drawn_from(noisy.measure(6).sample(999, rng=0), [0.75, 0.25])


def test_an_endless_part_that_is_rounding_error_leaves_the_gradient_alone():
    def ends(t):
        trapped = Circuit(2).ry(t * 1e-11, 0).measure(0, "stuck").while_("stuck", Circuit(1))
        return trapped.ry(t, 1).measure(1).distribution()[1]

    assert_close(grad(ends)(1.0), np.sin(1) / 2)


def test_a_rare_end_is_summed_on_several_qubits():
    def body(c):
        return c.cx(1, 2).cx(2, 3).cx(3, 4).reset(0).ry(2e-4, 0).measure(0, "ok")

    # A round's gates have order 4, and leave qubit 2 at 1 after an odd number of rounds.
    circuit = Circuit(5).declare("ok").x(1).while_(~OK, body).measure(2, "odd")
    assert_close(circuit.outcomes("odd")["1"], 1 / (2 - np.sin(1e-4) ** 2), 1e-12)


@pytest.mark.parametrize("k", [50, 80, 94, 120])
def test_a_rare_postselection_sees_the_tail_of_a_loop(k):
    """The number of tosses has no memory: given k or more, it is k half of the time."""
    n = register("n", 10)
    c = Circuit(2).declare("ok").declare("n", 10)
    c = c.while_(~OK, lambda c: coin(c, 0.5).assign("n", n + 1))
    c = c.x(1, when=n >= k).measure(1, "kept", postselect=1)
    key = f"1{f'{k:010b}'[::-1]}1"
    assert_close(c.outcomes()[key], 0.5, 1e-12)
    assert_close(noe.definition.outcomes(c)[key], 0.5, 1e-12)
    assert_close(np.trace(c.density_matrices()[int(key, 2)]), 0.5, 1e-12)
