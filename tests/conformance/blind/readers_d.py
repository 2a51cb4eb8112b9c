"""Batch D of the public reports: simulators and converters. See `modelling` for the method."""

import itertools

import noe_ref as noe
from noe_ref.circuits.operations import Assign, Gate, Reset, walk
from tests.conformance.blind.modelling import (
    InCircuits,
    at_sites,
    equality,
    measures_only_at_the_end,
    register_of,
)
from tests.conformance.blind.passes_c import plain
from tests.conformance.blind.readers_c import (
    after_measuring_y,
    along_the_wire,
    at_the_end,
    modified,
    reads_other_bits,
    turned_back_among_cliffords,
    with_operations,
)
from tests.conformance.blind.sites import guarded_like, is_gate, named
from tests.conformance.subjects import bare


def qubit_taken_for_its_position(gates, last, _):
    measured = sorted({op.qubits for op in last})
    kept = (op for op in last if op.qubits[0] < len(measured))
    return [*gates, *(op.replace(qubits=measured[op.qubits[0]]) for op in kept)]


def read_in_the_order_of_the_chain(gates, last, circuit):
    chain = list(range(circuit.n_qubits))
    for op in gates:
        members = [q for q in chain if q in op.qubits]
        if len(members) > 1:
            start = chain.index(members[0])
            chain[start:] = members + [q for q in chain[start:] if q not in members]
    measured = sorted({op.qubits[0] for op in last})
    found = dict(zip(measured, (q for q in chain if q in measured), strict=True))
    return [*gates, *(op.replace(qubits=(found[op.qubits[0]],)) for op in last)]


def final_results_lost_beside_earlier_ones(circuit):
    ops = circuit.operations
    n_final = sum(1 for _ in itertools.takewhile(lambda op: bare(op, "measure"), reversed(ops)))
    rest = ops[: len(ops) - n_final]
    earlier = any(named(op, "measure") for op in walk(rest))
    return with_operations(circuit, rest) if earlier else circuit


def measured_into_index_zero(s):
    first = named(s.op, "measure") and register_of(s.op.bit) + "[0]"
    return first in s.bits and measures_only_at_the_end(s) and [s.op.replace(bit=first)]


def bound(test):
    """(bits, operator, number) for a comparison by size of bits with a number, or else None."""
    if getattr(test, "kind", None) in ("<", "<=", ">", ">=") and len(test.operands) == 2:
        left, right = test.operands
        if getattr(left, "kind", None) == "bits" and isinstance(right, int):
            return left.bits, test.kind, right
    return None


def with_bounds(change):
    """`change(site, bits, operator, number)` gives what replaces a test or an assigned value."""

    def rule(s):
        fields = {"assign": ("condition", "value"), "if_": ("test",)}.get(s.op.name, ("condition",))
        found = {field: bound(getattr(s.op, field)) for field in fields}
        new = {field: change(s, *parts) for field, parts in found.items() if parts}
        new = {field: x for field, x in new.items() if x is not None}
        return [s.op.replace(**new)] if new else None

    return rule


def whole_register_compared(s, bits, operator, number):
    whole = [name for name in s.bits if register_of(name) == register_of(bits[0])]
    if len(bits) > 1 and set(bits) < set(whole):
        return noe.Expression(operator, noe.Expression("bits", *whole), number)
    return None


def at_most_minus_one(_, bits, operator, number):
    return noe.Expression("bits", *bits) <= -1 if operator[0] == ">" and len(bits) > 1 else None


def bits_kept_from_the_last_shot(circuit):
    """One earlier shot stands for all. It matters if a bit is read early, or not always written."""
    ops, certain, matters = circuit.operations, set(), False
    if any(op.name == "while_" or op.postselect is not None for op in walk(ops)):
        return circuit
    written = {name for op in walk(ops) for name in op.writes}
    for op in ops:
        read = {name for inner in walk([op]) for x in inner.expressions() for name in x.bits}
        matters |= bool(read & written - certain)
        certain.update(op.writes if op.condition is None else ())
    if not matters and written.intersection(circuit.bits) <= certain:
        return circuit
    locals_cleared = [Assign((name,), 0) for name in circuit.hidden_bits]
    resets = [Reset((q,)) for q in range(circuit.n_qubits)]
    return with_operations(circuit, [*ops, *resets, *locals_cleared, *ops])


