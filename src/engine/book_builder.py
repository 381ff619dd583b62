"""Computes an opening book on any engine."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from plystorm.atomic import write_whole
from plystorm.engine.base import BaseEngine
from plystorm.games.rules import Position, Rules
from plystorm.scoring.book import Book, BookEntry
from plystorm.scoring.score import WIN, to_root

SAVE_SECONDS = 2.0

OnSolved = Callable[[int, int, int], None]
"""Takes a ply, how many of its positions are known, and how many it has."""


class BookBuilder:
    """Adds to the book at `path`. Until it is done, its work is in a `.partial` file beside it."""

    def __init__(
        self, game: Rules[Any], engine: BaseEngine, path: Path, on_solved: OnSolved
    ) -> None:
        self._game = game
        self._engine = engine
        self._path = path
        self._partial = path.with_name(path.name + ".partial")
        self._on_solved = on_solved
        earlier = next((each for each in (self._partial, path) if each.exists()), None)
        self._book = Book.read(game, earlier) if earlier else Book(game)
        self._added: dict[Position, BookEntry] = {}

    def build(self, plies: int, line_plies: int) -> Book:
        """Covers every position up to `plies`, and best play up to `line_plies`."""
        self._save()  # before hours of work, to learn now if the file cannot be written
        levels = [[self._game.start()]]
        for _ in range(plies):
            levels.append(self._children(levels[-1]))
        self._solve(plies, levels[-1])
        for level in reversed(levels[:-1]):
            self._added |= {position: self._best_move(position) for position in level}
            self._save()

        # The positions in which either side must move, if it has followed the book so far.
        to_move, waiting = levels[0], self._children(levels[0])
        for ply in range(line_plies + 1):
            self._solve(ply, to_move)
            played = [self._game.play(each, self._entry(each).move) for each in to_move]
            to_move, waiting = waiting, self._children(self._unfinished(played))
        self._partial.replace(self._path)
        return self._book

    def _solve(self, ply: int, positions: list[Position]) -> None:
        game = self._game
        unknown = [each for each in positions if self._book.look_up(each) is None]
        if not unknown:
            return
        known = len(positions) - len(unknown)
        self._on_solved(ply, known, len(positions))
        replies = self._engine.analyze_many(
            {"game": game.name, "board": game.format(each), "solve": True, "book": False}
            for each in unknown
        )
        saved_at = time.monotonic()
        try:
            for position, reply in zip(unknown, replies, strict=True):
                if reply.error:
                    raise reply.error
                if not reply.exact or reply.move is None:
                    raise RuntimeError(f"a solve ended early (stopped: {reply.stopped})")
                self._added[position] = BookEntry(reply["score"], reply.move)
                known += 1
                self._on_solved(ply, known, len(positions))
                if time.monotonic() - saved_at >= SAVE_SECONDS:
                    self._save()
                    saved_at = time.monotonic()
        finally:
            self._save()

    def _best_move(self, position: Position) -> BookEntry:
        """One ply of minimax over the book's own values. Ties go to the centre."""
        game, names, entries = self._game, self._book.index.moves, []
        centre = (len(names) - 1) / 2
        for move in sorted(game.moves(position), key=lambda move: abs(names.index(move) - centre)):
            child = game.play(position, move)
            result = game.result(child)
            value = self._entry(child).score if result is None else result * WIN
            entries.append(BookEntry(to_root(-value, 1), move))
        return max(entries, key=lambda entry: entry.score)

    def _entry(self, position: Position) -> BookEntry:
        entry = self._book.look_up(position)
        assert entry is not None, "a position is solved before it is used"
        return entry

    def _children(self, positions: Iterable[Position]) -> list[Position]:
        """Neighbours in the list are relatives, and so find each other's work in the table."""
        game, key = self._game, self._book.index.key
        children = (game.play(each, move) for each in positions for move in game.moves(each))
        return list({key(each)[0]: each for each in self._unfinished(children)}.values())

    def _unfinished(self, positions: Iterable[Position]) -> list[Position]:
        return [each for each in positions if self._game.result(each) is None]

    def _save(self) -> None:
        content = self._book.content_with(self._added)
        self._partial.parent.mkdir(parents=True, exist_ok=True)
        write_whole(self._partial, content)
        self._book, self._added = Book(self._game, content), {}
