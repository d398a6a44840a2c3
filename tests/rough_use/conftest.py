import json
import subprocess
import sys
from pathlib import Path

import pytest

_HERE = Path(__file__).parent


@pytest.fixture(scope="package")
def run_program(tmp_path_factory):
    """Runs a file of programs/, which must end with `code` and print nothing but "done"."""
    output = tmp_path_factory.mktemp("programs") / "output"
    command = [sys.executable, "-m", "tests.rough_use.launcher"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=_HERE.parent.parent, **pipes) as launcher:

        def run(name, *arguments, code=0):
            words = [output, _HERE / "programs" / f"{name}.py", *arguments]
            print(json.dumps(list(map(str, words))), file=launcher.stdin, flush=True)
            ended_with = int(launcher.stdout.readline())
            assert (ended_with, output.read_text()) == (code, "done\n"), output.read_text()

        yield run
