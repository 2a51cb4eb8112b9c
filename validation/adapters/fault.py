"""A listed fault, and whether it explains a finding."""

import re
from dataclasses import dataclass

from noe_ref import Circuit
from noe_ref.conformance.cases.text_case import TextCase


@dataclass(frozen=True)
class Fault:
    """`where` is a pattern for the adapter's name, and `what` one for the text of the finding.

    The short pass leaves out the constructed cases, and a check stops at its first failure. A
    fault that it would miss for either reason has a `case`, which is judged in that `aspect`.
    """

    number: int
    where: str
    what: str
    case: Circuit | TextCase | None = None
    aspect: str = "distribution"

    def concerns(self, adapter):
        return bool(re.search(self.where, adapter))

    def explains(self, adapter, finding):
        return self.concerns(adapter) and bool(re.search(self.what, finding, re.DOTALL))
