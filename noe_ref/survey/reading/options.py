"""The options that `read_survey` and `read_long_survey` share. `read_survey` describes them."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias, TypedDict

Names: TypeAlias = str | Sequence[str]
Values: TypeAlias = str | float | Sequence[str | float]
#: One value for all questions, or a mapping from each question's name to its own.
ByQuestion: TypeAlias = Values | Mapping[str, Values] | None


class Options(TypedDict, total=False):
    answers: ByQuestion
    scale: ByQuestion
    cut: float | str | Mapping[str, float | str] | None
    missing: ByQuestion
    weights: str | None
    unweighted: bool
    where: Mapping[str, Values] | None
    exclude: Mapping[str, Values] | None
    keep_orders: Sequence[Names] | None
    complete: bool
    sheet: str | None
    encoding: str | None
