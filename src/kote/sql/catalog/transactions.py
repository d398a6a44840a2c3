"""One connection's transaction, and its turn to write."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from kote.errors import TransactionException
from kote.sql.catalog.database import Database
from kote.sql.catalog.entries import Catalog, StoredTable

_T = TypeVar("_T")


class _Open(NamedTuple):
    start: Catalog
    current: Catalog


class Transactions:
    """On a stored database, a transaction keeps the turn from its first write to its end."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._lock, self._turn = database.admit(self)
        self._open: _Open | None = None
        self._has_looked = False
        """Until it has, the transaction's snapshot may still move on."""
        self._has_lost = False
        """Whether the last one met a conflict. The next takes its turn at once, so it cannot."""

    @property
    def is_open(self) -> bool:
        return self._open is not None

    @property
    def catalog(self) -> Catalog:
        transaction = self._open
        if transaction is None:
            return self.database.catalog
        self._has_looked = True
        return transaction.current

    def writing(self, work: Callable[[], _T], *, takes_turn: bool = True) -> _T:
        """Not a context manager, since Ctrl-C can come before its `__exit__` has done anything."""
        turn = self._turn
        is_nested = self._lock._is_owned()  # type: ignore[attr-defined]
        with self._lock:
            if turn is None:
                return work()
            try:
                if takes_turn:
                    if not turn.is_held:
                        self._take_turn()
                    turn.ticket.is_tentative = False
                return work()
            finally:
                if not (is_nested or self._open):
                    try:
                        turn.end()
                    except BaseException:
                        turn.end()
                        raise

    def publish(self, before: Catalog, after: Catalog) -> None:
        """While `writing`, for a statement that has run."""
        if self._open:
            self._open = _Open(self._open.start, after)
        elif after is not before:
            self.database.commit(before, after)

    def publish_rows(self, before: Catalog, key: str, table: StoredTable) -> None:
        """The same but quicker, if only the rows of one table have changed."""
        if self._open:
            self._open = _Open(self._open.start, {**before, key: table})
        else:
            self.database.commit_rows(key, table)

    def begin(self, *, is_immediate: bool) -> None:
        def work() -> None:
            if self._open:
                raise TransactionException("Transaction Error: a transaction has already begun")
            if self._turn is not None and (is_immediate or self._has_lost):
                self._take_turn()
                self._turn.ticket.is_tentative = not is_immediate
            self._has_lost = False
            self._start()

        self.writing(work, takes_turn=False)

    def end(self, *, commits: bool) -> None:
        def work() -> None:
            transaction = self._open
            if transaction is None:
                raise TransactionException("Transaction Error: a transaction has not begun")
            try:
                if commits and transaction.current is not transaction.start:
                    self.writing(lambda: self.database.commit(*transaction))
            except TransactionException:
                self._has_lost = True
                raise
            finally:
                self._open = None

        self.writing(work, takes_turn=False)

    def atomically(self, work: Callable[[], _T]) -> _T:
        """Its statements all take effect, or none does."""

        def guarded() -> _T:
            outer = self._open
            try:
                if outer is None:
                    self._start()
                result = work()
                if outer is None and self._open:
                    self.end(commits=True)
            except BaseException:
                self._open = outer
                raise
            return result

        return self.writing(guarded)

    def close(self) -> None:
        """A statement that another thread is running ends its own turn, and changes nothing."""
        database, self.database, self._open = self.database, Database(), None
        turn, self._turn = self._turn, None
        if turn is not None and self._lock.acquire(blocking=False):
            try:
                turn.end()
            finally:
                self._lock.release()
        database.dismiss(self)

    def _start(self) -> None:
        catalog = self.database.catalog
        self._open, self._has_looked = _Open(catalog, catalog), False

    def _take_turn(self) -> None:
        transaction, turn = self._open, self._turn
        if transaction is not None and transaction.current is not transaction.start:
            self._open = None
            raise TransactionException(
                "Transaction Error: this transaction belongs to the process that began it, and "
                "not to a fork. It was rolled back here."
            )
        if turn is not None:
            turn.take()
        if transaction and not self._has_looked:
            self._start()
