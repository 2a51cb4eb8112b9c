"""The dense models, their data and their fits. JAX runs the same branch vectors under jit. A whole
fit counts JAX's compile time. Both sides get eight starts; JAX runs SciPy's L-BFGS-B from each."""

import autograd.numpy as anp
import jax
import numpy as np
from autograd import elementwise_grad, grad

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
        goal=5,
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
        goal=5,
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
        goal=1,
    )


def batched_gradient(model, n_orders, trials=15):
    orders = np.stack([noe.random_orders(model.n_questions, n_orders, RNG) for _ in range(trials)])
    params, tasks = model.init(RNG, trials), noe.d1(RNG.random((trials, model.n_questions)), orders)
    ours = elementwise_grad(total_loss(model, tasks, (trials,)))
    theirs = jax_dense.lms_gradient(operators(model))
    arrays = jax.device_put((params, orders, tasks.distributions))
    return Job(
        f"Loss gradient, {label(model)}, {n_orders} orders, {trials} trials",
        lambda: ours(params),
        {"JAX, compiled beforehand": lambda: theirs(*arrays).block_until_ready()},
        goal=1,
    )


def two_qubits(t):
    c = noe.Circuit(2).ry(t[0], 0).ry(t[1], 1).rxx(t[2], 0, 1).rz(t[3], 0).rx(t[4], 1)
    return c.measure(0) + c.inverse()


def with_an_ancilla(t):
    c = noe.Circuit(3).u(*t[:3], 0).u(*t[3:6], 1).rxx(t[6], 0, 1).cry(t[7], 0, 2).ry(t[8], 2)
    return c.measure(2).reset(2)


def with_noise(t):
    return two_qubits(t).depolarize(0.01, 0, 1)


def learned_noise(t):
    return two_qubits(t).depolarize(anp.sin(t[5]) ** 2, 0, 1)


def not_linear(t):
    return two_qubits(np.pi * anp.tanh(t))


def own_models(n, n_orders):
    """The floor is the same training of a built-in model of the same dimension."""
    tasks = noe.d1(RNG.random(n), noe.random_orders(n, n_orders, RNG))

    def training(model):
        return lambda: noe.train(model, tasks, model.init(0, 15), epochs=50)

    sizes = {two_qubits: 5, with_an_ancilla: 9, with_noise: 5, not_linear: 5, learned_noise: 6}
    for question, size in sizes.items():
        yield Job(
            f"`train`, `CircuitModel` {question.__name__}, N = {n}, beside `InstrumentModel`",
            training(noe.CircuitModel(n, size, question)),
            floor=training(noe.InstrumentModel(n, 4)),
            floor_goal=3,
        )


def from_shots(n, n_orders):
    """The floor is the draws alone: 1 + 16 N circuits for each order, epoch and trial."""
    model, tasks = noe.PaperModel(n), noe.d1(RNG.random(n), noe.random_orders(n, n_orders, RNG))
    circuits = 5 * 15 * n_orders * (1 + 16 * n)
    return Job(
        f"`train` from 1,000 shots, N = {n}, {n_orders} orders, 15 trials, 5 epochs",
        lambda: noe.train(model, tasks, model.init(0, 15), epochs=5, shots=1000, rng=0),
        floor=lambda: RNG.multinomial(1000, tasks.distributions[0], circuits),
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
    import scipy.sparse  # noqa: F401  # its import is not part of any fit's time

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
    yield batched_gradient(noe.InstrumentModel(5, 2), 60)
    yield batched_gradient(noe.InstrumentModel(4, 4), 12)
    yield batched_gradient(noe.ProjectiveModel(4, 16), 12)
    yield batched_gradient(noe.LayeredModel(4, 2, 2), 12)
    yield from own_models(3, 6)
    yield from own_models(5, 60)
    yield from_shots(3, 6)
    yield from_shots(5, 20)
    yield from respondents(noe.InstrumentModel(20, 4), 2000)
    yield from respondents(noe.ProjectiveModel(20, 40), 2000)
    yield from data(3)
    yield from data(7)
