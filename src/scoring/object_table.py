"""What the searches in Python remember. It is counted in bytes, for all games at once."""

import gc
import sys
from collections.abc import Hashable
from types import FunctionType, ModuleType
from typing import Any

BYTES_PER_ENTRY = 300
"""About what one of `bounds` takes, besides its state."""
WEIGHED_EVERY = 32
MOST_SOLUTIONS = 32


class Memory:
    """Threads share it with no lock, since a miscount lasts only until it is next emptied."""

    def __init__(self, size: int, sharers: int = 1) -> None:
        """Each of the `sharers` of a table has a Memory, and keeps only its part of the bounds."""
        self.size = size
        self.bounds: dict[tuple[str, Hashable, int], tuple[int, int, str | None]] = {}
        """By game, state and depth: both bounds, and the move that secures the lower one."""
        self.numbers: dict[tuple[str, Hashable], int] = {}
        """By game and state: what stands for it in the compiled table."""
        self.solutions: list[tuple[str, Any, int]] = []
        """Of games that repeat, the latest first, each with its game and its bytes."""
        self.lists: set[Any] = set()
        """The lists of states that are being made, also by suspended searches."""
        self._share = size // sharers
        self._in_bounds = self._in_lists = self._in_solutions = 0

    def make_room(self, size: int) -> None:
        """For one more of `bounds` or `numbers`. They keep an eighth, whatever else needs room."""
        self._in_bounds += size
        room = self._share - self._in_lists - self._in_solutions
        if self._in_bounds > room and self._in_bounds > self._share // 8:
            if self.solutions:
                self._keep(self.solutions[:-1])
            else:
                self.bounds.clear()
                self.numbers.clear()
                self._in_bounds = size

    def lend(self, size: int) -> None:
        """To a list of states while it is made. A negative size gives it back."""
        self._in_lists += size
        if self.solutions and self._in_lists + self._in_solutions > self.size:
            self._keep(self.solutions[:-1])
        self.make_room(0)

    def add_solution(self, game: str, solution: Any, size: int) -> None:
        self._keep([(game, solution, size), *self.solutions][:MOST_SOLUTIONS])

    def clear(self) -> None:
        self.bounds.clear()
        self.numbers.clear()
        self._in_bounds = 0
        self._keep([])

    def _keep(self, solutions: list[tuple[str, Any, int]]) -> None:
        self.solutions, self._in_solutions = solutions, sum(size for *_, size in solutions)


class Scales:
    """Estimates the bytes of one game's states, from a sample of them."""

    def __init__(self) -> None:
        self._shared: dict[int, object] = {}
        """What a state has in common with the first, such as a table of the rules, is free."""
        self._size = self._countdown = 0

    def weigh(self, state: Hashable) -> int:
        self._countdown -= 1
        if self._countdown < 0:
            self._shared = self._shared or self._parts(state)
            size = sum(map(sys.getsizeof, self._parts(state).values()))
            self._size = max(size, (self._size + size) // 2)
            self._countdown = WEIGHED_EVERY if size else 0  # the first tells nothing
        return self._size

    def _parts(self, state: Hashable) -> dict[int, object]:
        parts: dict[int, object] = {}
        waiting: list[object] = [state]
        while waiting:
            each = waiting.pop()
            if not (id(each) in parts or id(each) in self._shared or _is_common(each)):
                parts[id(each)] = each
                waiting += gc.get_referents(each)
        return parts


def _is_common(part: object) -> bool:
    if type(part) is int:
        return -5 <= part <= 256
    return isinstance(part, type | ModuleType | FunctionType)
