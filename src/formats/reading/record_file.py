"""A file of game records, all of one form."""

from collections.abc import Iterator
from itertools import count

from plystorm.errors import RequestError
from plystorm.formats.reading.lines import Lines, is_comment
from plystorm.formats.reading.reader import Defaults, FileEntry, Reader, refused
from plystorm.formats.reading.records import Form, read_record


class RecordReader(Reader):
    def __init__(self, form: Form, defaults: Defaults) -> None:
        super().__init__(defaults)
        self._form = form
        self.form = form.name

    def entries(self, lines: Lines) -> Iterator[FileEntry]:
        """A game's default id is its place in the file."""
        places, defaults = count(1), self._defaults
        for number, text in self._pieces(lines):
            try:
                if len(text) > defaults.limits.message_bytes:
                    raise self._too_long()
                for fields in read_record(self._form, text, defaults.fields):
                    yield defaults.entry(number, fields, next(places))
            except RequestError as error:
                yield refused(number, error, next(places))

    def _pieces(self, lines: Lines) -> Iterator[tuple[int, str]]:
        """Each game's first line and its text, which is cut soon after the limit."""
        held: list[str] = []
        first, size, begins_next = 0, 0, self._form.begins_next
        for line in lines:
            lines.skip_rest(line)
            # In SGF, such a line may be part of a comment that it closes.
            if not line.text.strip() or (is_comment(line.text) and "]" not in line.text):
                continue
            if held and begins_next and begins_next(held, line.text):
                yield first, "\n".join(held)
                held, size = [], 0
            first = first if held else line.number
            if size <= self._defaults.limits.message_bytes + 1:
                held.append(line.text)
                size += len(line.text) + 1
        if held:
            yield first, "\n".join(held)
