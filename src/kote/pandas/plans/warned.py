"""Giving the warnings that pandas would give, as found by trying a call on a tiny object."""

import inspect
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas

from kote.pandas.plans.fallback import InPandas

Warned = Sequence[tuple[str, type[Warning]]]

_OWN_FOLDERS = (f"{Path(__file__).parents[2]}{os.sep}", f"{Path(pandas.__file__).parent}{os.sep}")
_TESTS_OF_PANDAS = os.path.join(os.path.dirname(pandas.__file__), "tests", "")


def rehearse(action: Callable[[], Any]) -> tuple[Any, Warned]:
    """The result of `action`, and the warnings that it gave. Cache it where that is possible."""
    with warnings.catch_warnings(record=True, action="always") as caught, InPandas():
        # The collector may give these at any moment, about other code's objects.
        warnings.simplefilter("ignore", ResourceWarning)
        result = action()
    return result, [(str(warning.message), warning.category) for warning in caught or ()]


def repeat(warned: Warned) -> None:
    """Give these warnings, and blame the user's line."""
    level, frame = 1, inspect.currentframe() if warned else None
    while frame is not None and _is_library(frame.f_code.co_filename):
        level, frame = level + 1, frame.f_back
    for message, category in warned:
        warnings.warn(message, category, stacklevel=level)


def _is_library(file: str) -> bool:
    return file.startswith(_OWN_FOLDERS) and not file.startswith(_TESTS_OF_PANDAS)
