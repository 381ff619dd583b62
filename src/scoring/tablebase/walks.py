"""A game as the backward solver sees it: states of integers, and moves that are numbers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from operator import getitem
from typing import Any

from plystorm.games import grid
from plystorm.games.own.interpreted import ArrayPlugin
from plystorm.games.rules import Position, Rules
from plystorm.kernels import load_kernel
from plystorm.scoring.tablebase.packing import Extent

State = Sequence[int]

_CELLS = bytes.maketrans(b".XO", bytes([0, 1, 2]))


class Walk(ABC):
    surveyed = 400_000
    """The moves of random games that it can afford, to find how its states are packed."""
    weight = 0
    """The bytes that it has come to hold."""

    def __init__(self, game: Rules[Any], folds: bool) -> None:
        """If it `folds`, one position stands for all of its images."""
        self.game = game
        self.symmetries = game.symmetries if folds else 1

    @abstractmethod
    def walker(self) -> Any:
        """The kernel's form of the rules, for one thread."""

    @abstractmethod
    def state_of(self, position: Position) -> State: ...

    @abstractmethod
    def position_of(self, state: State) -> Position: ...

    def names(self, state: State, codes: Sequence[int], in_turn: bool) -> list[str]:
        """Of moves from that state: each of them, or one after another."""
        return [self.game.move_names[code] for code in codes]

    def begin_at(self, root: Position) -> None:  # noqa: B027 - optional
        """For `position_of`, where a state does not say which side is which."""

    def survey(self, starts: list[State], steps: int) -> list[Extent]:
        return [Extent(*each) for each in self.walker().survey(starts, steps)]

    def images_of(self, position: Position) -> list[Position]:
        """The distinct ones, itself first."""
        images = [self.game.symmetric(position, each) for each in range(self.symmetries)]
        return list({self.game.unwrap(each): each for each in images}.values())


class CompiledWalk(Walk):
    game: ArrayPlugin

    def __init__(self, game: ArrayPlugin, folds: bool, address: int) -> None:
        super().__init__(game, folds)
        self._parts = game, address, game.game.size, self.symmetries

    def walker(self) -> Any:
        return load_kernel("_tablebase").Compiled(*self._parts)

    def state_of(self, position: Position) -> State:
        state: State = position[0]
        return state

    def position_of(self, state: State) -> Position:
        return self.game.position(tuple(state))

    def names(self, state: State, codes: Sequence[int], in_turn: bool) -> list[str]:
        return [self.game.move_name(code) for code in codes]


class _GridWalk(Walk):
    game: grid.GridGame
    _sides = "XO"
    """The one that began comes first."""

    def __init__(self, game: grid.GridGame, folds: bool) -> None:
        super().__init__(game, folds)
        self.symmetries = len(self._places) if folds else 1

    def state_of(self, position: Position) -> State:
        board = self.game.format(position._replace(to_move="X")).encode()
        state: State = self._reading.state_in(board.translate(_CELLS, b"/"))
        return state

    def begin_at(self, root: Position) -> None:
        self._sides = "XO" if self._position(*root[:2]) == root else "OX"

    def images_of(self, position: Position) -> list[Position]:
        size, images = (self.game.full.bit_length() + 7) // 8, [position]
        sides = [marks.to_bytes(size, "little") for marks in position[:2]]
        for tables in self._byte_images:
            mine, theirs = [sum(map(getitem, tables, each)) for each in sides]
            images.append(grid.Position(mine, theirs, position.to_move))
        return [*dict.fromkeys(images)]

    @cached_property
    def _byte_images(self) -> list[list[list[int]]]:
        """By the image, a byte's place in a bitboard, and that byte."""
        cells, shifts = self.game.cells, range(0, self.game.full.bit_length(), 8)

        def moved(marks: int, places: list[int]) -> int:
            return sum(cells[place] for at, place in enumerate(places) if marks & cells[at])

        return [
            [[moved(byte << shift, places) for byte in range(256)] for shift in shifts]
            for places in self._places[1 : self.symmetries]
        ]

    @cached_property
    def _places(self) -> list[list[int]]:
        return self.game.cell_images()

    @cached_property
    def _reading(self) -> Any:
        return self.walker()

    def _position(self, mine: int, theirs: int) -> Position:
        return grid.Position(mine, theirs, self._sides[theirs.bit_count() > mine.bit_count()])


class ConnectFourWalk(_GridWalk):
    def walker(self) -> Any:
        size = self.game.width, self.game.height
        return load_kernel("_tablebase").ConnectFour(*size, self.symmetries)

    def position_of(self, state: State) -> Position:
        mine = theirs = 0
        for column in reversed(state):
            stones, stride = (1 << column.bit_length() - 1) - 1, self.game.height + 1
            mine, theirs = mine << stride | stones & column, theirs << stride | stones & ~column
        return self._position(mine, theirs)


class MnkWalk(_GridWalk):
    def walker(self) -> Any:
        return load_kernel("_tablebase").Marks(self.game.lines, self._places[: self.symmetries])

    def position_of(self, state: State) -> Position:
        return self._position(*(each % 2**64 for each in state))
