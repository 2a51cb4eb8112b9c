"""How much error a declared precision allows."""

import numpy as np

from noe_ref.core.autodiff import Array

#: A probability p, after n operations, may be off by a √p + b (n + 8). The first term is an error
#: in an amplitude. The second is what a sum that cancels, such as Tr(Pρ), leaves behind.
PRECISIONS = {"single": (1e-5, 2.0**-23), "double": (1e-11, 2.0**-52), "amplitudes": (1e-12, 1e-26)}


def tolerance(precision: str | float, p: Array | float, length: int) -> Array:
    """How far each probability may be off, after `length` operations."""
    if isinstance(precision, str):
        a, b = PRECISIONS[precision]
        return a * np.sqrt(np.abs(p)) + b * (length + 8)
    return precision + tolerance("double", p, length)


def loose_tolerance(precision: str | float, length: int) -> float:
    """How far an entry of a state or a Jacobian may be off. Finite differences pass."""
    return max(10 * float(tolerance(precision, 1.0, length)), 1e-7)
