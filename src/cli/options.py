"""The options that commands share, in groups.

A command takes a group as one parameter, and `with_option_groups` shows Typer its fields:

    @with_option_groups
    def move(*, request: RequestOptions, engine: EngineOptions) -> None: ...
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import plystorm
from plystorm.cli.terminal import results_apart
from plystorm.formats.reading.argument import read_argument
from plystorm.games.catalog import DEFAULT_GAME, registry, spellings
from plystorm.protocol.parse import parse_request
from plystorm.settings import Settings

if TYPE_CHECKING:
    from plystorm.engine.base import BaseEngine

_LONGEST_WAIT = 1_000_000


def _option(panel: str, text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **settings)


def _check_seconds(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds <= _LONGEST_WAIT:
        raise typer.BadParameter(f"give seconds, above 0 and up to {_LONGEST_WAIT:,}")
    return seconds


Board = Annotated[
    str | None,
    typer.Argument(
        metavar="BOARD",
        help="Rows from the top, such as XX./OO./..., the moves so far, "
        "or a game's record or its file. Default: the start.",
        show_default=False,
    ),
]
Progress = Annotated[
    bool | None,
    typer.Option(help="Show progress on standard error. Default: if that is a terminal."),
]
GameFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--game-file", exists=True, dir_okay=False, help="A Python file with a game of your own."
    ),
]


def load_games(files: list[Path] | None, settings: Settings | None = None) -> list[str]:
    """Loads the configured game files and these, and returns the paths of all."""
    paths = [
        *(settings or Settings.load()).game_files,
        *(str(each.absolute()) for each in files or ()),
    ]
    for path in paths:
        registry.add_file(path)
    return paths


@dataclass(frozen=True)
class SearchOptions:
    """A request's fields. The protocol's parser checks them, so that the messages are its own."""

    game: Annotated[
        str | None,
        _option("Position", f"{', '.join(spellings())}, or yours. Default: {DEFAULT_GAME}."),
    ] = None
    board: Annotated[str | None, _option("Position", "The board, by rows from the top.")] = None
    moves: Annotated[
        str | None, _option("Position", "Moves to play first, such as 4453 or 'b2 a1'.")
    ] = None
    to_move: Annotated[
        str | None, _option("Position", "X or O. Default: the side with fewer marks.")
    ] = None
    markers: Annotated[
        str | None,
        _option("Position", "The board's own symbols for X, O and empty, such as A,B or A,B,C."),
    ] = None
    order: Annotated[
        str | None, _option("Position", "Of a board's cells: rows, rows-up or columns-up.")
    ] = None
    first_column: Annotated[
        int | None, _option("Position", "0 or 1 (the default), for Connect Four's moves.")
    ] = None
    depth: Annotated[int | None, _option("Search", "Plain minimax to this many plies.")] = None
    solve: Annotated[
        bool | None, _option("Search", "Go on until the value is exact.", "--solve")
    ] = None
    weak: Annotated[
        bool | None, _option("Search", "Solve for win, draw or loss alone.", "--weak")
    ] = None
    at_least: Annotated[
        int | None, _option("Search", "Solve only whether the value reaches this score.")
    ] = None
    time_ms: Annotated[
        int | None, _option("Search", "Search time. Default: 1000, if there is no other limit.")
    ] = None
    deadline_ms: Annotated[
        int | None, _option("Search", "Time until the reply is due, waiting included.")
    ] = None
    all_scores: Annotated[
        bool | None, _option("Search", "Give every move a value, not a bound.", "--all-scores")
    ] = None
    lines: Annotated[
        int | None, _option("Search", "Give so many of the best moves a value and a line.")
    ] = None
    full_tree: Annotated[
        bool | None, _option("Search", "Score every position, with no pruning.", "--full-tree")
    ] = None
    book: Annotated[bool | None, _option("Search", "Use the opening book. Default: yes.")] = None

    def given(self, board: str | None = None) -> dict[str, Any]:
        """The fields that were set, with a board that came as an argument."""
        if board is not None and self.board is not None:
            raise typer.BadParameter("give the board once: as BOARD or with --board")
        values = vars(self) | ({} if board is None else {"board": board})
        return {name: value for name, value in values.items() if value is not None}

    def read(self, board: str | None = None) -> dict[str, Any]:
        """As `given`, with a game's record, or a file that holds one position, read."""
        return read_argument(self.given(board), Settings.load().limits)

    def checked(self, board: str | None = None, **more: Any) -> dict[str, Any]:
        """As `read`, but a typing mistake is refused now, not once an engine has opened."""
        limits = Settings.load().limits
        values = self.read(board) | {name: each for name, each in more.items() if each is not None}
        parse_request(values, limits)
        return values


@dataclass(frozen=True)
class RequestOptions(SearchOptions):
    """For a command that chooses a move."""

    level: Annotated[
        int | None, _option("Strength", "From 1, a beginner, to 10, best play (the default).")
    ] = None
    seed: Annotated[
        int | None, _option("Strength", "Makes the choices of a level below 10 repeatable.")
    ] = None


@dataclass(frozen=True)
class EngineOptions:
    cluster: Annotated[
        bool, _option("Engine", "Ask the cluster instead of searching here.", "--cluster")
    ] = False
    threads: Annotated[
        int | None, _option("Engine", "Cores to search on. Default: all.", min=1, max=1024)
    ] = None
    table_mb: Annotated[
        int | None, _option("Engine", "Size of the transposition table, in MB.", min=1)
    ] = None
    timeout: Annotated[
        float | None,
        _option("Engine", "Seconds to wait for a reply before failing.", callback=_check_seconds),
    ] = None
    game_file: GameFiles = None

    def __post_init__(self) -> None:
        """Commands check a request before they open an engine, so its game must be known now."""
        load_games(self.game_file)
        if self.cluster:
            registry.add_files_if_possible(Settings.for_client().game_files)

    def open(self, precompile: bool = False) -> "BaseEngine":
        if not self.cluster:
            return plystorm.Engine(self.threads, self.table_mb, precompile=precompile)
        if self.threads or self.table_mb:
            raise typer.BadParameter("--threads and --table-mb do not apply to the cluster")
        return plystorm.connect()


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces each parameter whose type is a dataclass by that class's fields."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(command).parameters.values():
        kind = parameter.annotation
        if isinstance(kind, type) and is_dataclass(kind):
            groups[parameter.name] = kind
            parameters += inspect.signature(kind).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def grouped(**values: Any) -> None:
        built = {
            name: group(**{field.name: values.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        with results_apart():
            command(**values, **built)

    by_keyword = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    grouped.__signature__ = inspect.Signature(by_keyword)  # type: ignore[attr-defined]
    grouped.__annotations__ = {each.name: each.annotation for each in parameters}
    return grouped
