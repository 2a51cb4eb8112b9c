"""Text from the command line gives a value or a clear error, and is never evaluated."""

from contextlib import suppress

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm

import noe_ref as noe
from noe_ref.core.gates import I, X, Y, Z
from noe_ref.derivations import parsing
from noe_ref.derivations.formulas import HoldsSymbolError
from tests.support import assert_close

ROUNDED, EXACT = parsing.Reader(exact=False), parsing.Reader(exact=True)
PIECES = [*"0179+-*/.,e tiXZHrl()[]_^@√−π°θ٣\n", "pi", "deg", "angle=", "mixed", "1e99", "00", "**"]
PIECES += ["J:", "Sx", "R", "Rx:", "m=", "U:", "K:", ";", "|0>", "<1|", "sqrt(", "exp(", "diag("]
pieces = st.sampled_from(PIECES) | st.integers(0, 0x2FFF).map(chr)
texts = st.lists(st.sampled_from(PIECES) | pieces, max_size=6).map("".join)
HALF = np.sqrt(0.5)


@pytest.mark.parametrize(
    ("text", "angle"),
    [
        ("0.3", 0.3),
        ("-2pi/3", -2 * np.pi / 3),
        ("2*π / 3", 2 * np.pi / 3),
        ("60deg", np.pi / 3),
        ("−45°", -np.pi / 4),
        ("1e-7", 1e-7),
        ("45rad", 45),
        ("pi/(2*5) + (1 - 3)^2", np.pi / 10 + 4),
        ("√2/4 - 2 cos(pi/3)", np.sqrt(2) / 4 - 1),
        ("pi/2 - .5 + 1/4", np.pi / 2 - 0.25),
    ],
)
def test_angles(text, angle):
    assert_close(ROUNDED.angles(text), [angle])
    assert_close(float(EXACT.angles(text)[0]), angle)


def test_symbols():
    theta, t = sympy.symbols("theta t2", real=True)
    assert EXACT.angles("θ/2+pi/4,-0.5t2") == [theta / 2 + sympy.pi / 4, -t / 2]
    assert EXACT.angles("θt_2, theta*t2") == [theta * t] * 2
    with pytest.raises(HoldsSymbolError):
        ROUNDED.state("angle=t", 2)


@pytest.mark.parametrize("reader", [ROUNDED, EXACT])
def test_steps_and_states(reader):
    steps = {
        "-zx": -np.kron(Z, X),
        "pi/2": X,
        "pi/2,pi/2": Y,
        "0": Z,
        "(IZ - 3IX)/√2": np.kron(I, Z - 3 * X) * HALF,
        "σ_z ⊗ (X@S_y)": np.kron(Z, np.kron(X, Y / 2)),
        "Jz^2 - 2Jz**3": np.diag([-1, 0, 3]),
        "[[0, -i], [1j, 0]]": Y,
        "diag(1, 2) + |r><r|": np.diag([1, 2]) + (I + Y) / 2,
        "U:H": [(X + Z) * HALF],
        "U:iY": [1j * Y],
        "K:|0><0|; |0><1|": [[[1, 0], [0, 0]], [[0, 1], [0, 0]]],
    }
    for text, matrix in steps.items():
        assert_close(reader.step(text).astype(complex), matrix)
    states = {
        "1-": [0, 0, HALF, -HALF],
        "l": [HALF, -1j * HALF],
        "1+i,1-i": [0.5 + 0.5j, 0.5 - 0.5j],
        "angle=pi/2,pi/2": [HALF, 1j * HALF],
        "1,j": [HALF, 1j * HALF],
        "mixed": np.eye(2) / 2,
        "m=-1/2": [0, 1],
        "1/sqrt(2) (|01⟩ − |1>|0>)": [0, HALF, -HALF, 0],
        "|0> + |+>": [np.cos(np.pi / 8), np.sin(np.pi / 8)],
        "3|0> + 4e^{iπ/2}|1>": [0.6, 0.8j],
        "sqrt(1/3), sqrt(2/3)": np.sqrt([1 / 3, 2 / 3]),
        "0.75|0><0| + 0.25|+><+|": [[7 / 8, 1 / 8], [1 / 8, 1 / 8]],
    }
    for text, state in states.items():
        assert_close(reader.state(text, 2).astype(complex), state)


def test_rounding_error_is_not_normalised_into_a_state():
    for text in ("sin(pi), cos(pi/2)", "|0> + e^(i pi)|0>"):
        with pytest.raises(ValueError, match="not all 0"):
            ROUNDED.state(text, 2)
    assert_close(ROUNDED.state("sin(1e-30), 2e-30 cos(60deg)", 2), [HALF, HALF])


def test_an_exact_formula_that_is_slow_to_simplify_is_refused():
    for text, message in {
        "(a + b + c + d + f)^4, 1": "70 terms",
        "cos(a) cos(b) cos(c) cos(d)^4 sin(f), 1": "80 terms",
        "sqrt(1e99*1e99 + 1), 1": "digits",
        "(" * 11 + "t" + " + u) v" * 11: "levels of brackets",
    }.items():
        with pytest.raises(ValueError, match=message):
            EXACT.state(text, 2)


