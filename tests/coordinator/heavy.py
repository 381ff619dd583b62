"""Random legal requests that ask for as much as the default limits allow."""

from plystorm.games.catalog import game_named
from plystorm.protocol.request import MOST_KEPT_PLIES, MOST_LINES
from plystorm.settings import Limits

GAMES = "gomoku", "gomoku:20", "renju", "mnk:8,8,5", "connect4:9x7", "connect4:12x9"
ENDS = (
    {"solve": True},
    {"weak": True},
    {"at_least": 1},
    {"depth": 2},
    {"depth": Limits.depth},
    {"time_ms": Limits.time_ms},
    {"deadline_ms": Limits.time_ms},
    {"full_tree": True},
    {"full_tree": True, "depth": 3},
)
EXTRAS = {
    "all_scores": [True],
    "lines": [2, MOST_LINES],
    "keep_plies": [2, MOST_KEPT_PLIES],
    "level": [1],
    "fresh_table": ["a", "b"],
}


def heavy_request(rng):
    game = game_named(rng.choice(GAMES))
    fields = {"game": game.name, "moves": [rng.choice(game.moves(game.start()))]}
    extras = {name: rng.choice(values) for name, values in EXTRAS.items() if rng.random() < 0.3}
    return fields | rng.choice(ENDS) | extras
