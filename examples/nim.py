"""Nim: take any number of stones from one heap. Whoever takes the last stone wins."""

import plystorm

Heaps = tuple[int, ...]


class Nim(plystorm.Game[Heaps]):
    name = "nim"

    def __init__(self, heaps: str = "3,4,5") -> None:
        self.heaps = self.parse(heaps)

    def start(self) -> Heaps:
        return self.heaps

    def moves(self, state: Heaps) -> list[str]:
        """`2-3` takes three stones from the second heap."""
        return [f"{heap}-{n}" for heap, size in enumerate(state, 1) for n in range(size, 0, -1)]

    def play(self, state: Heaps, move: str) -> Heaps:
        heap, taken = map(int, move.split("-"))
        return (*state[: heap - 1], state[heap - 1] - taken, *state[heap:])

    def result(self, state: Heaps) -> int | None:
        return None if any(state) else -1

    def parse(self, text: str) -> Heaps:
        sizes = [size.strip() for size in text.split(",")]
        if len(sizes) > 20 or not all(size.isdecimal() and len(size) <= 3 for size in sizes):
            raise ValueError("a board is up to 20 heaps of up to 999 stones, such as 3,4,5")
        return tuple(map(int, sizes))

    def format(self, state: Heaps) -> str:
        return ",".join(map(str, state))
