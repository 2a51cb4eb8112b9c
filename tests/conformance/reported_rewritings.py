"""Faults that were reported in public, each modelled as narrowly as its report allows.

These are a rewriting of the operations, which serves as a faulty compiler and, followed by a right
simulation, as a faulty backend. The names say where each was reported.
"""

from typing import NamedTuple

from noe_ref import Circuit
from noe_ref.circuits.operations import Assign, Channel, For, Gate, If, Measure, walk
from tests.conformance.subjects import ALL, RICH, bare, rebuilt, whole, windows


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
