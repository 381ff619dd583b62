"""One run of a build: it hands each round's steps to the slots, within the memory and the disk."""

import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from plystorm.engine.errands import Errands
from plystorm.errors import SetupError
from plystorm.scoring.tablebase.pieces import SHARDS
from plystorm.scoring.tablebase.rounds import Build
from plystorm.scoring.tablebase.steps import Done
from plystorm.scoring.tablebase.walks import Walk
from plystorm.tablebases.checkpoints import Checkpoints
from plystorm.tablebases.progress import Meter, OnProgress, size_of

MOST_STEP_BYTES, MOST_PIECE_BYTES = 2**28, 2**24
"""More would be no quicker."""
LEAST_SLOT_BYTES = 2**24
SHARD_COPIES = 8
"""A step needs up to so many times a shard's input, to sort it and to answer it."""
SPARED_SHARE, MOST_SPARED = 0.02, 2**30
"""Of the disk. Other programs need it too."""
LOOK_SECONDS = 0.2


class Memory(NamedTuple):
    size: int
    is_shared: bool
    """Whether the slots have it between them, as threads do."""


class Run:
    def __init__(
        self, build: Build, walk: Walk, folder: Path, memory: Memory, on_progress: OnProgress | None
    ) -> None:
        self._build, self._walk, self._folder = build, walk, folder
        self._memory, self._on_progress = memory, on_progress
        self._checkpoints, self._meter = Checkpoints(folder, build), Meter()
        self._plan, self._look_at = "", 0.0

    def finish(self, errands: Errands, fields: Mapping[str, Any]) -> Build:
        """`fields` name the game and the root. Whatever ends it, what was done is saved."""
        with closing(self._checkpoints):
            try:
                with closing(errands):
                    while not self._build.counts:
                        self._take_round(errands, fields)
            except BaseException:
                with suppress(OSError):
                    self._checkpoints.give_up(self._build)
                raise
            self._checkpoints.save(self._build)
        return self._build

    def _take_round(self, errands: Errands, fields: Mapping[str, Any]) -> None:
        round_, plan, name = self._build.round, self._build.for_steps(), secrets.token_hex(8)
        slots, slot_bytes = self._share_memory(errands)
        self._plan, plan.piece_bytes = f"{name}.round", min(slot_bytes // 16, MOST_PIECE_BYTES)
        self._checkpoints.note([self._plan])
        (self._folder / self._plan).write_bytes(msgspec.msgpack.encode(plan))
        steps = self._build.steps(slots, min(slot_bytes // 4, MOST_STEP_BYTES))[::-1]
        while self._build.round is round_:
            while steps and errands.room:
                first, end = steps.pop()
                errands.start({**fields, "tablebase_step": f"{name}:{first}:{end}"})
            self._look()
            for done in self._finished(errands):
                if self._build.round is round_:
                    self._build = self._build.after(done, self._walk)
        while errands.tickets:  # a misfit has begun it all again
            self._finished(errands)

    def _finished(self, errands: Errands) -> list[Done]:
        steps = [msgspec.msgpack.decode(each.work, type=Done) for each in errands.finished()]
        self._checkpoints.note(piece.name for each in steps for piece in each.pieces)
        return steps

    def _share_memory(self, errands: Errands) -> tuple[int, int]:
        """How many slots may work on this round, and the bytes of each."""
        size, least = self._memory.size, SHARD_COPIES * self._build.bytes_to_read // SHARDS
        if least > size:
            raise SetupError(
                f"this round needs {size_of(least - size)} more memory; "
                "with a larger --memory-mb it goes on from here"
            )
        if not self._memory.is_shared:
            return errands.slots, size
        errands.most = max(1, min(errands.slots, size // max(least, LEAST_SLOT_BYTES)))
        return errands.most, size // errands.most

    def _look(self) -> None:
        if (now := time.monotonic()) < self._look_at:
            return
        self._look_at, disk = now + LOOK_SECONDS, shutil.disk_usage(self._folder)
        spared = min(SPARED_SHARE * disk.total, MOST_SPARED)
        self._checkpoints.tidy(self._build, self._plan)
        if self._on_progress:
            self._on_progress(self._meter.progress(self._build, disk.free, now))
        if disk.free < spared:
            self._checkpoints.save(self._build, self._plan)
            if shutil.disk_usage(self._folder).free < spared:
                raise SetupError(
                    f"the disk is nearly full. Make room, and the same command goes on from here; "
                    f"or delete {self._folder} to give the build up"
                )
