"""What one statement sees: a catalog, Python's variables, files and parameters."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import FrameType
from typing import Any, NamedTuple, TypeAlias

from kote.errors import CatalogException, InvalidInputException
from kote.messages import suggestion
from kote.sources.redaction import shown
from kote.sources.sql_locations import is_plainly_local, versions_of
from kote.sources.table import Mentions, SourceTable
from kote.sources.variables import is_deferred, lazy_frame_opener, opener_of
from kote.sql import scalars
from kote.sql.binder.context import View
from kote.sql.binder.table_functions import ROW_MAKERS
from kote.sql.catalog.entries import Catalog, StoredTable, StoredView, key_of
from kote.sql.readers.databases import DATABASE_READERS, read_database
from kote.sql.readers.files import READERS, reader_for
from kote.sql.syntax import nodes
from kote.sql.syntax.nodes import TableName
from kote.sql.value import Value

Variable: TypeAlias = Callable[["StatementEnvironment", Mentions], SourceTable | View]
"""A Python object as it was when it was captured."""


class Embedded(TableName):
    """A table that a tree carries with it. Having two parts, its name is no WITH's."""

    open: Variable


def embedded(alias: str, variable: Variable) -> nodes.Aliased:
    return nodes.Aliased(Embedded(("", alias), variable), alias)


class Registered(NamedTuple):
    name: str
    open: Variable


class _Files(NamedTuple):
    """A table of files, and how those were when it was read."""

    paths: str | Sequence[str]
    versions: object
    table: SourceTable


@dataclass(slots=True)
class Captures:
    """What a statement has taken from outside. A relation keeps these, and is bound again."""

    parameters: Mapping[str, Value]
    variables: dict[str, Variable] = field(default_factory=dict)
    files: dict[str, _Files] = field(default_factory=dict)
    objects: dict[str, object] = field(default_factory=dict)
    """What each of `variables` was made from."""
    vectors: dict[str, Value] = field(default_factory=dict)


@dataclass(slots=True)
class Reads:
    """What the plan that is being bound depends on, besides the catalog."""

    is_external: bool = False
    is_foreign: bool = False
    """Whether it reads another connection's tables, or a recipe that may give other rows."""
    borrows_memory: bool = False
    """Whether it reads memory that someone could write to."""
    files: list[_Files] = field(default_factory=list)
    relations: int = 0
    """How many had their queries bound as part of this one."""
    stages: dict[Any, Any] = field(default_factory=dict)
    """What each stage that it uses has made: see `relations.stages`."""
    ready: dict[Any, Any] = field(default_factory=dict)
    """The same for stages that it may use."""

    def are_files_unchanged(self) -> bool:
        return all(it.versions and versions_of(it.paths) == it.versions for it in self.files)


