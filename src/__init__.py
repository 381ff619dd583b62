"""Game-tree search, embedded or on Storm, Kafka and Redis.

The names in `__all__` are the public interface. They load on first use, so that the embedded
engine starts without Kafka's or Redis's code.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from plystorm.errors import RequestError, SetupError, Unavailable

if TYPE_CHECKING:
    from plystorm.engine.client import connect
    from plystorm.engine.embedded import Engine, best_move
    from plystorm.engine.match.result import MatchResult
    from plystorm.engine.match.sides import match
    from plystorm.engine.pending import Pending
    from plystorm.engine.pictured import Reply, TreeNode
    from plystorm.games.array_game import ArrayGame
    from plystorm.games.board import Board
    from plystorm.games.catalog import register_game
    from plystorm.games.game import Game
    from plystorm.learning.learner import LearnResult, learn
    from plystorm.tablebases.builder import build_tablebase
    from plystorm.tablebases.published import Tablebase, open_tablebase

__all__ = [
    "ArrayGame",
    "Board",
    "Engine",
    "Game",
    "LearnResult",
    "MatchResult",
    "Pending",
    "Reply",
    "RequestError",
    "SetupError",
    "Tablebase",
    "TreeNode",
    "Unavailable",
    "best_move",
    "build_tablebase",
    "connect",
    "learn",
    "match",
    "open_tablebase",
    "register_game",
]

_MODULES = {
    "ArrayGame": "games.array_game",
    "Board": "games.board",
    "Engine": "engine.embedded",
    "Game": "games.game",
    "register_game": "games.catalog",
    "LearnResult": "learning.learner",
    "learn": "learning.learner",
    "MatchResult": "engine.match.result",
    "match": "engine.match.sides",
    "Pending": "engine.pending",
    "Reply": "engine.pictured",
    "TreeNode": "engine.pictured",
    "best_move": "engine.embedded",
    "connect": "engine.client",
    "build_tablebase": "tablebases.builder",
    "open_tablebase": "tablebases.published",
    "Tablebase": "tablebases.published",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'plystorm' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"plystorm.{_MODULES[name]}"), name)
        return value
