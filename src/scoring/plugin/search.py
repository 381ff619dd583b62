"""The search contract, for any game, through its rules in Python."""

import math
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from time import perf_counter
from typing import Any

from plystorm.games.own.digest import digest_of
from plystorm.games.own.open_spiel import OpenSpiel
from plystorm.games.own.plugin import Plugin, PluginPosition
from plystorm.games.rules import Position, Rules
from plystorm.kernels import load_kernel
from plystorm.scoring.contract import LONGEST_LINE, Frame, Search
from plystorm.scoring.object_table import Memory, Scales
from plystorm.scoring.plugin.alpha_beta import AlphaBeta
from plystorm.scoring.plugin.endless import WithEndlessSolves
from plystorm.scoring.plugin.stepper import OpenSpielStepper, Stepper
from plystorm.scoring.score import SOLVE, WIN
from plystorm.scoring.table import TranspositionTable
from plystorm.scoring.tablebase.in_python import NumberWalk


class PluginScorer:
    splits = False
    """Its table is one process's, and its threads share one interpreter."""
    selective = False

    def __init__(self, game: Rules[Any]) -> None:
        self._game = game
        # The inner loop calls the rules directly, and `Plugin` turns their faults into errors.
        self._plugin = game if isinstance(game, Plugin) else Plugin(game.name, game)
        self._tag = digest_of([game.name, game.revision])
        self._scales = Scales()

    def prepare(self) -> None:
        pass

    def new_search(self, table: TranspositionTable) -> Search:
        search = PluginSearch(*self._parts(table))
        walk = partial(NumberWalk, self._game, self._scales)
        return WithEndlessSolves(search, self._plugin, self._tag, table.objects, walk)

    def is_cheap(self, position: Position, depth: int) -> bool:
        return False

    def next_target(self, position: Position, lower: int, upper: int) -> int | None:
        solve_target = load_kernel("_array").solve_target
        return int(solve_target(lower, upper, self._game.margins)) if lower < upper else None

    def in_python(self, table: TranspositionTable, for_playouts: bool) -> tuple[Any, Stepper]:
        """The rules, as the searches for play take them."""
        is_native = for_playouts and isinstance(self._plugin.game, OpenSpiel)
        parts = self._game, self._plugin, self._tag, table.objects, self._scales
        rules = load_kernel("_play").python_rules(self._game, int(self._tag[:16], 16))
        return rules, (OpenSpielStepper if is_native else Stepper)(*parts)

    def _parts(
        self, table: TranspositionTable
    ) -> tuple[Plugin, Callable[[Position], Hashable], str, Memory, Scales]:
        return self._plugin, self._game.unwrap, self._tag, table.objects, self._scales


class PluginSearch(AlphaBeta):
    """Adds the top position, which is all that its stack shows, and the control of pauses."""

    def __init__(
        self,
        plugin: Plugin,
        unwrap: Callable[[Position], Hashable],
        tag: str,
        memory: Memory,
        scales: Scales,
    ) -> None:
        super().__init__(plugin, tag, memory, scales)
        self._unwrap = unwrap

    def start(self, position: Position, depth: int, alpha: int, beta: int) -> None:
        self.reset()
        self._state, self._depth = self._unwrap(position), depth
        self._lower, self._upper = -WIN, WIN
        self._best: str | None = None
        self._ranges: dict[str, tuple[int, int]] = {}
        self._current: str | None = None
        self._steps = self._search(alpha, beta)

    def run(self, seconds: float, nodes: int = 0) -> bool:
        self._pause_at = perf_counter() + seconds
        self._pause_at_nodes = self.nodes + nodes if nodes else math.inf
        for _ in self._steps:
            if perf_counter() >= self._pause_at or self.nodes >= self._pause_at_nodes:
                return False
        return True

    def let_go(self) -> None:
        self._steps = iter(())

    def bounds(self) -> tuple[int, int]:
        return self._lower, self._upper

    def line(self) -> list[str]:
        line: list[str] = []
        position, depth, move = PluginPosition(self._state, "X"), self._depth, self._best
        while move is not None and len(line) < LONGEST_LINE:
            line.append(move)
            position, depth = self._plugin.play(position, move), depth - (depth != SOLVE)
            key = self._tag, position.state, depth
            lower, upper, move = self._bounds.get(key, (-WIN, WIN, None))
            if lower != upper:
                break
        return line

    def stack(self, limit: int) -> list[Frame]:
        moves = [(move, *bounds) for move, bounds in self._ranges.items()]
        return [Frame(moves, self._current)] if moves else []

    def take_costly(self) -> bytes:
        return b""

    def learn(self, entries: bytes) -> None:
        """Its states have no form outside the process."""

    def _search(self, alpha: int, beta: int) -> Iterator[None]:
        if not self._depth:
            self._lower = self._upper = yield from self.value(self._state, 0, 0, alpha, beta)
            return
        # This checks the moves, before any reaches a reply.
        self._plugin.moves(PluginPosition(self._state, "X"))
        moves = self.ordered_moves(self._state, self._depth)
        self._ranges = dict.fromkeys(moves, (-WIN, WIN))
        below = self._depth - (self._depth != SOLVE)
        for move in moves:
            self._current, floor = move, max(alpha, self._lower)
            child, again = self._plugin.step(self._state, move)
            if again:
                score = yield from self.value(child, below, 1, floor, beta)
            else:
                score = -(yield from self.value(child, below, 1, -beta, -floor))
            self._ranges[move] = (
                (score if score > floor else -WIN),
                (score if score < beta else WIN),
            )
            if score > floor:
                self._lower, self._best = score, move
            if score >= min(beta, WIN - 1):
                break
        self._current = None
        self._upper = min(WIN - 1, max(upper for _, upper in self._ranges.values()))
        self._remember(self._state, self._depth, (self._lower, self._upper, self._best))
