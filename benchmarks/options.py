"""The command-line options that suites share."""

import argparse
from collections.abc import Iterable


def add_size(parser: argparse.ArgumentParser, rows: int) -> None:
    parser.add_argument("--rows", type=positive, default=rows, help=f"default: {rows:,}")
    parser.add_argument("--scale", type=positive, default=1, help="multiplies the rows")


def rows_of(options: argparse.Namespace) -> int:
    return max(1, round(float(options.rows * options.scale)))


def add_selection(parser: argparse.ArgumentParser, flag: str, known: Iterable[str]) -> None:
    """Takes names separated by commas. Its value is a list in the order of `known`."""
    names = list(dict.fromkeys(known))

    def selection(text: str) -> list[str]:
        wanted = set(text.split(","))
        if unknown := wanted - set(names):
            raise argparse.ArgumentTypeError(f"no {min(unknown)!r}; choose from {', '.join(names)}")
        return [name for name in names if name in wanted]

    parser.add_argument(
        flag, type=selection, default=names, metavar="A,B", help=f"some of: {', '.join(names)}"
    )


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be positive")
    return float(text)
