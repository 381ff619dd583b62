"""Turns the bytes of files and messages into text."""

import codecs
import io
from typing import Any

from plystorm.protocol.values import bad_message

_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WIDE = [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
_ENCODINGS = ["utf-8", "utf-8-sig", *_WIDE, "cp1252"]


def decode_text(payload: bytes) -> str:
    """A whole message: UTF-8, or UTF-16 with a byte-order mark. Raises UnicodeDecodeError."""
    encoding = "utf-16" if payload.startswith(_UTF16_MARKS) else "utf-8"
    return payload.decode(encoding).removeprefix("\ufeff")


def open_text(file: "io.BufferedReader[Any]") -> io.TextIOWrapper:
    """A file, decoded as it is read, with any line ends. Reading it may raise RequestError."""
    return io.TextIOWrapper(_AsUtf8(file), "utf-8")  # type: ignore[arg-type]


class _AsUtf8(io.BufferedIOBase):
    """The library is asked at the first block that is not ASCII text, which may be the last."""

    def __init__(self, file: "io.BufferedReader[Any]") -> None:
        self._file = file
        self._decoder: codecs.IncrementalDecoder | None = None

    def readable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()

    def read1(self, size: int = -1) -> bytes:
        block = self._file.read1(size)
        if self._decoder is None and block.isascii() and 0 not in block:
            return block
        try:
            if self._decoder is None:
                import chardet  # which takes longer than a small file's answers

                block += b"" if block[-1:].isascii() else self._file.readline(size)  # whole letters
                found = chardet.detect(block, include_encodings=_ENCODINGS, no_match_encoding=None)
                self._decoder = codecs.getincrementaldecoder(found["encoding"] or "")()
            return self._decoder.decode(block).encode() or (block and self.read1(size))
        except (LookupError, UnicodeError):
            cause = "is not text in one of UTF-8, UTF-16, UTF-32 and Windows-1252"
            raise bad_message(f"the file {cause}; save it again as UTF-8") from None
