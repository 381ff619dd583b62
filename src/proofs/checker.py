"""Rebuilds a proof's claim from its lines, with the game's plain rules and nothing of the search.

A position's value is the best of its moves. So a lower bound needs one move that secures it, and an
upper bound needs every move to be held to it. Each line must state exactly the bounds that the line
before it in play needs of it. What remains to be trusted are the leaves, which anyone can search.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from plystorm.errors import RequestError
from plystorm.games.rules import Position, Rules
from plystorm.games.wording import quoted
from plystorm.proofs.file import BY_MOVES, BY_RULES, BY_SEARCH, BY_SYMMETRY, Flaw, Header, Row
from plystorm.protocol.position import read_game
from plystorm.scoring.score import WIN, from_root

HEADER_LINE = 1

_Path = tuple[str, ...]
_Bounds = tuple[int, int]


class Line(NamedTuple):
    number: int
    row: Row
    position: Position


class Question(NamedTuple):
    """A search that must give this answer, for one bound of a leaf to hold."""

    line: int
    request: dict[str, Any]
    reached: bool


def check(header: Header, rows: Mapping[int, Row]) -> list[Line]:
    """Returns the leaves, on which the claim now rests. Raises Flaw."""
    if not header.finished:
        raise Flaw(HEADER_LINE, "the solve is not finished; run its command again")
    return _Checker(header, rows).leaves()


def check_progress(header: Header, rows: Mapping[int, Row]) -> list[Line]:
    """The same for an unfinished file, in which a position has all of its moves or none."""
    return _Checker(header, rows).unfinished_leaves()


def questions(header: Header, leaf: Line) -> Iterator[Question]:
    row = leaf.row
    request = {"game": header.game, "board": row.board, "to_move": row.to_move, "book": False}
    if row.lower > -WIN:
        yield Question(leaf.number, request | {"at_least": row.lower}, reached=True)
    if row.upper < WIN:
        yield Question(leaf.number, request | {"at_least": row.upper + 1}, reached=False)


def _outcome(lower: int, upper: int) -> str | None:
    return "win" if lower > 0 else "loss" if upper < 0 else "draw" if lower == upper else None


def _after_a_move(before: Position, after: Position, lower: int, upper: int) -> _Bounds:
    """The same bounds a ply later, for the side that is then to move."""
    if after.to_move != before.to_move:
        lower, upper = -upper, -lower
    return from_root(lower, 1), from_root(upper, 1)


class _Checker:
    def __init__(self, header: Header, rows: Mapping[int, Row]) -> None:
        self._header = header
        self._game: Rules[Any] = read_game(header.game).numbered_from(1 - header.from_zero)
        start = self._start()
        self._lines: dict[_Path, Line] = {}
        for number, row in rows.items():
            line = Line(number, row, self._replay(start, number, row))
            if (first := self._lines.setdefault(tuple(row.path), line)) is not line:
                raise Flaw(number, f"line {first.number} has the same moves")

    def leaves(self) -> list[Line]:
        header, unused, leaves = self._header, dict(self._lines), []
        root = self._lines.get(())
        if root is None:
            raise Flaw(HEADER_LINE, "no line has the position of the claim")
        waiting: list[tuple[_Path, _Bounds, int]] = [
            ((), (header.lower, header.upper), HEADER_LINE)
        ]
        while waiting:
            path, needed, asker = waiting.pop()
            number, row, _ = line = unused.pop(path)
            if (row.lower, row.upper) != needed:
                stated, (lower, upper) = f"{row.lower} to {row.upper}", needed
                raise Flaw(number, f"it states {stated}, but line {asker} needs {lower} to {upper}")
            replies = self._needs(line)
            waiting += [((*path, move), replies[move], number) for move in reversed(replies)]
            leaves += [line] * (row.by == BY_SEARCH)
        for line in unused.values():
            raise Flaw(line.number, "no other line leads to it")
        self._check_claim(root)
        return leaves

    def unfinished_leaves(self) -> list[Line]:
        parents = {path[:-1] for path in self._lines if path}
        for path in sorted(parents & self._lines.keys()):
            number, _, position = self._lines[path]
            for move in self._game.moves(position):
                if (*path, move) not in self._lines:
                    raise Flaw(number, f"the move {quoted(move)} has no line")
        return [line for path, line in self._lines.items() if path and path not in parents]

    def _start(self) -> Position:
        game, header = self._game, self._header
        try:
            position: Position = game.notation.read_board(header.board, None, header.to_move)
        except RequestError as error:
            if error.code != "bad_board":
                raise
            raise Flaw(HEADER_LINE, error.message) from None
        return game.alone(position)

    def _replay(self, position: Position, number: int, row: Row) -> Position:
        game = self._game
        for ply, move in enumerate(row.path, 1):
            if game.result(position) is not None or move not in game.moves(position):
                raise Flaw(number, f"move {ply} of its path, {quoted(move)}, is illegal")
            position = game.play(position, move)
        if (row.board, row.to_move) != (game.format(position), position.to_move):
            raise Flaw(number, "its board is not the one that its path leads to")
        return position

    def _check_claim(self, root: Line) -> None:
        header, game = self._header, self._game
        if header.outcome != _outcome(header.lower, header.upper):
            raise Flaw(HEADER_LINE, f"its bounds do not mean a {quoted(header.outcome)}")
        legal = [] if root.row.by == BY_RULES else game.moves(root.position)
        if legal and root.row.by != BY_MOVES:
            raise Flaw(root.number, "the position of the claim must be proved by its moves")
        proved = root.row.line[:1] if header.lower > -WIN else legal
        if (legal and header.move not in proved) or not set(header.moves) <= set(legal):
            raise Flaw(HEADER_LINE, "it names a move that the proof is not about")

    def _needs(self, line: Line) -> dict[str, _Bounds]:
        """Checks one line's own step. Returns the bounds that it needs after each move."""
        number, row, position = line
        score = self._game.final_score(position)
        if score is not None or row.by == BY_RULES:
            if row.by != BY_RULES or score is None:
                raise Flaw(number, f"the game is {'not ' * (score is None)}over")
            if not row.lower <= score <= row.upper:
                raise Flaw(number, f"the game is over with a score of {score}")
        elif row.by == BY_MOVES:
            return self._needs_of_moves(line)
        elif row.by == BY_SYMMETRY:
            self._check_symmetry(line)
        elif row.by != BY_SEARCH:
            raise Flaw(number, f"nothing is proved by {quoted(row.by)}")
        return {}

    def _needs_of_moves(self, line: Line) -> dict[str, _Bounds]:
        number, row, position = line
        legal = self._game.moves(position)
        bounds = dict.fromkeys(legal if row.upper < WIN else (), (-WIN, row.upper))
        if row.lower > -WIN:
            if not row.line or row.line[0] not in legal:
                raise Flaw(number, "it names no legal move that secures its lower bound")
            bounds[row.line[0]] = row.lower, row.upper
        for move, (lower, upper) in ({} if row.path else self._header.moves).items():
            least, most = bounds.get(move, (-WIN, WIN))
            bounds[move] = max(lower, least), min(upper, most)
        for move in bounds:
            if (*row.path, move) not in self._lines:
                raise Flaw(number, f"the move {quoted(move)} has no line")
        return {
            move: _after_a_move(position, self._lines[(*row.path, move)].position, *each)
            for move, each in bounds.items()
        }

    def _check_symmetry(self, line: Line) -> None:
        number, row, _ = line
        before = self._lines[tuple(row.path[:-1])]
        twin = self._lines.get((*row.path[:-1], row.same_as))
        pairs = self._game.symmetric_moves(before.position)
        if not row.path or twin is None or (row.path[-1], row.same_as) not in pairs:
            raise Flaw(number, f"its move is no mirror image of {quoted(row.same_as)}")
        if twin.row.by == BY_SYMMETRY or twin.row.lower < row.lower or twin.row.upper > row.upper:
            raise Flaw(number, f"line {twin.number} does not prove as much")
