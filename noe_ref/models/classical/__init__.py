"""The classical rivals: fixed opinions, hidden states, a Markov chain, and the saturated table.

Probabilities are squares of the parameters, or of their sines. So a best fit that gives some
answers probability 0 or 1 has finite parameters, where logits would run off to infinity.
"""

from noe_ref.models.classical.careless import CarelessModel
from noe_ref.models.classical.carry_over import CarryOverModel
from noe_ref.models.classical.hidden_markov import HiddenMarkovModel
from noe_ref.models.classical.latent import LatentClassModel, LatentRepetitionModel
from noe_ref.models.classical.markov import MarkovModel
from noe_ref.models.classical.opinions import OrderFreeModel, RepetitionModel
from noe_ref.models.classical.saturated import SaturatedModel

__all__ = [
    "CarelessModel",
    "CarryOverModel",
    "HiddenMarkovModel",
    "LatentClassModel",
    "LatentRepetitionModel",
    "MarkovModel",
    "OrderFreeModel",
    "RepetitionModel",
    "SaturatedModel",
]
