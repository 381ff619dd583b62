"""A game as the engine sees it, whether built in or a plug-in."""

from abc import abstractmethod
from typing import Any, TypeVar

from plystorm.games.game import Game

Position = Any
"""Of any game: a named tuple with a field `to_move`, which is "X" or "O"."""

P = TypeVar("P", bound=tuple[Any, ...])


class Rules(Game[P]):
    @abstractmethod
    def plies_left(self, state: P) -> int:
        """A search this deep is a solve."""

    @abstractmethod
    def restore(self, board: str, to_move: str) -> P:
        """The position that `format` wrote."""

    @abstractmethod
    def is_move_list(self, text: str) -> bool:
        """Whether a bare line is meant as moves from the start rather than as a board."""


def other(side: str) -> str:
    return "O" if side == "X" else "X"
