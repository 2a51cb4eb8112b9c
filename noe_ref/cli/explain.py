"""`noe-ref explain`: a small case worked step by step, and its pictures."""

import argparse
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from noe_ref.cli import _pictures
from noe_ref.cli._programs import add_input_option, read_programs
from noe_ref.core import checks
from noe_ref.core.autodiff import Array
from noe_ref.derivations import CircuitExplanation, Explanation, explain, parsing
from noe_ref.derivations.circuit_explanation import QUBITS
from noe_ref.derivations.circuit_working import TOO_LARGE
from noe_ref.derivations.formulas import HoldsSymbolError
from noe_ref.derivations.markup import Page
from noe_ref.derivations.problem import PATH
from noe_ref.derivations.questions import default_names, for_each
from noe_ref.models.paper import PaperModel
from noe_ref.storage import refuse_existing, write_files

_SYNTAX = """\
a circuit is one OpenQASM 2 or 3 file, ending in .qasm. There --names are those of its bits,
and a --state of fewer qubits is that of the first ones, with the rest in 0.

observables, which are called A, B, C, ... in turn:
  Z  -ZX  IYZ       a signed Pauli string, with qubit 0 on the left
  pi/3              an angle t, for cos t Z + sin t X
  pi/2,pi/4         polar angles t,f, for sin t (cos f X + sin f Y) + cos t Z
  1,0.5,0,pi/4      a,b,c,phi, for the paper's question on two qubits: RX(a), RZ(b)
                    and RX(c) on qubit 0, and then the coupler XX(phi)
  Sx  Sy  Sz  S:t,f spin 1/2, with the outcomes +1/2 and -1/2, along an axis or polar angles
  Jx  Jy  Jz  J:t,f spin 1, with the outcomes +1, 0 and -1
  a formula         such as Jz^2, '(IX + IZ)/sqrt(2)', 'diag(1,1,-1)' or '[[0,-i],[i,0]]'
  'K:M0;M1'         Kraus operators, a formula for each outcome

evolutions, which go between them and are called U:
  Rx:pi/3  Rzz:t    exp(-i t P/2), for a Pauli string P
  RJy:t             exp(-i t Jy), for spin 1
  U:H  U:X          the unitary that a formula gives

angles are in radians, and may hold symbols:  0.3  2pi/3  60deg  t  theta/2+pi/4

states:
  0  1  +  -  r  l  a letter a qubit, as in 0+ (r and l have Y = +1 and -1)
  V                 a name from --basis
  '|01> - |10>'     a sum of kets, in quotes, which is then normalised
  3,4i  1,0,0,1     amplitudes, which are then normalised
  angle=pi/3        the +1 state of the observable with that angle, or those two
  m=0  m=-1/2       the state of a spin with that Jz or Sz
  mixed             the maximally mixed state
  a density matrix  such as '0.75|0><0| + 0.25|+><+|' or '(I + 0.6Z)/2'

examples:
  noe-ref explain pi/3 Z --both --tree tree.png
  noe-ref explain t Z --format latex
  noe-ref explain ZZ XX --state 1,0,0,1 --order ABA
  noe-ref explain 40deg 70deg --names Clinton,Gore --answers yes,no --both
  noe-ref explain Jz Jx Jz --tree tree.png
  noe-ref explain Rx:pi/500 Z --repeat 500 --path +1
  noe-ref explain teleport.qasm --state angle=t"""

