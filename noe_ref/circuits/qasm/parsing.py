"""Syntax trees from the reference parser, which sees each shape of statement only once.

A statement's shape is its text with names and numbers replaced by their positions: `h q[7];` has
the shape `_1 _2[3];`. Long programs have few shapes, and copying a tree is far quicker than
parsing. It also lets version 2 use as names the words that version 3 reserves. The statements in
a block are parsed apart from its outline, so that blocks have few shapes too.

Trees share their parts, and are never changed. In place of a span each statement has a `line`,
counted from the first of the top-level statement.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from operator import itemgetter
from typing import Any

from antlr4 import CommonTokenStream, InputStream, PredictionMode, Token
from antlr4.error.ErrorListener import ErrorListener
from antlr4.error.Errors import ParseCancellationException
from antlr4.error.ErrorStrategy import BailErrorStrategy
from openqasm3 import ast
from openqasm3.parser import QASM3ParsingError, QASMNodeVisitor, qasm3Lexer, qasm3Parser

from noe_ref.circuits.qasm.library import KEYWORDS
from noe_ref.circuits.qasm.outlines import HOLE, filled, outline
from noe_ref.circuits.qasm.source import Extent, Piece, Place

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_NUMBER = rf"(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?{_DIGITS})?"
# Each angle of `u(-0.5, 0.1, -2.0)` keeps its sign, or every choice of signs would be a new shape.
_SIGN = r"(?:(?<=\()|(?<=, ))-(?=[0-9]+\.[0-9]+[,)])"
_WORD = re.compile(
    r""""[^"\n]*"|'[^'\n]*'|[$#]\w+|0[xXbBo]\w+"""
    rf"|(?>{_NUMBER})[ \t]*(?:im|dt|[nuµm]?s)\b"
    rf"|(?P<number>(?:{_SIGN})?{_NUMBER})(?![\w.])"
    rf"|(?P<name>[^\W\d]\w*|{HOLE})|(?P<fault>[0-9][\w.]*)"
)
_ASSIGNMENT = re.compile(r"[^=!<>]=(?!=)")
_IF = re.compile(r"\s*if\s*(?=\()")
_COMPOUND_MEASURE = re.compile(r"([-+*/&|^%~]|<<|>>)=\s*measure\b|~=")
_PULSES = re.compile(r"\b(defcalgrammar|defcal|cal)\b")
_DECLARING = {
    ast.ClassicalDeclaration: ["identifier"],
    ast.ConstantDeclaration: ["identifier"],
    ast.ForInLoop: ["identifier"],
    ast.AliasStatement: ["target"],
    ast.ClassicalArgument: ["name"],
    ast.QuantumArgument: ["name"],
    ast.SubroutineDefinition: ["name"],
    ast.QuantumGateDefinition: ["name", "arguments", "qubits"],
}

#: By shape, which holds no names or numbers, so that they serve later programs too.
_TEMPLATES: dict[str, "_Template"] = {}
_MOST_KEPT = 2**17  # characters of shapes
#: Short statements by version and text, and operands such as `q[0]` by template and words.
_TREES: dict[tuple[Any, Any], Any] = {}
_MOST_TREES, _SHORT = 2**14, 200  # trees, and the characters of a statement
_OPERANDS = ast.Identifier, ast.IndexedIdentifier, ast.FloatLiteral


@dataclass
class Opaque(ast.Statement):
    """Version 2's declaration of a gate without a body."""

    gate: ast.QuantumGateDefinition
    line: int = 1


