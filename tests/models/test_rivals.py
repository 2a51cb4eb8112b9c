"""Latent classes, the hidden Markov model and careless answers, against their stories."""

import itertools
import math

import numpy as np
import pytest
from autograd import grad, hessian

import noe_ref as noe
from tests.support import assert_close, finite_differences

LEVELS = (3, 2, 3)
ORDERS = [(0, 2, 1), (1,), (2, 0, 2, 1), (1, 1, 0)]
MODELS = [
    noe.LatentClassModel(3, 2, levels=LEVELS),
    noe.LatentRepetitionModel(3, 3, levels=LEVELS),
    noe.HiddenMarkovModel(3, 2, levels=LEVELS),
    noe.CarelessModel(3, levels=LEVELS),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=repr)


def story(model, params):
    """The prior, r, and for each question P(answer, next state | state) as (K, S, S)."""
    if isinstance(model, noe.CarelessModel):
        e, r = np.sin(params[18:] / 2) ** 2
        opinions = np.array(list(np.ndindex(LEVELS)))
        said = [(1 - e) * np.eye(k)[:, opinions[:, q]] + e / k for q, k in enumerate(LEVELS)]
        prior, steps = params[:18] ** 2, [x[..., None] * np.eye(18) for x in said]
        return prior / prior.sum(), r, steps
    s = model.n_states
    r = np.sin(params[-1] / 2) ** 2 * model.repeats
    squares = params[s : len(params) - model.repeats].reshape(3, 3, s, -1) ** 2
    steps = [
        x[:k] * (1 if model.moves else np.eye(s)) for x, k in zip(squares, LEVELS, strict=True)
    ]
    prior = params[:s] ** 2
    return prior / prior.sum(), r, [x / x.sum(axis=(0, 2), keepdims=True) for x in steps]


def table(model, params, order):
    (prior, r, steps), p = story(model, params), np.zeros([LEVELS[q] for q in order])
    for answers in np.ndindex(p.shape):
        state = prior
        for k, (q, x) in enumerate(zip(order, answers, strict=True)):
            rate = r * (k > 0 and LEVELS[q] == LEVELS[order[k - 1]])
            state = (1 - rate) * state @ steps[q][x] + rate * (x == answers[k - 1]) * state
        p[answers] = state.sum()
    return p


@each_model
def test_tables_and_likelihoods_follow_the_story(model):
    params = model.init(0, 2)
    found = model.distributions(params, ORDERS)
    for k, order in enumerate(ORDERS):
        tables = np.array([table(model, x, order) for x in params])
        assert_close(found[:, k, : tables[0].size], tables.reshape(2, -1))
        rows = list(itertools.product(*([*range(LEVELS[q]), None] for q in order)))
        cells = [[slice(None) if x is None else x for x in row] for row in rows]
        expected = [[each[*cell].sum() for cell in cells] for each in tables]
        assert_close(np.exp(model.log_probability(params, order, rows)), expected)


@each_model
def test_gradients_equal_finite_differences(model):
    def score(params):
        rows = [[2, 2, 0, 1], [1, None, 1, 0], [0, 0, None, None]]
        return model.log_probability(params, ORDERS[2], rows).sum() + model.distribution(params)[3]

    slopes = grad(score)(model.init(1))
    assert_close(slopes, finite_differences(score, model.init(1)), 1e-6)
    assert not slopes[~model.effective].any()


@each_model
@pytest.mark.parametrize("order", [ORDERS[2], [ORDERS[2]] * 40_000], ids=["shared", "own"])
def test_samples_follow_the_story(model, order):
    expected = table(model, model.init(2), ORDERS[2])
    cells = np.ravel_multi_index(model.sample(model.init(2), order, 40_000, 0).T, expected.shape)
    assert_close(np.bincount(cells, minlength=expected.size) / 40_000, expected.ravel(), 0.006)


@each_model
def test_second_derivatives_equal_finite_differences(model):
    def score(params):
        return model.log_probability(params, ORDERS[2], [[2, 2, 0, 1], [0, 1, None, None]]).sum()

    params = 1 + model.init(1) / 4
    assert_close(hessian(score)(params), finite_differences(grad(score), params), 1e-6)


def test_few_gaps_and_many_give_one_likelihood():
    model, order = MODELS[3], (2, 0, 2, 0, 1)
    params, few, many = model.init(0, 2), [1, None, 1, 2, None], [None, None, None, None, 1]
    p = np.array([table(model, x, order) for x in params])
    assert_close(
        np.exp(model.log_probability(params, order, few)), p[:, 1, :, 1, 2].sum(axis=(1, 2))
    )
    assert_close(
        np.exp(model.log_probability(params, order, many)), p[..., 1].sum(axis=(1, 2, 3, 4))
    )


@each_model
def test_the_gradient_of_whole_tables_equals_finite_differences(model):
    params, orders = model.init(1, 2), [(0, 2, 0), (2, 0, 2), (1, 1, 0)]
    weights = np.random.default_rng(0).normal(size=(2, 3, 27))

    def score(x):
        return (model.distributions(x, orders) * weights).sum()

    assert_close(grad(score)(params), finite_differences(score, params), 1e-7)


def test_an_impossible_answer_leaves_the_others_their_gradient():
    model, params = noe.LatentClassModel(2, 1), np.array([1.0, 1, 0, 1, 1])
    rows = [[1, 0], [0, 0]]
    assert model.log_probability(params, [0, 1], rows).tolist() == [-np.inf, np.log(0.5)]
    assert_close(
        grad(lambda x: model.log_probability(x, [0, 1], rows)[1])(params), [0, 0, 0, 1, -1]
    )


