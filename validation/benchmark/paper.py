"""The paper's model. The simulators run its ancilla form, building the circuit on each call unless
the row says otherwise. JAX runs dense branch vectors under jit and vmap, compile time left out."""

import jax
import numpy as np
from autograd import grad

import noe_ref as noe
from noe_ref.learning.training import total_loss
from validation.benchmark import Job
from validation.peers import jax_dense
from validation.peers.paper_circuit import pennylane_circuit, qulacs_circuit, qulacs_run

RNG = np.random.default_rng(1)
TRIALS = 15


def one_distribution(n, goal):
    model = noe.PaperModel(n)
    params, order = model.init(RNG), RNG.permutation(n).tolist()
    lightning = pennylane_circuit("lightning.qubit", n, n)
    return Job(
        f"One distribution, N = {n}",
        lambda: model.distribution(params, order),
        {
            "Qulacs": lambda: qulacs_run(qulacs_circuit(params[order]), n),
            "Lightning": lambda: lightning(params[order]),
        },
        goal,
    )


def prepared_distribution(n):
    model = noe.PaperModel(n)
    params = model.init(RNG)
    circuit, predict = qulacs_circuit(params), model.predictor(np.arange(n)[None])
    return Job(
        f"One distribution, N = {n}, circuit built beforehand",
        lambda: predict(params)[0],
        {"Qulacs": lambda: qulacs_run(circuit, n)},
    )


def trials(n, n_orders):
    orders = np.stack([noe.random_orders(n, n_orders, RNG) for _ in range(TRIALS)])
    model = noe.PaperModel(n)
    return model, model.init(RNG, TRIALS), noe.d1(RNG.random((TRIALS, n)), orders)


def loss_gradient(n, n_orders, goal):
    model, params, tasks = trials(n, n_orders)
    loss = total_loss(model, tasks, (TRIALS,))
    ours, theirs = grad(lambda p: loss(p).sum()), jax_dense.lms_gradient(jax_dense.paper_operators)
    arrays = jax.device_put((params, tasks.orders, tasks.distributions))
    return Job(
        f"Loss gradient, {TRIALS} trials, N = {n}, {n_orders} orders",
        lambda: ours(params),
        {"JAX": lambda: theirs(*arrays).block_until_ready()},
        goal,
    )


def training_step():
    model, params, tasks = trials(4, 12)
    circuit = pennylane_circuit("default.mixed", 4, 4, damping=True, interface="jax")
    step = jax.jit(jax.grad(lambda p, order, target: ((circuit(p[order]) - target) ** 2).sum()))
    first = list(zip(tasks.orders[0], tasks.distributions[0], strict=True))
    return Job(
        "A training step, N = 4, 12 orders, per trial",
        lambda: noe.train(model, tasks, params),
        {"`default.mixed`, jitted": lambda: np.sum([step(params[0], *t) for t in first], axis=0)},
        goal=20_000,
        atol=None,
        per=TRIALS * 150,
    )


def scale():
    model = noe.PaperModel(22)
    params = model.init(RNG)
    yield Job(
        "One distribution, N = 22",
        lambda: model.distribution(params),
        floor=lambda: np.outer(np.ones(2**11), np.ones(2**11)),
        seconds=1,
        needs_bytes=8 * 2**22,
    )
    ten = noe.PaperModel(10)
    angles, half = ten.init(RNG), RNG.random((1024, 512)) + 0j
    yield Job(
        "Kronecker-built observables, 10 qubits",
        lambda: ten.observables(angles),
        floor=lambda: [half @ half.T.copy() for _ in range(10)],
        floor_goal=1.5,
        seconds=1.5,
        needs_bytes=16 * 10 * 2**20,
    )
    for n in (30, 300, 3000):
        yield from respondents(noe.PaperModel(n, n_qubits=2))


def respondents(model, n=1000):
    size, params = model.n_questions, model.init(RNG)
    order = RNG.permutation(size)
    answers, draws = model.sample(params, order, n, RNG), RNG.random((2, n, size))
    yield Job(
        f"`sample`, {n:,} respondents, N = {size:,}",
        lambda: model.sample(params, order, n, RNG),
        floor=lambda: RNG.random((n, size)),
    )
    yield Job(
        f"`log_probability`, {n:,} respondents, N = {size:,}",
        lambda: model.log_probability(params, order, answers),
        floor=lambda: np.log(draws).sum(axis=-1),
    )


def jobs():
    yield from (one_distribution(n, goal) for n, goal in ((3, 2), (5, 8), (10, 1000)))
    yield from (prepared_distribution(n) for n in (3, 5))
    yield loss_gradient(4, 12, goal=4)
    yield loss_gradient(5, 60, goal=40)
    yield training_step()
    yield from scale()
