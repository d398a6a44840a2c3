"""Writing to S3 and other stores: the files are finished on the local disk, and then uploaded."""

import contextlib
import os
import posixpath
import tempfile
from collections.abc import Iterator

from kote.settings import options
from kote.sources.locations import WEB_SCHEMES, Access, scheme_of, store_of
from kote.sources.redaction import shown


@contextlib.contextmanager
def uploading(url: str, access: Access) -> Iterator[str]:
    """Gives a path with the same base name, at which the block makes a file or a tree of them.

    If the block fails, nothing is uploaded.
    """
    if scheme_of(url) in WEB_SCHEMES:
        raise OSError(f"cannot write to {shown(url)}: HTTP is only read")
    store, key = store_of(url, access)
    base_name = posixpath.basename(key.rstrip("/"))
    with tempfile.TemporaryDirectory(prefix="kote-", dir=options.temp_directory) as folder:
        staged = os.path.join(folder, "data" if base_name in ("", ".", "..") else base_name)
        yield staged
        if os.path.isfile(staged) and (not key or key.endswith("/")):
            raise IsADirectoryError(f"cannot write a file to the folder {shown(url)}")
        files = [(staged, key)] if os.path.isfile(staged) else []
        for parent, _, names in os.walk(staged):
            for path in (os.path.join(parent, name) for name in sorted(names)):
                files.append((path, posixpath.join(key, os.path.relpath(path, staged))))
        store.put(files)
