"""SET, RESET and the `config` of a connection."""

from collections.abc import Callable
from typing import Any

from kote.errors import InvalidInputException
from kote.messages import refuse
from kote.settings import options

_VARIABLES = "python_enable_replacements"
_PROCESS_WIDE: dict[str, tuple[str, Callable[[Any], object]]] = {
    "threads": ("threads", int),
    "worker_threads": ("threads", int),
    "memory_limit": ("memory_limit", str),
    "max_memory": ("memory_limit", str),
    "temp_directory": ("temp_directory", str),
    "enable_progress_bar": (
        "progress",
        lambda it: _flag("enable_progress_bar", str(it).lower(), default=True),
    ),
}
# Values that describe what kote does anyway.
_FIXED = {
    "timezone": ("utc", "etc/utc", "gmt"),
    "autoinstall_known_extensions": ("false",),
    "autoload_known_extensions": ("false",),
    "python_scan_all_frames": ("false",),
    "preserve_insertion_order": ("true", "false"),
}
_originals: dict[str, object] = {}
"""The value of each of `kote.options` before SQL first set it."""


class Configuration:
    """Shared by a connection and its cursors."""

    def __init__(self, config: dict[str, object]) -> None:
        self.finds_variables = True
        self.divides_integers = False
        self._may_find_variables = True
        for name, value in config.items():
            self.set(name.lower(), value)
        # The SQL that this guards against must not be able to undo it.
        self._may_find_variables = self.finds_variables

    def set(self, name: str, value: object) -> None:
        """None resets."""
        text = str(value).lower()
        if name == _VARIABLES:
            is_on = _flag(name, text, default=True)
            if is_on and not self._may_find_variables:
                raise InvalidInputException(
                    f"Invalid Input Error: {name} was turned off in the connection's config"
                )
            self.finds_variables = is_on
        elif name == "integer_division":
            self.divides_integers = _flag(name, text, default=False)
        elif name in _PROCESS_WIDE:
            option, convert = _PROCESS_WIDE[name]
            original = _originals.setdefault(option, getattr(options, option))
            try:
                setattr(options, option, original if value is None else convert(value))
            except (TypeError, ValueError) as error:
                raise InvalidInputException(f"Invalid Input Error: {name}: {error}") from None
            if value is None:
                del _originals[option]
        elif name not in _FIXED:
            refuse(f"the setting {name}")
        elif value is not None and text not in _FIXED[name]:
            refuse(f"{name} = {value!r}")


def _flag(name: str, text: str, *, default: bool) -> bool:
    if text not in ("true", "false", "1", "0", "none"):
        raise InvalidInputException(f"Invalid Input Error: {name} is true or false")
    return default if text == "none" else text in ("true", "1")
