"""What `query` and `eval` keep private."""

from collections.abc import Callable, Hashable

from pandas.core.computation import expressions as _expressions
from pandas.core.computation.parsing import clean_column_name as _clean_column_name

name_in_expressions: Callable[[Hashable], Hashable] = _clean_column_name
"""The identifier that a label between backticks becomes."""


def default_eval_engine() -> str:
    return "numexpr" if _expressions.USE_NUMEXPR else "python"
