"""`python -m kote.pandas` and `%load_ext kote.pandas`, in real processes."""

import os
import re
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def python(tmp_path):
    """Runs Python in a folder with these files, and gives the status, the output and the errors."""

    def run(*arguments, files=None):
        for name, source in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(textwrap.dedent(source).lstrip())
        paths = [
            str(tmp_path / "site-packages"),
            *os.environ.get("PYTHONPATH", "").split(os.pathsep),
        ]
        settings = {
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
            "KOTE_MIN_ROWS": "0",
            "IPYTHONDIR": str(tmp_path / "ipython"),
        }
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=120,
        )
        return done.returncode, done.stdout, done.stderr

    return run


SURROUNDINGS = """
    import atexit, pickle, sys
    import __main__
    import noisy

    class Point: ...

    print(sys.argv, sys.path, vars(__main__) is globals(), sorted(globals()))
    print(__name__, __file__, __package__, __spec__ and __spec__.name, type(__loader__))
    atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Point())))))
    import broken
"""
LIBRARIES = {
    "site-packages/noisy.py": "import warnings; warnings.warn('old', DeprecationWarning, 2)",
    "site-packages/broken.py": "raise KeyError('broken')",
}


@pytest.mark.parametrize("target", [["app/__main__.py"], ["app"], ["-m", "app"]], ids=" ".join)
def test_a_program_sees_what_it_would_under_python(python, target):
    arguments = [*target, "--profile", "-m", "--", "two words"]
    want = python(*arguments, files={"app/__main__.py": SURROUNDINGS, **LIBRARIES})
    assert "DeprecationWarning: old" in want[2]
    assert "KeyError: 'broken'" in want[2]
    assert python("-m", "kote.pandas", *arguments) == want


@pytest.mark.parametrize("source", ["exit(3)", "raise KeyboardInterrupt", "x = (", None])
def test_a_program_ends_as_it_would_under_python(python, source):
    want = python("main.py", files=source and {"main.py": source})
    assert want[0] != 0
    assert python("-m", "kote.pandas", "main.py") == want


def test_an_unknown_option_is_named(python):
    status, _, errors = python("-m", "kote.pandas", "--fast", "main.py")
    assert status == 2
    assert "unknown option --fast" in errors


def test_the_users_code_gets_kote_and_libraries_get_pandas(python):
    main = """
        import importlib, multiprocessing, pickle, sys
        import pandas as pd
        import pandas.api.types
        from pandas import DataFrame, testing
        from pandas.core.frame import DataFrame as Frame
        import library, neighbour

        def work(frame):
            return pd.__name__, frame[frame["a"] > 1]

        if __name__ == "__main__":
            import kote.pandas as kote
            assert pd is pandas is neighbour.pandas is importlib.import_module("pandas") is kote
            assert DataFrame is Frame is kote.DataFrame
            assert library.pandas is library.late() is sys.modules["pandas"] is not kote
            assert pandas.api.types is library.pandas.api.types
            assert pickle.loads(pickle.dumps(importlib.import_module)) is importlib.import_module
            frame = DataFrame({"a": [1, 2]})
            assert b"kote" not in pickle.dumps(frame)
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                name, chosen = pool.apply(work, [frame])
            testing.assert_frame_equal(chosen, frame[1:])
            print(name)
    """
    files = {
        "main.py": main,
        "neighbour.py": "import pandas",
        "site-packages/library.py": "import pandas\ndef late():\n import pandas\n return pandas",
    }
    assert python("-m", "kote.pandas", "main.py", files=files) == (0, "kote.pandas\n", "")


def test_an_installed_package_is_the_users_if_it_is_run(python):
    files = {
        "site-packages/tool/__init__.py": "import pandas",
        "site-packages/tool/cli.py": "import tool; print(tool.pandas.__name__)",
    }
    assert python("-m", "kote.pandas", "-m", "tool.cli", files=files) == (0, "kote.pandas\n", "")


def test_the_profile_is_by_line_and_comes_after_a_failure_too(python):
    main = """
        import pandas as pd
        df = pd.DataFrame({"a": range(100)})
        for _ in range(3):
            chosen = df[df["a"] > 49]
        chosen.to_csv("/dev/stdout", columns=["a"], header=False, index=False, mode="a")
        print(len(df[df["a"] > 9].to_numpy()))
        df.to_json()
        exit(4)
    """
    status, output, errors = python(
        "-m", "kote.pandas", "--profile", "main.py", files={"main.py": main}
    )
    assert (status, output.split()) == (4, [*map(str, range(50, 100)), "90"])
    assert "pandas: 1 fallback in" in errors
    for pattern in (
        r"main.py:4  chosen = .*\n  native +\d+ +[\d.,]+  .*Series.__gt__",
        r"main.py:5  chosen.to_csv.*\n  native +1 +1 +[\d.,]+  DataFrame.to_csv\n",
        r"main.py:7  df.to_json\(\)\n  fallback +1 +100 +[\d.,]+  DataFrame.to_json: .*no lowering",
    ):
        assert re.search(pattern, errors), errors


def test_the_ipython_extension(python):
    pytest.importorskip("IPython")
    main = r"""
        from IPython.core.interactiveshell import InteractiveShell

        shell = InteractiveShell.instance()
        for cell in [
            "import pandas as early",
            "%load_ext kote.pandas",
            "import pandas as pd; print(early.__name__, pd.__name__)",
            "%%kote_profile\ndf = pd.DataFrame({'a': [1, 2]})\ntotal = df['a'].sum()",
            "%reload_ext kote.pandas",
            "import pandas; print(pandas.__name__, total)",
            "%unload_ext kote.pandas",
            "import pandas; print(pandas.__name__, pd.__name__)",
        ]:
            shell.run_cell(cell).raise_error()
    """
    status, output, errors = python("main.py", files={"main.py": main})
    assert (status, errors) == (0, "")
    assert output.startswith("kote.pandas kote.pandas\n")
    assert re.search(r"cell:2  total = .*\n  native .*Series.sum", output), output
    assert output.endswith("kote.pandas 3\npandas pandas\n")
