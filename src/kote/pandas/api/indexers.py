"""For editors and type checkers. At run time, this module is pandas' own."""

from typing import Any

from pandas.api.indexers import *  # noqa: F403


def __getattr__(name: str) -> Any: ...
