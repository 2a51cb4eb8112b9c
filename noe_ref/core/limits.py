"""Size limits. A job past one is refused before anything is allocated."""

import math
from typing import NamedTuple

#: Large jobs run in pieces of about this many numbers, which stay in the processor's cache.
BLOCK = 2**16


class Limit(NamedTuple):
    """The most that one call may hold or compute of something."""

    most: int
    unit: str

    def check(self, size: float, what: str, fix: str) -> None:
        """Raise ValueError if `what` needs more than the limit. `fix` says what to do instead."""
        if size > self.most:
            raise ValueError(
                f"{what} would need {_spell(size)} {self.unit}, "
                f"and the limit is {_spell(self.most)}; {fix}"
            )


def _spell(size: float) -> str:
    if size >= 2**1000:
        return "over 2^1000"
    power = math.log2(size)
    if power.is_integer() and power > 16:
        return f"2^{power:.0f}"
    return f"{size:,.0f}" if size < 1e12 else f"{size:.2e}"


PROBABILITIES = Limit(2**25, "probabilities")
AMPLITUDES = Limit(2**25, "amplitudes in memory")
TRACED = Limit(2**24, "numbers kept for the derivative")
WORK = Limit(2**33, "amplitudes computed")
DIMENSION = Limit(2**12, "dimensions")
ORDERS = Limit(2**22, "orders")
ANSWERS = Limit(2**26, "answers")
PARAMETERS = Limit(2**26, "parameters")
