"""Which models take part in a comparison, and which rivals are missing from it."""

from collections.abc import Iterable, Mapping
from itertools import chain, count
from typing import TypeAlias

import numpy as np

from noe_ref.data.tasks import CountedTasks
from noe_ref.learning.training import check_tasks
from noe_ref.models.base import Model
from noe_ref.models.classical import HiddenMarkovModel
from noe_ref.models.classical.common import TableModel
from noe_ref.models.registry import MODELS, name_of, named_model

#: Models and names of registered models; or a name of your own for each model.
Models: TypeAlias = Iterable[str | Model] | Mapping[str, Model]


def choose(tasks: CountedTasks, models: Models | None) -> tuple[dict[str, Model], dict[str, str]]:
    """The models by name, and why any of the usual ones is left out."""
    if isinstance(models, Mapping):
        for each in models.values():
            check_tasks(each, tasks, "tasks")
        return dict(models), {}
    if models is not None:
        return _named([models] if isinstance(models, str | Model) else models, tasks), {}
    usual = {name: _usual(name, tasks) for name, x in MODELS.items() if x.by_default(tasks)}
    chosen = {name_of(model): model for model in usual.values() if isinstance(model, Model)}
    return chosen, {name: why for name, why in usual.items() if isinstance(why, str)}


def _named(models: Iterable[str | Model], tasks: CountedTasks) -> dict[str, Model]:
    """Different models that would share a name are numbered."""
    named: dict[str, Model] = {}
    for each in models:
        model = each if isinstance(each, Model) else named_model(each, tasks)
        if model not in named.values():
            is_known = any(entry.kind is type(model) for entry in MODELS.values())
            name = name_of(model) if is_known else type(model).__name__
            twins = sum(other.partition("#")[0] == name for other in named)
            named[f"{name}#{twins + 1}" if twins else name] = model
    return named


def _usual(name: str, tasks: CountedTasks) -> Model | str:
    """A default model, or why it does not suit these tasks."""
    try:
        model = named_model(name, tasks)
        return model.reason_to_skip(tasks) or cannot_give(model, tasks) or model
    except ValueError as error:  # past its size limit, or not for questions like these
        return str(error).partition("; ")[0]  # the rest is advice to whoever builds one


def cannot_give(model: Model, tasks: CountedTasks) -> str:
    """Why the model cannot give these answers at all, as fixed opinions cannot slip; or else ""."""
    model.check_tasks(tasks)
    order, answers, _ = tasks.responses
    if np.isneginf(model.log_probability(model.init(0), tasks.orders[order], answers)).any():
        return "it gives probability 0 to a change of mind that some people made"
    return ""


def absent(tasks: CountedTasks, scored: list[Model], hold_out: str) -> list[str]:
    """The default classical models that were not scored, and might have won.

    Only a joint table is excused, where it is too large or cannot give the answers. The models
    with hidden states then stand in for it.
    """
    kinds = {type(model) for model in scored}
    return [
        name
        for name, (kind, _, _, by_default) in MODELS.items()
        if by_default(tasks) and not kind.is_quantum and kind not in kinds
        if kind.predicts_new_orders or hold_out != "orders"
        if not (issubclass(kind, TableModel) and isinstance(_usual(name, tasks), str))
    ]


def challengers(tasks: CountedTasks, fitted: Mapping[str, Model]) -> dict[str, Model]:
    """The further rivals that a quantum model must beat, once it has beaten the default ones.

    A larger hidden Markov model may predict better than the one that AIC chose. But any of them
    needs many parameters for a plain contrast effect, and an instrument needs few.
    """
    models = list(fitted.values())
    most = max((m.states for m in models if isinstance(m, HiddenMarkovModel)), default=np.inf)
    larger = (f"hidden-markov:{size}" for size in HiddenMarkovModel.sizes_tried if size > most)
    names = ("carry-over:2", "carry-over:3", *larger)
    more: dict[str, Model] = {}
    for name in names:
        if isinstance(model := _usual(name, tasks), Model) and model not in models:
            labels = chain([name], (f"{name}#{k}" for k in count(2)))
            more[next(label for label in labels if label not in fitted)] = model
    return more
