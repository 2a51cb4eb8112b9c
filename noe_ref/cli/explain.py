"""`noe-ref explain`: a small case worked step by step, and its pictures."""

import argparse
import re
from pathlib import Path
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.core.gates import X, Y, Z
from noe_ref.derivations import Explanation, explain, parsing
from noe_ref.derivations.case import order_name
from noe_ref.models.paper import PaperModel
from noe_ref.storage import refuse_existing, write_files

_SYNTAX = """\
observables, which are called A, B, C, ... in turn:
  Z  -ZX  IYZ       a signed Pauli string, with qubit 0 on the left
  pi/3              an angle t, for cos t Z + sin t X
  pi/2,pi/4         polar angles t,f, for sin t (cos f X + sin f Y) + cos t Z
  1,0.5,0,pi/4      a,b,c,phi, for the paper's question on two qubits: RX(a), RZ(b)
                    and RX(c) on qubit 0, and then the coupler XX(phi)

angles are in radians, and may hold symbols:  0.3  2pi/3  60deg  t  theta/2+pi/4

states:
  0  1  +  -  r  l  a letter a qubit, as in 0+ (r and l have Y = +1 and -1)
  3,4i  1,0,0,1     amplitudes, which are then normalised
  angle=pi/3        the +1 state of the observable with that angle, or those two
  mixed             the maximally mixed state

examples:
  noe-ref explain pi/3 Z --both --tree tree.png
  noe-ref explain t Z --format latex
  noe-ref explain ZZ XX --state 1,0,0,1 --order ABA"""

