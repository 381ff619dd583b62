"""A solve's costly table entries, in a file beside its own. Losing them costs only time."""

import logging
import zlib
from contextlib import suppress
from pathlib import Path

from plystorm.atomic import write_whole
from plystorm.scoring.contract import COSTLY_ENTRY
from plystorm.scoring.costly import costliest
from plystorm.scoring.table import TABLE_FORMAT

log = logging.getLogger(__name__)

MOST_ENTRIES = 240_000
"""They must fit the store's log together, through which they reach the tables again."""
BATCH_ENTRIES = 4000

_SIZE = COSTLY_ENTRY.size
_UNSAVED = "%s cannot be written (%s). The solve goes on, but would resume more slowly."


class SavedEntries:
    def __init__(self, path: Path, game: str) -> None:
        """A file that is damaged, or of another game or version, counts as absent."""
        self._path = path
        self._game = game
        self._entries = bytearray()
        self._has_failed = False
        with suppress(OSError), path.open("rb") as file:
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
        try:
            if self._entries:
                write_whole(self._path, self._stamp(self._entries) + self._entries)
        except OSError as error:
            if not self._has_failed:
                log.warning(_UNSAVED, self._path, error.strerror)
            self._has_failed = True

    def delete(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _stamp(self, entries: bytes | bytearray) -> bytes:
        return f"plystorm entries {TABLE_FORMAT} {self._game} {zlib.crc32(entries)}\n".encode()
