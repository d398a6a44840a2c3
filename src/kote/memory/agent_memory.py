"""`kote.Memory`."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas
import pyarrow as pa

from kote.errors import CatalogException
from kote.locks import new_lock
from kote.memory import additions, schema
from kote.memory.conditions import Conditions, checked_where, seconds_of
from kote.memory.embeddings import as_matrix, as_one_row
from kote.memory.refusal import InvalidArgument
from kote.memory.schema import DISTANCE, TABLE, VECTORS
from kote.sql.catalog.entries import StoredTable
from kote.sql.connection import connect
from kote.sql_types import VARCHAR, quoted

_MOST_ROWS = 2**62
_LARGEST_EXACT = 2**53


class Memory:
    """Texts with their embeddings, times and metadata, in the table `memory` at `path`.

    `embed` takes a list of texts and gives a vector for each. Threads may share a `Memory`, and
    processes a path. Each call is atomic, and durable once it returns.
    """

    def __init__(
        self, path: str | os.PathLike[str], embed: Callable[[list[str]], Any] | None = None
    ) -> None:
        if not isinstance(path, str | bytes | os.PathLike) or not os.fspath(path):
            raise InvalidArgument(f"A Memory needs the path of its folder, not {path!r}")
        if embed is not None and not callable(embed):
            raise InvalidArgument(f"embed must be a function, not {type(embed).__name__}")
        self._embedder = embed
        self._lock = new_lock()
        self._connection = connect(path)
        try:
            self._columns()
        except CatalogException:
            self.close()
            raise

    def add(self, /, text: str, embedding: Any = None, **metadata: Any) -> None:
        """A new key adds a column. `ts` is the memory's time, which is otherwise now."""
        given = additions.Additions(
            [text], None if embedding is None else as_one_row(embedding), {}
        )
        self._insert(additions.as_table(given, metadata, self._embed))

    def add_many(
        self,
        /,
        texts: Any,
        embeddings: Any = None,
        metadata: Sequence[Mapping[str, Any]] | None = None,
        **columns: Any,
    ) -> int:
        """Adds all or none, and returns how many.

        `texts` may also be a frame, or its rows as mappings, with `text`, perhaps `emb`, and
        metadata. `metadata` has a mapping for each text. A keyword has a value for each text, or
        one for all.
        """
        given = additions.unpacked(texts, embeddings, metadata)
        rows = additions.as_table(*additions.with_keywords(given, columns), self._embed)
        self._insert(rows)
        return 0 if rows is None else len(rows)

    def recall(
        self,
        query: Any,
        k: int = 3,
        where: Mapping[str, Any] | None = None,
        within: Any = None,
        half_life: Any = None,
    ) -> pandas.DataFrame:
        """The `k` memories nearest to a text or a vector: text, cosine distance, ts and metadata.

        where: a value for each key. A list means any of its values, and None means missing.
        within: the greatest age, as a timedelta, a number of seconds, or text such as "30 days".
        half_life: the age that halves a memory's similarity, for its rank alone.
        """
        if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 0:
            raise InvalidArgument(f"k must be a whole number of at least 0, not {k!r}")
        where = checked_where(where)
        oldest = None if within is None else seconds_of(within, "within")
        halving = None if half_life is None else seconds_of(half_life, "half_life")
        is_text = isinstance(query, str)
        (vector,) = as_matrix(self._embed([query]), 1) if is_text else as_one_row(query)
        if not vector.any():
            raise InvalidArgument("The query is a zero vector, to which nothing is near")
        with self._lock:
            if not (columns := self._columns()):
                nothing = f"''::varchar as text, 0::float as {DISTANCE}, now() as ts"
                return self._connection.execute(f"select {nothing} limit 0").df()
            schema.check_width(columns, len(vector))
            conditions = Conditions(columns)
            conditions.match(where)
            if oldest is not None:
                conditions.compare_age("<=", oldest)
            sql = _nearest(columns, conditions, vector, halving, min(int(k), _MOST_ROWS))
            return self._connection.execute(sql, conditions.parameters).df()

    def forget(
        self,
        /,
        where: Mapping[str, Any] | None = None,
        *,
        older_than: Any = None,
        **metadata: Any,
    ) -> int:
        """Deletes the memories that meet every condition, and returns how many.

        Keywords are as `where` is in `recall`. The bytes stay on disk until `compact`.
        """
        where = checked_where(where)
        if not (where or metadata) and older_than is None:
            raise InvalidArgument("forget needs a condition, so that it cannot erase everything")
        youngest = None if older_than is None else seconds_of(older_than, "older_than")
        with self._transaction() as columns:
            if not columns:
                return 0
            conditions = Conditions(columns)
            conditions.match(where)
            conditions.match(metadata)
            if youngest is not None:
                conditions.compare_age(">", youngest)
            return self._count(f"delete from {TABLE} {conditions}", conditions.parameters)

    def compact(self) -> None:
        """Rewrites the files, so that nothing of forgotten memories is left in them."""
        with self._lock:
            self._connection.execute("checkpoint")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        with self._lock:
            return self._count(f"select count(*) from {TABLE}") if self._columns() else 0

    def __bool__(self) -> bool:
        """An empty memory is not a missing one."""
        return True

    def _embed(self, texts: list[str]) -> Any:
        if self._embedder is None:
            raise InvalidArgument("This Memory has no embed function, so it must be given vectors")
        return self._embedder(texts)

    def _columns(self) -> schema.Columns:
        """As they are now: another process may have added some."""
        table = self._connection._session.catalog.get(TABLE)
        if table is None:
            return {}
        columns = {it.name: it.type for it in table.columns} if type(table) is StoredTable else {}
        vectors, times = columns.get(VECTORS, VARCHAR), columns.get("ts", VARCHAR)
        if not (columns.get("text") == VARCHAR and vectors.id == "ARRAY" and times.is_timestamp):
            raise CatalogException(
                f'Catalog Error: "{TABLE}" must be a table with the columns text VARCHAR, '
                f"{VECTORS} FLOAT[n] and ts TIMESTAMPTZ"
            )
        return columns

    def _count(self, sql: str, parameters: Sequence[object] = ()) -> int:
        ((count,),) = self._connection.execute(sql, parameters).fetchall()
        return int(count)

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[schema.Columns]:
        """No other writer can change the columns meanwhile."""
        connection = self._connection
        with self._lock:
            try:
                connection.execute("begin immediate")
                yield self._columns()
                connection.commit()
            finally:
                if connection._session.in_transaction:
                    connection.rollback()

    def _insert(self, rows: pa.Table | None) -> None:
        if rows is None:
            return
        rows = rows.select([at for at, it in enumerate(rows.schema) if it.type != pa.null()])
        insert = f"insert into {TABLE} ({', '.join(map(quoted, rows.column_names))})"
        with self._lock:
            if len(rows) == 1 and not schema.changes_for(self._columns(), rows).statements:
                row = [column[0].as_py() for column in rows.drop_columns(VECTORS).columns]
                row.insert(1, rows[VECTORS][0].values.to_numpy())
                self._connection.execute(f"{insert} values ({', '.join('?' * len(row))})", row)
                return
            with self._transaction() as columns:
                self._change(schema.changes_for(columns, rows))
                self._connection.register("added", rows)
                try:
                    self._connection.execute(f"{insert} select * from added")
                finally:
                    self._connection.unregister("added")

    def _change(self, changes: schema.Changes) -> None:
        for key in changes.widened:
            inexact = f"{quoted(key)} not between {-_LARGEST_EXACT} and {_LARGEST_EXACT}"
            if self._count(f"select count(*) from {TABLE} where {inexact}"):
                raise InvalidArgument(
                    f"{key!r} holds integers too large for DOUBLE, so it cannot take a fraction"
                )
        for statement in changes.statements:
            self._connection.execute(statement)


def _nearest(
    columns: schema.Columns, conditions: Conditions, vector: Any, half_life: float | None, k: int
) -> str:
    distance = f"array_cosine_distance({VECTORS}, {conditions.bound(vector)})"
    others = [quoted(name) for name in columns if name not in ("text", VECTORS)]
    order = DISTANCE
    if half_life is not None:
        # In logarithms, so that the very old do not all tie at zero. With no similarity to halve
        # this is NULL, which sorts last.
        age = f"greatest({conditions.bound(time.time())} - epoch(ts), 0)"
        similarity = f"nullif(greatest(1 - {DISTANCE}::double, 0), 0)"
        order = f"{age} / {conditions.bound(half_life)} - log2({similarity}), {DISTANCE}"
    return (
        f"select text, {distance} as {DISTANCE}, {', '.join(others)} from {TABLE} {conditions}"
        f" order by {order} limit {k}"
    )
