"""Models: parameters in, the distribution of the answers to any order out."""

from noe_ref.models.ansatz import ReversedModel
from noe_ref.models.circuit_model import CircuitModel
from noe_ref.models.classical import (
    CarelessModel,
    CarryOverModel,
    HiddenMarkovModel,
    LatentClassModel,
    LatentRepetitionModel,
)
from noe_ref.models.quantum import QuantumModel
from noe_ref.models.registry import MODELS, named_model, register_model
from noe_ref.models.small import QubitModel, RotationModel

__all__ = [
    "MODELS",
    "CarelessModel",
    "CarryOverModel",
    "CircuitModel",
    "HiddenMarkovModel",
    "LatentClassModel",
    "LatentRepetitionModel",
    "QuantumModel",
    "QubitModel",
    "ReversedModel",
    "RotationModel",
    "named_model",
    "register_model",
]
