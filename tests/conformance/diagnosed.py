"""Right backends, and broken ones with the diagnosis that each must get."""

import zlib

import numpy as np
from scipy.linalg import expm

from noe_ref.circuits.operations import Measure
from noe_ref.conformance import Backend
from tests.conformance.backends import (
    a_seed_a_shot,
    absolute_gap,
    after,
    cached_answers,
    collapsing,
    counted,
    edited,
    final_states,
    four_workers,
    frequencies,
    luders,
    measured_and_cleared,
    measured_and_normalised,
    measured_qubit_by_qubit,
    measured_without_collapse,
    nan_at_zero,
    nan_if_impossible,
    one_record_a_wire,
    paper,
    plain,
    postselected_within_the_branch,
    renormalised,
    reverse,
    rotations_backwards,
    sampler,
    shifted,
    slopes,
    stopped_at_measurements,
    strict_about_the_norm,
    to_eigenvectors,
    uncollapsed,
    wrong,
    wrong_gate,
)
from tests.conformance.plain import gate, projectors, sandwich, string

NOISE = np.random.default_rng(0)


def observables(function, **declared):
    return Backend(function, "observables", **declared)


def circuits(function, **declared):
    return Backend(function, "circuits", **declared)


RIGHT = {
    "observables": observables(luders, mixed=True, hermitian=True, states=final_states),
    "observables, sampled": observables(sampler(luders), shots=1000),
    "observables, single": observables(after(luders, np.float32), precision="single"),
    "paper": Backend(paper, "paper"),
    "circuits": circuits(plain, states=plain.states, gradients=slopes),
    "circuits, sampled": circuits(sampler(plain), shots=1000),
    "circuits, counted": circuits(counted(sampler(plain)), shots=1000),
}

