"""Goes through a game, and sets each move that was played beside the best one."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from plystorm.engine.base import BaseEngine
from plystorm.errors import RequestError
from plystorm.protocol.parse import LIMIT_FIELDS, parse_request
from plystorm.protocol.position import position_fields, read_play
from plystorm.protocol.reply import MoveScore, claim_in, value_in
from plystorm.scoring.score import HEURISTIC_LIMIT
from plystorm.scoring.value import Value

_MERIT = {"loss": -1, "draw": 0, "win": 1}


@dataclass(frozen=True, slots=True)
class MoveReview:
    """Values are seen by `side`, from the position before the move, and mean what a reply's do.

    The best move's are the position's own.
    """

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
    played_exact: bool
    best_exact: bool
    mark: str
    """`??` if it worsened the outcome, and `?` if it seems to, with only one of the two proved."""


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
    positions = list(accumulate(moves, game.play, initial=start))
    is_drawn = game.result(positions[-1]) != game.result(game.alone(positions[-1]))
    if any(game.result(each) is not None for each in positions[:-1]):
        positions = list(map(game.alone, positions))  # the game went on after its draw
    search = {name: fields.get(name) for name in (*LIMIT_FIELDS, "book")} | {"all_scores": True}
    # The end comes first: what its searches prove shortens the earlier ones.
    plies = range(len(moves))[::-1]
    requests = [search | position_fields(game, positions[ply]) for ply in plies]
    again = [before.to_move == after.to_move for before, after in pairwise(positions)]

    # A move is worth what the next position is, so proofs are carried back, and then forward.
    turns, proof = {}, Value()
    with closing(engine.analyze_many(requests, timeout=timeout)) as replies:
        for ply, reply in zip(plies, replies, strict=True):
            if reply.error:
                raise reply.error
            values = turns[ply] = {each.move: _value_of(each) for each in reply.scores}
            values[moves[ply]] = values[moves[ply]].within(proof.across(again[ply], 1))
            proof = Value.best_of(values.values()).within(value_in(reply))
    reviews = []
    for ply, move in enumerate(moves):
        values = {name: each.within(Value(upper=proof.upper)) for name, each in turns[ply].items()}
        if is_drawn and ply == len(moves) - 1:  # a search of the position alone cannot know
            values[move] = Value(0, 0)
        reviews.append(_compare(ply + 1, positions[ply].to_move, move, values, request.weak))
        proof = values[move].across(again[ply], -1)
    return reviews


def _value_of(score: MoveScore) -> Value:
    """A row has room for no bound, so one that proves no outcome stands as an estimate."""
    value = Value.claimed(claim_in(score))
    if value.outcome or score.score is None:
        return value
    return value._replace(estimate=(score.score, score.score))


def _compare(ply: int, side: str, move: str, values: Mapping[str, Value], weak: bool) -> MoveReview:
    def worth(value: Value) -> tuple[int | None, str | None, bool]:
        return None if weak else value.score, value.outcome, value.exact and not weak

    def promise(each: str) -> tuple[int, object]:
        score = None if position.outcome else values[each].score
        return -HEURISTIC_LIMIT if score is None else score, values[each].merit

    # One move's proof is no proof of the best play, while other moves have only estimates.
    position, played = Value.best_of(values.values()), values[move]
    best_move = max(values, key=promise)
    best_move = move if worth(played) == worth(values[best_move]) else best_move
    score = values[best_move].score
    best = position if position.outcome or score is None else Value(estimate=(score, score))
    before, after = best.outcome, played.outcome
    worsened = bool(before and after and _MERIT[after] < _MERIT[before])
    seems_worse = (before, after) in ((None, "loss"), ("win", None))
    return MoveReview(
        ply=ply,
        side=side,
        played=move,
        best=best_move,
        played_score=worth(played)[0],
        best_score=worth(best)[0],
        played_outcome=after,
        best_outcome=before,
        worsened=worsened,
        played_exact=worth(played)[2],
        best_exact=worth(best)[2],
        mark="??" if worsened else "?" * seems_worse,
    )
