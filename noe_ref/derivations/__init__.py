"""Small cases worked step by step, through the core's own branching routine.

`case` checks the input, `working` computes, `narrative` says what to show, and `markup` writes it.
"""

from noe_ref.derivations.explanation import Explanation, explain
from noe_ref.derivations.working import Branch

__all__ = ["Branch", "Explanation", "explain"]
