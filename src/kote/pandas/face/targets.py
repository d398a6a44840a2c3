"""What a call writes to. A local file is protected whether the engine or pandas does the work."""

import functools
import inspect
import os
from collections.abc import Callable
from typing import Any

from kote.pandas import internals
from kote.pandas.internals import part_of_pandas
from kote.sinks.replacement import replacing
from kote.sinks.uploading import uploading
from kote.sources.locations import S3_SCHEMES, WEB_SCHEMES, Access, scheme_of

# With these the path is a folder, is not on this machine, or is changed as only the writer knows.
_OTHER_TARGETS = ("partition_cols", "partition_on", "filesystem", "storage_options", "append")


def local_path(target: Any) -> str | None:
    """The path on this machine that `target` names, unless it is a buffer, a URL or neither."""
    if not isinstance(target, str | os.PathLike) or hasattr(target, "write"):
        return None
    path = os.fspath(target)
    if not isinstance(path, str) or not path or "://" in path or path.startswith("file:"):
        return None
    return os.path.expanduser(path)


def protecting_file(inner: Callable[..., Any]) -> Callable[..., Any]:
    """For a method whose first argument is the file that it writes."""
    keyword = list(inspect.signature(inner).parameters)[1]

    @functools.wraps(inner)
    @part_of_pandas
    def method(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        target = args[0] if args else kwargs.get(keyword)
        path, mode = local_path(target), kwargs.get("mode", "w")
        if isinstance(target, str) and _is_upload(target, mode, inner, kwargs):
            kwargs.pop(keyword, None)
            with uploading(
                target, Access(dict(kwargs.pop("storage_options", None) or {}))
            ) as local:
                return inner(self, local, *args[1:], **kwargs)
        is_plain = type(mode) is str and not any(kwargs.get(name) for name in _OTHER_TARGETS)
        if path is None or not is_plain or not mode.startswith(("w", "a", "x")):
            return inner(self, *args, **kwargs)
        if not args:
            del kwargs[keyword]
        rewrites_end = "a" in mode and _is_archive(path, kwargs.get("compression", "infer"))
        with replacing(path, mode, rewrites_end=rewrites_end) as staged:
            return inner(self, target if staged is path else staged, *args[1:], **kwargs)

    return method


def _is_upload(target: str, mode: object, method: Any, keywords: dict[str, Any]) -> bool:
    """pandas writes to other stores through fsspec, and to S3 if what is there matters.

    To a web address pandas would send a GET and drop the output. `uploading` refuses that.
    """
    if scheme_of(target) not in S3_SCHEMES:
        return scheme_of(target) in WEB_SCHEMES and keywords.get("filesystem") is None
    if keywords.get("existing_data_behavior") not in (None, "overwrite_or_ignore"):
        return False
    if keywords.get("append") or keywords.get("file_visitor"):
        return False
    takes_urls = "storage_options" in inspect.signature(method).parameters
    takes_urls |= method.__name__ in ("to_feather", "to_orc")
    return takes_urls and str(mode).startswith("w") and keywords.get("filesystem") is None


def _is_archive(path: str, compression: object) -> bool:
    return internals.compression_method(path, compression) in ("zip", "tar")
