"""The exact reference for sequential quantum measurement and question-order effects.

>>> import noe_ref as noe
>>> noe.distribution([noe.pauli("Z"), noe.pauli("X")]).tolist()
[0.5, 0.5, 0.0, 0.0]
"""

from noe_ref.core.circuits.circuit import Circuit
from noe_ref.core.commutators import noncommutativity
from noe_ref.core.gates import kron, pauli, rotation
from noe_ref.core.measurement import Measurement
from noe_ref.core.orders import all_orders, random_orders
from noe_ref.core.outcomes import (
    ImpossibleOutcomeError,
    all_answers,
    as_asked,
    by_question,
    conditional,
    marginal,
)
from noe_ref.core.sequences import branches, collapse, distribution, sample
from noe_ref.data.artificial import d1, d2, order_effect
from noe_ref.data.published import PUBLISHED, load
from noe_ref.data.tasks import Tasks
from noe_ref.learning.fitting import Fit, fit
from noe_ref.learning.losses import lms, mmd, nll
from noe_ref.learning.training import Run, train
from noe_ref.models.ansatz import LayeredModel
from noe_ref.models.base import Model
from noe_ref.models.classical import MarkovModel, OrderFreeModel, RepetitionModel, SaturatedModel
from noe_ref.models.general import InstrumentModel, ProjectiveModel
from noe_ref.models.paper import PaperModel

__version__ = "0.1.0"

__all__ = [
    "PUBLISHED",
    "Circuit",
    "Fit",
    "ImpossibleOutcomeError",
    "InstrumentModel",
    "LayeredModel",
    "MarkovModel",
    "Measurement",
    "Model",
    "OrderFreeModel",
    "PaperModel",
    "ProjectiveModel",
    "RepetitionModel",
    "Run",
    "SaturatedModel",
    "Tasks",
    "all_answers",
    "all_orders",
    "as_asked",
    "branches",
    "by_question",
    "collapse",
    "conditional",
    "d1",
    "d2",
    "distribution",
    "fit",
    "kron",
    "lms",
    "load",
    "marginal",
    "mmd",
    "nll",
    "noncommutativity",
    "order_effect",
    "pauli",
    "random_orders",
    "rotation",
    "sample",
    "train",
]
