"""Making `import pandas` give `kote.pandas` in the user's code, and pandas everywhere else.

`sys.modules` is left alone, so pandas itself, installed libraries and pickles find the real module.
Only what an import returns to the user's code is exchanged.
"""

import builtins
import contextlib
import functools
import importlib
import multiprocessing.spawn
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable
from types import FrameType, ModuleType
from typing import Any

import pandas

from kote._engine import FollowedCall

_MAIN_MODULES = ("__main__", "__mp_main__")
# Even when they run from a checkout: kote is built on these.
_NEVER_THE_USERS = ("kote", "numpy", "pandas", "pyarrow")
_INSTALLED = ("site-packages", "dist-packages")

_users_packages: set[str] = set()
_undo = contextlib.ExitStack()


def redirect(substitute: str, packages: Iterable[str] = ()) -> None:
    """Start to give the module of this name. `packages` are the user's even if installed."""
    restore()
    importing = functools.partial(_Import, importlib.import_module(substitute))
    preparing = functools.partial(_preparing_children, substitute)
    _users_packages.update(_MAIN_MODULES, packages)
    _replace(builtins, "__import__", importing)
    _replace(importlib, "import_module", importing)
    _replace(multiprocessing.spawn, "get_preparation_data", preparing)


def restore() -> None:
    _undo.close()
    _users_packages.clear()


def is_users(frame: FrameType | None) -> bool:
    """Whether the frame runs the main program, or a module that is not installed."""
    names = {} if frame is None else frame.f_globals
    package, file = str(names.get("__name__")).partition(".")[0], names.get("__file__")
    if package in _NEVER_THE_USERS:
        return False
    return package in _users_packages or (isinstance(file, str) and not _is_installed(file))


@functools.cache
def _is_installed(file: str) -> bool:
    is_standard = file.startswith(sysconfig.get_path("stdlib") + os.sep)
    return is_standard or any(folder in _INSTALLED for folder in file.split(os.sep))


def _replace(module: ModuleType, name: str, wrap: Callable[[Any], object]) -> None:
    original = getattr(module, name)
    wrapper = wrap(original)
    setattr(module, name, wrapper)

    @_undo.callback
    def put_back() -> None:
        # Another tool may have wrapped this in turn.
        if getattr(module, name) is wrapper:
            setattr(module, name, original)


class _Import(FollowedCall):
    def __init__(self, substitute: ModuleType, original: Callable[..., ModuleType]) -> None:
        super().__init__(original, functools.partial(_exchanged, substitute))
        functools.update_wrapper(self, original)
        self._name = original.__name__

    def __reduce__(self) -> str:
        return self._name


def _exchanged(
    substitute: ModuleType, module: Any, args: tuple[Any, ...], _kwargs: dict[str, Any]
) -> Any:
    if module is pandas:
        return substitute if _users_packages and is_users(sys._getframe().f_back) else module
    takes_from_pandas = len(args) > 3 and args[3] and args[0].startswith("pandas.")
    if takes_from_pandas and _users_packages and is_users(sys._getframe().f_back):
        return _with_names_of(substitute, module, args[3])
    return module


def _with_names_of(substitute: ModuleType, module: ModuleType, names: Iterable[str]) -> ModuleType:
    """For `from pandas.core.frame import DataFrame`, where `pandas.DataFrame` is the same thing."""
    public = vars(pandas)
    exchanged = {
        name: getattr(substitute, name)
        for name in names
        if name in pandas.__all__ and name in public and vars(module).get(name) is public[name]
    }
    if not exchanged:
        return module
    copy = ModuleType(module.__name__)
    vars(copy).update(vars(module), **exchanged)
    return copy


class _Redirection:
    """Calls `redirect` when it is unpickled."""

    def __init__(self, substitute: str) -> None:
        self._substitute = substitute

    def __reduce__(self) -> tuple[Any, ...]:
        return redirect, (self._substitute, sorted(_users_packages))


def _preparing_children(
    substitute: str, original: Callable[[str], dict[str, Any]]
) -> Callable[[str], object]:
    """A spawned process unpickles these data just before it imports the main module again."""

    @functools.wraps(original)
    def get_preparation_data(name: str) -> dict[str, Any]:
        return {**original(name), "kote": _Redirection(substitute)}

    return get_preparation_data
