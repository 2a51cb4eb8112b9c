"""The models by name: for `--models`, `compare`, the studies and saved fits."""

import re
from collections.abc import Callable
from typing import NamedTuple

from noe_ref.data.padding import asks_twice
from noe_ref.data.tasks import Tasks
from noe_ref.models.ansatz import LayeredModel, ReversedModel
from noe_ref.models.base import Model
from noe_ref.models.circuit_model import CircuitModel
from noe_ref.models.classical import (
    CarelessModel,
    CarryOverModel,
    HiddenMarkovModel,
    LatentClassModel,
    LatentRepetitionModel,
    MarkovModel,
    OrderFreeModel,
    RepetitionModel,
    SaturatedModel,
)
from noe_ref.models.commuting import CommutingModel
from noe_ref.models.general import InstrumentModel, ProjectiveModel
from noe_ref.models.paper import PaperModel
from noe_ref.models.small import QubitModel, RotationModel


class Entry(NamedTuple):
    """A registered model."""

    kind: type[Model]
    definition: str  # one sentence for a report, in which {dim} stands for that one of `numbers`
    numbers: tuple[str, ...] = ()  # the arguments that may follow its name, as in projective:8
    by_default: Callable[[Tasks], bool] = lambda tasks: True  # whether it is compared unasked


def _never(tasks: Tasks) -> bool:
    return False


MODELS: dict[str, Entry] = {
    "order-free": Entry(
        OrderFreeModel, "Everyone holds a fixed opinion on each question, and reports it."
    ),
    "repetition": Entry(
        RepetitionModel,
        "Opinions are fixed, but with probability r an answer repeats the one before it.",
    ),
    "careless": Entry(
        CarelessModel,
        "Opinions are fixed, but an answer repeats the one before it with probability r, and is "
        "otherwise random with probability e.",
        by_default=lambda tasks: asks_twice(tasks.orders),
    ),
    "latent": Entry(
        LatentClassModel,
        "People fall into classes (here {classes}), and within a class each answer is "
        "independent of the others and of the order.",
        ("classes",),
    ),
    "latent-repetition": Entry(
        LatentRepetitionModel,
        "People fall into classes (here {classes}), each with its own chances of each answer, and "
        "with probability r an answer repeats the one before it.",
        ("classes",),
    ),
    "carry-over": Entry(
        CarryOverModel,
        "People fall into classes (here {classes}), and each answer makes the same answer to the "
        "next question more likely, or less.",
        ("classes",),
        _never,
    ),
    "markov": Entry(
        MarkovModel, "An answer depends on its question, and on the previous question and answer."
    ),
    "hidden-markov": Entry(
        HiddenMarkovModel,
        "A respondent is in one of {states} states of mind, which sets the chances of each answer, "
        "and which each question and answer may change.",
        ("states",),
    ),
    "saturated": Entry(
        SaturatedModel, "Each order has a free table of its own, so that any answers fit."
    ),
    "qubit": Entry(
        QubitModel,
        "Each question is a projective measurement of one real qubit, set by a single angle.",
        by_default=lambda tasks: set(tasks.levels) == {2},
    ),
    "rotation": Entry(
        RotationModel,
        "A real state in four dimensions holds the opinions on two questions, and one angle turns "
        "the second question away from commuting with the first.",
        by_default=lambda tasks: tasks.levels == (2, 2),
    ),
    "paper": Entry(
        PaperModel,
        "Each question measures one qubit after a circuit of its own, as in Gili, Alonso and "
        "Schuld (2024).",
    ),
    "projective": Entry(
        ProjectiveModel,
        "Each question is a projective measurement in {dim} dimensions, which its answers share "
        "as evenly as they can.",
        ("dim",),
    ),
    "instrument": Entry(
        InstrumentModel,
        "Each answer applies a free Kraus operator to a quantum state in {dim} dimensions, "
        "which may break the QQ equality.",
        ("dim",),
    ),
    "layered": Entry(
        LayeredModel,
        "Each question measures one qubit after several layers of the paper's circuit.",
        ("n_qubits", "layers"),
        _never,
    ),
    "reversed": Entry(
        ReversedModel,
        "Each question measures one qubit with the paper's gates the other way round, V†ZV.",
        ("n_qubits", "layers"),
        _never,
    ),
    "circuit": Entry(
        CircuitModel,
        "Each question runs the user's own circuit, which measures once.",
        by_default=_never,
    ),
    "commuting": Entry(
        CommutingModel,
        "The questions are quantum measurements that commute, so that order has no effect.",
        by_default=_never,
    ),
}


