"""Why the engine did not load, if the reason is another release of pyarrow."""

import fnmatch
import importlib.metadata


def require_pinned_release(installed: str) -> None:
    """The pin is in the package's metadata, which was written when the engine was built."""
    for requirement in importlib.metadata.requires("kote") or ():
        name, _, needed = requirement.partition("==")
        if name == "pyarrow" and not fnmatch.fnmatchcase(installed, needed):
            raise ImportError(
                f"kote needs pyarrow {needed.removesuffix('.*')}, but {installed} is installed. "
                f'To fix this, run: pip install "{requirement}"'
            ) from None
