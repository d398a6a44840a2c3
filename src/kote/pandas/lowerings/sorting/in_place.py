"""The warning that pandas, from 3.1 on, gives for the `inplace` keyword of `sort_values`."""

import functools
import inspect
import os
import warnings

import pandas

import kote

_OWN_FOLDERS = tuple(os.path.dirname(str(module.__file__)) + os.sep for module in (kote, pandas))
_TESTS_OF_PANDAS = os.path.join(os.path.dirname(pandas.__file__), "tests", "")


def warn_of_inplace(ndim: int) -> None:
    """Give pandas' own warning, if it has one, and blame the user's line."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and _is_library(frame.f_code.co_filename):
        level, frame = level + 1, frame.f_back
    for message, category in _warnings_of_pandas(ndim):
        warnings.warn(message, category, stacklevel=level)


def _is_library(file: str) -> bool:
    return file.startswith(_OWN_FOLDERS) and not file.startswith(_TESTS_OF_PANDAS)


@functools.cache
def _warnings_of_pandas(ndim: int) -> list[tuple[str, type[Warning]]]:
    with warnings.catch_warnings(record=True, action="always") as caught:
        if ndim == 1:
            pandas.Series([0]).sort_values(inplace=False)
        else:
            pandas.DataFrame([0]).sort_values(0, inplace=False)
    return [(str(warning.message), warning.category) for warning in caught or ()]
