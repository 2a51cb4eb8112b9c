"""Batch D of the public reports on simulators, and on readers and writers of OpenQASM.

See `modelling` for how they are modelled. The SHA-256 of each URL ends in an odd byte.
"""

import functools
import itertools
import re

import noe_ref as noe
from noe_ref.circuits.operations import Assign, Gate, Reset, walk
from tests.conformance.blind.modelling import (
    InCircuits,
    InText,
    at_sites,
    equality,
    measures_only_at_the_end,
    register_of,
)
from tests.conformance.blind.readers_c import (
    after_measuring_y,
    along_the_wire,
    at_the_end,
    is_plain,
    modified,
    reads_other_bits,
    turned_back_among_cliffords,
    with_operations,
)
from tests.conformance.blind.readers_c_more import in_the_code, in_version
from tests.conformance.blind.reports_b import in_guarded_statements
from tests.conformance.blind.sites import guarded_like, is_gate, named
from tests.conformance.reported import bare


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
    if not is_plain(s.op, "ry"):
        return None
    following = list(itertools.islice(along_the_wire(s, 1), 3))
    if len(following) < 2 or not is_plain(following[0][1], "h"):
        return None
    step, h = following[0]
    then = following[-1 if is_plain(following[1][1], "rx") else 1][1]
    return is_plain(then, "cx", "ccx") and {0: [], step: [h, s.op]}


BALANCED = functools.reduce(lambda inner, _: rf"(?:[^();]|\({inner}\))*", range(6), r"[^();]*")


CALL = re.compile(rf"\b(?!(?:if|while|return)\b)(\w+\s*\()({BALANCED})(?=\)\s*[\w$][^;{{}}()]*;)")


TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|\*\*|\S")


def regrouped(arguments, regroup):
    """`regroup(terms, operators)` gives another reading of each sum or product in them, or None."""
    changed = False

    def read(tokens):
        nonlocal changed
        lists = [([""], [])]
        for token in tokens:
            terms, operators = lists[-1]
            if token in (")", "]"):
                break
            if token == ",":
                lists.append(([""], []))
            elif token in ("+", "-", "*", "/", "**") and terms[-1][-1:] not in ("", "-", "+"):
                operators.append(token)
                terms.append("")
            else:
                closer = {"(": ")", "[": "]"}.get(token)
                terms[-1] += token + (read(tokens) + closer if closer else "")
        others = [regroup(*each) for each in lists]
        changed |= any(others)
        return ", ".join(x or joined(*each) for x, each in zip(others, lists, strict=True))

    result = read(iter(TOKEN.findall(arguments)))
    return result if changed else arguments


def joined(terms, operators):
    return terms[0] + "".join(f" {x} {term}" for x, term in zip(operators, terms[1:], strict=True))


def in_angles(regroup):
    return in_the_code(lambda code: CALL.sub(lambda m: m[1] + regrouped(m[2], regroup), code))


def sums_before_products(terms, operators):
    if not ({"+", "-"} & set(operators) and {"*", "/"} & set(operators)):
        return None
    return "(" + joined(terms, [f") {x} (" if x in ("*", "/") else x for x in operators]) + ")"


def from_left_to_right(terms, operators):
    ranks = [{"+": 0, "-": 0, "*": 1, "/": 1, "**": 2}[x] for x in operators]
    if ranks == sorted(ranks, reverse=True):
        return None
    return "(" * len(operators) + joined(terms, [f") {x}" for x in operators])


def minus_covers_the_sum(terms, operators):
    fits = terms[0].startswith("-") and {"+", "-"} & set(operators)
    return f"-({joined(terms, operators)[1:]})" if fits else None


def integers_divided_exactly(terms, operators):
    terms, around, changed = list(terms), ["+", *operators, "+"], False
    for k, (a, b) in enumerate(itertools.pairwise(list(terms))):
        starts = around[k] in ("+", "-") and around[k + 1] == "/" and around[k + 2] != "**"
        if (
            starts
            and re.fullmatch(r"-?[0-9]+", a)
            and re.fullmatch(r"[1-9][0-9]*", b)
            and int(a) % int(b)
        ):
            terms[k], changed = a + ".0", True
    return joined(terms, operators) if changed else None


@in_the_code
def unequal_bit_taken_as_equal(code):
    return re.sub(r"(\bif\s*\(\s*\w+\s*\[\s*\d+\s*\]\s*)!=(?=\s*[01]\s*\))", r"\1==", code)


DEFINITION = re.compile(r"\bgate\s+(\w+)\s*(?:\(([^()]*)\))?([^{};()]*)\{([^{}]*)\}")


