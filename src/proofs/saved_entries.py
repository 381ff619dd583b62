"""A solve's costly table entries, in a file beside its own. Losing them costs only time."""

import zlib
from contextlib import suppress
from pathlib import Path

from plystorm.atomic import write_whole
from plystorm.scoring.contract import COSTLY_ENTRY
from plystorm.scoring.costly import costliest
from plystorm.scoring.table import TABLE_FORMAT

MOST_ENTRIES = 240_000
"""They must fit the store's log together, through which they reach the tables again."""
BATCH_ENTRIES = 4000

_SIZE = COSTLY_ENTRY.size


class SavedEntries:
    def __init__(self, path: Path, game: str) -> None:
        """A file that is damaged, or of another game or version, counts as absent."""
        self._path = path
        self._game = game
        self._entries = bytearray()
        with suppress(FileNotFoundError), path.open("rb") as file:
            stamp, entries = file.readline(1000), file.read(MOST_ENTRIES * _SIZE)
            if stamp == self._stamp(entries):
                self._entries += entries

    def add(self, entries: bytes) -> None:
        """When full, it keeps the latest third, and as many of the costliest before them."""
        self._entries += entries
        if len(self._entries) > MOST_ENTRIES * _SIZE:
            kept = MOST_ENTRIES // 3
            older, latest = self._entries[: -kept * _SIZE], self._entries[-kept * _SIZE :]
            self._entries = bytearray(costliest(bytes(older), kept) + latest)

    def batches(self) -> list[bytes]:
        entries, size = bytes(self._entries), BATCH_ENTRIES * _SIZE
        return [entries[at : at + size] for at in range(0, len(entries), size)]

    def save(self) -> None:
        if self._entries:
            write_whole(self._path, self._stamp(self._entries) + self._entries)

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)

    def _stamp(self, entries: bytes | bytearray) -> bytes:
        return f"plystorm entries {TABLE_FORMAT} {self._game} {zlib.crc32(entries)}\n".encode()
