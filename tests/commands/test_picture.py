"""The picture of a circuit shows every operation, and none of its words overlap."""

from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import noe_ref as noe
from noe_ref.plots.circuit import circuit_diagram
from tests.circuits.programs import Programs


def places(circuit):
    return {text.get_text(): text.get_position() for text in circuit_diagram(circuit).axes[0].texts}


def test_blocks_bits_and_noise_are_named_in_their_order():
    number = noe.register("c", 2)

    def body(c):
        c = c.if_(number > 1, lambda c: c.for_(3, lambda c: c.rz(number / 2, 0)), lambda c: c.sx(0))
        return c.bit_flip(0.1, 0).measure(0, "c[0]", error=(0.01, 0.05)).assign("done", ~number)

    found = places(noe.Circuit(1).declare("c", 2).declare("done").while_(~noe.bit("done"), body))
    wanted = ["while done=0", "if c[0:1]>1", "repeat 3×", "RZ\nc[0:1]/2", "else", "√X"]
    wanted += ["bit flip\n0.1", "\n→c[0]", "done ← c[0:1] ^ 3"]
    columns = [found[text][0] for text in wanted]
    assert columns == sorted(columns)
    assert found["misread 0.01/0.05"] == (found["\n→c[0]"][0], 0.5)


def test_a_bit_is_read_between_the_measurements_that_write_it():
    found = places(noe.Circuit(3).measure(0, "a").x(1, when="a").measure_pauli("IIY", "a"))
    assert [found[text][0] for text in ("\n→a", "X", "Y\n→a")] == [0, 1, 2]


def test_the_idle_qubits_of_a_device_are_left_out():
    assert list(places(noe.Circuit(127).cx(100, 7))) == ["q7 |0⟩", "q100 |0⟩"]


@pytest.mark.parametrize("seed", range(4))
def test_words_stay_apart_and_inside(seed):
    figure = circuit_diagram(Programs(seed).circuit(30))
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [text.get_window_extent(renderer) for text in figure.axes[0].texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
