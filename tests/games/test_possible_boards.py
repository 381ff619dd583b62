"""Which boards play can lead to."""

from itertools import product

import pytest

from plystorm.games.catalog import game_named
from plystorm.games.grid_notation import WrongTurn


def test_tictactoe_accepts_exactly_the_positions_that_play_reaches():
    game = game_named("tictactoe")
    reached, level = set(), {game.start(), game.start()._replace(to_move="O")}
    while level:
        reached |= level
        playing = [position for position in level if game.result(position) is None]
        level = {game.play(position, move) for position in playing for move in game.moves(position)}

    accepted = set()
    for marks, side in product(product("XO.", repeat=9), "XO"):
        try:
            accepted.add(game.position("".join(marks), side))
        except ValueError:
            continue
    assert accepted == reached
    assert len(accepted) == 2 * 5478


@pytest.mark.parametrize(
    ("marks", "side"),
    [(".........", "X"), ("X........", "O"), ("O........", "X"), ("XXXOO.O..", "O")],
)
def test_whose_turn_it_is_by_default(marks, side):
    assert game_named("tictactoe").position(marks).to_move == side


def test_the_side_with_more_marks_cannot_move():
    with pytest.raises(WrongTurn, match="X has more marks"):
        game_named("tictactoe").position("X........", "X")


@pytest.mark.parametrize(
    ("name", "board", "cause"),
    [
        ("tictactoe", "XX./.../...", "2 X and 0 O"),
        ("tictactoe", "XXX/OOO/...", "both X and O"),
        ("tictactoe", "XXX/OO./OO.", "play went on after X"),
        ("mnk:4,4,3", "XXX./O.OO/XXX./OO..", "play went on after X"),
        ("connect4:4x4", "..../..../.X../O...", "column 2 floats"),
        ("connect4:4x4", "XO../..../..../....", "column 1 floats"),
        ("connect4:5x4", "...../XO.../OOOX./XXXXO", "play went on after X"),
    ],
)
def test_impossible_boards(name, board, cause):
    with pytest.raises(ValueError, match=cause):
        game_named(name).parse(board)
