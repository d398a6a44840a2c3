"""pandas' functions and submodules, under `kote.pandas`."""

import importlib
import importlib.abc
import importlib.util
import inspect
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import pandas

from kote.pandas.face import companions, hand_outs, inherited, locating, shortcuts
from kote.pandas.face.classes import DataFrame, Series
from kote.pandas.face.dispatch import adopter_finders, wrap_function

_PREFIX = "kote.pandas."

adopter_finders.append(companions.find_adopter)


def public_names() -> dict[str, Any]:
    """The names whose objects differ from pandas' own."""
    names = {"DataFrame": DataFrame, "Series": Series}
    for name in pandas.__all__:
        original = vars(pandas).get(name)
        if inspect.isfunction(original) and name not in inherited.UNTOUCHED_FUNCTIONS:
            names[name] = wrap_function(
                name, original, name not in inherited.FUNCTIONS_WITHOUT_ROW_WORK
            )
            if name in ("isna", "isnull", "notna", "notnull"):
                names[name] = shortcuts.direct_for_scalars(names[name], original)
            if name == "array":
                names[name] = hand_outs.guarded_constructor(names[name])
            if name in locating.READERS:
                concat = wrap_function("concat", pandas.concat, row_work=True)
                names[name] = locating.reading_anywhere(name, names[name], concat)
            # Pickle finds a function by its module and name.
            names[name].__module__, names[name].__qualname__ = "kote.pandas", name
    return names


class SubmoduleAliases(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Makes `kote.pandas.x.y` the very module `pandas.x.y`, and not a second copy of it."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not fullname.startswith(_PREFIX) or fullname == f"{_PREFIX}__main__":
            return None
        real = fullname.removeprefix("kote.")
        first = ".".join(real.split(".")[:2])
        if importlib.util.find_spec(first) is None or importlib.util.find_spec(real) is None:
            return None
        return ModuleSpec(fullname, self)

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        sys.modules[name] = importlib.import_module(name.removeprefix("kote."))
