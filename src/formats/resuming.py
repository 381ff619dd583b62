"""Goes on with the output of an interrupted run, if this run would have written the same."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from plystorm.atomic import write_whole
from plystorm.formats.reading.reader import Defaults, FileEntry
from plystorm.formats.results import ReplyLayout
from plystorm.protocol.parse import LIMIT_FIELDS
from plystorm.protocol.reply import Reply
from plystorm.protocol.request import DECLARED, DEFAULT_TIME_MS, Request
from plystorm.protocol.values import bad_message
from plystorm.settings import Limits

VERSION = 1


class Run:
    """A reply does not say what was asked, so a file beside the output keeps the flags."""

    def __init__(self, output: Path, defaults: Defaults, others: Mapping[str, Any]) -> None:
        """`others` are the flags that are no fields of a request."""
        self.output, self._defaults = output, defaults
        self._digests = list(defaults.game.digests)
        given = defaults.fields.items()
        flags = {name: value for name, value in given if value != DECLARED[name].default}
        if LIMIT_FIELDS.isdisjoint(flags):
            flags["time_ms"] = DEFAULT_TIME_MS
        if flags.keys() & {"weak", "at_least"}:
            flags["solve"] = True
        flags |= {name: value for name, value in others.items() if value}
        self._flags = flags | {"game": defaults.game.name}

    def save(self) -> None:
        if self.output.is_file():
            saved = {"version": VERSION, "flags": self._flags, "digests": self._digests}
            write_whole(flags_file(self.output), json.dumps(saved).encode() + b"\n")

    def resume(self, layout: ReplyLayout, entries: Iterator[FileEntry]) -> tuple[int, set[str]]:
        """Skips the entries that the file answers, and cuts off a half-written record.

        Returns their number and the codes of their errors. The file stays as it is unless all
        of it belongs to this run.
        """
        if flags_file(self.output).exists() and self.output.stat().st_size:
            self._compare_flags()
        done, codes, size, record = 0, set(), 0, ""
        with self.output.open("r+b") as file:
            for line in file:
                record += line.decode(errors="replace")
                if not layout.is_whole(record):
                    continue
                if size == 0 and layout.header:
                    if not layout.goes_on_under(record):
                        raise self._refusal("its header is not this run's")
                else:
                    done += 1
                    if error := self._kept(layout, record, next(entries, None), done).error:
                        codes.add(error.code)
                size, record = file.tell(), ""
            opening = layout.header or '{"id"'
            if size == 0 and record[: len(opening)] != opening[: len(record)]:
                raise self._refusal("it does not hold replies")
            file.truncate(size)
        return done, codes

    def _compare_flags(self) -> None:
        path = flags_file(self.output)
        try:
            saved = json.loads(path.read_bytes())
            version, flags, digests = saved["version"], dict(saved["flags"]), saved["digests"]
        except (ValueError, LookupError, TypeError):
            version = None
        if version != VERSION:
            raise self._refusal(f"{path} is damaged, or a later version wrote it")
        if names := sorted(n for n in flags | self._flags if flags.get(n) != self._flags.get(n)):
            before, now = _spelt(names, flags), _spelt(names, self._flags)
            raise self._refusal(f"it was written with {before}, and this run has {now}")
        if digests != self._digests:
            raise self._refusal(f"the game {flags['game']} has been edited since")

    def _kept(
        self, layout: ReplyLayout, record: str, entry: FileEntry | None, number: int
    ) -> Reply:
        request = self._defaults.request(entry) if entry else None
        reply = layout.read_back(record, entry, request) if entry else None
        if reply is None:
            raise self._refusal(f"its reply {number} does not answer this input in this game")
        if request and _had_another_depth(reply, request, self._defaults.limits):
            searched = f"its reply {number} was searched to depth {reply.depth}"
            raise self._refusal(f"{searched}, which is not this run's limit")
        return reply

    def _refusal(self, reason: str) -> Exception:
        advice = "leave out --resume to start again"
        return bad_message(f"cannot resume {self.output}: {reason}; {advice}")


def flags_file(output: Path) -> Path:
    return Path(f"{output.resolve()}.flags")


def _had_another_depth(reply: Reply, request: Request, limits: Limits) -> bool:
    """A line may have its own limit. Under a clock, a search may end at a depth of its choice."""
    if reply.stopped != "depth" or reply.depth is None:
        return False
    if request.depth:
        return reply.depth != request.depth
    return not request.is_timed and reply.depth < min(
        request.game.plies_left(request.position), limits.depth
    )


def _spelt(names: list[str], flags: Mapping[str, Any]) -> str:
    words = []
    for name in names:
        flag, value = name.replace("_", "-"), flags.get(name)
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif value is not None:
            words.append(f"--{flag} {value}")
    return " ".join(words) or " and ".join(f"no --{name.replace('_', '-')}" for name in names)