#: For each way to be broken: the name that it must get, and the backend.
BROKEN = {
    "bit order": ("bits reversed", circuits(after(plain, reverse))),
    "bit order, observables": ("bits reversed", observables(after(luders, reverse))),
    "bit order, paper": ("bits reversed", Backend(after(paper, reverse), "paper")),
    "bit order, sampled": ("bits reversed", circuits(sampler(after(plain, reverse)), shots=1000)),
    "wire order": (
        "wires reversed",
        circuits(wrong(gate=lambda op, n: gate(op.replace(qubits=op.qubits[::-1]), n))),
    ),
    "wire order, cx alone": (
        "wires reversed",
        circuits(edited(lambda op: op.replace(qubits=op.qubits[::-1]) if op.name == "cx" else op)),
    ),
    "wire order, letters": (
        "wires reversed",
        circuits(edited(lambda op: op.replace(letters=op.letters[::-1]) if op.writes else op)),
    ),
    "order inverted": (
        "order inverted",
        Backend(lambda params, order: paper(params, np.argsort(order, kind="stable")), "paper"),
    ),
    "wire order, observables": (
        "wires reversed",
        observables(lambda qs, order, ket: luders(qs, order, reverse(ket))),
    ),
    "record order": (
        "order reversed",
        observables(lambda qs, order, ket: luders(qs, order[::-1], ket)),
    ),
    "no collapse": ("no collapse", circuits(wrong(measure=measured_without_collapse))),
    "no collapse, observables": ("no collapse", observables(collapsing(uncollapsed))),
    "eigenvector": ("collapses to an eigenvector", observables(collapsing(to_eigenvectors))),
    "eigenvector, paper": (
        "collapses to an eigenvector",
        Backend(lambda params, order: paper(params, order, collapse=to_eigenvectors), "paper"),
    ),
    "eigenvector, circuits": (
        "collapses to an eigenvector",
        circuits(wrong(measure=measured_qubit_by_qubit)),
    ),
    "grouping": ("eigenvalue grouping", observables(absolute_gap, hermitian=True)),
    "a wire twice": ("measured twice", circuits(one_record_a_wire)),
    "a question twice": ("measured twice", observables(cached_answers)),
    "impossible, raises": ("impossible branch", circuits(wrong(measure=measured_and_normalised))),
    "impossible, NaN": ("impossible branch", observables(collapsing(renormalised))),
    "impossible, left out": (
        "impossible branch",
        observables(after(luders, lambda p: p[p > 1e-30])),
    ),
    "impossible postselection": ("impossible branch", circuits(nan_if_impossible)),
    "single precision": (
        "single precision",
        circuits(wrong(gate=lambda op, n: gate(op, n).astype(np.complex64))),
    ),
    "rounding": ("rounding", observables(after(luders, lambda p: p.round(8)))),
    "drift": ("rounding drift", circuits(strict_about_the_norm)),
    "pruned": ("small branches pruned", circuits(after(plain, lambda p: p * (p > 1e-12)))),
    "pruned, paper": (
        "small branches pruned",
        Backend(after(paper, lambda p: p * (p > 1e-13)), "paper"),
    ),
    "gradient stopped": ("wrong gradient", circuits(plain, gradients=stopped_at_measurements)),
    "gradient NaN": ("wrong gradient", circuits(plain, gradients=nan_at_zero)),
    "gradient shifted": ("wrong gradient", circuits(plain, gradients=shifted)),
    "seeds": ("seeds not independent", circuits(sampler(plain, a_seed_a_shot), shots=1000)),
    "seeds, counted": (
        "seeds not independent",
        observables(counted(sampler(luders, a_seed_a_shot)), shots=1000),
    ),
    "shots in pairs": (
        "shots not independent",
        observables(
            sampler(luders, lambda n, seed: a_seed_a_shot(n, seed)[np.arange(n) // 2]), shots=1000
        ),
    ),
    "shots in quarters": (
        "shots not independent",
        observables(sampler(luders, four_workers), shots=1000),
    ),
    "one trajectory": (
        "shots not independent",
        observables(sampler(luders, lambda n, seed: a_seed_a_shot(1, seed).repeat(n)), shots=1000),
    ),
    "sampled": ("exact results are sampled", circuits(lambda c: frequencies(c, NOISE))),
    "sampled, seeded": (
        "exact results are sampled",
        circuits(lambda c: frequencies(c, np.random.default_rng(zlib.crc32(repr(c).encode())))),
    ),
    "sign": ("sign or conjugation", circuits(wrong_gate("rx", np.conj))),
    "conjugation": (
        "sign or conjugation",
        observables(lambda qs, order, ket: luders([q.T for q in qs], order, ket)),
    ),
    "V for V†": ("V for V†", Backend(lambda params, order: paper(params, order, True), "paper")),
    "later outcome": (
        "conditioning on a later outcome",
        circuits(wrong(postselect=postselected_within_the_branch)),
    ),
    "corrupt state": (
        "corrupt state after measuring",
        circuits(wrong(measure=measured_and_cleared)),
    ),
    "corrupt state, returned": (
        "corrupt state after measuring",
        observables(luders, states=lambda *case: final_states(*case).conj()),
    ),
}

#: Faults for which the package has no name. They must be caught, and given none.
UNLISTED = {
    "T is S": circuits(wrong_gate("t", lambda u: u @ u)),
    "Toffoli does nothing": circuits(wrong_gate("ccx", lambda u: u @ u)),
    "RZZ is 0.05% too far": circuits(
        wrong(
            gate=lambda op, n: (
                expm(-0.50025j * op.angle * string("ZZ", op.qubits, n))
                if op.name == "rzz"
                else gate(op, n)
            )
        )
    ),
    "conditions read the latest record": circuits(
        wrong(acts=lambda op, bits: op.when is None or bits[-1] == op.when[1])
    ),
    "reset postselects": circuits(
        wrong(reset=lambda op, n, rho: sandwich(projectors(Measure(op.qubits), n)[0], rho))
    ),
    "at most 150 operations": circuits(lambda c: plain(c)[:: len(c.operations) <= 150]),
    "readout error of 1e-4": observables(after(luders, lambda p: p + 1e-4 * (p[::-1] - p))),
    "imaginary parts dropped": observables(
        lambda qs, order, ket: luders(qs, order, abs(ket).astype(complex))
    ),
    "rotations backwards": Backend(rotations_backwards, "paper"),
    "angles to six decimals": circuits(
        edited(lambda op: op.replace(angles=(round(op.angle, 6),)) if op.angles else op)
    ),
    "Y is read as X": circuits(
        edited(lambda op: op.replace(letters=op.letters.replace("Y", "X")) if op.writes else op)
    ),
    "coupler ignored": Backend(
        lambda params, order: paper(params * (np.arange(params.shape[1]) < 3 * len(params)), order),
        "paper",
    ),
    "coherences of a mixed state dropped": observables(
        lambda qs, order, s: luders(qs, order, np.diag(s.diagonal()) if s.ndim == 2 else s),
        mixed=True,
    ),
    "biased by 0.1": observables(
        sampler(luders, lambda n, seed: np.random.default_rng(seed).random(n) ** 1.4), shots=4000
    ),
}
