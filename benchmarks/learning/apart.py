"""Opponents that think in other processes, so that they cannot hold up this one's searches."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from plystorm.engine.match.players import Choice, Chooser

Think = Callable[[tuple[str, ...], int], str]
"""Takes the game's moves and a seed, and gives a move."""

_think: Think


class Apart:
    """Each game in progress has a process, in which `make(*arguments)` has made a Think."""

    time_control = None

    def __init__(self, make: Callable[..., Think], *arguments: object) -> None:
        self.identity = f"{make.__name__}{tuple(map(str, arguments))}"
        self._recipe = make, *arguments
        self._idle: list[ProcessPoolExecutor] = []

    @contextmanager
    def join(self, seed: int) -> Iterator[Chooser]:
        try:
            process = self._idle.pop()
        except IndexError:
            process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            process.submit(_set_up, *self._recipe).result()
        yield lambda turn: Choice(process.submit(_move, turn.moves, seed).result())
        self._idle.append(process)


def _set_up(make: Callable[..., Think], *arguments: object) -> None:
    global _think
    _think = make(*arguments)


def _move(moves: tuple[str, ...], seed: int) -> str:
    return _think(moves, 1000 * seed + len(moves))
