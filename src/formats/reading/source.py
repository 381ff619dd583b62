"""Reads a file's requests, in the form that was named or that its first lines show."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise, product
from pathlib import Path
from typing import Literal

from plystorm.errors import RequestError
from plystorm.formats.reading.cells import table_of_cells
from plystorm.formats.reading.json_array import JSON_START, ArrayReader, opens_array
from plystorm.formats.reading.lines import Line, Lines, is_filler
from plystorm.formats.reading.plain import MovesReader, PlainReader, opens_grid
from plystorm.formats.reading.reader import Defaults, FileEntry, Reader
from plystorm.formats.reading.record_file import RecordReader
from plystorm.formats.reading.records import FORMS, Form, form_of
from plystorm.formats.reading.table import NUMBERED_ROW, SEPARATORS, TableReader, split_row
from plystorm.games.wording import quoted
from plystorm.protocol.values import bad_message

InputFormat = Literal[
    "lines", "moves", "position", "array", "table", "cells", "psq", "rec", "sgf", "pgn"
]

_UNREAD = {
    r"\s*<[?!a-zA-Z]": "XML or HTML, such as a RIF database; save its games as SGF",
    r"(-?[0-9]+,-?[0-9]+, )+-?[0-9]+,-?[0-9]+ *(\n|$)": "Gomocup openings; write cells as h8",
    r'\{\s*"configuration":\s*\{\s*"a\w+Timeout"': "a Kaggle episode; give its observations",
    r"\[Meta\]": "a game that OpenSpiel serialized; give its actions alone, on one line",
}
_READERS = {"lines": PlainReader, "moves": MovesReader, "array": ArrayReader}
_WHOLE = Form("one position", "", lambda text, _: [{"board": text}], lambda *_: False)
_MOST_LINES_ABOVE_DATA = 30
_CHECKED_AHEAD = 1000
"""So many of a file's requests are looked through for a column 0, before any is answered."""
_WORD = re.compile(r"[^\W\d_XxOo]{2}")


