"""A file of game records, all of one form."""

from collections.abc import Iterator

from plystorm.formats.reading.lines import Line, Lines, is_filler
from plystorm.formats.reading.reader import Defaults, FileEntry, Reader
from plystorm.formats.reading.records import Form, read_record


class RecordReader(Reader):
    counts_places = True

    def __init__(self, form: Form, defaults: Defaults) -> None:
        super().__init__(defaults)
        self._form = form
        self.form = form.name

    def read(self, piece: Line) -> list[FileEntry]:
        games = read_record(self._form, piece.text, self.defaults.fields)
        return [self.defaults.entry(piece.number, fields) for fields in games]

    def pieces(self, lines: Lines) -> Iterator[Line]:
        held: list[str] = []
        first, size, begins_next = 0, 0, self._form.begins_next
        for line in lines.starts():
            # In SGF, such a line may be part of a comment that it closes.
            if is_filler(line.text) and "]" not in line.text:
                continue
            if held and begins_next and begins_next(held, line.text):
                yield Line(first, "\n".join(held))
                held, size = [], 0
            first = first if held else line.number
            if size <= self.defaults.limits.message_bytes + 1:
                held.append(line.text)
                size += len(line.text) + 1
        if held:
            yield Line(first, "\n".join(held))
