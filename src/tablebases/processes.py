"""Works through a tablebase's blocks on several cores. Rules in Python need a process for each."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, TypeVar

from plystorm.host import cores
from plystorm.protocol.plain_values import plain
from plystorm.protocol.values import read_count

T = TypeVar("T")

BLOCKS_AT_ONCE, FEWEST_PARTS = 64, 32
FEWEST_FOR_PROCESSES = 20_000

_work: Callable[[range], Any]


def parts_of(blocks: range) -> list[range]:
    size = max(1, min(len(blocks) // FEWEST_PARTS, BLOCKS_AT_ONCE))
    return [blocks[at : at + size] for at in range(0, len(blocks), size)]


def in_order(
    work: Callable[[range], T], parts: Sequence[range], positions: int, threads: int | None
) -> Generator[T, None, None]:
    count = cores() if threads is None else read_count("threads", plain(threads), 1, 1024)
    if count == 1 or positions < FEWEST_FOR_PROCESSES:
        yield from map(work, parts)
        return
    # Only a fork has the games that a program has registered.
    with ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _set_up, (work,)) as pool:
        waiting: deque[Future[T]] = deque()
        for part in parts:
            waiting.append(pool.submit(_do, part))
            if len(waiting) > 2 * count:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)


def _set_up(work: Callable[[range], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _do(part: range) -> Any:
    return _work(part)
