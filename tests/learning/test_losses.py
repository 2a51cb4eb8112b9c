import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad
from scipy.stats import entropy

import noe_ref as noe
from noe_ref import laws
from noe_ref.learning.losses import as_loss
from tests.support import assert_close

P, Q = np.random.default_rng(0).dirichlet(np.ones(128), (2, 3))


def test_lms_and_nll():
    assert_close(noe.lms(P, Q[0]), np.linalg.norm(P - Q[0], axis=1) ** 2)
    assert_close(noe.nll(P, Q), entropy(Q, axis=1) + entropy(Q, P, axis=1))


def test_the_named_losses_are_known_as_functions_too():
    assert [as_loss(x) for x in (noe.nll, "nll")] == [noe.nll] * 2


def test_nll_at_zero():
    assert noe.nll([1], [1]) == 0
    assert noe.nll([1, 0], [0.5, 0.5]) == np.inf
    assert_close(grad(noe.nll)(np.array([1.0, 0.0]), [1, 0]), [-1, 0])


def test_mmd_against_the_whole_kernel():
    bits = noe.all_answers([2] * 7)
    hamming = (bits[:, None] != bits).sum(axis=-1)
    kernel = np.mean([np.exp(-hamming / (2 * s**2)) for s in (0.5, 1, 2)], axis=0)
    assert_close(noe.mmd(P, Q), np.einsum("tx,xy,ty->t", P - Q, kernel, P - Q))


@pytest.mark.parametrize("loss", [noe.lms, noe.nll, noe.mmd])
def test_gradients(loss):
    def f(p):
        return loss(p, [0.5, 0, 0.2, 0.3])

    laws.gradient_consistency(f, grad(f), [0.2, 0.2, 0.3, 0.3])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: noe.lms([1, 0], [1]), "same outcomes"),
        (lambda: noe.lms(1, 1), "same outcomes"),
        (lambda: noe.lms([], []), "same outcomes"),
        (lambda: noe.lms(P, Q[:2]), "must broadcast"),
        (lambda: noe.nll([2, -1], [1, 0]), "negative"),
        (lambda: noe.mmd([1, 0, 0], [1, 0, 0]), r"2\^N outcomes"),
        (lambda: noe.mmd(P, Q, [0]), "positive"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "loss",
    [
        lambda p, q: ((p - q) ** 2).sum(),
        lambda p, q: (p - q) @ (p - q),
        lambda p, q: sum((a - b) ** 2 for a, b in zip(p, q, strict=True)),
        lambda p, q: ((p - q) ** 2).sum(axis=0),
        lambda p, q: ((p - q) ** 2).sum(axis=-1) * p.sum(),
        lambda p, q: ((p - q) ** 2).sum(axis=-1),
        lambda p, q: ((p - q) ** 2).sum(axis=-1) * np.ones(4),
    ],
)
def test_a_plain_function_trains_a_batch_whose_axes_are_all_alike(loss):
    model, tasks = noe.PaperModel(2), noe.d1([0.2, 0.7], [[0, 1], [1, 0], [0, 0], [1, 1]])
    ours, theirs = (
        noe.train(model, tasks, model.init(0, 4), epochs=2, loss=x) for x in ("lms", loss)
    )
    assert_close(theirs.train_loss, ours.train_loss, 1e-6)


def test_a_loss_that_gives_no_single_number_is_named():
    with pytest.raises(ValueError, match="one number for one distribution"):
        noe.train(noe.PaperModel(1), noe.d1([0.2]), [[1, 2, 3]], loss=lambda p, q: p - q)


def test_mmd_with_one_bandwidth():
    assert_close(noe.mmd([1, 0], [0, 1], [2]), 2 - 2 * np.exp(-1 / 8))


def test_a_function_gets_whole_batches_only_if_it_treats_each_row_alone():
    p, q = P[:, None, :5].repeat(4, axis=1), Q[0, :5]
    for term, last_shape in ((lambda p: 0, p.shape), (lambda p: 1e-6 * p.sum(), (5,))):
        shapes = []

        def loss(p, q, term=term, shapes=shapes):
            shapes.append(p.shape)
            return (p - q) ** 2 @ np.ones(5) + term(p)

        batched = as_loss(loss)
        assert_close(batched(p, q), noe.lms(p, q), 1e-6)
        shapes.clear()
        batched(p, q)
        assert shapes == [last_shape] * (12 if len(last_shape) == 1 else 1)


@pytest.mark.parametrize(
    "term", [lambda p: anp.maximum(0, anp.max(p) - 0.9995), lambda p: 1.0 * (anp.max(p) > 0.95)]
)
def test_rows_stay_apart_under_a_term_that_is_mostly_zero(term):
    batched = as_loss(lambda p, q: ((p - q) ** 2).sum(axis=-1) + term(p))
    flat, target = np.full((2, 4), 0.25), np.full(4, 0.25)
    batched(flat, target)
    assert batched(np.array([[1.0, 0, 0, 0], flat[0]]), target)[1] == 0


@pytest.mark.parametrize("shots", [None, 100])
def test_a_function_sees_no_padding(shots):
    model, widths = noe.PaperModel(2), set()
    tasks = noe.Tasks([[1], [0, 1], [0]], [[0.3, 0.7, 0, 0], [0.1, 0.2, 0.3, 0.4], [1, 0, 0, 0]])

    def mean_square(p, q):
        widths.add(p.shape[-1])
        return anp.mean((p - q) ** 2)

    run = noe.train(model, tasks, np.zeros(model.shape), epochs=1, loss=mean_square, shots=shots)
    assert_close(run.train_loss[0], (0.98 / 2 + (0.81 + 0.04 + 0.09 + 0.16) / 4 + 0) / 3)
    assert widths == {2, 4}
