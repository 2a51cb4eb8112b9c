"""A code for a break-off shows by where it stands, whatever it is called."""

from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.survey.reading.sheets import Table
from noe_ref.survey.reading.spelling import number, spellings


def final_cells(tidy: Any, answered: Array, table: Table) -> set[str]:
    """The answers after which nobody gave a different one, and that nobody gave as their only one.

    A question that always comes last, after others, cannot show this and is passed over.
    """
    if table.count is not None:  # a table may list cells that nobody is in
        rows = table.frame.index[table.including([table.count]).map(table.count, number, float) > 0]
        answered = answered & tidy.row.isin(rows).to_numpy()
    cells, is_only = tidy.answer.cat.categories, ~tidy.respondent.duplicated(keep=False)
    who, moved_on = tidy.respondent.to_numpy()[answered], is_only.to_numpy()[answered]
    question, cell = (tidy[x].cat.codes.to_numpy()[answered] for x in ("question", "answer"))
    code = np.unique([spellings(x)[0] for x in cells], return_inverse=True)[1][cell]
    moved_on[:-1] |= (who[1:] == who[:-1]) & (code[1:] != code[:-1])
    return set(cells[np.setdiff1d(cell[np.isin(question, question[moved_on])], cell[moved_on])])
