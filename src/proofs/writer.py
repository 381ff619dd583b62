"""Turns a solve's tree into the rows of its file, and back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from plystorm.games.rules import Position, Rules
from plystorm.proofs.file import BY_MOVES, BY_RULES, BY_SEARCH, BY_SYMMETRY, Header, Row
from plystorm.protocol.reply import Reply, claim_in, value_in
from plystorm.protocol.request import Request
from plystorm.scoring.score import SOLVE, WIN, from_root, to_root
from plystorm.tree.node import UNKNOWN, Bounds, Node, NodeResult, Path, across
from plystorm.tree.search_tree import SearchTree, extra_turns, legal_moves

LISTED_PLIES = 2
"""However quick the solve was, a proof lists the moves so deep, to show the defender's replies."""


def header_of(request: Request, lower: int = -WIN, upper: int = WIN) -> Header:
    game, position = request.game, request.position
    board, from_zero = game.format(position), not game.first_column
    head = game.name, board, position.to_move, False, lower, upper
    return Header(*head, from_zero=from_zero, digest=game.digests.rules)


def progress_of(tree: SearchTree, key: str) -> tuple[Header, list[Row]]:
    """An unfinished file has every node of the tree, with all that is known of it."""
    game, root = tree.request.game, tree.root(SOLVE)
    rows, waiting = [], [(root, tree.request.position)]
    while waiting:
        node, position = waiting.pop()
        bounds = (from_root(each, len(node.path)) for each in (node.lower, node.upper))
        rows.append(replace(_row(game, node.path, position, *bounds), line=node.line))
        children = reversed(node.children.items())
        waiting += [(child, game.play(position, move)) for move, child in children]
    return replace(header_of(tree.request, root.lower, root.upper), request=key), rows


def proof_of(tree: SearchTree, reply: Reply) -> tuple[Header, list[Row]]:
    """A finished file has only what the reply's claim needs."""
    request = tree.request
    header = header_of(request, *value_in(reply)[:2])
    header = replace(header, finished=True, outcome=reply.outcome or "", move=reply.move or "")
    if request.all_scores or request.lines:
        header = replace(header, moves=_claimed_moves(request, reply))
    root = _row(request.game, (), request.position, header.lower, header.upper)
    return header, list(
        _Prover(request.game, header).rows(root, request.position, tree.root(SOLVE))
    )


def _claimed_moves(request: Request, reply: Reply) -> dict[str, tuple[int, int]]:
    claims = {each.move: claim_in(each).range for each in reply.scores}
    if request.all_scores or request.weak:
        return claims
    # The moves that have no line are proved to be no better than the last that has one.
    valued = dict(islice(claims.items(), request.lines))
    return dict.fromkeys(claims, (-WIN, min(upper for _, upper in valued.values()))) | valued


def results_in(request: Request, header: Header, rows: Iterable[Row]) -> list[NodeResult]:
    """What a file knows. Of a proof that is the claim alone, since it leaves moves out."""
    if header.finished:
        again = extra_turns(request, ()) if header.moves else ()
        claims = {
            move: (*across(lower, upper, move in again), ())
            for move, (lower, upper) in header.moves.items()
        }
        children = [(move, claims.get(move, UNKNOWN)) for move in legal_moves(request)]
        return [(SOLVE, (), (header.lower, header.upper, [header.move]), children)]
    bounds: dict[Path, Bounds] = {}
    below: defaultdict[Path, list[tuple[str, Bounds]]] = defaultdict(list)
    for row in rows:
        path, ply = tuple(row.path), len(row.path)
        bounds[path] = to_root(row.lower, ply), to_root(row.upper, ply), row.line
        if path:
            below[path[:-1]].append((path[-1], bounds[path]))
    return [
        (SOLVE, path, bounds[path], below[path]) for path in bounds if not path or path in below
    ]


def _row(game: Rules[Any], path: Path, position: Position, lower: int, upper: int) -> Row:
    return Row(path, game.format(position), position.to_move, lower, upper)


class _Prover:
    """Hands a claim down the tree. Where the tree ends, the claim is left to a search."""

    def __init__(self, game: Rules[Any], header: Header) -> None:
        self._game = game
        self._header = header

    def rows(self, row: Row, position: Position, node: Node | None) -> Iterator[Row]:
        game = self._game
        if game.result(position) is not None:
            yield replace(row, by=BY_RULES)
            return
        listed = node.children if node else {}
        securing = self._securing(row, position, node) if row.lower > -WIN else []
        goes_on = listed or len(row.path) < LISTED_PLIES or (securing and row.upper == WIN)
        if not goes_on or (row.lower > -WIN and not securing):
            yield replace(row, by=BY_SEARCH)
            return
        yield replace(row, by=BY_MOVES, line=securing)

        claims = self._claims(row, position, securing, listed)
        twins = set(game.symmetric_moves(position))
        proved: list[str] = []
        for move, (lower, upper) in claims.items():
            after = game.play(position, move)
            bounds = across(lower, upper, after.to_move == position.to_move)
            child = _row(game, (*row.path, move), after, *(from_root(each, 1) for each in bounds))
            for twin in proved:
                stronger = claims[twin][0] >= lower and claims[twin][1] <= upper
                if stronger and (move, twin) in twins and game.result(after) is None:
                    yield replace(child, by=BY_SYMMETRY, same_as=twin)
                    break
            else:
                proved.append(move)
                yield from self.rows(child, after, listed.get(move))

    def _securing(self, row: Row, position: Position, node: Node | None) -> list[str]:
        """A move that is known to secure the lower bound, if there is one."""
        game = self._game
        if not row.path:
            return [self._header.move]
        moves = []
        for move in game.moves(position):
            after = game.play(position, move)
            if (score := game.final_score(after)) is not None:
                worth = to_root(score if after.to_move == position.to_move else -score, 1)
                moves += [move] * (worth >= row.lower)
        if node is not None:
            lower = to_root(row.lower, len(row.path))
            moves += [move for move, child in node.children.items() if child.worth[0] >= lower]
            moves += node.line[:1] if node.lower >= lower else ()
        return moves[:1]

    def _claims(
        self, row: Row, position: Position, securing: list[str], listed: Mapping[str, Node]
    ) -> dict[str, tuple[int, int]]:
        """Of each move that must be shown. Those that were searched stand before their images."""
        legal = self._game.moves(position) if row.upper < WIN else ()
        claims = dict.fromkeys(securing, (row.lower, row.upper))
        for move in sorted(legal, key=lambda move: not (move in listed and listed[move].children)):
            claims.setdefault(move, (-WIN, row.upper))
        for move, (lower, upper) in ({} if row.path else self._header.moves).items():
            least, most = claims.get(move, (-WIN, WIN))
            claims[move] = max(lower, least), min(upper, most)
        return claims
