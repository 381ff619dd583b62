"""A table with a header: CSV, or the same with semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from plystorm.errors import RequestError
from plystorm.formats.reading.foreign_keys import plain_name
from plystorm.formats.reading.lines import Line, Lines, is_filler
from plystorm.formats.reading.reader import Defaults, FileEntry, Reader
from plystorm.games.wording import quoted
from plystorm.protocol.parse import FIELDS
from plystorm.protocol.values import bad_message

COLUMN_FIELDS = FIELDS - {"meta", "progress", "reply_to", "keep_plies"}
"""The fields that a column can give. Any other column goes to `meta`."""

SEPARATORS = ",;\t|"
NUMBERED_ROW = re.compile(r"#[^\s,;|]*[,;|\t]")
"""A first cell such as # or #12 begins no comment."""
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
        self, header: Line, separator: str, defaults: Defaults, cells: Sequence[int] = ()
    ) -> None:
        """`cells` are the columns that each hold one cell of the board."""
        super().__init__(defaults)
        self._header = header
        self._separator = separator
        self._cells = cells
        self._padded = separator == " " or f"{separator} " in header.text
        names, picked = [name.strip() for name in self._split(header.text)], defaults.picked
        while names and not names[-1]:
            names.pop()
        self.columns = names
        # A column called order is more likely the rows' own, unless it is picked.
        field_of = {plain_name(field): field for field in COLUMN_FIELDS - {"order", *picked}}
        field_of |= {plain_name(name) or name: field for field, name in picked.items() if name}
        self._fields = [field_of.get(plain_name(name) or name) for name in names]
        self._meta_keys = {
            at: name if name and name not in names[:at] else f"{name or 'column'} {at + 1}"
            for at, name in enumerate(names)
            if at not in cells and not self._fields[at]
        }

    @classmethod
    def from_header(cls, line: Line, defaults: Defaults) -> "TableReader | None":
        """The table that this line heads, if it names a column of boards or moves."""
        for separator in (*(each for each in SEPARATORS if each in line.text), _NO_SEPARATOR, " "):
            table = cls(line, separator, defaults)
            # Words with spaces are more often a title, which may well mention moves.
            fields = table._fields[:1] if separator == " " else table._fields
            if "board" in fields or "moves" in fields:
                return table
        return None

    def check_header(self) -> None:
        where = f"line {self._header.number}: the file seems to be a table, but its header"
        for field, name in self.defaults.picked.items():
            if name and field not in self._fields:
                columns = ", ".join(map(quoted, self.columns))
                raise bad_message(f"{where} has no column {quoted(name)}, only {columns}")
        for named in self._fields:
            if named and self._fields.count(named) > 1:
                raise bad_message(f"{where} is ambiguous: it has two columns for {named}")

    def pieces(self, lines: Lines) -> Iterator[Line]:
        for line in lines.starts():
            text = line.text
            # Where files were joined, the header comes again.
            is_blank = not text.strip(f' \t"{self._separator}') or text == self._header.text
            is_numbered = NUMBERED_ROW.match(text) and self._separator in text
            if not is_blank and (is_numbered or not is_filler(text)):
                yield self._whole_row(line, lines) if '"' in text and line.whole else line

    def read(self, piece: Line) -> list[FileEntry]:
        cells, width = self._split(piece.text), len(self.columns)
        row = cells[:width] + [""] * (width - len(cells))
        own = self._own_fields(row)
        entry = self.defaults.entry(piece.number, own)
        entry.error = self._error_in(piece.text, cells, own) or entry.error
        if not entry.error and "to_move" not in self.defaults.picked:
            entry.error = self.defaults.side_error(entry, own.get("meta", {}), _pick_side)
        entry.cells = row
        return [entry]

    def _split(self, text: str) -> list[str]:
        if self._padded or '"' in text:
            return split_row(text, self._separator, padded=self._padded)
        return text.split(self._separator)

    def _whole_row(self, first: Line, lines: Lines) -> Line:
        """A quoted cell may span lines, but a stray quote must not swallow the rows after it."""
        held: list[Line] = []
        text = first.text
        while "end of data" in (fault := self._quoting_fault(text)):
            if len(held) == _MOST_LINES_IN_A_ROW or (line := next(lines, None)) is None:
                break
            held.append(line)
            text += f"\n{line.text}"
        lines.take_back(held if fault else ())
        return first if fault else first._replace(text=text)

    def _quoting_fault(self, text: str) -> str:
        separator, padded = self._separator, self._padded
        try:
            next(csv.reader([text], delimiter=separator, skipinitialspace=padded, strict=True))
        except csv.Error as error:
            return str(error)
        return ""

    def _own_fields(self, row: Sequence[str]) -> dict[str, Any]:
        fields: dict[str, Any] = {
            field: value
            for field, cell in zip(self._fields, row, strict=True)
            if field and (value := _value_of(field, cell))
        }
        if self._meta_keys:
            fields["meta"] = {key: row[at].strip() for at, key in self._meta_keys.items()}
        if self._cells:
            fields["board"] = [row[at].strip() for at in self._cells]
        return fields

    def _error_in(self, text: str, cells: list[str], own: Mapping[str, Any]) -> RequestError | None:
        if '"' in text and "end of data" in self._quoting_fault(text):
            return bad_message("a quoted cell is never closed")
        if any(cell.strip() for cell in cells[len(self.columns) :]):
            return bad_message(
                f"the row has {len(cells)} cells, but the header has {len(self.columns)}; "
                f"put quotes around a cell that holds {quoted(self._separator)}"
            )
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