def simulated(model, params, n):
    rng = np.random.default_rng(0)
    orders = rng.permuted(np.tile(np.arange(model.n_questions), (n, 1)), axis=1)
    scales = [noe.Scale.rating(range(k)) for k in model.question_levels]
    return noe.Tasks.from_answers(orders, model.sample(params, orders, n, rng), scales=scales)


@pytest.mark.parametrize("model", MODELS[:3], ids=repr)
def test_em_alone_comes_near_the_greatest_likelihood(model):
    tasks = simulated(model, model.init(3), 2000)
    near_truth = noe.fit(model, tasks, start=model.init(3)).log_likelihood
    reported, _ = model.climb(tasks, tasks.weights, 0, 8)
    order, answers, counts = tasks.responses
    reached = model.log_probability(model.starts(tasks, 0, 32)[0], tasks.orders[order], answers)
    assert_close(reported, reached @ counts, 0.1)
    assert reported > near_truth - 2


@pytest.mark.parametrize(
    ("name", "yes", "size"),
    [
        ("latent", [[0.3] * 6], 1),
        ("latent", [[0.1] * 6, [0.9] * 6, [0.1, 0.9] * 3], 3),
        ("hidden-markov", [[0.3] * 6], 2),
        ("hidden-markov", [[0.1] * 6, [0.9] * 6, [0.1, 0.9] * 3], 3),
    ],
)
def test_the_data_choose_the_size_unless_it_is_given(name, yes, size):
    answers = noe.all_answers([2] * 6)
    p = np.where(answers[:, None], yes, 1 - np.array(yes)).prod(axis=-1).mean(axis=-1)
    tasks = noe.Tasks.from_counts(
        [range(6), range(5, -1, -1)], [(5000 * p).round()] * 2, "question"
    )
    assert noe.named_model(name, tasks).n_states == size
    assert noe.named_model(f"{name}:5", tasks).n_states == 5


def test_em_on_a_sample_of_a_large_survey_still_leads_to_the_best_fit():
    model = noe.LatentClassModel(30, 1)
    answers = model.sample(model.init(0), range(30), 3000, 0)
    best = noe.fit(model, noe.Tasks.from_answers(range(30), answers), rng=0)
    found = model.distributions(best.params, np.arange(30)[:, None])[:, 1]
    assert_close(found, answers.mean(axis=0), 1e-4)


def test_a_long_survey_does_not_underflow():
    model = noe.HiddenMarkovModel(1, 2)
    assert_close(
        model.log_probability(np.ones(10), [0] * 2000, [1] * 2000), -2000 * math.log(2), 1e-9
    )


@pytest.mark.parametrize("orders", [noe.all_orders(2), [[0, 1, 0]], [[0, 1, 0], [1, 0, 1]]])
def test_carelessness_is_identified_only_by_asking_twice(orders):
    model = noe.CarelessModel(2)
    slopes = finite_differences(lambda x: model.distributions(x, orders), model.init(3))
    assert noe.identifiable(model, orders) == np.linalg.matrix_rank(slopes.reshape(-1, 6), tol=1e-8)


def test_a_fit_recovers_the_chances_of_slipping_and_of_repeating():
    model, orders = noe.CarelessModel(2), [[0, 1, 0], [1, 0, 1]]
    params = [1, 2, 3, 2, *(2 * np.arcsin(np.sqrt([0.1, 0.25])))]
    best = noe.fit(model, noe.Tasks(orders, model.distributions(params, orders)))
    assert_close([model.careless_rate(best.params), model.rate(best.params)], [0.1, 0.25], 1e-4)


def test_a_size_below_one_is_named():
    with pytest.raises(ValueError, match="classes must be at least 1"):
        noe.LatentClassModel(2, 0)
    with pytest.raises(ValueError, match="states must be at least 1"):
        noe.HiddenMarkovModel(2, 0)


def test_carry_over_is_the_sum_over_classes_of_a_product_of_tilted_chances():
    model, order = noe.CarryOverModel(3, 2, levels=LEVELS), (2, 0, 1)
    params = model.init(0)
    prior, theta = params[:2] ** 2, params[2:-1].reshape(3, 3, 2) ** 2
    expected = np.zeros([LEVELS[q] for q in order])
    for answers in np.ndindex(expected.shape):
        p = prior / prior.sum()
        for q, x, last in zip(order, answers, (None, *answers), strict=False):
            odds = [theta[q, y] * np.exp(params[-1] * (y == last)) for y in range(LEVELS[q])]
            p = p * odds[x] / sum(odds)
        expected[answers] = p.sum()
    assert_close(model.distribution(params, order), expected.ravel())
    skipped = model.log_probability(params, [order], [[1, noe.UNANSWERED, 0]])
    assert_close(np.exp(skipped), [expected[1, :, 0].sum()])


@each_model
def test_trials_with_rows_of_their_own_score_as_each_does_alone(model):
    params, rng = model.init(0, trials=3), np.random.default_rng(0)
    orders = rng.permuted(np.tile(np.arange(3), (3, 2, 1)), axis=-1)
    answers = rng.integers(2, size=orders.shape)
    alone = [model.log_probability(*each) for each in zip(params, orders, answers, strict=True)]
    assert_close(model.log_probability(params, orders, answers), alone)
