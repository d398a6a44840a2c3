"""Each library as a table of memories in a folder. Making one opens it."""

import sqlite3
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

from benchmarks.memory.memories import WIDTH, Filter, K, Memories, Row, Vector

_INSERT = "insert into memory (id, user_id, ts, text, emb) values (?, ?, ?, ?, ?)"
_DURABLE = ("pragma journal_mode = wal", "pragma synchronous = full")


class Store(Protocol):
    def __init__(self, folder: Path) -> None: ...
    def load(self, memories: Memories) -> None: ...
    def insert(self, row: Row) -> None: ...
    def nearest(self, query: Vector, where: Filter) -> list[str]: ...
    def close(self) -> None: ...


def _terms(where: Filter) -> list[str]:
    terms = [f"user_id = '{where.user}'"] if where.user else []
    return [*terms, f"ts > {where.since}"] if where.since else terms


class Kote:
    def __init__(self, folder: Path) -> None:
        import kote

        self._connection = kote.connect(folder / "db")
        if self._connection.execute("show tables").fetchall():
            self._connection.execute("describe memory").fetchall()

    def load(self, memories: Memories) -> None:
        self._connection.register("source", memories.table())
        self._connection.execute("create table memory as from source")
        self._connection.unregister("source")

    def insert(self, row: Row) -> None:
        self._connection.execute(_INSERT, row)

    def nearest(self, query: Vector, where: Filter) -> list[str]:
        condition = " and ".join(_terms(where)) or "true"
        sql = f"select text from memory where {condition} order by cosineDistance(emb, ?) limit {K}"
        return [text for (text,) in self._connection.execute(sql, [query]).fetchall()]

    def close(self) -> None:
        self._connection.close()


class SqliteVec:
    """Partitioned by user, in large pages. APSW can load an extension where `sqlite3` cannot."""

    def __init__(self, folder: Path) -> None:
        import apsw
        import sqlite_vec

        self._connection = apsw.Connection(str(folder / "db"))
        self._connection.enable_load_extension(True)
        self._connection.load_extension(sqlite_vec.loadable_path())
        sizes = {"page_size": 32_768, "cache_size": -200_000, "mmap_size": 2**40}
        for setting in (*(f"pragma {name} = {size}" for name, size in sizes.items()), *_DURABLE):
            self._connection.execute(setting).fetchall()

    def load(self, memories: Memories) -> None:
        self._connection.execute(
            "create virtual table memory using vec0(id integer primary key, user_id text partition"
            f" key, ts integer, +text text, emb float[{WIDTH}] distance_metric=cosine)"
        )
        with self._connection:
            for n in range(len(memories)):
                self.insert(memories.row(n))
        self._connection.execute("pragma wal_checkpoint(truncate)").fetchall()

    def insert(self, row: Row) -> None:
        self._connection.execute(_INSERT, (*row[:-1], row.emb.tobytes()))

    def nearest(self, query: Vector, where: Filter) -> list[str]:
        condition = " and ".join([f"emb match ? and k = {K}", *_terms(where)])
        sql = f"select text from memory where {condition} order by distance"
        return [str(text) for (text,) in self._connection.execute(sql, [query.tobytes()])]

    def close(self) -> None:
        self._connection.close()


class LanceDb:
    """With indexes on the user and the time. It is exact until `index_vectors`."""

    PARTITIONS = 256

    def __init__(self, folder: Path) -> None:
        import lancedb

        self.probes: int | None = None
        self._database: Any = lancedb.connect(folder)
        self._table: Any = self._database.open_table("memory") if any(folder.iterdir()) else None

    def load(self, memories: Memories) -> None:
        from lancedb.index import Bitmap, BTree

        self._table = self._database.create_table("memory", memories.table())
        self._table.create_index("user_id", config=Bitmap())
        self._table.create_index("ts", config=BTree())

    def index_vectors(self) -> None:
        """Unquantised, so that probing every partition is exact."""
        from lancedb.index import IvfFlat

        config = IvfFlat("cosine", self.PARTITIONS, max_iterations=10, sample_rate=64)
        self._table.create_index("emb", config=config)

    def insert(self, row: Row) -> None:
        self._table.add(pa.Table.from_pylist([row._asdict()], self._table.schema))

    def nearest(self, query: Vector, where: Filter) -> list[str]:
        search = self._table.search(query).distance_type("cosine").select(["text", "_distance"])
        if terms := _terms(where):
            search = search.where(" and ".join(terms), prefilter=True)
        if self.probes:
            search = search.nprobes(self.probes)
        texts: list[str] = search.limit(K).to_arrow()["text"].to_pylist()
        return texts

    def close(self) -> None:
        self._database = self._table = None


class PlainSqlite:
    """The yardstick for a durable insert: an ordinary table, with the vector as bytes."""

    def __init__(self, folder: Path) -> None:
        self._connection = sqlite3.connect(folder / "db", isolation_level=None)
        for statement in (*_DURABLE, "create table memory (id, user_id, ts, text, emb)"):
            self._connection.execute(statement)

    def insert(self, row: Row) -> None:
        self._connection.execute(_INSERT, (*row[:-1], row.emb.tobytes()))

    def close(self) -> None:
        self._connection.close()


STORES: dict[str, type[Store]] = {"kote": Kote, "sqlite-vec": SqliteVec, "lancedb": LanceDb}
