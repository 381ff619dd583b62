"""Takes the quick answer to a cheap request through three steps, with one write.

Under load each step has its own bolt. A lone request takes them all in the first.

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
from plystorm.scoring.value import Value
from plystorm.store.contract import Answer, Record, Store
from plystorm.store.messages import OutgoingReply, reply_text
from plystorm.store.node_records import answered_root
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.search_tree import legal_moves
from plystorm.worker.leaf_search import SearchPool
from plystorm.worker.quick import cheap_depth, quick_reply, score_moves

Item = tuple[Sequence[Any], bytes, Any]
"""Once a step has failed, the result is the text of an error reply."""


def list_children(items: Iterable[Item], guard: PoisonGuard) -> list[Item]:
    return _each(items, guard, lambda admitted, _: legal_moves(admitted.request))


def score_children(items: Iterable[Item], pool: SearchPool, guard: PoisonGuard) -> list[Item]:
    def score(admitted: AdmittedRequest, moves: Sequence[str]) -> Any:
        request, plan = admitted.request, admitted.plan
        depth = cheap_depth(request, plan)
        return moves, depth, score_moves(request, plan, moves, depth, pool)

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


def _fold(admitted: AdmittedRequest, scored: Any, now: float) -> tuple[str, Record, int]:
    moves, depth, (value, values, lines, nodes) = scored
    found = Value(*value), {move: Value(*each) for move, each in values.items()}, lines, nodes
    reply = quick_reply(
        admitted.request, admitted.plan, moves, depth, found, now - admitted.received
    )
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
