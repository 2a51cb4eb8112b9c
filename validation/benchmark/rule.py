"""Given measurements. Our time includes checking the input and finding eigenspaces. QuTiP recurses
over `measurement_statistics`, given observables or ready projectors, whichever is faster. A floor
is the bare matrix products or eigendecompositions."""

import numpy as np
import qutip
from autograd import grad
from scipy.stats import unitary_group

import noe_ref as noe
from validation.benchmark import Job
from validation.peers import qutip_rule

RNG = np.random.default_rng(2)


def observable(spectrum):
    u = unitary_group.rvs(len(spectrum), random_state=RNG)
    q = u * spectrum @ u.conj().T
    return (q + q.conj().T) / 2


def binary(dim, n, plus=None):
    return [observable(np.where(np.arange(dim) < (plus or dim // 2), 1, -1)) for _ in range(n)]


def ket(dim):
    return unitary_group.rvs(dim, random_state=RNG)[:, 0]


def mixed(dim):
    return observable(RNG.dirichlet(np.ones(dim)))


def beside_qutip(name, observables, state, goal=2, order=None):
    order = range(len(observables)) if order is None else order
    ready, start = [qutip_rule.projectors(q) for q in observables], qutip.Qobj(state)
    steps, raw = [ready[k] for k in order], [qutip.Qobj(observables[k]) for k in order]
    peers = {"QuTiP": lambda: qutip_rule.distribution(steps, start)}
    if state.ndim == 1 and len(raw) <= 5 and all(len(step) == 2 for step in steps):
        peers["QuTiP, observables"] = lambda: qutip_rule.from_observables(raw, start)
    order = list(order)
    return Job(name, lambda: noe.distribution(observables, order, state), peers, goal, atol=1e-9)


def instrument(dim, n_outcomes, length):
    kraus = unitary_group.rvs(n_outcomes * dim, random_state=RNG)[:, :dim].reshape(-1, dim, dim)
    state, steps = ket(dim), [[qutip.Qobj(k) for k in kraus]] * length
    return Job(
        f"Instrument, d = {dim}, {n_outcomes} outcomes, N = {length}",
        lambda: noe.distribution([noe.Measurement.from_kraus(kraus)], [0] * length, state),
        {"QuTiP": lambda: qutip_rule.distribution(steps, qutip.Qobj(state))},
    )


def products(dim, n, rank=1, times=1):
    """Both projectors on every branch."""
    matrix, kets = RNG.random((dim, 2 * dim)) + 0j, RNG.random((rank << (n - 1), dim)) + 0j
    return lambda: [kets[: rank << k] @ matrix for k in range(n) for _ in range(times)]


def large(dim, n):
    qs, state, weights = np.array(binary(dim, n)), ket(dim), RNG.random(2**n)
    size = f"d = {dim}, N = {n}"
    yield Job(
        f"`distribution`, {size}",
        lambda: noe.distribution(qs, None, state),
        floor=products(dim, n),
        floor_goal=1.5,
        needs_bytes=qs.nbytes + 16 * dim * 2**n,
    )
    yield Job(
        f"`branches`, {size}",
        lambda: noe.branches(qs, None, state),
        floor=products(dim, n),
        floor_goal=1.5,
        needs_bytes=qs.nbytes + 16 * dim * 2**n,
    )
    slope = grad(lambda psi: noe.distribution(qs, None, psi) @ weights)
    yield Job(f"Gradient in the state, {size}", lambda: slope(state), floor=products(dim, n, 1, 2))


def others(dim, n, shots):
    qs, size = binary(dim, n), f"d = {dim}, N = {n}"
    kets, pairs = RNG.random((min(shots, 2**n), dim)) + 0j, n * (n - 1) // 2
    yield Job(
        f"`sample`, {size}, {shots:,} shots",
        lambda: noe.sample(qs, None, shots, rng=RNG),
        floor=lambda: [(kets[: 2**k] @ q, RNG.random(shots)) for k, q in enumerate(qs)],
    )
    yield Job(
        f"`collapse`, {size}",
        lambda: noe.collapse(qs, [0] * n),
        floor=lambda: [q @ kets[0] for q in qs],
    )
    objects = [qutip.Qobj(q) for q in qs]
    yield Job(
        f"`noncommutativity`, {size}",
        lambda: noe.noncommutativity(qs),
        {
            "QuTiP": lambda: sum(
                qutip.commutator(a, b).norm("tr")
                for i, a in enumerate(objects)
                for b in objects[:i]
            )
        },
        atol=1e-7 * pairs,
    )


def layouts(n):
    p, order = RNG.dirichlet(np.ones(2**n)), RNG.permutation(n)
    yield Job(f"`by_question`, N = {n}", lambda: noe.by_question(p, order), floor=p.copy)
    yield Job(f"`marginal`, N = {n}", lambda: noe.marginal(p, order[:2]), floor=p.sum)


def jobs():
    for dim, n, goal in ((2, 2, 5), (32, 5, 12), (16, 10, 100)):
        yield beside_qutip(f"±1 observables, d = {dim}, N = {n}", binary(dim, n), ket(dim), goal)
    for dim, n in ((2, 2), (12, 5), (120, 5)):
        yield beside_qutip(f"Mixed state, d = {dim}, N = {n}", binary(dim, n), mixed(dim))
    for dim, n in ((3, 2), (7, 3), (70, 2)):
        spectra = [observable(np.arange(dim)) for _ in range(n)]
        yield beside_qutip(f"{dim} outcomes each, N = {n}", spectra, ket(dim))
    yield beside_qutip("Ranks 3 and 47, N = 6", binary(50, 6, plus=3), ket(50))
    yield beside_qutip("A, B repeated 6 times, d = 6", binary(6, 2), ket(6), order=[0, 1] * 6)
    yield from (instrument(*size) for size in ((2, 2, 2), (10, 3, 4), (100, 3, 5)))
    for size in ((256, 12), (64, 17), (1024, 10)):
        yield from large(*size)
    for size in ((2, 2, 100), (16, 10, 10_000), (160, 10, 100_000)):
        yield from others(*size)
    yield from layouts(4)
    yield from layouts(20)
