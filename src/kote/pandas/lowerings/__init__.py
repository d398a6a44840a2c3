"""Calls that the engine answers. Each folder is a family of calls, and opens with a list of them.

A module in such a folder registers its lowerings with `lowers`, and needs no mention elsewhere.
"""

import importlib
import pkgutil


def load() -> None:
    """Import the modules of every family. A folder within a family imports its own."""
    for family in pkgutil.iter_modules(__path__, f"{__name__}."):
        folder = getattr(importlib.import_module(family.name), "__path__", ())
        for module in pkgutil.iter_modules(folder, f"{family.name}."):
            importlib.import_module(module.name)
