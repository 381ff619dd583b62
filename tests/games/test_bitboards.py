"""The compiled reading and writing of grids, against plain Python, on one word and on several."""

from random import Random

import pytest

from plystorm.games.bitboards import bitboards_of
from plystorm.games.catalog import game_named

FOURS = ["connect4", "connect4:8x7", "connect4:13x4", "connect4:4x31"]


@pytest.mark.parametrize("name", [*FOURS, "tictactoe", "mnk:8,8,5", "gomoku", "gomoku:20"])
def test_text_marks_and_lines(name):
    game, rng, seen = game_named(name), Random(name), set()
    bitboards = bitboards_of(game.width, game.height, game.cells, game.lines)
    for _ in range(200):
        symbols = "".join(rng.choices("XO.", [rng.random(), 0.2, 0.6], k=game.cell_count))
        xs, os = (
            sum(cell for cell, symbol in zip(game.cells, symbols, strict=True) if symbol == side)
            for side in "XO"
        )
        rows = [symbols[at : at + game.width] for at in range(0, game.cell_count, game.width)]
        assert bitboards.marks(symbols) == (xs, os)
        assert bitboards.text(xs, os) == "/".join(rows)
        seen.add(has_line := any(xs & line == line for line in game.lines))
        assert bitboards.has_line(xs) == has_line
    assert seen == {True, False}


@pytest.mark.parametrize("name", FOURS)
def test_columns_played_at_once_are_as_if_played_in_turn(name):
    game, rng = game_named(name), Random(name)
    for _ in range(300):
        names = rng.sample([*game.move_names, "99"], rng.randint(1, game.width))
        moves, position = rng.choices(names, k=rng.randrange(game.cell_count)), game.start()
        for move in moves:
            position = game.play(position, move) if move in game.moves(position) else None
            if position is None or game.result(position) == -1:
                position = None
                break
        assert game.after_columns(moves) == position
