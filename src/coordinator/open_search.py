"""An open alpha-beta request: it folds what slots report, and says which jobs are wanted next."""

from collections.abc import Mapping
from typing import NamedTuple

from plystorm.coordinator.admission import WHOLE
from plystorm.coordinator.open_request import OpenRequest
from plystorm.coordinator.turns import Turns
from plystorm.scoring.score import SOLVE
from plystorm.settings import Settings
from plystorm.store import node_records as records
from plystorm.store.contract import ROOT, Record, Update
from plystorm.store.messages import Job, Report, reply_text
from plystorm.store.scheduling import QueuedJob, leading_job, spare_job, tier_of
from plystorm.timings import LAST_REPORT_SECONDS, RECONCILE_SECONDS, RENEW_RECORDS_SECONDS
from plystorm.tree.admitted import AdmittedRequest
from plystorm.tree.node import Leaf, Node, Path
from plystorm.tree.planner import likeliest_leaves
from plystorm.worker.leaf_search import SearchPool

PROGRESS_SECONDS = 0.05
"""The shortest time between two progress replies."""
JOBS_PER_SLOT = 2
RECORD_SECONDS = 0.25
"""A split search's bounds change far more often than anyone needs them written."""
FINAL_PLIES = 2
"""The reply does not wait for the last changes to deeper records, unless they are a proof."""
CHANCE_TOLERANCE = 1.3
"""A job is not queued again for a chance that has moved by less than this factor."""


class _Offer(NamedTuple):
    """How a job was last queued. Only the leading one has a tier."""

    tier: int | None
    chance: float

    def resembles(self, other: "_Offer") -> bool:
        drift = max(self.chance / other.chance, other.chance / self.chance)
        return self.tier == other.tier and drift < CHANCE_TOLERANCE