def collapsed_to_zero(s):
    used_again = named(s.op, "measure") and (s.parent or s.on_wire(1))
    return (
        bool(used_again) and [s.op, *guarded_like(s.op, Reset(s.op.qubits))]
        if reads_other_bits(s.op)
        else None
    )


def results_of_a_qubit_reversed(circuit):
    ops, bits = circuit.operations, {}
    if any(op.blocks or op.expressions() or op.name == "assign" for op in ops):
        return circuit
    for op in ops:
        if op.name == "measure":
            bits.setdefault((op.qubits, register_of(op.bit)), []).append(op.bit)
    if len({name for op in ops for name in op.writes}) < sum(len(op.writes) for op in ops):
        return circuit
    return with_operations(
        circuit,
        [
            op.replace(bit=bits[op.qubits, register_of(op.bit)].pop())
            if op.name == "measure"
            else op
            for op in ops
        ],
    )


def member_never_equals_one(s):
    bits, number = equality(s.op.condition)
    if not (is_gate(s.op) and len(bits) == 1 and number == 1):
        return None
    return sum(register_of(name) == register_of(bits[0]) for name in s.bits) > 1 and []


def phase_on_the_control_missing(op):
    _, phi, lam, gamma = op.angles
    is_cu3 = isinstance(gamma, float) and gamma == 0
    return [op, Gate("p", op.qubits[:1], (-(phi + lam) / 2,))] if is_cu3 else [op]


def first_target_flipped(op):
    return [Gate("x", op.qubits[1:2]), op, Gate("x", op.qubits[1:2])]


def shift_lost_under_control(s):
    op = s.op
    fits = named(op, "rxx", "ryy") and op.controls
    return fits and [op, op.replace(name="gphase", qubits=op.qubits[:-2], angles=(op.angle / 2,))]


def queued_out_of_order(s):
    if not plain(s.op, "ry"):
        return None
    following = list(itertools.islice(along_the_wire(s, 1), 3))
    if len(following) < 2 or not plain(following[0][1], "h"):
        return None
    step, h = following[0]
    then = following[-1 if plain(following[1][1], "rx") else 1][1]
    return plain(then, "cx", "ccx") and {0: [], step: [h, s.op]}


