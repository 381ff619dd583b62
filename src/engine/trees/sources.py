"""Where a tree's bounds come from: a reply, a request's records, or new searches."""

from collections.abc import Callable, Mapping, Sequence

from plystorm.engine.trees.layout import CUT_OFF, Finding, Source
from plystorm.games.rules import Position
from plystorm.protocol.reply import Reply, claim_in, value_in
from plystorm.protocol.request import Request
from plystorm.scoring.score import WIN, is_decisive
from plystorm.scoring.value import Claim, Range, Value
from plystorm.store.contract import ROOT, Store
from plystorm.store.node_records import claim_of, redis_key
from plystorm.tree.node import Path, across
from plystorm.tree.search_tree import position_after

LeafBounds = Callable[[Path, Position, Range], Range]
"""Settles a window of a position's own side, with wins counted from the root."""


class FromReply(Source):
    """Each move's score, and along the line no more than that no other move is better."""

    def __init__(self, request: Request, reply: Reply) -> None:
        self._request = request
        self._moves = {each.move: claim_in(each) for each in reply.scores}
        best = list(self._moves)[:1]
        self.line: Sequence[str] = reply.line if reply.line[:1] == best else best
        """A low level may have played another move than the best."""
        self.claim = value_in(reply).shown()
        if reply.score is None and reply.reached is not None:
            target = request.at_least or 0
            self.claim = (Value(lower=target) if reply.reached else Value(upper=target - 1)).shown()

    def opens(self, path: Path) -> bool:
        is_known = self.claim.score is not None or not path
        return is_known and len(path) < len(self.line) and self.is_on_line(path)

    def told(self, path: Path, position: Position, window: Range) -> Finding:
        claim = self.claim
        if self.is_on_line(path):
            return Finding.of(claim)
        own = self._moves[path[0]] if len(path) == 1 else Claim()
        if claim.score is None:
            return Finding.of(own)
        # A move's own score stands, unless the root's is of another kind and does not follow.
        if own.score is not None and own.range[0] <= claim.score and own.range[1] <= claim.range[1]:
            return Finding.of(own)
        parent = position_after(self._request, path[:-1])
        at_most = "upper" if parent.to_move == self._request.position.to_move else "lower"
        is_capped = claim.bound in ("exact", at_most) or not claim.proved
        return Finding.of(claim._replace(bound=at_most)) if is_capped else CUT_OFF

    def is_on_line(self, path: Path) -> bool:
        return path == tuple(self.line[: len(path)])


class FromRecords(Source):
    """What the store has of a request that is still under search."""

    def __init__(self, store: Store, key: str) -> None:
        self._store, self._key = store, key
        self._records: dict[Path, Mapping[str, str]] = {
            (): store.records(key, [ROOT]).get(ROOT, {})
        }
        self.line: list[str] = []

    def opens(self, path: Path) -> bool:
        if path and (link := self._records[path[:-1]].get("node:" + path[-1])):
            name = link.removeprefix(redis_key(self._key, ""))
            self._records[path] = self._store.records(self._key, [name]).get(name, {})
        if path == tuple(self.line) and (move := self._records.get(path, {}).get("move")):
            self.line.append(move)
        return bool(self._records.get(path))

    def told(self, path: Path, position: Position, window: Range) -> Finding:
        claim = claim_of(self._records[path[:-1]], *path[-1:])
        return CUT_OFF if claim.score is None and window[0] >= window[1] else Finding.of(claim)


class FromSearches(Source):
    """Searches the leaves of so many levels. Below them, it follows the reply's line."""

    def __init__(
        self,
        request: Request,
        depth: int,
        search: LeafBounds,
        known: Mapping[Path, Range],
        reply: FromReply | None,
    ) -> None:
        """`known` is what the request has found, as a `Node` holds it."""
        self.depth, self.levels = depth, 0
        self._request, self._search, self._known, self._reply = request, search, known, reply
        self._seen: dict[tuple[Position, int], Range] = {}

    def opens(self, path: Path) -> bool:
        return len(path) < self.levels or bool(self._reply and self._reply.opens(path))

    def told(self, path: Path, position: Position, window: Range) -> Finding | None:
        if len(path) <= self.levels and window[0] >= window[1]:
            return CUT_OFF
        if self._reply and len(path) >= self.levels + (not self._reply.is_on_line(path)):
            return self._reply.told(path, position, window)
        return None

    def search(self, path: Path, position: Position, window: Range) -> Finding:
        is_max, seen = position.to_move == self._request.position.to_move, (position, len(path))
        own_window, bounds = across(*window, is_max), self._known.get(path, (-WIN, WIN))
        if fresh := not Value(*bounds).settles(*own_window):
            bounds = self._seen.get(seen, (-WIN, WIN))
        if not Value(*bounds).settles(*own_window):
            bounds = self._seen[seen] = self._search(path, position, own_window)
        lower, upper = across(*bounds, is_max)
        value = Value.searched(self.depth, lower, upper, self._request.game.margins)
        bound = "exact" if lower == upper else "lower" if lower >= window[1] else "upper"
        score, proved = (upper, value.upper) if bound == "upper" else (lower, value.lower)
        return Finding(value.claim(proved if is_decisive(score) else score, bound), value, fresh)
