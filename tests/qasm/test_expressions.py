"""Random expressions, beside their values for every setting of the bits."""

import itertools
import random

import pytest

import noe_ref as noe
from noe_ref import Circuit, Expression
from noe_ref.circuits.expressions import evaluate
from noe_ref.circuits.operators import OPERATORS
from noe_ref.circuits.qasm import InexpressibleError, arithmetic
from noe_ref.circuits.qasm.formulas import Formula
from tests.support import assert_close

A, C = noe.bit("a"), noe.register("c", 2)
NAMES = ("a", "c[0]", "c[1]")
WORDS = {(name,): name for name in NAMES} | {NAMES[1:]: "c"}
MEMORIES = [dict(zip(NAMES, bits, strict=True)) for bits in itertools.product((0, 1), repeat=3)]
#: Operands that are positive, at least 0, of both signs, at most 0, and negative.
INTEGERS = [C + 1, C, A, 3 * A - 2, C - 2, -C, -1 - A, 0, 1, 2, 5, -3]
FUNCTIONS = ["abs", "floor", "popcount", "natural"]


def values_of(x):
    """Its value for each memory in which it has one."""
    found = {}
    for k, memory in enumerate(MEMORIES):
        try:
            found[k] = evaluate(x, memory)
        except ValueError:
            continue
    return found


def drawn(rng, leaves, depth):
    if depth == 0:
        return rng.choice(leaves)
    kind = rng.choice([*OPERATORS, "abs", "floor", "where"])
    if kind in ("**", "<<", ">>"):
        return Expression(kind, drawn(rng, leaves, depth - 1), rng.choice([C, A, 2, A - C]))
    n = 3 if kind == "where" else 2 if kind in OPERATORS else 1
    return Expression(kind, *(drawn(rng, leaves, rng.randrange(depth)) for _ in range(n)))


@pytest.mark.parametrize("kind", [*OPERATORS, *FUNCTIONS])
def test_bounds_hold_and_an_expression_called_total_is(kind):
    for operands in itertools.product(INTEGERS, repeat=1 if kind in FUNCTIONS else 2):
        x = Expression(kind, *operands)
        found, span = values_of(x).values(), arithmetic.bounds(x)
        assert span is None or all(isinstance(v, int) and span[0] <= v <= span[1] for v in found), x
        assert len(found) == len(MEMORIES) or not arithmetic.is_total(x), x


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (C * (A - 2), (-6, 0)),
        (A % (C + 2), (0, 4)),
        (A % (C - 5), (-4, 0)),
        (C // A, (0, 3)),
        ((C - 9) & C, (0, 3)),
        (C ^ 4, (0, 7)),
        (C**C, (0, 27)),
        (C << A, (0, 6)),
        (Expression("where", C, -2, A), (-2, 1)),
        (Expression("popcount", C + 4), (0, 3)),
    ],
    ids=repr,
)
def test_bounds_are_tight_enough_to_keep_variables_narrow(x, expected):
    low, high = expected
    assert arithmetic.bounds(x) == expected
    assert arithmetic.lies_in(x, low, high)
    assert not arithmetic.lies_in(x, low + 1, high)
    assert not arithmetic.lies_in(x, low, high - 1)


def assert_reads_back(x):
    """As a formula in OpenQASM 3, where every memory gives it a value."""
    if len(expected := values_of(x)) < len(MEMORIES):
        return
    try:
        formula = Formula(x, WORDS).as_angle()
    except InexpressibleError:
        assert "where" in repr(x)
        return
    program = Circuit.from_qasm(f"qubit q; bit a; bit[2] c; gphase({formula});")
    got = values_of(program.operations[0].angle)
    assert got.keys() == expected.keys(), (x, formula)
    assert_close(*([float(each[k]) for k in got] for each in (got, expected)), 1e-9)


@pytest.mark.parametrize("kind", OPERATORS)
def test_each_operator_is_written_with_pythons_meaning(kind):
    for operands in itertools.product([C + 1, A, C - 2, -1 - A, 2, A - 1.5], repeat=2):
        assert_reads_back(Expression(kind, *operands))


@pytest.mark.parametrize("seed", range(4))
def test_nested_expressions_are_written_with_pythons_meaning(seed):
    rng = random.Random(seed)
    for _ in range(25):
        assert_reads_back(drawn(rng, [*INTEGERS, 0.75, A == 0, C > 1], 2))


def test_or_with_a_side_that_may_have_no_value():
    assert_reads_back(Expression("where", A == 0, 1, 3 // A == 3))
