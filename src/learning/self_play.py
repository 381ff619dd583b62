"""Keeps an engine's slots busy with self-play, by the latest network."""

import secrets
from base64 import b64decode
from concurrent.futures import FIRST_COMPLETED, wait
from typing import Any

from plystorm.atomic import write_whole
from plystorm.engine.base import BaseEngine
from plystorm.engine.pending import Ticket
from plystorm.errors import Unavailable
from plystorm.games.rules import Rules
from plystorm.learning.experience import PLAYED
from plystorm.protocol.request import MOST_SELF_PLAY
from plystorm.scoring.learned.home import network_file, own_folder
from plystorm.scoring.learned.network import Network, checksum

JOB_SECONDS = 0.4
"""A lost slot loses about so much. Much shorter jobs would spend their time on the way."""
JOBS_PER_SLOT = 2


def write_network(game: Rules[Any], network: Network) -> str:
    """Puts it where every slot looks, and returns its checksum."""
    name = checksum(content := network.content())
    own_folder(game).mkdir(parents=True, exist_ok=True)
    write_whole(own_folder(game) / network_file(name), content)
    return name


class SelfPlay:
    def __init__(
        self, game: Rules[Any], engine: BaseEngine, slots: int, timeout: float | None
    ) -> None:
        self._game, self._engine, self._slots, self._timeout = game, engine, slots, timeout
        self._tickets: list[Ticket] = []
        self._moves = 200

    @property
    def networks(self) -> set[str | None]:
        """Those that slots may still need."""
        return {each.request.network for each in self._tickets}

    def games(self, network: str) -> bytes:
        """Asks for more, and gives those that are finished, as soon as there are any."""
        while len(self._tickets) < JOBS_PER_SLOT * self._slots:
            fields = {"game": self._game.name, "network": network, "self_play": self._moves}
            self._tickets.append(
                self._engine._ticket(fields | {"seed": secrets.randbits(63)}, None)
            )
            self._engine._start(self._tickets[-1], bulk=True)
        done, _ = wait([each.future for each in self._tickets], self._timeout, FIRST_COMPLETED)
        if not done:
            raise Unavailable(f"no games of self-play came within {self._timeout:g} s")
        self._tickets = [each for each in self._tickets if each.future not in done]
        played = b""
        for reply in (each.result() for each in done):
            if reply.error:
                raise reply.error
            if not (games := b64decode(reply["played"])):
                raise Unavailable(
                    f"self-play ended before its first game (stopped: {reply.stopped})"
                )
            played += games
            wanted = len(games) / PLAYED.itemsize * JOB_SECONDS / (reply.elapsed_ms / 1000 + 0.001)
            self._moves = max(1, min(int((self._moves + wanted) / 2), MOST_SELF_PLAY))
        return played

    def close(self) -> None:
        for each in self._tickets:
            self._engine._abandon(each)
        self._tickets = []
