"""The transposition table that the slots of one host share, in a file for each deployment."""

import fcntl
import logging
import math
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from plystorm.errors import SetupError
from plystorm.host import cores
from plystorm.scoring.table import TranspositionTable
from plystorm.timings import SUBPROCESS_TIMEOUT_SECONDS

log = logging.getLogger(__name__)

FOLDER = Path("/dev/shm") if Path("/dev/shm").is_dir() else Path(tempfile.gettempdir())


def table_path(deployment: str) -> Path:
    return FOLDER / f"plystorm-{deployment}.table"


def open_host_table(deployment: str, megabytes: int, slots: int) -> TranspositionTable:
    """Where the file does not fit, each of the host's slots gets a part, which only costs time."""
    remove_unused_tables(keep=table_path(deployment))
    try:
        return TranspositionTable(megabytes, table_path(deployment), slots)
    except SetupError as error:
        log.error("this slot shares no table: %s. Lower table_mb, or enlarge %s", error, FOLDER)
        return TranspositionTable(max(1, megabytes // slots))


def slots_on_host(slots: int, workers: int) -> int:
    """Storm does not say. A host has one worker's at least, and with several, one for each core."""
    return min(slots, max(math.ceil(slots / workers), cores()))


def remove_unused_tables(keep: Path | None = None) -> None:
    """A process holds a shared lock on its table for as long as it lives."""
    for path in set(FOLDER.glob(table_path("*").name)) - {keep}:
        with suppress(OSError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()


def remove_earlier_tables_soon(deployment: str) -> None:
    """For a deployment that is starting, while the last one's workers may not have ended yet."""
    timer = threading.Timer(
        SUBPROCESS_TIMEOUT_SECONDS, remove_unused_tables, [table_path(deployment)]
    )
    timer.daemon = True
    timer.start()
