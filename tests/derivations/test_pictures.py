"""The pictures show the right numbers in the right places. The course's pages render them."""

import numpy as np
import pytest
import sympy
from matplotlib.text import Text

import noe_ref as noe
from noe_ref.core.gates import I, X, Y, Z
from noe_ref.plots.bloch import bloch_sphere, bloch_spheres
from noe_ref.plots.circuit import circuit_diagram
from noe_ref.plots.derivations import branch_tree, projection_diagram, two_orders
from tests.support import assert_close

ROOT = np.sqrt(3)
TILTED = noe.explain([(Z + ROOT * X) / 2, Z], [(0, 1), (1, 0)])


def words(axes):
    return [text.get_text() for text in axes.texts if text.get_text()]


def arrow_tips(axes):
    return [text.xy for text in axes.texts if not text.get_text()]


def test_tree():
    a_first, b_first = branch_tree(TILTED).axes
    assert words(a_first)[:6] == ["ψ", "0.75", "A = +1", "0.75", "B = +1", "0.5625"]
    assert "B = -1" not in words(b_first)
    assert words(branch_tree(TILTED, impossible=True).axes[1])[-3:] == ["0", "B = -1", "0"]
    t = sympy.Symbol("t")
    symbolic = branch_tree(noe.explain([Z], state=[sympy.cos(t), sympy.sin(t)]))
    assert words(symbolic.axes[0])[-1] == "sin(t)²"


def test_a_tree_has_no_impossible_subtrees():
    jz, jx = np.diag([1, 0, -1]), (np.eye(3, k=1) + np.eye(3, k=-1)) / np.sqrt(2)
    steps = noe.explain([jz, jx], (0, 1, 0), names=["Jz", "Jx"])
    leaves = [text for text in branch_tree(steps).axes[0].texts if text.get_weight() == "bold"]
    assert [16 * float(leaf.get_text()) for leaf in leaves] == [1, 2, 1, 4, 4, 1, 2, 1]
    assert steps.trees(impossible=True)["Jz then Jx then Jz"].n_leaves == 8 + 3


def test_the_tree_of_a_path_with_an_evolution():
    (axes,) = branch_tree(noe.explain([[X], Z], path=0)).axes
    assert words(axes) == ["ψ", "U", "0", "A = +1", "0"]


@pytest.mark.parametrize("draw", [branch_tree, two_orders, projection_diagram, bloch_sphere])
def test_names_stay_text(draw):
    names = [r"_$\nosuch$", "b"]
    figure = draw(noe.explain([X, Z], [(0, 1), (1, 0)], names=names, answers=["$x^$", "no"]))
    figure.draw_without_rendering()  # a formula would be refused here
    assert any(f"{names[0]} = $x^$" in text.get_text() for text in figure.findobj(Text))


def test_one_sphere_has_the_state_and_every_axis():
    weak = [np.diag([0.6, 0.8]), np.diag([0.8, 0.6])]
    steps = noe.explain([Y / 2, [X], weak], (0, 1, 2, 0), (I + 0.5 * X) / 2, names=["Sy", "W"])
    (sphere,) = bloch_sphere(steps).axes
    labels = [text.get_text() for text in sphere.get_legend().texts]
    assert labels == ["Sy = +1/2 at (0, 1, 0)", "W = 0 at (0, 0, -1)", "ρ at (0.5, 0, 0)"]
    assert len(arrow_tips(sphere)) == 3


def test_two_wide_trees_go_one_above_the_other():
    left, right = (axes.get_position() for axes in branch_tree(TILTED).axes)
    assert left.x1 <= right.x0
    longer = noe.explain([X, Z], [(0, 1, 0, 1), (1, 0, 1, 0)])
    upper, lower = (axes.get_position() for axes in branch_tree(longer).axes)
    assert lower.y1 < upper.y0


def test_bars_are_by_question():
    heights = [bar.get_height() for bar in two_orders(TILTED).axes[0].patches]
    assert_close(heights, np.array([9, 3, 1, 3, 12, 0, 4, 0]) / 16)


def test_projections():
    a_first, b_first = projection_diagram(TILTED, answers=(1, 0)).axes
    assert_close(arrow_tips(a_first), [[1, 0], [1 / 4, -ROOT / 4], [1 / 4, 0]])
    assert_close(arrow_tips(b_first), [[1, 0], [1, 0], [1 / 4, -ROOT / 4]])
    assert b_first.get_title() == "B = +1 then A = -1\nsquared length 0.25"


def test_bloch_axes():
    axes = noe.PaperModel(1, 2).axes([[np.pi / 4, 0, 0, 0, 0, 0, np.pi / 4]])
    (sphere,) = bloch_spheres(axes).axes
    labels = [text.get_text() for text in sphere.get_legend().texts]
    assert labels == ["m(+1) = (0, -1, 0)", "m(−1) = (0, 0, 1)"]
    left, up = arrow_tips(sphere)
    assert_close(left[0], -np.cos(np.radians(50)))
    assert_close(up, [0, np.cos(np.radians(18))])


def test_circuit():
    circuit = noe.Circuit(3).h(0).ry(0.3, 1).cz(0, 2).measure_pauli("-IXY", postselect=1)
    (axes,) = circuit_diagram(circuit.x(0, when=(0, 1)).reset(2).swap(0, 1)).axes
    places = {text.get_text(): text.get_position() for text in axes.texts[3:]}
    assert places == {
        "H": (0, 0),
        "RY\n0.3": (0, 1),
        "Z": (1, 2),
        "−X\n→m0": (2, 1),
        "Y\n→m0": (2, 2),
        "keep 1": (2, 2.5),
        "X": (3, 0),
        "if m0=1": (3, 0.5),
        "|0⟩": (3, 2),
    }


def test_a_meter_a_multiple_of_pi_and_another_start():
    (axes,) = circuit_diagram(noe.Circuit(1).rx(-np.pi / 3, 0).measure(0), from_zero=False).axes
    assert words(axes) == ["q0", "RX\n-π/3", "\n→m0"]
    x, y = axes.lines[-1].get_data()
    assert np.nanmax(abs(np.array([x - 1, y]))) < 0.33  # inside the second box


def test_a_long_circuit_goes_on_in_a_new_line():
    circuit = noe.Circuit(1)
    for _ in range(20):
        circuit = circuit.h(0)
    assert circuit_diagram(circuit.measure(0)).axes[0].texts[-1].get_position() == (0, 2)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: branch_tree([Z, X]), "what noe.explain gives"),
        (lambda: branch_tree(noe.explain([sympy.Matrix([[10**30, 1], [1, 0]])])), "limit is 60"),
        (lambda: projection_diagram(noe.explain([Z, I])), "other than ±I"),
        (lambda: projection_diagram(noe.explain([Z, X], (0, 1, 0))), "each asked once"),
        (lambda: projection_diagram(noe.explain([Z, X], state=I / 2)), "real ket"),
        (lambda: projection_diagram(TILTED, answers=[0]), "for each question"),
        (lambda: bloch_spheres([0, 0, 1]), "must have shape"),
        (lambda: bloch_spheres([[[0, 0, 1]]] * 7), "limit is 6"),
        (lambda: circuit_diagram("h 0"), "must be a Circuit"),
        (lambda: circuit_diagram(noe.Circuit(1).rx([1.0, 2.0], 0)), "batch"),
        (lambda: circuit_diagram(noe.PaperModel(7).circuit(np.zeros((7, 27)))), "limit is 250"),
    ],
)
def test_bad_input(draw, message):
    with pytest.raises((ValueError, TypeError), match=message):
        draw()
