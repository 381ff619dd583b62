"""Searches the leaves of a solve's file again, to see that their bounds hold."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing

from plystorm.engine.base import BaseEngine
from plystorm.errors import SetupError, Unavailable
from plystorm.proofs import checker, file
from plystorm.protocol.position import read_game

OnSearched = Callable[[int, int], None]
"""Takes how many bounds have been searched, and how many there are."""


def search_again(
    engine: BaseEngine,
    header: file.Header,
    leaves: Iterable[checker.Line],
    on_searched: OnSearched,
    timeout: float | None = None,
) -> None:
    """Raises Flaw."""
    questions = [each for leaf in leaves for each in checker.questions(header, leaf)]
    # A cluster's table outlives a solve, and would give that solve's own results back.
    table = os.urandom(8).hex() if engine.is_shared else None
    requests = [each.request | {"fresh_table": table} for each in questions]
    with closing(engine.analyze_many(requests, timeout=timeout)) as replies:
        for done, (question, reply) in enumerate(zip(questions, replies, strict=True), 1):
            if reply.error:
                raise reply.error
            check_rules(header.game, reply.digest or "")
            if reply.reached is None:
                raise Unavailable(f"the search of line {question.line} was stopped")
            if reply.reached != question.reached:
                side = "below its lower" if question.reached else "above its upper"
                raise file.Flaw(question.line, f"a search finds that its value is {side} bound")
            on_searched(done, len(questions))


def check_rules(game: str, digest: str) -> None:
    """What an engine finds under other rules than this process has must not reach the file."""
    if not digest.startswith(read_game(game).digests.rules):
        raise SetupError(
            f"The cluster has other rules of {game} than this command. "
            "Start it again, or deploy again, with the same files."
        )
