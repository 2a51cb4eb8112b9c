"""`noe.explain` of a circuit."""

import numpy as np
import pytest
import sympy
from autograd import grad

import noe_ref as noe
from noe_ref.circuits import gates
from noe_ref.derivations.exact import Exact
from noe_ref.plots import circuit_labels
from noe_ref.plots.derivations import branch_tree
from tests.circuits.programs import Programs
from tests.derivations.test_explain import squeezed
from tests.support import assert_close

A = noe.bit("a")
SYMBOLIC = [sympy.cos(sympy.Symbol("t")), sympy.sin(sympy.Symbol("t"))]
UNTIL_ZERO = noe.Circuit(1).h(0).measure(0, "a").while_(A, lambda c: c.h(0).measure(0, "a"))


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_the_engine(seed):
    circuit = Programs(seed, special=seed % 3 == 0).circuit(length=3)
    z = np.random.default_rng(seed).normal(size=(8, 2, 2)) @ [1, 1j]
    state = z @ z.conj().T / np.vdot(z, z) if seed % 5 == 0 else z[:, 0] / np.linalg.norm(z[:, 0])
    steps = noe.explain(circuit, state=state)
    assert_close(steps.distribution, circuit.distribution(state), 1e-13)
    assert steps.outcomes.keys() == circuit.outcomes(state=state).keys()
    assert steps.trees()[""].n_leaves >= len(steps.steps[-1])
    if seed % 5:
        assert steps.latex().isascii()


def test_corrections_are_shown_where_they_act():
    bell = noe.Circuit(2).h(0).cx(0, 1).measure(0, "a")
    steps = noe.explain(bell.if_(A, lambda c: c.x(1), lambda c: c.rx(np.pi / 2, 0)))
    text = squeezed(steps)
    assert "Step 4: if a = 1, X on qubit 1 a acts state - ---- ----- 0 no |00⟩ 1 yes |10⟩" in text
    assert "Step 5: if a = 0, RX(π/2) on qubit 0" in text
    labels = [text.get_text() for text in branch_tree(steps).axes[0].texts]
    assert labels == [
        *("ψ", "0.5", "a = 0", "RX(π/2) on qubit 0", "0.5"),
        *("0.5", "a = 1", "X on qubit 1", "0.5"),
    ]


def test_noise_splits_a_branch_and_kets_stay_kets():
    one = sympy.Matrix([1, 0])
    steps = noe.explain(noe.Circuit(1).bit_flip(0.1, 0).measure(0, error=(0, 0.5)), state=one)
    assert "I 0 9/10 1 |0⟩ X 0 (misread) 1/20 1/2 |1⟩ X 1 1/20 1/2 |1⟩" in squeezed(steps)
    assert steps.outcomes == {"0": sympy.Rational(19, 20), "1": sympy.Rational(1, 20)}


def test_a_loop_is_shown_for_three_rounds_and_summed_for_all():
    steps = noe.explain(UNTIL_ZERO)
    assert "Step 7: if a = 1 (round 3), H on qubit 0" in str(steps)
    assert "With probability 0.0625 the loop goes on" in squeezed(steps)
    assert_close(steps.distribution, [1, 0])
    assert steps.trees()[""].n_leaves == 5


def test_exact_steps_of_a_loop():
    t = sympy.Symbol("t")
    steps = noe.explain(UNTIL_ZERO, state=sympy.Matrix([1, 0]))
    assert "With probability 1/16 the loop goes on" in squeezed(steps)
    assert_close(steps.distribution, [1, 0])
    steps = noe.explain(UNTIL_ZERO, state=[sympy.cos(t), sympy.sin(t)])
    assert "It is left out" in str(steps)
    with pytest.raises(ValueError, match="decimals only"):
        _ = steps.outcomes


def test_a_loop_of_many_branches_is_shown_for_one_round():
    def attempt(c):
        return c.h(0).h(1).measure(0, "c[0]").measure(1, "c[1]")

    signed = (noe.register("c", 2) + 2) % 4 - 2
    steps = noe.explain(noe.Circuit(2).declare("c", 2).while_(signed != -1, attempt))
    assert "Step 4: if c != 3 (round 1), measure qubit 1" in str(steps)
    assert "Step 5: and so on With probability 0.75" in squeezed(steps)
    assert len(steps.trees()[""].levels()) == 4  # the start, two bits, and "and so on"
    assert_close(steps.distribution, [0, 0, 0, 1], 1e-14)