_FORMATS: Any = {"text": str, "markdown": Page.markdown, "latex": Page.latex}
_ENDINGS = {".md": "markdown", ".tex": "latex"}
_NOT_TEXT = (*_pictures.ENDINGS, ".html", ".htm", ".doc", ".docx")
_QASM_ENDINGS = (".qasm", ".qasm2", ".qasm3")
_PICTURES = {
    "tree": "every branch, with its probability",
    "projection": "a state in a plane, projected onto the first answer of two questions in turn",
    "bars": "the distributions of two orders, side by side",
    "bloch": "the state and the questions' axes on the Bloch sphere",
    "circuit": "the gates of an OpenQASM file, or of the paper's questions",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _SYNTAX, argparse.RawDescriptionHelpFormatter
    # Like a negative number, -ZX or -pi/3 is a value. argparse has no public setting for that.
    parser._negative_number_matcher = re.compile(r"-[^-]")
    add = parser.add_argument
    add(
        "observables",
        nargs="+",
        metavar="OBSERVABLE",
        help="a Pauli string, angles, a spin, a formula, or a .qasm file; see below",
    )
    add("--order", action="append", help="such as BA or ABA; give it twice to compare two orders")
    add("--both", action="store_true", help="compare the order with its reverse")
    add("--repeat", type=int, metavar="N", help="go through the order N times")
    add(
        "--path",
        type=_words,
        metavar="X,Y",
        help="follow these outcomes alone; one outcome stands for all",
    )
    add("--state", help="default: the first basis vector")
    add_input_option(parser)
    add("--exact", action="store_true", help="fractions and roots, not decimals; symbols imply it")
    add("--format", choices=_FORMATS, help="default: text, or by the ending of --out (.md, .tex)")
    add("--out", type=Path, metavar="FILE", help="write the steps there, and not to the terminal")
    add("--overwrite", action="store_true", help="replace files that are already there")
    add = parser.add_argument_group("names, with commas between them").add_argument
    add("--names", type=_words, metavar="A,B", help="of the questions, such as Clinton,Gore")
    add(
        "--answers",
        type=_words,
        action="append",
        metavar="X,Y",
        help="of the outcomes, the largest first, such as up,down; once, or once a question",
    )
    add("--basis", type=_words, metavar="U,V", help="of the basis vectors in kets, such as H,V")
    add = parser.add_argument_group("pictures, as .png, .pdf or .svg").add_argument
    for name, summary in _PICTURES.items():
        add(f"--{name}", type=Path, metavar="FILE", help=summary)
    add("--ancillas", action="store_true", help="draw the circuit with a qubit for each answer")


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.replace("−", "-").split(",")]


class _Case(NamedTuple):
    """What was explained, and the model's parameters if the questions are the paper's."""

    explanation: Explanation | CircuitExplanation
    params: Array | None = None


def run(args: argparse.Namespace) -> int:
    pictures = {name: getattr(args, name) for name in _PICTURES if getattr(args, name)}
    _check_outputs(args, pictures)
    is_file = any(text.lower().endswith(_QASM_ENDINGS) for text in args.observables)
    explained = _explain_file if is_file else _explain_steps
    try:
        case = explained(args, args.exact)
    except HoldsSymbolError:
        case = explained(args, exact=True)
    form = args.format or _ENDINGS.get(args.out.suffix.lower() if args.out else "", "text")
    page = _FORMATS[form](case.explanation)
    files = {args.out: f"{page}\n".encode()} if args.out else {}
    for name, path in pictures.items():
        files[path] = _pictures.content(_draw(name, case, args), path)
    write_files(files, args.overwrite)
    print(f"Wrote {', '.join(map(str, files))}" if args.out else page)
    return 0


def _check_outputs(args: argparse.Namespace, pictures: dict[str, Path]) -> None:
    if args.ancillas and not args.circuit:
        raise ValueError("--ancillas changes the picture of the circuit; add --circuit FILE")
    if args.out and args.out.suffix.lower() in _NOT_TEXT:
        raise ValueError(
            f"--out writes text, Markdown (.md) or LaTeX (.tex), but got {args.out}; for a PDF, "
            "run pdflatex on a .tex file, and for a picture, use an option such as --tree"
        )
    for name, path in pictures.items():
        _pictures.check_ending(path, f"--{name}")
    paths = [*pictures.values(), *filter(None, [args.out])]
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("two outputs have the same file name; give each its own")
    refuse_existing(paths, args.overwrite)


def _explain_file(args: argparse.Namespace, exact: bool) -> _Case:
    if len(args.observables) > 1:
        raise ValueError("explain takes one OpenQASM file, with no observables beside it")
    for option in ("order", "both", "path", "ancillas", "projection", "bars", "bloch", "repeat"):
        if getattr(args, option) not in (None, False):
            raise ValueError(f"--{option} is for observables, and not for a circuit; leave it out")
    if len(args.answers or []) > 1:
        raise ValueError("a circuit takes --answers once, for what 0 and 1 are called")
    (circuit,) = read_programs(args.observables, args.input)
    QUBITS.check(circuit.n_qubits, "explaining this circuit", TOO_LARGE)
    basis, dim = args.basis if args.state else None, 2**circuit.n_qubits
    state = parsing.Reader(exact, basis or ()).state(args.state or "0", dim)
    zero = np.array([1, 0] if state.ndim == 1 else [[1, 0], [0, 0]])
    while 2 * len(state) <= dim:
        state = np.kron(state, zero)
    answers = args.answers and args.answers[0]
    return _Case(explain(circuit, state=state, names=args.names, answers=answers, basis=args.basis))


