"""A solve that outlives its process, its hosts and Redis, because a file keeps what it has proved.

It is an ordinary request. The caller copies the request's records from the store to the file, and
back into the store whenever that lacks them: at the start, and after Redis has lost its data.
"""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from plystorm.atomic import only_user_of
from plystorm.coordinator.admission import restore_admitted
from plystorm.coordinator.open_request import RequestState
from plystorm.engine.base import BaseEngine
from plystorm.engine.pending import Pending
from plystorm.engine.pictured import Reply
from plystorm.engine.verification import OnSearched, check_rules, search_again
from plystorm.errors import RequestError, Unavailable
from plystorm.games.wording import quoted
from plystorm.proofs import checker, file, writer
from plystorm.proofs.saved_entries import SavedEntries
from plystorm.scoring.score import SOLVE, WIN
from plystorm.scoring.value import Value
from plystorm.store import node_records
from plystorm.store.contract import ANY_VERSION, Store, StoredRequest, Update
from plystorm.tree.plan import plan_of
from plystorm.tree.reply_fields import reply_fields
from plystorm.tree.share_done import share_done

LOOK_SECONDS = 0.25
SAVE_SHARE, SAVE_SECONDS = 0.03, (1.0, 15.0)
"""The time between saves is this share of the run so far, within these limits."""
SEED = "seed"
"""A record whose presence shows that the store has been given the file's bounds."""


class Standing(NamedTuple):
    """How far a solve has come."""

    seconds: float
    nodes: int
    """These two count this run alone."""
    busy_slots: int | None
    """None while the store does not answer."""
    value: Value
    share: float
    """An estimate of how much is done."""