def test_names_and_postselection():
    circuit = noe.Circuit(2).h(0).cx(0, 1).measure(0, postselect=1).measure(1)
    text = squeezed(noe.explain(circuit, names=["Alice", "Bob"], answers=["up", "down"]))
    assert "up 0.5 discarded down 0.5 |11⟩" in text
    assert "down down 1" in text.partition("The distribution of the bits")[2]


@pytest.mark.parametrize(
    ("circuit", "options", "message"),
    [
        (noe.Circuit(6), {}, "limit is 5"),
        (noe.Circuit(4), {"state": np.eye(16) / 16}, "limit is 8"),
        (noe.Circuit(1).for_(10**9, lambda c: c.h(0)), {}, "limit is 100"),
        (noe.Circuit(1).for_(10**9, lambda c: c), {}, "limit is 100"),
        (noe.Circuit(1).while_(True, lambda c: c.h(0)), {}, "never ends"),
        (noe.Circuit(1).while_(True, lambda c: c.h(0).measure(0, "a")), {}, "never ends"),
        (noe.Circuit(1).while_(True, lambda c: c), {"state": SYMBOLIC}, "never ends"),
        (UNTIL_ZERO.for_(200, lambda c: c.h(0)), {}, "limit is 100"),
        (noe.Circuit(1).for_(7, lambda c: c.h(0).measure(0, "a")), {}, "limit is 64"),
        (noe.Circuit(1).rx([1.0, 2.0], 0), {}, "not a batch"),
        (noe.Circuit(1), {"order": [0]}, "its own order"),
        (noe.Circuit(1), {"state": [1, 0, 0]}, "dimension 2"),
        (noe.Circuit(1).measure(0), {"names": ["a", "b"]}, "names must be 1"),
        (noe.Circuit(1).measure(0, postselect=1), {}, "probability zero"),
        (noe.Circuit(1).rx(0.3, 0), {"state": sympy.Matrix([1, 0])}, "no short exact form"),
    ],
)
def test_bad_input(circuit, options, message):
    with pytest.raises(ValueError, match=message):
        noe.explain(circuit, **options)


def test_a_gradient_is_refused():
    with pytest.raises(TypeError, match="no gradient"):
        grad(lambda t: noe.explain(noe.Circuit(1).rx(t, 0).measure(0)).outcomes["0"])(0.5)


def test_a_formula_has_the_brackets_that_it_needs_in_words_and_in_a_picture():
    c = noe.register("c", 2)
    angle = (-2) ** c / (np.pi / 2)
    assert "RX(((-2) ** c) / (π/2))" in str(
        noe.explain(noe.Circuit(1).declare("c", 2).rx(angle, 0))
    )
    assert circuit_labels.formula(angle) == "((-2)**c[0:1])/(π/2)"


def test_part_of_a_register_is_not_called_by_its_name():
    circuit = noe.Circuit(1).declare("c", 3).rx(noe.register("c", 2), 0)
    assert "RX((c[0] + 2 c[1]))" in str(noe.explain(circuit))


def test_the_name_of_a_function_stays_text():
    angle = noe.Expression("bits_to_float", noe.bit("a"))
    assert r"bits\_to\_float" in noe.explain(noe.Circuit(1).declare("a").rx(angle, 0)).latex()


def test_exact_steps_of_a_gate_of_three_angles():
    # U(θ, φ, λ)|0> = cos(θ/2)|0> + exp(iφ) sin(θ/2)|1>, so <X> = sin θ cos φ.
    circuit = noe.Circuit(1).u(np.pi / 4, np.pi / 4, 0, 0).h(0).measure(0)
    quarter = sympy.Rational(1, 4)
    assert noe.explain(circuit, state=sympy.Matrix([1, 0])).outcomes == {
        "0": 3 * quarter,
        "1": quarter,
    }


@pytest.mark.parametrize("twelfths", [(1, 5, 7, 11), (3, -2, 1, 0), (101, 47, -35, 1)])
def test_every_gate_has_an_exact_form_at_multiples_of_a_twelfth(twelfths):
    for name, n in gates.N_ANGLES.items():
        matrix = gates.matrix(name, [k * np.pi / 12 for k in twelfths[:n]])
        assert_close(Exact(set()).converted(matrix).astype(complex), matrix, 1e-14)
