"""A model of one's own needs only a shape and the four abstract methods."""

from dataclasses import dataclass

import numpy as np

import noe_ref as noe
from tests.core.boundaries import assert_needs
from tests.support import assert_close, assert_drawn_from


@dataclass(frozen=True)
class Coins(noe.Model):
    """Each question is a coin, whose chance of yes is its parameter."""

    n_questions: int
    shape = property(lambda self: (self.n_questions,))

    def _encode(self, params):
        return np.stack([1 - params, params], axis=-1)

    def _plan_distributions(self, orders, batch):
        every = noe.all_answers([2] * orders.shape[-1])
        return lambda chances: chances[orders[:, None], every].prod(axis=-1)

    def _plan_log_probability(self, orders, answers, batch):
        return lambda chances: np.log(chances[orders, answers]).sum(axis=-1)

    def _draw(self, encoded, orders, shots, rng):
        return rng.random((shots, orders.shape[1])) < encoded[orders, 1]


def test_it_inherits_every_method_and_the_limits():
    model, params, p = Coins(2), [0.1, 0.4], [0.54, 0.06, 0.36, 0.04]
    assert_close(model.distribution(params, (1, 0)), p)
    assert_close(model.log_probability(params, (1, 0), (1, 0)), np.log(0.36))
    assert_drawn_from(model.sample(params, (1, 0), 2000, rng=0), np.array(p))
    assert_needs(4 * 2 + 2 * 8, "WORK", lambda: model.distribution(params))
