"""OpenSpiel's games, as `openspiel:NAME`. A board is the numbers of the actions played so far."""

import re
from dataclasses import dataclass, field
from typing import Any

from plystorm.games.game import Game

START = "start"
_NUMBER = r"[0-9]{1,2}(\.[0-9]+)?"
_PARAMETER = rf"\w+=([Tt]rue|[Ff]alse|{_NUMBER}(;{_NUMBER})*)"
_GAME = re.compile(rf"(\w+)(\(({_PARAMETER}(,{_PARAMETER})*)?\))?")
"""Anyone can name a game, so a parameter can be neither a file nor a vast size."""


@dataclass(frozen=True, slots=True)
class History:
    """Some games' rules depend on their past, so only equal histories are equal states."""

    actions: tuple[int, ...]
    player: int
    state: Any = field(compare=False, repr=False)
    _moves: dict[str, int] = field(compare=False, repr=False, default_factory=dict)

    @property
    def moves(self) -> dict[str, int]:
        """By OpenSpiel's names, or by their numbers where those do not tell them apart."""
        if not self._moves:
            actions = self.state.legal_actions()
            named = {self.state.action_to_string(action).strip(): action for action in actions}
            is_clear = len(named) == len(actions) and "" not in named
            self._moves.update(named if is_clear else {str(action): action for action in actions})
        return self._moves

    def after(self, action: int) -> "History":
        state = self.state.child(action)
        player = 1 - self.player if state.is_terminal() else state.current_player()
        return History((*self.actions, action), player, state)


class OpenSpiel(Game[History]):
    name = "openspiel"

    def __init__(self, name: str = "") -> None:
        self._game = _load(name.replace(" ", ""))

    def start(self) -> History:
        state = self._game.new_initial_state()
        return History((), state.current_player(), state)

    def moves(self, state: History) -> list[str]:
        return list(state.moves)

    def play(self, state: History, move: str) -> History:
        return state.after(state.moves[move])

    def to_move(self, state: History) -> str:
        return "XO"[state.player]

    def result(self, state: History) -> int | None:
        if not state.state.is_terminal():
            return None
        returns = state.state.returns()
        lead = returns[state.player] - returns[1 - state.player]
        return int(lead > 0) - int(lead < 0)

    def parse(self, text: str) -> History:
        history = self.start()
        for action in re.findall(r"[^\s,\[\]]+", text.strip().removeprefix(START)):
            if not action.isdecimal() or int(action) not in history.state.legal_actions():
                number = len(history.actions) + 1
                raise ValueError(f"a board lists actions by number, and action {number} is illegal")
            history = history.after(int(action))
        return history

    def format(self, state: History) -> str:
        return " ".join(map(str, state.actions)) or START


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
    if not (match := _GAME.fullmatch(name)):
        raise ValueError("write it as openspiel:hex(board_size=5), with numbers below 100")
    needs = "two players, opposed aims, no chance and nothing hidden"
    if match[1] not in playable:
        raise ValueError(f"OpenSpiel has no such game with {needs}")
    game = pyspiel.load_game(name)
    is_opposed = game.get_type().utility in (kind.Utility.ZERO_SUM, kind.Utility.CONSTANT_SUM)
    if game.num_players() != 2 or game.max_chance_outcomes() or not is_opposed:
        raise ValueError(f"a game must have {needs}")
    return game
