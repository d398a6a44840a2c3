"""The `kote` command."""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence

from kote.errors import Error
from kote.sql.binder.rows import Rows
from kote.sql.catalog.opening import database_named
from kote.sql.configuration import Configuration
from kote.sql.failures import sql_errors
from kote.sql.results import lines
from kote.sql.results.boxes import boxed
from kote.sql.session import Session
from kote.sql.statements.kinds import gives_rows
from kote.sql.syntax.dialect import parse

_FAILED = 1
# As a shell reports a program that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_OUTPUT_CLOSED = 141
_ROWS_ON_A_TERMINAL = 40
_FORMATS = {
    "table": "a table, which is cut to fit a terminal (the default)",
    "csv": "CSV with a header",
    "json": "a JSON array of objects",
    "jsonl": "a JSON object on each line",
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    sql = _read_sql(parser, options)
    configuration = Configuration({"python_enable_replacements": False})
    try:
        database = database_named(options.database, options.read_only)
        session = Session(database, configuration, options.read_only)
        for statement in parse(sql):
            rows = session.execute(statement)
            if gives_rows(statement):
                with sql_errors:
                    _print(rows, options.format)
    except Error as error:
        if isinstance(error.__cause__, BrokenPipeError):
            # Python would try to flush again when it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _OUTPUT_CLOSED
        print(error, file=sys.stderr)
        return _FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="kote",
        description="Run SQL, and print the result of each query.",
        epilog="Exit status: 0 on success, 1 at the first statement that fails, 2 for bad usage.",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument("sql", nargs="?", help="statements, or a .sql file; by default, stdin")
    source.add_argument("-c", "--command", metavar="SQL", help="statements")
    source.add_argument("-f", "--file", help="a file of statements, or - for stdin")
    parser.add_argument(
        "-d", "--database", metavar="PATH", default=":memory:", help="a stored database's folder"
    )
    parser.add_argument("--read-only", action="store_true", help="refuse to change the database")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--format", choices=_FORMATS, default="table")
    for name, meaning in _FORMATS.items():
        output.add_argument(
            f"--{name}", dest="format", action="store_const", const=name, help=meaning
        )
    return parser


def _read_sql(parser: argparse.ArgumentParser, options: argparse.Namespace) -> str:
    text: str | None = options.sql if options.command is None else options.command
    path = options.file
    if options.sql and (text == "-" or (options.sql.endswith(".sql") and " " not in options.sql)):
        text, path = None, text
    if text is not None:
        return text
    if path is None and sys.stdin.isatty():
        parser.error("give a query, a file of queries, or SQL on standard input")
    try:
        if path in (None, "-"):
            return sys.stdin.buffer.read().decode("utf-8-sig")
        with open(path, encoding="utf-8-sig") as file:
            return file.read()
    except (OSError, UnicodeError) as error:
        parser.error(f"cannot read {path or 'standard input'}: {error}")


def _print(rows: Rows, format: str) -> None:
    output = sys.stdout.buffer
    if format == "csv":
        lines.write_csv(rows, lines.CsvStyle(), output.write)
    elif format != "table":
        lines.write_json(rows, output.write, as_array=format == "json")
    elif sys.stdout.isatty():
        width = shutil.get_terminal_size().columns
        output.write(boxed(rows, max_rows=_ROWS_ON_A_TERMINAL, max_width=width).encode())
    else:
        output.write(boxed(rows).encode())
    output.flush()
