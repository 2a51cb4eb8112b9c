"""What must be declared for a circuit to be sent to a backend."""

import pytest

from noe_ref import Circuit, bit, register
from noe_ref.circuits.features import FEATURES, as_features, requirements, with_implied

READ, C = Circuit(2).measure(0), register("c", 2)
NAMED = READ.declare("c", 2)


@pytest.mark.parametrize(
    ("circuit", "expected"),
    [
        (READ.measure(1), ""),
        (READ.measure(1, "m0"), "registers"),
        (READ.declare("h", hidden=True), "registers"),
        (READ.x(0, when=(0, 1)), "x when:x"),
        (READ.x(0, when="m0"), "x when:x"),
        (READ.x(0, when=bit(0) > 0), "x when:x expressions"),
        (NAMED.x(0, when=C == 2), "x when:x registers"),
        (NAMED.x(0, when=bit(0) == C), "x when:x registers expressions"),
        (READ.rx(bit(0), 0), "rx expressions"),
        (NAMED.assign("c", 1), "assign registers"),
        (NAMED.assign("c", C + 1), "assign registers expressions"),
        (READ.if_("m0", lambda c: c.for_(2, lambda c: c.h(0))), "if_ for_ h when:h"),
        (READ.while_(bit(0) != 1, lambda c: c.h(0)), "while_ h expressions"),
        (READ.controlled(0, lambda c: c.h(1)), "controlled h"),
        (READ.measure(1, postselect=0, error=0.1), "postselect readout_error"),
    ],
)
def test_requirements(circuit, expected):
    assert requirements(circuit) == {"measure", *expected.split()}


def test_when_implies_conditions_on_gates_and_noise_alone():
    names = frozenset(["measure", "reset", "x", "bit_flip"])
    assert with_implied(names) == names
    assert with_implied(names | {"when"}) == names | {"when:x", "when:bit_flip"}
    assert as_features(None) == set(FEATURES)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("measure", "one string"),
        (["measure", "cnot"], "'cnot'; .* ccx"),
        (["x"], "include measure"),
    ],
)
def test_bad_names(names, message):
    with pytest.raises((TypeError, ValueError), match=message):
        as_features(names)
