"""Faults that were reported in public, each modelled as narrowly as its report allows.

Most are a rewriting of the operations, which serves as a faulty compiler and, followed by a right
simulation, as a faulty backend. The names say where each was reported.
"""

import re
import zlib
from typing import NamedTuple

import numpy as np

from noe_ref import Circuit, definition
from noe_ref.circuits.features import ALL_FEATURES, SYNTAX
from noe_ref.circuits.operations import Assign, Channel, For, Gate, If, Measure, walk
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


def first_measurement(ops):
    return next((k for k, op in enumerate(ops) if op.writes), len(ops))


def resets_skipped_when_no_gate_follows(ops, _):
    k = first_measurement(ops)
    if all(bare(op, "measure") or bare(op, "reset") for op in ops[k:]):
        return ops[:k] + [op for op in ops[k:] if op.name != "reset"]
    return ops


def answer_from_the_final_state(ops, _):
    """Only where a reset ends the program, just after its one measurement."""
    k = first_measurement(ops)
    ends = k == len(ops) - 2 and bare(ops[-1], "reset")
    return [*ops[:k], ops[-1], ops[-2]] if ends else ops


def mid_circuit_measurement_lost(a, b, c):
    return (
        bare(a, "h")
        and bare(b, "measure")
        and bare(c, "h")
        and a.qubits == b.qubits == c.qubits
        and [a, c]
    )


def is_inversion(measure, op):
    inverts = isinstance(op, Assign) and getattr(op.value, "bits", ()) == op.bits
    return bare(measure, "measure") and inverts and op.bits == measure.writes


def flip_absorbed(a, b):
    fits = bare(a, "x") and bare(b, "measure") and a.qubits == b.qubits
    return fits and [a, b, a]  # the answer is as before, and the qubit is not flipped


def only_the_first_of_three_guarded(op):
    if op.name != "z" or op.controls != (1, 1) or op.condition is None:
        return None
    h = Gate("h", op.qubits[2:])
    return [h.replace(condition=op.condition), Gate("ccx", op.qubits), h]


def swap_folded_into_measurement(a, b):
    return [b.replace(qubits=tuple(set(a.qubits) - set(b.qubits)))]


def swap_before_mid_circuit_measurement(a, b, c):
    fits = bare(a, "swap") and bare(b, "measure") and b.qubits[0] in a.qubits
    return (
        fits and bare(c, "x") and c.qubits == b.qubits and [*swap_folded_into_measurement(a, b), c]
    )


def conditioned_swap_taken_as_certain(ops, _):
    a, b = [None, *ops][-2:]
    if (
        a
        and a.name == "swap"
        and a.condition is not None
        and bare(b, "measure")
        and b.qubits[0] in a.qubits
    ):
        return [*ops[:-2], *swap_folded_into_measurement(a, b)]
    return ops


def joint_measurement_backwards(h, a, b, again, read):
    names = [op.name for op in (h, a, b, again, read)]
    if names != ["h", "cx", "cx", "h", "measure"] or a.qubits == b.qubits:
        return None
    fits = h.qubits == a.qubits[:1] == b.qubits[:1] == again.qubits == read.qubits
    return fits and [h, *(op.replace(qubits=op.qubits[::-1]) for op in (a, b)), again, read]


def last_two_writes_exchanged(ops, _):
    a, b = [None, *ops][-2:]
    fits = (
        a and bare(a, "measure") and bare(b, "measure") and a.bit == b.bit and a.qubits != b.qubits
    )
    return [*ops[:-2], b, a] if fits else ops


def write_moved_before_its_reader(ops, _):
    """Only if no measurement has written the bit before."""
    for k in range(len(ops) - 1):
        a, b = ops[k : k + 2]
        if (
            a.name == "x"
            and a.condition is not None
            and bare(b, "measure")
            and a.qubits != b.qubits
        ):
            fresh = all(getattr(op, "bit", None) != b.bit for op in walk(ops[:k]))
            if fresh and a.condition.bits == b.writes:
                return [*ops[:k], b, a, *ops[k + 2 :]]
    return ops


def nested_conditions_reversed(op):
    """Two bits of one register, tested for different values."""
    inner = op.then[0] if isinstance(op, If) and len(op.then) == 1 and not op.otherwise else None
    test = inner.test if isinstance(inner, If) else inner and inner.condition
    if test is None or not (len(test.bits) == len(op.test.bits) == 1):
        return None
    (a,), (b,) = op.test.bits, test.bits
    if a.partition("[")[0] != b.partition("[")[0]:
        return None
    field = "test" if isinstance(inner, If) else "condition"
    return [If(op.test.renamed({a: b}), (inner.replace(**{field: test.renamed({b: a})}),))]


def register_reversed(op):
    test = op.condition
    if test is None or test.kind != "==" or len(test.bits) < 2:
        return None
    return [op.replace(condition=test.renamed(dict(zip(test.bits, test.bits[::-1], strict=True))))]


def loop_writes_elsewhere(circuit):
    """In a while, in an else, in a for."""

    def changed(block, path):
        for op in block:
            if isinstance(op, Measure) and path[-1:] == ("while_",) and "else" in path:
                yield op.replace(bit=circuit.bits[-1])
            elif isinstance(op, If):
                yield If(
                    op.test,
                    tuple(changed(op.then, path)),
                    tuple(changed(op.otherwise, (*path, "else"))),
                )
            else:
                yield op.with_blocks(lambda inner, op=op: changed(inner, (*path, op.name)))

    return rebuilt(circuit, changed(circuit.operations, ()))