class Parser:
    """Parses the statements of one version, and remembers them."""

    def __init__(self, version: int) -> None:
        self._version, self._keywords = version, set(KEYWORDS[version])
        self._keywords.add("sizeof" if version == 3 else "gphase")  # PennyLane writes gphase
        self._trees: dict[tuple[Any, Any], Any] = {}

    def parse(self, piece: Piece) -> ast.Statement:
        """The tree of a top-level statement."""
        try:
            return self._remembered(piece.text, self._whole, piece)
        except RecursionError:
            raise piece.place.error("this statement is nested too deeply; split it") from None

    def _remembered(self, text: str, parse: Callable[..., Any], *arguments: Any) -> Any:
        # Whether gphase is a keyword depends on the program so far.
        trees = _TREES if len(text) <= _SHORT and "gphase" not in text else self._trees
        if (tree := trees.get(key := (self._version, text))) is None:
            if len(_TREES) >= _MOST_TREES:
                _TREES.clear()
            tree = trees[key] = parse(text, *arguments)
        return tree

    def _whole(self, text: str, piece: Piece) -> Any:
        if "gphase" in text and self._version == 2 and re.match(r"gate\s+gphase\b", text):
            self._keywords.discard("gphase")
        parts = [] if piece.parts and _PULSES.search(text) else piece.parts
        return self._statement(text, (0, len(text), parts), piece.place, 1)

    def _statement(self, code: str, extent: Extent, origin: Place, line: int) -> Any:
        """The tree of the statement that begins on a `line` of the one at `origin`."""
        text, lines, stretches = outline(code, extent, line)
        trees = [[self._statement(code, x, origin, k) for x, k in each] for each in stretches]
        try:
            tree = self._remembered(text, self._tree)
        except _SyntaxFault as fault:
            raise origin.below(lines[fault.args[0] - 1] - 1).error(fault.args[1]) from None
        # Each call in the body of a gate is a node of its own, by which its callee is found.
        is_copied = trees or line > 1 or (extent[0] and code.startswith("gate"))
        return filled(tree, lines, iter(trees)) if is_copied else tree

    def _tree(self, text: str) -> Any:
        if self._version == 2:
            if text.startswith("opaque") and re.match(r"opaque\b[^{]*;$", text):
                return Opaque(self._tree(f"gate{text[6:-1]} {{}}"))
            text = _with_powers(text) if "^" in text else text
        words: list[Any] = [None]

        def position(found: re.Match[str]) -> str:
            word, kind = found[0], found.lastgroup
            if kind is None or word in self._keywords:
                return word
            if kind == "fault" or len(word) > 4000:
                line = text.count("\n", 0, found.start()) + 1
                raise _SyntaxFault(line, f"{word!r:.40} is not a number or a name that can be read")
            if kind == "name":
                words.append(word)
                return f"_{len(words) - 1}"
            whole = word.replace("_", "").isdigit()
            words.append(int(word) if whole else float(word))
            return f"{len(words) - 1}{'' if whole else '.0'}"

        shape = _WORD.sub(position, text).replace("@", "@ ")
        if (template := _TEMPLATES.get(shape)) is None:
            if sum(map(len, list(_TEMPLATES))) > _MOST_KEPT:
                _TEMPLATES.clear()
            template = _TEMPLATES[shape] = _Template(_parsed(shape, words))
        return template.tree(words)


def _with_powers(text: str) -> str:
    """Version 2's `^` as `**`. In pytket's tests and assignments it is an exclusive or."""
    if not (head := _IF.match(text)):
        return text if _ASSIGNMENT.search(text) else text.replace("^", "**")
    depths = accumulate((x == "(") - (x == ")") for x in text[head.end() :])
    end = next((k for k, depth in enumerate(depths, head.end() + 1) if not depth), len(text))
    return text[:end] + _with_powers(text[end:])


def descendants(node: Any, kind: Any) -> Iterator[Any]:
    """The nodes of one kind in a tree, in the order written."""
    pending = [node]
    while pending:
        if isinstance(part := pending.pop(), ast.QASMNode):
            yield from [part] * isinstance(part, kind)
            pending += reversed(vars(part).values())
        elif isinstance(part, list | tuple):
            pending += reversed(part)


def declared_in(statement: Any) -> Iterator[str]:
    """The names that a statement declares, in any of its scopes."""
    for node in descendants(statement, tuple(_DECLARING)):
        for part in (getattr(node, field) for field in _DECLARING[type(node)]):
            yield from (x.name for x in descendants(part, ast.Identifier))


class _Template:
    """Makes a node of a shape's tree again from the words of a statement, which count from 1."""

    __slots__ = ("_fields", "_kind", "_own_words", "_parts", "_position")

    def __init__(self, node: ast.QASMNode) -> None:
        self._kind, self._fields = type(node), vars(node) | {"span": None}
        if isinstance(node, ast.Statement):
            self._fields["line"] = node.span.start_line if node.span else 1
        varying = [k for k, x in self._fields.items() if x and isinstance(x, ast.QASMNode | list)]
        self._parts = tuple((k, _templates(self._fields[k])) for k in varying)
        self._fields |= dict.fromkeys(varying)
        self._position = _position(node)
        is_shared = self._kind in _OPERANDS
        positions = map(_position, descendants(node, ast.QASMNode))
        self._own_words = itemgetter(0, *positions) if is_shared else None

    def tree(self, words: list[Any]) -> Any:
        """The node with those words. An operand is shared by all statements that have it."""
        if self._own_words is None:
            return self._new(words)
        key = self, self._own_words(words)
        return _TREES.get(key) or _TREES.setdefault(key, self._new(words))

    def _new(self, words: list[Any]) -> Any:
        twin: Any = object.__new__(self._kind)
        twin.__dict__ = own = self._fields.copy()
        if self._position:
            own["name" if self._kind is ast.Identifier else "value"] = words[self._position]
        for name, part in self._parts:
            own[name] = part.tree(words) if type(part) is _Template else _trees(part, words)
        return twin


