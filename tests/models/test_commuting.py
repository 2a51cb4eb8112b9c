import numpy as np
import pytest

import noe_ref as noe
from tests.support import assert_close


def test_one_question_worked_by_hand():
    assert_close(noe.CommutingModel(1).distribution([[3, 0, 0, 4], [0, 4, 3, 0]]), [0.36, 0.64])


def test_observables_are_z_on_each_qubit_in_one_basis():
    model, rng = noe.CommutingModel(2), np.random.default_rng(0)
    u = np.linalg.qr(rng.normal(size=(3, 4, 4, 2)) @ [1, 1j]).Q
    expected = [[v @ noe.pauli(z) @ v.conj().T for z in ("ZI", "IZ")] for v in u]
    assert_close(model.observables(u.view(float)), expected)
    assert_close(model.noncommutativity(u.view(float)), np.zeros(3))
    for order in ((0, 1), (1, 0)):
        p = model.distribution(u.view(float), order)
        assert_close(noe.by_question(p, order), abs(u[:, 0]) ** 2)


def test_nine_questions_are_refused():
    with pytest.raises(ValueError, match="limit is 8"):
        noe.CommutingModel(9)
