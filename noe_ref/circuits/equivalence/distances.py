"""How far apart two circuits' results are, outcome by outcome.

An outcome leaves an unnormalised state ρ = F F†, the columns of F being kets. Where only the bits
are compared, ρ is a number: the outcome's probability.
"""

from typing import NamedTuple

import numpy as np

from noe_ref.circuits.engine.runs import Execution
from noe_ref.circuits.equivalence.matching import Side
from noe_ref.circuits.operations import Gate
from noe_ref.circuits.results import OUTCOMES
from noe_ref.core import limits
from noe_ref.core.autodiff import Array, value
from noe_ref.core.outcomes import ImpossibleOutcomeError


class Kets(NamedTuple):
    """Two circuits' kets side by side."""

    columns: Array  # (dim, n)
    first: Array  # (n,): whether each is the first circuit's

    def shortened(self) -> "Kets":
        """The same two states from at most `dim` kets each: if F† = QR, then R†R = F F†."""
        a, b = (_triangular(self.columns[:, x].T).T for x in (self.first, ~self.first))
        return Kets(np.hstack([a, b]), np.arange(a.shape[1] + b.shape[1]) < a.shape[1])


class Gaps(NamedTuple):
    """How the two states ρ and σ of each outcome differ, summed over the outcomes."""

    distance: float  # Σ Tr |ρ - σ| / 2
    amplitudes: float  # the square root of Σ Tr (√ρ - √σ)²
    outcome: int  # the flat index of the outcome that adds the most to that
    worst: Kets  # its kets


def gaps_between(a: Side, b: Side) -> Gaps:
    """Runs both. Each input starts as half of a Bell pair, whose other half joins the state."""
    results = [_result(side) for side in (a, b)]
    if not any(len(memory) for memory, _ in results):
        raise ImpossibleOutcomeError(
            "the postselected outcomes have probability zero in both circuits; postselect on others"
        )
    memory, columns = (np.concatenate(parts, axis=-1) for parts in zip(*results, strict=True))
    first = np.arange(len(memory)) < len(results[0][0])
    outcomes, place, counts = np.unique(memory, return_inverse=True, return_counts=True)
    trace: Array
    if len(columns) == 1:
        p, q = (np.bincount(place, abs(columns[0]) ** 2 * own) for own in (first, ~first))
        trace, roots = abs(p - q), (np.sqrt(p) - np.sqrt(q)) ** 2
    else:
        order, starts = np.argsort(place, kind="stable"), counts.cumsum() - counts
        trace, roots = np.empty((2, len(outcomes)))
        for count in np.unique(counts):  # outcomes with equally many kets go in one batch
            chosen = counts == count
            index = order[starts[chosen, None] + np.arange(count)]
            trace[chosen], roots[chosen] = apart(columns[:, index].swapaxes(0, 1), first[index])
    worst = int((roots >= 0.999 * roots.max()).argmax())  # rounding does not break a tie
    kets = Kets(columns[:, place == worst], first[place == worst])
    distance = min(float(trace.sum()) / 2, 1.0) if 0 < first.sum() < len(first) else 1.0
    return Gaps(distance, float(np.sqrt(roots.sum())), int(outcomes[worst]), kets)


def apart(columns: Array, first: Array) -> tuple[Array, Array]:
    """Tr |ρ - σ| and Tr (√ρ - √σ)², for kets (..., dim, n) of which `first` (..., n) are ρ's.

    The roots come from the singular values of the kets, so they are as exact as the amplitudes.
    """
    if columns.shape[-2] > columns.shape[-1]:
        columns = _triangular(columns)  # the same kets, in a basis of their span
    both = columns * np.stack([first, ~first])[..., None, :]
    vectors, lengths, _ = np.linalg.svd(both, full_matrices=False)
    roots = (vectors * lengths[..., None, :]) @ vectors.conj().swapaxes(-1, -2)
    states = roots @ roots
    return (
        abs(np.linalg.eigvalsh(states[0] - states[1])).sum(axis=-1),
        (abs(roots[0] - roots[1]) ** 2).sum(axis=(-1, -2)),
    )


def _triangular(matrices: Array) -> Array:
    """R of the QR decomposition."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def bell_pairs(side: Side) -> list[Gate]:
    """Gates that entangle each input with a new qubit, numbered after the circuit's own."""
    pairs = enumerate(side.inputs, side.circuit.n_qubits)
    return [gate for new, q in pairs for gate in (Gate("h", (new,)), Gate("cx", (new, q)))]


def _result(side: Side) -> tuple[Array, Array]:
    """Each ket's outcome (n,), and the kets (dim, n); none if postselection leaves nothing."""
    n, k = side.circuit.n_qubits, len(side.inputs)
    kept = (*range(n, n + k), *side.outputs)
    what = f"comparing the states of {max(k, len(side.outputs))} qubits"
    limits.AMPLITUDES.check(1 << len(kept), what, "compare the bits alone, or fewer qubits")
    circuit = side.between(bell_pairs(side), (), k) if k else side.circuit
    run = Execution(circuit, side.bits, None, kept)
    if run.batch:
        raise ValueError("equivalent takes single circuits, not a batch; loop over the angles")
    try:
        if kept:
            final = run.states()
            memory, columns = final.memory, value(final.kets)[0]
        else:
            memory, p = run.probabilities(OUTCOMES)
            columns = np.sqrt(value(p))[None]
    except ImpossibleOutcomeError:
        return np.zeros(0, int), np.zeros((1 << len(kept), 0))
    return memory, columns / np.linalg.norm(columns)  # a deep circuit's rounding adds up in this
