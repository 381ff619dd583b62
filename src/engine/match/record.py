"""A match's file: a line with its terms, and then a line for each game that has ended."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from plystorm.atomic import write_whole
from plystorm.engine.match.result import PlayedGame

RECORD_FORMAT = 1


class MatchRecord:
    """Its name is a digest of the terms, so a match on any other terms has another file."""

    def __init__(self, folder: Path, terms: Mapping[str, Any], fresh: bool) -> None:
        header = msgspec.json.encode({"format": RECORD_FORMAT, **terms})
        self._path = folder / f"{hashlib.sha256(header).hexdigest()[:20]}.jsonl"
        self.games: list[PlayedGame] = []
        lines = [] if fresh or not self._path.exists() else self._path.read_bytes().splitlines()
        for line in lines[1:]:
            with suppress(msgspec.DecodeError, UnicodeError):  # a crash may have torn it
                self.games.append(msgspec.json.decode(line, type=PlayedGame))
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(self._path, header + b"\n" + b"".join(map(_line, self.games)))

    def add(self, game: PlayedGame) -> None:
        with self._path.open("ab") as file:
            file.write(_line(game))


def _line(game: PlayedGame) -> bytes:
    return msgspec.json.encode(game) + b"\n"
