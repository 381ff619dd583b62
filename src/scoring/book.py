"""Connect Four opening books: exact values and best moves, looked up by position.

A file is one line of JSON, then entries sorted by key. An entry is the key, big-endian; the best
column, from 0; and a signed byte with the plies to a win, or minus those to a loss, or 0 for a
draw. Of a position and its mirror image, only the one with the smaller key is kept.
"""

import json
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from plystorm.errors import SetupError
from plystorm.games.connect4 import ConnectFour
from plystorm.games.grid import GridGame, Position
from plystorm.scoring.score import WIN
from plystorm.settings import home_folder

FORMAT = 1
SHIPPED = Path(__file__).with_name("books")


class BookEntry(NamedTuple):
    score: int
    move: str


class Book:
    def __init__(self, game: ConnectFour, content: bytes) -> None:
        """Raises ValueError if the content is not a whole book of this game."""
        first_line, _, self._entries = content.partition(b"\n")
        header = json.loads(first_line)
        if not isinstance(header, dict) or "plystorm_book" not in header:
            raise ValueError("it is not a book")
        if header["plystorm_book"] != FORMAT:
            raise ValueError(f"its format is {header['plystorm_book']}, and this reads {FORMAT}")
        if header.get("game") != game.name:
            raise ValueError(f"it is for {header.get('game')}, not {game.name}")
        self._game = game
        self._key_size = _key_size(game)
        self._size, self._most_stones = header.get("entries"), header.get("stones")
        if len(self._entries) / (self._key_size + 2) != self._size or self._most_stones is None:
            raise ValueError("it is cut short or damaged")

    def __len__(self) -> int:
        return int(self._size or 0)

    def look_up(self, position: Position) -> BookEntry | None:
        if (position.mine | position.theirs).bit_count() > int(self._most_stones or 0):
            return None
        key, mirrored = canonical_key(self._game, position)
        wanted, step = key.to_bytes(self._key_size), self._key_size + 2
        starts = range(0, len(self._entries), step)
        at = step * bisect_left(starts, wanted, key=lambda at: self._entries[at : at + step - 2])
        entry = self._entries[at : at + step]
        if entry[:-2] != wanted:
            return None
        column, plies = entry[-2], int.from_bytes(entry[-1:], signed=True)
        score = 0 if not plies else WIN - plies if plies > 0 else -WIN - plies
        return BookEntry(score, self._game.move_names[~column if mirrored else column])

    def line(self, position: Position) -> list[str]:
        """The best play, as far as the book follows it."""
        moves = []
        while entry := self.look_up(position):
            moves.append(entry.move)
            position = self._game.play(position, entry.move)
        return moves


def canonical_key(game: ConnectFour, position: Position) -> tuple[int, bool]:
    """The smaller key of a position and of its mirror image, and whether it is the mirror's."""
    # In each column, adding the stones to the mover's gives a sum that no other filling does.
    key = position.mine + (position.mine | position.theirs)
    stride, mirror = game.height + 1, 0
    for column in range(game.width):
        mirror = mirror << stride | key >> column * stride & (1 << stride) - 1
    return min(key, mirror), mirror < key


def pack_book(game: ConnectFour, entries: Mapping[Position, BookEntry]) -> bytes:
    packed = {}
    for position, (score, move) in entries.items():
        key, mirrored = canonical_key(game, position)
        column = game.move_names.index(move)
        plies = 0 if not score else WIN - score if score > 0 else -WIN - score
        packed[key] = (
            key.to_bytes(_key_size(game))
            + bytes([game.width - 1 - column if mirrored else column])
            + plies.to_bytes(signed=True)
        )
    stones = max(((each.mine | each.theirs).bit_count() for each in entries), default=0)
    header = {"plystorm_book": FORMAT, "game": game.name, "entries": len(packed), "stones": stones}
    return json.dumps(header).encode() + b"\n" + b"".join(packed[key] for key in sorted(packed))


def own_book_path(game: GridGame) -> Path:
    """Where a book that the user built goes. It is used in place of a shipped one."""
    return home_folder() / "books" / _file_name(game)


@cache
def book_for(game: GridGame) -> Book | None:
    if not isinstance(game, ConnectFour):
        return None
    for path in (own_book_path(game), SHIPPED / _file_name(game)):
        if path.is_file():
            try:
                return Book(game, path.read_bytes())
            except ValueError as error:
                raise SetupError(f"{path} cannot be used: {error}") from None
    return None


def _file_name(game: GridGame) -> str:
    return f"connect4-{game.width}x{game.height}.book"


def _key_size(game: ConnectFour) -> int:
    return (game.width * (game.height + 1) + 7) // 8
