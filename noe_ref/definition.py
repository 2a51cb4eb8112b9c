"""The ground truth: sequential quantum measurement, written out as in a textbook.

This file stands alone. It is slow, checks little of its input and has no derivatives; the rest of
the package is tested against it.

A state is a matrix F whose columns are kets, and stands for the density matrix ρ = F F†. So a pure
state is one column, an operator K takes F to K F, and a mixture is its parts side by side. States
are never normalised: Tr ρ, the sum of |F[i, j]|², is the probability of having come that way.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from numpy import eye, kron, ndarray, sqrt

I, X = eye(2), np.array([[0, 1], [1, 0]])  # noqa: E741
Y, Z = np.array([[0, -1j], [1j, 0]]), np.diag([1, -1])
PAULI = {"I": I, "X": X, "Y": Y, "Z": Z}
ROUNDING = 1e-28  # a probability this small, beside its parent's, is the square of rounding error

Branches = dict[Any, ndarray]  # for each set of answers, the state that it leaves


# The Lüders rule


def probability(state: ndarray) -> float:
    """Tr ρ."""
    return float(np.sum(abs(state) ** 2))


def start(state: Any, dim: int) -> ndarray:
    """F for a ket, for a density matrix (by Cholesky's method), or for None: the first ket."""
    given = np.array(eye(dim)[0] if state is None else state, complex)
    if abs((probability(given) if given.size == dim else np.trace(given)) - 1) > 1e-5:
        raise ValueError("a state must be normalised")
    if given.size == dim:
        return given.reshape(dim, 1)
    kets, rest, noise = [], given, 4e-15 * dim * abs(given.diagonal())
    while (weights := rest.diagonal().real * (rest.diagonal().real > noise)).any():
        kets.append(rest[:, weights.argmax()] / sqrt(weights.max()))
        rest = rest - np.outer(kets[-1], kets[-1].conj())
    return np.transpose(kets)


def projectors(observable: Any) -> list[ndarray]:
    """The projector on each eigenspace, the largest eigenvalue first. If Q² = I, (I ± Q)/2."""
    q, identity = np.array(observable, complex), eye(len(observable))
    equal = 3e-6 if np.asarray(observable).dtype.char in "fF" else 2e-14 * len(q)  # by precision
    if abs(q @ q - identity).max() <= 2 * equal:
        return [(identity + q) / 2, (identity - q) / 2]
    values, vectors = np.linalg.eigh(-q)
    gaps = np.diff(values) / (abs(values).max() or 1)
    unclear = (equal < gaps) & (gaps < 1e-8)  # rounding error, or a small real gap?
    if abs(q - q.conj().T).max() > 1e-5 * abs(q).max() or unclear.any():
        raise ValueError("an observable must be Hermitian, with eigenvalues equal or well apart")
    spaces = np.split(vectors, 1 + np.flatnonzero(gaps > equal), axis=1)
    return [basis @ basis.conj().T for basis in spaces]


def branches(measurements: Any, order: Iterable[int] | None = None, state: Any = None) -> Branches:
    """The state Π_N(x_N) ... Π_1(x_1) F after each sequence of answers (x_1, ..., x_N)."""
    # Each answer has a list of operators: its projector, or a Measurement's Kraus operators.
    kraus = [
        m.operators if hasattr(m, "operators") else [[p] for p in projectors(m)]
        for m in measurements
    ]
    tree: Branches = {(): start(state, len(kraus[0][0][0]))}
    for question in range(len(kraus)) if order is None else order:
        tree = {
            (*answers, x): mixture([k @ before for k in operators])
            for answers, before in tree.items()
            for x, operators in enumerate(kraus[question])
        }
    return tree


def distribution(
    measurements: Any, order: Iterable[int] | None = None, state: Any = None
) -> ndarray:
    """P(x_1..x_N) = |Π_N(x_N) ... Π_1(x_1) ψ|², the first answer being the most significant digit.

    >>> distribution([Z, X]).tolist()
    [0.5, 0.5, 0.0, 0.0]
    """
    return np.array([probability(f) for f in branches(measurements, order, state).values()])


def mixture(states: Sequence[ndarray]) -> ndarray:
    """The states side by side. If that is wide, F† = QR gives a square R† with R†R = F F†."""
    f = np.hstack(states)
    return f if f.shape[1] <= len(f) else np.linalg.qr(f.conj().T)[1].conj().T


# Gates, and the paper's model


def pauli(letters: Iterable[str]) -> ndarray:
    """A Pauli string such as "XZ", which is X ⊗ Z. Qubit 0 is the leftmost factor."""
    return reduce(kron, [PAULI[letter] for letter in letters] or [eye(1)])


def rotation(letters: str, t: float) -> ndarray:
    """R_P(t) = cos(t/2) I - i sin(t/2) P, for a Pauli string P."""
    p = pauli(letters)
    return np.cos(t / 2) * eye(len(p)) - 1j * np.sin(t / 2) * p


def controlled(u: ndarray, value: int = 1) -> ndarray:
    """U where one more qubit, on the left, has the given value."""
    return kron(np.diag([value, 1 - value]), eye(len(u))) + kron(np.diag([1 - value, value]), u)


def gate(name: str, *t: float) -> ndarray:
    """A named gate's matrix, given its angles."""
    if name == "cu":
        return controlled(gate("gphase", t[3]) * gate("u", *t[:3]))
    if name[0] == "c":
        return controlled(gate(name[1:], *t))
    if name[0] == "r":
        return rotation(name[1:].upper(), *t)
    if name.endswith("dg"):
        return gate(name[:-2]).conj().T
    return {
        "id": lambda: I,
        "x": lambda: X,
        "y": lambda: Y,
        "z": lambda: Z,
        "h": lambda: (X + Z) / sqrt(2),
        "s": lambda: np.diag([1, 1j]),
        "t": lambda: gate("p", np.pi / 4),
        "sx": lambda: (I + X) / 2 + 1j * (I - X) / 2,
        "swap": lambda: sum(kron(p, p) for p in PAULI.values()) / 2,
        "p": lambda: np.diag([1, np.exp(1j * t[0])]),
        "u": lambda: gate("p", t[1]) @ gate("ry", t[0]) @ gate("p", t[2]),
        "gphase": lambda: np.exp(1j * t[0]) * eye(1),
    }[name]()


def on(operator: ndarray, qubits: Sequence[int], n: int) -> ndarray:
    """An operator on some of n qubits: operator ⊗ I, with the factors moved to their places."""
    places = np.argsort([*qubits, *(q for q in range(n) if q not in qubits)])
    whole = kron(operator, eye(2 ** (n - len(qubits)))).reshape([2] * (2 * n))
    return whole.transpose(*places, *(n + places)).reshape(2**n, 2**n)


def paper_observable(angles: Sequence[float]) -> ndarray:
    """Q = V Z_0 V† for 4n - 1 angles. V is RX, RZ, RX on each qubit, then RXX on each neighbour."""
    n = (len(angles) + 1) // 4
    triples = np.reshape(angles[: 3 * n], (n, 3))
    v = reduce(
        kron, [rotation("X", c) @ rotation("Z", b) @ rotation("X", a) for a, b, c in triples]
    )
    for q, coupling in enumerate(angles[3 * n :]):
        v = on(rotation("XX", coupling), (q, q + 1), n) @ v
    return v @ on(Z, [0], n) @ v.conj().T


# Circuits: a branch is named by its memory, the value of every bit


def effects(op: Any, memory: dict[str, int]) -> list[tuple[ndarray, dict[str, int]]]:
    """An operation's Kraus operators on its own qubits, each with the bits that it writes."""
    if op.name == "reset":
        return [(np.outer(I[0], I[x]), {}) for x in (0, 1)]
    if op.name == "assign":
        number = int(evaluate(op.value, memory))
        return [(eye(1), {name: number >> k & 1 for k, name in enumerate(op.bits)})]
    if op.name.startswith("measure"):
        split, wrong = projectors(op.sign * pauli(op.letters)), op.error or (0, 0)
        return [
            (sqrt(wrong[x] if read != x else 1 - wrong[x]) * split[x], {op.bit: read})
            for x, read in product((0, 1), (0, 1))
            if op.postselect in (None, read)
        ]
    if hasattr(op, "kraus"):
        kraus = op.kraus if op.name == "channel" else noise(op.name, len(op.qubits), *op.rates)
        return [(k, {}) for k in kraus]
    angles = [evaluate(angle, memory) for angle in op.angles]
    u = op.unitary if op.name == "unitary" else gate(op.name, *angles)
    return [(reduce(controlled, reversed(op.controls), u), {})]


def noise(name: str, n: int, p: float, *more: float) -> list[ndarray]:
    """The Kraus operators of a usual kind of noise on n qubits: a damping, or random Paulis."""
    if name.endswith("damp"):
        return [np.diag([1, sqrt(1 - p)]), sqrt(p) * np.outer(I[int(name == "phase_damp")], I[1])]
    errors = {"bit_flip": ["X"], "phase_flip": ["Z"]}.get(name) or [*product("IXYZ", repeat=n)][1:]
    chances = [p / 4**n] * len(errors) if name == "depolarize" else [p, *more]
    flips = [sqrt(w) * pauli(letters) for w, letters in zip(chances, errors, strict=True)]
    return [sqrt(max(1 - sum(chances), 0)) * eye(2**n), *flips]


def evaluate(x: Any, memory: dict[str, int]) -> Any:
    """A number, or the value of an expression of the bits: Python's own arithmetic."""
    return x.evaluate(memory) if hasattr(x, "evaluate") else x


def run(
    operations: Iterable[Any], tree: Branches, n: int, bits: Sequence[str], rest: float = ROUNDING
) -> Branches:
    """The branches after the operations on n qubits. A branch is named by the values of `bits`.

    A while loop is followed until only the share `rest` is still in it.
    """

    def split(tree: Branches, test: Any) -> tuple[Branches, Branches]:
        yes = {m: f for m, f in tree.items() if evaluate(test, dict(zip(bits, m, strict=True)))}
        return yes, {m: f for m, f in tree.items() if m not in yes}

    for op in operations:
        if op.name == "if_":
            yes, no = split(tree, op.test)
            yes, no = run(op.then, yes, n, bits, rest), run(op.otherwise, no, n, bits, rest)
            tree = merged(*yes.items(), *no.items())
        elif op.name == "for_":
            tree = run(op.body * op.times, tree, n, bits, rest)
        elif op.name == "while_":
            going, tree = split(tree, op.test)
            entering, rounds = sum(map(probability, going.values())), 0
            while sum(map(probability, going.values())) > rest * entering:
                if (rounds := rounds + 1) > 10_000 * np.log(rest) / np.log(ROUNDING):
                    raise ValueError(f"a while loop is still running after {rounds - 1:,} rounds")
                going, ended = split(run(op.body, going, n, bits, rest), op.test)
                tree = merged(*tree.items(), *ended.items())
        else:
            acting, idle = split(tree, 1 if op.condition is None else op.condition)
            children = []
            for values, before in acting.items():
                memory = dict(zip(bits, values, strict=True))
                for k, written in effects(op, memory):
                    after = on(k, op.qubits, n) @ before
                    if probability(after) > ROUNDING * probability(before):
                        children.append((tuple((memory | written).values()), after))
            tree = merged(*idle.items(), *children)
    return tree


def merged(*parts: tuple[Any, ndarray]) -> Branches:
    """Branches that have the same name are one branch, in the mixture of their states."""
    states: dict[Any, list[ndarray]] = {}
    for name, state in parts:
        states.setdefault(name, []).append(state)
    return {name: mixture(each) for name, each in states.items()}


def final_states(circuit: Any, state: Any = None) -> Branches:
    """The state that each string of a circuit's bits leaves, given its postselection."""
    n, bits = circuit.n_qubits, circuit.bits + circuit.hidden_bits
    root = {(0,) * len(bits): start(state, 2**n)}
    tree = run(circuit.operations, root, n, bits)
    if (chance := sum(map(probability, tree.values()))) < 1e-12:  # which magnifies a loop's rest
        tree = run(circuit.operations, root, n, bits, max(ROUNDING * chance, 1e-280))
    if not tree:
        raise ValueError("the postselected outcomes have probability zero")
    shown, chance = len(circuit.bits), sum(map(probability, tree.values()))
    return merged(*(("".join(map(str, m[:shown])), f / sqrt(chance)) for m, f in tree.items()))


def outcomes(circuit: Any, state: Any = None) -> dict[str, float]:
    """The probability of each string of a circuit's bits that can occur.

    >>> from noe_ref import Circuit
    >>> outcomes(Circuit(1).x(0).measure(0).reset(0).measure(0))
    {'10': 1.0}
    """
    return {name: probability(f) for name, f in sorted(final_states(circuit, state).items())}
