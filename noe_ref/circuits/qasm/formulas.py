"""Expressions as OpenQASM 3, whose integers have widths and divide towards zero."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

from noe_ref.circuits.expressions import Expression
from noe_ref.circuits.operators import ASSOCIATIVE, COMPARISONS
from noe_ref.circuits.qasm.arithmetic import bounds, is_known, is_total, lies_in
from noe_ref.circuits.qasm.expressible import real, refusal
from noe_ref.circuits.qasm.values import MACHINE_WIDTH

_LONGEST = 2**20  # characters: some operators repeat their operands
_LOGICAL = {"&": "&&", "|": "||", "^": "!="}
_KEPT_IN_BITS = {
    "invalid": "the check of an index that depends on measurements",
    "unreturned": "the check that a subroutine returns",
    "float_to_bits": "a real number that is kept in bits",
    "bits_to_float": "a real number that is kept in bits",
}


class Term(NamedTuple):
    """Text that can stand as an operand, and its type: "bool", "int" or "float"."""

    text: str
    kind: str


class Formula:
    """Writes one expression. `words` has the text for each bit, and for each whole register."""

    def __init__(self, x: Any, words: Mapping[tuple[str, ...], str]) -> None:
        self._x, self._words = x, words
        spans = [span for part in _parts(x) if (span := bounds(part))]
        width = max((abs(end).bit_length() for span in spans for end in span), default=0) + 2
        self._int = "int" if width <= MACHINE_WIDTH else f"int[{width}]"

    def as_test(self) -> str:
        """A condition."""
        return _bare(self._truth(self._term(self._x)))

    def as_angle(self) -> str:
        """A real number."""
        return _bare(self._float(self._term(self._x)))

    def as_bits(self, size: int, scalar: bool) -> str:
        """The lowest bits of the integer."""
        term = self._term(self._x)
        if scalar:
            truth = term.text if term.kind == "bool" else f"uint[1]({_bare(term.text)}) == 1"
            return f"bit({_bare(truth)})"
        return f"bit[{size}](uint[{size}]({_bare(term.text)}))"

    def _term(self, x: Any) -> Term:
        if is_known(x):
            text = str(int(x)) if isinstance(x, int) else real(x, 3)
            return Term(f"({text})" if x < 0 else text, "int" if isinstance(x, int) else "float")
        if x.kind == "bits":
            return self._bits(x.bits)
        if x.kind in _KEPT_IN_BITS:
            raise refusal(3, _KEPT_IN_BITS[x.kind], "keep the text that the circuit was read from")
        terms = [self._term(y) for y in x.operands]
        if max(len(term.text) for term in terms) > _LONGEST:
            raise refusal(3, "an expression this long", "assign a part of it to bits first")
        if x.kind == "where":
            return self._where(x, *terms)
        if len(terms) == 1:
            return self._function(x, terms[0])
        if x.is_boolean and x.kind in _LOGICAL:
            return Term(f"({f' {_LOGICAL[x.kind]} '.join(map(self._truth, terms))})", "bool")
        if x.kind in ASSOCIATIVE:
            kind = "float" if any(term.kind == "float" for term in terms) else "int"
            return Term(f"({f' {x.kind} '.join(map(self._number, terms))})", kind)
        natural = all(lies_in(y, 0) for y in x.operands[x.kind == "**" :])
        return reduce(lambda a, b: self._operator(x.kind, a, b, natural), terms)

    def _bits(self, names: tuple[str, ...]) -> Term:
        if len(names) == 1:
            return Term(f"bool({self._words[names]})", "bool")
        if names in self._words:
            return Term(f"{self._int}(uint[{len(names)}]({self._words[names]}))", "int")
        digits = [f"{1 << k} * {self._number(self._bits((x,)))}" for k, x in enumerate(names)]
        return Term(f"({' + '.join(digits) or 0})", "int")

    def _operator(self, kind: str, left: Term, right: Term, natural: bool) -> Term:
        a, b, whole = (
            self._number(left),
            self._number(right),
            "float" not in (left.kind, right.kind),
        )
        if kind in COMPARISONS:
            if left.kind == "bool" and (kind, b) in (("==", "0"), ("==", "1")):
                return Term(left.text if b == "1" else f"!{left.text}", "bool")
            return Term(f"({a} {kind} {b})", "bool")
        if kind in ("<<", ">>"):
            power = Term(f"({self._int}(2) ** {b})", "int")
            return self._operator("*" if kind == "<<" else "//", left, power, natural)
        if kind == "/" or (kind == "**" and not (whole and natural)):
            return Term(f"({self._float(left)} {kind} {b})", "float")
        if kind in ("//", "%") and not whole:
            floor = f"floor({self._float(left)} / {b})"
            return Term(floor if kind == "//" else f"({a} - {b} * {floor})", "float")
        if kind in ("//", "%") and not natural:
            modulo = f"(({a} % {b} + {b}) % {b})"
            return Term(modulo if kind == "%" else f"(({a} - {modulo}) / {b})", "int")
        return Term(f"({a} {kind.replace('//', '/')} {b})", "int" if whole else "float")

    def _function(self, x: Expression, term: Term) -> Term:
        a = self._number(term)
        if x.kind == "natural":  # reading puts this check back
            return term
        if x.kind == "abs":
            signed = Term(
                f"({a} * (1 - 2 * int({a} < 0)))", "float" if term.kind == "float" else "int"
            )
            return term if lies_in(x.operands[0], 0) else signed
        if x.kind == "popcount":
            span = bounds(x)
            size = self._number(self._function(Expression("abs", *x.operands), term))
            width = max(span[1], 1) if span else MACHINE_WIDTH
            return Term(f"int(popcount(uint[{width}]({_bare(size)})))", "int")
        text = f"{x.kind}({_bare(self._float(term))})"
        if x.kind == "floor":
            return Term(f"{self._int}({text})", "int") if term.kind == "float" else term
        return Term(text, "float")

    def _where(self, x: Expression, test: Term, then: Term, otherwise: Term) -> Term:
        """The language has no `?:`, and only `&&` and `||` leave an operand unevaluated."""
        holds = self._truth(test)
        if then.kind == "bool" and otherwise.text == "0":
            return Term(f"({holds} && {then.text})", "bool")
        if then.text == "1" and otherwise.kind == "bool":
            return Term(f"({holds} || {otherwise.text})", "bool")
        if not all(map(is_total, x.operands[1:])):
            raise refusal(3, "a 'where' whose operands may have no value", "use if_")
        a, b = self._number(then), self._number(otherwise)
        kind = "float" if "float" in (then.kind, otherwise.kind) else "int"
        return Term(f"(int({holds}) * {a} + int(!{holds}) * {b})", kind)

    def _truth(self, term: Term) -> str:
        return term.text if term.kind == "bool" else f"({term.text} != 0)"

    def _number(self, term: Term) -> str:
        return f"{self._int}({_bare(term.text)})" if term.kind == "bool" else term.text

    def _float(self, term: Term) -> str:
        return term.text if term.kind == "float" else f"float({_bare(term.text)})"


def _parts(x: Any) -> Iterator[Any]:
    yield x
    for operand in () if is_known(x) or x.kind == "bits" else x.operands:
        yield from _parts(operand)


def _bare(text: str) -> str:
    """A term without its outer brackets."""
    return text[1:-1] if text[0] == "(" else text
