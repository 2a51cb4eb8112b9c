"""From the tidy form, with a row for each answer, to a row for each respondent."""

import numpy as np
from numpy.typing import ArrayLike

from noe_ref.core import checks, limits
from noe_ref.core.autodiff import Array
from noe_ref.data.padding import NOT_ASKED, UNANSWERED, rectangular, unmasked


class TidyRows:
    """Rows of answers, sorted by respondent and then by position.

    >>> rows = TidyRows(respondent=[7, 3, 7], position=[20, 10, 10])
    >>> rows.orders([0, 1, 1], n_questions=2).tolist()
    [[1, -1], [1, 0]]
    """

    def __init__(self, respondent: ArrayLike, position: ArrayLike) -> None:
        who = np.asarray(unmasked(respondent, "respondent"))
        if who.ndim != 1 or not who.size:
            raise ValueError(f"respondent must have an entry for each answer, got {who.shape}")
        if who.dtype.kind == "f":
            checks.reals(who, "respondent")
        self._n_rows = len(who)
        when = self._flat(position, "position")
        if when.dtype.kind not in "iu":
            when = checks.reals(when, "position")
        self._ranking = np.lexsort((when, who))
        who, when = who[self._ranking], when[self._ranking]
        self._continues = who[1:] == who[:-1]
        tied = self._continues & (when[1:] == when[:-1])
        if tied.any():
            raise ValueError(
                f"position must differ among a respondent's rows, but {who[tied.argmax()]} has "
                f"{when[tied.argmax()]} twice; remove the duplicate, or tell the people apart"
            )
        self._first = np.flatnonzero(np.append(True, ~self._continues))
        self._ids, lengths = who[self._first], np.diff(self._first, append=len(who))
        what = f"{len(lengths):,} respondents with up to {lengths.max():,} answers"
        fix = "check that respondent tells the people apart"
        limits.ANSWERS.check(len(lengths) * int(lengths.max()), what, fix)
        self._asked = np.arange(lengths.max()) < lengths[:, None]

    def orders(self, question: ArrayLike, n_questions: int) -> Array:
        """Each respondent's questions, padded."""
        asked = checks.integers(self._flat(question, "question"), "question", n_questions)
        return self.spread(asked, NOT_ASKED)

    def answers(self, answer: ArrayLike) -> Array:
        """Each respondent's answers, padded. A gap or a negative one becomes `UNANSWERED`."""
        given = self._flat(rectangular(answer, UNANSWERED, "answer"), "answer")
        if given.dtype.kind not in "biuf":
            raise TypeError(
                f"answer must hold the numbers of levels, got {given.dtype}; "
                "pandas.Categorical(column, labels).codes gives them"
            )
        answers = self.spread(given.astype(np.promote_types(given.dtype, np.int8)), UNANSWERED)
        answers[answers < 0] = UNANSWERED
        return answers

    def spread(self, column: ArrayLike, fill: int) -> Array:
        """A column as a row for each respondent, padded with `fill`."""
        values = np.asarray(column)
        table = np.full(self._asked.shape, fill, values.dtype)
        table[self._asked] = values[self._ranking]
        return table

    def shared(self, column: ArrayLike | None, name: str) -> Array | None:
        """For each respondent, the number that all their rows hold."""
        if column is None:
            return None
        values = checks.reals(self._flat(column, name), name)[self._ranking]
        changes = self._continues & (values[1:] != values[:-1])
        if changes.any():
            row = changes.argmax()
            who = self._ids[np.searchsorted(self._first, row, side="right") - 1]
            raise ValueError(
                f"{name} must be the same in all of a respondent's rows, but {who} has "
                f"{values[row]:g} and {values[row + 1]:g}"
            )
        return values[self._first]

    def _flat(self, column: ArrayLike, name: str) -> Array:
        array = np.asarray(unmasked(column, name))
        if array.shape != (self._n_rows,):
            raise ValueError(
                f"{name} must have {self._n_rows} entries, as respondent has; got {array.shape}"
            )
        return array
