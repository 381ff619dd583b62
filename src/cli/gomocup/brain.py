"""The commands of the Gomocup protocol, and the board that they set up."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.metadata import version
from typing import cast

from plystorm.cli.gomocup.swap2 import even_opening
from plystorm.cli.gomocup.thinker import Thinker
from plystorm.errors import RequestError
from plystorm.games.catalog import game_named
from plystorm.games.gomoku import Gomoku
from plystorm.games.rules import Position
from plystorm.games.wording import quoted

RULES = {0: "gomoku", 1: "gomoku-exact", 4: "renju", 5: "renju"}
"""By the value of INFO rule, whose bits are 1 for exactly five and 4 for renju."""

Stones = dict[int, bool]
"""By each taken cell's number, whether the stone is the brain's own. The oldest comes first."""


class Brain:
    """The protocol's name for a player. A command that fails changes nothing."""

    def __init__(self, lines: Iterator[str], table_mb: int, threads: int = 1) -> None:
        self._lines = lines
        self._thinker = Thinker(table_mb, threads)
        self._rule = 0
        self._size: int | None = None
        self._stones: Stones = {}
        self._commands: dict[str, Callable[[str], str | None]] = {
            "START": self._start,
            "RECTSTART": self._start,
            "RESTART": lambda _: self._start(str(self._started())),
            "BEGIN": lambda _: self._move(self._stones),
            "TURN": lambda point: self._move(self._with(self._stones, point, is_own=False)),
            "BOARD": self._board,
            "SWAP2BOARD": self._swap2,
            "TAKEBACK": self._take_back,
            "INFO": self._note,
            "ABOUT": lambda _: f'name="Plystorm", version="{version("plystorm")}"',
        }

    def answers(self) -> Iterator[str]:
        for line in self._lines:
            self._thinker.start_clock()
            word, _, rest = line.partition(" ")
            if word.upper() == "END":
                return
            try:
                command = self._commands.get(word.upper())
                answer = command(rest.strip()) if command else f"UNKNOWN command {quoted(word)}"
            except EOFError:
                return
            except (ValueError, RequestError) as error:
                answer = f"ERROR {error}"
            if answer:
                yield answer

    def close(self) -> None:
        self._thinker.close()

    def _start(self, text: str) -> str:
        size = cast(Gomoku, game_named("gomoku:" + ",".join(re.split("[, ]+", text)))).width
        games = []
        for name in dict.fromkeys(RULES.values()):  # the rule may come later
            with suppress(ValueError):
                games.append(cast(Gomoku, game_named(f"{name}:{size}")))
        self._thinker.prepare(games)
        self._size, self._stones = size, {}
        return "OK"

    def _note(self, text: str) -> None:
        """INFO has no answer, so one that cannot be used is passed over."""
        key, _, value = text.lower().partition(" ")
        if re.fullmatch(r"\s*-?[0-9]{1,18}", value):
            if key == "rule":
                self._rule = int(value)
            elif key == "time_left" or key in self._thinker.limits:
                self._thinker.limits[key] = int(value)

    def _board(self, _: str) -> str:
        stones: Stones = {}
        for line in self._until_done():
            point, _, owner = line.rpartition(",")
            if owner.strip() not in ("1", "2"):
                raise ValueError(f"a stone is x,y,1 or x,y,2, not {quoted(line)}")
            stones = self._with(stones, point, is_own=owner.strip() == "1")
        return self._move(stones)

    def _swap2(self, _: str) -> str:
        """Opens the game, or takes the side that is ahead. It never adds two stones."""
        points = self._until_done()
        if len(points) not in (0, 3, 5):
            raise ValueError(f"SWAP2BOARD takes 0, 3 or 5 stones, not {len(points)}")
        game, is_opening = self._game(), not points
        if is_opening:
            points = [self._point(move) for move in even_opening(game, self._thinker)]
        as_white: Stones = {}
        for ply, point in enumerate(points):
            as_white = self._with(as_white, point, is_own=ply % 2 == 1)
        as_black = {index: not is_own for index, is_own in as_white.items()}
        if is_opening:
            return self._answer(as_black, " ".join(points))
        reply = self._thinker.think(game, self._position(as_white))
        if (reply.score or 0) < 0:
            return self._answer(as_black, "SWAP")
        return self._play(as_white, reply.move)

    def _take_back(self, text: str) -> str:
        if self._stones.pop(self._index(text), None) is None:
            raise ValueError(f"there is no stone on {text}")
        return "OK"

    def _move(self, stones: Stones) -> str:
        return self._play(stones, self._thinker.think(self._game(), self._position(stones)).move)

    def _play(self, stones: Stones, move: str | None) -> str:
        if move is None:
            raise ValueError("the game is over")
        point = self._point(move)
        return self._answer(self._with(stones, point, is_own=True), point)

    def _answer(self, stones: Stones, text: str) -> str:
        self._stones = stones
        self._thinker.stop_clock()
        return text

    def _position(self, stones: Stones) -> Position:
        """With the brain to move. If the stones' numbers do not tell who began, the oldest does."""
        lead = 2 * sum(stones.values()) - len(stones)
        is_black = lead == 0 if lead in (0, -1) else next(iter(stones.values()))
        own, other = "XO" if is_black else "OX"
        marks = {True: own, False: other, None: "."}
        game = self._game()
        board = "".join([marks[stones.get(index)] for index in range(game.cell_count)])
        position = game.restore(board, own)
        if game.has_won(position.mine, own):
            raise ValueError("the game is over")
        return position

    def _game(self) -> Gomoku:
        if self._rule not in RULES:
            raise ValueError(f"rule {self._rule} is not supported, only 0, 1 and 4")
        return cast(Gomoku, game_named(f"{RULES[self._rule]}:{self._started()}"))

    def _started(self) -> int:
        if self._size is None:
            raise ValueError("START must come first")
        return self._size

    def _until_done(self) -> list[str]:
        lines: list[str] = []
        for line in self._lines:
            if line.upper() == "DONE":
                return lines
            lines.append(line)
        raise EOFError

    def _with(self, stones: Stones, point: str, *, is_own: bool) -> Stones:
        index = self._index(point)
        if index in stones:
            raise ValueError(f"{point} is taken")
        return stones | {index: is_own}

    def _point(self, move: str) -> str:
        y, x = divmod(self._game().move_names.index(move), self._started())
        return f"{x},{y}"

    def _index(self, point: str) -> int:
        size = self._started()
        match = re.fullmatch(r"([0-9]{1,2})\s*,\s*([0-9]{1,2})\s*", point)
        if not match or max(int(match[1]), int(match[2])) >= size:
            raise ValueError(f"a cell is x,y, each from 0 to {size - 1}, not {quoted(point)}")
        return int(match[2]) * size + int(match[1])
