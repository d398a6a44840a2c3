"""Install a wheel in new environments outside the checkout, and use it as a user would.

One has the oldest release that each requirement allows, and the other the newest. The examples
need nginx and PostgreSQL, and download a model from Hugging Face.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXAMPLE_EXTRAS = ("demo", "embeddings", "postgresql")
# What the tests of the pandas face, and the servers' fixtures, import.
TEST_TOOLS = ("pytest", "hypothesis", "psycopg[binary]", "sqlalchemy")


class Environment:
    def __init__(self, folder, constraints):
        self._folder = folder
        programs = folder / "venv" / "bin"
        self._variables = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | {
            "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "KOTE_REQUIRE_SERVERS": "1",
        }
        (folder / "constraints.txt").write_text("\n".join(constraints))
        shutil.copytree(ROOT / "examples", folder / "examples")
        self.run(sys.executable, "-m", "venv", "venv")

    def run(self, *command, expect="", status=0, cwd=None):
        """Returns the last line that the command printed."""
        print("$", shlex.join(command), flush=True)
        done = subprocess.run(
            command,
            cwd=cwd or self._folder,
            env=self._variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if done.returncode != status or expect not in done.stdout:
            wanted = f"status {status}" + (f" and {expect!r}" if expect else "")
            sys.exit(f"{done.stdout}\nThe command ended with {done.returncode}. Expected {wanted}.")
        last = done.stdout.strip().rpartition("\n")[2]
        if last:
            print(" ", last, flush=True)
        return last

    def install(self, *requirements):
        self.run("pip", "install", "-q", "--no-compile", "-c", "constraints.txt", *requirements)


def floors():
    extras = (it for extra in EXAMPLE_EXTRAS for it in PROJECT["optional-dependencies"][extra])
    found = (re.match(r"([\w-]+)>=([\d.]+)", it) for it in [*PROJECT["dependencies"], *extras])
    return [f"{it[1]}=={it[2]}" for it in found if it]


def use_wheel_alone(environment, wheel):
    """Before anything else is installed, so that a missing requirement shows."""
    environment.install(wheel)
    versions = (
        "import importlib.metadata as m, kote.pandas; "
        "print(sorted((it.name, it.version) for it in m.distributions()))"
    )
    environment.run("python", "-c", versions)
    environment.run("kote", "--csv", "select sum(range) as total from range(1000)", expect="499500")


def run_examples(environment, wheel, tests):
    environment.install(f"{wheel}[{','.join(EXAMPLE_EXTRAS)}]")
    flights = ("python", "examples/flights.py", "--rows", "100000")
    environment.run(*flights, expect="Calls that fell back to pandas: 0.")
    environment.run("python", "examples/remember.py", expect="Learnt 6 facts")
    environment.run("python", "examples/remember.py", expect="SQL: I have a very old greyhound.")
    # This test starts the servers for three_sources.py. The checkout's `src` is not on the path.
    environment.install(*TEST_TOOLS)
    environment.run("pytest", "-q", "tests/databases/test_example.py", *tests, cwd=ROOT)


def use_another_pyarrow(environment):
    (pin,) = (it for it in PROJECT["dependencies"] if it.startswith("pyarrow=="))
    environment.install("--no-deps", pin.replace("==", "<").removesuffix(".*"))
    commands = [("python", "-c", f"import {name}") for name in ("kote", "kote.pandas")]
    for command in (*commands, ("kote", "select 1")):
        message = environment.run(*command, status=1, expect="ImportError: kote needs pyarrow")
    environment.run(*shlex.split(message.partition("run: ")[2]))
    environment.run("kote", "--csv", "select 6 * 7", expect="42")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.installed", description=__doc__)
    parser.add_argument("wheel", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("tests", nargs="*", help="more tests, to run with the oldest releases")
    given = parser.parse_args()

    for name, constraints, tests in (("oldest", floors(), given.tests), ("newest", [], [])):
        print(f"\n== The {name} releases ==")
        with tempfile.TemporaryDirectory(prefix="kote-") as folder:
            environment = Environment(Path(folder), constraints)
            use_wheel_alone(environment, given.wheel)
            run_examples(environment, given.wheel, tests)
            if name == "newest":
                use_another_pyarrow(environment)


if __name__ == "__main__":
    main()