@in_the_code
def first_angles_built_in(code):
    def fixed(m):
        names = re.findall(r"\w+", m[2] or "")
        later = DEFINITION.sub("", code[m.end() :])
        calls = [call[2] for call in CALL.finditer(later) if re.match(rf"{m[1]}\b", call[1])]
        if not names or len(set(calls)) < 2:
            return m[0]
        values = dict(zip(names, re.split(r",(?![^()]*\))", calls[0]), strict=False))
        body = re.sub(
            r"\b\w+\b", lambda x: f"(1.0 * ({values[x[0]]}))" if x[0] in values else x[0], m[4]
        )
        return m[0][: m.start(4) - m.start()] + body + "}"

    return DEFINITION.sub(fixed, code)


@in_the_code
def only_the_first_of_a_definition_guarded(code):
    result = code
    for m in DEFINITION.finditer(code):
        first, _, rest = m[4].partition(";")

        def split(head, statement, name=m[1]):
            if re.match(r"\w*", statement)[0] != name:
                return None
            return (
                f"{head}{name}_first_{statement[len(name) :]} {name}_rest_{statement[len(name) :]}"
            )

        if ";" in rest and (changed := in_guarded_statements(result, split)) != result:
            head = code[m.end(1) : m.start(4)]
            parts = f" gate {m[1]}_first_{head}{first}; }} gate {m[1]}_rest_{head}{rest}}}"
            result = changed.replace(m[0], m[0] + parts, 1)
    return result


@in_the_code
def inner_inverse_not_undone(code):
    """An inverted call takes a copy of the definition whose own `inv @` are struck out."""
    result = code
    for m in DEFINITION.finditer(code):
        body = re.sub(r"\binv\s*@", "", m[4])
        changed = re.sub(rf"(\binv\s*@\s*{m[1]})\b", r"\1_plain_", result)
        if body != m[4] and changed != result:
            twin = f" gate {m[1]}_plain_{code[m.end(1) : m.start(4)]}{body}}}"
            result = changed.replace(m[0], m[0] + twin, 1)
    return result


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
    InText(
        "Qiskit/qiskit/issues/190",
        "In an angle, sums bind more tightly than products.",
        in_angles(sums_before_products),
        {
            "qasm2": "qreg q[1]; creg c[1]; ry(2*0.3+0.7) q[0]; measure q -> c;",
            "qasm3": "qubit q; bit c; ry(2 * 0.3 + 0.7) q; c = measure q;",
        },
    ),
    InText(
        "openqasm/qe-compiler/issues/270",
        "Arithmetic goes from left to right, with no precedence.",
        in_version(3, in_angles(from_left_to_right)),
        {"qasm3": "qubit q; bit c; ry(0.7 + 0.3 * 2) q; c = measure q;"},
    ),
    InText(
        "softwareQinc/qpp/issues/81",
        "An angle that is a sum with a leading minus is misread. Inferred: it covers the sum.",
        in_angles(minus_covers_the_sum),
        {
            "qasm2": "qreg q[1]; creg c[1]; ry(-1.1+0.7) q[0]; measure q -> c;",
            "qasm3": "qubit q; bit c; ry(-1.1 + 0.7) q; c = measure q;",
        },
    ),
    InText(
        "amazon-braket/amazon-braket-default-simulator-python/issues/242",
        "In an angle, two integer literals are divided as floats.",
        in_version(3, in_angles(integers_divided_exactly)),
        {"qasm3": "qubit q; bit c; ry(7 / 4) q; c = measure q;"},
    ),
    InText(
        "Quantinuum/tket/issues/1833",
        "In a test of one bit of a register against a constant, != is read as ==.",
        unequal_bit_taken_as_equal,
        {"qasm3": "qubit q; bit[2] c; if (c[1] != 1) x q; c[0] = measure q;"},
    ),
    InText(
        "Qiskit/qiskit/issues/7335",
        "A defined gate keeps the angles of its first call in every call.",
        first_angles_built_in,
        {
            "qasm2": "gate g(t) a { ry(t) a; } qreg q[1]; creg c[1]; g(0.1) q[0]; g(2.0) q[0];"
            "measure q -> c;",
            "qasm3": "gate g(t) a { ry(t) a; } qubit q; bit c; g(0.1) q; g(2.0) q; c = measure q;",
        },
    ),
    InText(
        "Quantinuum/tket/issues/1299",
        "A condition on a defined gate guards only the first gate of the definition.",
        only_the_first_of_a_definition_guarded,
        {
            "qasm2": "gate g a { z a; x a; } qreg q[1]; creg c[1]; if(c==1) g q[0];measure q -> c;",
            "qasm3": "gate g a { z a; x a; } qubit q; bit c; if (c) { g q; } c = measure q;",
        },
    ),
    InText(
        "NVIDIA/cuda-quantum/issues/1215",
        "When a definition is inverted, the inverses in it stay inverses.",
        inner_inverse_not_undone,
        {"qasm3": "gate g a { inv @ ry(0.9) a; } qubit q; bit c; h q; inv @ g q; c = measure q;"},
    ),
]
