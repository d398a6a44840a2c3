"""What spans rows: aggregates, window functions, and the unnesting of lists."""

from kote.sql.analytics.aggregates import aggregate, is_aggregate, over_no_rows
from kote.sql.analytics.calls import BoundCall, BoundWindow, FrameEnd, Ordering

__all__ = [
    "BoundCall",
    "BoundWindow",
    "FrameEnd",
    "Ordering",
    "aggregate",
    "is_aggregate",
    "over_no_rows",
]
