"""A fit in a file, which loads again to predict orders that nobody was asked."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.data.scales import Scale, as_scales
from noe_ref.data.tasks import Tasks
from noe_ref.learning.fitting import Fit
from noe_ref.models.base import Model
from noe_ref.models.registry import MODELS, name_of
from noe_ref.storage import Format, StrPath, write_files

FORMAT = Format("fit", 2)


@dataclass(frozen=True, eq=False)
class SavedFit:
    """What `load_fit` gives: a fitted model that needs no survey to predict an order.

    Attributes
    ----------
    model, params
        The model, and its fitted parameters.
    questions, scales
        The name and the levels of each question.
    deviance, converged
        G² of the fit, if that was saved; and whether the fit had converged.

    >>> import noe_ref as noe, numpy as np
    >>> coin = SavedFit(noe.OrderFreeModel(1), np.ones(2), ("A",), None, True, (Scale.yes_no(),))
    >>> coin.predict("A").tolist()
    [0.5, 0.5]
    """

    model: Model
    params: Array
    questions: tuple[str, ...]
    deviance: float | None
    converged: bool
    scales: tuple[Scale, ...]

    def predict(self, order: str | Sequence[str | int]) -> Array:
        """The distribution, as asked, of an order such as "B>A>B", ["B", "A"] or [1, 0]."""
        items = [name.strip() for name in order.split(">")] if isinstance(order, str) else order
        for item in items:
            if isinstance(item, str) and item not in self.questions:
                raise ValueError(f"order names {item!r}, but the questions are {self.questions}")
        numbers = [self.questions.index(x) if isinstance(x, str) else x for x in items]
        return self.model.distribution(self.params, numbers)


def save_fit(
    path: StrPath,
    best: Fit,
    questions: Sequence[str] | Tasks | None = None,
    overwrite: bool = False,
    *,
    scales: Sequence[Scale] | None = None,
) -> None:
    """Write a fit of a registered model, for `load_fit`.

    Parameters
    ----------
    path, best
        The file, and what `noe.fit` gave.
    questions
        Their names; or the tasks that were fitted, which give the scales too.
    overwrite
        Whether an existing file may be replaced.
    scales
        The levels of each question. By default two levels are no and yes, and more are numbered.

    >>> import noe_ref as noe, tempfile
    >>> tasks = noe.Tasks.from_counts([[0]], [[5, 3, 2]], "asked", scales=[Scale.rating([1, 2, 3])])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_fit(f"{folder}/fit.json", noe.fit(noe.MarkovModel(1, levels=3), tasks), tasks)
    ...     load_fit(f"{folder}/fit.json").scales[0].labels
    ('1', '2', '3')
    """
    write_files({path: encode(best, questions, scales)}, overwrite)


def encode(
    best: Fit, questions: Sequence[str] | Tasks | None, scales: Sequence[Scale] | None = None
) -> bytes:
    """The bytes of a fit's file."""
    if not isinstance(best, Fit):
        raise TypeError(f"best must be what noe.fit gives, got {type(best).__name__}")
    if isinstance(questions, Tasks):
        return encode(best, questions.questions, scales or questions.scales)
    if questions is None:
        questions = [f"Q{k}" for k in range(best.model.n_questions)]
    model, params = best.model.storable(best.params)
    stored = FORMAT.encode(
        {
            "model": _describe(model),
            "questions": _names(list(questions), best.model),
            "scales": [_plain(scale) for scale in _scales(scales, best.model)],
            "params": params,
            "deviance": best.deviance,
            "converged": bool(best.converged),
        }
    )
    _require_the_same(model, stored, params)
    return stored


def _require_the_same(model: Model, stored: bytes, params: Array) -> None:
    """A model of the user's own must predict as before, when it is built from what was stored."""
    if type(model).__module__.startswith("noe_ref."):
        return
    problem = (
        f"{model} would not load as it is; make it a dataclass of numbers, text, lists, and dicts "
        "whose keys are text"
    )
    n, arguments = model.n_questions, json.loads(stored)["model"]["arguments"]
    orders = [(k, (k + 1) % n)[:n] for k in range(n)]
    try:
        loaded = type(model)(**arguments).distributions(params, orders)
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        raise ValueError(f"{problem} ({error})") from error
    if not np.allclose(loaded, model.distributions(params, orders), rtol=0, atol=1e-12):
        raise ValueError(problem)


def _plain(scale: Scale) -> dict[str, Any]:
    """JSON has no NaN, so a level that is off the scale has the value null."""
    values = scale.values and [None if math.isnan(x) else x for x in scale.values]
    return asdict(scale) | {"values": values}


def _scale(kind: Any, labels: Any, values: Any, merged: Any) -> Scale:
    """The inverse of `_plain`."""
    numbers = values and tuple(math.nan if x is None else float(x) for x in values)
    return Scale(kind, tuple(map(str, labels)), numbers, merged is True)


def _scales(scales: Sequence[Scale] | None, model: Model) -> tuple[Scale, ...]:
    levels = model.question_levels
    if scales is None:
        return tuple(
            Scale.yes_no() if n == 2 else Scale.categories(map(str, range(n))) for n in levels
        )
    scales = as_scales(scales, model.n_questions)
    if any(s.labels and s.n_levels != n for s, n in zip(scales, levels, strict=True)):
        found = tuple(scale.n_levels for scale in scales)
        raise ValueError(f"scales must have the levels of {model}, {levels}; got {found}")
    return scales


def _describe(model: Model) -> dict[str, Any]:
    """The model's class and arguments."""
    name_of(model)  # only a registered model can be loaded again
    return {"class": type(model).__name__, "arguments": model.arguments()}


def load_fit(path: StrPath) -> SavedFit:
    """Read what `save_fit` or `noe-ref fit --save` wrote.

    Parameters
    ----------
    path
        The file, of this release or an earlier one.

    Returns
    -------
    SavedFit

    >>> import noe_ref as noe, tempfile
    >>> poll = noe.load("clinton-gore")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_fit(f"{folder}/fit.json", noe.fit(noe.OrderFreeModel(2), poll), poll.questions)
    ...     load_fit(f"{folder}/fit.json").predict("Gore").round(3).tolist()
    [0.287, 0.713]
    """
    with FORMAT.open(path) as content:
        kind = content["model"]["class"]
        known: dict[str, Any] = {entry.kind.__name__: entry.kind for entry in MODELS.values()}
        if kind not in known:
            raise ValueError(f"its model must be one of {', '.join(known)}; see register_model")
        model = known[kind](**content["model"]["arguments"])
        questions = _names(content["questions"], model)
        params, batch = model.check(content["params"])
        if batch:
            raise ValueError(f"params must have shape {model.shape}, got {params.shape}")
        deviance = None if content["deviance"] is None else float(content["deviance"])
        listed = content["scales"] if content["version"] > 1 else None
        scales = _scales(None if listed is None else [_scale(**x) for x in listed], model)
        return SavedFit(model, params, questions, deviance, content["converged"] is True, scales)


def _names(questions: Any, model: Model) -> tuple[str, ...]:
    is_text = isinstance(questions, list) and all(isinstance(name, str) for name in questions)
    if not is_text or not len(questions) == len(set(questions)) == model.n_questions:
        raise ValueError(f"questions must be {model.n_questions} distinct names")
    return tuple(questions)
