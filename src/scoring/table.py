"""The memory of the transposition table. `kernel/table.pxi` says what its words mean."""

import ctypes
import fcntl
import mmap
import os
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from plystorm.errors import SetupError
from plystorm.scoring.object_table import Memory

TABLE_FORMAT = 4
"""The version of a table's entries, of costly ones too. It also covers the heuristics."""
STAMP = f"plystorm table {TABLE_FORMAT}".encode().ljust(64, b"\0")
"""A table ends with this."""

MAX_MEGABYTES = 131_072
MEGABYTE = 1 << 20
HUGE_PAGE = 2 * MEGABYTE
_MAP_FIXED, _MADV_COLLAPSE = 0x10, 25


class TranspositionTable:
    """What searches have proved, for all games at once. A private page costs nothing until used.

    Threads share the object. `sharers` processes share the file at `path`, and any may create it.
    """

    def __init__(
        self, megabytes: int, path: str | os.PathLike[str] | None = None, sharers: int = 1
    ) -> None:
        if not 1 <= megabytes <= MAX_MEGABYTES:
            raise SetupError(f"a table takes 1 to {MAX_MEGABYTES} megabytes, not {megabytes}")
        size = megabytes * MEGABYTE
        try:
            memory = _private_memory(size) if path is None else _shared_memory(size, Path(path))
        except OSError as error:
            raise SetupError(f"cannot make a table of {megabytes} MB: {error}") from error
        self.name = os.urandom(8).hex() if path is None else f"{os.uname().nodename}:{path}"
        """The same for all who share it."""
        self.words = memory[: -len(STAMP)].cast("Q")
        self.address = _address(self.words)
        self.sharers = sharers
        self.objects = Memory(size, sharers)
        """The entries that are Python objects. No file holds these."""

    def clear(self) -> None:
        """Forget everything. No search may be running."""
        ctypes.memset(self.address, 0, self.words.nbytes)
        self.objects.clear()


def _private_memory(size: int) -> memoryview:
    memory = mmap.mmap(-1, size + HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    start = -_address(memoryview(memory)) % HUGE_PAGE
    # Look-ups land anywhere, so with small pages nearly each one misses the TLB too.
    with suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE, start, size)
    return memoryview(memory)[start : start + size]


def _shared_memory(size: int, path: Path) -> memoryview:
    with ExitStack() as opened:
        folder = os.open(path.parent, os.O_RDONLY)
        opened.callback(os.close, folder)
        fcntl.flock(folder, fcntl.LOCK_EX)  # so that only one process creates the file
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        opened.callback(os.close, descriptor)
        # This marks the file as in use, for as long as it is mapped.
        fcntl.flock(descriptor, fcntl.LOCK_SH)
        if os.fstat(descriptor).st_size == 0:
            if hasattr(os, "posix_fallocate"):
                # Or a full file system shows only later, as a SIGBUS in the middle of a search.
                os.posix_fallocate(descriptor, 0, size)
            os.pwrite(descriptor, STAMP, size - len(STAMP))
        # An entry's place is part of its key, so all who share a table must agree on its size.
        if os.pread(descriptor, len(STAMP) + 1, size - len(STAMP)) != STAMP:
            raise SetupError(
                f"{path} is not a table of {size // MEGABYTE} MB from this version of Plystorm; "
                "delete it or choose another path"
            )
        return _map_in_huge_pages(descriptor, size)


def _map_in_huge_pages(descriptor: int, size: int) -> memoryview:
    """Linux gives a file huge pages only if it is mapped at a multiple of their size.

    Python's mmap takes no address, so the file is laid over private memory that is so aligned.
    """
    memory, libc = _private_memory(size), ctypes.CDLL(None, use_errno=True)
    span = ctypes.c_void_p(_address(memory)), ctypes.c_size_t(size)
    rights, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED | _MAP_FIXED
    libc.mmap.restype = ctypes.c_ssize_t
    if libc.mmap(*span, rights, flags, descriptor, ctypes.c_long(0)) == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    def collapse(_kept_mapped: memoryview) -> None:
        """This copies the pages, which takes seconds. It does nothing before Linux 6.1."""
        libc.madvise(*span, _MADV_COLLAPSE)

    threading.Thread(target=collapse, args=[memory], daemon=True).start()
    return memory


def _address(memory: memoryview) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))
