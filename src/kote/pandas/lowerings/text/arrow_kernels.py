"""Arrow's string kernels as functions of the engine."""

import functools
from typing import TYPE_CHECKING, Any

from kote._engine import TextFunction
from kote.pandas.plans import Decline

if TYPE_CHECKING:
    from kote._engine import ArrowKernel


def arrow_function(
    kernel: str, options: Any, *, shown: str = "", ascii_options: Any = None
) -> TextFunction:
    """`kernel` with pyarrow's `options`. `ascii_options` mean the same on ASCII, and cost less."""
    on_ascii = None if ascii_options is None else _with_options(kernel, ascii_options)
    name = f"{kernel}[{shown}]" if shown else kernel
    try:
        return TextFunction.from_arrow(name, _with_options(kernel, options), on_ascii)
    except ValueError as error:
        raise Decline(str(error)) from None


@functools.cache
def plain_arrow_function(kernel: str, on_ascii: str | None = None) -> TextFunction:
    """A kernel that has no options."""
    return TextFunction.from_arrow(
        kernel, (kernel, "", b""), (on_ascii, "", b"") if on_ascii else None
    )


def _with_options(kernel: str, options: Any) -> "ArrowKernel":
    return kernel, type(options).__name__, options.serialize().to_pybytes()
