"""The way of a cheap request, such as any tic-tac-toe board: a step in each bolt, and one write.

It never waits for a slot, so it is never open in the store. If it is lost on the way, Storm has
RequestSpout send it again. It travels as an admitted request, an address and a step's result.
A request with a deadline takes this way too, to a small depth, when the slots cannot keep it.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import msgspec

from plystorm.coordinator.admission import id_in_use, timing_of
from plystorm.coordinator.poison_guard import PoisonGuard
from plystorm.protocol.reply import error_fields
from plystorm.protocol.request import Request
from plystorm.scoring.catalog import scorer_for
from plystorm.store.contract import Answer, Record, Store
from plystorm.store.messages import OutgoingReply, reply_text
from plystorm.store.node_records import answered_root
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.iterations import reason_to_finish
from plystorm.tree.node import UNKNOWN, Bounds
from plystorm.tree.reply_fields import reply_fields
from plystorm.tree.search_tree import SearchTree, final_depth, legal_moves
from plystorm.worker.leaf_search import SearchPool, exact_values

QUICK_DEPTHS = 4, 3, 2

Item = tuple[Sequence[Any], bytes, Any]
"""Once a step has failed, the result is the text of an error reply."""

Scored = tuple[Sequence[tuple[str, Bounds]], int]
"""Each move with the value of the position after it, and the nodes that were searched."""


def is_cheap(admitted: AdmittedRequest) -> bool:
    return _is_cheap_to(admitted.request, final_depth(admitted.request))


def cheap_depth(request: Request) -> int:
    """How deep this way searches it: to its end, or as far as a quick reply goes. Else 0."""
    final = final_depth(request)
    if _is_cheap_to(request, final):
        return final
    return next((each for each in QUICK_DEPTHS if each < final and _is_cheap_to(request, each)), 0)


def _is_cheap_to(request: Request, depth: int) -> bool:
    if request.keep_plies > 1 or request.full_tree:
        return False
    return scorer_for(request.game).is_cheap(request.position, depth)


def list_children(items: Iterable[Item], guard: PoisonGuard) -> list[Item]:
    return _each(items, guard, lambda admitted, _: legal_moves(admitted.request))


def score_children(items: Iterable[Item], pool: SearchPool, guard: PoisonGuard) -> list[Item]:
    def score(admitted: AdmittedRequest, moves: Sequence[str]) -> Scored:
        request = admitted.request
        positions = [request.game.play(request.position, move) for move in moves]
        values, nodes = exact_values(request, positions, 1, cheap_depth(request), pool)
        return list(zip(moves, values, strict=True)), nodes

    return _each(items, guard, score)


def answer(
    items: Iterable[Item], store: Store, guard: PoisonGuard, now: float
) -> tuple[list[OutgoingReply], int]:
    """Folds the children's values and stores the replies. Gives those, and the nodes searched."""
    folded = _each(items, guard, lambda admitted, scored: _fold(admitted, scored, now))
    answers, nodes = [], 0
    for admitted, _, result in folded:
        text, root, searched = (result, {"role": "max"}, 0) if isinstance(result, str) else result
        answers.append(Answer(admitted[0], admitted[1], timing_of(admitted), root, text))
        nodes += searched
    return [
        id_in_use(each.key, address)
        if earlier is None
        else OutgoingReply(each.key, earlier or each.reply, [("", address)])
        for each, (_, address, _), earlier in zip(
            answers, folded, store.answer(answers, now), strict=True
        )
    ], nodes


def _fold(admitted: AdmittedRequest, scored: Scored, now: float) -> tuple[str, Record, int]:
    children, nodes = scored
    tree = SearchTree(admitted.request)
    if children:
        tree.merge([(cheap_depth(admitted.request), (), UNKNOWN, children)])
        nodes += 1
    stopped = reason_to_finish(tree) or "deadline"
    reply = reply_fields(tree, stopped, nodes, now - admitted.received)
    # A built-in game's reply is ASCII, so this is what `reply_text` gives, in a tenth of its time.
    return msgspec.json.encode(reply).decode(), answered_root(reply), nodes


def _each(
    items: Iterable[Item], guard: PoisonGuard, step: Callable[[AdmittedRequest, Any], Any]
) -> list[Item]:
    def take_step(admitted: Sequence[Any], before: Any) -> Any:
        return step(AdmittedRequest.from_wire(*admitted), before)

    stepped = []
    for admitted, address, result in items:
        if not isinstance(result, str):
            result = guard.run(admitted[0], admitted[1], take_step, admitted, result)
        if result is None:
            result = reply_text(error_fields(guard.last_error()))
        stepped.append((admitted, address, result))
    return stepped
