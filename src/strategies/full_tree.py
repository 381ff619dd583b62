"""No pruning: every position once at each ply, folded as its children are scored.

Beside that, one job asks the backward solver, which has the root's values long before the records.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from plystorm.coordinator.open_request import OpenRequest
from plystorm.coordinator.turns import BATCH_WORK, Growth, Turns
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.score import SOLVE
from plystorm.scoring.value import Claim
from plystorm.settings import Settings
from plystorm.store import node_records as records
from plystorm.store.contract import ROOT, Record, Update
from plystorm.store.messages import Expansion, Job, Report, pack, reply_text
from plystorm.store.scheduling import QueuedJob
from plystorm.strategies.exact import ExactTree
from plystorm.timings import RECONCILE_SECONDS
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.iterations import Clock
from plystorm.tree.node import UNKNOWN, Bounds, NodeResult, across
from plystorm.tree.plan import Strategy
from plystorm.worker.all_values import RunningValues, is_worth_solving
from plystorm.worker.expansion import expand, label_of, read_label, score_leaves
from plystorm.worker.leaf_search import LeafSearch, SearchPool
from plystorm.worker.running_job import RunningJob

CHILD_WORK, POSITION_WORK = 60, 4
"""A child costs this many bytes besides its label's, and a position as much as so many children."""
FEWEST_IN_FLIGHT = 32
MOST_GAMES = 2**63 - 1
"""A reply can carry no larger number."""

_LINKS = "node:", "moves", "games"


@dataclass(slots=True, eq=False)
class _GraphNode:
    """A position. Transpositions give it several parents. Its score is seen by the root's side."""

    ply: int
    label: str
    is_max: bool
    children: "dict[str, _GraphNode] | None" = None
    """None until it is expanded."""
    parents: "list[_GraphNode]" = field(default_factory=list)
    score: int | None = None
    games: int = 0

    @property
    def name(self) -> str:
        return f"position:{self.ply}:{self.label}" if self.ply else ROOT

    def best_move(self) -> str:
        children = self.children or {}
        return next((move for move in children if children[move].score == self.score), "")


