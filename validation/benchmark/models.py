"""The dense models, their data and their fits. JAX runs the same branch vectors under jit. A whole
fit counts JAX's compile time. Both sides get eight starts; JAX runs SciPy's L-BFGS-B from each."""

import jax
import numpy as np
from autograd import grad

import noe_ref as noe
from noe_ref.learning.training import total_loss
from validation.benchmark import Job
from validation.peers import jax_dense

RNG = np.random.default_rng(3)


def operators(model):
    if isinstance(model, noe.ProjectiveModel):
        return jax_dense.projective_operators(model.dim)
    if isinstance(model, noe.InstrumentModel):
        return jax_dense.instrument_operators(model.dim)
    return lambda row: jax_dense.paper_operators(row, model.layers)


def label(model):
    return f"`{type(model).__name__}`, N = {model.n_questions}, d = {model.dim}"


def whole_fit(model, n_orders):
    orders = noe.random_orders(model.n_questions, n_orders, RNG)
    tasks = noe.d1(RNG.uniform(0.3, 0.7, model.n_questions), orders).draw(5000, RNG)
    return Job(
        f"`fit`, {label(model)}, {n_orders} orders",
        lambda: noe.fit(model, tasks, rng=0, restarts=8).deviance,
        {"JAX": lambda: jax_dense.fit(operators(model), model.init(0, 8), orders, tasks.counts)},
        atol=None,
        warm_up=False,
    )


def whole_training(model, n_orders):
    orders = np.stack([noe.random_orders(model.n_questions, n_orders, RNG) for _ in range(15)])
    params, tasks = model.init(RNG, 15), noe.d1(RNG.random((15, model.n_questions)), orders)
    arrays = params, orders, tasks.distributions
    return Job(
        f"`train`, {label(model)}, {n_orders} orders, 15 trials",
        lambda: noe.train(model, tasks, params).params,
        {"JAX": lambda: jax_dense.train(operators(model), *arrays)},
        atol=None,
        warm_up=False,
    )


def single_calls(model, n_orders):
    params, orders = model.init(RNG), noe.random_orders(model.n_questions, n_orders, RNG)
    tasks, size = (
        noe.d1(RNG.random(model.n_questions), orders),
        f"{label(model)}, {n_orders} orders",
    )
    values = jax.jit(lambda p: jax_dense.distributions(operators(model), p, orders))
    yield Job(
        f"`distributions`, {size}",
        lambda: model.distributions(params, orders),
        {"JAX, compiled beforehand": lambda: values(params).block_until_ready()},
    )
    ours, theirs = grad(total_loss(model, tasks)), jax_dense.lms_gradient(operators(model))
    arrays = jax.device_put((params[None], orders[None], tasks.distributions[None]))
    yield Job(
        f"Loss gradient, {size}",
        lambda: ours(params)[None],
        {"JAX, compiled beforehand": lambda: theirs(*arrays).block_until_ready()},
    )


def respondents(model, n):
    params, size = model.init(RNG), f"{label(model)}, {n:,} orders"
    orders = noe.random_orders(model.n_questions, n, RNG)
    answers = model.sample(params, orders, n, RNG)
    kets, matrices = (
        np.ones((n, model.dim, 1), complex),
        np.ones((n, model.dim, model.dim), complex),
    )
    slope = grad(lambda p: model.log_probability(p, orders, answers).sum())

    def products(times):
        return lambda: [(matrices @ kets).size for _ in range(times * model.n_questions)]

    yield Job(f"`sample`, {size}", lambda: model.sample(params, orders, n, RNG), floor=products(2))
    yield Job(
        f"`log_probability`, {size}",
        lambda: model.log_probability(params, orders, answers),
        floor=products(1),
    )
    yield Job(f"Its gradient, {size}", lambda: slope(params), floor=products(3))


def hundred_questions():
    model = noe.PaperModel(100)
    orders = noe.random_orders(100, 2500, RNG)
    tasks = noe.Tasks.from_answers(orders, model.sample(model.init(RNG), orders, 2500, RNG))
    name = "`fit`, `PaperModel`, N = 100, 2,500 orders"
    return Job(name, lambda: noe.fit(model, tasks, rng=0), seconds=30, warm_up=False)


def data(n):
    scores = RNG.random(n)
    tasks = noe.d1(scores)
    p, q = tasks.distributions, tasks.distributions[::-1].copy()
    for name, function in {
        "d1": lambda: noe.d1(scores),
        "order_effect": lambda: noe.order_effect(tasks),
        "lms": lambda: noe.lms(p, q),
        "nll": lambda: noe.nll(p, q),
        "mmd": lambda: noe.mmd(p, q),
    }.items():
        yield Job(f"`{name}`, every order of {n}", function, floor=lambda: p * q)


def jobs():
    noe.fit(noe.PaperModel(1), noe.d1([0.5]))  # SciPy's import is not part of any fit's time
    yield whole_fit(noe.ProjectiveModel(2, 4), 2)
    yield whole_fit(noe.InstrumentModel(3, 4), 6)
    yield whole_fit(noe.ProjectiveModel(3, 8), 6)
    yield whole_fit(noe.LayeredModel(4, 2, 2), 12)
    yield whole_fit(noe.InstrumentModel(5, 2), 60)
    yield hundred_questions()
    yield whole_training(noe.InstrumentModel(5, 2), 60)
    yield whole_training(noe.ProjectiveModel(4, 16), 12)
    yield from single_calls(noe.ProjectiveModel(2, 2), 2)
    yield from single_calls(noe.InstrumentModel(5, 8), 60)
    yield from single_calls(noe.ProjectiveModel(6, 80), 60)
    yield from respondents(noe.InstrumentModel(20, 4), 2000)
    yield from respondents(noe.ProjectiveModel(20, 40), 2000)
    yield from data(3)
    yield from data(7)
