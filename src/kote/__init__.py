"""kote: a query engine in the process.

`import kote.pandas as pd` puts it under pandas code. `kote.sql` and `kote.connect` run SQL, with
the interface of DuckDB's client. Neither face is loaded until it is used.
"""

import importlib
import importlib.util
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

# The engine links to Arrow's libraries, which importing pyarrow loads.
import pyarrow

try:
    importlib.import_module("kote._engine")
except ImportError:
    from kote.arrow_release import require_pinned_release

    require_pinned_release(pyarrow.__version__)
    raise

# Importing it lets the engine show a bar.
from kote import progress  # noqa: F401
from kote.errors import *  # noqa: F403
from kote.profiling import profile as profile
from kote.settings import options as options
from kote.sql import face_loaders as _face_loaders

if TYPE_CHECKING:
    from os import PathLike

    from kote.memory import Memory as Memory
    from kote.module_functions import *  # noqa: F403
    from kote.sql.connection import Connection

# Loading the package `sql` has bound its name, which is the function's.
globals().pop("sql", None)
_face_loaders.append(lambda: importlib.import_module("kote.pandas.sql_tables"))

apilevel = "2.0"
threadsafety = 1
paramstyle = "qmark"


def connect(
    database: "str | PathLike[str] | None" = ":memory:",
    read_only: bool = False,
    config: Mapping[str, object] | None = None,
) -> "Connection":
    """Opens a database in memory: a new one, `:memory:name`, or the module's own, `:default:`."""
    from kote.module_functions import default_connection
    from kote.sql import connection

    if database == ":default:" and not (read_only or config):
        return default_connection()
    return connection.connect(database, read_only, config)


def query(
    sql: str,
    format: str = "CSV",
    path: "str | PathLike[str] | None" = None,
    *,
    output_format: str = "",
) -> Any:
    """Runs SQL in ClickHouse's dialect, as `chdb.query` does. `path` is a stored database."""
    from kote.sql.clickhouse.queries import run_query

    return run_query(sql, output_format or format, path)


def explain(frame: object, *, analyze: bool = False) -> str:
    """The optimised plan of a DataFrame, a Series or a relation, as text.

    `analyze` runs the plan and adds each operator's rows, time and bytes. The object stays lazy.
    """
    relations = sys.modules.get("kote.sql.relations.relation")
    if relations is not None and isinstance(frame, relations.Relation):
        return str(frame.explain("analyze" if analyze else "standard"))
    from kote.pandas.explaining import explain_data

    return explain_data(frame, analyze)


def sql_text(
    frame: object, dialect: str = "duckdb", *, tables: Mapping[str, object] | None = None
) -> str:
    """The chain behind a lazy DataFrame or Series, as one statement that means what pandas does.

    `dialect` is "duckdb", "postgres" or "clickhouse". `tables` says which table holds which of the
    frames that the chain starts from; data in memory otherwise goes by its variable's name.
    What cannot be said exactly raises `NotImplementedError`.
    """
    from kote.pandas.sql_statement import statement_of

    caller = sys._getframe(1)
    return statement_of(frame, dialect, tables or {}, {**caller.f_globals, **caller.f_locals})


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("kote")
        if name == "Memory":
            return importlib.import_module("kote.memory").Memory
        # The import system asks for a submodule by this way before it loads one.
        if name == "sql" or not (name.startswith("_") or importlib.util.find_spec(f"kote.{name}")):
            functions = importlib.import_module("kote.module_functions")
            if name in functions.__all__:
                return globals().setdefault(name, getattr(functions, name))
        raise AttributeError(f"module 'kote' has no attribute {name!r}")

    def __dir__() -> list[str]:
        functions = importlib.import_module("kote.module_functions").__all__
        return sorted({*globals(), "Memory", *functions})
