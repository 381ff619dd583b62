"""Random openings, so that two players that never vary still play different games."""

from collections.abc import Generator
from itertools import cycle
from random import Random
from typing import Any

from plystorm.engine.embedded import Engine
from plystorm.games.rules import Position, Rules

LENGTHS = 4, 5, 6, 7, 8, 3, 2, 1
"""In plies. The next is taken once a game has too few new openings of one length."""
TRIES = 50
GLANCE_PLIES = 3


def random_openings(game: Rules[Any], seed: int) -> Generator[list[str], None, None]:
    """Distinct positions that a glance does not decide. A game with few of those repeats them."""
    random, seen, found = Random(f"openings {seed}"), set(), []
    with Engine(threads=1, table_mb=1, precompile=False) as engine:
        for plies in LENGTHS:
            tries = 0
            while (tries := tries + 1) <= TRIES:
                moves, position = random_play(game, plies, random)
                if (position := game.alone(position)) in seen:
                    continue
                seen.add(position)
                glance = engine.analyze(game=game.name, moves=moves, depth=GLANCE_PLIES, book=False)
                if glance.outcome is None:
                    found.append(moves)
                    tries = 0
                    yield moves
    yield from cycle(found or [[]])


def random_play(game: Rules[Any], plies: int, random: Random) -> tuple[list[str], Position]:
    """So many plies from the start, or fewer if the game ends."""
    moves: list[str] = []
    position = game.start()
    while len(moves) < plies and game.result(position) is None:
        legal = game.moves(position)
        # Of a generator's methods, only `random` is the same in every version of Python.
        moves.append(legal[int(random.random() * len(legal))])
        position = game.play(position, moves[-1])
    return moves, position
