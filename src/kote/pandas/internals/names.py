"""Classes, constants and functions of pandas that have no public name."""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import pandas
from pandas._config import using_string_dtype
from pandas._libs import lib
from pandas.api.typing import JsonReader
from pandas.core import common, indexing
from pandas.core.arrays.arrow.accessors import ArrowAccessor
from pandas.core.arrays.categorical import CategoricalAccessor
from pandas.core.arrays.sparse.accessor import BaseAccessor
from pandas.core.dtypes import dtypes
from pandas.core.generic import NDFrame
from pandas.core.groupby import indexing as groupby_indexing
from pandas.core.groupby.groupby import BaseGroupBy
from pandas.core.indexes import accessors
from pandas.core.indexes.accessors import ArrowTemporalProperties, Properties
from pandas.core.ops.common import _maybe_match_name
from pandas.core.strings.accessor import StringMethods
from pandas.core.window.rolling import BaseWindow
from pandas.io.parsers import TextFileReader

Block: TypeAlias = Any
Manager: TypeAlias = Any
Values: TypeAlias = Any
"""One column's values: a NumPy array or a pandas extension array."""

NO_DEFAULT: Any = lib.no_default
MaskedDtype: Any = dtypes.BaseMaskedDtype
PandasData: Any = NDFrame
ExtensionArray: Any = pandas.api.extensions.ExtensionArray
LocIndexer: Any = indexing._LocIndexer
ILocIndexer: Any = indexing._iLocIndexer
AtIndexer: Any = indexing._AtIndexer
IAtIndexer: Any = indexing._iAtIndexer
GroupByNthSelector: Any = groupby_indexing.GroupByNthSelector
TIME_ARRAYS = (pandas.arrays.DatetimeArray, pandas.arrays.TimedeltaArray)
DatetimeProperties: Any = accessors.DatetimeProperties
PeriodProperties: Any = accessors.PeriodProperties
TimedeltaProperties: Any = accessors.TimedeltaProperties
COMPANION_CLASSES: tuple[type, ...] = (
    BaseGroupBy,
    BaseWindow,
    StringMethods,
    Properties,
    CategoricalAccessor,
    ArrowTemporalProperties,
    ArrowAccessor,
    BaseAccessor,
    TextFileReader,
    JsonReader,
)
"""Bases of the objects that stand between a frame and a result, as `df.groupby(...)` does."""

SINCE_3_1 = tuple(map(int, pandas.__version__.split(".")[:2])) >= (3, 1)

MANAGER = "_mgr"
"""The attribute through which pandas reaches an object's data."""
PENDING = "_kote_pending"
"""Where a group keeps what will make its manager, and has its `axes` and `iget` until then."""


apply_if_callable: Callable[[Any, Any], Any] = common.apply_if_callable
"""An argument's value for an object: a function or a `pd.col` expression is applied to it."""
common_name: Callable[[Any, Any], Hashable] = _maybe_match_name
"""The name of the result of an operator, from two things that have a `name`."""


infers_strings: Callable[[], bool] = using_string_dtype
"""The option "future.infer_string", without the warning that reading it gives."""
