"""Plays random games of a plug-in, and finds the first rule of the contract that it breaks."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy
from numbers import Integral
from typing import Any, NamedTuple

from plystorm.games.game import HEURISTIC_LIMIT, Game
from plystorm.games.own.plugin import flaw_of_result, place_of
from plystorm.games.wording import quoted

LONGEST_GAME = 2000
"""A game that can repeat positions may never end, which breaks no rule."""


class Broken(Exception):
    """A rule that was broken, and the moves from the start that show it."""

    def __init__(self, rule: str, moves: list[str]) -> None:
        super().__init__(rule, moves)
        self.rule = rule
        self.moves = moves


class Coverage(NamedTuple):
    positions: int
    unfinished: int
    """Games that were cut off at LONGEST_GAME."""
    most_repeats: int
    """The most times that one state stood in one game."""


FurtherCheck = Callable[[Any, str | None], str | None]
"""Takes a state and the move from it, or the start and None. Gives the rule that they break."""


def check_game(
    game: Game[Any], games: int, seed: int, *further: FurtherCheck, repetitions: int = 0
) -> Coverage:
    """Raises Broken."""
    checker, rng = _Checker(game, further, repetitions), random.Random(seed)
    unfinished = sum(not checker.play_one(rng) for _ in range(games))
    return Coverage(len(checker.seen), unfinished, checker.most_repeats)


class _Checker:
    def __init__(self, game: Game[Any], further: Sequence[FurtherCheck], repetitions: int) -> None:
        self.seen: dict[Any, dict[str, Any]] = {}
        """What each method said of each state, to hold later answers against."""
        self.most_repeats = 0
        self._game = game
        self._repetitions = repetitions
        self._further = further
        self._moves: list[str] = []

    def play_one(self, rng: random.Random) -> bool:
        """Returns whether the game ended."""
        self._moves = []
        state = self._call("start", self._game.start)
        if state != self._call("start", self._game.start):
            raise self._broken("start gives a state that varies, or that does not equal its like")
        step: tuple[Any, str | None] = state, None
        stood = Counter[Any]()
        for _ in range(LONGEST_GAME):
            self._call("hashing a state", hash, state)
            self._check_text(state)
            self._check_side(state)
            result = self._steady("result", state)
            if result is None:
                self._check_score(state)
            elif flaw := flaw_of_result(result, self._game.margins is True):
                raise self._broken(f"result is out of range: {result!r} is not {flaw}")
            for further in self._further:
                if rule := further(*step):
                    raise self._broken(rule)
            stood[state] += 1
            self.most_repeats = max(self.most_repeats, stood[state])
            if result is not None or stood[state] == self._repetitions:
                return True
            move = rng.choice(self._checked_moves(state))
            self._moves.append(move)
            step, state = (state, move), self._steady("play", state, move)
        return False

    def _check_side(self, state: Any) -> None:
        side = self._steady("to_move", state) if callable(self._game.to_move) else None
        if side not in ("X", "O", None):
            raise self._broken(f'to_move gives {side!r}, not "X" or "O"')

    def _check_text(self, state: Any) -> None:
        text = self._steady("format", state)
        if not isinstance(text, str):
            raise self._broken(f"format gives {text!r}, which is not text")
        rule = f"the text {quoted(text)} does not parse back"
        parsed = self._call(f"{rule}: parse", self._game.parse, text)
        if parsed != state:
            raise self._broken(f"{rule}: it came from {state!r}, and gives {parsed!r}")

    def _check_score(self, state: Any) -> None:
        score = self._steady("evaluate", state)
        if not isinstance(score, int | Integral) or abs(int(score)) > HEURISTIC_LIMIT:
            raise self._broken(
                f"a score is out of range: evaluate gives {score!r}, "
                f"not an integer within {HEURISTIC_LIMIT:,} of 0"
            )

    def _checked_moves(self, state: Any) -> list[str]:
        moves: list[str] = self._steady("moves", state)
        if not moves:
            raise self._broken("there are no moves in an unfinished game; a pass must be a move")
        if not all(isinstance(move, str) and move for move in moves):
            raise self._broken(f"moves gives {moves!r}, which are not all text")
        if len(set(moves)) < len(moves):
            raise self._broken(f"moves gives {moves!r}, with a move in it twice")
        return moves

    def _steady(self, name: str, state: Any, *arguments: str) -> Any:
        """Calls a method twice. It must leave the state alone, and always say the same."""
        method = getattr(self._game, name)
        call = (lambda each: list(method(each))) if name == "moves" else method
        before = self._call("copying a state", deepcopy, state)
        answers = self.seen.setdefault(before, {})
        for _ in range(2):
            answer = self._call(name, call, state, *arguments)
            if state != before or _parts(state) != _parts(before):
                raise self._broken(f"{name} changed a state in place; it must make a new one")
            earlier = answers.setdefault(f"{name} {arguments}", answer)
            if answer != earlier:
                raise self._broken(f"{name} varies: for one state, {earlier!r} and then {answer!r}")
        return answer

    def _call(self, what: str, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            raise self._broken(
                f"{what} raised {type(error).__name__}: {error}{place_of(error)}"
            ) from error

    def _broken(self, rule: str) -> Broken:
        return Broken(rule, self._moves)


def _parts(state: Any) -> Any:
    """An object's attributes, which its equality may not all look at."""
    return getattr(state, "__dict__", None)
