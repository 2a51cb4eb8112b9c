"""Every quantum model, beside operators built another way and `noe_ref.definition`."""

from functools import reduce
from types import SimpleNamespace

import numpy as np
import pytest
from autograd import grad, make_vjp
from autograd.differential_operators import make_jvp_reversemode
from hypothesis import given
from hypothesis import strategies as st

import noe_ref as noe
from noe_ref import definition
from noe_ref import strategies as some
from noe_ref.learning.objective import objective
from noe_ref.learning.training import total_loss
from noe_ref.models import adjoints
from tests.support import assert_close

N, FEW = st.integers(1, 3), st.integers(1, 3)
LEVELS = st.sampled_from([2, 3, (3, 2, 3)])
MODELS = st.one_of(
    st.builds(noe.PaperModel, N, FEW),
    st.builds(noe.LayeredModel, N, FEW, FEW),
    st.builds(noe.ReversedModel, N, FEW, FEW),
    st.builds(noe.ProjectiveModel, st.just(3), st.sampled_from([3, 4, 5, 8, 11]), levels=LEVELS),
    st.builds(noe.InstrumentModel, st.just(3), FEW, levels=LEVELS),
    st.builds(noe.CommutingModel, N),
)


def gram_schmidt(row, n_rows):
    columns = []
    for a in (row.reshape(n_rows, -1, 2) @ [1, 1j]).T:
        for _ in range(2):
            a = a - sum(w * np.vdot(w, a) for w in columns)
        columns.append(a / np.linalg.norm(a))
    return np.transpose(columns)


