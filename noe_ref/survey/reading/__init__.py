"""From an export to `Tasks`.

`files` gives rows, `sheets` the columns that were asked for, `layouts` each row's order, and
`respondents` the people who count. `read` joins them.
"""

from noe_ref.survey.reading.read import Survey, read_survey

__all__ = ["Survey", "read_survey"]
