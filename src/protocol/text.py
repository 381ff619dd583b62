"""Turns the bytes of files and messages into text."""

import codecs
import io
import math
from typing import Any

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_NARROW = ["utf_8", "cp1252"]


def decode_text(payload: bytes) -> str:
    """A whole message: UTF-8, or UTF-16 with a byte-order mark. Raises UnicodeDecodeError."""
    encoding = "utf-16" if payload.startswith(_UTF16_MARKS) else "utf-8"
    return payload.decode(encoding).removeprefix("\ufeff")


def open_text(file: "io.BufferedReader[Any]") -> io.TextIOWrapper:
    """A file, decoded as it is read, with any line ends. What cannot be read becomes U+FFFD."""
    start = file.peek()[:256]
    # Offered every encoding at once, the library takes some short files of UTF-8 for UTF-16.
    if 0 not in start[:4] and not start.startswith(_UTF16_MARKS):
        return io.TextIOWrapper(_AsUtf8(file), "utf-8-sig")  # type: ignore[arg-type]
    while len(start) > 4 and (len(start) % 2 or not start[-2:].isascii()):  # inside a character
        start = start[: (len(start) - 1) // 4 * 4]
    return io.TextIOWrapper(file, _encoding_of(start, _WIDE, len(start)), "replace")


class _AsUtf8(io.BufferedIOBase):
    """Each line has its own encoding, since only a file's last line may show which it has."""

    def __init__(self, file: "io.BufferedReader[Any]") -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()

    def read1(self, size: int = -1) -> bytes:
        block = self._file.read1(size)
        for _ in range(3):  # the rest of a character
            if block[-1:] >= b"\x80" and b"\x80" <= self._file.peek(1)[:1] < b"\xc0":
                block += self._file.read(1)
        return block if block.isascii() else b"".join(map(_as_utf8, block.splitlines(True)))


def _as_utf8(line: bytes) -> bytes:
    # Boards look like garbled text to the library, so it is to go by the bytes' form alone.
    encoding = "ascii" if line.isascii() else _encoding_of(line, _NARROW, judged_bytes=1)
    return line.decode(encoding, "replace").encode()


def _encoding_of(sample: bytes, candidates: list[str], judged_bytes: int) -> str:
    from charset_normalizer import from_bytes  # plain ASCII does not pay for the import

    found = from_bytes(sample, 1, judged_bytes, math.inf, candidates, preemptive_behaviour=False)
    return match.encoding if (match := found.best()) else "ascii"