class OpenSearch(OpenRequest):
    def __init__(
        self, admitted: AdmittedRequest, settings: Settings, pool: SearchPool, turns: Turns
    ) -> None:
        super().__init__(admitted, settings, pool, turns)
        self._offered: dict[str, _Offer] = {}
        self._written: set[str] = set()
        self._forgotten: set[str] = set()
        """The records that are to be deleted."""
        self._write_at = self._turn_at = 0.0
        self._successors: list[tuple[int, Path]] = []
        self._reconcile_at = 0.0
        self._renew_at = admitted.received + RENEW_RECORDS_SECONDS
        self._progress_at = 0.0
        self._progress: object = None

    def restore(self, state: str, stored: Mapping[str, Mapping[str, str]]) -> None:
        super().restore(state, stored)
        self.tree.merge(records.stored_results(stored.values()))
        self.tree.changed.clear()
        self._written.update(stored)

    def absorb(self, report: Report) -> None:
        super().absorb(report)
        if report.hand_over is None:
            self.tree.merge(report.results)
        elif self._has_room():
            self.tree.merge(report.results)
            slot, self._state.split_depth, path = report.hand_over
            self._successors.append((slot, path))

    def advance(self, now: float) -> Update:
        self._turns.note_search(now)
        if stopped := self.tree.reason_to_finish() or self.stopped:
            return self._close(stopped, now)
        clock = self._clock(now)
        # A slot that has searched an iteration alone has made this choice itself.
        was_split = self._state.split_depth == self.tree.deepest
        if self.tree.has_thought_enough(clock, now) and was_split:
            return self._close("time", now)
        depth, until = self.tree.iteration(clock, now)
        split = depth == self._state.split_depth and not self.suspect
        # A slot may be at work without having reported, and perhaps nothing here can replace it.
        is_on_slot = self._state.started or not self.admitted.plan.placement.in_bolts
        awaits_report = is_on_slot and not split
        end = clock.end + LAST_REPORT_SECONDS if awaits_report else clock.end
        if now >= end:
            return self._close(clock.reason, now)

        if now >= self._reconcile_at:
            # Reconcile: offering every job anew repairs any that was lost with a tuple or a worker.
            self._reconcile_at = now + RECONCILE_SECONDS
            self._offered.clear()
        jobs = self._leaf_jobs(depth) if split else self._whole_job()
        self._successors.clear()
        due = min(self._reconcile_at, until if split else end)
        written: dict[str, Record] = {}
        if split and now < self._write_at:
            due = min(due, self._write_at)
        elif now >= self._turn_at and (self.tree.changed or now >= self._renew_at):
            written = self._changed_records(now)
            if depth in self.tree.iterations:
                written[ROOT] = self._record(depth, self.tree.iterations[depth])
            self._turn_at = self._turns.next_write(written, now)
            self._write_at = max(now + RECORD_SECONDS, self._turn_at)
        return self._update(written, due)._replace(jobs=jobs)

    def progress(self, now: float) -> str | None:
        if not self.admitted.request.progress or now < self._progress_at or not self._state.started:
            return None
        self._fall_back(None, now)
        reply = self._reply_fields(None, now)
        latest = reply["depth"], reply["scores"]
        if latest == self._progress or reply["score"] is None:
            return None
        self._progress, self._progress_at = latest, now + PROGRESS_SECONDS
        return reply_text(reply)

    def _close(self, stopped: str, now: float) -> Update:
        tree, request = self.tree, self.admitted.request
        self._fall_back(stopped, now)
        reply = self._reply_fields(tree.reason_to_finish() or stopped, now)
        solving = SOLVE in tree.iterations and (request.solve or tree.is_finished(SOLVE))
        depth = SOLVE if solving else tree.deepest
        plies = max(FINAL_PLIES, request.keep_plies)
        is_proof = request.solve and not self.admitted.bulk
        tree.changed = {
            (each, path)
            for each, path in tree.changed
            if each == depth and (is_proof or 0 < len(path) <= plies)
        }
        written = self._changed_records(now)
        root = records.answered_root(reply)
        if depth in tree.iterations:
            root |= self._links(depth, tree.iterations[depth])
        return self.closing(reply, written | {ROOT: root}, now)

    def _has_room(self) -> bool:
        """A tree at its limit forgets how its deepest nodes were settled, and so can go on."""
        tree, most, split = (
            self.tree,
            self.admitted.plan.budget.stored_nodes,
            self._state.split_depth,
        )
        if tree.size >= most and split is not None and split in tree.iterations:
            kept = [leaf.path for leaf in self._likeliest_leaves(split)]
            for depth, path in tree.shrink(most // 2, kept):
                self._forgotten.add(records.node_name(depth, path))
            self._written -= self._forgotten
        return tree.size < most

    def _likeliest_leaves(self, depth: int) -> dict[Leaf, float]:
        most = JOBS_PER_SLOT * self._settings.slots if self.tree.scorer.splits else 1
        return likeliest_leaves(self.tree, depth, most)

    def _whole_job(self) -> dict[str, QueuedJob | None]:
        self._offered.clear()
        return {WHOLE: self._lone_job()}

    def _leaf_jobs(self, depth: int) -> dict[str, QueuedJob | None]:
        chances = self._likeliest_leaves(depth)
        leaves = list(chances)
        successors = {self._leaf_at(path, leaves): slot for slot, path in self._successors}
        tier = tier_of(self.admitted, self._state.seconds)

        jobs: dict[str, QueuedJob | None] = {}
        offered: dict[str, _Offer] = {}
        for leaf in leaves:
            name = f"{records.node_name(depth, leaf.path)}:{leaf.alpha}:{leaf.beta}"
            leads = not jobs
            offer, before = _Offer(tier if leads else None, chances[leaf]), self._offered.get(name)
            if before is not None and before.resembles(offer):
                offered[name], jobs[name] = before, None
                continue
            offered[name] = offer
            job = Job(self.admitted, leaf, (), self._state.started)
            queued = (
                leading_job(job, self._state.seconds) if leads else spare_job(job, chances[leaf])
            )
            jobs[name] = (
                queued._replace(successor=successors[leaf]) if leaf in successors else queued
            )
        self._offered = offered
        return jobs

    @staticmethod
    def _leaf_at(path: Path, leaves: list[Leaf]) -> Leaf | None:
        """A slot that handed over its stack goes on where it was, with its table warm."""
        return next((leaf for leaf in leaves if leaf.path == path), None)

    def _changed_records(self, now: float) -> dict[str, Record]:
        tree = self.tree
        if now >= self._renew_at:
            self._renew_at = now + RENEW_RECORDS_SECONDS
            tree.changed.update((depth, node.path) for depth, node in tree.inner_nodes())
        nodes = {
            records.node_name(depth, path): (depth, node)
            for depth, path in tree.changed
            if (node := tree.find(depth, path))
        }
        tree.changed.clear()
        self._written.update(nodes)
        deleted: dict[str, Record] = {name: {} for name in self._forgotten}
        self._forgotten.clear()
        return deleted | {
            name: records.with_result(self._record(depth, node), node.result(depth))
            for name, (depth, node) in nodes.items()
        }

    def _record(self, depth: int, node: Node) -> dict[str, str | int]:
        return records.node_record(self.tree, depth, node) | self._links(depth, node)

    def _links(self, depth: int, node: Node) -> dict[str, str | int]:
        return {
            "node:" + move: records.redis_key(self.admitted.key, name)
            for move, child in node.children.items()
            if child.children and (name := records.node_name(depth, child.path)) in self._written
        }
