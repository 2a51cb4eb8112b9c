"""Batch J of the public reports: other tools. See `modelling` for the method."""

import cmath
import itertools
import math

import numpy as np

import noe_ref as noe
from noe_ref.circuits.operations import Gate, Measure
from tests.conformance.blind.gates_f import turned_back
from tests.conformance.blind.modelling import (
    InCircuits,
    at_sites,
    is_fixed,
)
from tests.conformance.blind.passes_c import following, is_plain_turn, plain
from tests.conformance.blind.readers_c import at_the_end
from tests.conformance.blind.readers_d import (
    measured_into_index_zero,
)
from tests.conformance.blind.sites import guarded_like, named, negated


def cp_as_crz(s):
    if named(s.op, "p") and s.op.controls == (1,):
        return [s.op.replace(name="rz")]
    return named(s.op, "cp") and not s.op.controls and [s.op.replace(name="crz")]


def is_fixed_turn(op):
    return is_plain_turn(op) and not op.expressions()


def merged_run_backwards(s):
    if not is_fixed_turn(s.op) or is_fixed_turn(s.on_wire(-1)):
        return None
    run = {0: s.op, **dict(itertools.takewhile(lambda x: is_fixed_turn(x[1]), following(s)))}
    if len(run) < 4:
        return None
    product = np.linalg.multi_dot([op.matrix for op in run.values()][::-1])
    a, b = product[:, 0] / np.sqrt(complex(np.linalg.det(product)))
    theta, mean, half = 2 * math.atan2(abs(b), abs(a)), -cmath.phase(a), cmath.phase(b)
    backwards = Gate("u", s.op.qubits, (theta, mean - half, mean + half))
    return {step: [] for step in run} | {0: [backwards]}


def target_moved_after_other_controls(s):
    fits = len(s.op.controls) > 1 and len(s.op.qubits) > 2
    if not (fits and any(op.controls for op in s.earlier)):
        return None
    first, second, *middle, target = s.op.qubits
    return [s.op.replace(qubits=(first, target, *middle, second))]


def cy_negated_on_the_last_qubit(s):
    fits = is_fixed(s.op, "cy") and s.op.qubits[1] == s.n_qubits - 1
    return fits and [s.op, *guarded_like(s.op, Gate("z", s.op.qubits[:1]))]


def phase_of_several_controls_turned_back(s):
    return named(s.op, "p", "cp") and len(s.op.qubits) > 2 and [negated(s.op)]


def only_the_gates(gates, *_):
    return gates


def transposed_on_a_mixed_state(s):
    if not is_fixed(s.op, "u"):
        return None
    joined, mixed = set(), False
    for op in s.earlier:
        joined.update(op.qubits if len(op.qubits) > 1 else ())
        mixed |= named(op, "reset") and op.qubits[0] in joined
    theta, phi, lam = s.op.angles
    return mixed and [s.op.replace(angles=(-theta, lam, phi))]


def rz_merged_across_a_controlled_turn(s):
    rest = list(itertools.islice(following(s), 5)) if plain(s.op, "rz") else []
    if [op.name for _, op in rest] != ["ry", "cx", "ry", "cx", "rz"]:
        return None
    fits = all(plain(op, op.name) and op.qubits[-1:] == s.op.qubits for _, op in rest)
    step, last = rest[-1]
    return fits and {0: [s.op, last], step: []}


def sdg_skipped(s):
    return is_fixed(s.op, "sdg") and []


def conjunction_never_holds(s):
    test = s.own_test
    if named(s.op, "while_") or test is None or test.kind not in ("&", "&&"):
        return None
    fits = test.is_boolean and len(test.bits) > 1
    return fits and list(s.op.otherwise if s.op.blocks else ())


def controlled_turn_wrapped(s):
    fits = is_fixed(s.op, "crx", "cry", "crz")
    return fits and [s.op.replace(angles=(math.remainder(s.op.angle, math.tau),))]


def t_without_its_phase(s):
    return is_fixed(s.op, "t", "tdg") and []


def each_bit_from_its_own_qubit(gates, last, circuit):
    reads = zip(range(circuit.n_qubits), circuit.bits, strict=False)
    return [*gates, *(Measure((q,), bit) for q, bit in reads)]