_FORMATS: Any = {"text": str, "markdown": Explanation.markdown, "latex": Explanation.latex}
_ENDINGS = {".md": "markdown", ".tex": "latex"}
_PICTURE_ENDINGS = (".png", ".pdf", ".svg")
_PICTURES = {
    "tree": "every branch, with its probability",
    "projection": "a state in a plane, projected onto +1 of two questions in turn",
    "bars": "the distributions of two orders, side by side",
    "bloch": "each question's axes on the Bloch sphere",
    "circuit": "the gates of the paper's questions",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = _SYNTAX, argparse.RawDescriptionHelpFormatter
    # Like a negative number, -ZX or -pi/3 is a value. argparse has no public setting for that.
    parser._negative_number_matcher = re.compile(r"-[^-]")
    add = parser.add_argument
    add("observables", nargs="+", metavar="OBSERVABLE", help="a Pauli string or angles; see below")
    add("--order", action="append", help="such as BA or ABA; give it twice to compare two orders")
    add("--both", action="store_true", help="compare the order with its reverse")
    add("--state", help="default: the first basis vector")
    add("--exact", action="store_true", help="fractions and roots, not decimals; symbols imply it")
    add("--format", choices=_FORMATS, help="default: text, or by the ending of --out (.md, .tex)")
    add("--out", type=Path, metavar="FILE", help="write the steps there, and not to the terminal")
    add("--overwrite", action="store_true", help="replace files that are already there")
    add = parser.add_argument_group("pictures, as .png, .pdf or .svg").add_argument
    for name, summary in _PICTURES.items():
        add(f"--{name}", type=Path, metavar="FILE", help=summary)
    add("--ancillas", action="store_true", help="draw the circuit with a qubit for each answer")


def run(args: argparse.Namespace) -> int:
    pictures = {name: getattr(args, name) for name in _PICTURES if getattr(args, name)}
    paths = [*pictures.values(), *filter(None, [args.out])]
    _check_outputs(args, pictures, paths)
    refuse_existing(paths, args.overwrite)
    explanation, params = _explain(args)
    form = args.format or _ENDINGS.get(args.out.suffix.lower() if args.out else "", "text")
    page = _FORMATS[form](explanation)
    files = {args.out: f"{page}\n".encode()} if args.out else {}
    for name, path in pictures.items():
        from noe_ref.plots.style import render

        figure = _draw(name, explanation, params, args)
        files[path] = render(figure, path.suffix[1:].lower())
    write_files(files, args.overwrite)
    print(f"Wrote {', '.join(map(str, files))}" if args.out else page)
    return 0


def _check_outputs(args: argparse.Namespace, pictures: dict[str, Path], paths: list[Path]) -> None:
    if args.ancillas and not args.circuit:
        raise ValueError("--ancillas changes the picture of the circuit; add --circuit FILE")
    if args.out and args.out.suffix.lower() in _PICTURE_ENDINGS:
        raise ValueError(
            f"--out writes text, Markdown or LaTeX, but got {args.out}; for a PDF, run pdflatex "
            "on a .tex file, and for a picture, use an option such as --tree"
        )
    for name, path in pictures.items():
        if path.suffix.lower() not in _PICTURE_ENDINGS:
            raise ValueError(f"--{name} must end in .png, .pdf or .svg; got {path}")
    if len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("two outputs have the same file name; give each its own")


def _explain(args: argparse.Namespace) -> tuple[Explanation, Array | None]:
    """The explanation, and the model's parameters if the questions are the paper's."""
    texts, params = args.observables, None
    reader = parsing.Reader(args.exact or parsing.holds_symbols(texts, args.state))
    if any(text.count(",") == 3 for text in texts):
        if reader.exact or any(text.count(",") != 3 for text in texts):
            raise ValueError(
                "the paper's questions, which have four angles each, are worked in decimals and "
                "on their own; leave out symbols, --exact and other kinds of observable"
            )
        params = np.zeros((len(texts), 7))
        params[:, [0, 1, 2, 6]] = [reader.angles(text) for text in texts]
        observables = list(PaperModel(len(texts), 2).observables(params))
    else:
        observables = [reader.observable(text) for text in texts]
    dim = len(observables[0])
    state = None if args.state is None else reader.state(args.state, dim)
    for text, x in zip([*texts, f"--state {args.state}"], [*observables, state], strict=True):
        if x is not None and len(x) != dim:
            raise ValueError(
                f"{texts[0]} has dimension {dim}, but {text} has {len(x)}; give each a letter "
                "for every qubit, as in ZI IX --state 0+"
            )
    return explain(observables, _orders(args), state), params


def _orders(args: argparse.Namespace) -> list[list[int]]:
    n = len(args.observables)
    orders = [parsing.order(text, n) for text in args.order or []] or [list(range(n))]
    if args.both:
        orders.append(orders[0][::-1])
    if len(orders) > 2:
        raise ValueError("explain compares two orders at most: --order twice, or once with --both")
    if args.both and orders[0] == orders[1]:
        raise ValueError(f"the order {order_name(orders[0])} is its own reverse; leave out --both")
    return orders


def _draw(
    name: str, explanation: Explanation, params: Array | None, args: argparse.Namespace
) -> Any:
    from noe_ref.plots import bloch, circuit, derivations

    case, model = explanation.case, PaperModel(len(args.observables), 2)
    if name == "circuit":
        if params is None or args.state is not None:
            raise ValueError(
                "--circuit draws the paper's questions (a,b,c,phi) from the default state; for "
                "any noe.Circuit, call noe_ref.plots.circuit.circuit_diagram"
            )
        return circuit.circuit_diagram(model.circuit(params, case.orders[0], args.ancillas))
    if name == "bloch":
        return bloch.bloch_spheres(_axes(explanation) if params is None else model.axes(params))
    return {
        "tree": derivations.branch_tree,
        "projection": derivations.projection_diagram,
        "bars": derivations.two_orders,
    }[name](explanation)


def _axes(explanation: Explanation) -> Array:
    """The axis m of each observable m·(X, Y, Z) on one qubit: shape (N, 1, 3)."""
    case = explanation.case
    if case.arithmetic.symbols or len(case.state) != 2:
        raise ValueError("--bloch needs the paper's questions, or ones on a qubit, and no symbols")
    q = np.array([case.observable(k) for k in range(len(case.measurements))], complex)
    return np.einsum("nij,kji->nk", q, [X, Y, Z]).real[:, None] / 2