REPORTS = [
    InCircuits(
        "Qiskit/qiskit/issues/2744",
        "If only some qubits are measured, a qubit's number is taken for its place among them.",
        at_the_end(qubit_taken_for_its_position),
        "qubit[2] q; bit m0; x q[1]; m0 = measure q[1];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/pull/1011",
        "Final results come in a matrix product state's own order. Inferred: how gates change it.",
        at_the_end(read_in_the_order_of_the_chain),
        "qubit[3] q; bit m0; bit m1; x q[0]; cx q[0], q[2]; m0 = measure q[1]; m1 = measure q[2];",
    ),
    InCircuits(
        "CERN-QTI/quantum-gates/pull/56",
        "If there is a measurement in mid-circuit, the final ones are left out of the counts.",
        final_results_lost_beside_earlier_ones,
        "qubit q; bit m0; bit m1; m0 = measure q; x q; m1 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/1999",
        "In a circuit of Cliffords, RY by a quarter turn goes the wrong way.",
        at_sites(turned_back_among_cliffords("ry")),
        "qubit q; bit m0; h q; ry(pi / 2) q; m0 = measure q;",
    ),
    InCircuits(
        "amazon-braket/amazon-braket-sdk-python/issues/1004",
        "Every final measurement into a register is written out with the index 0.",
        at_sites(measured_into_index_zero),
        "qubit[2] q; bit[2] c; x q[1]; c[1] = measure q[1];",
    ),
    InCircuits(
        "Quantinuum/tket/issues/1642",
        "A comparison by size of some bits of a register compares the whole register.",
        at_sites(with_bounds(whole_register_compared)),
        "qubit q; bit[3] c; bit d; x q; c[0] = measure q; d = c[1:2] < 1;",
    ),
    InCircuits(
        "Quantinuum/pytket-qir/issues/268",
        "A test that a register is at least some number gains the upper bound -1.",
        at_sites(with_bounds(at_most_minus_one)),
        "qubit q; bit[2] c; x q; c[1] = measure q; if (c >= 1) x q; c[0] = measure q;",
    ),
    InCircuits(
        "quil-lang/qvm/issues/313",
        "Bits are not cleared between shots.",
        bits_kept_from_the_last_shot,
        "qubit q; bit[2] c; h q; c[0] = measure q; if (c == 1) c[1] = measure q;",
        ways=("sampled",),
    ),
    InCircuits(
        "jcmgray/quimb/issues/344",
        "A measured qubit is left in 0, whatever was read.",
        at_sites(collapsed_to_zero),
        "qubit q; bit m0; bit m1; x q; m0 = measure q; m1 = measure q;",
    ),
    InCircuits(
        "qir-alliance/qir-runner/issues/48",
        "After Y is measured, the change of basis is repeated and not undone, which leaves an X.",
        at_sites(after_measuring_y(lambda q: [Gate("x", (q,))], joint=True)),
        "qubit q; bit m0; bit m1; sdg q; h q; m0 = measure q; h q; s q;sdg q; h q; m1 = measure q;",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/139",
        "The results of one qubit under one name come latest first.",
        results_of_a_qubit_reversed,
        "qubit q; bit[2] c; x q; c[0] = measure q; h q; c[1] = measure q;",
    ),
    InCircuits(
        "QuEraComputing/bloqade-circuit/issues/707",
        "A gate that needs one bit of a register to be 1 never acts.",
        at_sites(member_never_equals_one),
        "qubit q; bit[2] c; h q; c[1] = measure q; if (c[1] == 1) x q; c[0] = measure q;",
    ),
    InCircuits(
        "qc-design/plaquette/pull/91",
        "Resets are left out of the OpenQASM that is written.",
        at_sites(lambda s: named(s.op, "reset") and []),
        "qubit q; bit m0; x q; reset q; m0 = measure q;",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/86",
        "CU3 lacks the phase on its control.",
        at_sites(modified("cu", phase_on_the_control_missing)),
        "qubit[2] q; bit m0; h q[0]; cu(0.2, 1.0, 1.5, 0) q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "quantastica/quantum-circuit/issues/44",
        "CRZ has the matrix of the controlled phase.",
        at_sites(modified("crz", lambda op: [op.replace(name="cp")])),
        "qubit[2] q; bit m0; h q[0]; crz(2.0) q[0], q[1]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "Qiskit/qiskit-aer/issues/2342",
        "A swap under a control on 0 has an X on its first target, before and after.",
        at_sites(modified("swap", first_target_flipped, controls=(0,))),
        "qubit[3] q; bit m0; negctrl @ swap q[0], q[1], q[2]; m0 = measure q[2];",
    ),
    InCircuits(
        "Qiskit/qiskit/issues/682",
        "A controlled swap acts as a Toffoli gate.",
        at_sites(modified("cswap", lambda op: [op.replace(name="ccx")])),
        "qubit[3] q; bit m0; x q[0]; x q[2]; cswap q[0], q[1], q[2]; m0 = measure q[1];",
    ),
    InCircuits(
        "quantumlib/Cirq/issues/6488",
        "A controlled power of XX or YY is written without its global shift.",
        at_sites(shift_lost_under_control),
        "qubit[3] q; bit m0; h q[0]; ctrl @ ryy(2.0) q[0], q[1], q[2]; h q[0]; m0 = measure q[0];",
    ),
    InCircuits(
        "qir-alliance/qir-runner/pull/226",
        "An RY and the H after it, queued when a controlled X arrives, act in the wrong order.",
        at_sites(queued_out_of_order),
        "qubit[2] q; bit m0; ry(0.9) q[0]; h q[0]; cx q[0], q[1]; m0 = measure q[1];",
    ),
]
