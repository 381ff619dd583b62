"""A request's plan. It is decided once, so that no later step asks what kind of search it has."""

import math
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from importlib import import_module
from operator import attrgetter
from typing import Any, NamedTuple

from plystorm.games.caches import holds_games
from plystorm.games.rules import Rules
from plystorm.protocol.request import SENDERS_FIELDS, Request
from plystorm.scoring.contract import Scorer
from plystorm.scoring.learned.home import OWN, Evaluator, learned, strongest
from plystorm.scoring.look_up import with_tablebases
from plystorm.scoring.tablebase_home import Stored, tablebases_for
from plystorm.settings import Limits
from plystorm.tree.search_tree import SearchTree

KEPT_NODES = 10_000
"""Each node that `keep_plies` lists is a search and a record of its own."""
QUICK_SECONDS = 0.0003
"""A search that ends within this time costs less than handing it to another thread."""
PATIENT_SECONDS, PATIENT_QUICK_SECONDS = 1.0, 0.002
"""One call of a user's code may be slow. Only a caller with the first time risks the second."""


class Identity(NamedTuple):
    """The game. What is stored of a request holds only under all of this."""

    name: str
    rules: str
    heuristic: str
    """These two are digests, and empty for a built-in game."""

    @property
    def digest(self) -> str:
        return self.rules + self.heuristic


class Placement(NamedTuple):
    """Where a request may be searched, besides on a slot."""

    in_bolts: bool
    """Whether its code is sure to be quick and safe, so that any bolt or client may run it."""
    quick_seconds: float
    """How long any caller's thread may try for a quick answer. With 0 no bolt tries either."""
    patient_seconds: float
    """The same for a caller who would wait PATIENT_SECONDS for the reply anyway."""


class Allowance(NamedTuple):
    """The operator's limits that hold whatever a request asks. They travel with it."""

    stored_nodes: int = Limits.stored_nodes
    time_ms: int = Limits.time_ms

    @classmethod
    def of(cls, limits: Limits) -> "Allowance":
        return cls(limits.stored_nodes, limits.time_ms)


USUAL_ALLOWANCE = Allowance()


class Budget(NamedTuple):
    seconds: float
    stopped: str
    """The reply's `stopped` when those are spent."""
    stored_nodes: int
    table: str | None
    """The name of the only table whose entries it may trust. None is the common one."""


class Strategy(NamedTuple):
    """A kind of search. Each module of `plystorm.strategies` has one, as its STRATEGY."""

    precedence: int
    takes: Callable[[Request], bool]
    """A request gets the highest that takes it, by its game and fields but not its position."""
    scorer: Callable[[Rules[Any], Evaluator], Scorer]
    tree: type[SearchTree]
    """Its iterations, how its results fold, and how it ranks the moves."""
    open_request: Callable[..., Any]
    """The coordinator's part, which offers the jobs: an `OpenRequest`."""
    running_job: Callable[..., Any]
    leaf_search: Callable[..., Any]
    """A slot's parts: a `RunningJob` and a `LeafSearch`."""
    is_minimax: bool = True
    """Whether plain minimax gives its scores, so that they can be searched again for a tree."""
    is_quick: bool = False
    """Whether one search to the final depth answers it."""
    begins_on_slot: bool = True
    """If not, the coordinator takes the first step."""


@dataclass(frozen=True, slots=True)
class Plan:
    identity: Identity
    strategy: Strategy
    evaluator: Evaluator
    tablebases: tuple[Stored, ...]
    scorer: Scorer
    """It looks in those first."""
    placement: Placement
    budget: Budget

    def new_tree(self, request: Request) -> SearchTree:
        kept_nodes = min(self.budget.stored_nodes, KEPT_NODES)
        return self.strategy.tree(request, self.scorer, kept_nodes)


_SHAPE = [each.name for each in fields(Request) if each.name not in {"position", *SENDERS_FIELDS}]
_shape_of = attrgetter(*_SHAPE)


def plan_of(
    request: Request, allowance: Allowance = USUAL_ALLOWANCE, evaluator: Evaluator | None = None
) -> Plan:
    """The `evaluator` is the one that was chosen at admission. Raises RequestError without it."""
    tables = tablebases_for(request.game) if request.book and request.depth is None else ()
    return _plan(_shape_of(request), allowance, evaluator or _evaluator_of(request), tables)


def _evaluator_of(request: Request) -> Evaluator:
    if request.evaluator is None:
        return strongest(request.game) if request.game.is_plugin and request.is_for_play else OWN
    is_learned = request.evaluator == "learned"
    return learned(request.game, request.network) if is_learned else Evaluator(request.evaluator)


@holds_games(1024)
def _plan(
    shape: tuple[Any, ...], allowance: Allowance, evaluator: Evaluator, tables: tuple[Stored, ...]
) -> Plan:
    request = Request(position=None, **dict(zip(_SHAPE, shape, strict=True)))
    game, is_trusted = request.game, not request.game.is_plugin and evaluator == OWN
    strategy = next(each for each in _strategies() if each.takes(request))
    seconds = min(request.time_ms or math.inf, allowance.time_ms) / 1000
    stopped = "time" if request.time_ms else "limit"

    quick = patient = 0.0
    has_past = game.repetitions and request.is_for_play
    if strategy.is_quick and request.keep_plies == 1 and not (request.fresh_table or has_past):
        due = math.inf if request.deadline_ms is None else request.deadline_ms / 1000
        if is_trusted:
            quick = patient = QUICK_SECONDS
        elif min(seconds, due) >= PATIENT_SECONDS and request.clock_ms is None:
            patient = PATIENT_QUICK_SECONDS
    return Plan(
        Identity(game.name, *game.digests),
        strategy,
        evaluator,
        tables,
        with_tablebases(strategy.scorer(game, evaluator), tables),
        Placement(is_trusted, quick, patient),
        Budget(seconds, stopped, allowance.stored_nodes, request.fresh_table),
    )


@cache
def _strategies() -> list[Strategy]:
    """They are found by listing their folder, so that a new one touches no other file."""
    package = import_module("plystorm.strategies")
    names = [f"{package.__name__}.{each.name}" for each in pkgutil.iter_modules(package.__path__)]
    found = [import_module(name).STRATEGY for name in names]
    return sorted(found, key=attrgetter("precedence"), reverse=True)
