"""The tests that a user would write from the manual, on a right simulator and on wrong ones."""

import re

import numpy as np
import pytest
from autograd import jacobian
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref import laws
from noe_ref import strategies as some
from noe_ref.circuits.operations import walk
from noe_ref.models import MODELS
from tests.test_laws import no_collapse, purifies, reversed_bits, sticks_to_no, transposes
from tests.test_strategies import drawn

SEEDS = range(2)
THREE = st.lists(some.observables(4), min_size=3, max_size=3)
CASE = THREE, some.orders(3), some.states(4)
LONG = THREE, some.orders(3, min_length=2), some.states(4)
MIXED = THREE, some.orders(3), some.density_matrices(4), some.density_matrices(4)


def right(observables, order, state):
    """Density matrices and (I ± Q)/2."""
    branches = [np.outer(state, state.conj()) if state.ndim == 1 else state]
    for k in order:
        both = [(np.eye(len(state)) + sign * observables[k]) / 2 for sign in (1, -1)]
        branches = [p @ rho @ p for rho in branches for p in both]
    return [rho.trace().real for rho in branches]


def drops_imaginary_parts(observables, order, state):
    return right(observables, order, state.real)


NATURAL = {
    laws.normalisation: (CASE, drops_imaginary_parts),
    laws.order_invariance: ((some.commuting_families(4, 3), *CASE[1:]), sticks_to_no),
    laws.order_dependence: (some.noncommuting_pairs(4), no_collapse),
    laws.repeatability: (CASE, no_collapse),
    laws.causality: (LONG, reversed_bits),
    laws.qq_equality: (LONG, sticks_to_no),
    laws.unitary_covariance: ((*CASE, some.unitaries(4)), transposes),
    laws.linearity: (MIXED, purifies),
    laws.equals_definition: (some.sequences(), transposes),
}


def run(law, backend, cases, number, examples):
    @seed(number)
    @settings(
        max_examples=examples, report_multiple_bugs=False, phases=[Phase.generate, Phase.shrink]
    )
    @given(st.tuples(*cases) if isinstance(cases, tuple) else cases)
    def test(case):
        law(backend, *case)

    test()


def failing_code(law, backend, cases, number):
    with pytest.raises(AssertionError) as caught:
        run(law, backend, cases, number, 200)
    code = caught.value.__notes__[0].removeprefix("To run this case again:\n")
    with pytest.raises(AssertionError, match=re.escape(str(caught.value)[:30])):
        exec(code, {backend.__name__: backend})
    return code


@pytest.mark.parametrize("number", SEEDS)
@pytest.mark.parametrize("law", NATURAL)
def test_a_right_simulator_passes(law, number):
    run(law, right, NATURAL[law][0], number, 10)


@pytest.mark.parametrize("number", SEEDS)
@pytest.mark.parametrize("law", NATURAL)
def test_a_wrong_one_fails_with_a_small_case_that_runs(law, number):
    cases, wrong = NATURAL[law]
    code = failing_code(law, wrong, cases, number)
    assert not re.search(r"\d\.\d{3}", code), code
    assert not re.search(r"order=\(\d, \d, ", code), code


@pytest.mark.parametrize("number", SEEDS)
def test_programs_shrink_to_the_fault(number):
    def runs_loops_once(circuit):
        def once(block):
            for op in block:
                yield (op.replace(times=1) if op.name == "for_" else op).with_blocks(once)

        return noe.Circuit(circuit.n_qubits, once(circuit.operations), circuit.bits).outcomes()

    cases = (some.programs(operations=["x", "h", "cx", "measure", "reset", "for_", "if_"]),)
    code = failing_code(laws.equals_definition, runs_loops_once, cases, number)
    circuit = eval(re.search("measurements=(.*),", code)[1], {"Circuit": noe.Circuit, "noe": noe})
    assert len(list(walk(circuit.operations))) <= 4, code


@given(some.programs() | some.circuits())
def test_our_circuits_equal_the_definition(circuit):
    laws.equals_definition(noe.Circuit.outcomes, circuit)
    laws.equals_definition(noe.Circuit.distribution, circuit)


@given(some.sequences(binary=False, max_qubits=3) | some.sequences(mixed=True))
def test_our_rule_equals_the_definition(case):
    laws.equals_definition(noe.distribution, *case)


EVERY_MODEL = [
    *(noe.PaperModel(2), noe.LayeredModel(2, 2, 1), noe.ReversedModel(2, 2, 1)),
    *(noe.QubitModel(2), noe.RotationModel(), noe.CommutingModel(2)),
    *(noe.ProjectiveModel(2, 2), noe.InstrumentModel(2, 1, levels=(3, 2))),
    noe.CircuitModel(2, 1, lambda t: noe.Circuit(1).ry(t[0], 0).bit_flip(0.1, 0).measure(0)),
    *(noe.OrderFreeModel(2), noe.RepetitionModel(2), noe.CarelessModel(2), noe.MarkovModel(2)),
    *(noe.LatentClassModel(2, 1), noe.LatentRepetitionModel(2, 2), noe.HiddenMarkovModel(2, 2)),
    noe.CarryOverModel(2, 2),
    noe.SaturatedModel([(0, 1), (1,)]),
]


def test_every_model_is_tried():
    assert {*map(type, EVERY_MODEL)} == {entry.kind for entry in MODELS.values()}


@pytest.mark.parametrize("model", EVERY_MODEL, ids=lambda model: type(model).__name__)
@settings(max_examples=15)
@given(st.data())
def test_every_model_keeps_the_laws_at_the_parameters_drawn(model, data):
    def p(params):
        return model.distribution(params, (0, 1))

    params = data.draw(some.parameters(model))
    laws.gradient_consistency(p, jacobian(p), params)
    if model.is_quantum:
        laws.model_definition(model.distribution, model, params, (0, 1))
    else:
        with pytest.raises(ValueError, match="holds of a quantum model"):
            laws.model_definition(model.distribution, model, params, (0, 1))


def test_small_probabilities_of_every_size_are_drawn():
    found = np.concatenate([noe.distribution(*case) for case in drawn(some.sequences(), 200)])
    assert np.histogram(found, 10.0 ** np.arange(-12, 0, 2))[0].min() >= 3


@pytest.mark.parametrize("kind", [some.circuits, some.programs])
def test_a_simulator_of_circuits_that_drops_rare_outcomes_fails(kind):
    def prunes(circuit):
        return {bits: p for bits, p in circuit.outcomes().items() if p > 1e-10}

    with pytest.raises(AssertionError, match="definition"):
        run(laws.equals_definition, prunes, (kind(),), 0, 500)
