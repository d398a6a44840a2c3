"""The command line of `python -m kote.pandas`."""

import atexit
import contextlib
import os
import sys
from typing import NoReturn

from kote.pandas.runner import imports, program
from kote.pandas.runner.line_profile import LineProfile

_USAGE = "usage: python -m kote.pandas [--profile] (script.py | -m module) [arguments ...]"
_HELP = f"""{_USAGE}

Run a Python program so that its `import pandas` gives kote.pandas.

  --profile   at the end, show by source line what ran natively and what fell back
  -m module   run a module, as `python -m` does"""


def main(substitute: str, arguments: list[str]) -> None:
    """Everything after the script or the module is the program's own."""
    wants_profile = arguments[:1] == ["--profile"]
    match arguments[wants_profile:]:
        case ["-h" | "--help", *_]:
            return print(_HELP)
        case [] | ["-m"] | ["--"]:
            _refuse("name a script, or a module after -m")
        case ["-m", target, *rest]:
            is_module = True
        case ["--", target, *rest]:
            is_module = False
        case [target, *rest]:
            is_module = target.startswith("-m")
            if target.startswith("-") and not is_module:
                _refuse(f"unknown option {target}")
            target = target.removeprefix("-m")
    imports.redirect(substitute, [target.partition(".")[0]] if is_module else [])
    if wants_profile:
        _profile_until_exit()
    return (program.run_module if is_module else program.run_script)(target, rest)


def _refuse(reason: str) -> NoReturn:
    print(_USAGE, f"error: {reason}", sep="\n", file=sys.stderr)
    raise SystemExit(2)


def _profile_until_exit() -> None:
    """Exit handlers run in reverse, after other threads have ended, so this one sees all work."""
    profile, recording, process = LineProfile(), contextlib.ExitStack(), os.getpid()
    recording.enter_context(profile.recording())

    @atexit.register
    def report() -> None:
        recording.close()
        if os.getpid() == process:
            with contextlib.suppress(OSError, ValueError, AttributeError):
                sys.stdout.flush()
            print(f"\n{profile}", file=sys.__stderr__)
