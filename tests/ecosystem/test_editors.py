"""`help`, editors and type checkers see pandas' signatures and docstrings."""

import inspect
import os
import pathlib
import pydoc
import subprocess
import sys

import jedi
import pandas
import pytest

import kote.pandas as pd

SOURCES = pathlib.Path(pd.__file__).parents[2]
OBJECTS = {
    "module": lambda pd, df: pd,
    "frame": lambda pd, df: df,
    "series": lambda pd, df: df.total,
    "groupby": lambda pd, df: df.groupby("shop"),
    "series groupby": lambda pd, df: df.groupby("shop").total,
    "rolling": lambda pd, df: df.total.rolling(2),
    "resampler": lambda pd, df: df.resample("D", on="day"),
    "str": lambda pd, df: df.shop.str,
    "dt": lambda pd, df: df.day.dt,
}


@pytest.mark.parametrize("kind", OBJECTS)
def test_every_public_member_has_pandas_signature_and_docstring(both, kind):
    lazy, plain = both(lambda df: df)
    ours, theirs = OBJECTS[kind](pd, lazy), OBJECTS[kind](pandas, plain)
    if kind != "module":
        ours, theirs = type(ours), type(theirs)
    for name in (name for name in dir(theirs) if not name.startswith("_")):
        got, want = getattr(ours, name), getattr(theirs, name)
        assert inspect.getdoc(got) == inspect.getdoc(want), name
        if inspect.isfunction(want):
            assert str(inspect.signature(got)) == str(inspect.signature(want)), name


def test_help(both):
    ours, theirs = both(lambda df: pydoc.render_doc(df.sort_values).partition("\n")[2])
    assert ours.partition("\n    ")[2] == theirs.partition("\n    ")[2]
    assert "ascending" in ours.partition("\n    ")[0]


@pytest.mark.parametrize(
    "code",
    [
        "import {} as pd\npd.read_csv(",
        "import {} as pd\npd.DataFrame.nlargest(",
        "import {} as pd\npd.api.types.is_numeric_dtype(",
        "from {}.testing import assert_frame_equal\nassert_frame_equal(",
        "from {}.api.types import union_categoricals\nunion_categoricals(",
    ],
)
def test_jedi(code, tmp_path, monkeypatch):
    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))
    # jedi cannot follow an editable install's import hook, so it gets plain folders, as of a wheel.
    finders = [it for it in sys.meta_path if not type(it).__module__.startswith("_editable")]
    monkeypatch.setattr(sys, "meta_path", finders)
    project = jedi.Project(SOURCES, sys_path=[str(SOURCES), *sys.path])
    python = jedi.InterpreterEnvironment()

    def hints(module):
        script = jedi.Script(code.format(module), project=project, environment=python)
        return {(hint.to_string(), hint.docstring(raw=True)) for hint in script.get_signatures()}

    assert hints("kote.pandas") == hints("pandas") != set()


def test_mypy_follows_the_types_that_a_user_has_for_pandas(tmp_path):
    """A few lines stand in for pandas-stubs, which would change how kote itself is checked."""
    files = {
        "pandas/__init__.pyi": "class DataFrame:\n  def head(self, n: int) -> DataFrame: ...\n"
        "def read_csv(path: str) -> DataFrame: ...",
        "pandas/api/__init__.pyi": "",
        "pandas/api/types.pyi": "def is_bool(value: object) -> bool: ...",
        "pandas/errors.pyi": "class ParserError(ValueError): ...",
        "mypy.ini": "[mypy]\nstrict = True\nfollow_imports = silent\n"
        "[mypy-numpy.*,pyarrow.*,IPython.*,kote.sql.*,kote.pandas.face.*,kote.pandas.lowerings.*]\n"
        "follow_imports = skip\nfollow_imports_for_stubs = True",
        "user.py": "import kote.pandas as pd\nfrom kote.pandas.api.types import is_bool\n"
        "from kote.pandas.errors import ParserError\n"
        "reveal_type((pd.read_csv('a').head(1), is_bool(0), ParserError()))\n"
        "pd.DataFrame().head('one')",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-m", "mypy", "--no-error-summary", "user.py"]
    environment = {**os.environ, "MYPYPATH": str(SOURCES)}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    revealed, error = run.stdout.splitlines()
    assert "tuple[pandas.DataFrame, bool, pandas.errors.ParserError]" in revealed
    assert error.startswith("user.py:5: error:") and error.endswith("[arg-type]")
