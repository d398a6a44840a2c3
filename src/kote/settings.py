"""`kote.options`, and the engine settings that follow from them."""

import contextlib
import operator
import os
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, SupportsIndex

from kote import _engine, machine

# The rest is left to Python, to pandas and to results that have been handed out.
_DEFAULT_MEMORY_SHARE = 0.8
# Libraries, stacks and allocators map far more than they touch, and paged buffers count too.
_DEFAULT_ADDRESS_SHARE = 0.2
# Below this, recording a call and starting a plan cost about as much as pandas' own work.
_DEFAULT_MIN_ROWS = 50_000
# A copy in the server costs half as much as reading it all, and lasts only while its session does.
_DEFAULT_DATABASE_READ_LIMIT = "1GB"
_MAX_THREADS = 1024
_MAX_RETRIES = 1000
_MAX_SECONDS = 86_400
_MAX_SIZE = 2**63 - 1

_SIZE = re.compile(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?))?b?", re.IGNORECASE)
_TRUTH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(
    ("0", "false", "no", "off"), False
)


def _count(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    count = operator.index(value)
    if not least <= count <= most:
        bound = f"at least {least}" if count < least else f"at most {most}"
        raise ValueError(f"{name} must be {bound}, not {count}")
    return count


def _size(name: str, value: object) -> int:
    if isinstance(value, str):
        match = _SIZE.fullmatch(value.strip())
        if match is None:
            raise ValueError(f"{name} must be a size such as '512MB' or '4GiB', not {value!r}")
        number, prefix, binary = match.groups()
        power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
        numerator, denominator = Decimal(number).as_integer_ratio()
        value = numerator * (1024 if binary else 1000) ** power // denominator
    return _count(name, value, 1, _MAX_SIZE)


def _parse_truth(text: str) -> bool:
    if text.lower() not in _TRUTH:
        raise ValueError(f"expected one of {', '.join(_TRUTH)}")
    return _TRUTH[text.lower()]


_PARSERS: dict[str, Callable[[str], object]] = {
    "threads": int,
    "memory_limit": str,
    "temp_directory": str,
    "min_rows": int,
    "progress": _parse_truth,
    "request_timeout": float,
    "request_retries": int,
    "database_read_limit": str,
}


class Options:
    """Settings for the whole process. Each starts from `KOTE_<NAME>` if that is set.

    >>> kote.options.memory_limit = "512MB"
    >>> with kote.options.override(threads=1):
    ...     df.amount.sum()
    """

    # With slots, a misspelt option is an error and not a new attribute.
    __slots__ = (
        "_database_read_limit",
        "_engine_settings",
        "_memory_limit",
        "_min_rows",
        "_progress",
        "_request_retries",
        "_request_timeout",
        "_temp_directory",
        "_threads",
        "_tuning",
    )

    def __init__(self) -> None:
        self._tuning: dict[str, Any] = {}
        self.threads = min(machine.usable_cores(), _MAX_THREADS)
        memory = machine.usable_memory() * _DEFAULT_MEMORY_SHARE
        self.memory_limit = int(min(memory, machine.address_space() * _DEFAULT_ADDRESS_SHARE))
        self.temp_directory = None
        self.min_rows = _DEFAULT_MIN_ROWS
        self.progress = True
        self.request_timeout = 30
        self.request_retries = 5
        self.database_read_limit = _DEFAULT_DATABASE_READ_LIMIT
        for name, parse in _PARSERS.items():
            variable = f"KOTE_{name.upper()}"
            if text := os.environ.get(variable, "").strip():
                try:
                    setattr(self, name, parse(text))
                except ValueError as error:
                    raise ValueError(f"{variable}={text!r} is not valid: {error}") from None

    @property
    def threads(self) -> int:
        """How many threads run a plan. By default, one for each core that the process may use."""
        return self._threads

    @threads.setter
    def threads(self, value: int) -> None:
        self._threads = _count("threads", value, 1, _MAX_THREADS)
        self._engine_settings = _engine.Settings(threads=self._threads, **self._tuning)

    @property
    def memory_limit(self) -> int:
        """The engine's budget in bytes. Takes sizes such as "512MB" (1000s) or "4GiB" (1024s)."""
        return self._memory_limit

    @memory_limit.setter
    def memory_limit(self, value: int | str) -> None:
        self._memory_limit = _size("memory_limit", value)
        _engine.set_memory_limit(self._memory_limit)

    @property
    def temp_directory(self) -> str:
        """Where private temporary files go. `None` selects the system's folder."""
        return os.fsdecode(_engine.spill_directory())

    @temp_directory.setter
    def temp_directory(self, value: str | os.PathLike[str] | None) -> None:
        if not isinstance(value, str | os.PathLike | None):
            raise TypeError(f"temp_directory must be a path, not {value!r}")
        if value is not None and not os.path.isdir(value):
            raise ValueError(f"temp_directory must be an existing folder, not {os.fspath(value)!r}")
        self._temp_directory = None if value is None else os.path.abspath(value)
        _engine.set_spill_directory(os.fsencode(self._temp_directory or ""))

    @property
    def min_rows(self) -> int:
        """Data with fewer rows goes straight to pandas. With 0 the engine runs all that it can."""
        return self._min_rows

    @min_rows.setter
    def min_rows(self, value: int) -> None:
        self._min_rows = _count("min_rows", value, 0, _MAX_SIZE)

    @property
    def progress(self) -> bool:
        """Whether long work may show a progress bar."""
        return self._progress

    @progress.setter
    def progress(self, value: bool) -> None:
        if not isinstance(value, bool):
            raise TypeError(f"progress must be True or False, not {value!r}")
        self._progress = value

    @property
    def database_read_limit(self) -> int:
        """A PostgreSQL result that is expected to be larger stays there until it is needed."""
        return self._database_read_limit

    @database_read_limit.setter
    def database_read_limit(self, value: int | str) -> None:
        self._database_read_limit = _size("database_read_limit", value)

    @property
    def request_timeout(self) -> float:
        """The seconds for which a server may stay silent before a request counts as failed."""
        return self._request_timeout

    @request_timeout.setter
    def request_timeout(self, value: float) -> None:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise TypeError(f"request_timeout must be a number of seconds, not {value!r}")
        if not 0 < value <= _MAX_SECONDS:
            raise ValueError(f"request_timeout must be above 0 and at most a day, not {value}")
        self._request_timeout = value

    @property
    def request_retries(self) -> int:
        """How many times a request is sent again after 429, 5xx, a timeout or a lost connection."""
        return self._request_retries

    @request_retries.setter
    def request_retries(self, value: int) -> None:
        self._request_retries = _count("request_retries", value, 0, _MAX_RETRIES)

    @contextlib.contextmanager
    def override(self, **values: object) -> Iterator[None]:
        """Set options for the length of a `with` block."""
        if unknown := values.keys() - _PARSERS.keys():
            raise TypeError(f"no option {min(unknown)!r}; the options are {', '.join(_PARSERS)}")
        with contextlib.ExitStack() as undo:
            for name, value in values.items():
                undo.callback(setattr, self, name, getattr(self, f"_{name}"))
                setattr(self, name, value)
            yield

    def __repr__(self) -> str:
        return f"Options({', '.join(f'{name}={getattr(self, name)!r}' for name in _PARSERS)})"

    def _tune(self, tuning: dict[str, Any]) -> None:
        self._engine_settings = _engine.Settings(threads=self._threads, **tuning)
        self._tuning = tuning


_engine.watch_cgroups([str(group) for group in machine.limiting_groups()])
options = Options()
_cpu_level = _engine.cpu_levels()[-1]


def engine_settings() -> _engine.Settings:
    """What to run a plan with now."""
    return options._engine_settings


@contextlib.contextmanager
def tuned(
    *,
    morsel_rows: int | None = None,
    batch_rows: int | None = None,
    disabled: Sequence[str] | None = None,
    cpu_level: str | None = None,
) -> Iterator[None]:
    """Change the engine's inner settings for a `with` block, so that tests reach rare paths.

    `disabled` holds names from `_engine.switches()`, and `cpu_level` is one of
    `_engine.cpu_levels()`. None of these may change an answer.
    """
    changes = {"morsel_rows": morsel_rows, "batch_rows": batch_rows, "disabled": disabled}
    with contextlib.ExitStack() as undo:
        undo.callback(options._tune, options._tuning)
        options._tune(options._tuning | {k: v for k, v in changes.items() if v is not None})
        if cpu_level is not None:
            undo.callback(_set_cpu_level, _cpu_level)
            _set_cpu_level(cpu_level)
        yield


def _set_cpu_level(level: str) -> None:
    global _cpu_level
    _engine.set_cpu_level(level)
    _cpu_level = level
