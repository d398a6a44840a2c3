"""Random memories of 20 users over 90 days, and the exact answers to questions about them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

WIDTH = 384
K = 3

_USERS = [f"u{n}" for n in range(20)]
_DAY = 86_400_000_000
_NOW = int(np.datetime64("2026-04-01", "us").astype(np.int64))

Vector = NDArray[np.float32]


class Filter(NamedTuple):
    user: str | None = None
    since: int | None = None
    """In microseconds."""


FILTERS = {
    "one user, 30 days": Filter("u1", _NOW - 30 * _DAY),
    "one user": Filter("u1"),
    "30 days": Filter(since=_NOW - 30 * _DAY),
    "every row": Filter(),
}


class Row(NamedTuple):
    id: int
    user_id: str
    ts: int
    text: str
    emb: Vector


def questions(count: int) -> Vector:
    return np.random.default_rng(1).standard_normal((count, WIDTH), dtype=np.float32)


class Memories:
    """In no order of user or time, so that statistics skip nothing."""

    def __init__(self, count: int) -> None:
        rng = np.random.default_rng(0)
        self.vectors = rng.standard_normal((count, WIDTH), dtype=np.float32)
        self._users = rng.integers(0, len(_USERS), count)
        self._times = _NOW - rng.integers(0, 90 * _DAY, count)

    def __len__(self) -> int:
        return len(self.vectors)

    def row(self, n: int) -> Row:
        return Row(n, _USERS[self._users[n]], int(self._times[n]), f"memory {n}", self.vectors[n])

    def table(self) -> pa.Table:
        columns = [
            np.arange(len(self)),
            pa.array(_USERS).take(self._users),
            self._times,
            pa.array([f"memory {n}" for n in range(len(self))], pa.string()),
            pa.FixedSizeListArray.from_arrays(self.vectors.ravel(), WIDTH),
        ]
        return pa.table(columns, names=Row._fields)

    def answers(self, queries: Vector) -> dict[str, list[list[str]]]:
        """For each filter and query, the texts of the nearest by cosine, in double precision."""
        parts = []
        for block in np.array_split(self.vectors, len(self) // 10_000 + 1):
            wide = block.astype(np.float64)
            parts.append(queries @ wide.T / np.linalg.norm(wide, axis=1))
        similarities = np.hstack(parts)
        found = {}
        for name, (user, since) in FILTERS.items():
            passes = self._times > (since or 0)
            if user:
                passes &= self._users == _USERS.index(user)
            rows = np.flatnonzero(passes)
            nearest = rows[np.argsort(-similarities[:, rows], axis=1)[:, :K]]
            found[name] = [[f"memory {n}" for n in each] for each in nearest]
        return found
