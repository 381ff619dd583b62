"""One run of a build: it hands each round's steps to the slots, within the memory and the disk."""

import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from plystorm.engine.errands import Errands
from plystorm.errors import SetupError
from plystorm.scoring.tablebase.pieces import SHARDS
from plystorm.scoring.tablebase.rounds import Build
from plystorm.scoring.tablebase.steps import Done
from plystorm.scoring.tablebase.walks import Walk
from plystorm.tablebases.checkpoints import SAVED, Checkpoints, delete_all_but
from plystorm.tablebases.progress import Meter, OnProgress, size_of

MOST_STEP_BYTES, MOST_PIECE_BYTES = 2**28, 2**24
"""More would be no quicker."""
SHARD_COPIES = 8
"""A step needs up to so many times a shard's input, to sort it and to answer it."""
SPARED_SHARE, MOST_SPARED = 0.02, 2**30
"""Of the disk. Other programs need it too."""
LOOK_SECONDS = 0.2


class Run:
    def __init__(
        self,
        build: Build,
        walk: Walk,
        folder: Path,
        slot_bytes: int,
        on_progress: OnProgress | None,
    ) -> None:
        self._build, self._walk, self._folder = build, walk, folder
        self._slot_bytes, self._on_progress = slot_bytes, on_progress
        self._checkpoints, self._meter = Checkpoints(folder, build), Meter()
        self._plan, self._look_at = "", 0.0

    def finish(self, errands: Errands, fields: Mapping[str, Any]) -> None:
        """`fields` name the game and the root. Whatever ends it, what was done is saved."""
        with closing(self._checkpoints):
            try:
                with closing(errands):
                    while not self._build.counts:
                        self._take_round(errands, fields)
            except BaseException:
                with suppress(OSError):
                    self._checkpoints.save()
                    delete_all_but(self._folder, [SAVED, *(p.name for p in self._build.pieces)])
                raise
            self._checkpoints.save()

    def _take_round(self, errands: Errands, fields: Mapping[str, Any]) -> None:
        build, round_, name = self._build, self._build.round, secrets.token_hex(8)
        if (least := SHARD_COPIES * build.bytes_to_read // SHARDS) > self._slot_bytes:
            raise SetupError(
                f"each thread needs {size_of(least)} of memory for this round, and has "
                f"{size_of(self._slot_bytes)}; with a larger --memory-mb it goes on from here"
            )
        plan, self._plan = build.for_steps(), f"{name}.round"
        plan.piece_bytes = min(self._slot_bytes // 16, MOST_PIECE_BYTES)
        self._checkpoints.note([self._plan])
        (self._folder / self._plan).write_bytes(msgspec.msgpack.encode(plan))
        steps = build.steps(errands.slots, min(self._slot_bytes // 4, MOST_STEP_BYTES))[::-1]
        while build.round is round_:
            while steps and errands.room:
                first, end = steps.pop()
                errands.start({**fields, "tablebase_step": f"{name}:{first}:{end}"})
            self._look()
            for work, _ in errands.finished():
                done = msgspec.msgpack.decode(work, type=Done)
                self._checkpoints.note(each.name for each in done.pieces)
                if build.round is round_:  # a misfit begins it all again
                    build.finish(done, self._walk)
        errands.close()

    def _look(self) -> None:
        if (now := time.monotonic()) < self._look_at:
            return
        self._look_at, disk = now + LOOK_SECONDS, shutil.disk_usage(self._folder)
        self._checkpoints.tidy(self._plan)
        if self._on_progress:
            self._on_progress(self._meter.progress(self._build, disk.free, now))
        if disk.free < (spared := min(SPARED_SHARE * disk.total, MOST_SPARED)):
            self._checkpoints.save(self._plan)
            if shutil.disk_usage(self._folder).free < spared:
                raise SetupError(
                    f"the disk is nearly full. Make room, and the same command goes on from here; "
                    f"or delete {self._folder} to give the build up"
                )