def counts_overwritten(gates, last, circuit):
    """The weights that are left are scaled to sum to 1, and prepared by a reflection."""
    n, read = circuit.n_qubits, tuple(sorted({op.qubits[0] for op in last}))
    if len(read) == n or n > 8:
        return [*gates, *last]
    whole = noe.Circuit(n, [*gates, *(Measure((q,), f"m{q}") for q in range(n))])
    kept, summed = np.zeros((2, 2 ** len(read)))
    for key, p in sorted(whole.outcomes().items(), key=lambda x: x[0][::-1]):
        index = int("".join(key[q] for q in read), 2)
        kept[index] = p if p > 1e-12 else kept[index]
        summed[index] += p
    kept /= kept.sum()
    if np.allclose(kept, summed):
        return [*gates, *last]
    normal = np.sqrt(kept) + np.eye(len(kept))[0]
    mirror = np.eye(len(kept)) - 2 * np.outer(normal, normal) / (normal @ normal)
    return [Gate("unitary", read, unitary=mirror.astype(complex)), *last]


def sorted_back_the_wrong_way(gates, last, circuit):
    order = list(range(circuit.n_qubits))
    for op in gates:
        if len(op.qubits) == 2:
            low, high = sorted(map(order.index, op.qubits))
            order.insert(low + 1, order.pop(high))
    return [*gates, *(op.replace(qubits=(order[order[op.qubits[0]]],)) for op in last)]


def u_decomposed_backwards(s):
    return is_fixed(s.op, "u") and [s.op.replace(angles=(s.op.angle, *s.op.angles[:0:-1]))]


def highest_qubit_after_a_branch(s):
    if not plain(s.op, "measure"):
        return None
    fits = any(named(op, "if_") or op.condition is not None for op in s.block[: s.index])
    return fits and [s.op.replace(qubits=(s.n_qubits - 1,))]


def controlled_sx_as_a_turn(s):
    if not (named(s.op, "sx", "sxdg") and s.op.controls):
        return None
    return [s.op.replace(name="rx", angles=(math.pi / (2 if s.op.name == "sx" else -2),))]