@dataclass(slots=True)
class StatementEnvironment:
    catalog: Catalog
    registered: Mapping[str, Registered]
    captures: Captures
    reads: Reads = field(default_factory=Reads)
    caller: FrameType | None = None
    """Whose variables are tables."""
    owner: object = None
    """The session."""
    database: object = None
    """Whose `catalog` this is."""
    divides_integers: bool = False

    def within(self, captures: Captures) -> "StatementEnvironment":
        """For a query that has captured all that it needs."""
        return replace(self, captures=captures, caller=None)

    def find_table(self, name: TableName, mentions: Mentions) -> SourceTable | View:
        if isinstance(name, Embedded):
            self.reads.is_external = True
            return name.open(self, mentions)
        key, path = key_of(name) or "", ".".join(name.parts)
        if path in self.captures.variables:
            self.reads.is_external = True
            return self.captures.variables[path](self, mentions)
        if key in self.registered:
            self.reads.is_external = True
            return self.registered[key].open(self, mentions)
        entry = self.catalog.get(key)
        if isinstance(entry, StoredTable):
            return _source_of(entry)
        if isinstance(entry, StoredView):
            return View(entry.query, entry.columns)
        if len(name.parts) == 1 and (variable := self.variable(path)) is not None:
            return variable(self, mentions)
        if reader := reader_for(path):
            return self.read(reader, [path], {})
        if not is_plainly_local(path):
            raise CatalogException(
                f'Catalog Error: the name "{shown(path)}" does not tell its format. '
                "Give it to read_parquet, read_csv or read_json."
            )
        raise CatalogException(
            f'Catalog Error: there is no table "{path}".'
            + suggestion(name.parts[-1], [*self.table_names(), *self._frames_in_scope()])
        )

    def stored_table(self, name: TableName) -> StoredTable | None:
        key = key_of(name) or ""
        entry = self.catalog.get(key)
        is_hidden = key in self.registered or ".".join(name.parts) in self.captures.variables
        return entry if isinstance(entry, StoredTable) and not is_hidden else None

    def table_names(self) -> list[str]:
        return sorted(it.name for it in {**self.catalog, **self.registered}.values())

    def variable(self, name: str) -> Variable | None:
        self.reads.is_external = True
        for scope in (self.caller.f_locals, self.caller.f_globals) if self.caller else ():
            if name in scope:
                found = self.captures.variables[name] = capture(scope[name], name)
                # A relation would keep its plan, and so would every one before it in a chain.
                if not hasattr(type(scope[name]), "_as_variable"):
                    self.captures.objects[name] = scope[name]
                return found
        return None

    def vector(self, name: str) -> Value | None:
        self.reads.is_external = True
        if self.caller and name not in self.captures.vectors:
            given = self.caller.f_locals.get(name, self.caller.f_globals.get(name))
            if scalars.is_vector(given):
                self.captures.vectors[name] = scalars.constant(given)
        return self.captures.vectors.get(name)

    def _frames_in_scope(self) -> list[str]:
        scope = {**self.caller.f_globals, **self.caller.f_locals} if self.caller else {}
        classes = ((name, type(it)) for name, it in scope.items())
        return [name for name, it in classes if hasattr(it, "columns") or hasattr(it, "schema")]

    def read(
        self, function: str, arguments: Sequence[object], options: Mapping[str, object]
    ) -> SourceTable | View:
        self.reads.is_external = True
        if function in DATABASE_READERS:
            self.reads.is_foreign = True
            return read_database(function, arguments, options)
        if function not in READERS:
            raise CatalogException(
                f'Catalog Error: there is no table function "{function}".'
                + suggestion(function, (*ROW_MAKERS, *READERS, *DATABASE_READERS))
            )
        key = repr((function, arguments, options))
        paths: Any = arguments[0] if arguments else ()
        versions = versions_of(paths)
        files = self.captures.files.get(key)
        # Two uses in one plan need columns of their own.
        is_spare = files and not any(files is used for used in self.reads.files)
        if not (files and is_spare and files.versions == versions):
            table = READERS[function](arguments, options)
            files = self.captures.files[key] = _Files(paths, versions, table)
        self.reads.files.append(files)
        return files.table

    def parameter(self, key: str) -> Value:
        self.reads.is_external = True
        if key not in self.captures.parameters:
            raise InvalidInputException(f"Invalid Input Error: no value is given for ${key}")
        return self.captures.parameters[key]


def calling_frame() -> FrameType | None:
    """The innermost frame that is not kote's own."""
    frame: FrameType | None = sys._getframe(1)
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] == "kote":
        frame = frame.f_back
    return frame


def capture(value: Any, name: str) -> Variable:
    if hasattr(type(value), "_as_variable"):
        relation: Variable = value._as_variable()
        return relation
    lazy = lazy_frame_opener(value)
    opener = lazy or opener_of(value, name)
    if opener is None:
        raise InvalidInputException(
            f'Invalid Input Error: "{name}" is of type {type(value).__name__}, which is not a '
            "table. A table is a frame of pandas or Polars, Arrow data, NumPy arrays or a relation."
        )

    def open_table(environment: StatementEnvironment, mentions: Mentions) -> SourceTable:
        environment.reads.borrows_memory |= lazy is None
        return opener(mentions)

    return open_table


def registration(value: object, name: str) -> Registered:
    """A recipe for rows runs anew for each query. Any other object is taken as it is now."""
    variable = capture(value, name)
    if not is_deferred(value):
        return Registered(name, variable)

    def open_anew(environment: StatementEnvironment, mentions: Mentions) -> SourceTable | View:
        environment.reads.is_foreign = True
        return capture(value, name)(environment, mentions)

    return Registered(name, open_anew)


def _source_of(table: StoredTable) -> SourceTable:
    names = [column.name for column in table.columns]
    plan, exprs = table.rows.scan(names)
    return SourceTable(plan, names, lambda place: (exprs[place], table.columns[place].type))
