"""The three stones with which a Swap2 game begins. The opponent then picks a colour."""

from functools import reduce
from random import Random

from plystorm.cli.gomocup.thinker import Thinker
from plystorm.games.gomoku import Gomoku

TRIES = 12


def even_opening(game: Gomoku, thinker: Thinker) -> list[str]:
    """Of some random ones, that in which a short search favours neither side."""
    random, size, leads = Random(), game.width, {}
    for tries_left in range(TRIES, 0, -1):
        # In the open, Black's second stone is too much for White. Near a corner it is not.
        top, left = (random.choice((0, size - 5)) for _ in range(2))
        corner = [(top + y) * size + left + x for y in range(5) for x in range(5)]
        moves = tuple(game.move_names[index] for index in random.sample(corner, 3))
        position = reduce(game.play, moves, game.start())
        leads[moves] = abs(thinker.think(game, position, 1 / tries_left).score or 0)
        if not thinker.turn_time_left():
            break
    return list(min(leads, key=leads.__getitem__))
