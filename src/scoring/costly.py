"""Costly table entries, as bytes. `kernel/common/costly.pxi` writes and reads them."""

import zlib

from plystorm.scoring.contract import COSTLY_ENTRY

_SIZE = COSTLY_ENTRY.size


def costliest(entries: bytes, most: int) -> bytes:
    """At most so many of the entries, in their order."""
    if len(entries) <= most * _SIZE:
        return entries
    costs = memoryview(entries).cast("h")[_SIZE // 2 - 1 :: _SIZE // 2].tolist()
    chosen = sorted(sorted(range(len(costs)), key=costs.__getitem__)[len(costs) - most :])
    return b"".join([entries[at * _SIZE : (at + 1) * _SIZE] for at in chosen])


def compressed(entries: bytes) -> bytes:
    """Every host reads every batch, so on many hosts their bytes are much of Redis's work."""
    return zlib.compress(entries, level=1)


decompressed = zlib.decompress
