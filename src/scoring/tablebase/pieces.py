"""A build's files, which are called pieces. Each is written once, under a name of its own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from plystorm.kernels import load_kernel

SHARDS = 1024
"""As in tablebase_types.pxd."""
WRITTEN_AT_ONCE = 2**22

Column = Literal[
    "batch", "keys", "facts", "symmetric", "edges", "open", "parents", "news", "decided", "table"
]


class Piece(NamedTuple):
    column: Column
    name: str
    first: int
    end: int
    """It has records of the shards from `first` up to this one."""
    size: int
    """Of those records, in bytes."""

    def meets(self, first: int, end: int) -> bool:
        return self.first < end and first < self.end


class Shelf(Protocol):
    def read(self, name: str, first: int = 0, end: int = SHARDS) -> Any:
        """What the kernel takes for a piece, to read those shards."""

    def write(self, name: str, content: bytes) -> Iterator[None]:
        """Yields wherever it may pause."""


class OnDisk:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, name: str, first: int = 0, end: int = SHARDS) -> Any:
        return load_kernel("_tablebase").Mapping(self._folder / name, first, end)

    def write(self, name: str, content: bytes) -> Iterator[None]:
        with (self._folder / name).open("xb") as file:
            for start in range(0, len(content), WRITTEN_AT_ONCE):
                file.write(memoryview(content)[start : start + WRITTEN_AT_ONCE])
                yield


class InMemory:
    def __init__(self) -> None:
        self.size = 0
        self._contents: dict[str, bytes] = {}

    def read(self, name: str, first: int = 0, end: int = SHARDS) -> Any:
        return self._contents[name]

    def write(self, name: str, content: bytes) -> Iterator[None]:
        self._contents[name], self.size = content, self.size + len(content)
        yield

    def keep(self, pieces: list[Piece]) -> None:
        self._contents = {each.name: self._contents[each.name] for each in pieces}
        self.size = sum(map(len, self._contents.values()))
