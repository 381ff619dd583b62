"""Goes through a game, and sets each move that was played beside the best one."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from plystorm.engine.base import BaseEngine
from plystorm.errors import RequestError
from plystorm.protocol.parse import LIMIT_FIELDS, parse_request
from plystorm.protocol.position import game_fields, read_play
from plystorm.protocol.reply import Reply

_MERIT = {"loss": -1, "draw": 0, "win": 1}


@dataclass(frozen=True, slots=True)
class MoveReview:
    """Scores and outcomes are seen by `side`, from the position before the move."""

    ply: int
    """From 1."""
    side: str
    played: str
    best: str
    """The move that was played, unless another scores higher."""
    played_score: int | None
    best_score: int | None
    played_outcome: str | None
    best_outcome: str | None
    worsened: bool
    """Both outcomes are proved, and the played move's is the worse."""


def review_game(
    engine: BaseEngine, fields: Mapping[str, Any], *, timeout: float | None = None
) -> list[MoveReview]:
    """`fields` is a request, whose limits hold for each position's search. Raises RequestError.

    The game need not be finished. `timeout` is the longest wait for any one position.
    """
    request = parse_request(fields, engine.limits)
    if request.at_least is not None:
        raise RequestError("bad_field", "at_least", "a review takes no at_least; try weak")
    game = request.game
    start, moves, _ = read_play(game, fields, engine.limits)
    positions = list(accumulate(moves, game.play, initial=start))[:-1]
    search = {name: fields.get(name) for name in (*LIMIT_FIELDS, "book")}
    search |= {**game_fields(game), "all_scores": True}
    # The end comes first: what its searches prove shortens the earlier ones.
    requests = [
        search | {"board": game.format(position), "to_move": position.to_move}
        for position in reversed(positions)
    ]
    reviews = []
    with closing(engine.analyze_many(requests, timeout=timeout)) as replies:
        for ply, reply in zip(range(len(moves), 0, -1), replies, strict=True):
            if reply.error:
                raise reply.error
            for each in reply["scores"] if request.weak else ():
                each["score"] = None  # a bound, which would pass for the move's value
            reviews.append(_compare(ply, moves[ply - 1], reply))
    return reviews[::-1]


def _compare(ply: int, move: str, reply: Reply) -> MoveReview:
    scores = reply.scores
    played = next(each for each in scores if each.move == move)
    as_good = (played.score, played.outcome) == (scores[0].score, scores[0].outcome)
    best = played if as_good else scores[0]
    return MoveReview(
        ply=ply,
        side=reply.to_move,
        played=move,
        best=best.move,
        played_score=played.score,
        best_score=best.score,
        played_outcome=played.outcome,
        best_outcome=best.outcome,
        worsened=bool(
            played.outcome and best.outcome and _MERIT[played.outcome] < _MERIT[best.outcome]
        ),
    )
