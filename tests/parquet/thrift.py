"""Thrift's compact protocol, enough to take a Parquet file apart and forge its claims.

A struct is a dict from a field's id to [wire type, value], and a list is [wire type, items].
"""

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = 1, 2, 3, 4, 5, 6, 7, 8, 9, 12


class Raw(bytes):
    """A value that is written as it is."""


def varint(number):
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def read_varint(stream):
    number = shift = 0
    while (byte := stream.read(1)[0]) >= 0x80:
        number, shift = number | (byte & 0x7F) << shift, shift + 7
    return number | byte << shift


def read(stream, wire=STRUCT):
    if wire in (TRUE, FALSE):
        return None
    if wire in (BYTE, DOUBLE):
        return Raw(stream.read(1 if wire == BYTE else 8))
    if wire == BINARY:
        return stream.read(read_varint(stream))
    if wire == LIST:
        count, item = divmod(stream.read(1)[0], 16)
        count = read_varint(stream) if count == 15 else count
        return [item, [read(stream, max(item, BYTE)) for _ in range(count)]]
    if wire == STRUCT:
        fields, last = {}, 0
        while tag := stream.read(1)[0]:
            last = last + (tag >> 4) if tag >> 4 else read(stream, I16)
            fields[last] = [tag & 15, read(stream, tag & 15)]
        return fields
    zigzag = read_varint(stream)
    return zigzag >> 1 ^ -(zigzag & 1)


def written(value, wire=STRUCT):
    if value is None or isinstance(value, Raw):
        return value or b""
    if wire == BINARY:
        return varint(len(value)) + value
    if wire == LIST:
        item, items = value
        head = bytes([0xF0 | item]) + varint(len(items))
        return head + b"".join(written(each, item) for each in items)
    if wire == STRUCT:
        out, last = [], 0
        for id, (kind, field) in sorted(value.items()):
            step, last = id - last, id
            out.append(bytes([step << 4 | kind]) if step < 16 else bytes([kind]) + written(id, I16))
            out.append(written(field, kind))
        return b"".join(out) + b"\0"
    return varint(value << 1 ^ value >> 63)
