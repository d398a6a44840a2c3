"""What a lazy frame is made of, and how it is computed. Nothing here knows the public classes.

`Rows` is a sequence of rows, and a `Column` gives a value for each. A `LazyIndex` labels them.
`SeriesPlan` and `FramePlan` put the three together; all are immutable to their users.
Work that cannot be exact is a `Decline`, and pandas then does it inside `fallback.InPandas`.
"""

from kote.pandas.plans.column import Column
from kote.pandas.plans.decline import Decline
from kote.pandas.plans.frame import FramePlan, ObjectPlan, SeriesPlan
from kote.pandas.plans.index import KeyIndex, LazyIndex, PositionIndex
from kote.pandas.plans.labels import Labels
from kote.pandas.plans.rows import Rows

__all__ = [
    "Column",
    "Decline",
    "FramePlan",
    "KeyIndex",
    "Labels",
    "LazyIndex",
    "ObjectPlan",
    "PositionIndex",
    "Rows",
    "SeriesPlan",
]
