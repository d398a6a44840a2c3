"""Time kote beside its peers, check every answer, and print Markdown.

The exit status is 1 if kote gave a wrong answer, failed or fell back to pandas.
"""

import argparse
import importlib
import sys

from benchmarks.suite import suite_names

_COMMAND = "python -m benchmarks"
_DEFAULT = "rides"

# Each of these modules has `add_options(parser)` and `run(options)`, which gives the exit status.
PROGRAMS = {
    "imports": "benchmarks.imports",
    "interrupts": "benchmarks.interrupts",
    "large_csv": "benchmarks.large_csv",
    "memory": "benchmarks.memory.contest",
    "postgresql": "benchmarks.postgresql",
    "remote": "benchmarks.remote.contest",
    "rough_use": "benchmarks.rough_use.contest",
    "charts": "benchmarks.charts",
}


def main(words: list[str]) -> int:
    modules = {name: f"benchmarks.suites.{name}" for name in suite_names()} | PROGRAMS
    if words[:1] in (["-h"], ["--help"]):
        print(f"usage: {_COMMAND} [SUITE] [options]\n\n{__doc__}")
        for name, module in modules.items():
            print(f"  {name:12}{_description(module).splitlines()[0]}")
        print(f"\nThe default is {_DEFAULT}. `{_COMMAND} SUITE --help` gives a suite's options.")
        return 0

    name, *rest = words if words and not words[0].startswith("-") else [_DEFAULT, *words]
    if name not in modules:
        sys.exit(f"There is no suite {name!r}; choose from {', '.join(modules)}.")
    program = importlib.import_module(PROGRAMS.get(name, "benchmarks.contest"))
    parser = argparse.ArgumentParser(f"{_COMMAND} {name}", description=_description(modules[name]))
    parser.set_defaults(suite=name)
    program.add_options(parser)
    return int(program.run(parser.parse_intermixed_args(rest)))


def _description(module: str) -> str:
    return importlib.import_module(module).__doc__ or ""


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
