"""What the lessons' checks share. Identities in A and B hold in every dimension: they are proved
from A² = B² = 1 alone."""

import itertools

import sympy
from sympy import I, Matrix, cos, eye, sin
from sympy import kronecker_product as kron

SIGNS = (1, -1)
PAIRS = list(itertools.product(SIGNS, SIGNS))
A, B = sympy.symbols("A B", commutative=False)
a, b, c, phi, t, r, mu = sympy.symbols("a b c phi t r mu", real=True)
ONE, X, Y, Z = eye(2), Matrix([[0, 1], [1, 0]]), Matrix([[0, -I], [I, 0]]), sympy.diag(1, -1)
TILTED = cos(t) * Z + sin(t) * X
BOTH = [(0, 1), (1, 0)]


def assert_equal(left, right):
    """Equal as polynomials in the symbols, in A and B with A² = B² = 1, and in exp(i angle)."""
    difference = left - right
    for entry in difference if isinstance(difference, sympy.MatrixBase) else [difference]:
        after, before = sympy.S(entry).rewrite([sin, cos], sympy.exp).expand(), None
        while after != before:
            powers = [x for x in after.atoms(sympy.Pow) if x.base in (A, B)]
            before, after = after, after.xreplace({x: x.base ** (x.exp % 2) for x in powers})
        assert after == 0


def projector(q, x):
    return ((eye(q.rows) if isinstance(q, sympy.MatrixBase) else 1) + x * q) / 2


def commutator(p, q):
    return p * q - q * p


def d1(a, b):
    """As asked, with the question of score `a` first."""
    return kron(Matrix([1 - a, a]), Matrix([1 - (a + b) / 2, (a + b) / 2]))
