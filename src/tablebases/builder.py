"""`build_tablebase`: every position that can be reached from a board, with its value."""

from contextlib import nullcontext
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

import psutil

from plystorm import host
from plystorm.atomic import only_user_of
from plystorm.engine.embedded import Engine
from plystorm.engine.errands import Errands
from plystorm.engine.match.openings import random_play
from plystorm.errors import RequestError, SetupError
from plystorm.games.own.check_declared import flaw_of_images
from plystorm.games.rules import Position, Rules
from plystorm.protocol.plain_values import plain
from plystorm.protocol.position import position_fields
from plystorm.protocol.values import read_count
from plystorm.scoring.catalog import walk_for
from plystorm.scoring.tablebase.rounds import Build
from plystorm.scoring.tablebase_home import HEADER, folder_for, open_folder, write_header
from plystorm.tablebases import checkpoints
from plystorm.tablebases.progress import OnProgress
from plystorm.tablebases.published import Tablebase, read_root
from plystorm.tablebases.run import Run

if TYPE_CHECKING:
    from plystorm.engine.client import Client

MEMORY_MB = 2048
LEAST_SLOT_MB = 16
CHECKED_POSITIONS = 40


def build_tablebase(
    board: Any = None,
    /,
    *,
    memory_mb: int | None = None,
    threads: int | None = None,
    cluster: "Client | None" = None,
    timeout: float | None = None,
    on_progress: OnProgress | None = None,
    **fields: Any,
) -> Tablebase:
    """Builds it, or goes on with an interrupted build, or opens the finished one.

    `fields` are a request's `game`, and its others that give a position. It works on `threads`
    cores, or on the slots of `cluster`, a `connect()`. Raises RequestError or SetupError.
    """
    game, root = read_root(board, fields)
    if game.result(root) is not None:
        raise RequestError("bad_board", "board", "the game is over on this board")
    if memory_mb is not None:
        memory_mb = read_count("memory_mb", plain(memory_mb), 1)
    (folder := folder_for(game, root)).mkdir(parents=True, exist_ok=True)
    with only_user_of(
        folder / checkpoints.LOCK, SetupError(f"another build is at work in {folder}")
    ):
        if not (folder / HEADER).exists():
            with (
                nullcontext(cluster) if cluster else Engine(threads, 1, precompile=False) as engine
            ):
                errands = Errands(engine, engine.slots, timeout)
                sharers = 0 if cluster else errands.slots
                _build(game, root, folder, errands, memory_mb, sharers, on_progress)
        table = open_folder(game, folder)
        assert table
        checkpoints.delete_all_but(folder, [HEADER, *(each.name for each in table.contents.pieces)])
    return Tablebase(table)


def _build(
    game: Rules[Any],
    root: Position,
    folder: Path,
    errands: Errands,
    memory_mb: int | None,
    sharers: int,
    on_progress: OnProgress | None,
) -> None:
    walk = walk_for(game, folds=True, compiled=True)
    if (build := checkpoints.load(folder)) is None:
        _check_images(game)
        build = Build.begin(walk, walk.state_of(root), walk.surveyed)
    run = Run(build, walk, folder, _slot_bytes(memory_mb, sharers), on_progress)
    run.finish(errands, position_fields(game, root) | {"evaluator": "own"})
    write_header(folder, game, root, build.contents())


def _slot_bytes(memory_mb: int | None, sharers: int) -> int:
    """The threads of this process share the memory. Each slot of a cluster may use all of it."""
    used_mb = (psutil.Process().memory_info().rss >> 20) + LEAST_SLOT_MB if sharers else 0
    if memory_mb is None:
        memory_mb = used_mb + min(MEMORY_MB, host.megabytes() // 4)
    if memory_mb < (least := used_mb + LEAST_SLOT_MB * max(sharers, 1)):
        raise RequestError("bad_field", "memory_mb", f"this build needs at least {least:,} MB")
    return (memory_mb - used_mb << 20) // max(sharers, 1)


def _check_images(game: Rules[Any]) -> None:
    """A false symmetry would give wrong values."""
    count = CHECKED_POSITIONS if game.symmetries > 1 else 0
    positions = [random_play(game, plies, Random(plies))[1] for plies in range(count)]
    if flaw := flaw_of_images(game, positions):
        raise RequestError(
            "bad_game", "game", f"the symmetries of {game.name} are at fault: {flaw}"
        )
