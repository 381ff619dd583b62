"""The examples' rules against OpenSpiel's, by random games."""

import random

import pyspiel
import pytest

from plystorm.games.catalog import game_named

pytestmark = pytest.mark.usefixtures("examples")


def hex_actions(state, move):
    size = int(state.get_game().num_distinct_actions() ** 0.5)
    return [size * (int(move[1]) - 1) + ord(move[0]) - ord("a")]


def breakthrough_actions(state, move):
    """OpenSpiel's first player moves down."""
    name = f"{move[0]}{9 - int(move[1])}{move[3]}{9 - int(move[4])}" + "*" * (move[2] == "x")
    return [state.string_to_action(name)]


def ultimate_actions(state, move):
    """OpenSpiel takes a ply to choose a board."""
    row, column = int(move[1]) - 1, ord(move[0]) - ord("a")
    board = [row // 3 * 3 + column // 3] if chooses_a_board(state) else []
    return [*board, row % 3 * 3 + column % 3]


def chooses_a_board(state):
    return state.action_to_string(state.legal_actions()[0]).startswith("Choose")


def count_of_moves(state):
    if chooses_a_board(state):
        return sum(len(state.child(each).legal_actions()) for each in state.legal_actions())
    return len(state.legal_actions())


@pytest.mark.parametrize(
    ("ours", "theirs", "actions", "results"),
    [
        ("hex", "hex(board_size=7)", hex_actions, {1, -1}),
        ("hex:2", "hex(board_size=2)", hex_actions, {1, -1}),
        ("hex:8", "hex(board_size=8)", hex_actions, {1, -1}),
        ("breakthrough", "breakthrough", breakthrough_actions, {1, -1}),
        ("ultimate", "ultimate_tic_tac_toe", ultimate_actions, {1, 0, -1}),
    ],
)
def test_random_games_go_as_in_openspiel(ours, theirs, actions, results):
    game, rng, seen = game_named(ours), random.Random(1), set()
    for _ in range(25):
        position, state = game.start(), pyspiel.load_game(theirs).new_initial_state()
        while (result := game.result(position)) is None:
            moves = game.moves(position)
            assert len(moves) == count_of_moves(state)
            assert position.to_move == "XO"[state.current_player()]
            move = rng.choice(moves)
            position = game.play(position, move)
            for action in actions(state, move):
                state.apply_action_with_legality_check(action)
        assert state.is_terminal()
        assert result == state.returns()["XO".index(position.to_move)]
        seen.add(state.returns()[0])
    assert seen == results
