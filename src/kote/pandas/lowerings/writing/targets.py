"""What a call writes to."""

import os
from typing import Any

import pandas

from kote.pandas import internals
from kote.pandas.face.fallback import InPandas
from kote.sinks.replacement import replacing


def local_path(target: Any) -> str | None:
    """The path on this machine that `target` names, unless it is a buffer, a URL or neither."""
    if not isinstance(target, str | os.PathLike) or hasattr(target, "write"):
        return None
    path = os.fspath(target)
    if not isinstance(path, str) or not path or "://" in path or path.startswith("file:"):
        return None
    return os.path.expanduser(path)


def write_in_pandas(
    obj: Any, method: str, reason: str, path: str, mode: str, keywords: dict[str, Any]
) -> None:
    """Fall back, but so that a failure still leaves the file as it was."""
    cls = pandas.DataFrame if obj.ndim == 2 else pandas.Series
    block = InPandas(f"{cls.__name__}.{method}", reason, internals.row_count(obj))
    with replacing(path, mode) as staged, block:
        getattr(cls, method)(obj, staged, **keywords)
