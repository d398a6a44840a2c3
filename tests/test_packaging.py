"""The pin on pyarrow. `make test-dist` tries a real wheel with a real other release."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pyarrow
import pytest

PYPROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
(PIN,) = (it for it in PYPROJECT["project"]["dependencies"] if it.startswith("pyarrow"))
NEEDED = PIN.removeprefix("pyarrow==").removesuffix(".*")


def test_the_build_and_the_package_pin_one_minor_release():
    assert re.fullmatch(r"\d+\.\d+", NEEDED)
    assert PIN in PYPROJECT["build-system"]["requires"]


def errors_without_the_engine(folder, version, statement):
    metadata = folder / "kote-0.dist-info" / "METADATA"
    metadata.parent.mkdir()
    metadata.write_text(f"Name: kote\nRequires-Dist: numpy>=2\nRequires-Dist: {PIN}\n")
    program = f"""
import runpy, sys, pyarrow
sys.path.insert(0, {str(folder)!r})
sys.modules["kote._engine"] = None
pyarrow.__version__ = {version!r}
{statement}
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 1
    return done.stderr


@pytest.mark.parametrize(
    ("version", "statement"),
    [
        ("9.0.0", "import kote"),
        (f"{NEEDED.partition('.')[0]}.99.0", "import kote.pandas"),
        ("99.0.0", "runpy.run_module('kote')"),
    ],
)
def test_another_pyarrow_is_named_with_the_fix(tmp_path, version, statement):
    errors = errors_without_the_engine(tmp_path, version, statement)
    assert errors.splitlines()[-1] == (
        f"ImportError: kote needs pyarrow {NEEDED}, but {version} is installed. "
        f'To fix this, run: pip install "{PIN}"'
    )
    assert errors.count("Traceback") == 1


def test_the_right_pyarrow_is_not_blamed(tmp_path):
    errors = errors_without_the_engine(tmp_path, pyarrow.__version__, "import kote")
    assert "import of kote._engine halted" in errors.splitlines()[-1]
