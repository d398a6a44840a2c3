"""One connection's transaction, and its turn to write."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from kote.errors import TransactionException
from kote.locks import new_lock
from kote.sql.catalog import Catalog, Database, StoredTable, Turn

_T = TypeVar("_T")


class _Open(NamedTuple):
    start: Catalog
    current: Catalog


class Transactions:
    """A statement writes inside `with`. On a stored database, a transaction then keeps the turn."""

    def __init__(self, database: Database) -> None:
        self.database = database
        database.admit(self)
        self._open: _Open | None = None
        self._has_looked = False
        """Until it has, the transaction's snapshot may still move on."""
        self._has_lost = False
        """Whether the last one met a conflict. The next takes its turn at once, so it cannot."""
        self._turn: Turn | None = None
        self._lock = new_lock()
        self._depth = 0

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

    def __enter__(self) -> None:
        self._lock.acquire()
        self._depth += 1
        try:
            if self._turn is None or not self._turn.is_held:
                self._take_turn()
            assert self._turn is not None
            self._turn.set_tentative(False)
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *exception: object) -> None:
        try:
            self._depth -= 1
            if self._depth == 0 and not (self._open and self.database.is_stored):
                self._end_turn()
        finally:
            self._lock.release()

    def publish(self, before: Catalog, after: Catalog) -> None:
        """Inside `with`, for a statement that has run."""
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
        with self._lock:
            if self._open:
                raise TransactionException("Transaction Error: a transaction has already begun")
            if is_immediate or (self._has_lost and self.database.is_stored):
                with self:
                    self._start()
                if self._turn is not None:
                    self._turn.set_tentative(not is_immediate)
            else:
                self._start()
            self._has_lost = False

    def end(self, *, commits: bool) -> None:
        with self._lock:
            transaction = self._open
            if transaction is None:
                raise TransactionException("Transaction Error: a transaction has not begun")
            try:
                if commits and transaction.current is not transaction.start:
                    with self:
                        self.database.commit(*transaction)
            except TransactionException:
                self._has_lost = True
                raise
            finally:
                self._open = None
                if self._depth == 0:
                    self._end_turn()

    def atomically(self, work: Callable[[], _T]) -> _T:
        """Its statements all take effect, or none does."""
        with self:
            outer = self._open
            if outer is None:
                self._start()
            try:
                result = work()
            except BaseException:
                self._open = outer
                raise
            if outer is None and self._open:
                self.end(commits=True)
            return result

    def close(self) -> None:
        """A statement that another thread is running ends its own turn, and changes nothing."""
        database, self.database, self._open = self.database, Database(), None
        if self._lock.acquire(blocking=False):
            try:
                if self._depth == 0:
                    self._end_turn()
            finally:
                self._lock.release()
        database.dismiss(self)

    def _start(self) -> None:
        catalog = self.database.catalog
        self._open, self._has_looked = _Open(catalog, catalog), False

    def _take_turn(self) -> None:
        transaction = self._open
        has_written = transaction is not None and transaction.current is not transaction.start
        if has_written and self.database.is_stored:
            self._open = None
            raise TransactionException(
                "Transaction Error: this transaction belongs to the process that began it, and "
                "not to a fork. It was rolled back here."
            )
        self._turn = self.database.take_turn()
        if transaction and self.database.is_stored and not self._has_looked:
            self._start()

    def _end_turn(self) -> None:
        turn, self._turn = self._turn, None
        if turn is not None:
            turn.end()
