"""Right and broken backends. None uses the package's arithmetic or its models of the faults."""

import math
from functools import reduce

import numpy as np

from noe_ref import Circuit
from noe_ref.laws import finite_differences
from tests.conformance.plain import Plain, gate, projectors, sandwich, string

# Observables


def eigenspaces(q, gap=None):
    values, vectors = np.linalg.eigh(q)
    if gap is None and np.allclose(q @ q, np.eye(len(q)), rtol=0, atol=1e-12):
        return [vectors[:, values > 0], vectors[:, values < 0]]
    gap = 1e-10 * abs(values).max() if gap is None else gap
    return np.split(vectors, np.flatnonzero(np.diff(values) > gap) + 1, axis=1)[::-1]


def project(space, rho):
    return sandwich(space @ space.conj().T, rho)


def final_states(observables, order, state, spaces=eigenspaces, collapse=project):
    tree = [state if state.ndim == 2 else np.outer(state, state.conj())]
    for k in order:
        found = spaces(observables[k])
        tree = [collapse(space, rho) for rho in tree for space in found]
    return np.array(tree)


def luders(observables, order, state, **changed):
    return np.einsum("xii->x", final_states(observables, order, state, **changed)).real


def collapsing(collapse):
    return lambda observables, order, state: luders(observables, order, state, collapse=collapse)


def uncollapsed(space, rho):
    return rho * (np.trace(project(space, rho)) / (np.trace(rho) or 1))


def to_eigenvectors(space, rho):
    return sum((project(v[:, None], rho) for v in space.T), np.zeros_like(rho))


def renormalised(space, rho):
    after = project(space, rho)
    with np.errstate(all="ignore"):
        return after / np.trace(after) * np.trace(after)


def cached_answers(observables, order, state):
    """A question that was asked before repeats its answer, whatever came between."""
    firsts = list(dict.fromkeys(order))
    p = np.zeros((2,) * len(order))
    for bits, x in np.ndenumerate(luders(observables, firsts, state).reshape((2,) * len(firsts))):
        p[tuple(bits[firsts.index(k)] for k in order)] = x
    return p.ravel()


def absolute_gap(observables, order, state):
    def spaces(q):
        return (
            eigenspaces(q)
            if abs(abs(np.linalg.eigvalsh(q)) - 1).max() < 1e-12
            else eigenspaces(q, 1e-12)
        )

    return luders(observables, order, state, spaces=spaces)


def reverse(p):
    return p.reshape((2,) * (len(p).bit_length() - 1)).T.ravel()


def after(backend, change):
    return lambda *arguments: change(backend(*arguments))


# The paper's model


def paper(params, order, dagger=False, **changed):
    n, observables = len(params), []
    terms = [(letter, (q,)) for q in range(n) for letter in "XZX"]
    terms += [("XX", (q, q + 1)) for q in range(n - 1)]
    for row in params:
        turns = [
            math.cos(t / 2) * np.eye(2**n) - 1j * math.sin(t / 2) * string(*term, n)
            for t, term in zip(row, terms, strict=True)
        ]
        v = reduce(np.matmul, turns[::-1])
        observables.append(sandwich(v.conj().T if dagger else v, string("Z", (0,), n)))
    return luders(observables, order, np.eye(2**n)[0], **changed)


def rotations_backwards(params, order):
    """Each qubit's RX, RZ, RX act from the last. No first answer shows it."""
    n = len(params)
    columns = [*np.arange(3 * n).reshape(n, 3)[:, ::-1].ravel(), *range(3 * n, 4 * n - 1)]
    return paper(params[:, columns], order)


# Circuits

plain = Plain()


def wrong(**methods):
    return type("Wrong", (Plain,), {name: staticmethod(f) for name, f in methods.items()})()


def wrong_gate(name, change):
    return wrong(gate=lambda op, n: change(gate(op, n)) if op.name == name else gate(op, n))


def edited(change):
    return lambda circuit: plain(Circuit(circuit.n_qubits, map(change, circuit.operations)))


def measured_without_collapse(op, n, rho):
    return [rho * np.trace(p @ rho) / (np.trace(rho) or 1) for p in projectors(op, n)]


