"""What the readers of every form of file share: their interface, and the entries they give."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from plystorm.errors import RequestError
from plystorm.formats.reading.foreign_keys import sides_in, with_rest_in_meta
from plystorm.formats.reading.lines import Line, Lines
from plystorm.formats.reading.records import Form, form_of, read_record
from plystorm.games.rules import Rules
from plystorm.games.wording import quoted
from plystorm.protocol.parse import parse_request, with_defaults
from plystorm.protocol.position import game_of
from plystorm.protocol.request import Request
from plystorm.protocol.values import bad_message, over_limit
from plystorm.settings import Limits


@dataclass(slots=True)
class FileEntry:
    """One request as a file gave it, not yet checked."""

    line: int
    fields: dict[str, Any]
    """With the defaults filled in. One from a file always has an `id`."""
    error: RequestError | None = None
    """Why the line cannot be read. Faults in the fields are left for the engine to find."""
    cells: Sequence[str] = ()
    """A table's row, as it was."""
    share_read: float = 0.0
    """How much of the file had been read with it, from 0 to 1."""

    def locate(self, error: RequestError) -> RequestError:
        """The error, with this entry's line number in its message."""
        return RequestError(error.code, error.field, f"line {self.line}: {error.message}")

    def as_game(self) -> "FileEntry":
        """A bare line arrives as `board`, and not every game can tell that it holds moves."""
        fields = self.fields
        if fields.get("moves") is not None or game_of(fields).notation.detects_moves:
            return self
        return replace(self, fields=fields | {"board": None, "moves": fields.get("board")})


@dataclass(frozen=True)
class Defaults:
    """What the command line says of every request in a file."""

    fields: Mapping[str, Any]
    limits: Limits
    picked: Mapping[str, str] = field(default_factory=dict)
    """The column of each field that has one named. An empty name leaves the field with none."""

    @property
    def game(self) -> Rules[Any]:
        return game_of(self.fields)

    def entry(self, line: int, own: Mapping[str, Any]) -> FileEntry:
        entry = FileEntry(line, with_defaults(self.fields, own))
        for name in ("board", "moves"):
            text = entry.fields.get(name)
            if isinstance(text, str) and (form := form_of(text)) and not self.request(entry):
                self._unpack(entry, name, form)
        return entry

    def request(self, entry: FileEntry) -> Request | None:
        """None if the entry would be refused."""
        try:
            return None if entry.error else parse_request(entry.fields, self.limits)
        except RequestError:
            return None

    def side_error(
        self, entry: FileEntry, others: Mapping[str, Any], fix: Callable[[str], str]
    ) -> RequestError | None:
        """Refuses a board whose other keys give the turn to another side than would move."""
        if entry.fields.get("to_move") is None and not entry.fields.get("moves"):
            for key, side in sides_in(others):
                if (request := self.request(entry)) and side != request.position.to_move:
                    said = f"{quoted(key)} is {quoted(others[key])}"
                    message = f"{said}, but {request.position.to_move} would move; {fix(key)}"
                    return RequestError("bad_board", "to_move", message)
        return None

    def of_value(self, line: int, value: Any) -> FileEntry:
        """A JSON value is a request, or else just its position. Raises RequestError."""
        if value is None:
            raise bad_message("null is not a request")
        if not isinstance(value, dict):
            return self.entry(line, {"board": value})
        if "steps" in value and not value.keys() & {"board", "moves"}:
            raise bad_message("a Kaggle episode is not read; give its observations, one a line")
        entry = self.entry(line, with_rest_in_meta(value))
        others = {key: value[key] for key in value if key not in entry.fields}
        entry.error = entry.error or self.side_error(
            entry, others, lambda _: "give to_move too, or move that key into meta"
        )
        return entry

    def has_position(self, entry: FileEntry) -> bool:
        is_given = "board" in entry.fields or "moves" in entry.fields
        return is_given and self.request(entry) is not None

    def is_position(self, value: object) -> bool:
        is_cell = not isinstance(value, str | list) or len(value) < 2
        return not is_cell and self.has_position(self.entry(1, {"board": value}))

    def _unpack(self, entry: FileEntry, name: str, form: Form) -> None:
        """Replaces a field that holds a game's record by what that says."""
        try:
            game, *others = read_record(form, entry.fields[name], entry.fields)
            other = "moves" if name == "board" else "board"
            if others or (other in game and entry.fields.get(other) is not None):
                raise bad_message(f"{name} holds {form.name}, which must be of one whole game")
        except RequestError as error:
            entry.error = error
        else:
            own_meta = {"meta": entry.fields["meta"]} if "meta" in entry.fields else {}
            entry.fields |= {name: None} | game | own_meta


class Reader(ABC):
    """Reads one form of file. `Source` picks the reader from the file's first lines."""

    form: str
    """In words, for a message."""
    columns: Sequence[str] = ()
    """The names in the header, if the form has one."""
    counts_places = False
    """Whether a default id is the place in the file, rather than the line's number."""

    def __init__(self, defaults: Defaults) -> None:
        self.defaults = defaults

    @abstractmethod
    def pieces(self, lines: Lines) -> Iterator[Line]:
        """The text of each request, with the number of its first line."""

    @abstractmethod
    def read(self, piece: Line) -> list[FileEntry]:
        """Its requests, which are nearly always one. Raises RequestError."""

    def entries(self, lines: Lines) -> Iterator[FileEntry]:
        found = (entry for piece in self.pieces(lines) for entry in self.entries_of(piece))
        for place, entry in enumerate(found, 1):
            if entry.fields.get("id") is None:
                entry.fields["id"] = place if self.counts_places else entry.line
            yield entry

    def entries_of(self, piece: Line) -> list[FileEntry]:
        """A request that cannot be read gives an entry with an error, and the rest go on."""
        limits = self.defaults.limits
        try:
            if len(piece.text) > limits.message_bytes or not piece.whole:
                raise over_limit(None, "the request is too long", "message_bytes", limits)
            return self.read(piece)
        except RequestError as error:
            return [FileEntry(piece.number, {}, error)]

    def finds_position(self, line: Line) -> bool:
        return any(map(self.defaults.has_position, self.entries_of(line)))
