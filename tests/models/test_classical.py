import itertools

import numpy as np
import pytest
from autograd import grad, jacobian

import noe_ref as noe
from tests.support import assert_close, finite_differences

ORDERS = noe.all_orders(3)
MODELS = [
    noe.OrderFreeModel(3),
    noe.RepetitionModel(3),
    noe.MarkovModel(3),
    noe.SaturatedModel(ORDERS),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=str)


def told_as_a_story(pi, r, order):
    """Enumerates the opinions, and at each step whether the respondent repeats."""
    n = len(pi).bit_length() - 1
    p = np.zeros([2] * len(order))
    for share, opinion in zip(pi, itertools.product([0, 1], repeat=n), strict=True):
        for repeats in itertools.product([False, True], repeat=len(order) - 1):
            answers = [opinion[order[0]]]
            for question, repeat in zip(order[1:], repeats, strict=True):
                answers.append(answers[-1] if repeat else opinion[question])
            p[tuple(answers)] += share * np.prod([r if x else 1 - r for x in repeats])
    return p.ravel()


@pytest.mark.parametrize(
    ("n", "order"),
    [(1, [0]), (1, [0, 0]), (3, [2, 0, 1]), (3, [1]), (3, [2, 0, 2, 2]), (4, [3, 1, 0, 2])],
)
def test_opinion_models_follow_their_story(n, order):
    params = noe.RepetitionModel(n).init(0)
    pi, r = params[:-1] ** 2 / (params[:-1] ** 2).sum(), np.sin(params[-1] / 2) ** 2
    assert_close(noe.RepetitionModel(n).distribution(params, order), told_as_a_story(pi, r, order))
    free = noe.OrderFreeModel(n).distribution(params[:-1], order)
    assert_close(free, told_as_a_story(pi, 0, order))


def test_repetition_obeys_qq_and_still_has_an_order_effect():
    model = noe.RepetitionModel(2)
    ab, ba = model.distributions([1, 2, 3, 5, 1], [[0, 1], [1, 0]])
    assert_close(ab[1] + ab[2], ba[1] + ba[2])
    assert abs(ab - noe.by_question(ba, [1, 0])).max() > 0.01


def test_markov_chain_multiplies_its_links():
    params = noe.MarkovModel(3).init(0)
    yes = np.sin(params / 2) ** 2
    expected = yes[2, 0] * (1 - yes[0, 1 + 4 + 1]) * yes[2, 1 + 0 + 0]
    assert_close(noe.MarkovModel(3).distribution(params, [2, 0, 2])[0b101], expected)


@each_model
def test_batches_of_parameters_and_orders_agree_with_single_calls(model):
    params, orders = model.init(0, 2), ORDERS.reshape(2, 3, 3)
    single = [[model.distribution(params[t], order) for order in orders[t]] for t in range(2)]
    assert_close(model.distributions(params, orders), single)
    assert_close(model.distributions(params[0], orders)[0], single[0])
    assert_close(np.sum(single, axis=-1), np.ones((2, 3)))
    logs = model.log_probability(params, orders[0, 1], noe.all_answers([2] * 3))
    assert_close(np.exp(logs[0]), single[0][1])


@each_model
def test_a_large_batch_has_each_trials_gradient(model):
    slope = grad(lambda params: model.log_probability(params, [2, 0, 1], [1, 1, 0]).sum())
    params = model.init(0, 200)
    assert_close(slope(params)[-1], slope(params[-1]), 1e-12)


@each_model
def test_gradients_equal_finite_differences(model):
    def p(params):
        return model.distribution(params, [2, 0, 1])

    assert_close(jacobian(p)(model.init(1)), finite_differences(p, model.init(1)), 1e-9)


@each_model
@pytest.mark.parametrize("order", [[2, 0, 1], [[2, 0, 1]] * 20_000], ids=["shared", "own"])
def test_samples_follow_the_distribution(model, order):
    params = model.init(2)
    cells = model.sample(params, order, 20_000, rng=0) @ [4, 2, 1]
    shares = np.bincount(cells, minlength=8) / 20_000
    assert_close(shares, model.distribution(params, [2, 0, 1]), 0.015)


@pytest.mark.parametrize("model", MODELS[:3], ids=str)
@pytest.mark.parametrize(
    "orders", [ORDERS, ORDERS[:1], ORDERS[:2], [[0, 1], [1, 2]], [[0, 1], [2, 1]], [[0, 1, 0]]]
)
def test_identifiable_parameters_are_the_rank_of_the_jacobian(model, orders):
    slopes = finite_differences(lambda x: model.distributions(x, orders), model.init(3))
    rank = np.linalg.matrix_rank(slopes.reshape(-1, np.prod(model.shape)), tol=1e-8)
    assert model.n_identifiable(np.array(orders)) == rank


@pytest.mark.parametrize(
    ("model", "deviance"),
    [
        (noe.OrderFreeModel(2), 10.16),
        (noe.RepetitionModel(2), 2.94),
        (noe.MarkovModel(2), 0),
        (noe.SaturatedModel([[1, 0], [0, 1]]), 0),
    ],
    ids=str,
)
def test_clinton_gore(model, deviance):
    best = noe.fit(model, noe.load("clinton-gore"), rng=0)
    assert_close(best.deviance, deviance, 0.005)
    assert best.converged
    if isinstance(model, noe.RepetitionModel):
        assert_close(model.rate(best.params), 0.33, 0.005)


def test_a_changed_mind_is_impossible_without_order():
    logs = noe.OrderFreeModel(2).log_probability([1, 1, 1, 1], [0, 1, 0], [[0, 1, 1], [0, 1, 0]])
    assert logs.tolist() == [-np.inf, np.log(0.25)]


def test_bad_input_is_named():
    with pytest.raises(ValueError, match=r"no table for the order \(1, 0\)"):
        noe.SaturatedModel([[0, 1]]).distribution([[1, 1, 1, 1]], [1, 0])
    with pytest.raises(ValueError, match="all zero"):
        noe.OrderFreeModel(1).distribution([0, 0])
    with pytest.raises(ValueError, match="limit is 20"):
        noe.RepetitionModel(60)
