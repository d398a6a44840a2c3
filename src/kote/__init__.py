"""kote: a query engine in the process. `import kote.pandas as pd` puts it under pandas code."""

from typing import TYPE_CHECKING

# The engine links to Arrow's libraries, which importing pyarrow loads.
import pyarrow  # noqa: F401

from kote.profiling import profile
from kote.settings import options

if TYPE_CHECKING:
    from kote.sql.connection import Connection

__all__ = ["connect", "explain", "options", "profile"]


def connect() -> "Connection":
    from kote.sql.connection import Connection

    return Connection()


def explain(frame: object, *, analyze: bool = False) -> str:
    """The optimised plan of a DataFrame or Series, as text.

    `analyze` runs the plan and adds each operator's rows, time and bytes. The object stays lazy.
    """
    # Importing pandas is slow, and `import kote` alone should not pay for it.
    from kote.pandas.explaining import explain_data

    return explain_data(frame, analyze)
