"""`Model`: what every model offers, and what a subclass may supply."""

import dataclasses
import math
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import checks, limits, sampling
from noe_ref.core.autodiff import Array, Rng, value
from noe_ref.core.orders import as_order
from noe_ref.data import padding
from noe_ref.data.padding import Rows
from noe_ref.data.tasks import CountedTasks, Tasks
from noe_ref.models import defaults
from noe_ref.models.chunking import ArrayFunction
from noe_ref.models.defaults import Shape
from noe_ref.models.evaluation import Evaluator, Footprint, Levels

__all__ = ["Footprint", "Levels", "Model", "Shape", "check_levels"]

_USE_LEVELS = "ProjectiveModel, InstrumentModel and the classical models take levels=tasks.levels"


class Model(Evaluator):
    """A model of the answers to `n_questions` questions, asked in any order.

    Parameters have shape (..., *model.shape), and their leading axes are a batch of trials. Orders
    may have leading axes too, which broadcast against those. Autograd can differentiate results.

    A subclass needs `n_questions`, `shape`, and a `distribution` for one set of parameters and one
    order, written with `autograd.numpy`. The rest follows from those. For speed it may override
    `encode`, the `prepare_` methods and `draw`, whose input is checked and fits in memory.

    Attributes
    ----------
    levels
        The number of outcomes of every question, or of each. With two, outcome 1 is yes.
    is_quantum
        Whether the model has observables, and so a `noncommutativity`.
    has_local_optima
        Whether `fit` needs restarts to find the best parameters.
    predicts_new_orders
        Whether it says anything about an order that it was not fitted to.
    can_flip
        Whether a question that is asked again can get another answer.

    >>> import autograd.numpy as anp
    >>> class Coin(Model):
    ...     n_questions, shape = 1, (1,)
    ...     def distribution(self, params, order):
    ...         return anp.array([1 - params[0], params[0]])
    >>> np.exp(Coin().log_probability([0.25], [0], [[0], [1]])).tolist()
    [0.75, 0.25]
    """

    is_quantum: ClassVar[bool] = False
    has_local_optima: ClassVar[bool] = True
    predicts_new_orders: ClassVar[bool] = True
    can_flip: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        inherited = cls.prepare_distributions
        is_bypassed = inherited is not Model.prepare_distributions and "distribution" in vars(cls)
        if is_bypassed and "prepare_distributions" not in vars(cls):
            raise TypeError(
                f"{cls.__name__} overrides distribution, but its likelihoods and fits would not "
                "call that; subclass noe.Model, and call the other model in your distribution"
            )

    # What the model is.

    @property
    @abstractmethod
    def shape(self) -> Shape:
        """The shape of one set of parameters."""

    @property
    def effective(self) -> Array:
        """Which parameters can change a distribution: booleans of the parameters' shape.

        >>> import noe_ref as noe
        >>> noe.PaperModel(2).effective[0].nonzero()[0].tolist()
        [0, 1, 2, 6]
        """
        return np.ones(self.shape, bool)

    def arguments(self) -> dict[str, Any]:
        """The constructor's arguments, for printing and saving: by default a dataclass's fields."""
        if not dataclasses.is_dataclass(self):
            return {}
        found = {f.name: getattr(self, f.name) for f in dataclasses.fields(self) if f.init}
        return {name: x for name, x in found.items() if name != "levels" or x != 2}

    def __repr__(self) -> str:
        listed = ", ".join(f"{name}={x!r}" for name, x in self.arguments().items())
        return f"{type(self).__name__}({listed})"

    # What it predicts.

    def distribution(self, params: ArrayLike, order: ArrayLike | None = None) -> Array:
        """The joint distribution of the answers to one order, as asked.

        Parameters
        ----------
        params
            Shape (..., *model.shape).
        order
            The questions in the order asked. By default each once, in turn.

        Returns
        -------
        ndarray
            Shape (..., n_outcomes). L yes/no answers have 2^L outcomes.

        >>> import noe_ref as noe
        >>> model, params = noe.QubitModel(2), [[np.pi / 3], [np.pi]]
        >>> model.distribution(params, order=(1, 0)).round(12).tolist()
        [0.0, 0.0, 0.75, 0.25]
        """
        params, batch = self.check(params)
        orders = as_order(order, self.n_questions)[None]
        if orders.size == 0:
            raise ValueError("order must ask at least one question")
        return self.predictor(orders, batch)(params)[..., 0, :]

    def distributions(self, params: ArrayLike, orders: Rows) -> Array:
        """`distribution` for each of several orders.

        Parameters
        ----------
        params
            Shape (..., *model.shape).
        orders
            Shape (..., n_orders, L), or a list of orders of unequal length.

        Returns
        -------
        ndarray
            Shape (..., n_orders, n_outcomes). A row with fewer outcomes ends in zeros.

        >>> import noe_ref as noe
        >>> model, params = noe.QubitModel(2), [[np.pi / 3], [np.pi]]
        >>> model.distributions(params, [(1, 0), (0,)]).round(12).tolist()
        [[0.0, 0.0, 0.75, 0.25], [0.75, 0.25, 0.0, 0.0]]
        """
        params, batch = self.check(params)
        return self.predictor(padding.padded_orders(orders, self.n_questions), batch)(params)

    def log_probability(self, params: ArrayLike, orders: Rows, answers: Rows) -> Array:
        """log P of each respondent's answers, with no table of all the outcomes.

        Parameters
        ----------
        params
            Shape (..., *model.shape).
        orders
            A row for each respondent, or one order that all share. Rows may differ in length.
        answers
            A row of levels for each respondent, as asked. A question whose answer is None or
            `UNANSWERED` is still asked, and its outcomes are summed over.

        Returns
        -------
        ndarray
            Shape (..., n_respondents). Impossible answers give -inf.

        >>> import noe_ref as noe
        >>> model, params = noe.QubitModel(2), [[np.pi / 3], [np.pi]]
        >>> np.exp(model.log_probability(params, (0, 1), [(0, 1), (None, 1)])).round(12).tolist()
        [0.5625, 0.625]
        """
        params, batch = self.check(params)
        given = padding.rectangular(answers, padding.UNANSWERED, "answers")
        asked = padding.rectangular(orders, padding.NOT_ASKED, "orders")
        if min(asked.ndim, given.ndim) == 0 or asked.shape[-1] != given.shape[-1]:
            raise ValueError(
                "orders and answers must have rows of one length, "
                f"got shapes {asked.shape} and {given.shape}"
            )
        rows = checks.batch_shape(orders=asked.shape[:-1], answers=given.shape[:-1])
        asked = np.broadcast_to(asked, (*(rows or (1,)), asked.shape[-1]))
        asked = padding.padded_orders(asked, self.n_questions)
        given = padding.padded_answers(given, asked, self.question_levels)
        result = self.scorer(asked, given, batch)(params)
        return result if rows else result[..., 0]

    def sample(self, params: ArrayLike, order: Rows, shots: int, rng: Rng = None) -> Array:
        """The answers of simulated respondents, as asked.

        Parameters
        ----------
        params
            Shape (..., *model.shape).
        order
            One order, or one for each shot.
        shots, rng
            The number of respondents, and a seed or generator.

        Returns
        -------
        ndarray
            Shape (..., shots, L). The answers to a short order end in `UNANSWERED`.

        >>> import noe_ref as noe
        >>> model, params = noe.QubitModel(2), [[np.pi / 3], [np.pi]]
        >>> model.sample(params, order=(1, 1), shots=3, rng=0).tolist()
        [[1, 1], [1, 1], [1, 1]]
        """
        params, batch = self.check(params)
        orders = padding.rectangular(order, padding.NOT_ASKED, "order")
        shots = sampling.as_shots(shots, math.prod(batch + orders.shape[-1:]))
        if orders.size == 0 or orders.ndim == 0 or orders.shape[:-1] not in ((), (shots,)):
            raise ValueError(
                f"order must be one order, or one for each of the {shots} shots; "
                f"got shape {orders.shape}"
            )
        orders = padding.padded_orders(np.atleast_2d(orders), self.n_questions, "order")
        generator, sets = np.random.default_rng(rng), value(params).reshape(-1, *self.shape)
        each = [self._sample(self.encode(one), orders, shots, generator) for one in sets]
        return np.reshape(each if each[1:] else each[0], (*batch, shots, orders.shape[1]))

    def noncommutativity(self, params: ArrayLike, *, scaled: bool = False) -> Array:
        """ζ of the observables, for a model that `is_quantum`."""
        raise TypeError(f"{self} has no observables, and so no ζ")

    def rates(self) -> dict[str, ArrayFunction]:
        """Quantities worth reporting, by name: functions from parameters to shape (...)."""
        return {}

    # How it is fitted.

    @classmethod
    def for_tasks(cls, tasks: Tasks, *numbers: int) -> "Model":
        """The model for these questions. `numbers` are its arguments after `n_questions`.

        >>> import noe_ref as noe
        >>> noe.InstrumentModel.for_tasks(noe.load("clinton-gore"), 3)
        InstrumentModel(n_questions=2, dim=3)
        """
        build: Any = cls
        if set(tasks.levels) == {2}:
            return build(tasks.n_questions, *numbers)
        if not dataclasses.is_dataclass(cls) or "levels" not in cls.__dataclass_fields__:
            raise ValueError(f"{cls.__name__} takes only yes/no questions; {_USE_LEVELS}")
        return build(tasks.n_questions, *numbers, levels=tasks.levels)

    def reason_to_skip(self, tasks: CountedTasks) -> str:
        """Why a comparison should leave the model out unless it is asked for; or else ""."""
        return ""

    def n_identifiable(self, orders: Array) -> int | None:
        """How many numbers these distinct orders pin down; None if no formula is known."""
        return None

    def init(self, rng: Rng = None, trials: int | None = None) -> Array:
        """Random parameters, uniform in [-π, π).

        Parameters
        ----------
        rng
            A seed or generator.
        trials
            How many sets to make, along a leading axis. By default one, with no such axis.

        Returns
        -------
        ndarray

        >>> import noe_ref as noe
        >>> noe.PaperModel(2).init(rng=0, trials=15).shape
        (15, 2, 7)
        """
        shape = self.shape if trials is None else (checks.count(trials, "trials"), *self.shape)
        limits.PARAMETERS.check(math.prod(shape), f"{self}", "use a smaller model or batch")
        return np.random.default_rng(rng).uniform(-np.pi, np.pi, shape)

    def starts(self, tasks: Tasks, rng: Rng, n: int) -> Array:
        """Up to `n` sets of parameters from which `fit` descends. A model may use the tasks."""
        return self.init(rng, n)

    def normalised(self, params: Array) -> Array:
        """Parameters that predict the same, on a standard scale if their own does not matter."""
        return params

    def storable(self, params: Array) -> tuple["Model", Array]:
        """A model and parameters that predict the same, and whose `arguments` are plain data."""
        return self, params

    def check(self, params: ArrayLike) -> tuple[Array, Shape]:
        """`params` as a finite float64 array of this model's shape, and its batch shape."""
        params, shape = checks.reals(params, "params"), self.shape
        found = params.shape
        if found[-len(shape) :] != shape or 0 in found:
            raise ValueError(
                f"params must have shape (..., {', '.join(map(str, shape))}) for {self}, "
                f"got {found}; model.init(rng) makes a set"
            )
        return params, found[: -len(shape)]

    def check_tasks(self, tasks: Tasks, name: str = "tasks") -> None:
        """Raise unless the tasks ask only the model's questions, with the model's levels."""
        padding.padded_orders(tasks.orders, self.n_questions, f"{name}.orders, for {self},")
        for question, scale, n in zip(tasks.questions, tasks.scales, self.question_levels):  # noqa: B905
            if scale.labels and scale.n_levels != n:
                raise ValueError(
                    f"{name} gives {question!r} {scale.n_levels} levels, and {self} gives it {n}; "
                    f"{_USE_LEVELS}"
                )

    def prepare_distributions(self, orders: Array, batch: Shape) -> ArrayFunction:
        """By default a call of `distribution` for each trial and order."""
        if type(self).distribution is Model.distribution:
            raise TypeError(f"{type(self).__name__} must define distribution(params, order)")
        return defaults.one_at_a_time(self.distribution, self.question_levels, orders, batch)


def check_levels(model: Model) -> None:
    """Check the `levels` of a frozen dataclass, and store them as one int if all are equal."""
    given: Any = model.levels
    each = [checks.count(n, "levels") for n in (given if np.ndim(given) else [given])]
    if (np.ndim(given) and len(each) != model.n_questions) or max(each) < 2:
        raise ValueError(
            f"levels must be a number of at least 2, or a number for each of the "
            f"{model.n_questions} questions; got {given}"
        )
    object.__setattr__(model, "levels", each[0] if len(set(each)) == 1 else tuple(each))
