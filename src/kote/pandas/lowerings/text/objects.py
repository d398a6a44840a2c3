"""`.str` on strings that are objects, where pandas follows Python's rules."""

from collections.abc import Mapping, Sequence

from kote._engine import call
from kote.pandas.lowerings.text.arrow_kernels import plain_arrow_function
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.plans import Decline

_FOR_ANY_TEXT = frozenset(
    [
        "__getitem__",
        "get",
        "len",
        "lstrip",
        "removeprefix",
        "removesuffix",
        "rstrip",
        "slice",
        "strip",
        "contains",
        "endswith",
        "replace",
        "rsplit",
        "split",
        "startswith",
    ]
)
_FOR_ASCII = frozenset(["capitalize", "lower", "swapcase", "title", "upper", "zfill"])
_PLAIN_KEYWORDS = frozenset(
    ["i", "key", "na", "pat", "regex", "repl", "start", "stop", "to_strip", "n", "width"]
)


def require_same_rule(
    name: str, texts: Texts, args: Sequence[object], kwargs: Mapping[str, object]
) -> None:
    """Decline unless the engine's rule for this call on `str` is Python's too."""
    is_plain = len(args) <= (1 if name == "contains" else 2) and kwargs.keys() <= _PLAIN_KEYWORDS
    if not is_plain or name not in _FOR_ANY_TEXT | _FOR_ASCII:
        raise Decline(f"no exact rule for this {name} of objects")
    is_ascii = plain_arrow_function("string_is_ascii")(texts.expr)
    if name in _FOR_ASCII and texts.rows.any(call("not", is_ascii)):
        raise Decline("beyond ASCII, Python's rules differ from Arrow's")
