"""Saves a build now and then, and deletes the files that neither it nor its last save needs.

A save waits until the files that it names are on the disk. Most files are gone again before that.
"""

import os
import re
import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec

from plystorm.atomic import write_whole
from plystorm.errors import SetupError
from plystorm.scoring.tablebase.rounds import Build

FORMAT = 1
SAVED, LOCK = "build.msgpack", "build.lock"
SAVE_SECONDS = 30.0
_OURS = re.compile(r"[0-9a-f]{16}\.[a-z]+|build\.msgpack|.*\.(msgpack|json)\.writing")


class _Saved(msgspec.Struct):
    format: int
    build: msgspec.Raw


def load(folder: Path) -> Build | None:
    try:
        saved = msgspec.msgpack.decode((folder / SAVED).read_bytes(), type=_Saved)
        if saved.format != FORMAT:
            raise ValueError(f"its format is {saved.format}, and this release reads {FORMAT}")
        build = msgspec.msgpack.decode(saved.build, type=Build)
        if missing := _names(build).difference(_files_in(folder)):
            raise ValueError(f"{min(missing)} is missing")
    except FileNotFoundError:
        return None
    except ValueError as error:
        message = f"the build in {folder} cannot go on: {error}; delete that folder to begin again"
        raise SetupError(message) from None
    return build


def delete_all_but(folder: Path, names: Iterable[str]) -> None:
    _delete(folder, _files_in(folder).difference(names))


class Checkpoints:
    def __init__(self, folder: Path, build: Build) -> None:
        self._folder = folder
        self._saved = _names(build)
        self._made = set(self._saved)
        self._saving: tuple[Future[None], set[str]] | None = None
        self._due = time.monotonic() + SAVE_SECONDS
        self._saver, self._deleter = (ThreadPoolExecutor(1, "plystorm-files") for _ in range(2))
        delete_all_but(folder, {SAVED, *self._saved})

    def note(self, names: Iterable[str]) -> None:
        """Of new files."""
        self._made.update(names)

    def tidy(self, build: Build, also_needed: str) -> None:
        """It waits for nothing."""
        if self._saving and self._saving[0].done():
            self._end_save()
        if not self._saving and time.monotonic() >= self._due:
            self._begin_save(build)
        needed = {also_needed, *_names(build), *self._saved}
        unneeded = self._made.difference(needed, self._saving[1] if self._saving else ())
        self._made -= unneeded
        self._deleter.submit(_delete, self._folder, unneeded)

    def save(self, build: Build, also_needed: str = "") -> None:
        """When it returns, the disk holds nothing that could go."""
        if self._saving:
            self._end_save()
        self._begin_save(build)
        self._end_save()
        self.tidy(build, also_needed)
        self._deleter.submit(int).result()

    def give_up(self, build: Build) -> None:
        """Once no step is under way. It first makes room, since the disk may be full."""
        if self._saving:
            with suppress(OSError):
                self._end_save()
        delete_all_but(self._folder, {SAVED, *self._saved, *_names(build)})
        self.save(build)

    def close(self) -> None:
        self._saver.shutdown()
        self._deleter.shutdown()

    def _begin_save(self, build: Build) -> None:
        saved = _Saved(FORMAT, msgspec.Raw(msgspec.msgpack.encode(build)))
        names, self._due = _names(build), time.monotonic() + SAVE_SECONDS
        work = self._folder, names - self._saved, msgspec.msgpack.encode(saved)
        self._saving = self._saver.submit(_write, *work), names

    def _end_save(self) -> None:
        assert self._saving
        (future, names), self._saving = self._saving, None
        future.result()
        self._saved = names


def _write(folder: Path, new: set[str], content: bytes) -> None:
    for path in (*(folder / each for each in new), folder):
        _flush(path)
    write_whole(folder / SAVED, content)
    _flush(folder)  # before the last save's files are deleted


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _names(build: Build) -> set[str]:
    return {each.name for each in build.pieces}


def _files_in(folder: Path) -> set[str]:
    """Only those that a build makes."""
    return set(filter(_OURS.fullmatch, (each.name for each in folder.iterdir())))


def _delete(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)
