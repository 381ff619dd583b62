"""Positions that are known by hashes, chosen so that a weak hash would confuse them."""

import random

import numpy as np
import pytest

from plystorm.games.catalog import game_named
from plystorm.games.grid import Position
from plystorm.scoring.catalog import new_search
from plystorm.scoring.table import TranspositionTable
from tests.scoring.reference import settle


def cancelling(keys):
    """By Gaussian elimination, some of these cells whose keys XOR to 0."""
    basis = {}
    for cell, key in keys.items():
        cells = {cell}
        while key.bit_length() in basis:
            other_key, other_cells = basis[key.bit_length()]
            key, cells = key ^ other_key, cells ^ other_cells
        if not key:
            return sorted(cells)
        basis[key.bit_length()] = key, cells
    raise AssertionError("the keys are independent")


def words_written(game, position):
    table = TranspositionTable(1)
    settle(new_search(game, table), position, 1)
    return np.flatnonzero(table.words).tolist()


def test_gomoku_tells_apart_positions_whose_first_hashes_are_equal():
    game, rng = game_named("gomoku:20"), random.Random(0)
    _, *keys = (rng.getrandbits(64) for _ in range(401))  # the turn's, then those of X's stones
    cells = cancelling({at: keys[at] for at in range(400) if at % 2 == at // 20 % 2 == 0})
    first, second = (Position(sum(1 << at for at in cells[half::2]), 0, "X") for half in (0, 1))
    assert words_written(game, first) == words_written(game, second) != []

    search = new_search(game, TranspositionTable(1))
    settle(search, first, 2)
    assert settle(search, second, 2) == settle(new_search(game, TranspositionTable(1)), second, 2)


@pytest.mark.usefixtures("own_games")
def test_an_array_games_depth_does_not_cancel_against_its_state():
    """An entry holds the depth modulo 128. Hashed carelessly, the rest adds to an integer."""
    game = game_named("array-jumble")
    search, judge = (new_search(game, TranspositionTable(1)) for _ in range(2))
    for seed in range(256):
        position = game.parse(f"{seed} 0")
        settle(search, game.parse(f"{seed + 1} 0"), 128 + 5)
        assert settle(search, position, 5) == settle(judge, position, 5)