class Source:
    """An iterable of entries, read once. Raises RequestError if the whole file is unreadable."""

    def __init__(self, path: Path, defaults: Defaults, form: InputFormat | None = None) -> None:
        self.lines = Lines(path, defaults.limits.message_bytes)
        self._defaults = defaults
        if form in (None, "table", "cells"):
            reader = self._recognise(form)
        elif form in _READERS:
            reader = _READERS[form](defaults)
        else:
            reader = RecordReader(FORMS.get(str(form), _WHOLE), defaults)
        self.form, self.columns = reader.form, reader.columns
        # Whoever writes to a pipe may wait for each reply.
        ahead = 0 if self.lines.is_stream else _CHECKED_AHEAD
        entries = self._checked(reader, ahead)
        first = list(islice(entries, ahead))
        self._entries = chain(first, entries)
        are_numbers = all(str(each.fields.get("board")).isdigit() for each in first)
        is_bare = not form and isinstance(reader, PlainReader) and len(first) > 1
        if is_bare and are_numbers and defaults.game.name.startswith("openspiel:"):
            raise bad_message(
                "the file has one action a line: give --input-format position if it is one "
                "state that OpenSpiel serialized, or --input-format lines if each is a position"
            )

    def __iter__(self) -> Iterator[FileEntry]:
        return self._entries

    def _checked(self, reader: Reader, ahead: int) -> Iterator[FileEntry]:
        for earlier, entry in enumerate(reader.entries(self.lines)):
            if self._shows_column_zero(entry):
                message = (
                    f"line {entry.line} has a column 0, so the file seems to count columns from 0: "
                    "give --first-column 0, or 1 if it does not"
                )
                if earlier and earlier >= ahead:
                    message += ". The earlier replies counted from 1, and are suspect"
                raise RequestError("bad_move", "first_column", message)
            entry.share_read = self.lines.share_read
            yield entry

    def _shows_column_zero(self, entry: FileEntry) -> bool:
        fields = entry.fields
        position = str(fields.get("moves") or fields.get("board"))
        if entry.error or fields.get("first_column") is not None or "0" not in position:
            return False
        from_zero = FileEntry(entry.line, fields | {"first_column": 0})
        return not self._defaults.request(entry) and bool(self._defaults.request(from_zero))

    def _recognise(self, form: InputFormat | None) -> Reader:
        table, below = self._look_ahead(to_data=form != "cells")
        if below and below[-1].text == "{" and not self.lines.is_stream:
            below += islice(self.lines, 2)
        defaults, first = self._defaults, [line for line in below if not is_filler(line.text)]
        start = "\n".join(line.text for line in first[:3])
        is_plain = not first or PlainReader(defaults).finds_position(first[0])
        if first and not table and (form or not (is_plain or form_of(start))):
            for opening, kind in _UNREAD.items():
                if re.match(opening, start):
                    raise bad_message(f"the file is not read, as it seems to be {kind}")
            is_json = JSON_START.match(start)
            if not is_json and (cells := table_of_cells(first, defaults, bool(form))):
                table, below = cells[0], list(cells[1])
        self.lines.take_back(below)
        if table:
            table.check_header()
            return table
        self._refuse_unknown_header(first)
        if not first:
            return PlainReader(defaults)
        if form:
            raise bad_message("the file has no header with board or moves, nor a column a cell")
        # A board such as 1.X...... may begin as a record does.
        is_board = defaults.request(FileEntry(1, {**defaults.fields, "board": first[0].text}))
        if not is_board and (record := form_of(start)) and record.begins_next:
            return RecordReader(record, defaults)
        return ArrayReader(defaults) if opens_array(first[0], defaults) else PlainReader(defaults)

    def _look_ahead(self, to_data: bool) -> tuple[TableReader | None, list[Line]]:
        """Reads to the first line that is surely data. What lies above a header is its title."""
        table: TableReader | None = None
        held: list[Line] = []
        for line in self.lines:
            is_skipped = line.whole and is_filler(line.text) and not NUMBERED_ROW.match(line.text)
            if is_skipped and not table:
                continue
            held.append(line)
            if not line.whole or (to_data and self._is_data(line, table)):
                break
            header = TableReader.from_header(line, self._defaults)
            # A title that passed for a header gives way to a wider one.
            if header and (table is None or len(header.columns) > len(table.columns)):
                table, held = header, []
            elif len(held) >= _MOST_LINES_ABOVE_DATA:
                break
        return table, held

    def _is_data(self, line: Line, table: TableReader | None) -> bool:
        text = line.text
        if table:
            return bool(text.strip()) and table.finds_position(line)
        if JSON_START.match(text) or form_of(text) or opens_grid(text, self._defaults.game):
            return True
        # Whoever writes to a pipe may wait for each reply, even to a mistyped board.
        if self.lines.is_stream and re.fullmatch(r"[XxOo.][^,;\t]*|[0-9]+", text):
            return not _WORD.search(text)
        return PlainReader(self._defaults).finds_position(line)

    def _refuse_unknown_header(self, lines: Sequence[Line]) -> None:
        """A table whose column of positions has another name gets one error, not one a row."""
        if wanted := ", ".join(quoted(name) for name in self._defaults.picked.values() if name):
            raise bad_message(
                f"--column names {wanted}, but no header has that and a column of boards or moves"
            )
        for (header, row), separator in product(pairwise(lines), SEPARATORS):
            names, cells = split_row(header.text, separator), split_row(row.text, separator)
            is_table = len(names) == len(cells) > 1 and all(map(_WORD.search, names))
            if is_table and (cell := next(filter(self._defaults.is_position, cells), None)):
                field = "moves" if self._defaults.game.notation.is_move_list(cell) else "board"
                choice = quoted(f"{field}={names[cells.index(cell)].strip()}")
                raise bad_message(
                    f"line {header.number}: the file seems to be a table, but its header has no "
                    f"column called board or moves; pick one, as in --column {choice}"
                )
