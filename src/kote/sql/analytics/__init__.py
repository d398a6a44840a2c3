"""What spans rows: aggregates, window functions, and the unnesting of lists.

Each SQL aggregate is a recipe over the engine's own, so one definition serves groups, whole
partitions and frames alike.
"""

from kote.sql.analytics.aggregates import aggregate, aggregate_names, is_aggregate, over_no_rows
from kote.sql.analytics.calls import BoundCall, BoundWindow, FrameEnd, Ordering
from kote.sql.analytics.navigation import NAVIGATIONS
from kote.sql.analytics.unnesting import unnest
from kote.sql.analytics.windows import windows

__all__ = [
    "NAVIGATIONS",
    "BoundCall",
    "BoundWindow",
    "FrameEnd",
    "Ordering",
    "aggregate",
    "aggregate_names",
    "is_aggregate",
    "over_no_rows",
    "unnest",
    "windows",
]
