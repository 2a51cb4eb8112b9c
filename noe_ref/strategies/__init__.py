"""Hypothesis strategies for states, measurements and models.

Values are valid by construction. They often land on the cases that break simulators (special and
tiny angles, degeneracy, unequal ranks, rescaling, Y terms, repeats, impossible branches), and they
shrink towards basis states, Pauli strings and zero angles.
"""

from noe_ref.strategies.circuits import circuits
from noe_ref.strategies.matrices import (
    commuting_families,
    density_matrices,
    instruments,
    observables,
    states,
    unitaries,
)
from noe_ref.strategies.scalars import angles, orders, parameters, scales

__all__ = [
    "angles",
    "circuits",
    "commuting_families",
    "density_matrices",
    "instruments",
    "observables",
    "orders",
    "parameters",
    "scales",
    "states",
    "unitaries",
]
