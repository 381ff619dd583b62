"""A game in progress: its moves, and the position after each."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.notation.text import ENDED
from plystorm.games.rules import Position
from plystorm.protocol.position import game_of, position_fields, read_play
from plystorm.protocol.reply import After
from plystorm.settings import Limits
from plystorm.tree.reply_fields import position_status


class Scoresheet:
    def __init__(self, fields: Mapping[str, Any], limits: Limits) -> None:
        """Begins with a request's board and moves. Raises RequestError."""
        self.game = game_of(fields)
        start, self.moves, _ = read_play(self.game, fields, limits)
        self.positions = list(accumulate(self.moves, self.game.play, initial=start))

    @property
    def position(self) -> Position:
        return self.positions[-1]

    @property
    def status(self) -> After:
        return After(position_status(self.game, self.position))

    @property
    def fields(self) -> dict[str, Any]:
        """The position, as a request gives it."""
        return position_fields(self.game, self.position)

    def play(self, text: str) -> None:
        """Raises RequestError, whose message says why the text is no legal move."""
        if self.status.over:
            raise RequestError("illegal_move", "moves", ENDED)
        try:
            moves, _ = self.game.notation.read_moves(self.position, [text])
        except RequestError as error:
            cause = error.message.removeprefix("move 1: ")
            raise RequestError(error.code, error.field, cause) from None
        for move in moves:
            self.moves.append(move)
            self.positions.append(self.game.play(self.position, move))

    def take_back(self, sides: str) -> bool:
        """Goes back to the latest earlier turn of one of these sides, if there is one."""
        for ply in reversed(range(len(self.moves))):
            if self.positions[ply].to_move in sides:
                self.rewind(ply)
                return True
        return False

    def rewind(self, ply: int) -> None:
        del self.moves[ply:], self.positions[ply + 1 :]
