"""A CircuitModel is its questions' circuits, one after another."""

import json
import math
import pickle
from functools import reduce

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad, hessian, jacobian, make_jvp

import noe_ref as noe
from noe_ref import definition
from noe_ref.models.circuit_model import CircuitModel
from noe_ref.models.questions import LinearQuestion
from tests.support import assert_close, assert_drawn_from, finite_differences

C = noe.Circuit


def plain(t):
    return C(2).ry(t[0], 0).rxx(2 * t[1] + 1, 0, 1).measure(0).crz(t[2] - t[0], 1, 0).rx(t[1], 0)


def ancilla(t):
    c = C(2).reset(1).u(*t, 0).cry(t[0], 0, 1).measure(1)
    return c.rx(t[1], 0, when=(0, 1)).if_((0, 0), lambda c: c.h(0).cu(*t, t.sum(), 0, 1).cx(0, 1))


def feedback(t):
    c = C(2).ry(t[0], 0).cry(t[1], 0, 1).measure(1, "a").reset(1)
    return c.rx(t[2], 0, when="a").ry(noe.bit("a") + 0.3, 0)


def noisy(t):
    c = C(2).for_(2, lambda c: c.ry(t[0], 0).depolarize(0.1, 0, 1)).rxx(t[1], 1, 0).s(1)
    c = c.measure_pauli("-YZ", error=(0.02, 0.1)).amplitude_damp(0.3, 1).rx(t[2], 1)
    return c.channel([0.6 * np.eye(2), 0.8 * noe.pauli("Y")], 0)


def learned_noise(t):
    rate = anp.sin(t[2]) ** 2
    return C(1).rx(t[0], 0).amplitude_damp(rate / 2, 0).measure(0, error=(rate / 3, 0)).ry(t[1], 0)


def every_rate_learned(t):
    a, b = anp.sin(t[1]) ** 2 / 3, anp.cos(t[2]) ** 2 / 3
    c = C(2).ry(t[0], 0).h(1).bit_flip(a, 0).phase_damp(b, 1).rxx(1, 0, 1).depolarize(b, 1, 0)
    c = c.pauli_noise(a, 0.1, b, 1).measure_pauli("XY", error=(b, a))
    return c.amplitude_damp(a, 1, when=(0, 1)).phase_flip(b, 0).rx(t[1], 1, when=(0, 0))


def mixes_parameters(t):
    return C(1).rx(anp.sum(t**2), 0).measure(0).ry(t[0] * anp.max(t), 0)


def branches_on_a_value(t):
    return C(1).rx(t[0] if t[1] > 0 else -2 * t[2], 0).measure(0).ry(anp.clip(t[1], -5, 5), 0)


def by_matrix(t):
    u = noe.rotation(noe.pauli("XY"), t[0])
    return C(2).unitary(u, 1, 0).controlled({1: 0}, lambda c: c.ry(t[1], 0)).measure(0).p(t[2], 1)


def no_numbers(t):
    return C(1).h(0).measure(0).reset(0)


QUESTIONS = [plain, ancilla, feedback, noisy, learned_noise, mixes_parameters, branches_on_a_value]
QUESTIONS += [by_matrix, every_rate_learned]
ORDERS = [(1, 0, 1), (0, 0, 1)]


def defined(question, params, order):
    """Each question's bit is renamed, as `+` shares named bits."""
    parts = [question(params[q]) for q in order]
    parts = [
        C(c.n_qubits, noe.circuits.rewriting.renamed(c.operations, {"a": "m0"})) for c in parts
    ]
    found = definition.outcomes(reduce(C.__add__, parts))
    return np.array([found.get(f"{x:0{len(order)}b}", 0) for x in range(2 ** len(order))])


@pytest.mark.parametrize("question", [*QUESTIONS, no_numbers])
def test_every_door_gives_the_definition(question):
    model = CircuitModel(2, 3, question)
    params = model.init(0, trials=2) * [[[1]], [[3]]]
    expected = np.array([[defined(question, p, order) for order in ORDERS] for p in params])
    assert_close(model.distributions(params, ORDERS), expected, 1e-13)
    one, order, p = params[0], ORDERS[0], expected[0, 0]
    assert_close(model.circuit(one, order).distribution(), p, 1e-13)
    assert_close(definition.distribution(model.measurements(one), order), p, 1e-13)
    assert_close(np.exp(model.log_probability(one, order, noe.all_answers([2] * 3))), p, 1e-13)
    assert_close(np.exp(model.log_probability(one, order, [1, None, 0])), p[4] + p[6], 1e-13)
    assert_close(model.observables(one)[1, 0, 0], p[:4].sum() - p[4:].sum(), 1e-13)
    assert_drawn_from(model.sample(one, order, 4000, rng=0), p)
    assert_drawn_from(model.sample(one, ORDERS * 2000, 4000, rng=0)[::2], p)
    assert_close(pickle.loads(pickle.dumps(model)).distribution(one, order), p, 1e-13)
    stored, numbers = model.storable(one)
    again = CircuitModel(**json.loads(json.dumps(stored.arguments())))
    assert_close(again.distribution(numbers, order), p, 1e-13)


