"""Written text reads back as the same circuit, or what cannot be said is refused by name."""

import re

import numpy as np
import pytest
from scipy.stats import unitary_group

import noe_ref as noe
from noe_ref import Circuit, Expression
from noe_ref.circuits.gates import N_ANGLES, WIDTHS
from noe_ref.circuits.operations import Gate
from noe_ref.circuits.qasm import InexpressibleError, library
from tests.qasm.generators import noiseless
from tests.support import assert_close

A, C, WIDE = noe.bit("a"), noe.register("c", 2), noe.register("w", 70)
COINS = Circuit(3).h(0).h(1).h(2).measure(0, "a").measure(1, "c[0]").measure(2, "c[1]")
ORIGINAL = {"u3", "u1", "cx", "id", "x", "y", "z", "h", "s", "sdg", "t", "tdg", "rx", "ry", "rz"}
ORIGINAL |= {"cz", "cy", "ch", "ccx", "crz", "cu1"}


def again(circuit, version=3):
    return Circuit.from_qasm(circuit.qasm(version))


@pytest.mark.parametrize("controls", [(), (1,), (0, 1), (1, 1, 0)])
@pytest.mark.parametrize("name", WIDTHS)
def test_every_gate_with_controls_keeps_its_matrix(name, controls):
    n = WIDTHS[name] + len(controls)
    angles = (0.3, -1.1, 2.5, 0.7)[: N_ANGLES[name]]
    circuit = Circuit(n or 1, [Gate(name, tuple(range(n))[::-1], angles, controls=controls)])
    assert_close(again(circuit).matrix(), expected := circuit.matrix())
    assert {re.match(r"\w+", x)[0] for x in circuit.qasm().splitlines()[3:]} <= ORIGINAL
    got = again(circuit, 2).matrix()
    assert_close(got * np.vdot(got, expected) / len(got), expected, 1e-13)  # up to a phase


@pytest.mark.parametrize("name", library.DEFINITIONS)
def test_the_definitions_are_exact_for_a_reader_that_does_not_know_them(name):
    circuit = Circuit(2, [Gate(name, (1, 0)[: WIDTHS[name]], (0.3, 1.1, 2.5)[: N_ANGLES[name]])])
    assert again(circuit) == circuit
    renamed = re.sub(rf"\b{name}\b", "mine", circuit.qasm(3))
    assert_close(Circuit.from_qasm(renamed).matrix(), circuit.matrix())


@pytest.mark.parametrize(
    "u",
    [
        *(unitary_group.rvs(2**n, random_state=n) for n in (1, 2, 3)),
        -np.eye(2),
        np.eye(4)[[3, 0, 2, 1]],
        np.diag([1, -1, 1j, 1]),
    ],
)
def test_version_3_writes_a_matrix_as_gates(u):
    qubits = range(len(u).bit_length() - 1, 0, -1)
    circuit = Circuit(4).controlled({0: 0}, lambda c: c.unitary(u, *qubits))
    assert_close(again(circuit).matrix(), circuit.matrix(), 1e-13)


@pytest.mark.parametrize("seed", range(30))
def test_random_programs_read_back_the_same(seed):
    circuit = noiseless(seed)
    assert again(circuit).bits == circuit.bits
    assert_close(again(circuit).distribution(), circuit.distribution(), 1e-12)


