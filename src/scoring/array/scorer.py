"""Gives an ArrayGame the compiled search, or without Numba the one in Python."""

import logging
from collections.abc import Iterable
from functools import cache, cached_property, partial
from types import ModuleType
from typing import Any

from plystorm.errors import RequestError
from plystorm.games.array_game import ArrayGame
from plystorm.games.own.digest import digest_of
from plystorm.games.own.interpreted import ArrayPlugin
from plystorm.games.own.registry import GameClass
from plystorm.games.rules import Rules
from plystorm.kernels import load_kernel
from plystorm.scoring.contract import Search
from plystorm.scoring.plugin.endless import WithEndlessSolves
from plystorm.scoring.plugin.search import PluginScorer
from plystorm.scoring.table import TranspositionTable
from plystorm.scoring.tablebase.in_python import IntegerWalk
from plystorm.scoring.tablebase.walks import CompiledWalk, Walk

log = logging.getLogger(__name__)

INSTALL = "pip install 'plystorm[jit]'"


class ArrayScorer(PluginScorer):
    splits = True
    _plugin: ArrayPlugin

    def __init__(self, game: Rules[Any], network: str = "") -> None:
        """With a network's checksum, that network is the heuristic."""
        super().__init__(game)
        self._network = network

    def prepare(self) -> None:
        self.splits = self._rules is not None

    def new_search(self, table: TranspositionTable) -> Search:
        self.prepare()
        if self._rules is None:
            return super().new_search(table)
        parts = self._plugin, self._tag, table.objects, partial(self.walk, False)
        return WithEndlessSolves(self.new_kernel(table), *parts)

    def walk(self, folds: bool) -> Walk:
        compiled, game = self._compiled(), self._plugin
        if compiled is None:
            return IntegerWalk(game, folds)
        return CompiledWalk(game, folds, compiled.function.address)

    def new_kernel(self, table: TranspositionTable) -> Any:
        """None without Numba."""
        return self._rules and load_kernel("_array").Search(self._rules, table)

    def kernel_rules(self, kernel: str) -> Any:
        """The compiled rules, for that kernel. None without Numba."""
        game = self._plugin
        if (compiled := self._compiled()) is None:
            if self._network:
                raise RequestError("internal", "evaluator", f"a network needs Numba: {INSTALL}")
            return None
        # The same on every host, so that they can share entries, and new when the rules are.
        identity = [compiled.digest, game.margins, game.game.size, kernel, self._network]
        parts = game, compiled.function.address, game.game.size, int(digest_of(identity)[:16], 16)
        return load_kernel(kernel).Rules(*parts, self._compiled_network)

    def _compiled(self) -> Any:
        """None without Numba."""
        compiler = _compiler()
        compiled = compiler and compiler.compile_rules(type(self._plugin.game.rules))
        if isinstance(compiled, str):
            raise self._plugin.fault(compiled)
        return compiled

    @cached_property
    def _rules(self) -> Any:
        return self.kernel_rules("_array")

    @cached_property
    def _compiled_network(self) -> Any:
        if not self._network:
            return None
        from plystorm.scoring.learned.compiled import load_network

        return load_network(self._game, self._network)


def compile_ahead(games: Iterable[GameClass]) -> None:
    """Compiles the ArrayGames among these, so that no request waits for that."""
    for game in games:
        if issubclass(game, ArrayGame) and (compiler := _compiler()):
            load_kernel("_array")
            if isinstance(flaw := compiler.compile_rules(game), str):
                log.warning("the game %s is at fault: %s", game.name, flaw)


@cache
def _compiler() -> ModuleType | None:
    try:
        from plystorm.scoring.array import compiler
    except ImportError as error:
        log.warning(
            "An ArrayGame's rules run as Python, hundreds of times slower (%s). "
            "To compile them: %s",
            error,
            INSTALL,
        )
        return None
    return compiler
