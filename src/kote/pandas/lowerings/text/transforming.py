"""Methods without a pattern: length, case, classes of characters, trimming, slicing and padding."""

import functools
from typing import Any

import pyarrow.compute as pc

from kote._engine import TextFunction, call, literal
from kote.pandas.lowerings.text.accessor import text_method
from kote.pandas.lowerings.text.arguments import integer_argument, text_argument
from kote.pandas.lowerings.text.arrow_kernels import arrow_function, plain_arrow_function
from kote.pandas.lowerings.text.texts import Texts
from kote.pandas.plans import Column, Decline
from kote.pandas.plans.dtypes import STRING

# No white space lies beyond the ideographic space.
WHITESPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))

_CASES = ("lower", "upper", "title", "capitalize", "swapcase")
# For each class of characters, Arrow's kernel for ASCII if it has one that agrees.
_CLASSES = {
    "alnum": "ascii_is_alnum",
    "alpha": "ascii_is_alpha",
    "decimal": "ascii_is_decimal",
    "digit": "ascii_is_decimal",
    "numeric": "ascii_is_decimal",
    "lower": "ascii_is_lower",
    "upper": "ascii_is_upper",
    "title": "ascii_is_title",
    "space": None,
}
_PADS = {"left": "utf8_lpad", "right": "utf8_rpad", "both": "utf8_center"}


@text_method("len")
def length(texts: Texts) -> Column:
    return texts.integers(TextFunction.length()(texts.expr))


def _change_case(case: str, texts: Texts) -> Column:
    return texts.strings(plain_arrow_function(f"utf8_{case}", f"ascii_{case}")(texts.expr))


def _test_class(kernel: str, on_ascii: str | None, texts: Texts) -> Column:
    return texts.booleans(plain_arrow_function(kernel, on_ascii)(texts.expr))


def _strip(left: bool, right: bool, texts: Texts, to_strip: object = None) -> Column:
    characters = WHITESPACE if to_strip is None else text_argument(to_strip)
    return texts.strings(TextFunction.trim(characters, left, right)(texts.expr))


@text_method("slice")
def sliced(texts: Texts, start: object = None, stop: object = None, step: object = None) -> Column:
    first, end, stride = (None if n is None else integer_argument(n) for n in (start, stop, step))
    if stride is None or stride == 1:
        return texts.strings(TextFunction.slice(first or 0, end)(texts.expr))
    if first is None:
        first = -1 if stride < 0 else 0
    options = pc.SliceOptions(first, end, stride)
    return texts.strings(arrow_function("utf8_slice_codeunits", options)(texts.expr))


@text_method("get")
def character(texts: Texts, i: object) -> Column:
    position = integer_argument(i)
    found = TextFunction.slice(position, position + 1 or None)(texts.expr)
    is_inside = call("ne", found, literal("", STRING))
    return texts.strings(call("if_else", is_inside, found, literal(None, STRING)))


@text_method("__getitem__")
def subscript(texts: Texts, key: object) -> Column:
    if type(key) is slice:
        return sliced(texts, key.start, key.stop, key.step)
    return character(texts, key)


@text_method("slice_replace")
def slice_replace(
    texts: Texts, start: object = None, stop: object = None, repl: object = None
) -> Column:
    options = pc.ReplaceSliceOptions(
        0 if start is None else integer_argument(start),
        2**63 - 1 if stop is None else integer_argument(stop),
        "" if repl is None else text_argument(repl),
    )
    return texts.strings(arrow_function("utf8_replace_slice", options)(texts.expr))


@text_method("removeprefix")
def remove_prefix(texts: Texts, prefix: object) -> Column:
    affix = text_argument(prefix)
    return _cut_where(texts, TextFunction.starts_with(affix), len(affix), None)


@text_method("removesuffix")
def remove_suffix(texts: Texts, suffix: object) -> Column:
    affix = text_argument(suffix)
    return _cut_where(texts, TextFunction.ends_with(affix), 0, -len(affix) or None)


def _cut_where(texts: Texts, test: TextFunction, start: int, stop: int | None) -> Column:
    text = texts.expr
    return texts.strings(call("if_else", test(text), TextFunction.slice(start, stop)(text), text))


@text_method("pad")
def pad(texts: Texts, width: object, side: object = "left", fillchar: object = " ") -> Column:
    size, fill, kernel = _width(width), text_argument(fillchar), _PADS.get(text_argument(side))
    if kernel is None or len(fill) != 1:
        raise Decline("side or fillchar is not valid")
    # Where the padding is odd, Python centres by the parity of the width.
    options = pc.PadOptions(size, fill, lean_left_on_odd_padding=size % 2 == 0)
    return texts.strings(arrow_function(kernel, options, shown=str(size))(texts.expr))


def _pad_side(side: str, texts: Texts, width: object, fillchar: object = " ") -> Column:
    return pad(texts, width, side, fillchar)


@text_method("zfill")
def zero_fill(texts: Texts, width: object) -> Column:
    size = _width(width)
    function = arrow_function("utf8_zero_fill", pc.ZeroFillOptions(size), shown=str(size))
    return texts.strings(function(texts.expr))


def _width(width: object) -> int:
    size = integer_argument(width)
    if not 0 <= size <= 4096:
        raise Decline("the width is negative, or so large that one batch would be too")
    return size


def _register() -> None:
    methods: dict[str, Any] = {
        **{case: (_change_case, case) for case in _CASES},
        **{f"is{n}": (_test_class, f"utf8_is_{n}", fast) for n, fast in _CLASSES.items()},
        "isascii": (_test_class, "string_is_ascii", None),
        "strip": (_strip, True, True),
        "lstrip": (_strip, True, False),
        "rstrip": (_strip, False, True),
        "rjust": (_pad_side, "left"),
        "ljust": (_pad_side, "right"),
        "center": (_pad_side, "both"),
    }
    for name, (method, *constants) in methods.items():
        text_method(name)(functools.partial(method, *constants))


_register()
