"""Values and derivatives up to the third, in both modes, where branches and weights are zero."""

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad, make_jvp, value_and_grad
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref import Circuit
from tests.circuits import plain
from tests.circuits.programs import Moving
from tests.support import assert_close

pytestmark = pytest.mark.filterwarnings("ignore:Output seems independent")


def forwards(f, k=0):
    return lambda *args: make_jvp(f, k)(*args)(1.0)[1]


each_mode = pytest.mark.parametrize("d", [grad, forwards])


@settings(suppress_health_check=list(HealthCheck), max_examples=settings().max_examples // 2)
@given(
    seed=st.integers(0, 2**32),
    n_qubits=st.integers(1, 2),
    mixed=st.booleans(),
    by=st.lists(
        st.tuples(st.sampled_from([grad, forwards]), st.integers(0, 1)), min_size=1, max_size=3
    ),
)
def test_derivatives_at_special_angles_equal_the_plain_ones(each_way, seed, n_qubits, mixed, by):
    def mean(simulate):
        def f(s, t):
            circuit, d = (
                Moving(s, t, seed, n_qubits, special=True, loops=False).circuit(8),
                2**n_qubits,
            )
            rho = (1 - s) * np.diag(np.eye(d)[0]) + s * np.full((d, d), 1 / d) if mixed else None
            return anp.sum(simulate(circuit, rho) * np.cos(np.arange(16)))

        return f

    ours, theirs = mean(Circuit.distribution), mean(plain.distribution)
    try:
        assert_close(value_and_grad(ours)(0.0, 0.0)[0], ours(0.0, 0.0), 1e-15)
    except noe.ImpossibleOutcomeError:
        assume(False)
    for mode, k in by:
        ours, theirs = mode(ours, k), forwards(theirs, k)
    expected = theirs(0.0, 0.0)
    assert_close(ours(0.0, 0.0), expected, 1e-10 * max(1, abs(expected)))


@each_mode
@pytest.mark.parametrize("resets", [1, 9])
def test_a_branch_that_only_a_change_of_the_start_opens(d, resets, each_way):
    def first(p):  # p (1 + cos(1 + p)) / 2
        circuit = Circuit(1).rx(np.pi, 0).measure(0)
        circuit = circuit.for_(resets, lambda c: c.ry(1 + p, 0).reset(0)).ry(1 + p, 0).measure(0)
        return circuit.distribution(anp.diag(anp.array([1 - p, p])))[0]

    assert_close([d(first)(0.0), d(d(first))(0.0)], [(1 + np.cos(1)) / 2, -np.sin(1)])


@each_mode
@pytest.mark.parametrize("resets", [3, 40])
def test_an_unlikely_postselection_after_resets(d, resets, each_way):
    def last(t):  # cos²(t/2)
        circuit = Circuit(2).ry(t, 0).for_(resets, Circuit(2).cz(0, 1).reset(1)).ry(-t, 0)
        p = circuit.ry(1e-8, 0).measure(0, postselect=1).ry(t, 0).measure(0).distribution()
        assert p[0] == p[1] == 0
        assert_close(float(noe.core.autodiff.value(p[3])), np.cos(0.35) ** 2)
        return p[3]

    assert_close([d(last)(0.7), d(d(last))(0.7)], [-np.sin(0.7) / 2, -np.cos(0.7) / 2], 1e-12)


@each_mode
@pytest.mark.parametrize("p", [0.0, 1e-14, 0.3, 1.0])
def test_rates_have_derivatives_at_zero(d, p, each_way):
    def flipped(p):  # (1 - (1 - 2p)^5) / 2
        return Circuit(1).for_(5, Circuit(1).bit_flip(p, 0)).measure(0).distribution()[1]

    x = 1 - 2 * p
    assert_close([d(flipped)(p), d(d(flipped))(p)], [5 * x**4, -40 * x**3], 1e-13)


def test_two_variables_make_a_second_derivative():
    def both(a, b):  # sin²((a + b)/2)
        return Circuit(1).ry(a, 0).ry(b, 0).measure(0).distribution()[1]

    assert_close(grad(grad(both, 0), 1)(0.0, 0.0), 0.5)


@each_mode
def test_the_ket_of_an_impossible_branch_has_a_slope(d):
    assert_close(d(lambda t: anp.real(Circuit(1).ry(t, 0).measure(0).branches()[1, 1]))(0.0), 0.5)


@each_mode
def test_slopes_of_a_matrix_and_of_kraus_operators(d):
    def damped(t):
        kraus = [[[1, 0], [0, anp.cos(t)]], [[0, anp.sin(t)], [0, 0]]]
        return Circuit(1).x(0).channel(kraus, 0).measure(0).outcomes()["0"]

    assert_close(d(damped)(0.4), np.sin(0.8))
    assert_close(d(lambda t: anp.real(Circuit(2).ry(t, 1).matrix()[1, 0]))(0.4), np.cos(0.2) / 2)


def test_what_has_no_derivative_is_refused():
    with pytest.raises(ValueError, match="no derivative at the rate 1"):
        grad(lambda p: Circuit(1).amplitude_damp(p, 0).distribution()[0])(1.0)
    with pytest.raises(ValueError, match="shots have no derivative"):
        grad(lambda t: Circuit(1).ry(t, 0).measure(0).sample(9).mean())(1.0)


def test_a_batch_of_rates_that_starts_at_zero():
    def flipped(rates):  # r/2 + r/2 - r²/2, as each of two channels flips with chance r/2
        return Circuit(1).depolarize(rates, 0).depolarize(rates, 0).measure(0).distribution()[:, 1]

    rates = np.array([0.0, 0.25, 0.5])
    assert_close(grad(lambda r: flipped(r).sum())(rates), 1 - rates)