@pytest.mark.parametrize("question", QUESTIONS)
def test_derivatives(question):
    model, rng = CircuitModel(2, 3, question), np.random.default_rng(0)
    params, weights, line = model.init(1) / 2, rng.normal(size=(2, 8)), rng.normal(size=(2, 3))

    def f(p):
        scores = model.log_probability(p, ORDERS, [[0, 0, 1], [1, None, 1]])
        return (model.distributions(p, ORDERS) * weights).sum() + anp.exp(scores).sum()

    def along(x):
        return f(params + line * x[0] / 10)

    slope = grad(f)(params)
    assert_close(slope, finite_differences(f, params), 1e-6)
    assert_close(make_jvp(f)(params)(line)[1], (slope * line).sum(), 1e-11)
    assert_close(hessian(along)(np.zeros(1)), finite_differences(grad(along), np.zeros(1)), 1e-6)


def test_a_noisy_question_that_passes_nothing_on_is_a_coin():
    model = CircuitModel(1, 1, lambda t: C(1).ry(t[0], 0).measure(0, error=0.1).reset(0))
    assert model.dim == 1
    assert_close(model.distribution([[np.pi / 3]], [0, 0, 0]), reduce(np.kron, [[0.7, 0.3]] * 3))


def test_derivative_at_a_noise_rate_of_zero():
    model = CircuitModel(1, 2, lambda t: C(1).ry(t[0], 0).bit_flip(t[1], 0).measure(0))
    slopes = jacobian(model.distribution)(np.array([[0.0, 0.0]]))
    assert_close(slopes[:, 0], [[0, -1], [0, 1]])
    with pytest.raises(ValueError, match="rate of bit_flip must lie between 0 and 1"):
        model.distribution([[0, -0.1]])


def test_usual_functions_are_not_called_again_and_ancillas_cost_nothing():
    def reshaped(t):
        (a, b), (c, d) = t.reshape(2, 2)
        return C(3).ry(float(a), 0).rxx(b / 3, 0, 2).rz(c + d, 1).measure(2).reset(2)

    model = CircuitModel(2, 4, reshaped)
    assert isinstance(model.parts, LinearQuestion)
    assert model.operators(model.init(0)).shape == (2, 2, 4, 4)


def test_it_fits_like_the_model_that_it_spells_out():
    poll = noe.load("clinton-gore")
    assert_close(noe.fit(noe.PaperModel(2).as_circuits(), poll, rng=0).deviance, 4.67, 0.005)


def test_math_in_place_of_autograd_is_named():
    model = CircuitModel(1, 1, lambda t: C(1).ry(math.sin(t[0]), 0).measure(0))
    with pytest.raises(TypeError, match=r"autograd\.numpy"):
        grad(lambda p: model.distribution(p)[0])(model.init(0))


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda t: C(1).h(0), "measure once.*0 times"),
        (lambda t: C(1).for_(2, lambda c: c.measure(0)), "2 times"),
        (lambda t: C(1).measure(0, postselect=0), "has postselect"),
        (lambda t: C(1).measure(0).while_((0, 1), lambda c: c.reset(0)), "has while_"),
        (lambda t: C(1).ry(t[2], 0).measure(0), "n_params=2"),
        (lambda t: C(1).ry(t, 0).measure(0), "is an array"),
        (lambda t: C(6).bit_flip(0.1, 0).measure(0), "12 qubits"),
        (lambda t: None, "must return a Circuit"),
        (C(1).measure(0), "must be a function"),
    ],
)
def test_bad_questions(question, message):
    with pytest.raises((ValueError, TypeError), match=message):
        CircuitModel(2, 2, question)


def test_operations_that_depend_on_the_parameters_are_refused():
    model = CircuitModel(1, 1, lambda t: (C(1).x(0) if t[0] < 0 else C(1)).measure(0))
    with pytest.raises(ValueError, match="same operations"):
        model.distribution([[-1]])


@pytest.mark.parametrize(
    "change", [{"matrix": [[1]]}, {"offset": [0] * 5}, {"steps": [["exec", [0], 0, 0]]}]
)
def test_stored_data_is_checked(change):
    arguments = CircuitModel(2, 3, plain).arguments()
    with pytest.raises(ValueError, match=r"do not fit|no operation"):
        CircuitModel(2, 3, arguments["question"] | change)


@pytest.mark.parametrize("question", [noisy, learned_noise])
def test_a_fit_is_saved_as_data_and_predicts_the_same(question, tmp_path):
    model, poll = CircuitModel(2, 3, question), noe.load("clinton-gore")
    best = noe.fit(model, poll, 0, restarts=1)
    noe.save_fit(tmp_path / "fit.json", best, poll)
    saved = noe.load_fit(tmp_path / "fit.json")
    assert_close(saved.predict([1, 0, 1]), model.distribution(best.params, [1, 0, 1]), 1e-13)


@pytest.mark.parametrize(
    "angle",
    [
        lambda x: x + anp.exp(-(((x - 1) / 0.02) ** 2)),
        lambda x: anp.where((x - 1) ** 2 < 1e-3, 2.0, x),
        lambda x: 2.0 if 0.99 < x < 1.01 else x,
        lambda x: x + anp.clip(1 - 1e4 * (x - 1) * (x - 1), 0, 1),
    ],
)
def test_a_narrow_bump_is_not_taken_for_a_line(angle):
    model = CircuitModel(1, 1, lambda t: C(1).ry(angle(t[0]), 0).measure(0))
    assert_close(model.distribution([[1.0]])[1], np.sin(1) ** 2)
