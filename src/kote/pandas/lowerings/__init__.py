"""Calls that the engine answers, one family a module. A new module here needs no other change."""

import importlib
import pkgutil


def load() -> None:
    """Import every module, which registers its lowerings."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
