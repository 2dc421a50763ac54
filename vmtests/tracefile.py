"""Reads traces. It was written only from docs/trace-format.md, so it tests that page."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace

MAGIC = b"\x89TSCOPE\n"
SYNC = b"\xf5\x9c\x1b\xa7TSCK"
FILE_HEADER_BYTES = 16
CHUNK_HEADER = struct.Struct("<8sHHIQqqqIII")


@dataclass(frozen=True)
class Chunk:
    major: int
    flags: int
    events: int
    events_before: int
    first_ns: int
    last_ns: int
    unix_offset_ns: int
    raw_bytes: int
    stored: bytes

    def records(self) -> bytes:
        return zlib.decompress(self.stored)

    def packed(self) -> bytes:
        fields = (*astuple(self)[:-1], len(self.stored), zlib.crc32(self.stored))
        header = CHUNK_HEADER.pack(SYNC, *fields)
        return header + struct.pack("<I", zlib.crc32(header)) + self.stored


def chunks(trace: bytes) -> Iterator[Chunk]:
    """Yields the chunks of a trace. Raises ValueError if the trace is damaged."""
    if trace[:8] != MAGIC or struct.unpack_from("<HHI", trace, 8)[2] != zlib.crc32(trace[:12]):
        raise ValueError("not a trace")
    offset = FILE_HEADER_BYTES
    while offset < len(trace):
        _, *fields, size, _ = CHUNK_HEADER.unpack_from(trace, offset)
        start = offset + CHUNK_HEADER.size + 4
        fields.append(trace[start:start + size])
        chunk = Chunk(*fields)
        if chunk.packed() != trace[offset:start + size]:
            raise ValueError(f"the chunk at byte {offset} is damaged")
        yield chunk
        offset = start + size


def with_replaced(trace: bytes, old: bytes, new: bytes) -> bytes:
    """Returns the trace with one text changed to another of the same length."""
    changed = (
        replace(chunk, stored=zlib.compress(chunk.records().replace(old, new)))
        for chunk in chunks(trace)
    )
    return trace[:FILE_HEADER_BYTES] + b"".join(chunk.packed() for chunk in changed)


class Fields:
    def __init__(self, contents: bytes) -> None:
        self._contents = contents
        self._offset = 0

    def __bool__(self) -> bool:
        return self._offset < len(self._contents)

    def unsigned(self) -> int:
        value = shift = 0
        while True:
            byte = self._contents[self._offset]
            self._offset += 1
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    def signed(self) -> int:
        zigzag = self.unsigned()
        return (zigzag >> 1) ^ -(zigzag & 1)

    def text(self) -> bytes:
        length = self.unsigned()
        self._offset += length
        return self._contents[self._offset - length:self._offset]

    def struct(self) -> "Fields":
        return Fields(self.text())


def records(trace: bytes) -> Iterator[tuple[int, int, int, Fields]]:
    """Yields each record's type, time and group, and the rest of its fields."""
    for chunk in chunks(trace):
        time, rest = chunk.first_ns, Fields(chunk.records())
        while rest:
            kind, fields = rest.unsigned(), rest.struct()
            time += fields.unsigned()
            yield kind, time, fields.unsigned(), fields


def samples(trace: bytes) -> Iterator[tuple[int, int, list[bytes]]]:
    """Yields each sample's time and group, and the names of its functions from the innermost on."""
    names = {}
    for kind, time, group, fields in records(trace):
        if kind == 22:
            number = fields.unsigned()
            names[number] = fields.text()
        elif kind == 23:
            fields.unsigned()  # This is the thread.
            stack = fields.struct()
            stack.unsigned()  # This is the language.
            count = stack.unsigned()
            yield time, group, [names[stack.unsigned()] for _ in range(count)]
