"""What each of ClickHouse's functions is in our dialect. `$1` is its first argument.

Of several forms, the one with as many arguments is taken. `...` stands for all of them.
"""

INTEGERS = {
    "int8": "tinyint",
    "int16": "smallint",
    "int32": "integer",
    "int64": "bigint",
    "uint8": "utinyint",
    "uint16": "usmallint",
    "uint32": "uinteger",
    "uint64": "ubigint",
}

_TRUNCATIONS = {
    **dict.fromkeys(("year", "quarter", "month"), "date"),
    **dict.fromkeys(("day", "hour", "minute"), "timestamp_s"),
}
_UNITS = ("year", "quarter", "month", "week", "day", "hour", "minute", "second")
_FROM = "case when $2 = 0 then left({0}, 0) else substring({0}, $2) end"
_SUBSTRING = f"{_FROM}; left({_FROM}, $3)"
_IF_PRESENT = "case when $1 is not null then {} end"
_NORMS = ("L1", "L2", "L2Squared", "Linf")
_AS_OURS = "abs acos asin atan cbrt cos exp log10 log2 sin sqrt tan"

PREDICATES = {
    "equals": "$1 = $2",
    "notEquals": "$1 <> $2",
    "less": "_clickhouse_lt($1, $2)",
    "lessOrEquals": "_clickhouse_le($1, $2)",
    "greater": "_clickhouse_gt($1, $2)",
    "greaterOrEquals": "_clickhouse_ge($1, $2)",
    "between": "_clickhouse_ge($1, $2) and _clickhouse_le($1, $3)",
    "isNull": "$1 is null",
    "isNotNull": "$1 is not null",
    "isNaN": "isnan($1)",
    "isFinite": "isfinite($1)",
    "empty": "_clickhouse_length($1) = 0",
    "notEmpty": "_clickhouse_length($1) > 0",
    "startsWith": "starts_with($1, $2)",
    "endsWith": "ends_with($1, $2)",
    "like": r"$1 like $2 escape '\'",
    "ilike": r"$1 ilike $2 escape '\'",
    "notLike": r"$1 not like $2 escape '\'",
    "match": "regexp_matches($1, $2, 's')",
    "has": "coalesce(list_contains($1, $2), false)",
}