def second_copy_is_zero(a, b):
    same = bare(a, "measure") and bare(b, "measure") and a.qubits == b.qubits and a.bit != b.bit
    return same and [b]


def measurement_and_its_reader_lost(a, b):
    reads = b.name == "cx" and b.condition is not None and b.condition.bits == a.writes
    return bare(a, "measure") and reads and a.qubits == b.qubits[:1] and []


def noise_lost_beside_a_condition(ops, _):
    conditioned = any(isinstance(op, Gate) and op.condition is not None for op in ops)
    return [op for op in ops if not (conditioned and isinstance(op, Channel))]


def misreading_flips(op):
    if (
        getattr(op, "error", None) is None
        or op.name != "measure"
        or op.error[1]
        or op.condition is not None
    ):
        return None
    flip = (
        Circuit(op.qubits[0] + 1)
        .x(op.qubits[0])
        .amplitude_damp(op.error[0], op.qubits[0])
        .x(op.qubits[0])
    )
    return [*flip.operations, op.replace(error=None)]


class Rewriting(NamedTuple):
    takes: tuple[str, ...]  # the kinds of backend that meet it by default
    rewrite: object
    compiles: bool = True


def ignored_condition(name):
    return Rewriting(
        ALL,
        windows(
            1, lambda op: op.name == name and not bare(op, name) and [op.replace(condition=None)]
        ),
    )


REWRITINGS = {
    **{
        f"condition ignored on {name}": ignored_condition(name) for name in ("cz", "s", "rz", "ccx")
    },
    "Aer 279": Rewriting(ALL, whole(resets_skipped_when_no_gate_follows)),
    "Catalyst 1627": Rewriting(ALL, whole(answer_from_the_final_state)),
    "QiliSDK 358": Rewriting(
        ALL,
        whole(
            lambda ops, c: [
                op.replace(qubits=(c.n_qubits - 1 - op.qubits[0],)) if op.name == "reset" else op
                for op in ops
            ]
        ),
    ),
    "qsim 482": Rewriting(("qasm3",), windows(2, lambda a, b: is_inversion(a, b) and [a])),
    "qiskit-braket-provider 170": Rewriting(RICH, windows(3, mid_circuit_measurement_lost)),
    "BraketSimulator.jl 47": Rewriting(
        ALL, windows(1, lambda op: op.name == "x" and op.condition is not None and [])
    ),
    "Cirq 4756": Rewriting(
        ("qasm3",), windows(2, lambda a, b: is_inversion(a, b) and [Gate("x", a.qubits), a])
    ),
    "Cirq 7538": Rewriting(ALL, windows(2, flip_absorbed)),
    "Cirq 8329": Rewriting(("qasm3",), windows(1, only_the_first_of_three_guarded)),
    "Qiskit 5905": Rewriting(ALL, windows(3, swap_before_mid_circuit_measurement)),
    "Qiskit 6192": Rewriting(ALL, whole(conditioned_swap_taken_as_certain)),
    "qsharp-runtime 680": Rewriting(ALL, windows(5, joint_measurement_backwards)),
    "Aer 1865": Rewriting(RICH, ignored_condition("reset").rewrite),
    "condition ignored on a measurement": Rewriting(RICH, ignored_condition("measure").rewrite),
    "Qiskit 16851": Rewriting(RICH, whole(last_two_writes_exchanged)),
    "Qiskit 16853": Rewriting(
        ("qasm3",),
        windows(
            1,
            lambda op: (
                isinstance(op, For)
                and op.body
                and bare(op.body[-1], "swap")
                and [op.replace(body=op.body[:-1])]
            ),
        ),
    ),
    "Aer 1675": Rewriting(
        (),
        windows(
            2,
            lambda a, b: isinstance(a, If) and not any(a.blocks) and b.condition is not None and [],
        ),
    ),
    "Cirq 7623": Rewriting(RICH, whole(write_moved_before_its_reader)),
    "tket 2237": Rewriting(("qasm3",), windows(1, nested_conditions_reversed)),
    "Qamomile 575": Rewriting(("qasm3",), loop_writes_elsewhere),
    "QDK, register value": Rewriting(RICH, windows(1, register_reversed)),
    "DDSIM, one qubit into two bits": Rewriting(ALL, windows(2, second_copy_is_zero)),
    "pytket, DelayMeasures": Rewriting(ALL, windows(2, measurement_and_its_reader_lost)),
    "Aer 1153": Rewriting(
        (),
        windows(
            1,
            lambda op: (
                isinstance(op, Channel) and not bare(op, op.name) and [op.replace(condition=None)]
            ),
        ),
        False,
    ),
    "Aer 1997": Rewriting((), whole(noise_lost_beside_a_condition), False),
    "Cirq 2567": Rewriting(
        (), windows(2, lambda a, b: bare(a, "measure") and bare(b, "bit_flip") and [b, a]), False
    ),
    "Cirq 6305": Rewriting(
        (),
        windows(1, lambda op: op.name == "measure" and op.error and [op.replace(error=None)]),
        False,
    ),
    "Qibo 1105": Rewriting((), windows(1, misreading_flips), False),
}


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


# Faults that no rewriting gives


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


def sampler(function, takes):
    return Backend(function, takes, shots=1000)


def reading(change):
    return lambda text: Circuit.from_qasm(change(text)).outcomes()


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