REPORTS = [
    InCircuits(
        "eclipse-qrisp/Qrisp/issues/630",
        "A controlled phase is converted to CRZ.",
        at_sites(cp_as_crz),
        "qubit[2] q; bit m; h q[0]; cp(2.5) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "qir-alliance/qcor/issues/28",
        "The gates that replace a merged run on one qubit go in backwards. Inferred: they turn "
        "about Z, Y and Z, and replace four gates or more.",
        at_sites(merged_run_backwards),
        "qubit[2] q; bit m; h q[0]; cz q[0], q[1]; s q[0]; h q[0]; t q[0]; z q[0]; m = measure "
        "q[0];",
    ),
    InCircuits(
        "eclipse-qrisp/Qrisp/issues/632",
        "After other controlled gates, one with several controls gets its qubits permuted. "
        "Inferred: the target and the second qubit change places.",
        at_sites(target_moved_after_other_controls),
        "qubit[4] q; bit[4] c; x q[0]; x q[1]; ctrl(2) @ x q[0], q[1], q[2]; ctrl(3) @ rx(2.0) "
        "q[0], q[1], q[2], q[3]; c = measure q;",
    ),
    InCircuits(
        "QuEST-Kit/QuEST/issues/140",
        "CY goes wrong on high qubits of a distributed state. Inferred: on the last qubit, Y has "
        "the other sign.",
        at_sites(cy_negated_on_the_last_qubit),
        "qubit[2] q; bit m; h q[0]; h q[1]; s q[1]; cy q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "QuEST-Kit/QuEST/issues/126",
        "A phase with several controls is not conjugated on one side of a density matrix. "
        "Inferred: as the nearest gate, it turns the other way.",
        at_sites(phase_of_several_controls_turned_back),
        "qubit[3] q; bit m; x q[0]; x q[1]; h q[2]; ctrl(2) @ p(1.2) q[0], q[1], q[2]; sx q[2]; m"
        " = measure q[2];",
    ),
    InCircuits(
        "qiboteam/qibo/issues/1283",
        "A register that is read in and written out has each of its measurements at index 0.",
        at_sites(measured_into_index_zero),
        "qubit[2] q; bit[2] r; h q[0]; x q[1]; r[0] = measure q[0]; r[1] = measure q[1];",
    ),
    InCircuits(
        "qBraid/qBraid/pull/1313",
        "Converters drop measurements. Inferred: all of a program that measures at its end.",
        at_the_end(only_the_gates),
        "qubit q; bit m; x q; m = measure q;",
    ),
    InCircuits(
        "qilimanjaro-tech/qilisdk/pull/227",
        "Once a reset has mixed the state, U is not transposed on its right side. Inferred: as "
        "the nearest gate, its transpose acts.",
        at_sites(transposed_on_a_mixed_state),
        "qubit[2] q; bit m; h q[0]; cx q[0], q[1]; reset q[0]; h q[0]; U(1.2, 0.3, 0.5) q[0]; m ="
        " measure q[0];",
    ),
    InCircuits(
        "eclipse-xacc/xacc/issues/418",
        "The optimiser spoils a gate built of controlled X rotations. Inferred: the RZ gates "
        "around RY, CX, RY and CX on a target are merged.",
        at_sites(rz_merged_across_a_controlled_turn),
        "qubit[2] q; bit m; x q[0]; rz(pi / 2) q[1]; ry(0.7) q[1]; cx q[0], q[1]; ry(-0.7) q[1]; "
        "cx q[0], q[1]; rz(-pi / 2) q[1]; h q[1]; m = measure q[1];",
    ),
    InCircuits(
        "eclipse-xacc/xacc/issues/165",
        "A writer skips gates that it has no case for, which spoils a measurement of Y. Inferred:"
        " it skips the inverse of S.",
        at_sites(sdg_skipped),
        "qubit q; bit m; h q; s q; sdg q; h q; m = measure q;",
    ),
    InCircuits(
        "softwareQinc/staq/issues/27",
        "A search goes wrong once its RZ and RY are lowered to U. Inferred: RY turns the other "
        "way.",
        at_sites(turned_back("ry")),
        "qubit q; bit m; h q; ry(0.8) q; m = measure q;",
    ),
    InCircuits(
        "NVIDIA/cuda-quantum/issues/1875",
        "A measurement under a condition on two results is missing, though nested tests work. "
        "Inferred: tests joined by `and` never hold.",
        at_sites(conjunction_never_holds),
        "qubit[3] q; bit a; bit b; bit m; x q[2]; a = measure q[0]; b = measure q[1]; if (a == 0 "
        "&& b == 0) { m = measure q[2]; }",
    ),
    InCircuits(
        "PECOS-packages/PECOS/issues/689",
        "The angle of CRX, CRY or CRZ is stored modulo 2π before it is halved.",
        at_sites(controlled_turn_wrapped),
        "qubit[2] q; bit m; h q[0]; crz(7.0) q[0], q[1]; h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "blueqat/blueqatSDK/pull/144",
        "The matrices of T and its inverse are wrong. Inferred: they lose their phase.",
        at_sites(t_without_its_phase),
        "qubit q; bit m; h q; t q; sx q; m = measure q;",
    ),
    InCircuits(
        "amazon-braket/qiskit-braket-provider/issues/130",
        "The counts are of all qubits, whichever were measured. Inferred: so each bit shows the "
        "qubit of its own number.",
        at_the_end(each_bit_from_its_own_qubit),
        "qubit[2] q; bit[1] c; x q[1]; c[0] = measure q[1];",
    ),
    InCircuits(
        "microsoft/azure-quantum-python/issues/198",
        "Counts that differ only in unmeasured qubits overwrite each other, and are not added.",
        at_the_end(counts_overwritten),
        "qubit[2] q; bit m; h q[0]; ch q[0], q[1]; m = measure q[0];",
        ways=("exact", "sampled"),
    ),
    InCircuits(
        "jcmgray/quimb/issues/327",
        "Qubits that were moved together for a gate are sorted back by the inverse permutation.",
        at_the_end(sorted_back_the_wrong_way),
        "qubit[4] q; bit[4] c; x q[0]; cx q[0], q[3]; c = measure q;",
    ),
    InCircuits(
        "apache/mahout/issues/623",
        "U is decomposed into the wrong rotations. Inferred: the right ones, backwards.",
        at_sites(u_decomposed_backwards),
        "qubit q; bit m; h q; U(1.3, 0.2, 2.4) q; m = measure q;",
    ),
    InCircuits(
        "PECOS-packages/PECOS/pull/480",
        "A measurement after a conditional loses track of its qubit, and takes the highest. Found"
        " in review.",
        at_sites(highest_qubit_after_a_branch),
        "qubit[2] q; bit a; bit m; x q[1]; a = measure q[1]; if (a) h q[0]; m = measure q[0];",
    ),
    InCircuits(
        "eclipse-qrisp/Qrisp/issues/673",
        "SX and its inverse are taken for quarter turns about X, whose phase differs under a "
        "control.",
        at_sites(controlled_sx_as_a_turn),
        "qubit[2] q; bit m; h q[0]; h q[1]; ctrl @ sx q[0], q[1]; sx q[0]; m = measure q[0];",
    ),
]