SCALARS = {
    **{name: f"{name}($1)" for name in _AS_OURS.split()},
    **{name: f"_clickhouse_{name}($1, $2)" for name in ("plus", "minus", "multiply", "divide")},
    "negate": "_clickhouse_negate($1)",
    "modulo mod": "_clickhouse_modulo($1, $2)",
    "intDiv": "_clickhouse_int_div($1, $2)",
    "round": "_clickhouse_round($1); _clickhouse_round($1, $2)",
    "floor": "floor($1)",
    "ceil ceiling": "ceil($1)",
    "trunc truncate": "trunc($1)",
    "log ln": "ln($1)",
    "pow power": "pow($1, $2)",
    "sign": "sign($1)",
    "pi": "pi()",
    "rand": "floor(random() * 4294967296)::uinteger",
    "greatest": "greatest(...)",
    "least": "least(...)",
    "coalesce ifNull": "coalesce(...)",
    "nullIf": "nullif($1, $2)",
    "assumeNotNull": "_clickhouse_or_default($1)",
    "toNullable materialize": "$1",
    # Conversions
    "toString": "_clickhouse_text($1)",
    **{
        f"to{name}{suffix}": form.format(type)
        for name, type in INTEGERS.items()
        for suffix, form in (
            ("", "_clickhouse_checked_whole($1)::{}"),
            ("OrNull", "try_cast(_clickhouse_whole($1) as {})"),
            ("OrZero", _IF_PRESENT.format("coalesce(try_cast(_clickhouse_whole($1) as {}), 0)")),
        )
    },
    "toFloat32": "$1::float",
    "toFloat64": "$1::double",
    "toFloat64OrNull": "try_cast($1 as double)",
    "toFloat64OrZero": _IF_PRESENT.format("coalesce(try_cast($1 as double), 0)"),
    "toBool": "$1::boolean",
    "toDate toDate32 date": "_clickhouse_date($1)",
    "toDateTime fromUnixTimestamp": "date_trunc('second', _clickhouse_moment($1))::timestamp_s",
    "toUnixTimestamp": "_clickhouse_whole(_clickhouse_moment($1))::bigint",
    # Text
    "length": "_clickhouse_length($1)",
    "lengthUTF8 char_length": "length($1)",
    "upper ucase": "_clickhouse_upper($1)",
    "lower lcase": "_clickhouse_lower($1)",
    "upperUTF8": "upper($1)",
    "lowerUTF8": "lower($1)",
    "substring substr mid": _SUBSTRING.format("_clickhouse_ascii($1)"),
    "substringUTF8": _SUBSTRING.format("$1"),
    "left": "left(_clickhouse_ascii($1), $2)",
    "right": "right(_clickhouse_ascii($1), $2)",
    "leftUTF8": "left($1, $2)",
    "rightUTF8": "right($1, $2)",
    "reverseUTF8": "reverse($1)",
    "position": "if(strpos($1, $2) = 0, 0, strlen(left($1, strpos($1, $2) - 1)) + 1)",
    "positionUTF8": "strpos($1, $2)",
    "trim trimBoth": "trim($1, ' '); trim($1, $2)",
    "ltrim trimLeft": "ltrim($1, ' '); ltrim($1, $2)",
    "rtrim trimRight": "rtrim($1, ' '); rtrim($1, $2)",
    "replace replaceAll": "replace($1, $2, $3)",
    "replaceRegexpOne": "regexp_replace($1, $2, $3, 's')",
    "replaceRegexpAll": "regexp_replace($1, $2, $3, 'gs')",
    "repeat": "repeat($1, $2)",
    "splitByChar splitByString": "string_split($2, $1)",
    # Times
    "now": "date_trunc('second', now())::timestamp_s",
    "today": "today()",
    "yesterday": "today() - 1",
    "toYear year": "year($1)",
    "toQuarter quarter": "quarter($1)",
    "toMonth month": "month($1)",
    "toDayOfMonth day": "day($1)",
    "toDayOfWeek": "isodow($1)",
    "toDayOfYear": "dayofyear($1)",
    "toISOWeek": "week($1)",
    "toHour hour": "hour($1)",
    "toMinute minute": "minute($1)",
    "toSecond second": "second($1)",
    "toYYYYMM": "year($1) * 100 + month($1)",
    "toYYYYMMDD": "year($1) * 10000 + month($1) * 100 + day($1)",
    "toMonday": "date_trunc('week', $1)::date",
    "toStartOfWeek": "$1::date - dayofweek($1)::integer",
    **{f"toStartOf{unit}": f"date_trunc('{unit}', $1)::{to}" for unit, to in _TRUNCATIONS.items()},
    "dateDiff date_diff": "date_diff($1, $2, $3)",
    **{f"toInterval{unit}": f"to_{unit}s($1::integer)" for unit in _UNITS},
    **{f"add{unit}s": f"_clickhouse_plus($1, to_{unit}s($2::integer))" for unit in _UNITS},
    **{f"subtract{unit}s": f"_clickhouse_minus($1, to_{unit}s($2::integer))" for unit in _UNITS},
    # Arrays and tuples
    "array list_value": "list_value(...)",
    "tuple row": "row(...)",
    "range": "range(...)",
    "arrayJoin": "unnest($1)",
    "arrayMap": "list_transform($2, $1)",
    "arrayFilter": "list_filter($2, $1)",
    "arraySort": "list_sort($1)",
    "arraySum": "_clickhouse_narrow(_clickhouse_or_default(list_sum($1)))",
    "arrayStringConcat": "array_to_string($1, ''); array_to_string($1, $2)",
    "indexOf": "coalesce(list_position($1, $2), 0)",
    # Vectors
    "cosineDistance": "cosineDistance($1, $2)",
    "dotProduct scalarProduct arrayDotProduct": "dotProduct($1, $2)",
    **{f"{name}Distance distance{name}": f"{name}Distance($1, $2)" for name in _NORMS},
    **{f"{name}Norm norm{name}": f"{name}Norm($1)" for name in _NORMS},
}

DIRECTIVES = {
    **{f"%{letter}": f"%{letter}" for letter in "YymdHISjabpuw%"},
    "%i": "%M",
    "%s": "%S",
    "%M": "%B",
    "%W": "%A",
    "%F": "%Y-%m-%d",
    "%T": "%H:%M:%S",
    "%R": "%H:%M",
}
"""Of `formatDateTime`, for `strftime`."""

NEVER_NULL = frozenset({"isnull", "isnotnull", "assumenotnull", "has", "indexof"})

# An aggregate of no values, unless its argument may be NULL: its type's default, or NaN.
DEFAULTING = {
    "sum": "sum($1)",
    "min": "min($1)",
    "max": "max($1)",
    "any first_value": "any_value($1)",
    "anyLast last_value": "last($1) filter (where $1 is not null)",
    "argMin": "arg_min($1, $2)",
    "argMax": "arg_max($1, $2)",
}
STATISTICS = {
    "avg": "avg($1)",
    "median": "quantile_cont($1, 0.5)",
    "quantile": "quantile_cont($1, 0.5); quantile_cont($1, $2)",
    "stddevPop stddev_pop": "stddev_pop($1)",
    "stddevSamp stddev_samp": "stddev_samp($1)",
    "varPop var_pop": "var_pop($1)",
    "varSamp var_samp": "var_samp($1)",
    "corr": "corr($1, $2)",
    "covarPop": "covar_pop($1, $2)",
    "covarSamp": "covar_samp($1, $2)",
}
COUNTS = {
    "count": "count(*); count($1)",
    "uniq uniqExact countDistinct": "count(distinct $1)",
    "row_number": "row_number()",
    "rank": "rank()",
    "dense_rank denseRank": "dense_rank()",
}
LISTS = {
    "groupArray": "list($1) filter (where $1 is not null)",
    "groupUniqArray": "list(distinct $1) filter (where $1 is not null)",
}
