"""What a cell means: yes, no or neither, or a number of people."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from noe_ref.core.autodiff import Array
from noe_ref.survey.reading.sheets import Table
from noe_ref.survey.reading.spelling import MISSING, key, listed, quoted, some, whole_number

NO, YES, BLANK, NEITHER, UNKNOWN = range(5)

_WORDS = {
    NO: "no, n, false, 0, não, nao, non, nein, nee, nej, nei, falsch, faux, falso",
    YES: "yes, y, true, 1, sim, sí, si, sì, oui, ja, wahr, vrai, verdadero, verdadeiro",
    NEITHER: "don't know, don’t know, dont know, dk, not sure, refused, prefer not to say",
}
USUAL = {word: meaning for meaning, words in _WORDS.items() for word in words.split(", ")}
USUAL |= dict.fromkeys(MISSING, BLANK)


def meanings(table: Table, places: Sequence[int], yes: Any, no: Any) -> dict[int, Array]:
    """NO, YES, BLANK or NEITHER for each row of each answer column. Nothing is guessed.

    With both `yes` and `no` given, all else is NEITHER. With one, the other is the only value left.
    """
    found: set[str] = set()
    for _, values, codes in (table.columns[place] for place in places):
        found.update(key(values[k]) for k in np.flatnonzero(np.bincount(codes)))
    given = {m: set(map(key, listed(x))) for m, x in ((YES, yes), (NO, no)) if x is not None}
    named = {word: meaning for meaning, words in given.items() for word in words}
    if len(named) < sum(map(len, given.values())):
        raise ValueError(f"yes and no must differ, got {yes!r} and {no!r}")
    known = {word: m for word, m in USUAL.items() if m > YES or not given} | named
    rest = sorted(found - known.keys())
    for meaning, words in given.items():
        if rest and not words & found:
            raise ValueError(
                f"{table.source}: no answer is {quoted(min(words))}, which was given as "
                f"{'yes' if meaning else 'no'}; the answers include {some(rest)}"
            )
    if len(given) == 1 and len(rest) == 1:
        known[rest[0]] = NO if YES in given else YES
    otherwise = NEITHER if len(given) == 2 else UNKNOWN
    result = {}
    for place in places:
        result[place] = table.columns[place].map(lambda word: known.get(word, otherwise), np.int8)
        table.refuse(
            result[place] == UNKNOWN,
            place,
            "could be yes, no or neither; say which answers are yes and no with yes= and no= "
            "(--yes, --no), and people with any other are left out",
        )
    return result


def people(table: Table, place: int) -> Array:
    """A column of counts. "1,234" and "1.234" are refused: they may be weighted counts."""
    counts = table.columns[place].map(whole_number, np.int64)
    problem = (
        "is not a count of people; expected a whole number such as 0 or 1234, with no thousands "
        "separator (shares and weighted counts are not supported)"
    )
    table.refuse(counts < 0, place, problem)
    return counts
