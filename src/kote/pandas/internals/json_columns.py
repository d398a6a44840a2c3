"""What `read_json` does to a frame once the text is parsed."""

from typing import Any

from pandas.io.json._json import FrameParser


def convert_as_read_json(frame: Any) -> Any:
    """Looks for dates and numbers in its labels and columns, as a call with no options does."""
    parser = FrameParser("", "records", dtype=True, convert_dates=True, keep_default_dates=True)
    return parser._try_convert_types(parser._convert_axes(frame))
