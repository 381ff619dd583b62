"""Whether the engine answers."""

import asyncio
import time
from functools import partial

from plystorm.engine.base import BaseEngine
from plystorm.errors import Unavailable
from plystorm.protocol.reply import Reply

PATIENCE_SECONDS = 3
FRESH_SECONDS = 1


class Health:
    """Callers share one probe, because asking needs no token and must not load the cluster."""

    def __init__(self, engine: BaseEngine) -> None:
        self._ask = partial(engine.analyze, "XX.OO....", timeout=PATIENCE_SECONDS)
        self._probe: asyncio.Task[Reply] | None = None
        self._asked_at = 0.0

    async def check(self) -> None:
        """Raises Unavailable."""
        now = time.monotonic()
        if self._probe is None or (self._probe.done() and now - self._asked_at > FRESH_SECONDS):
            self._probe, self._asked_at = asyncio.create_task(asyncio.to_thread(self._ask)), now
        await asyncio.wait([self._probe])
        if self._probe.exception():
            # Its own message may hold addresses.
            raise Unavailable("the engine does not answer")