def _templates(part: Any) -> Any:
    """The part of a tree with a template for each node. It may be lists within lists."""
    if isinstance(part, list | tuple):
        return tuple(map(_templates, part))
    return _Template(part) if isinstance(part, ast.QASMNode) else part


def _trees(part: Any, words: list[Any]) -> Any:
    if type(part) is tuple:
        return [x.tree(words) if type(x) is _Template else _trees(x, words) for x in part]
    return part


def _position(node: ast.QASMNode) -> int:
    """Which word a node of a shape's tree stands for, or 0."""
    if isinstance(node, ast.Identifier) and node.name[0] == "_":
        return int(node.name[1:])
    return getattr(node, "position", 0)


class _Visitor(QASMNodeVisitor):
    def visitLiteralExpression(self, ctx: Any) -> Any:
        node = super().visitLiteralExpression(ctx)
        if ctx.DecimalIntegerLiteral() or ctx.FloatLiteral():  # 0x10 and the like are values
            node.position = int(node.value)
        return node


class _StrayCharacter(ErrorListener):
    def syntaxError(self, lexer: Any, _: Any, line: int, column: int, *details: Any) -> None:
        found = lexer.inputStream.strdata.split("\n")[line - 1][column:][:1]
        raise _SyntaxFault(line, f"{found!r} cannot stand here")


class _SyntaxFault(Exception):
    """Its arguments are the line within the statement, and the cause."""


def _parsed(shape: str, words: list[Any]) -> ast.Statement:
    for pattern, cause in (
        (_PULSES, "pulses ({}) have no exact meaning; use gates"),
        (_COMPOUND_MEASURE, "{!r} cannot be read; measure into a bit, and assign with ="),
    ):
        if found := pattern.search(shape):
            raise _SyntaxFault(shape.count("\n", 0, found.start()) + 1, cause.format(found[0]))
    try:
        program = _Visitor().visitProgram(_recognised(shape, words))
    except QASM3ParsingError as error:
        line, cause = re.match(r"(?:L(\d+)\S* )?([^[\n]*)", str(error)).groups()  # type: ignore[union-attr]
        raise _SyntaxFault(int(line or 1), cause.removesuffix(", but received ")) from None
    if program.version is not None:
        raise _SyntaxFault(1, "OPENQASM must be the first statement, and stand only once")
    return program.statements[0]


def _recognised(shape: str, words: list[Any]) -> Any:
    """ANTLR's tree: by its quick SLL prediction, or by the full one if that fails."""
    for mode in (PredictionMode.SLL, PredictionMode.LL):
        lexer = qasm3Lexer(InputStream(shape))
        lexer.removeErrorListeners()
        lexer.addErrorListener(_StrayCharacter())
        parser = qasm3Parser(tokens := CommonTokenStream(lexer))
        parser.removeErrorListeners()
        parser._errHandler, parser._interp.predictionMode = BailErrorStrategy(), mode
        try:
            return parser.program()
        except ParseCancellationException as error:
            token = error.args[0].offendingToken
    before = [x for x in tokens.tokens[: token.tokenIndex] if x.channel == Token.DEFAULT_CHANNEL]
    line = before[-1].line if before else token.line
    if token.type == Token.EOF:
        raise _SyntaxFault(line, "the text ends within a statement; is a ; or a bracket missing?")
    position = re.fullmatch(r"_?(\d+)(\.0)?", token.text)
    word = words[int(position[1])] if position and int(position[1]) < len(words) else token.text
    if word == HOLE:
        raise _SyntaxFault(token.line, "a statement cannot stand here")
    hint = "; is a ; missing on the line before?" if line < token.line else ""
    raise _SyntaxFault(token.line, f"{str(word)!r:.40} cannot stand here{hint}")