class _Graph(OpenRequest):
    def __init__(
        self, admitted: AdmittedRequest, settings: Settings, pool: SearchPool, turns: Turns
    ) -> None:
        super().__init__(admitted, settings, pool, turns)
        self._root = self._new_node(0, label_of(admitted.request, admitted.request.position))
        self._nodes = {(0, self._root.label): self._root}
        # Last in, first out: subtrees finish one by one, so no single fold is large.
        self._waiting = [self._root]
        self._in_flight: dict[_GraphNode, int] = {}
        """Each with its work."""
        self._changed: set[_GraphNode] = set()
        self._leaves: set[str] = set()
        self._stalls_at = 0.0
        self._job_name = ""
        self._wants_values, self._has_news = is_worth_solving(admitted), False

    def restore(self, state: str, stored: Mapping[str, Mapping[str, str]]) -> None:
        super().restore(state, stored)
        prefix = len(records.redis_key(self.admitted.key, ""))
        waiting = [self._root]
        for node in waiting:
            record = stored.get(node.name, {})
            links = {name[5:]: key[prefix:] for name, key in record.items() if name[:5] == "node:"}
            children = [
                (move, links[move].split(":", 2)[2])
                for move in json.loads(record.get("moves", "[]"))
            ]
            if children or "games" in record:
                self._expand(node, children, None if children else int(record["score"]))
                waiting += self._waiting
            self._waiting.clear()
        self._waiting = [node for node in self._nodes.values() if node.children is None]
        self._changed = set(self._waiting)

    def absorb(self, report: Report) -> None:
        super().absorb(report)
        self.tree.merge(report.results)
        if report.work and self._wants_values:
            self._wants_values, self._has_news = False, self.tree.is_finished(SOLVE)
        for ply, label, children, score in report.expansions:
            node = self._nodes.get((ply, label))
            if node is not None and node.children is None:
                self._in_flight.pop(node, None)
                self._stalls_at = 0.0
                self._expand(node, list(children), score)

    def advance(self, now: float) -> Update:
        self._state.started = self._state.started or now
        clock = self._clock(now)
        if self._root.score is not None or self.stopped or now >= clock.end:
            return self._close(self.stopped or clock.reason, now)
        jobs = {"values": self._lone_job()} if self._wants_values else {}
        if not self.admitted.plan.placement.in_bolts:
            update = self._update(self._changed_records(), min(now + RECONCILE_SECONDS, clock.end))
            return update._replace(jobs=jobs | self._job(now), jobs_expand=True)
        if self._stalls_at and now >= self._stalls_at:
            self._waiting += self._in_flight
            self._in_flight.clear()
        if not self._stalls_at or not self._in_flight:
            self._stalls_at = now + RECONCILE_SECONDS
        update = self._update(self._changed_records(), min(self._stalls_at, clock.end))
        return update._replace(jobs=jobs, expansions=self._dispatch(now))

    def progress(self, now: float) -> str | None:
        is_due, self._has_news = self._has_news and self.admitted.request.progress, False
        return reply_text(self._reply_fields(None, now)) if is_due else None

    def _new_node(self, ply: int, label: str) -> _GraphNode:
        request = self.admitted.request
        _, side = read_label(request, ply, label)
        return _GraphNode(ply, label, side == request.position.to_move)

    def _expand(self, node: _GraphNode, children: list[tuple[str, str]], score: int | None) -> None:
        ply = node.ply + 1
        unseen = sum((ply, label) not in self._nodes for _, label in children)
        if len(self._nodes) + unseen > self.admitted.plan.budget.stored_nodes:
            self.stopped = "limit"
            return
        node.children = {}
        for move, label in children:
            child = self._nodes.get((ply, label))
            if child is None:
                child = self._nodes[ply, label] = self._new_node(ply, label)
                self._waiting.append(child)
            if child.score is None:
                child.parents.append(node)
            node.children[move] = child
        if not children:
            node.score, node.games = score, 1
            self._leaves.add(self._board(node))
        self._changed.add(node)
        self._fold(node.parents if not children else [node])

    def _fold(self, ready: list[_GraphNode]) -> None:
        """Scores each of these whose children are all scored, then their parents in turn."""
        while ready:
            node = ready.pop()
            children = (node.children or {}).values()
            scores = [child.score for child in children if child.score is not None]
            if node.score is None and len(scores) == len(children):
                node.score = max(scores) if node.is_max else min(scores)
                node.games = sum([child.games for child in children])
                self._changed.add(node)
                ready += node.parents
                node.parents = []

    def _takes_turn(self, in_flight: int, is_ready: bool, now: float) -> bool:
        growth = Growth(len(self._nodes), in_flight, is_ready and bool(self._waiting), now)
        return self._turns.take(self.admitted.key, growth)

    def _dispatch(self, now: float) -> list[bytes]:
        batches, sent = [], self._in_flight
        most = max(self._settings.batch, FEWEST_IN_FLIGHT)
        while self._takes_turn(sum(sent.values()), len(sent) <= most, now):
            positions = [(each.ply, each.label) for each in self._next_batch()]
            batches.append(pack((self.admitted.to_wire(), positions)))
        return batches

    def _job(self, now: float) -> dict[str, QueuedJob]:
        """Positions that no bolt may expand go to a slot, one batch at a time."""
        while self._takes_turn(0, not self._in_flight, now):
            self._next_batch()
            # A slot withdraws the job that it has finished by name, perhaps after this is offered.
            self._job_name = f"positions:{self.version}"
        positions = sorted((each.ply, each.label) for each in self._in_flight)
        return {self._job_name: self._lone_job(positions)} if positions else {}

    def _next_batch(self) -> list[_GraphNode]:
        nodes: list[_GraphNode] = []
        room = BATCH_WORK
        while self._waiting and room > 0 and len(nodes) < self._settings.batch:
            node = self._waiting.pop()
            if node.children is None:
                children = 0 if node.ply == self.tree.final_depth else len(self.tree.moves)
                work = (POSITION_WORK + children) * (CHILD_WORK + len(node.label))
                self._in_flight[node] = work
                room -= work
                nodes.append(node)
        return nodes

    def _changed_records(self) -> dict[str, Record]:
        written = {node.name: self._record(node) for node in self._changed}
        self._changed.clear()
        return written

    def _board(self, node: _GraphNode) -> str:
        return read_label(self.admitted.request, node.ply, node.label)[0]

    def _claim(self, node: _GraphNode) -> Claim:
        if node.score is None:
            return Claim()
        value = self.tree.value_at(self.tree.final_depth, node.score, node.score)
        return value.claim(node.score, "exact")

    def _record(self, node: _GraphNode) -> Record:
        children = node.children or {}
        claims = {move: self._claim(child) for move, child in children.items()}
        record = records.record_of(self._board(node), node.is_max, self._claim(node), claims)
        if node.score is not None:
            record["games"] = str(node.games)
        if children:
            record["moves"] = json.dumps(list(children))
            record["move"] = "" if node.score is None else node.best_move()
            for move, child in children.items():
                record["node:" + move] = records.redis_key(self.admitted.key, child.name)
        return record

    def _close(self, stopped: str, now: float) -> Update:
        tree, root = self.tree, self._root
        children = [(move, _bounds(child)) for move, child in (root.children or {}).items()]
        tree.merge([(tree.final_depth, (), UNKNOWN, children)])
        if root.score is not None:
            stopped = tree.reason_to_finish() or stopped
        self._fall_back(stopped, now)
        reply = self._reply_fields(stopped, now)
        reply["nodes"] = len(self._nodes)
        reply["positions"] = len(set(map(self._board, self._nodes.values())))
        reply["leaves"] = len(self._leaves)
        reply["games"] = root.games if root.score is not None and root.games <= MOST_GAMES else None
        written = self._changed_records()
        links = {name: each for name, each in self._record(root).items() if name.startswith(_LINKS)}
        written[ROOT] = links | records.answered_root(reply)
        return self.closing(reply, written, now)


def _bounds(node: _GraphNode) -> Bounds:
    if node.score is None:
        return UNKNOWN
    return *across(node.score, node.score, node.is_max), _line(node)


def _line(node: _GraphNode) -> list[str]:
    line = []
    while node.children:
        line.append(node.best_move())
        node = node.children[line[-1]]
    return line


class _RunningExpansion(RunningJob):
    def __init__(self, job: Job, pool: SearchPool, now: Callable[[], float]) -> None:
        super().__init__(job, pool, now)
        self._positions = list(job.positions)
        self._expansions: list[Expansion] = []

    def _search(self, until: float, clock: Clock) -> bool:
        while self._positions and self._now() < until:
            expansion = expand(self.admitted.request, *self._positions.pop())
            self._expansions += score_leaves(self.admitted, [expansion], self._pool).expansions
        return not self._positions

    def _report(self, results: list[NodeResult]) -> Report:
        expansions, self._expansions = self._expansions, []
        return super()._report(results)._replace(expansions=expansions)


class _UnprunedTree(ExactTree):
    prunes = False


STRATEGY = Strategy(
    precedence=3,
    takes=lambda request: request.full_tree,
    scorer=scorer_for,
    tree=_UnprunedTree,
    open_request=_Graph,
    running_job=lambda job, *more: (_RunningExpansion if job.positions else RunningValues)(
        job, *more
    ),
    leaf_search=LeafSearch,
    begins_on_slot=False,
)
