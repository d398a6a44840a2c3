"""Lists of floats that lie in memory as plain floats, as those of Arrow and NumPy do.

SQL packs a list. Such a column is packed by a call around its floats, which a distance or a cast
to an array takes off again, and so reads them in place.
"""

import functools

from kote import _engine
from kote._engine import Array, Expr, SqlFunction
from kote.sources.table import ColumnReader
from kote.sql_types import FLOAT, SqlType, array_of, list_of, native_type


@functools.cache
def plain_floats(element: SqlType) -> SqlType:
    """The type, unknown to users, of an array of FLOAT or DOUBLE whose rows differ in length."""
    return array_of(element, 0)


def element_bytes(element: SqlType) -> int:
    return 4 if element == FLOAT else 8


@functools.cache
def packer(element: SqlType, nan_is_null: bool = False) -> SqlFunction:
    """Makes a list of plain floats."""
    source, result = map(native_type, (plain_floats(element), list_of(element)))
    return SqlFunction("as_list", [source], result, ["NaN is NULL"] if nan_is_null else [])


def floats_behind(packed: Expr) -> Expr | None:
    form, name, arguments, _, _ = _engine.view_of_expr(packed)
    return arguments[0] if form == "call" and name.startswith("as_list") else None


def list_reader(floats: Array, element: SqlType, nan_is_null: bool = False) -> ColumnReader:
    pack, type = packer(element, nan_is_null), list_of(element)
    return lambda rows: (pack(_engine.lookup(floats, rows)), type)
