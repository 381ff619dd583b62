"""A file's lines, read in bounded memory."""

import io
import os
import re
import stat
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from plystorm.protocol.text import open_text
from plystorm.protocol.values import bad_message

_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a zip archive; save it as CSV",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook; save it as CSV",
    b"\x1f\x8b": "compressed; pipe it through gunzip and give - as the file",
    b"\x93NUMPY": "a NumPy array; load it and call score_many, or save it as CSV",
}
_FILLER = re.compile(r"\s*($|//|```|#(?!N/A|[A-Z/0]+[!?]))")


class Line(NamedTuple):
    number: int
    text: str
    """Without its line end."""
    whole: bool = True
    """False if the line was too long, and so goes on in the next `Line`."""


class Lines(Iterator[Line]):
    """An iterator that can take lines back."""

    def __init__(self, path: Path, longest: int) -> None:
        """`-` is standard input. Raises RequestError for a file that is not text."""
        # A reader of our own: Python aborts at exit if a thread still waits on sys.stdin's.
        piped = str(path) == "-"
        raw = io.FileIO(0, closefd=False) if piped else io.FileIO(path)
        self.status = os.fstat(raw.fileno())
        self.is_stream = not stat.S_ISREG(self.status.st_mode)
        buffered = io.BufferedReader(raw)
        start = buffered.peek()
        for signature, kind in _NOT_TEXT.items():
            if start.startswith(signature):
                buffered.close()
                raise bad_message(f"the file is not text: it is {kind}")
        self._text = open_text(buffered)
        self._raw = raw
        self._longest = longest
        self._returned: deque[Line] = deque()
        self._number = 1

    def __next__(self) -> Line:
        if self._returned:
            return self._returned.popleft()
        text = "" if self._text.closed else self._text.readline(self._longest + 1)
        if not text:
            self._text.close()
            raise StopIteration
        whole = text.endswith("\n") or len(text) <= self._longest
        # Joined files keep their byte-order marks, and DOS ended its files with Ctrl-Z.
        line = Line(self._number, text.removesuffix("\n").strip("\ufeff\x1a"), whole)
        self._number += whole
        return line

    def take_back(self, lines: Sequence[Line]) -> None:
        self._returned.extendleft(reversed(lines))

    def starts(self) -> Iterator[Line]:
        """The lines, without the rest of one that is too long."""
        for line in self:
            rest = line
            while not rest.whole:
                rest = next(self, line._replace(whole=True))
            yield line

    @property
    def share_read(self) -> float:
        """From 0 to about 1. Always 0 for a stream."""
        size = 0 if self.is_stream or self._raw.closed else self.status.st_size
        return size and self._raw.tell() / size


def is_filler(text: str) -> bool:
    """A blank line, a comment or a Markdown fence. An error such as #N/A was once data."""
    return _FILLER.match(text) is not None
