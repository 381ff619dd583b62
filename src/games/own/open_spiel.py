"""OpenSpiel's games, as `openspiel:NAME`. A board is the numbers of the actions played so far."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from plystorm.games.game import Game
from plystorm.games.own.open_spiel_limits import RANGES, check_parameters, split_name

START = "start"
KEPT_STATES = 64


@dataclass
class _Played:
    """OpenSpiel's own state, which takes kilobytes that Python cannot see."""

    state: Any
    player: int

    @cached_property
    def moves(self) -> dict[str, int]:
        """By OpenSpiel's names, or by their numbers where those do not tell them apart."""
        actions = self.state.legal_actions()
        named = {self.state.action_to_string(action).strip(): action for action in actions}
        is_clear = len(named) == len(actions) and "" not in named
        return named if is_clear else {str(action): action for action in actions}

    def player_in(self, after: Any) -> int:
        return 1 - self.player if after.is_terminal() else int(after.current_player())


class OpenSpiel(Game[str]):
    """A state is its board, since some games' rules depend on their past."""

    name = "openspiel"

    def __init__(self, name: str = "") -> None:
        self._game = _load(name.replace(" ", ""))

    def start(self) -> str:
        return ""

    def moves(self, state: str) -> list[str]:
        return list(self._played(state).moves)

    def play(self, state: str, move: str) -> str:
        played = self._played(state)
        action = played.moves[move]
        board = f"{state} {action}" if state else str(action)
        if not (kept := _kept(self, board)):
            after = played.state.child(action)
            kept.append(_Played(after, played.player_in(after)))
        return board

    def to_move(self, state: str) -> str:
        return "XO"[self._played(state).player]

    def result(self, state: str) -> int | None:
        played = self._played(state)
        return sign(played.state.returns(), played.player) if played.state.is_terminal() else None

    def parse(self, text: str) -> str:
        actions = re.findall(r"[^\s,\[\]]+", text.strip().removeprefix(START))
        board = " ".join(str(int(each)) if each.isdecimal() else each for each in actions)
        self._played(board)
        return board

    def format(self, state: str) -> str:
        return state or START

    def native(self, state: str) -> tuple[Any, int]:
        """OpenSpiel's own state, and the number of the player to move."""
        played = self._played(state)
        return played.state, played.player

    def random_play(self, seed: int) -> Callable[[Any], list[float]]:
        """A function that plays a copy of a native state out in C++, and gives the returns."""
        import pyspiel

        bots = [pyspiel.make_uniform_random_bot(player, seed + player) for player in (0, 1)]
        return lambda state: pyspiel.evaluate_bots(state.clone(), bots, 0)

    def _played(self, board: str) -> _Played:
        if not (kept := _kept(self, board)):
            state = self._game.new_initial_state()
            played = _Played(state, max(0, state.current_player()))
            for number, action in enumerate(board.split(), 1):
                if not action.isdecimal() or int(action) not in state.legal_actions():
                    raise ValueError(
                        f"a board lists actions by number, and action {number} is illegal"
                    )
                state.apply_action(int(action))
                played.player = played.player_in(state)
            kept.append(played)
        return kept[0]


def sign(returns: list[float], player: int) -> int:
    lead = returns[player] - returns[1 - player]
    return int(lead > 0) - int(lead < 0)


@lru_cache(KEPT_STATES)
def _kept(_game: OpenSpiel, _board: str) -> list[_Played]:
    """A place for each of the latest states. An earlier one is played again from the start."""
    return []


def _load(name: str) -> Any:
    try:
        import pyspiel
    except ImportError:
        raise ValueError("OpenSpiel's games need `pip install open_spiel`") from None

    kind = pyspiel.GameType
    playable = sorted(
        each.short_name
        for each in pyspiel.registered_games()
        if each.dynamics == kind.Dynamics.SEQUENTIAL
        and each.chance_mode != kind.ChanceMode.SAMPLED_STOCHASTIC
        and each.information == kind.Information.PERFECT_INFORMATION
        and each.min_num_players <= 2 <= each.max_num_players
        and each.default_loadable
    )
    short_name, parameters = split_name(name)
    needs = "two players, opposed aims, no chance and nothing hidden"
    if short_name not in playable:
        raise ValueError(f"OpenSpiel has no such game with {needs}")
    check_parameters(short_name, parameters)
    if short_name in ("havannah", "y"):
        # Their states point into a list that moves when it grows, so it must have its full size.
        largest = RANGES[short_name]["board_size"][1]
        pyspiel.load_game(short_name, {"board_size": largest}).new_initial_state()
    game = pyspiel.load_game(name)
    is_opposed = game.get_type().utility in (kind.Utility.ZERO_SUM, kind.Utility.CONSTANT_SUM)
    if game.num_players() != 2 or game.max_chance_outcomes() or not is_opposed:
        raise ValueError(f"a game must have {needs}")
    return game
