"""Relations over files, from the arguments of a connection's `read_csv` and its kin."""

import copy
import os
from collections.abc import Mapping
from typing import Any

from kote.errors import InvalidInputException
from kote.messages import refuse
from kote.sql.environment import Captures, embedded
from kote.sql.relations.relation import Relation
from kote.sql.session import Session

_CSV_SPELLINGS = {
    "dtype": "types",
    "na_values": "nullstr",
    "quotechar": "quote",
    "escapechar": "escape",
    "skiprows": "skip",
    "decimal": "decimal_separator",
}
_PYTHON_TYPES = {bool: "boolean", int: "bigint", float: "double", str: "varchar"}


def csv_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """SQL's options, from those that may have pandas' names and values."""
    options = {_CSV_SPELLINGS.get(name, name): value for name, value in given.items()}
    if type(options.get("header")) is int:
        if options["header"] != 0:
            raise InvalidInputException("Invalid Input Error: header is True, False or 0")
        options["header"] = True
    if isinstance(types := options.get("types"), dict):
        options["types"] = {name: _PYTHON_TYPES.get(it, it) for name, it in types.items()}
    return options


def read(session: Session, function: str, files: Any, options: Mapping[str, object]) -> Relation:
    listed = files if isinstance(files, list | tuple) else [files]
    if not all(isinstance(file, str | os.PathLike) for file in listed):
        refuse(f"{function} of anything but paths")
    paths = [os.fspath(file) for file in listed]
    given = copy.deepcopy({name: it for name, it in options.items() if it is not None})
    # Its own captures let every relation that is built on this one share one reading.
    captures, alias = Captures({}), Relation.new_alias()
    source = embedded(alias, lambda found, _: found.within(captures).read(function, [paths], given))
    return Relation.of_source(session, source, alias)