def circuit_matrix(row, n):
    block = [(name, [q]) for q in range(n) for name in ("rx", "rz", "rx")]
    block += [("rxx", [q, q + 1]) for q in range(n - 1)]
    steps = zip(block * (len(row) // len(block)), row, strict=True)
    gates = [definition.on(definition.gate(name, t), qubits, n) for (name, qubits), t in steps]
    return reduce(np.matmul, gates[::-1])


def defined_question(model, params, question):
    row, k, dim = params[question], model.question_levels[question], model.dim
    if isinstance(model, noe.PaperModel):
        return definition.paper_observable(row)
    if isinstance(model, noe.LayeredModel):
        v, z = circuit_matrix(row, model.n_qubits), definition.on(definition.Z, [0], model.n_qubits)
        return v.conj().T @ z @ v if isinstance(model, noe.ReversedModel) else v @ z @ v.conj().T
    if isinstance(model, noe.CommutingModel):
        u = gram_schmidt(params, dim)
        return u @ definition.on(definition.Z, [question], model.n_questions) @ u.conj().T
    if isinstance(model, noe.InstrumentModel):
        operators = gram_schmidt(row[: 2 * k * dim**2], k * dim).reshape(k, dim, dim)
    else:
        w = gram_schmidt(row, dim)
        bases = [w[:, x * dim // k : (x + 1) * dim // k] for x in range(k - 1)]
        operators = [basis @ basis.conj().T for basis in bases]
        operators.append(np.eye(dim) - sum(operators))
    return SimpleNamespace(operators=[[each] for each in operators])


@given(MODELS, st.data())
def test_distributions_and_likelihoods_follow_the_definition(model, data):
    seeded = st.integers(0, 2**32).map(model.init)
    params = data.draw(some.parameters(model) if isinstance(model, noe.LayeredModel) else seeded)
    order = data.draw(st.lists(st.integers(0, model.n_questions - 1), min_size=1, max_size=4))
    questions = [defined_question(model, params, q) for q in range(model.n_questions)]
    expected = definition.distribution(questions, order)
    answers = noe.all_answers([model.question_levels[q] for q in order])
    assert_close(model.distribution(params, order), expected, 1e-13)
    assert_close(np.exp(model.log_probability(params, order, answers)), expected, 1e-13)
    assert_close(definition.distribution(model.measurements(params), order), expected, 1e-13)
    if isinstance(model, noe.LayeredModel):
        assert_close(model.circuit(params, order).distribution(), expected, 1e-13)


def test_shared_subproducts_give_the_branches_of_every_order_and_trial():
    model, rng = noe.ProjectiveModel(5, 16, levels=(2, 3, 2, 2, 1)), np.random.default_rng(0)
    params, orders = model.init(rng, 2), [*noe.random_orders(5, 12, rng).tolist(), [4], [0, 0, 2]]
    for own, tables in zip(params, model.distributions(params, orders), strict=True):
        for order, p in zip(orders, tables, strict=True):
            expected = noe.distribution(model.measurements(own), order)
            assert_close(p[: len(expected)], expected, 1e-15)
    assert model.distribution(params, [0, 0, 2, 3, 0])[:, 8:24].max() < 1e-30


@pytest.mark.parametrize(("gap", "scale"), [(1e-4, 1), (1e-9, 1), (1, 1e-200), (1, 1e200)])
def test_nearly_dependent_or_extreme_columns_are_still_made_orthonormal(gap, scale):
    model = noe.InstrumentModel(1, 2)
    a = model.init(0).reshape(4, 2, 2)
    a[:, 1] = a[:, 0] + gap * a[:, 1]
    w = model.operators(scale * a.reshape(1, -1)).reshape(4, 2)
    assert_close(w.conj().T @ w, np.eye(2), 1e-15)
    assert_close(w, gram_schmidt(a, 4), 1e-14 / gap)


def test_orders_too_long_for_the_cache_follow_the_rule():
    model, orders = noe.InstrumentModel(2, 3), [[0, 1] * 8, [1, 1, 0, 0] * 4]
    params = model.init(0)
    expected = [noe.distribution(model.measurements(params), order) for order in orders]
    assert_close(model.distributions(params, orders), expected, 1e-15)


@pytest.mark.parametrize(
    "model",
    [
        noe.InstrumentModel(4, 2, levels=(2, 3, 2, 3)),
        noe.ProjectiveModel(4, 5, levels=(2, 3, 2, 3)),
        noe.ProjectiveModel(4, 9, levels=(2, 3, 2, 1)),
        noe.ReversedModel(4, 2, 2),
        noe.CommutingModel(2),
        noe.CircuitModel(4, 1, lambda t: noe.Circuit(1).ry(t[0], 0).measure(0, error=0.1)),
    ],
    ids=repr,
)
def test_gradients_by_hand_equal_those_that_autograd_traces(model, monkeypatch):
    rng, params = np.random.default_rng(0), model.init(0, trials=3)
    orders = rng.integers(model.n_questions, size=(40, 4))
    orders[:, 1] = (orders[:, 0] + 1) % model.n_questions
    answers = model.sample(params[0], orders, 40, rng)
    scales = [noe.Scale.rating(range(n)) for n in model.question_levels]
    table = noe.Tasks(orders[:9], model.distributions(params[0], orders[:9]), scales=scales)
    counts, weights = table.draw(500, rng), rng.normal(size=3)

    def f(p):
        scores = model.log_probability(p, orders, answers).mean(axis=-1)
        return objective(model, counts, (3,))(p) + total_loss(model, table, (3,))(p) + scores

    ours = make_vjp(f)(params)[0](weights)
    along = make_jvp_reversemode(f)(params)(params**2)  # this differentiates the pull-backs
    monkeypatch.setattr(adjoints, "derivative_order", lambda x: 2)
    assert_close(ours, make_vjp(f)(params)[0](weights), 1e-10)
    assert_close(along @ weights, (ours * params**2).sum(), 1e-9)


@pytest.mark.parametrize("n_qubits", [1, 2, 3])
def test_the_reversed_model_depends_on_just_its_effective_angles(n_qubits):
    model, weights = noe.ReversedModel(3, n_qubits), np.random.default_rng(0).normal(size=8)
    slopes = grad(lambda p: model.distribution(p) @ weights)(model.init(0))
    unused = ~model.effective
    assert abs(slopes[unused]).max(initial=0) < 1e-14
    assert abs(slopes[model.effective]).min() > 1e-5


def test_the_reversed_model_fits_clinton_gore_as_well_as_any_projectors():
    poll = noe.load("clinton-gore")
    reversed_, free = (
        noe.fit(m, poll, 0) for m in (noe.ReversedModel(2), noe.ProjectiveModel(2, 4))
    )
    assert_close(reversed_.deviance, free.deviance, 1e-5)


@pytest.mark.parametrize("model", [noe.PaperModel(2), noe.LayeredModel(2, 2, 1)], ids=repr)
def test_zeta_has_no_slope_where_a_pair_commutes_up_to_rounding(model):
    params = np.repeat(model.init(0)[:1], 2, axis=0)
    params[1, 0] += np.pi  # the opposite axis
    assert model.noncommutativity(params) < 1e-13
    assert not grad(model.noncommutativity)(params).any()
    params[1, 0] += 1e-9
    assert abs(grad(model.noncommutativity)(params)).max() > 1
