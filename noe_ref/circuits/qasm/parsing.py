"""Syntax trees from the reference parser, which sees each shape of statement only once.

A statement's shape is its text with names and numbers replaced by their positions: `h q[7];` has
the shape `_1 _2[3];`. Long programs have few shapes, and copying a tree is far quicker than
parsing. It also lets version 2 use as names the words that version 3 reserves. The gates and
measurements in a block are parsed apart from it, so that blocks have few shapes too.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from antlr4 import CommonTokenStream, InputStream, PredictionMode, Token
from antlr4.error.ErrorListener import ErrorListener
from antlr4.error.Errors import ParseCancellationException
from antlr4.error.ErrorStrategy import BailErrorStrategy
from openqasm3 import ast
from openqasm3.parser import QASM3ParsingError, QASMNodeVisitor, qasm3Lexer, qasm3Parser

from noe_ref.circuits.qasm.library import KEYWORDS
from noe_ref.circuits.qasm.source import Piece, Place

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_NUMBER = rf"(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?{_DIGITS})?"
# Each angle of `u(-0.5, 0.1, -2.0)` keeps its sign, or every choice of signs would be a new shape.
_SIGN = r"(?:(?<=\()|(?<=, ))-(?=[0-9]+\.[0-9]+[,)])"
_WORD = re.compile(
    r""""[^"\n]*"|'[^'\n]*'|[$#]\w+|0[xXbBo]\w+"""
    rf"|(?>{_NUMBER})[ \t]*(?:im|dt|[nuµm]?s)\b"
    rf"|(?P<number>(?:{_SIGN})?{_NUMBER})(?![\w.])"
    r"|(?P<name>[^\W\d]\w*)|(?P<fault>[0-9][\w.]*)|(?P<stretch>\0)"
)
_RESERVED = "|".join(sorted(KEYWORDS[3] - {"ctrl", "negctrl", "inv", "pow", "gphase", "barrier"}))
_CALL = rf"(?!(?:{_RESERVED}|opaque)\b)[^\W\d][^;{{}}=>\n]*;"
_READING = r"(?:reset|(?:\w+(?:\[\d+\])? *= *)?measure)\b[^;{}\n]*;"
#: Statements of one line each that follow one another in a block; and in the body of a gate.
_STRETCH = re.compile(rf"(?<=[{{;])(?:\s*+(?:{_CALL}|{_READING}))+")
_STRETCH_IN_GATE = re.compile(rf"(?<=[{{;])(?:\s*+{_CALL})+")
_ASSIGNMENT = re.compile(r"[^=!<>]=(?!=)")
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

#: Makes a tree from a span, or None, and then the names, numbers and stretches of a statement.
Template = Callable[[list[Any]], Any]

#: By shape, which holds no names or numbers, so that they serve later programs too.
_TEMPLATES: dict[str, Template] = {}
_MOST_KEPT = 2**17  # characters of shapes
#: By version and text. Small programs are mostly made of the same short statements.
_TREES: dict[tuple[int, str], ast.Statement] = {}
_MOST_TREES, _SHORT = 2**12, 200  # statements, and the characters of each


@dataclass
class Opaque(ast.Statement):
    """Version 2's declaration of a gate without a body."""

    gate: ast.QuantumGateDefinition