def test_kets_in_other_bases():
    assert_close(parsing.Reader(False, ["-", "+"]).state("+", 2), [0, 1])
    assert_close(ROUNDED.state("3|2> + 4|0>", 3), [0.8, 0, 0.6])
    assert_close(parsing.Reader(False, parsing.SPIN_ONE).state("3|1> + 4|0>", 3), [0.6, 0.8, 0])
    assert_close(parsing.Reader(False, ["H", "φ"]).step("|φ><φ|"), np.diag([0, 1]))


@pytest.mark.parametrize("reader", [ROUNDED, EXACT])
@pytest.mark.parametrize(
    ("message", "bad"),
    {
        "is not known": ["ZQ", "pie", "nan", "open('made', 'w')", "__import__"],
        "ends too soon": ["", "X +"],
        "other than 0": ["pi/0", "1/X", "1/(1 - 1)", "1/sin(pi)", "Z/(1 + e^(i pi))"],
        "needs a sign": ["1 2", "9" * 99, "1e999"],
        "one angle or two": ["1,2,3"],
        "needs a unit": ["45", "S:-90", "Rx:180", "1, 7", "22.5", "45.0", "cos(30) Z"],
        "add brackets": ["pi/2pi", "1/2 sin(1)", "Y/2j"],
        "needs brackets": ["sin 2pi", "e^i"],
        "do not match": ["(X", "X)", "[1, 2)"],
        "real angles": ["Z,X", "|0>", "2i"],
        "differ in size": ["1 + Z", "Z + ZZ", "|0> + Z"],
        "by numbers only": ["Z X", "Z*X", "X|0>"],
        "a power is": ["2^9", "(2^4)^4", "|0>^2", "X^-1"],
        "must be square": ["[[1, 0], [0]]", "[[1, 0]]"],
        "takes a real number": ["sqrt(-1)", "sin(i)", "cos(Z)"],
        "exp takes i": ["exp(1)", "exp(iZ)"],
        "U:H": ["H"],
        "U: takes one matrix": ["U:1", "U:X,Z", "K:X;ZZ", "K:|0>"],
        "signs 0 1": ["|2><2|"],
        "the limit is": ["ZZ@ZZ", "|0000>", "(" * 99, "1+" * 999, "diag(1,2,3,4,5,6,7,8,9)"],
    }.items(),
)
def test_what_is_not_a_step(reader, message, bad):
    for text in bad:
        with pytest.raises(ValueError, match=message):
            reader.step(text)


def test_a_number_past_the_floats_is_refused():
    with pytest.raises(ValueError, match="too large"):
        ROUNDED.step("1e99^4 Z")


@pytest.mark.parametrize("reader", [ROUNDED, EXACT])
def test_spins_and_rotations(reader):
    def read(text):
        return reader.step(text).astype(complex)

    for kind, square in (("S", 3 / 4), ("J", 2)):
        x, y, z = (read(kind + axis) for axis in "xyz")
        assert_close(x @ y - y @ x, 1j * z)
        assert_close(x @ x + y @ y + z @ z, square * np.eye(len(x)))
        assert_close(read(f"{kind}:pi/2,pi/2"), y)
        assert_close(read(f"R{kind}y:0.3")[0], expm(-0.3j * y))
    assert_close(read("Rzx(0.3)")[0], expm(-0.15j * np.kron(Z, X)))


def test_long_strings_are_refused_before_they_are_built():
    for read in (ROUNDED.step, lambda text: ROUNDED.state(text.replace("Z", "0"), 2)):
        with pytest.raises(ValueError, match="the limit is 8"):
            read("Z" * 100_000)


@settings(max_examples=200)
@given(st.tuples(texts, texts))
def test_any_text_gives_a_valid_value_or_a_value_error(pair):
    for text in pair:
        with suppress(ValueError):
            assert_close(noe.explain([ROUNDED.step(text)]).distribution.sum(), 1.0)
        with suppress(ValueError):
            state = ROUNDED.state(text, 2)
            assert state.ndim == 2 or abs(np.vdot(state, state) - 1) < 1e-15
        with suppress(ValueError):
            assert set(parsing.order(text, "AB")) <= {0, 1}
        with suppress(ValueError):
            symbols = set().union(*(angle.free_symbols for angle in EXACT.angles(text)))
            assert all(symbol.name.isalnum() and symbol.name.isascii() for symbol in symbols)


@given(st.integers(-99, 99), st.integers(1, 99), st.sampled_from(["", "pi", "t"]))
def test_fractions_are_read_exactly(top, bottom, unit):
    value = {"": 1, "pi": sympy.pi, "t": sympy.Symbol("t", real=True)}[unit]
    assert EXACT.angles(f"{top}{unit}/{bottom}") == [sympy.Rational(top, bottom) * value]
