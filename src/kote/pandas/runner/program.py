"""Starting a script or a module as the `python` command does."""

import builtins
import contextlib
import os
import pkgutil
import runpy
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import SourceFileLoader
from types import ModuleType, TracebackType
from typing import Any

# What `python -m` itself calls. `runpy.run_module` would put the old `__main__` back too early,
# while threads and exit handlers may still need the new one.
_run_as_main: Callable[[str, bool], object] = vars(runpy)["_run_module_as_main"]


def run_module(name: str, arguments: Sequence[str]) -> None:
    sys.argv[:] = ["-m", *arguments]
    _new_main()
    with _OwnFramesHidden():
        _run_as_main(name, True)


def run_script(script: str, arguments: Sequence[str]) -> None:
    """`script` may also be a folder or a zip file that holds a `__main__.py`."""
    sys.argv[:] = [script, *arguments]
    path = os.path.join(os.getcwd(), script)
    if not sys.flags.safe_path:
        del sys.path[0]
    names = _new_main()
    with _OwnFramesHidden():
        if pkgutil.get_importer(path) is not None:
            sys.path.insert(0, path)
            _run_as_main("__main__", False)
            return
        source = _read(path)
        if not sys.flags.safe_path:
            sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
        names.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
        exec(compile(source, path, "exec", dont_inherit=True), names)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        cause = f"[Errno {error.errno}] {error.strerror}"
        print(f"{sys.orig_argv[0]}: can't open file {path!r}: {cause}", file=sys.stderr)
        raise SystemExit(2) from None


def _new_main() -> dict[str, Any]:
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__builtins__=builtins, __annotations__={})
    return vars(module)


class _OwnFramesHidden(contextlib.AbstractContextManager[None]):
    """An error goes on to end the process as usual, but is shown from the program's first frame."""

    def __enter__(self) -> None:
        pass

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if traceback is None or isinstance(error, SystemExit):
            return
        hook, programs = sys.excepthook, traceback.tb_next

        def show(kind: type[BaseException], error: BaseException, _: object) -> None:
            sys.excepthook = hook
            hook(kind, error.with_traceback(programs), programs)

        sys.excepthook = show
