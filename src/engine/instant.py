"""Answers a tiny game, such as tic-tac-toe, on the caller's thread."""

import time
from collections.abc import Hashable, Mapping
from typing import Any

import msgpack

from plystorm.engine.base import BaseEngine
from plystorm.engine.embedded import Engine
from plystorm.games.catalog import DEFAULT_GAME, built_in_game
from plystorm.protocol.reply import Reply, addressed
from plystorm.protocol.request import BEST_LEVEL
from plystorm.tree.admitted import AdmittedRequest


class Instant:
    """It waits for nothing and runs no plug-in's code, so an event loop may call it."""

    def __init__(self, engine: BaseEngine) -> None:
        self._engine = engine
        # Packed, the replies to all of tic-tac-toe's positions take a few megabytes.
        self._solved: dict[Hashable, bytes] = {}

    def answer(self, fields: Mapping[str, Any]) -> Reply | None:
        """None if the request is for the engine's threads or its cluster. Raises RequestError."""
        engine, name = self._engine, fields.get("game")
        game = built_in_game(DEFAULT_GAME if name is None else name)
        if not isinstance(engine, Engine) or game is None or not game.is_tiny:
            return None
        ticket = engine._ticket(fields, None)
        request = ticket.request
        if request.full_tree:
            return None
        asks_more = request.depth or request.lines or request.at_least is not None
        is_solve = not asks_more and request.level == BEST_LEVEL
        if is_solve and (known := self._solved.get((game, request.position))):
            return addressed(msgpack.unpackb(known), request.id, request.meta)

        if not engine._answer_inline(AdmittedRequest(ticket.key, request, time.time()), ticket):
            return None
        reply = ticket.future.result()
        if is_solve:
            found = {name: reply[name] for name in reply if name not in ("id", "meta")}
            found |= {"nodes": 0, "elapsed_ms": 0.0}
            self._solved[game, request.position] = msgpack.packb(found)
        return reply
