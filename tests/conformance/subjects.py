"""Backends and compilers that are made from a rewriting of circuits, and some that are right."""

import re
import zlib

import numpy as np

from noe_ref import Circuit
from noe_ref.circuits.features import ALL_FEATURES, SYNTAX
from noe_ref.circuits.operations import walk
from noe_ref.circuits.rewriting import renamed
from noe_ref.conformance import Backend, Compiler

EVERYTHING = [name for name in ALL_FEATURES if name not in SYNTAX]
ALL, RICH = ("circuits", "qasm2", "qasm3"), ("qasm2", "qasm3")


def is_same(a, b):
    return a is b or bool(a.blocks and a == b)


def rebuilt(circuit, operations):
    operations = list(operations)
    if len(operations) == len(circuit.operations) and all(
        map(is_same, operations, circuit.operations)
    ):
        return circuit
    return Circuit(circuit.n_qubits, operations, circuit.bits, circuit.hidden_bits)


def windows(size, rule):
    """A rewriting: a list that `rule` gives for `size` operations in a row replaces them."""

    def rewritten(operations):
        ops, done, k = [op.with_blocks(rewritten) if op.blocks else op for op in operations], [], 0
        while k < len(ops):
            new = rule(*ops[k : k + size]) if k + size <= len(ops) else None
            done += new if isinstance(new, list) else [ops[k]]
            k += size if isinstance(new, list) else 1
        return done

    return lambda circuit: rebuilt(circuit, rewritten(circuit.operations))


def whole(rule):
    return lambda circuit: rebuilt(circuit, rule(list(circuit.operations), circuit))


def bare(op, name):
    return op.name == name and op.condition is None


def parsed(program):
    """Version 3's u3 is read as u, since its global phase would stand between it and the next."""
    if not isinstance(program, str):
        return program
    return Circuit.from_qasm(re.sub(r"\bu3\(", "u(", program))


def drawn(outcomes, shots, seed):
    p = np.array(list(outcomes.values()))
    counts = np.random.default_rng(seed).multinomial(shots, p / p.sum())
    return {key: int(k) for key, k in zip(outcomes, counts, strict=True) if k}


def backend(outcomes, takes, sampled=False, **declared):
    """From a function of a Circuit that gives {bits: probability}."""
    if not sampled:
        return Backend(lambda program: outcomes(parsed(program)), takes, **declared)
    return Backend(
        lambda program, shots, seed: drawn(outcomes(parsed(program)), shots, seed),
        takes,
        shots=1000,
        **declared,
    )


def simulating(rewrite):
    return lambda circuit: rewrite(circuit).outcomes()


def compiler(rewrite, takes):
    if takes == "circuits":
        return Compiler(rewrite, takes)
    return Compiler(lambda text: rewrite(parsed(text)).qasm(version=int(takes[-1])), takes)


def sampler(function, takes):
    return Backend(function, takes, shots=1000)


def reading(change):
    return lambda text: Circuit.from_qasm(change(text)).outcomes()


# Right ones


def counts_from_text_alone(text):
    return drawn(Circuit.from_qasm(text).outcomes(), 1024, zlib.crc32(text.encode()))


def relabelled(circuit):
    """Other names for the bits, spare qubits before the others, and nothing after the last bit."""
    names = {name: "z" + name.upper() for name in circuit.bits}
    ops = list(renamed(circuit.operations, names))
    while ops and not any(op.writes for op in walk(ops[-1:])):
        ops.pop()

    def moved(block):
        for op in block:
            yield (
                op.with_blocks(moved)
                if op.blocks or not op.qubits
                else op.replace(qubits=tuple(q + 2 for q in op.qubits))
            )

    return (
        Circuit(circuit.n_qubits + 2, moved(ops), names.values(), circuit.hidden_bits).h(0).reset(2)
    )


def rejecting(circuit, shots, seed):
    wanted = [
        (k, op.postselect) for k, op in enumerate(op for op in circuit.operations if op.writes)
    ]
    free = rebuilt(
        circuit, [op.replace(postselect=None) if op.writes else op for op in circuit.operations]
    )
    rows = free.sample(shots, rng=seed)
    return rows[np.all([(rows[:, k] == x) | (x is None) for k, x in wanted], axis=0)]


RIGHT = {
    **{f"{takes}, exact": backend(Circuit.outcomes, takes) for takes in RICH},
    **{
        f"{takes}, counts from the text alone": Backend(counts_from_text_alone, takes)
        for takes in RICH
    },
    **{f"{takes}, a compiler that relabels": compiler(relabelled, takes) for takes in ALL},
    "qasm3, sampled": backend(Circuit.outcomes, "qasm3", True),
    "everything declared": backend(Circuit.outcomes, "circuits", operations=EVERYTHING),
    "everything declared, sampled": backend(
        Circuit.outcomes, "circuits", True, operations=EVERYTHING
    ),
    "rejects shots": Backend(rejecting, "circuits", shots=1000, rejects_shots=True),
}