@pytest.mark.parametrize(
    "x",
    [
        (C - 2) // 2,
        (C - 3) % (A + 2),
        (A - C) >> 1,
        5 // (C - 4),
        A << C,
        (C - 1) ** 3,
        (C - 2) & 5 | A ^ 8,
        (A == 0) + (C > 1) + (A ^ (C == 2)),
        ~C,
        Expression("where", A, C, -3),
        Expression("where", A, 3 // (2 * A) == 1, 0),
        Expression("abs", C - 2),
        Expression("popcount", C - 5),
        Expression("floor", C / 2 - 0.75),
        Expression("floor", 10 * Expression("sin", C % 1.5) + C // 0.7 + 4 * 2 ** (A - 1)),
        Expression("bits", "c[1]", "a"),
        (WIDE + C << 3) >> 68,
        Expression("abs", C - WIDE) % 4,
    ],
    ids=repr,
)
def test_expressions_keep_their_values(x):
    start = COINS.declare("w", 70, hidden=True).assign("w", 2**69 + 2**66)
    circuit = start.declare("out", 8).assign("out", x).assign(["c[1]", "a"], x).assign("odd", x)
    assert again(circuit).outcomes().keys() == circuit.outcomes().keys()


def test_the_text_is_no_longer_than_it_need_be():
    assert len(again(Circuit(2).unitary(np.eye(4), 0, 1)).operations) == 1
    assert "if (w == 0) x q[0];" in COINS.declare("w", 70).x(0, when=WIDE == 0).qasm(3)
    assert "a = bit(!bool(a));" in COINS.assign("a", ~A).qasm(3)


def test_a_matrix_may_have_any_number_of_controls():
    circuit = Circuit(7).controlled(range(6), lambda c: c.unitary(noe.pauli("Y"), 6))
    assert_close(again(circuit).matrix(), circuit.matrix())


@pytest.mark.parametrize("test", [C == 4, C == 7, C == -1, A == 2, True, False], ids=repr)
def test_a_test_that_no_bit_can_change_keeps_its_value(test):
    circuit = COINS.reset(0).if_(test, lambda c: c.x(0)).measure(0, "a")
    assert again(circuit).outcomes("a") == pytest.approx({"01"[test is True]: 1}, abs=1e-15)
    assert not re.search("== [47]", circuit.qasm(3))  # Qiskit refuses a number that does not fit


def test_tests_and_angles_of_many_bits_are_formulas():
    start = COINS.declare("w", 70).assign("w", C << 67).reset(0)
    circuit = start.ry(WIDE / 2**67 + 0.1, 0, when=(WIDE > 5) | A).measure(0, "a")
    assert len(circuit.qasm(3)) < 1000
    assert_close(
        again(circuit).distribution(bits=["a", "c"]), circuit.distribution(bits=["a", "c"])
    )


def test_tests_of_a_few_bits_take_the_forms_that_qiskit_loads():
    circuit = (
        COINS.x(0, when=A & ~noe.bit("c[1]")).x(1, when=C != 2).while_(C > 2, lambda c: c.x(2))
    )
    assert " ".join(circuit.qasm(3).split()).endswith(
        "if (a) { if (!c[1]) x q[0]; } if (c == 2) { } else { x q[1]; } while (c == 3) { x q[2]; }"
    )


def test_any_names_read_back_in_version_3_and_load_in_version_2():
    names = ["h", "q", "end", "r[1]", "Big", "θ", "r[0]", "c_h", "x[0]", "x[1]", "i1", "m0"]
    circuit = Circuit(1, bits=names).x(0).for_(2, lambda c: c.measure(0, "r[1]").measure(0, "x[0]"))
    assert again(circuit) == circuit
    assert again(circuit, 2).outcomes() == {"000100001000": 1.0}
    declared = re.findall(r"reg (.*)\[", circuit.qasm())
    assert all(re.fullmatch(r"[a-z][a-zA-Z0-9_]*", x) and x not in ORIGINAL for x in declared)


@pytest.mark.parametrize(
    "more",
    [
        lambda c: c.x(0, when=C == 2).reset(1, when=A).measure(2, "a", when=C == 1),
        lambda c: c.x(0, when=C > 0).h(1, when=noe.bit("c[1]")).x(2, when=C == 7),
        lambda c: c.if_(True, lambda c: c.h(0), lambda c: c.h(1)),
        lambda c: c.ry(0.4 * C, 0).cry(0.3, 0, 1, when=~A),
        lambda c: c.if_(C == 1, lambda c: c.h(0).measure(0, "c[1]")),
        lambda c: c.if_(
            C > 1, lambda c: c.x(0, when=C < 3), lambda c: c.for_(3, lambda c: c.sx(0))
        ),
        lambda c: c.measure_pauli("XZY", "b", when=A).measure_pauli("-III"),
    ],
)
def test_version_2_takes_what_depends_on_one_register(more):
    circuit = more(COINS).measure(0).measure(1).measure(2)
    assert_close(again(circuit, 2).distribution(), circuit.distribution())


@pytest.mark.parametrize(
    ("circuit", "versions", "name"),
    [
        (COINS.bit_flip(0.1, 0), (2, 3), "bit_flip"),
        (COINS.measure(0, error=0.1), (2, 3), "readout error"),
        (COINS.measure(0, postselect=1), (2, 3), "postselection"),
        (COINS.rx([1, 2], 0), (2, 3), "batch"),
        (COINS.unitary(np.eye(2), 0), (2,), "unitary"),
        (COINS.while_(A, lambda c: c.measure(0, "a")), (2,), "while_"),
        (COINS.assign("a", 1), (2,), "assign"),
        (COINS.declare("b", hidden=True), (2,), "hidden bits"),
        (COINS.x(0, when=A == C), (2,), "more than one register"),
        (COINS.if_(A, lambda c: c.measure(0, "a").x(0)), (2,), "changes the bits that it tests"),
        (COINS.measure(0, "c[0]", when=C < 3), (2,), "register that its measurement writes"),
        (COINS.measure(0, "c[0]", when=C < 2), (2,), "register that its measurement writes"),
        (COINS.measure(0, postselect=1), (2, 3), "which measurement 0 uses"),
        (COINS.measure(0, "a", postselect=1), (2, 3), "which measurement a uses"),
        (COINS.for_(1, lambda c: c.ry([1, 2], 0, when=A)), (2, 3), "batch"),
        (COINS.unitary([np.eye(2)] * 2, 0), (3,), "batch"),
        (Circuit(7).unitary(np.eye(128), *range(7)), (3,), "over 6 qubits"),
        (Circuit(1, bits=["r[0]"], hidden_bits=["r[1]"]), (3,), "partly hidden"),
        (COINS.assign("a", Expression("where", A, 1 // A, 2)), (3,), "may have no value"),
        (COINS.assign("a", Expression("float_to_bits", A)), (3,), "kept in bits"),
        (COINS.declare("w", 70).x(0, when=WIDE > 1), (2,), "wide register w"),
        (COINS.for_(10**9, lambda c: c.x(0)), (2,), "for_"),
        (Circuit(12).controlled(range(11), lambda c: c.x(11)), (2,), "8 controls"),
    ],
)
def test_what_cannot_be_said_is_refused_by_name(circuit, versions, name):
    for version in versions:
        with pytest.raises(InexpressibleError, match=f"OpenQASM {version} cannot express .*{name}"):
            circuit.qasm(version)


def test_the_version_is_2_or_3():
    with pytest.raises(ValueError, match="version must be 2 or 3, got '3'"):
        COINS.qasm("3")


def test_defined_gates_suit_a_reader_that_sorts_their_parameters():
    (names,) = re.findall(r"gate u\((.*?)\)", Circuit(1).u(1, 2, 3, 0).qasm(3))
    assert names.split(", ") == sorted(names.split(", "))
