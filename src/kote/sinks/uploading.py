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
def uploading(url: str, access: Access, *, needs_empty_folder: bool = False) -> Iterator[str]:
    """Gives a path with the same base name, at which the block makes a file or a tree of them.

    If the block fails, nothing is uploaded.
    """
    if scheme_of(url) in WEB_SCHEMES:
        raise OSError(f"cannot write to {shown(url)}: HTTP is only read")
    from kote.sources.remote.objects import keep_for_readers

    store, key = store_of(url, access)
    if needs_empty_folder and store.keys(key and key.rstrip("/") + "/", is_deep=True):
        raise FileExistsError(
            f'the folder "{shown(url)}" is not empty; give OVERWRITE_OR_IGNORE to write into it'
        )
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
        keep_for_readers({store.name_of(key) for _, key in files})
        store.put(files)
