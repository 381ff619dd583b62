"""Opening books: exact values and best moves, looked up by position.

A file is one line of JSON, then entries sorted by key. An entry is the key, big-endian; the best
move's place in the game's `BookIndex`; and a signed byte with the plies to a win, or minus those
to a loss, or 0 for a draw. Of a position and its mirror image, only the smaller key is kept.
"""

import struct
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import msgspec

from plystorm.errors import SetupError
from plystorm.games.rules import BookIndex, Position, Rules
from plystorm.scoring.score import WIN
from plystorm.settings import home_folder

FORMAT = 1
SHIPPED = Path(__file__).with_name("books")
_VALUE = struct.Struct("Bb")


class BookEntry(NamedTuple):
    score: int
    move: str


class _Header(msgspec.Struct):
    plystorm_book: int
    game: str | None = None
    stones: int | None = None
    crc: int | None = None


class Book:
    """Immutable. With no `content` it is empty. What it lacks is looked up in `fallback`."""

    def __init__(
        self, game: Rules[Any], content: bytes | None = None, fallback: "Book | None" = None
    ) -> None:
        """Raises ValueError if the content is not a whole book of this game."""
        self.game = game
        self.index = _index_of(game)
        self._fallback = fallback
        self._entries, self._most_stones = b"", -1
        if content is not None:
            first_line, _, self._entries = content.partition(b"\n")
            self._most_stones = self._check(first_line)
        self.most_stones: int = max(self._most_stones, fallback.most_stones if fallback else -1)
        """No later position is in it, or in its fallback."""

    @classmethod
    def read(cls, game: Rules[Any], path: Path, fallback: "Book | None" = None) -> "Book":
        try:
            return cls(game, path.read_bytes(), fallback)
        except ValueError as error:
            raise SetupError(f"{path} cannot be used: {error}") from None

    def __len__(self) -> int:
        return len(self._starts)

    def reaches(self, position: Position) -> bool:
        """Whether it could have this position, or a later one."""
        return self._stones(position) <= self.most_stones

    def look_up(self, position: Position) -> BookEntry | None:
        if not self.reaches(position):
            return None
        entry = self._own_entry(position)
        return entry if entry or self._fallback is None else self._fallback.look_up(position)

    def _own_entry(self, position: Position) -> BookEntry | None:
        key, mirrored = self.index.key(position)
        size, entries = self.index.key_bytes, self._entries
        wanted = key.to_bytes(size)
        at = (size + 2) * bisect_left(self._starts, wanted, key=lambda at: entries[at : at + size])
        if entries[at : at + size] != wanted:
            return None
        place, plies = _VALUE.unpack_from(entries, at + size)
        score = 0 if not plies else WIN - plies if plies > 0 else -WIN - plies
        return BookEntry(score, self.index.moves[~place if mirrored else place])

    def line(self, position: Position) -> list[str]:
        """The best play, as far as the book follows it."""
        moves = []
        while entry := self.look_up(position):
            moves.append(entry.move)
            position = self.game.play(position, entry.move)
        return moves

    def content_with(self, added: Mapping[Position, BookEntry]) -> bytes:
        """The file of this book and of further entries."""
        game, size, entries = self.game, self.index.key_bytes, self._entries
        values = {
            entries[at : at + size]: entries[at + size : at + size + 2] for at in self._starts
        }
        for position, (score, move) in added.items():
            key, mirrored = self.index.key(position)
            moves = self.index.moves[::-1] if mirrored else self.index.moves
            plies = 0 if not score else WIN - score if score > 0 else -WIN - score
            values[key.to_bytes(size)] = _VALUE.pack(moves.index(move), plies)
        body = b"".join(key + values[key] for key in sorted(values))
        stones = max([self._most_stones, *map(self._stones, added)])
        header = _Header(FORMAT, game.name, stones, crc32(body))
        return msgspec.json.format(msgspec.json.encode(header), indent=0) + b"\n" + body

    @property
    def _starts(self) -> range:
        return range(0, len(self._entries), self.index.key_bytes + 2)

    def _stones(self, position: Position) -> int:
        return self.game.cell_count - self.game.plies_left(position)

    def _check(self, first_line: bytes) -> int:
        """Returns the most stones of any entry."""
        try:
            header = msgspec.json.decode(first_line, type=_Header)
        except ValueError:
            raise ValueError("it is not a book") from None
        if (version := header.plystorm_book) != FORMAT:
            raise ValueError(f"its format is {version}, and this release reads {FORMAT}")
        if header.game != self.game.name:
            raise ValueError(f"it is for {header.game}, not {self.game.name}")
        if header.crc != crc32(self._entries) or header.stones is None:
            raise ValueError("it is cut short or damaged")
        return header.stones


def own_book_path(game: Rules[Any]) -> Path:
    """Where a book that the user built goes. It is looked in before a shipped one."""
    return home_folder() / "books" / _index_of(game).file_name


def book_for(game: Rules[Any]) -> Book | None:
    return None if game.book is None else _read_books(game)


@cache
def _read_books(game: Rules[Any]) -> Book | None:
    book = None
    for path in (SHIPPED / _index_of(game).file_name, own_book_path(game)):
        if path.is_file():
            book = Book.read(game, path, book)
    return book


def _index_of(game: Rules[Any]) -> BookIndex:
    if game.book is None:
        raise ValueError(f"{game.name} can have no book")
    return game.book
