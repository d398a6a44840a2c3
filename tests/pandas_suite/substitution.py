"""A pytest plugin that makes pandas' tests import `kote.pandas` where they say `pandas`.

pandas itself is left alone, as it is in a user's program.
"""

import builtins
import functools
import importlib
from types import SimpleNamespace

import pandas
import pandas._testing

import kote
import kote.pandas
from kote.pandas.internals import part_of_pandas
from kote.pandas.plans.fallback import InPandas

# These two build objects for the tests. They were loaded with pandas, so they are loaded again.
_BUILDERS = ("pandas._testing.compat", "pandas._testing")
_COMPARISONS = ("assert_almost_equal", "assert_equal", "assert_frame_equal", "assert_series_equal")
_REPLACEMENTS = {
    id(getattr(pandas, name)): getattr(kote.pandas, name)
    for name in pandas.__all__
    if getattr(pandas, name) is not getattr(kote.pandas, name)
}
_import = builtins.__import__


def _is_test_code(name):
    return name.startswith(("pandas.tests.", "pandas.conftest")) or name in _BUILDERS


@part_of_pandas
def _import_for_tests(name, globals=None, locals=None, fromlist=(), level=0):
    module = _import(name, globals, locals, fromlist, level)
    if not (globals and _is_test_code(globals.get("__name__") or "")):
        return module
    if module is pandas:
        return kote.pandas
    # As in `from pandas.core.reshape.merge import merge`.
    if any(id(vars(module).get(member)) in _REPLACEMENTS for member in fromlist or ()):
        members = {member: getattr(module, member) for member in fromlist}
        return SimpleNamespace(**{key: _REPLACEMENTS.get(id(v), v) for key, v in members.items()})
    return module


def _left_to_pandas(comparison):
    """The engine must neither judge its own answers, nor be credited with a plan for doing so."""

    @functools.wraps(comparison)
    @part_of_pandas
    def compare(*args, **kwargs):
        with InPandas():
            return comparison(*args, **kwargs)

    return compare


def pytest_addoption():
    """The one hook that runs before pandas' `conftest.py` is imported."""
    kote.options.min_rows = 0
    builtins.__import__ = _import_for_tests
    for name in _BUILDERS:
        importlib.reload(importlib.import_module(name))
    for name in _COMPARISONS:
        setattr(pandas._testing, name, _left_to_pandas(getattr(pandas._testing, name)))
