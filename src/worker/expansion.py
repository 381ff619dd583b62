"""The two stateless steps of `full_tree`: listing positions' children, and scoring leaves.

A position travels as its ply and its label. The label is its board, after the side to move where
extra turns keep the ply from telling that.
"""

import math
from collections.abc import Iterable

from plystorm.games.rules import Position, other
from plystorm.protocol.request import Request
from plystorm.scoring.score import SOLVE, WIN, to_root
from plystorm.store.messages import Expansion, Report, unpack
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.search_tree import final_depth
from plystorm.worker.leaf_search import SearchPool, settle


def expand_batch(batch: bytes) -> tuple[AdmittedRequest, list[Expansion]]:
    """Takes a batch from the frontier. A leaf comes back with no children."""
    wire_admitted, positions = unpack(batch)
    admitted = AdmittedRequest.from_wire(*wire_admitted)
    return admitted, [expand(admitted.request, ply, label) for ply, label in positions]


def label_of(request: Request, position: Position) -> str:
    game = request.game
    return (position.to_move if game.has_extra_turns else "") + game.format(position)


def read_label(request: Request, ply: int, label: str) -> tuple[str, str]:
    """The board, and the side to move."""
    if request.game.has_extra_turns:
        return label[1:], label[0]
    side = request.position.to_move
    return label, other(side) if ply % 2 else side


def expand(request: Request, ply: int, label: str) -> Expansion:
    game = request.game
    position = _position(request, ply, label)
    goes_on = ply != final_depth(request) or ply == SOLVE
    moves = game.moves(position) if goes_on and game.result(position) is None else ()
    children = [(move, label_of(request, game.play(position, move))) for move in moves]
    return ply, label, children, None


def score_leaves(
    admitted: AdmittedRequest, expansions: Iterable[Expansion], pool: SearchPool
) -> Report:
    scored = [
        (ply, label, children, None if children else _value(admitted, ply, label, pool))
        for ply, label, children, _ in expansions
    ]
    return Report(admitted, expansions=scored)


def _position(request: Request, ply: int, label: str) -> Position:
    """A label could not say that the root is drawn by repetition."""
    return request.game.restore(*read_label(request, ply, label)) if ply else request.position


def _value(admitted: AdmittedRequest, ply: int, label: str, pool: SearchPool) -> int:
    """Seen by the root's side: the result, or the heuristic where the depth has run out."""
    request, scorer = admitted.request, admitted.plan.scorer
    position = _position(request, ply, label)
    if (score := request.game.final_score(position)) is None:
        search = pool.borrow(scorer)
        settle(search, position, 0, 0, (-WIN, WIN), lambda: math.inf)
        score = search.bounds()[0]
        pool.give_back(scorer, search)
    score = to_root(score, ply)
    return score if position.to_move == request.position.to_move else -score