def _explain_steps(args: argparse.Namespace, exact: bool) -> _Case:
    if args.input:
        raise ValueError("--input is for an OpenQASM file; write the value in place of the symbol")
    texts, params = args.observables, None
    is_spin_one = any("J" in text for text in texts) or args.state in ("m=1", "m=+1", "m=0", "m=-1")
    reader = parsing.Reader(exact, args.basis or parsing.SPIN_ONE * is_spin_one)
    steps = [reader.step(text) for text in texts]
    if any(step.ndim == 1 for step in steps):
        params = _paper_parameters(steps, exact)
        steps = list(PaperModel(len(steps), 2).observables(params))
    dim = steps[0].shape[-1]
    basis = args.basis or (parsing.SPIN_ONE if is_spin_one and dim == 3 else None)
    reader = parsing.Reader(exact, basis or ())
    state = None if args.state is None else reader.state(args.state, dim)
    _check_dimensions({**dict(zip(texts, steps, strict=True)), f"--state {args.state}": state})
    evolves = [step.ndim == 3 and len(step) == 1 for step in steps]
    letters = default_names(evolves)
    given = for_each(args.names, [not x for x in evolves], "--names")
    names = [given[k] or parsing.own_name(text) or letters[k] for k, text in enumerate(texts)]
    answers, path = (x[0] if x and len(x) == 1 else x for x in (args.answers, args.path))
    orders = _orders(args, names, letters)
    explanation = explain(
        steps, orders, state, names=names, answers=answers, basis=basis, path=path
    )
    return _Case(explanation, params)


def _paper_parameters(questions: list[Array], exact: bool) -> Array:
    """Those of `PaperModel` on two qubits. The angles of qubit 1 cancel, and are left at 0."""
    if exact or any(angles.ndim > 1 for angles in questions):
        raise ValueError(
            "the paper's questions, which have four angles each, are worked in decimals and "
            "on their own; leave out symbols, --exact and other kinds of observable"
        )
    params = np.zeros((len(questions), 7))
    params[:, [0, 1, 2, 6]] = questions
    return params


def _check_dimensions(typed: dict[str, Array | None]) -> None:
    (first, dim), *others = ((text, x.shape[-1]) for text, x in typed.items() if x is not None)
    for text, other in others:
        if other != dim:
            fix = "give each a letter for every qubit, as in ZI IX --state 0+"
            if 6 in (dim, other):
                fix = "give each a factor for both spins, as in Jz@I 'diag(1,1,1)@Sx' --state 0"
            elif 3 in (dim, other):
                fix = "spin 1 is written as in Jz RJy:pi/3 Jx --state m=0"
            raise ValueError(f"{first} has dimension {dim}, but {text} has {other}; {fix}")


def _orders(args: argparse.Namespace, names: list[str], letters: list[str]) -> list[list[int]]:
    orders = [parsing.order(text, names, letters, args.observables) for text in args.order or []]
    orders = orders or [list(range(len(names)))]
    if args.both:
        orders.append(orders[0][::-1])
    if len(orders) > 2:
        raise ValueError("explain compares two orders at most: --order twice, or once with --both")
    asked = [names[q] for q in orders[0]]
    if args.both and asked == asked[::-1]:
        raise ValueError(f"the order {' then '.join(asked)} is its own reverse; leave out --both")
    repeat = 1 if args.repeat is None else checks.count(args.repeat, "--repeat")
    PATH.check(repeat * max(map(len, orders)), "this order", "lower --repeat")
    return [order * repeat for order in orders]


def _draw(name: str, case: _Case, args: argparse.Namespace) -> Any:
    from noe_ref.plots import bloch, circuit, derivations

    explanation, params = case
    if name == "tree":
        return derivations.branch_tree(explanation)
    if isinstance(explanation, CircuitExplanation):
        return circuit.circuit_diagram(explanation.circuit, from_zero=args.state is None)
    if name == "bars":
        return derivations.two_orders(explanation)
    if name == "projection":
        return derivations.projection_diagram(explanation)
    if params is None and name == "bloch":
        return bloch.bloch_sphere(explanation)
    if params is None:
        raise ValueError(
            "--circuit draws an OpenQASM file, or the paper's questions (a,b,c,phi); for any "
            "noe.Circuit, call noe_ref.plots.circuit.circuit_diagram"
        )
    problem, model = explanation.problem, PaperModel(len(params), 2)
    if name == "bloch":
        return bloch.bloch_spheres(model.axes(params), [q.name.text for q in problem.questions])
    gates = model.circuit(params, problem.orders[0], args.ancillas)
    return circuit.circuit_diagram(gates, from_zero=args.state is None)
