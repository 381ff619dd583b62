"""Where a game's tablebases are kept.

A game has a folder that is named after it and its rules' digest. In that, each board from which a
tablebase was built has a folder, with `tablebase.json` and the pieces that it lists.
"""

import time
from glob import glob
from pathlib import Path
from typing import Any, NoReturn
from zlib import crc32

import msgspec

from plystorm.atomic import write_whole
from plystorm.errors import RequestError
from plystorm.games.caches import holds_games
from plystorm.games.own.digest import digest_of
from plystorm.games.rules import Position, Rules
from plystorm.scoring.catalog import walk_for
from plystorm.scoring.tablebase.pieces import OnDisk
from plystorm.scoring.tablebase.table import Contents, Table, damaged
from plystorm.settings import Settings, home_folder

FORMAT = 1
HEADER = "tablebase.json"
LOOK_SECONDS = 1.0
"""A process notices a new tablebase, or the loss of one, within this time."""

_chosen: list[Path] = []


class Header(msgspec.Struct):
    game: str
    rules: str
    """The name of the game's folder."""
    images: str
    """The digest of a user's symmetries, if there are any."""
    board: str
    to_move: str
    contents: Contents


class _File(msgspec.Struct):
    format: int
    crc: int = 0
    tablebase: msgspec.Raw = msgspec.Raw()


def use_settings(settings: Settings) -> None:
    """The folder holds for the whole process."""
    if settings.tablebase_folder and _chosen != [Path(settings.tablebase_folder)]:
        _chosen[:] = [Path(settings.tablebase_folder)]
        look_again()


def folder_for(game: Rules[Any], position: Position) -> Path:
    """Of the tablebase that begins there."""
    state = walk_for(game, folds=False).state_of(position)
    return _own_folder(game) / digest_of([list(state), game.images_digest])


def write_header(folder: Path, game: Rules[Any], position: Position, contents: Contents) -> None:
    root = game.format(position), position.to_move
    header = Header(game.name, game.stored_as, game.images_digest, *root, contents)
    raw = msgspec.json.encode(header)
    write_whole(folder / HEADER, msgspec.json.encode(_File(FORMAT, crc32(raw), msgspec.Raw(raw))))
    look_again()


class Stored(Table):
    """Raises RequestError if it cannot be used."""

    def __init__(self, game: Rules[Any], folder: Path, header: Header) -> None:
        self.game, self.folder, self.header = game, folder, header
        self.root: Position = game.alone(game.restore(header.board, header.to_move))
        folds = header.contents.folds
        walks = walk_for(game, folds), lambda: walk_for(game, folds, compiled=True)
        super().__init__(_name_of(folder), header.contents, OnDisk(folder), *walks)
        self.walk.begin_at(self.root)


class _Unusable:
    """Raises its error when it is used, and not each time that a plan is made."""

    def __init__(self, folder: Path, error: RequestError) -> None:
        self.folder, self._error = folder, error

    def __getattr__(self, name: str) -> NoReturn:
        raise RequestError(*self._error.args)


def tablebases_for(game: Rules[Any]) -> tuple[Stored, ...]:
    """A damaged one raises RequestError when it is used."""
    seen, now = _seen(game), time.monotonic()
    if now >= seen.until:
        seen.tables, seen.until = _find(game), now + LOOK_SECONDS
    return seen.tables


def tablebases_named(game: Rules[Any], name: str | None) -> list[Stored]:
    """Those that are there now, in folders of that name or of any, with the largest first."""
    found = [each for each in _find(game) if name in (None, each.folder.name)]
    return sorted(found, key=lambda each: -each.contents.stored)


def look_again() -> None:
    _seen.cache_clear()  # type: ignore[attr-defined]


class _Seen:
    until = 0.0
    tables: tuple[Stored, ...] = ()


@holds_games(256)
def _seen(game: Rules[Any]) -> _Seen:
    return _Seen()


def _find(game: Rules[Any]) -> tuple[Stored, ...]:
    """A game's package may ship the folder, in `tablebases` beside the game's file."""
    own = _own_folder(game)
    folders = [own, *([game.folder / "tablebases" / own.name] if game.folder else [])]
    found: dict[str, Any] = {}
    for folder in folders:
        for name in sorted(glob("*", root_dir=folder)):  # noqa: PTH207 - pathlib's may raise
            try:
                found[name] = found.get(name) or open_folder(game, folder / name)
            except RequestError as error:
                found[name] = _Unusable(folder / name, error)
    return tuple(filter(None, found.values()))


def open_folder(game: Rules[Any], folder: Path) -> Stored | None:
    """None if it holds no finished tablebase, or one that was built with other symmetries."""
    try:
        status = (folder / HEADER).stat()
    except OSError:
        return None
    return _open(game, folder, (status.st_ino, status.st_size, status.st_mtime_ns))


@holds_games(64)
def _open(game: Rules[Any], folder: Path, _stamp: object) -> Stored | None:
    try:
        file = msgspec.json.decode((folder / HEADER).read_bytes(), type=_File)
        if file.format != FORMAT:
            raise ValueError(f"its format is {file.format}, and this release reads {FORMAT}")
        if crc32(file.tablebase) != file.crc:
            raise ValueError(f"{HEADER} is damaged")
        header = msgspec.json.decode(file.tablebase, type=Header)
        if header.rules != game.stored_as:
            raise ValueError(f"it is for other rules than those of {game.name}")
    except (OSError, ValueError) as error:
        raise damaged(_name_of(folder), getattr(error, "strerror", error)) from None
    return Stored(game, folder, header) if header.images in ("", game.images_digest) else None


def _own_folder(game: Rules[Any]) -> Path:
    return (_chosen[0] if _chosen else home_folder() / "tablebases") / game.stored_as


def _name_of(folder: Path) -> str:
    return str(Path(*folder.parts[-4:]))
