"""Puts a game's tablebases before any of its searches."""

from typing import Any, cast

from plystorm.games.caches import holds_games
from plystorm.games.rules import Position
from plystorm.scoring.contract import Scorer, Search
from plystorm.scoring.score import SOLVE
from plystorm.scoring.table import TranspositionTable
from plystorm.scoring.tablebase.answered import Answered
from plystorm.scoring.tablebase.table import Table


@holds_games(256)
def with_tablebases(scorer: Scorer, tables: tuple[Table, ...]) -> Scorer:
    return cast(Scorer, _Scorer(scorer, tables)) if tables else scorer


class _Scorer:
    def __init__(self, scorer: Scorer, tables: tuple[Table, ...]) -> None:
        self._scorer, self._tables = scorer, tables

    def new_search(self, table: TranspositionTable) -> Search:
        return cast(Search, _Search(self._scorer.new_search(table), self._tables))

    def is_cheap(self, position: Position, depth: int) -> bool:
        is_known = depth == SOLVE and _is_in(self._tables, position)
        return is_known or self._scorer.is_cheap(position, depth)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scorer, name)


@holds_games(256)
def _is_in(tables: tuple[Table, ...], position: Position) -> bool:
    """A search asks after each of its time slices."""
    return any(each.entry(position) for each in tables)


class _Search:
    def __init__(self, search: Search, tables: tuple[Table, ...]) -> None:
        vars(self).update(_search=search, _tables=tables, _current=search)

    def start(self, position: Position, depth: int, alpha: int, beta: int) -> None:
        answers = (each.answer(position) for each in self._tables if depth == SOLVE)
        answer = next(filter(None, answers), None)
        vars(self)["_current"] = Answered(answer) if answer else self._search
        if not answer:
            self._search.start(position, depth, alpha, beta)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._current if hasattr(self._current, name) else self._search, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._search, name, value)