class Parser:
    """Parses the statements of one version, and remembers them."""

    def __init__(self, version: int) -> None:
        self._version, self._keywords = version, set(KEYWORDS[version])
        self._keywords.add("sizeof" if version == 3 else "gphase")  # PennyLane writes gphase
        self._trees: dict[tuple[int, str], ast.Statement] = {}
        if sum(map(len, list(_TEMPLATES))) > _MOST_KEPT:
            _TEMPLATES.clear()

    def parse(self, piece: Piece) -> ast.Statement:
        """A statement's tree. Its spans count lines from the statement's own first line."""
        text, key = piece.text, (self._version, piece.text)
        # Whether gphase is a keyword depends on the program so far.
        trees = _TREES if len(text) <= _SHORT and "gphase" not in text else self._trees
        if (tree := trees.get(key)) is None:
            if len(_TREES) >= _MOST_TREES:
                _TREES.clear()
            try:
                tree = trees[key] = self._tree(text, piece.place)
            except RecursionError:
                raise piece.place.error("this statement is nested too deeply; split it") from None
        return tree

    def _tree(self, text: str, place: Place, span: ast.Span | None = None) -> Any:
        """The tree of a statement. One that stands in a block gives its `span` to every node."""
        if self._version == 2:
            if re.match(r"opaque\b[^{]*;$", text):
                return Opaque(self._tree(f"gate{text[6:-1]} {{}}", place))
            if re.match(r"gate\s+gphase\b", text):
                self._keywords.discard("gphase")
            if "^" in text and not _ASSIGNMENT.search(text):  # pytket assigns exclusive ors
                text = text.replace("^", "**")
        text, stretches = self._without_stretches(text, place)
        words: list[Any] = [span]

        def position(found: re.Match[str]) -> str:
            word, kind = found[0], found.lastgroup
            if kind is None or word in self._keywords:
                return word
            if kind == "fault" or len(word) > 4000:
                line = place.below(text.count("\n", 0, found.start()))
                raise line.error(f"{word!r:.40} is not a number or a name that can be read")
            if kind != "number":
                words.append(word if kind == "name" else next(stretches))
                return f"_{len(words) - 1}"
            whole = word.replace("_", "").isdigit()
            words.append(int(word) if whole else float(word))
            return f"{len(words) - 1}{'' if whole else '.0'}"

        shape = _WORD.sub(position, text).replace("@", "@ ")
        if (template := _TEMPLATES.get(shape)) is None:
            template = _TEMPLATES[shape] = _template(_parsed(shape, words, place))
        return template(words)

    def _without_stretches(self, text: str, place: Place) -> tuple[str, Iterator[list[Any]]]:
        """The text with a NUL for each stretch of simple statements in a block, and their trees."""
        if "{" not in text or _PULSES.search(text):
            return text, iter(())
        stretches, line, counted = [], 1, 0

        def parsed(found: re.Match[str]) -> str:
            nonlocal line, counted
            line, counted, trees = line + text.count("\n", counted, found.start()), found.end(), []
            for statement in found[0].split(";")[:-1]:
                line += statement.count("\n")
                span = ast.Span(line, 0, line, 0)
                trees.append(self._tree(f"{statement.strip()};", place.below(line - 1), span))
            stretches.append(trees)
            return "\n" * found[0].count("\n") + "\0;"

        pattern = _STRETCH_IN_GATE if re.match(r"gate\b", text) else _STRETCH
        return pattern.sub(parsed, text), iter(stretches)


def descendants(node: Any, kind: Any) -> Iterator[Any]:
    """The nodes of one kind in a tree, in the order written."""
    pending = [node]
    while pending:
        if isinstance(part := pending.pop(), ast.QASMNode):
            yield from [part] * isinstance(part, kind)
            pending += reversed(vars(part).values())
        elif isinstance(part, list | tuple):
            pending += reversed(part)


def declared_in(statement: Any) -> set[str]:
    """The names that a statement declares, in any of its scopes."""
    names = set()
    for node in descendants(statement, tuple(_DECLARING)):
        for part in (getattr(node, field) for field in _DECLARING[type(node)]):
            names |= {x.name for x in descendants(part, ast.Identifier)}
    return names


def _template(node: Any) -> Template:
    if isinstance(node, list | tuple):
        items = [_template(item) for item in node]
        if any(isinstance(item, ast.ExpressionStatement) for item in node):
            return lambda words: [x for item in items for x in _statements(item(words))]
        return lambda words: [item(words) for item in items]
    if not isinstance(node, ast.QASMNode):
        return lambda words: node
    fields = vars(node).items()
    parts = [(name, _template(x)) for name, x in fields if x and isinstance(x, ast.QASMNode | list)]
    if isinstance(node, ast.Identifier) and node.name[0] == "_":
        parts = [("name", itemgetter(int(node.name[1:])))]
    elif hasattr(node, "position"):
        parts = [("value", itemgetter(node.position))]

    def copy(words: list[Any]) -> Any:
        twin = object.__new__(type(node))
        twin.__dict__.update(fields, span=words[0] or node.span)
        for name, part in parts:
            twin.__dict__[name] = part(words)
        return twin

    return copy


def _statements(node: ast.Statement) -> list[ast.Statement]:
    """The stretch that a statement stands for, or else itself."""
    name = getattr(getattr(node, "expression", None), "name", None)
    return name if isinstance(name, list) else [node]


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


def _parsed(shape: str, words: list[Any], place: Place) -> ast.Statement:
    try:
        for pattern, cause in (
            (_PULSES, "pulses ({}) have no exact meaning; use gates"),
            (_COMPOUND_MEASURE, "{!r} cannot be read; measure into a bit, and assign with ="),
        ):
            if found := pattern.search(shape):
                raise _SyntaxFault(shape.count("\n", 0, found.start()) + 1, cause.format(found[0]))
        program = _Visitor().visitProgram(_recognised(shape, words))
    except _SyntaxFault as fault:
        raise place.below(fault.args[0] - 1).error(fault.args[1]) from None
    except QASM3ParsingError as error:
        line, cause = re.match(r"(?:L(\d+)\S* )?([^[\n]*)", str(error)).groups()  # type: ignore[union-attr]
        raise place.below(int(line or 1) - 1).error(cause.removesuffix(", but received ")) from None
    if program.version is not None:
        raise place.error("OPENQASM must be the first statement, and stand only once")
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
    if isinstance(word, list):  # a stretch
        raise _SyntaxFault(word[0].span.start_line, "a statement cannot stand here")
    hint = "; is a ; missing on the line before?" if line < token.line else ""
    raise _SyntaxFault(token.line, f"{str(word)!r:.40} cannot stand here{hint}")
