"""A request's first step, unless it is cheap: recording its root, with a job or a due time."""

import json
import logging
from collections.abc import Sequence
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.wording import quoted
from plystorm.store.contract import Admission, StoredRequest
from plystorm.store.messages import Job, OutgoingReply, error_reply
from plystorm.store.node_records import unscored_root
from plystorm.store.scheduling import leading_job
from plystorm.timings import RECONCILE_SECONDS
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.plan import USUAL_ALLOWANCE, Allowance
from plystorm.tree.search_tree import legal_moves

log = logging.getLogger(__name__)

WHOLE = "whole"
"""The id of the job that searches a request on one slot."""


def expand_root(admitted: AdmittedRequest, delivery: str, address: bytes, now: float) -> Admission:
    """A request that begins with no job, such as a finished game, is due at once."""
    request = admitted.request
    moves = legal_moves(request)
    admission = bare_root(admitted.to_wire(), delivery, address, now)
    if moves and admitted.plan.strategy.begins_on_slot:
        due = min(now + RECONCILE_SECONDS, admitted.due or float("inf"))
        admission = admission._replace(jobs={WHOLE: leading_job(Job(admitted), 0.0)}, due=due)
    return admission._replace(root=unscored_root(request, moves))


def bare_root(admitted: Sequence[Any], delivery: str, address: bytes, now: float) -> Admission:
    """All that a request needs whose root cannot be expanded, since its error is stored too."""
    key, fingerprint, timing = admitted[0], admitted[1], timing_of(admitted)
    head = key, fingerprint, timing, delivery, address
    return Admission(*head, {"role": "max"}, {}, now, digest=admitted[6])


def timing_of(admitted: Sequence[Any]) -> str:
    received, due, bulk = admitted[2:5]
    return f"[{received},{due or 'null'},{int(bulk)}]"


def restore_admitted(
    key: str, stored: StoredRequest, allowance: Allowance = USUAL_ALLOWANCE
) -> AdmittedRequest:
    received, due, bulk = json.loads(stored.timing)
    head = key, stored.fingerprint, received, due, bool(bulk)
    return AdmittedRequest.from_wire(
        *head, allowance.stored_nodes, stored.digest, allowance.time_ms
    )


def id_in_use(key: str, address: bytes) -> OutgoingReply:
    log.info("request %s: the id is in use", key)
    message = f"the id {quoted(key)} is in use for another position or limit"
    return error_reply(RequestError("id_in_use", "id", message), address)