def register_model(name: str, kind: type[Model], numbers: tuple[str, ...] = ()) -> None:
    """Give a model of your own a name for `compare`, and let its fits be saved and loaded.

    Parameters
    ----------
    name
        Lower-case letters, digits and hyphens.
    kind
        The class. `kind.for_tasks` builds it, and `kind(**model.arguments())` rebuilds it.
        The first line of its docstring defines it in reports.
    numbers
        The names of its whole-number arguments after `n_questions`, which may follow `name`.

    >>> class Mine(MarkovModel): ...
    >>> register_model("mine", Mine)
    >>> MODELS.pop("mine").kind.__name__
    'Mine'
    """
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        raise TypeError(f"kind must be a subclass of Model, got {kind!r}")
    if not re.fullmatch(r"[a-z0-9-]+", name):
        raise ValueError(f"name must be lower-case letters, digits and hyphens, got {name!r}")
    for other, (known, *_) in MODELS.items():
        # A class that is defined again, as in a notebook, replaces its earlier self.
        is_again = (other, known.__module__) == (name, kind.__module__)
        if (other == name or known.__name__ == kind.__name__) and not is_again:
            raise ValueError(f"{other!r} already names {known.__name__}; choose other names")
    MODELS[name] = Entry(kind, _summary(kind), tuple(numbers), _never)


def named_model(name: str, tasks: Tasks) -> Model:
    """The registered model of this name, with the questions and levels of `tasks`.

    Parameters
    ----------
    name
        A key of `MODELS`, with any numbers after colons: "markov", "projective:8", "layered:2:4".
    tasks
        They also set any number that the name leaves out.

    Returns
    -------
    Model

    >>> import noe_ref as noe
    >>> named_model("projective:8", noe.load("clinton-gore"))
    ProjectiveModel(n_questions=2, dim=8)
    """
    key, *numbers = str(name).split(":")
    is_known = key in MODELS and len(numbers) in (0, len(MODELS[key].numbers))
    if not is_known or not all(n.isdecimal() and int(n) for n in numbers):
        raise ValueError(f"models must be among {spell_names()}; got {name!r}")
    return MODELS[key].kind.for_tasks(tasks, *map(int, numbers))


def spell_names() -> str:
    """The names that are known, for messages."""
    return ", ".join(
        name + f"[:{':'.join(entry.numbers).upper()}]" * bool(entry.numbers)
        for name, entry in MODELS.items()
        if entry.kind is not CircuitModel  # which no name can build
    )


def name_of(model: Model) -> str:
    """A registered model's name, with its numbers: the inverse of `named_model`."""
    for name, entry in MODELS.items():
        if entry.kind is type(model):
            return ":".join([name, *(str(getattr(model, n)) for n in entry.numbers)])
    raise TypeError(
        f"{type(model).__name__} is none of the package's own models, and has no name; "
        "give it one with register_model"
    )


def definition_of(model: Model) -> str:
    """One sentence on where the model's answers come from."""
    for kind, definition, numbers, _ in MODELS.values():
        if kind is type(model):
            for name in numbers:
                definition = definition.replace(f"{{{name}}}", str(getattr(model, name)))
            return definition
    return _summary(type(model))


def _summary(kind: type[Model]) -> str:
    return (kind.__doc__ or "A model of your own.").strip().partition("\n")[0]
