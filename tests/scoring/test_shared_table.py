"""Threads on one small table, with games, depths, windows and pauses mixed, against minimax."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from plystorm.games.catalog import game_named
from plystorm.scoring.catalog import new_search
from plystorm.scoring.score import HEURISTIC_LIMIT, SOLVE, WIN, to_root
from plystorm.scoring.table import TranspositionTable
from tests.scoring import reference
from tests.scoring.gomoku.test_search import without_fours

pytestmark = pytest.mark.usefixtures("own_games")

# A game, the empty cells of its positions, and the depths that minimax can afford there.
GRIDS = [
    ("connect4", 11, [3, 6, SOLVE]),
    ("connect4", 30, [1, 2, 4]),
    ("connect4:4x4", 10, [4, 5, SOLVE]),
    ("connect4:6x5", 10, [5, SOLVE]),
    ("connect4:9x7", 9, [4, SOLVE]),
    ("tictactoe", 8, [2, 5, SOLVE]),
    ("mnk:4,4,4", 8, [3, 4, SOLVE]),
]
EDGES = [0, HEURISTIC_LIMIT, -HEURISTIC_LIMIT, WIN - 3, 3 - WIN]


def random_problems(rng):
    """Each is a game, a position and the depths to which it is searched."""
    for name, empty, depths in GRIDS:
        game = game_named(name)
        yield game, reference.random_position(game, rng, empty), depths
    for game in map(game_named, ("gomoku:6", "gomoku-exact:6")):
        yield game, without_fours(game, rng, 28, 6), [2, 3, SOLVE]
    for game in map(game_named, ("array-jumble", "array-margin-jumble")):
        seed = rng.randrange(999)
        for near in (seed, seed + 1):
            yield game, game.parse(f"{near} 0"), [3, 7, 103, 128 + 7, SOLVE]


@cache
def lone_search(game):
    return new_search(game, TranspositionTable(1))


@cache
def value(game, position, depth):
    if (score := game.final_score(position)) is not None:
        return score
    if depth == 0:  # Other tests check the heuristics.
        return reference.settle(lone_search(game), position, 0)[0]
    return max(move_value(game, position, move, depth) for move in game.moves(position))


def move_value(game, position, move, depth):
    child = game.play(position, move)
    score = to_root(value(game, child, below(depth)), 1)
    return score if child.to_move == position.to_move else -score


def below(depth):
    return depth - (depth != SOLVE)


def random_window(rng, true):
    """Its edges are often no possible value."""
    edges = [edge + step for edge in [true] * 5 + EDGES for step in range(-3, 4)]
    alpha = rng.choice([edge for edge in edges if -WIN <= edge < WIN])
    return rng.choice([(alpha, alpha + 1), (alpha, WIN), (-WIN, alpha + 1), (-WIN, WIN)])


def claims_of(jobs, table, rng):
    """All that one thread's searches show. Some are abandoned, and used again."""
    searches, claims = cache(lambda game: new_search(game, table)), []
    for game, position, depth, window in jobs:
        search, settled = searches(game), False
        search.start(position, depth, *window)
        while True:
            shown = search.bounds(), search.line(), search.stack(99)
            claims.append((game, position, depth, window, settled, *shown))
            if settled or rng.random() < 0.05:
                break
            settled = search.run(0, rng.choice([1, 3, 20, 1 + search.nodes]))
        search.learn(search.take_costly())
    return claims


def check_bounds(game, position, depth, window, settled, bounds, line):
    (alpha, beta), (lower, upper) = window, bounds
    assert lower <= value(game, position, depth) <= upper
    assert not settled or lower >= beta or upper <= alpha or lower == upper
    if lower > alpha:
        assert move_value(game, position, line[0], depth) >= lower
    for move in line if lower == upper > alpha else []:
        assert move_value(game, position, move, depth) == value(game, position, depth)
        position, depth = game.play(position, move), below(depth)


def check_stack(game, position, depth, frames):
    for moves, current in frames:
        values = {move: move_value(game, position, move, depth) for move, _, _ in moves}
        assert max(values.values()) == value(game, position, depth)
        assert all(lower <= values[move] <= upper for move, lower, upper in moves)
        if current is not None:
            position, depth = game.play(position, current), below(depth)


def stress(problems, rng, table, threads, searches):
    work = []
    for _ in range(threads):
        jobs = []
        for game, position, depths in rng.choices(problems, k=searches):
            depth = rng.choice(depths)
            jobs.append((game, position, depth, random_window(rng, value(game, position, depth))))
        work.append((jobs, table, random.Random(rng.random())))
    with ThreadPoolExecutor(threads) as pool:
        claims = [claim for each in pool.map(lambda job: claims_of(*job), work) for claim in each]
    for game, position, depth, *claim, frames in claims:
        check_bounds(game, position, depth, *claim)
        check_stack(game, position, depth, frames)
    return claims


# Connect Four's other sizes have compact entries only from 5 MB on.
@pytest.mark.parametrize("megabytes", [1, 5])
def test_every_bound_that_a_search_shows_is_true(megabytes):
    rng = random.Random(megabytes)
    problems = [problem for _ in range(2) for problem in random_problems(rng)]
    claims = stress(problems, rng, TranspositionTable(megabytes), threads=16, searches=40)
    assert max(len(frames) for *_, frames in claims) > 3
