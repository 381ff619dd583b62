"""The cores and memory that this process may use, within a container's limits."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

PROC = Path("/proc/self")


def cores() -> int:
    most = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _groups("cpu"):
        match _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                most = min(most, math.ceil(quota / period))
    return most


def megabytes() -> int:
    sizes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for group in _groups("memory"):
        sizes += _numbers(group, "memory.max", "memory.high", "memory.limit_in_bytes")
    return min(sizes) >> 20


def default_table_mb(wanted: int) -> int:
    """A table whose size nobody chose takes at most a quarter of the memory."""
    return max(1, min(wanted, megabytes() // 4))


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and those above it, in version 1 or 2."""
    with suppress(OSError, ValueError):
        paths: dict[str, Path] = {}
        for line in (PROC / "cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            paths |= dict.fromkeys(controllers.split(","), Path(path))
        for line in (PROC / "mountinfo").read_text().splitlines():
            _, _, _, root, mount, *_ = line.split(" ")
            kind, _, options = line.partition(" - ")[2].split(" ", 2)
            is_first = kind == "cgroup" and controller in options.split(",")
            own = paths.get(controller if is_first else "")
            if own and (is_first or kind == "cgroup2"):
                # A container sees only its own part of the tree.
                below = own.relative_to(root) if own.is_relative_to(root) else Path()
                yield from (mount / each for each in (below, *below.parents))


def _numbers(group: Path, *files: str) -> list[int]:
    """Where there is no limit, a file is absent, or says "max" or -1."""
    words = []
    for file in files:
        with suppress(OSError):
            words += (group / file).read_text().split()
    return [int(word) for word in words if word.isdecimal()]
