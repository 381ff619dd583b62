"""Plays stored games. A move and the engine's answer to it are stored together, or not at all."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, TypeVar

from plystorm.engine.base import BaseEngine
from plystorm.errors import RequestError, Unavailable
from plystorm.games.rules import DEEPEST
from plystorm.games.wording import is_unicode, quoted
from plystorm.protocol import values
from plystorm.protocol.parse import DEFAULT_TIME_MS, parse_request
from plystorm.settings import Limits
from plystorm.web.positions import Position, describe
from plystorm.web.stored.game_store import GameOptions, GameStore, StoredGame

T = TypeVar("T")


@dataclass(frozen=True)
class Game(Position, GameOptions):
    """A stored game with its current position."""

    ply: int
    """How many moves have been played. The next move must name this number."""


class GameService:
    """Every method may run a plug-in's code, so none may be called on the event loop."""

    def __init__(self, store: GameStore, limits: Limits) -> None:
        self._store = store
        self._limits = limits

    def create(self, engine: BaseEngine, asked: Mapping[str, Any]) -> Game:
        request = parse_request({k: v for k, v in asked.items() if k != "engine"}, self._limits)
        if not request.game.first_column:
            raise RequestError("bad_field", "first_column", "a stored game counts columns from 1")
        options = GameOptions(
            id=secrets.token_hex(6),
            created=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            engine=_read_side(asked.get("engine")),
            level=request.level,
            seed=secrets.randbits(31) if request.seed is None else request.seed,
            time_ms=min(request.time_ms or DEFAULT_TIME_MS, self._limits.time_ms),
            markers=_read_markers(asked.get("markers")),
        )
        game = self._with_engine_move(engine, _game(options, describe(asked, self._limits)))
        self._store.add(_narrow(StoredGame, game))
        return game

    def get(self, game_id: str) -> Game:
        stored, _ = self._store.load(game_id)
        return self._with_moves(stored, stored.moves)

    def move(self, engine: BaseEngine, game_id: str, move: object, ply: object) -> Game:
        stored, revision = self._store.load(game_id)
        if values.read_count("ply", ply, 0) != len(stored.moves):
            message = f"the move is for ply {quoted(ply)}, but the game is at {len(stored.moves)}"
            raise RequestError("conflict", "ply", message)
        try:
            game = self._with_moves(stored, [*stored.moves, move])
        except RequestError as error:
            field = "move" if error.field == "moves" else error.field
            raise RequestError(error.code, field, error.message) from None
        game = self._with_engine_move(engine, game)
        self._store.replace(_narrow(StoredGame, game), revision)
        return game

    def undo(self, game_id: str) -> Game:
        """Takes back a person's last move, and the engine's answer to it."""
        stored, revision = self._store.load(game_id)
        sides = self._with_moves(stored, stored.moves).sides
        own = [ply for ply, side in enumerate(sides) if side != stored.engine]
        if not own:
            raise RequestError("conflict", None, "there is no move to take back")
        game = self._with_moves(stored, stored.moves[: own[-1]])
        self._store.replace(_narrow(StoredGame, game), revision)
        return game

    def _with_engine_move(self, engine: BaseEngine, game: Game) -> Game:
        """And with any extra turns that it earns."""
        for _ in range(DEEPEST):
            if game.over or game.to_move != game.engine:
                return game
            reply = engine.analyze(
                game.as_request(), level=game.level, seed=game.seed, time_ms=game.time_ms
            )
            if reply.stopped == "cancelled":
                raise Unavailable("the engine's search was cut short, so nothing was stored")
            game = self._with_moves(game, [*game.moves, reply.move])
        raise RequestError(
            "internal", "game", f"the engine still had the turn after {DEEPEST} moves"
        )

    def _with_moves(self, game: Game | StoredGame, moves: list[Any]) -> Game:
        return _game(game, describe(game.as_request() | {"moves": moves}, self._limits))


def _game(options: GameOptions, position: Position) -> Game:
    return Game(**vars(_narrow(GameOptions, options)), **vars(position), ply=len(position.moves))


def _narrow(kind: type[T], whole: object) -> T:
    """The fields of `whole` that the dataclass `kind` has."""
    names = [each.name for each in fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: getattr(whole, name) for name in names})


def _read_side(side: object) -> str | None:
    if side is None:
        return None
    if side not in ("X", "O", "x", "o"):
        raise RequestError("bad_field", "engine", f"engine must be X or O, not {quoted(side)}")
    return str(side).upper()


def _read_markers(markers: object) -> list[str] | None:
    """The request's parser has checked them, but it takes more spellings than can be shown."""
    if markers is None:
        return None
    if isinstance(markers, list) and all(isinstance(m, str) and is_unicode(m) for m in markers):
        return markers[:2]
    raise RequestError("bad_field", "markers", 'markers must be a list of text, like ["A", "B"]')