class LongSolve:
    def __init__(self, engine: BaseEngine, fields: Mapping[str, Any], path: Path) -> None:
        self._engine = engine
        self._path = path.resolve()
        self._ticket = engine._ticket({"book": False, **fields, "solve": True}, None)
        request = self._ticket.request
        if request.game.history(request.position)[1]:  # the file would call the board itself drawn
            message = "these moves draw the game by repetition; to solve its board, give that alone"
            raise RequestError("illegal_move", "moves", message)
        self._plan = plan_of(request)
        self._tree = self._plan.new_tree(request)
        self._game = request.game.name
        self._entries = SavedEntries(self._beside(".table"), self._game)
        self._nodes, self._share, self._began = 0, 0.0, 0.0
        self._busy_slots: int | None = 0

    def run(
        self, goes_on: Callable[[Standing], bool], on_searched: OnSearched = lambda *_: None
    ) -> Reply:
        """Searches until the position is solved, or until `goes_on` returns False."""
        request, engine = self._ticket.request, self._engine
        # A second command's progress would replace this one's proof.
        with only_user_of(self._beside(".lock"), self._refusal("another solve is using it")):
            earlier = self._load(on_searched)
            if earlier and earlier.finished:
                found = reply_fields(request, self._plan, self._tree.root_moves(), "solved", 0, 0.0)
                return Reply.addressed(found, request.id, None)
            with engine._store() as store:
                self._take_over(store, earlier.request if earlier else "")
            # The operator's limit on time ends a request, and the next one goes on from there.
            while (reply := self._search(goes_on)).stopped == "limit":
                self._ticket, self._nodes = engine._ticket_for(request, None), reply.nodes
            if reply.stopped == "solved":
                file.write(self._path, *writer.proof_of(self._tree, reply))
                self._entries.delete()
            return reply

    def _search(self, goes_on: Callable[[Standing], bool]) -> Reply:
        engine = self._engine
        self._save()  # before hours of work, to learn now if the file cannot be written
        with engine._keeping(self._ticket.key):
            engine._start(self._ticket, bulk=False)
            self._began = self._began or time.monotonic()  # once the rules are compiled
            pending = Pending(self._ticket, engine._abandon)
            try:
                self._follow(pending, goes_on)
                reply = pending.result()
                # The cluster's own clock starts again when Redis loses its data.
                reply["elapsed_ms"] = round(1000 * (time.monotonic() - self._began), 3)
            finally:
                pending.cancel()
                self._look(copy=True)
        return reply

    def _follow(self, pending: Pending, goes_on: Callable[[Standing], bool]) -> None:
        root = self._tree.root(SOLVE)
        save_at, pause = SAVE_SECONDS[0], 0.0
        while not wait([self._ticket.future], pause).done:
            seconds = time.monotonic() - self._began
            is_seeded = self._look(copy=seconds >= save_at)
            pause = LOOK_SECONDS if is_seeded else min(2 * pause + 0.01, LOOK_SECONDS)
            if seconds >= save_at:
                soonest, latest = SAVE_SECONDS
                save_at = seconds + min(max(seconds * SAVE_SHARE, soonest), latest)
            figures = self._nodes, self._busy_slots, Value(root.lower, root.upper), self._share
            if not goes_on(Standing(seconds, *figures)):
                pending.cancel()

    def _look(self, copy: bool) -> bool:
        """Returns whether the store has the request, with the file's bounds."""
        key, stored, self._busy_slots = self._ticket.key, None, None
        with suppress(Unavailable), self._engine._store() as store:  # the search waits for it too
            if stored := store.load(key):
                check_rules(self._game, stored.digest)
            lacks_seed = stored and not stored.reply and not store.records(key, [SEED])
            if copy or lacks_seed:
                self._merge(store, key)
            for game, entries in store.exchange(key, []):
                if game == self._game:
                    self._entries.add(entries)
            if stored and lacks_seed:
                self._seed(store, stored)
            elif stored and not stored.reply:
                self._nodes = RequestState.read(stored.state).nodes
            self._busy_slots = store.busy_slots()
        if copy:
            self._save()
        return stored is not None

    def _seed(self, store: Store, stored: StoredRequest) -> None:
        """The coordinator then finds that it is behind, loads the records, and offers new jobs."""
        key, request, now = self._ticket.key, self._ticket.request, time.time()
        records = {
            node_records.node_name(depth, node.path): node_records.with_result(
                node_records.node_record(self._tree, depth, node), node.result(depth)
            )
            for depth, node in self._tree.inner_nodes()
            if depth == SOLVE and request.game.result(request.position) is None
        }
        state = RequestState.read(stored.state)
        state = replace(state, nodes=max(state.nodes, self._nodes), split_depth=SOLVE)
        store.exchange(key, [(self._game, batch) for batch in self._entries.batches()])
        records[SEED] = {"by": "plystorm solve"}
        head = key, stored.fingerprint, ANY_VERSION, state.text()
        store.commit([Update(*head, records, {}, (), now, "")], now)

    def _take_over(self, store: Store, key: str) -> None:
        """A cluster goes on with the request of a command that was killed."""
        if (stored := store.load(key)) is not None:
            asked, ours = restore_admitted(key, stored).request, self._ticket.request
            if writer.header_of(asked) == writer.header_of(ours):
                if stored.digest.startswith(ours.game.digests.rules):
                    self._merge(store, key)
                store.cancel(key, time.time())

    def _merge(self, store: Store, key: str) -> None:
        results = node_records.stored_results(store.records(key).values())
        self._tree.merge(each for each in results if each[0] == SOLVE)

    def _save(self) -> None:
        file.write(self._path, *writer.progress_of(self._tree, self._ticket.key))
        self._entries.save()
        self._share = share_done(self._tree)

    def _load(self, on_searched: OnSearched) -> file.Header | None:
        if not self._path.exists() or not self._path.stat().st_size:
            return None
        try:
            header, rows = file.read(self._path)
        except file.Flaw as flaw:
            raise self._refusal(str(flaw)) from None
        ours = writer.header_of(self._ticket.request)
        if header.game != ours.game:
            raise self._refusal(f"it is a solve of {quoted(header.game)}, not of {ours.game}")
        if header.from_zero != ours.from_zero:
            raise self._refusal(f"it is a solve with --first-column {1 - header.from_zero}")
        if (header.board, header.to_move) != (ours.board, ours.to_move):
            raise self._refusal(f"it is a solve of another position, {quoted(header.board)}")
        if not file.is_as_written(header, rows.values()):
            raise self._refusal("it has been changed since it was written")
        trusted = list(rows.values())
        try:
            if header.digest != ours.digest:
                header = replace(header, digest=ours.digest)
                trusted = self._confirmed(header, rows, on_searched)
            elif header.digest and header.finished:
                checker.check(header, rows)  # no digest sees what rules fetch while they run
        except file.Flaw as flaw:
            raise self._refusal(f"the rules of {self._game} have changed ({flaw})") from None
        self._tree.merge(writer.results_in(self._ticket.request, header, trusted))
        if header.finished and self._tree.moves and not self._tree.is_finished(SOLVE):
            raise self._refusal(
                "it is a finished proof, of less than this command asks; give --save another file"
            )
        return header

    def _confirmed(
        self, header: file.Header, rows: Mapping[int, file.Row], on_searched: OnSearched
    ) -> list[file.Row]:
        """Searches again the bounds of a file that may be from other rules than ours."""
        leaves = (checker.check if header.finished else checker.check_progress)(header, rows)
        search_again(self._engine, header, leaves, on_searched)
        if header.finished:
            file.write(self._path, header, list(rows.values()))
        searched = {leaf.number for leaf in leaves}
        return [
            replace(row, line=())
            if at in searched
            else replace(row, lower=-WIN, upper=WIN, line=())
            for at, row in rows.items()
        ]

    def _beside(self, suffix: str) -> Path:
        return self._path.with_name(self._path.name + suffix)

    def _refusal(self, why: str) -> RequestError:
        return RequestError("bad_field", "save", f"{self._path}: {why}. It is left as it is.")
