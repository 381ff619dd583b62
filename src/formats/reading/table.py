"""A table with a header: CSV, or the same with semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from plystorm.errors import RequestError
from plystorm.formats.reading.foreign_keys import plain_name
from plystorm.formats.reading.lines import Line, Lines, is_comment
from plystorm.formats.reading.reader import Defaults, FileEntry, Reader, refused
from plystorm.games.wording import quoted
from plystorm.protocol.parse import FIELDS
from plystorm.protocol.values import bad_message

COLUMN_FIELDS = FIELDS - {"meta", "progress", "reply_to", "keep_plies"}
"""The fields that a column can give. Any other column goes to `meta`."""

SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_MOST_LINES_IN_A_ROW = 50
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'([^']*)""")
_ROUNDED = re.compile(r"[0-9]([.,][0-9]+)?[eE]\+[0-9]+")


def split_row(text: str, separator: str, *, padded: bool = False) -> list[str]:
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=padded))
    except csv.Error:
        return [text]


class TableReader(Reader):
    form = "a table"

    def __init__(
        self, header: Line, separator: str, picked: Mapping[str, str], defaults: Defaults
    ) -> None:
        """`picked` names the column of a field. An empty name leaves the field with none."""
        super().__init__(defaults)
        self._header = header
        self._separator = separator
        self._padded = separator == " " or f"{separator} " in header.text
        self._picked = picked
        names = [name.strip() for name in self._split(header.text)]
        while names and not names[-1]:
            names.pop()
        self.columns = names
        # A column called order is more likely the rows' own, unless it is picked.
        field_of = {plain_name(field): field for field in COLUMN_FIELDS - {"order", *picked}}
        field_of |= {plain_name(name) or name: field for field, name in picked.items() if name}
        self._fields = [field_of.get(plain_name(name) or name) for name in self.columns]
        self._meta_keys = [
            name if name and name not in self.columns[:at] else f"{name or 'column'} {at + 1}"
            for at, name in enumerate(self.columns)
        ]

    @classmethod
    def from_header(
        cls, line: Line, picked: Mapping[str, str], defaults: Defaults
    ) -> "TableReader | None":
        """The table that this line heads, if it names a column of boards or moves."""
        for separator in (*(each for each in SEPARATORS if each in line.text), _NO_SEPARATOR, " "):
            table = cls(line, separator, picked, defaults)
            # Words with spaces are more often a title, which may well mention moves.
            fields = table._fields[:1] if separator == " " else table._fields
            if "board" in fields or "moves" in fields:
                return table
        return None

    def check_header(self) -> None:
        where = f"line {self._header.number}: the file seems to be {self.form}, but its header"
        for field, name in self._picked.items():
            if name and field not in self._fields:
                columns = ", ".join(map(quoted, self.columns))
                raise bad_message(f"{where} has no column {quoted(name)}, only {columns}")
        for named in self._fields:
            if named in COLUMN_FIELDS and self._fields.count(named) > 1:
                raise bad_message(f"{where} is ambiguous: it has two columns for {named}")

    def entries(self, lines: Lines) -> Iterator[FileEntry]:
        for line in lines:
            if not line.whole:
                lines.skip_rest(line)
                yield refused(line.number, self._too_long())
            elif not self._is_filler(line):
                yield self._whole_row(line, lines) if '"' in line.text else self.entry(line)

    def entry(self, line: Line, error: RequestError | None = None) -> FileEntry:
        cells, width = self._split(line.text), len(self.columns)
        if not error and any(cell.strip() for cell in cells[width:]):
            error = bad_message(
                f"the row has {len(cells)} cells, but the header has {width}; "
                f"put quotes around a cell that holds {quoted(self._separator)}"
            )
        row = cells[:width] + [""] * (width - len(cells))
        own = self._own_fields(row)
        entry = self._defaults.entry(line.number, own)
        entry.error = error or self._error_in(own) or entry.error
        if not entry.error and "to_move" not in self._picked:
            entry.error = self._defaults.side_error(entry, own.get("meta", {}), _pick_side)
        entry.cells = row
        return entry

    def _split(self, text: str) -> list[str]:
        if self._padded or '"' in text:
            return split_row(text, self._separator, padded=self._padded)
        return text.split(self._separator)

    def _is_filler(self, line: Line) -> bool:
        """A blank row, a comment, or the header again where files were joined."""
        text = line.text
        if not text.strip(f' \t"{self._separator}') or text == self._header.text:
            return True
        if not is_comment(text):
            return False
        # A first cell such as #12 is data, even in a row with an error.
        is_row = len(self._split(text)) == len(self.columns) > 1 and text.split()[0] != "#"
        entry = self.entry(line)
        # With no moves in it, any comment would pass for a game that has not begun.
        has_position = self._own_fields(entry.cells).keys() & {"board", "moves"}
        return not is_row and not (has_position and self._defaults.request(entry))

    def _whole_row(self, first: Line, lines: Lines) -> FileEntry:
        """A quoted cell may span lines, but a stray quote must not swallow the rows after it."""
        held = [first]
        while (state := self._quoting(held)) == "open" and len(held) < _MOST_LINES_IN_A_ROW:
            if (line := next(lines, None)) is None:
                break
            held.append(line)
        if state == "closed" or (state == "malformed" and len(held) == 1):
            return self.entry(first._replace(text="\n".join(each.text for each in held)))
        lines.take_back(held[1:])
        return self.entry(first, bad_message("a quoted cell is never closed"))

    def _quoting(self, lines: Sequence[Line]) -> Literal["open", "closed", "malformed"]:
        texts = [f"{line.text}\n" for line in lines]
        try:
            next(
                csv.reader(
                    texts, delimiter=self._separator, skipinitialspace=self._padded, strict=True
                )
            )
        except csv.Error as error:
            return "open" if "end of data" in str(error) else "malformed"
        return "closed"

    def _own_fields(self, row: Sequence[str]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for field, key, cell in zip(self._fields, self._meta_keys, row, strict=True):
            if field is None:
                fields.setdefault("meta", {})[key] = cell.strip()
            elif value := _value_of(field, cell):
                fields[field] = value
        return fields

    def _error_in(self, own: Mapping[str, Any]) -> RequestError | None:
        for field, code in (("board", "bad_board"), ("moves", "bad_move")):
            if isinstance(own.get(field), str) and _ROUNDED.fullmatch(own[field].strip()):
                cause = "a spreadsheet has rounded it to a number; format the column as text"
                return RequestError(code, field, f"{field} is {quoted(own[field])}: {cause}")
        # No moves are the start of a game, but no board is a gap in the data.
        if "board" not in own and "moves" not in self._fields:
            return RequestError("bad_board", "board", "the board's cell is empty")
        return None


def _pick_side(name: str) -> str:
    return f"give --column {quoted(f'to_move={name}')} if it is the turn, or else --column to_move="


def _value_of(field: str, cell: str) -> str:
    """Undoes what spreadsheets and data frames do to a value. Empty means absent."""
    value = cell.strip()
    if field == "id":
        return value
    if match := _KEPT_AS_TEXT.fullmatch(value):
        return match[1] or match[2] or ""
    if field == "board":
        return cell if value or len(cell) > 3 else ""
    if field == "moves":
        return value.removesuffix(".0")
    return "" if value.lower() in _MISSING else value
