"""OpenSpiel's stock MCTS, in C++, for the examples whose rules it shares."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pyspiel

from benchmarks.learning.apart import Think
from plystorm.games.catalog import game_named, registry

EXPLORATION = 1.4


class Twin(NamedTuple):
    name: str
    actions: Callable[[Any, str], list[int]]
    """Of one of the example's moves, in one of OpenSpiel's states."""


def _othello(state: Any, move: str) -> list[int]:
    return [state.string_to_action(move)]


def _hex(state: Any, move: str) -> list[int]:
    return [7 * (int(move[1]) - 1) + ord(move[0]) - ord("a")]


def _breakthrough(state: Any, move: str) -> list[int]:
    """OpenSpiel's first player moves down."""
    name = f"{move[0]}{9 - int(move[1])}{move[3]}{9 - int(move[4])}" + "*" * (move[2] == "x")
    return [state.string_to_action(name)]


def _ultimate(state: Any, move: str) -> list[int]:
    """OpenSpiel takes a ply to choose a board."""
    row, column = int(move[1]) - 1, ord(move[0]) - ord("a")
    chooses = state.action_to_string(state.legal_actions()[0]).startswith("Choose")
    return [row // 3 * 3 + column // 3] * chooses + [row % 3 * 3 + column % 3]


TWINS = {
    "othello": Twin("othello", _othello),
    "hex": Twin("hex(board_size=7)", _hex),
    "breakthrough": Twin("breakthrough", _breakthrough),
    "ultimate": Twin("ultimate_tic_tac_toe", _ultimate),
}


def search(state: Any, seconds: float, seed: int) -> Any:
    """The root of its tree."""
    rollouts, policy = pyspiel.RandomRolloutEvaluator(1, seed), pyspiel.ChildSelectionPolicy.UCT
    settings = EXPLORATION, 10**8, 1000, True, seed, False, policy, seconds
    return pyspiel.MCTSBot(state.get_game(), rollouts, *settings).mcts_search(state)


def open_spiel_mcts(file: str, name: str, seconds: float) -> Think:
    registry.add_file(file)
    game, twin = game_named(name), TWINS[name]
    theirs = pyspiel.load_game(twin.name)

    def think(moves: tuple[str, ...], seed: int) -> str:
        position, state = game.start(), theirs.new_initial_state()
        for move in moves:
            position = game.play(position, move)
            for action in twin.actions(state, move):
                state.apply_action(action)
        named = {tuple(twin.actions(state, move)): move for move in game.moves(position)}
        # One search, with all of the time, chooses every ply of the move.
        nodes, actions = [search(state, seconds, seed)], ()
        while actions not in named:
            nodes.append(nodes[-1].best_child())
            actions += (nodes[-1].action,)
            if actions not in named and not nodes[-1].children:
                return next(move for each, move in named.items() if each[: len(actions)] == actions)
        return named[actions]

    return think