def measured_qubit_by_qubit(op, n, rho):
    for q, letter in zip(op.qubits, op.letters, strict=True):
        rho = (rho + sandwich(string(letter, (q,), n), rho)) / 2
    return plain.measure(op, n, rho)


def measured_and_normalised(op, n, rho):
    parts = plain.measure(op, n, rho)
    if min(abs(np.trace(part)) for part in parts) < 1e-30 * abs(np.trace(rho)):
        raise ZeroDivisionError("a branch has no norm")
    return parts


def measured_and_cleared(op, n, rho):
    parts = plain.measure(op, n, rho)
    return [plain.reset(op, n, part) for part in parts] if op.name == "measure" else parts


def one_record_a_wire(circuit):
    """Measuring a wire again overwrites its earlier records."""
    readings = [op for op in circuit.operations if op.record is not None]
    last = {op.qubits: op.record for op in readings if op.name == "measure"}
    source = [last[op.qubits] if op.name == "measure" else op.record for op in readings]
    p = np.zeros((2,) * len(readings))
    for bits, x in np.ndenumerate(plain(circuit).reshape(p.shape)):
        p[tuple(bits[k] for k in source)] += x
    return p.ravel()


def postselected_within_the_branch(op, parts):
    kept = plain.postselect(op, parts)
    total = sum(map(np.trace, kept)).real
    return [
        part * (sum(map(np.trace, parts)).real / total if total > 1e-20 else 0) for part in kept
    ]


def nan_if_impossible(circuit):
    try:
        return plain(circuit)
    except ValueError:
        return np.full(2**circuit.n_measurements, np.nan)


def strict_about_the_norm(circuit):
    p = wrong(gate=lambda op, n: gate(op, n) * (1 + 4e-15 * (op.angle is not None)))(circuit)
    if p.sum() > 1 + 2e-13:
        raise ValueError("probabilities do not sum to 1")
    return plain(circuit)


def slopes(circuit):
    return finite_differences(lambda t: plain(circuit.with_angles(t)), circuit.angles, 3e-4)


def shifted(circuit):
    """The parameter-shift rule, which is exact but for postselection."""
    steps = np.pi / 2 * np.eye(len(circuit.angles))
    up, down = (
        [nan_if_impossible(circuit.with_angles(circuit.angles + s * h)) for h in steps]
        for s in (1, -1)
    )
    return np.nan_to_num(np.subtract(up, down).T / 2)


def stopped_at_measurements(circuit):
    """Angles before a measurement that is not the last get no gradient."""
    later = np.cumsum([op.record is not None for op in circuit.operations][::-1])[::-1]
    seen = [n == 1 for n, op in zip(later, circuit.operations, strict=True) if op.angle is not None]
    return slopes(circuit) * seen


def nan_at_zero(circuit):
    return np.where(plain(circuit)[:, None] == 0, np.nan, slopes(circuit))


# Sampling


def sampler(exact, uniforms=lambda shots, seed: np.random.default_rng(seed).random(shots)):
    def sample(*arguments, shots, seed):
        p = exact(*arguments)
        edges = np.cumsum(np.where(p > 1e-14, p, 0))
        index = np.searchsorted(edges / edges[-1], uniforms(shots, seed), "right")
        return np.stack(np.unravel_index(index, (2,) * (len(p).bit_length() - 1)), axis=1)

    return sample


def counted(sample):
    def counts(*arguments, shots, seed):
        rows = sample(*arguments, shots=shots, seed=seed)
        return np.bincount(rows @ 2 ** np.arange(rows.shape[1])[::-1], minlength=2 ** rows.shape[1])

    return counts


def a_seed_a_shot(shots, seed):
    """Shot k is drawn under seed + k."""
    return np.random.Generator(np.random.PCG64(0).advance(seed)).random(shots)


def four_workers(shots, seed):
    """Each draws a quarter of the shots, all under one seed."""
    return np.tile(np.random.default_rng(seed).random(shots // 4), 4)


def frequencies(circuit, rng):
    p = abs(plain(circuit))
    return rng.multinomial(1024, p / p.sum()) / 1024
