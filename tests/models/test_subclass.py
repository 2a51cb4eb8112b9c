"""A model of one's own needs only a shape and a distribution."""

from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np
import pytest

import noe_ref as noe
from tests.core.boundaries import assert_needs
from tests.support import assert_close, assert_drawn_from


@dataclass(frozen=True)
class Coins(noe.Model):
    """Each question is a coin, whose chance of yes is sin² of its parameter."""

    n_questions: int
    shape = property(lambda self: (self.n_questions,))

    def distribution(self, params, order):
        p = np.ones(1)
        for question in order:
            yes = anp.sin(params[question]) ** 2
            p = anp.outer(p, anp.array([1 - yes, yes])).ravel()
        return p


def test_it_inherits_every_method_and_the_limits():
    model, params, p = Coins(2), np.arcsin(np.sqrt([0.1, 0.4])), [0.54, 0.06, 0.36, 0.04]
    tables = model.distributions([params, params[::-1]], [(1, 0), (0,)])
    assert_close(tables, [[p, [0.9, 0.1, 0, 0]], [[0.54, 0.36, 0.06, 0.04], [0.6, 0.4, 0, 0]]])
    scores = model.log_probability(params, [(1, 0), (1, 0), (1,)], [(1, 0), (None, 1), (0,)])
    assert_close(np.exp(scores), [0.36, 0.1, 0.6])
    assert_drawn_from(model.sample(params, (1, 0), 2000, rng=0), np.array(p))
    assert_needs(4 * 2 + 2 * 8, "WORK", lambda: model.distributions(params, [[0, 1]]))


def test_it_is_fitted_compared_and_saved_once_it_has_a_name(tmp_path, monkeypatch):
    monkeypatch.setitem(noe.MODELS, "coins", noe.MODELS["markov"]._replace(kind=Coins))
    noe.register_model("coins", Coins)
    poll = noe.load("clinton-gore")
    score = noe.compare(poll, ["coins"], restarts=2, folds=0, resamples=0).scores["coins"]
    assert score.parameters == 2
    noe.save_fit(tmp_path / "coins.json", score.fit, poll.questions)
    yes = noe.load_fit(tmp_path / "coins.json").predict("Clinton")[1]
    assert_close(yes, (219 + 20 + 243 + 11) / 879, atol=1e-6)
    with pytest.raises(ValueError, match="'markov' already names MarkovModel"):
        noe.register_model("markov", Coins)


def test_a_missing_or_wrong_distribution_is_named():
    class Silent(noe.Model):
        n_questions, shape = 1, (1,)

    class Unnormalised(Silent):
        def distribution(self, params, order):
            return [1, 1]

    with pytest.raises(TypeError, match="Silent must define distribution"):
        Silent().distribution([0])
    with pytest.raises(ValueError, match="2 probabilities that sum to 1"):
        Unnormalised().sample([0], [0], 1)


def test_operators_that_are_not_complete_are_refused():
    class Halves(noe.QuantumModel):
        n_questions, dim, shape = 1, 2, (1, 1)

        def operators(self, params):
            return params[..., None, None] * np.array([np.eye(2), np.eye(2)])

    assert_close(Halves().distribution([[0.5**0.5]]), [0.5, 0.5])
    with pytest.raises(ValueError, match=r"Σ K†K = I.*off by 1"):
        Halves().distribution([[1.0]])


def test_a_distribution_that_fits_would_pass_over_is_refused():
    with pytest.raises(TypeError, match="Lapse overrides distribution"):
        type("Lapse", (noe.PaperModel,), {"distribution": Coins.distribution})


@pytest.mark.parametrize(("key", "loads"), [("1", True), (1, False)])
def test_a_model_is_saved_only_if_it_loads_as_it_is(key, loads, tmp_path, monkeypatch):
    @dataclass(frozen=True)
    class Shifted(Coins):
        shifts: dict

        def distribution(self, params, order):
            return super().distribution(params + self.shifts.get(key, 0), order)

    monkeypatch.setitem(noe.MODELS, "shifted", noe.MODELS["markov"]._replace(kind=Shifted))
    best, path = (
        noe.fit(Shifted(1, {key: 0.3}), noe.d1([0.2]), 0, restarts=1),
        tmp_path / "fit.json",
    )
    if loads:
        noe.save_fit(path, best)
        assert_close(noe.load_fit(path).predict([0]), [0.8, 0.2], atol=1e-6)
    else:
        with pytest.raises(ValueError, match="would not load as it is"):
            noe.save_fit(path, best)
        assert not path.exists()
