"""What differs between working in floating point and working exactly. This is floating point."""

import math
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.core.outcomes import NEGLIGIBLE
from noe_ref.derivations.markup import Phrase

_NOISE = math.sqrt(NEGLIGIBLE)


class Arithmetic:
    """Floating point. `exact.Exact` is the other kind."""

    #: The names of the symbols in the input.
    symbols: tuple[Phrase, ...] = ()
    #: Whether `normalised` divides by a positive number.
    keeps_phase = True

    def simplified(self, x: Any) -> Any:
        """The same values, in a form that is short to read and cheap to go on with."""
        return x

    def real(self, x: Array) -> Array:
        """The real parts, simplified."""
        return x.real

    def clean(self, x: Any, scale: Any = 1) -> Any:
        """`x` to be read: rounding error from numbers as large as `scale` becomes 0."""
        least = _NOISE * scale
        real, imag = (np.where(abs(part) > least, part, 0.0) for part in (np.real(x), np.imag(x)))
        return (real + 1j * imag if imag.any() else real)[()]

    def clean_squares(self, x: Any, probability: Any) -> Any:
        """`clean` for products of amplitudes, which err in proportion to the amplitudes."""
        return self.clean(x, np.sqrt(np.maximum(probability, NEGLIGIBLE)))

    def normalised(self, ket: Array, probability: Any, operator: Array) -> Array:
        """The unit vector along a ket of squared norm `probability`, which `operator` left."""
        return self.clean(ket / np.sqrt(probability))

    def spell(self, x: Any, digits: int = 4) -> Phrase:
        """One number."""
        # Rounding twice keeps the last bits from deciding a tie, as between 0.1562 and 0.1563.
        parts = (float(f"{part + 0.0:.{digits + 8}g}") for part in (np.real(x), np.imag(x)))
        real, imag = (f"{part:.{digits}g}" for part in parts)
        imag = {"1": "i", "-1": "-i"}.get(imag, f"{imag}i")
        terms = [term for term in (real, imag) if term not in ("0", "0i")] or ["0"]
        latex = [_with_power_of_ten(term) for term in terms]
        text, formula = ("+".join(form).replace("+-", "-") for form in (terms, latex))
        return Phrase(text, f"${formula}$")


def _with_power_of_ten(term: str) -> str:
    mantissa, _, power = term.removesuffix("i").partition("e")
    return rf"{mantissa} \times 10^{{{int(power)}}}" + "i" * term.endswith("i") if power else term
