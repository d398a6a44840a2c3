"""For editors and type checkers. At run time, this module is pandas' own."""

from typing import Any

from pandas.io.json import *  # noqa: F403


def __getattr__(name: str) -> Any: ...
