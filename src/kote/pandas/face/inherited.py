"""What kind of call each name in pandas' API is, where that matters to kote."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


UNTOUCHED = _names(
    """
    __bool__ __copy__ __deepcopy__ __class__ __class_getitem__ __contains__ __dir__
    __finalize__ __getattr__ __getstate__ __init__ __init_subclass__ __iter__ __len__
    __setattr__ __setstate__
    _repr_data_resource_ _repr_fits_horizontal_ _repr_fits_vertical_ _repr_latex_
    attrs axes flags get items keys name ndim pipe pop
    """
)
"""Members of a frame or Series that are inherited as they are, or that `members` defines."""

WITHOUT_ROW_WORK = _names(
    """
    __array__ __arrow_c_stream__ __dataframe__ __delitem__ __repr__ __sizeof__
    _repr_html_ add_prefix add_suffix array cat droplevel dt ewm expanding from_arrow from_dict
    from_records groupby head item nbytes rename_axis reorder_levels resample
    rolling select_dtypes set_axis set_flags squeeze str style swaplevel tail to_dict to_frame
    to_list to_numpy to_pickle to_records tolist values
    """
)
"""Constructors, hand-outs and changes of labels. When pandas runs one it is not a fallback."""

RETURN_CELLS = _names("DataFrame.__getitem__ Series.__getitem__ Series.item")
"""What these return is kote's already, or else the user's own object, out of a cell."""

COMPANION_WITHOUT_ROW_WORK = _names(
    "__getitem__ categories close codes ewm expanding ndim ordered resample rolling tz unit"
)

UNTOUCHED_FUNCTIONS = _names(
    """
    bdate_range col date_range describe_option eval get_option interval_range option_context
    period_range read_hdf reset_option set_eng_float_format set_option show_versions test
    timedelta_range
    """
)
"""Functions that do no row work, or that read their caller's variables."""

FUNCTIONS_WITHOUT_ROW_WORK = _names("array read_pickle to_pickle")

WARN_WHEN_CHAINED = _names("bfill clip ffill fillna interpolate mask replace where")
"""Methods that warn if they are called on a temporary with `inplace=True`."""

WRITE_FILES = _names(
    """
    to_csv to_excel to_feather to_html to_json to_latex to_markdown to_orc to_parquet to_pickle
    to_stata to_string to_xml
    """
)
"""Methods whose first argument may be the path of a file to write."""

COPY_COLUMNS = frozenset(
    f"{owner}.{name}"
    for owner in ("DataFrame", "Series")
    for name in _names("cummax cummin cumprod cumsum diff pct_change rank")
)
"""Calls for which pandas makes at least one more array of each column."""

BOX_VALUES = _names("DataFrame.map DataFrame.to_dict Series.to_dict Series.tolist")
"""Calls that make a Python object of each value."""

INTERLEAVE = _names(
    """
    DataFrame.T DataFrame.__array__ DataFrame.to_numpy DataFrame.transpose DataFrame.values
    Series.__array__ Series.to_numpy
    """
)
"""Calls that copy columns of several dtypes into one array, of objects if any is text."""
