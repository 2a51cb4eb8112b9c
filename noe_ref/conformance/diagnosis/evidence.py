"""A shrunk failure, and the experiments that a diagnosis may make."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from noe_ref.circuits.features import GATES
from noe_ref.conformance.calling import Failure
from noe_ref.conformance.cases.base import BaseCase, Prediction
from noe_ref.conformance.cases.circuit_faults import lost
from noe_ref.conformance.cases.paper import PaperCase
from noe_ref.conformance.precision import loose_tolerance
from noe_ref.conformance.trial import Trial
from noe_ref.core.autodiff import Array

Diagnosis = tuple[str, str]  # the fault's name, and a sentence about it


class Evidence(NamedTuple):
    """A shrunk failure, and the means to ask the backend more."""

    trial: Trial
    case: BaseCase
    failure: Failure
    witnesses: Sequence[BaseCase]  # fixed cases
    generic: Sequence[BaseCase]  # those of them that are special in no way
    #: Gives random cases of little but the operations of a case, which other faults leave alone.
    like: Callable[[BaseCase], Sequence[BaseCase]] = lambda _: ()

    def results(self, cases: Sequence[BaseCase]) -> list[tuple[BaseCase, Array]]:
        """The cases to which the backend gives a well-formed answer, with that answer."""
        found = []
        for case in cases:
            try:
                self.trial.judge(case)
                found.append((case, self.trial.result(case)))
            except (Failure, NotImplementedError):
                continue
        return found

    def related(self) -> list[BaseCase]:
        """The case, the fixed ones, and random ones like it."""
        return [self.case, *self.witnesses, *self.like(self.case)]

    def fits(self, fault: Prediction, case: BaseCase) -> bool | None:
        """Whether the fault gives the backend's answer. None if either of them has none."""
        for _, got in self.results([case]):
            try:
                predicted = fault(case)
            except ValueError:  # a loop would never end, or postselection leave nothing
                return None
            if predicted is not None and predicted.shape == got.shape and predicted.any():
                return self.trial.mismatch(case, predicted, got) is None
        return None

    def misfits(self, fault: Prediction, cases: Sequence[BaseCase]) -> Iterator[BaseCase]:
        """The cases whose answers the fault does not give."""
        return (case for case in cases if self.fits(fault, case) is False)

    def recurs(self, fault: Prediction) -> bool:
        """Whether the fault also gives the wrong answer to another case."""
        others = (case for case in self.related() if case.code != self.case.code)
        return any(self.trial.fails(case) and self.fits(fault, case) for case in others)

    def loses_a_gate(self) -> bool:
        """Whether leaving out one kind of gate would give each related answer."""
        names = self.case.features.intersection(GATES)
        return not all(any(self.misfits(lost(name), self.related())) for name in names)

    def right_on(self, cases: Sequence[BaseCase]) -> bool:
        """Whether it answers some of the cases, and none of them wrongly."""
        answered = self.results(cases)
        return bool(answered) and all(self.trial.passes(case) for case, _ in answered)

    def gates_are_right(self) -> bool:
        """A wrong gate can pass for a fault of measuring, so try each before one plain reading."""
        alone = [w.alone(k) for w in self.witnesses for k in range(len(w.sizes))]
        return self.right_on([c for c in alone if c and "measure_pauli" not in c.features])

    def first_answer_is_right(self) -> bool:
        case, got = self.case, self.trial.result(self.case)
        first = case.alone(0)
        if first is None or len(case.sizes) < 2:
            return False
        margin = got.reshape(case.sizes[0], -1).sum(axis=1)
        return self.trial.mismatch(first, first.distribution, margin) is None

    def may_be_other_observables(self) -> bool:
        """Whether a backend of the paper's model collapses rightly, for all that can be seen.

        It always starts from |0...0>, where a wrong observable can give the right first answer.
        But whatever the observables, the Lüders rule repeats answers and keeps the QQ equality.
        """
        if not isinstance(self.case, PaperCase):
            return False
        shots, precision = self.trial.shots, self.trial.backend.precision
        allowed = 5 / np.sqrt(shots) if shots else loose_tolerance(precision, self.case.length)
        for params in (w.params for w in self.generic if isinstance(w, PaperCase)):
            answered = self.results([PaperCase(params, o) for o in ((0, 0), (0, 1), (1, 0))])
            if len(answered) == 3:
                repeat, forward, backward = (got[1:3].sum() / (shots or 1) for _, got in answered)
                if max(repeat, abs(forward - backward)) > allowed:
                    return False
        return True
