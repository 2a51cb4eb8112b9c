"""From an export to `Tasks`, one way: file, DataFrame, tidy answers, `Tasks`.

`read` chooses the layout, and `stages` takes it through the rest in turn:

1. `files` and `sheets` find the header, and give the columns in use as a DataFrame.
2. `rows` drops the rows that stand for nobody, and those that the user filters out.
3. `layouts` or `long_layout` gives the *tidy form*, with a row for each question put to somebody.
4. `coding` says what each answer means.
5. `people` says who counts, and keeps an account of everyone else.
"""

from noe_ref.survey.reading.read import read_long_survey, read_survey

__all__ = ["read_long_survey", "read_survey"]
