"""Worked steps, written out as text, and the teaching pictures, rendered as PNG.

No peer writes derivations. In floating point the floor is `noe.branches`, which finds the last
step's amplitudes and prints nothing. With symbols the peer is plain SymPy, which simplifies each
step's amplitudes and probabilities; both start with empty caches. Commands include Python's start.
"""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pennylane as qml
import qutip
import sympy
from matplotlib.figure import Figure

import noe_ref as noe
from noe_ref.derivations import trigonometry
from noe_ref.plots.bloch import bloch_spheres
from noe_ref.plots.circuit import circuit_diagram
from noe_ref.plots.derivations import branch_tree, projection_diagram, two_orders
from noe_ref.plots.style import render
from validation.benchmark import Job
from validation.benchmark.startup import python


def jobs() -> Iterator[Job]:
    yield from _steps()
    yield from _paths_and_circuits()
    yield from _pictures()
    bare = python("-c", "import noe_ref")
    for words, seconds in [("pi/3 Z --both", None), ("t Z --both", 3)]:
        command = python("-m", "noe_ref", "explain", *words.split())
        yield Job(f"`noe-ref explain {words}`", command, floor=bare, seconds=seconds)


def _steps() -> Iterator[Job]:
    for dim, n, mixed in [(2, 2, False), (4, 3, False), (8, 5, True)]:
        model, order = noe.ProjectiveModel(n, dim), list(range(n))
        q, state = model.observables(model.init(0)), np.eye(dim) / dim if mixed else None
        yield Job(
            f"explain two orders of {n} questions, dimension {dim}{', mixed' * mixed}",
            partial(_text, q, [order, order[::-1]], state),
            floor=partial(noe.branches, q, order, state),
            seconds=None if mixed else 0.2,
        )
    z, x = sympy.diag(1, -1), sympy.Matrix([[0, 1], [1, 0]])
    a, b, c = sympy.symbols("a b c", real=True)
    for angles in [(a, 0), (a, b), (a, b, c)]:
        q = [sympy.cos(t) * z + sympy.sin(t) * x for t in angles]
        yield Job(
            f"explain with the angles {angles}",
            partial(_afresh, _text, q),
            {"SymPy": partial(_afresh, _by_sympy, q)},
            atol=None,
            seconds=3,
            warm_up=angles == (a, 0),
        )


def _paths_and_circuits() -> Iterator[Job]:
    for n in (500, 5000):
        pulse = [noe.evolution(noe.rotation(noe.pauli("X"), np.pi / n)), noe.pauli("Z")]
        yield Job(
            f"explain one path of {n} rotations and measurements",
            partial(_text, pulse, [0, 1] * n, path=0),
            floor=partial(noe.probability, pulse, [0] * n, [0, 1] * n),
            seconds=0.2,
        )
    teleport = noe.Circuit(3).h(1).cx(1, 2).cx(0, 1).h(0).measure(0).measure(1)
    teleport = teleport.x(2, when=(1, 1)).z(2, when=(0, 1))
    yield Job(
        "explain teleportation", partial(_text, teleport), floor=teleport.outcomes, seconds=0.2
    )
    t = sympy.Symbol("t")
    unknown = [sympy.cos(t / 2), 0, 0, 0, sympy.sin(t / 2), 0, 0, 0]
    yield Job(
        "explain teleportation of a state with a symbol",
        partial(_afresh, partial(_text, state=unknown), teleport),
        seconds=3,
    )


def _text(*arguments: Any, **options: Any) -> str:
    return str(noe.explain(*arguments, **options))


def _afresh(function: Callable[[Any], Any], observables: Any) -> Any:
    sympy.core.cache.clear_cache()
    trigonometry.simplify.cache_clear()
    trigonometry.factored.cache_clear()
    return function(observables)


def _by_sympy(observables: Any) -> str:
    kets, lines = [sympy.Matrix([1, 0])], []
    for q in observables:
        pairs = itertools.product(kets, (1, -1))
        kets = [sympy.simplify((ket + x * q * ket) / 2) for ket, x in pairs]
        lines += [f"{ket.T} {sympy.simplify((ket.H * ket)[0])}" for ket in kets]
    return "\n".join(lines)


def _pictures() -> Iterator[Job]:
    blank = partial(_png, lambda: Figure((6, 3)).subplots().figure)
    q = [np.cos(t) * noe.pauli("Z") + np.sin(t) * noe.pauli("X") for t in range(1, 6)]
    small = noe.explain(q[:2], [(0, 1), (1, 0)])
    large = noe.explain(q, [(0, 1, 2, 3, 4), (4, 3, 2, 1, 0)])
    for draw, explanation in [
        *itertools.product([branch_tree, two_orders], [small, large]),
        (projection_diagram, small),
    ]:
        name = f"{draw.__name__}, {len(explanation.distribution)} branches (floor: empty axes)"
        yield Job(name, partial(_png, draw, explanation), floor=blank, warm_up=explanation is small)
    one = noe.PaperModel(1, 2)
    axes = one.axes(one.init(0))
    peer = {"QuTiP": partial(_png, _qutip_sphere, axes[0])}
    yield Job("bloch_spheres, one question", partial(_png, bloch_spheres, axes), peer, atol=None)
    for n in (2, 5):
        model = noe.PaperModel(n)
        circuit = model.circuit(model.init(0))
        yield Job(
            f"circuit_diagram, {len(circuit.operations)} operations",
            partial(_png, circuit_diagram, circuit),
            {"PennyLane": partial(_png, _pennylane_circuit, circuit)},
            atol=None,
            warm_up=n == 2,
        )


def _png(draw: Callable[..., Figure], *arguments: Any) -> bytes:
    figure = draw(*arguments)
    plt.close(figure)
    return render(figure, "png", dpi=100)


def _qutip_sphere(axes: Any) -> Figure:
    sphere = qutip.Bloch(figsize=[3, 3])
    sphere.add_vectors(axes)
    sphere.render()
    return sphere.fig


def _pennylane_circuit(circuit: noe.Circuit) -> Figure:
    def gates() -> None:
        for op in circuit.operations:
            if op.name == "measure":
                qml.measure(op.qubits[0])
            else:
                {"rx": qml.RX, "rz": qml.RZ, "rxx": qml.IsingXX}[op.name](op.angle, op.qubits)

    return qml.draw_mpl(gates, decimals=2)()[0]
