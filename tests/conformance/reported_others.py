"""Publicly reported faults that no rewriting of operations gives: of states, shots and text."""

import re

import numpy as np

from noe_ref import Circuit, definition
from noe_ref.circuits.operations import Measure
from noe_ref.conformance import Backend, Compiler
from tests.conformance.subjects import (
    ALL,
    RICH,
    backend,
    bare,
    drawn,
    parsed,
    reading,
    rebuilt,
    sampler,
)


def coherent_reset(circuit):
    """Braket's state vector. A branch that adds up to nothing is reset rightly."""
    if any(op.blocks for op in circuit.operations) or "reset" not in circuit.features:
        return circuit.outcomes()
    n, bits = circuit.n_qubits, circuit.bits + circuit.hidden_bits
    tree = {(0,) * len(bits): definition.start(None, 2**n)}
    for op in circuit.operations:
        right = definition.run([op], tree, n, bits)
        for memory, state in tree.items() if bare(op, "reset") else ():
            added = definition.on(np.array([[1, 1], [0, 0]]), op.qubits, n) @ state
            if (size := definition.probability(added)) > 1e-20:
                right[memory] = added * (definition.probability(state) / size) ** 0.5
        tree = right
    total = sum(map(definition.probability, tree.values()))
    if total < 1e-20:
        raise ValueError("the postselected outcome is impossible")
    return {"".join(map(str, m)): definition.probability(f) / total for m, f in tree.items()}


def last_state_kept(program, shots, seed):
    """Aer 370: when a gate ends the circuit, each second shot starts where the one before ended."""
    circuit = parsed(program)
    if not bare(circuit.operations[-1], "x") or "postselect" in circuit.features:
        return drawn(circuit.outcomes(), shots, seed)
    first, second = circuit.outcomes(), circuit.outcomes(state=circuit.density_matrices().sum(0))
    return drawn({k: first.get(k, 0) + second.get(k, 0) for k in first | second}, shots, seed)


def one_collapse(name):
    """The first operation of that name that a gate or a measurement follows is drawn once."""

    def sample(program, shots, seed):
        circuit = parsed(program)
        ops, rng = list(circuit.operations), np.random.default_rng(seed)
        later = {"reset": lambda op: op.writes, "measure": lambda op: op.name == "cx"}[name]
        k = next(
            (k for k, op in enumerate(ops) if bare(op, name) and any(map(later, ops[k + 1 :]))),
            None,
        )
        if k is None or "postselect" in circuit.features:
            return drawn(circuit.outcomes(), shots, rng)
        hidden = circuit.declare("drawn", hidden=True)
        look = Measure(ops[k].qubits, "drawn")
        x = rebuilt(hidden, [*ops[:k], look]).sample(1, rng=rng, bits="drawn")[0, 0]
        fixed = rebuilt(hidden, [*ops[:k], look.replace(postselect=int(x)), *ops[k:]])
        return drawn(fixed.outcomes(), shots, rng)

    return sample


def unseen_left_out(circuit, shots, seed):
    counts = np.random.default_rng(seed).multinomial(
        shots, circuit.distribution().clip(0, 1).round(13) * (1 - 1e-11)
    )
    return counts[counts > 0]


def shifted_by_the_seed(program, shots, seed):
    outcomes = parsed(program).outcomes()
    edges = np.cumsum(list(outcomes.values()))
    uniforms = np.random.Generator(np.random.PCG64(0).advance(seed)).random(shots)
    counts = np.bincount(
        np.searchsorted(edges / edges[-1], uniforms, "right"), minlength=len(edges)
    )
    return dict(zip(outcomes, counts.tolist(), strict=True))


def without_exponents(text):
    if re.search(r"\de-\d", text):
        raise ValueError("cannot parse the angle")
    return text


def deaf_in_subroutines(text):
    """CUDA-Q 3160: inside a subroutine, a bit that it has just measured tests as 0."""
    steered = r"(def \w+\([^\n]*?(\w+) = measure [^\n]*?if \()\2\)"
    return re.sub(steered, r"\1false)", text)


def spoiled_by_an_empty_if(text):
    """Aer 1675, on the text: a reader may drop an empty block before any rewriting sees it."""
    return re.sub(r"if \(.*\) \{ \}\nif .*\n", "", text)


OTHERS = {
    **{f"Braket, coherent reset: {takes}": backend(coherent_reset, takes) for takes in ALL},
    **{
        f"Braket, coherent reset: {takes}, sampled": backend(coherent_reset, takes, True)
        for takes in ALL
    },
    **{f"Aer 370: {takes}": sampler(last_state_kept, takes) for takes in ALL},
    **{f"CUDA-Q 2202: {takes}": sampler(one_collapse("reset"), takes) for takes in ALL},
    **{f"DDSIM 7: {takes}": sampler(one_collapse("measure"), takes) for takes in ALL},
    **{f"QDK, seeds: {takes}": sampler(shifted_by_the_seed, takes) for takes in ALL},
    **{f"PyZX, exponent: {takes}": Backend(reading(without_exponents), takes) for takes in RICH},
    **{f"PyZX, exponent: {takes}, compiler": Compiler(without_exponents, takes) for takes in RICH},
    "PennyLane 6700: circuits": sampler(unseen_left_out, "circuits"),
    "Aer 1675: qasm3": Backend(reading(spoiled_by_an_empty_if), "qasm3"),
    "Aer 1675: qasm3, compiler": Compiler(spoiled_by_an_empty_if, "qasm3"),
    "CUDA-Q 3160: qasm3": Backend(reading(deaf_in_subroutines), "qasm3"),
    "CUDA-Q 3160: qasm3, compiler": Compiler(deaf_in_subroutines, "qasm3"),
    "PennyLane 8379: circuits": backend(Circuit.outcomes, "circuits", True, rejects_shots=True),
}
