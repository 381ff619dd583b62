"""Connect Four opening books: exact values and best moves, looked up by position.

A file is one line of JSON, then entries sorted by key. An entry is the key, big-endian; the best
column, from 0; and a signed byte with the plies to a win, or minus those to a loss, or 0 for a
draw. Of a position and its mirror image, only the one with the smaller key is kept.
"""

import json
import struct
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from plystorm.errors import SetupError
from plystorm.games.connect4 import ConnectFour
from plystorm.games.grid import Position
from plystorm.scoring.score import WIN
from plystorm.settings import home_folder

FORMAT = 1
SHIPPED = Path(__file__).with_name("books")
_VALUE = struct.Struct("Bb")


class BookEntry(NamedTuple):
    score: int
    move: str


class Book:
    """Immutable. With no `content` it is empty."""

    def __init__(self, game: ConnectFour, content: bytes | None = None) -> None:
        """Raises ValueError if the content is not a whole book of this game."""
        self.game = game
        self._key_size = (game.width * (game.height + 1) + 7) // 8
        self._entries, self._most_stones = b"", -1
        if content is not None:
            first_line, _, self._entries = content.partition(b"\n")
            self._most_stones = self._check(first_line)

    @classmethod
    def read(cls, game: ConnectFour, path: Path) -> "Book":
        try:
            return cls(game, path.read_bytes())
        except ValueError as error:
            raise SetupError(f"{path} cannot be used: {error}") from None

    def __len__(self) -> int:
        return len(self._starts)

    def look_up(self, position: Position) -> BookEntry | None:
        if (position.mine | position.theirs).bit_count() > self._most_stones:
            return None
        key, mirrored = canonical_key(self.game, position)
        size, entries = self._key_size, self._entries
        wanted = key.to_bytes(size)
        at = (size + 2) * bisect_left(self._starts, wanted, key=lambda at: entries[at : at + size])
        if entries[at : at + size] != wanted:
            return None
        column, plies = _VALUE.unpack_from(entries, at + size)
        score = 0 if not plies else WIN - plies if plies > 0 else -WIN - plies
        return BookEntry(score, self.game.move_names[~column if mirrored else column])

    def line(self, position: Position) -> list[str]:
        """The best play, as far as the book follows it."""
        moves = []
        while entry := self.look_up(position):
            moves.append(entry.move)
            position = self.game.play(position, entry.move)
        return moves

    def content_with(self, added: Mapping[Position, BookEntry]) -> bytes:
        """The file of this book and of further entries."""
        game, size, entries = self.game, self._key_size, self._entries
        values = {
            entries[at : at + size]: entries[at + size : at + size + 2] for at in self._starts
        }
        for position, (score, move) in added.items():
            key, mirrored = canonical_key(game, position)
            column = game.move_names.index(move)
            plies = 0 if not score else WIN - score if score > 0 else -WIN - score
            values[key.to_bytes(size)] = _VALUE.pack(
                game.width + ~column if mirrored else column, plies
            )
        body = b"".join(key + values[key] for key in sorted(values))
        stones = max(
            [self._most_stones, *((each.mine | each.theirs).bit_count() for each in added)]
        )
        header = {"plystorm_book": FORMAT, "game": game.name, "stones": stones, "crc": crc32(body)}
        return json.dumps(header).encode() + b"\n" + body

    @property
    def _starts(self) -> range:
        return range(0, len(self._entries), self._key_size + 2)

    def _check(self, first_line: bytes) -> int:
        """Returns the most stones of any entry."""
        try:
            header = json.loads(first_line)
            version = header["plystorm_book"]
        except (ValueError, TypeError, KeyError):
            raise ValueError("it is not a book") from None
        if version != FORMAT:
            raise ValueError(f"its format is {version}, and this release reads {FORMAT}")
        if header.get("game") != self.game.name:
            raise ValueError(f"it is for {header.get('game')}, not {self.game.name}")
        if header.get("crc") != crc32(self._entries) or not isinstance(header.get("stones"), int):
            raise ValueError("it is cut short or damaged")
        return int(header["stones"])


def canonical_key(game: ConnectFour, position: Position) -> tuple[int, bool]:
    """The smaller key of a position and of its mirror image, and whether it is the mirror's."""
    # In each column, adding the stones to the mover's gives a sum that no other filling does.
    key = position.mine + (position.mine | position.theirs)
    stride, mirror = game.height + 1, 0
    for column in range(game.width):
        mirror = mirror << stride | key >> column * stride & (1 << stride) - 1
    return min(key, mirror), mirror < key


def own_book_path(game: ConnectFour) -> Path:
    """Where a book that the user built goes. It is used in place of a shipped one."""
    return home_folder() / "books" / _file_name(game)


@cache
def book_for(game: object) -> Book | None:
    if isinstance(game, ConnectFour):
        for path in (own_book_path(game), SHIPPED / _file_name(game)):
            if path.is_file():
                return Book.read(game, path)
    return None


def _file_name(game: ConnectFour) -> str:
    return f"connect4-{game.width}x{game.height}.book"
