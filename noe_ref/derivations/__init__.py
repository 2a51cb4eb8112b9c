"""Small cases worked step by step, as on a blackboard.

`problem` checks the input, `working` computes, `narrative` says what to show, `notation` spells
numbers and kets, and `markup` writes the page. The `circuit_` files do the first three for a
circuit. `parsing` and `formulas` read what is typed on the command line.
"""

from noe_ref.derivations.circuit_explanation import CircuitExplanation
from noe_ref.derivations.explanation import Explanation, explain
from noe_ref.derivations.working import Branch

__all__ = ["Branch", "CircuitExplanation", "Explanation", "explain"]
