"""The engine's types under their names in the format, and as Arrow has them."""

import pyarrow as pa

from kote._engine import Type

_TYPES: dict[str, tuple[Type, pa.DataType]] = {
    "bool": (Type("bool"), pa.bool_()),
    "int8": (Type("int8"), pa.int8()),
    "int16": (Type("int16"), pa.int16()),
    "int32": (Type("int32"), pa.int32()),
    "int64": (Type("int64"), pa.int64()),
    "uint8": (Type("uint8"), pa.uint8()),
    "uint16": (Type("uint16"), pa.uint16()),
    "uint32": (Type("uint32"), pa.uint32()),
    "uint64": (Type("uint64"), pa.uint64()),
    "float32": (Type("float32"), pa.float32()),
    "float64": (Type("float64"), pa.float64()),
    "bytes": (Type("string"), pa.large_binary()),
    "date": (Type("date"), pa.date32()),
    "duration[us]": (Type("duration", unit="us"), pa.duration("us")),
    "timestamp[s]": (Type("timestamp", unit="s"), pa.timestamp("s")),
    "timestamp[ms]": (Type("timestamp", unit="ms"), pa.timestamp("ms")),
    "timestamp[us]": (Type("timestamp", unit="us"), pa.timestamp("us")),
    "timestamp[ns]": (Type("timestamp", unit="ns"), pa.timestamp("ns")),
    "timestamp[us, UTC]": (Type("timestamp", unit="us", zone="UTC"), pa.timestamp("us", "UTC")),
}
_NAMES = {type: name for name, (type, _) in _TYPES.items()}


def name_of(type: Type) -> str:
    return _NAMES[type]


def type_named(name: str) -> Type:
    return _TYPES[name][0]


def arrow_type_of(type: Type) -> pa.DataType:
    return _TYPES[_NAMES[type]][1]
