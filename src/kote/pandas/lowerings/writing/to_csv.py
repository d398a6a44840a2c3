"""`to_csv`. pandas checks the arguments, spells the header and opens the file, and no more."""

import codecs
import csv
import io
import os
import re
from typing import Any

import pandas

from kote import _engine, progress
from kote._engine import CsvFormat, Expr, Plan
from kote.pandas import internals
from kote.pandas.face.registry import lowers
from kote.pandas.face.targets import local_path
from kote.pandas.lowerings.writing import csv_by_pandas
from kote.pandas.lowerings.writing.csv_dialect import Dialect
from kote.pandas.lowerings.writing.csv_fields import Speller
from kote.pandas.plans import Decline, FramePlan, Labels, SeriesPlan
from kote.pandas.plans.fallback import InPandas
from kote.pandas.plans.pieces import are_too_many
from kote.sinks.streaming import streamed

_MODE = re.compile(r"[wax][tb]?\+?[tb]?")
_FILE_KEYWORDS = ("encoding", "errors", "compression")
_TEXT_KEYWORDS: dict[str, Any] = {
    "sep": ",",
    "na_rep": "",
    "float_format": None,
    "header": True,
    "index": True,
    "index_label": None,
    "quoting": None,
    "quotechar": '"',
    "lineterminator": None,
    "chunksize": None,
    "date_format": None,
    "doublequote": True,
    "escapechar": None,
    "decimal": ".",
}


@lowers("DataFrame.to_csv", "Series.to_csv")
def to_csv(
    data: FramePlan | SeriesPlan, path_or_buf: object = None, **keywords: Any
) -> str | Decline | None:
    path, mode = local_path(path_or_buf), keywords.get("mode", "w")
    if path is None and path_or_buf is not None and not hasattr(path_or_buf, "write"):
        return Decline("the target is not a local path or a buffer")
    if type(mode) is not str or not _MODE.fullmatch(mode) or keywords.get("storage_options"):
        return Decline(
            "the mode is not one that writes, appends or creates, or there are storage options"
        )
    opening = {"compression": "infer"} | {k: keywords[k] for k in _FILE_KEYWORDS if k in keywords}
    method = internals.compression_method(path_or_buf, opening["compression"])
    if "a" in mode and method in ("zip", "tar"):
        return Decline("appending to an archive rewrites its end")
    if method and path is None and not isinstance(path_or_buf, io.BufferedIOBase):
        return Decline("a buffer of text cannot be compressed")
    target: Any = io.StringIO() if path_or_buf is None else path or path_or_buf
    with progress.share(progress.PROBES):
        text = _CsvText(data, keywords)
    text.write(target, mode, opening)
    return target.getvalue() if path_or_buf is None else None


class _CsvText:
    """What one call will write. Making it raises `Decline` unless that is exactly pandas' text.

    If the engine cannot spell a frame that is too large to hold, pandas does so piece by piece.
    """

    header: str
    format: CsvFormat
    plan: Plan
    values: list[Expr]

    def __init__(self, data: FramePlan | SeriesPlan, keywords: dict[str, Any]) -> None:
        known = {*_TEXT_KEYWORDS, *_FILE_KEYWORDS, "columns", "mode", "storage_options"}
        if unknown := keywords.keys() - known:
            raise Decline(f"the lowering does not take {min(unknown)}")
        given = {name: keywords.get(name, default) for name, default in _TEXT_KEYWORDS.items()}
        frame = _chosen_columns(data, keywords.get("columns"))
        if type(given["index"]) is not bool or not frame.columns:
            raise Decline("index is not a boolean, or there are no columns")
        self.header = _header(frame, given)
        self._frame, self._given = frame, given
        self._chunk_rows = _chunk_rows(given["chunksize"], len(frame.columns))
        self._fallback: InPandas | None = None
        try:
            self._prepare(frame, given)
        except Decline as decline:
            has_levels = given["index"] and frame.index.has_levels()
            if has_levels or not are_too_many(frame.rows, frame.columns):
                raise
            owner = "Series" if isinstance(data, SeriesPlan) else "DataFrame"
            self._fallback = InPandas(f"{owner}.to_csv", decline.reason)

    def _prepare(self, frame: FramePlan, given: dict[str, Any]) -> None:
        dialect = Dialect(
            given["sep"],
            given["lineterminator"] or os.linesep,
            given["quoting"] or csv.QUOTE_MINIMAL,
            given["quotechar"],
            given["escapechar"],
            bool(given["doublequote"]),
        )
        is_alone = len(frame.columns) == 1 and not given["index"]
        spellings = (given[name] for name in ("na_rep", "float_format", "date_format", "decimal"))
        speller = Speller(frame.rows, dialect, is_alone, *spellings)
        fields = speller.index(frame.index) if given["index"] else []
        fields += map(speller.column, frame.columns)
        self.format = dialect.format([field.spelling for field in fields], self._chunk_rows)
        self.values = [value for field in fields for value in field.values]
        self.plan = frame.rows.plan

    def write(self, target: object, mode: str, opening: dict[str, Any]) -> None:
        with internals.open_file(target, mode, **opening) as opened:
            file = opened.handle
            if self.header:
                file.write(self.header)
            if self._fallback is not None:
                csv_by_pandas.write_rows(
                    self._frame, file, self._given, self._chunk_rows, self._fallback
                )
                return
            is_plain_file = type(target) is str and opened.compression["method"] is None
            with streamed(self.plan, self.values) as stream:
                try:
                    if is_plain_file and self._goes_on_in_utf8(file.encoding):
                        file.flush()
                        _engine.write_csv(stream, self.format, file.fileno())
                    else:
                        _engine.write_csv(stream, self.format, lambda b: file.write(b.decode()))
                except _engine.UnwritableField:
                    raise csv.Error("need to escape, but no escapechar set") from None

    def _goes_on_in_utf8(self, encoding: str) -> bool:
        name = codecs.lookup(encoding).name
        return name == "utf-8" or (name == "utf-8-sig" and bool(self.header))


def _chosen_columns(data: FramePlan | SeriesPlan, columns: object) -> FramePlan:
    if isinstance(data, SeriesPlan):
        labels = pandas.Series(name=data.name, dtype=object).to_frame().columns
        data = FramePlan(data.index, data.columns, Labels.of(labels))
    if columns is None:
        return data
    if isinstance(columns, pandas.Index) and data.labels.is_text:
        columns = columns.tolist()
    if not isinstance(columns, list | tuple) or not data.labels.is_flat:
        raise Decline("columns is not a list of flat labels")
    places = [data.labels.find(label) for label in columns if type(label) in (str, int)]
    found = [place for place in places if place is not None]
    if len(found) != len(columns):
        raise Decline("a label in columns does not name exactly one column")
    return data.select(found)


def _header(frame: FramePlan, given: dict[str, Any]) -> str:
    names = frame.index.names
    if frame.index.has_levels():
        index = pandas.MultiIndex.from_arrays([[]] * len(names), names=names)
    else:
        index = pandas.RangeIndex(0, name=names[0])
    try:
        header: str = pandas.DataFrame(index=index, columns=frame.labels.index).to_csv(**given)
    except (TypeError, ValueError, ArithmeticError, AssertionError, csv.Error):
        raise Decline("pandas refuses the arguments") from None
    return header


def _chunk_rows(chunksize: object, width: int) -> int:
    if chunksize is None:
        return max(internals.CSV_CHUNK_CELLS // width, 1)
    if type(chunksize) is not int or not 0 < chunksize < 2**63:
        raise Decline("chunksize is not a positive int")
    return chunksize
