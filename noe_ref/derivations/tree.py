"""The branches of a derivation as a tree of labels, for `plots` to draw."""

from dataclasses import dataclass, field

from noe_ref.core.limits import Limit
from noe_ref.derivations.notation import Notation
from noe_ref.derivations.problem import Problem
from noe_ref.derivations.working import Branch, Working, accumulated

LEVELS = Limit(20, "levels")


@dataclass(frozen=True)
class Node:
    """An outcome or an evolution, and all that can follow it."""

    label: str
    total: str = "1"  # the probability of getting here
    edge: str = ""  # the same, given the node before
    weight: float = 1  # how heavy its line is, from 0 if it cannot occur to 1 if it is certain
    kind: int = 0  # nodes of one kind share a colour
    children: list["Node"] = field(default_factory=list)

    @property
    def n_leaves(self) -> int:
        return sum(child.n_leaves for child in self.children) or 1

    def levels(self) -> list[list["Node"]]:
        """This node, its children, their children and so on."""
        levels = [[self]]
        while children := [child for node in levels[-1] for child in node.children]:
            levels.append(children)
        return levels

    def grow(
        self, label: str, branch: Branch, kind: int, notation: Notation, splits: bool
    ) -> "Node":
        """A new child, for a branch. Only a step that `splits` has a number on its edge."""
        weight = 0.125 if notation.arithmetic.symbols else max(float(branch.probability), 1e-9)
        child = Node(
            label,
            notation.spell(notation.arithmetic.simplified(branch.probability)).text,
            notation.spell(branch.conditional).text if splits else "",
            0 if branch.state is None else weight,
            kind,
        )
        self.children.append(child)
        return child


def tree_of(problem: Problem, working: Working, impossible: bool) -> Node:
    """One order's tree. Nothing follows an outcome that cannot occur, even where that is shown."""
    LEVELS.check(len(working.order), "a tree of this path", "print the steps instead")
    names = [question.name for question in problem.questions]
    root = Node("ρ" if problem.mixed else "ψ")
    parents = [root]
    for q, branches in zip(working.order, accumulated(problem, working), strict=True):
        question, kind = problem.questions[q], names.index(names[q])
        reached = [branch for branch in branches if branch.conditional is not None]
        children = []
        for b, branch in enumerate(reached):
            if branch.state is not None or impossible or problem.path is not None:
                asks = bool(question.labels)
                label = question.outcome(branch.outcomes[-1]) if asks else question.name.text
                parent = parents[b * len(parents) // len(reached)]
                children.append(parent.grow(label, branch, kind, problem.notation, splits=asks))
        parents = [child for child in children if child.weight]
    return root
