"""pandas, with its row work done lazily by kote's engine: `import kote.pandas as pd`."""

import gc as _gc
import sys as _sys
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

# Loading makes tens of thousands of objects that all stay. The collector would search them
# again and again, for a tenth of the time.
_was_collecting = _gc.isenabled()
_gc.disable()
try:
    import pandas as _pandas
    from pandas import *  # noqa: F403

    from kote.pandas import lowerings as _lowerings
    from kote.pandas import sql_tables as _sql_tables  # noqa: F401
    from kote.pandas.face import namespace as _namespace

    if not _TYPE_CHECKING:
        globals().update(_namespace.public_names())
    _lowerings.load()
finally:
    # This moves them to the oldest generation unsearched, but would thaw what the program froze.
    if _gc.get_freeze_count() == 0:
        _gc.freeze()
        _gc.unfreeze()
    if _was_collecting:
        _gc.enable()
_sys.meta_path.insert(0, _namespace.SubmoduleAliases())

__all__ = list(_pandas.__all__)
__version__ = _pandas.__version__


def __getattr__(name: str) -> _Any:
    return getattr(_pandas, name)


def __dir__() -> list[str]:
    return dir(_pandas)


def load_ipython_extension(shell: _Any) -> None:
    """`%load_ext kote.pandas`: from now on, `import pandas` gives this module."""
    from kote.pandas.runner import ipython

    ipython.load(shell, __name__)


def unload_ipython_extension(shell: _Any) -> None:
    from kote.pandas.runner import ipython

    ipython.unload(shell, __name__)
