"""A solve's file, in JSON Lines: a header, then one position a line. docs/solving.md defines it.

Bounds are the protocol's scores: seen by the side to move in their position, and counted from it.
"""

import json
import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from plystorm.games.wording import quoted
from plystorm.protocol.text import open_text
from plystorm.scoring.score import WIN

FORMAT, VERSION = "plystorm solve", 1
LONGEST_LINE = 1 << 20
"""In characters."""

BY_MOVES, BY_SEARCH, BY_RULES, BY_SYMMETRY = "moves", "search", "rules", "symmetry"


class Flaw(Exception):
    """What is wrong with one line of a solve's file."""

    def __init__(self, line: int, what: str) -> None:
        super().__init__(f"line {line}: {what}")


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_side(value: object) -> bool:
    return value in ("X", "O")


def _is_score(value: object) -> bool:
    return type(value) is int and -WIN <= value <= WIN


def _are_moves(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_text, value))


def _are_bounds_by_move(value: object) -> bool:
    return isinstance(value, dict) and all(
        isinstance(each, list) and len(each) == 2 and all(map(_is_score, each))
        for each in value.values()
    )


def _checked(is_right: Any, **default: Any) -> Any:
    return field(metadata={"is_right": is_right}, **default)


@dataclass(frozen=True)
class Header:
    """The position that is being solved, and what is claimed of it."""

    game: str = _checked(_is_text)
    board: str = _checked(_is_text)
    to_move: str = _checked(_is_side)
    finished: bool = _checked(lambda value: isinstance(value, bool))
    lower: int = _checked(_is_score)
    upper: int = _checked(_is_score)
    outcome: str = _checked(_is_text, default="")
    move: str = _checked(_is_text, default="")
    moves: Mapping[str, Sequence[int]] = _checked(_are_bounds_by_move, default_factory=dict)
    """With `all_scores`, the lower and upper bound that is claimed of each move."""
    request: str = _checked(_is_text, default="")
    """The id of the search that wrote an unfinished file, which may outlive its command."""
    from_zero: bool = _checked(lambda value: isinstance(value, bool), default=False)
    """Whether its moves count columns from 0."""
    checksum: int = _checked(lambda value: type(value) is int, default=0)


@dataclass(frozen=True)
class Row:
    """One position, which `path` leads to from the header's."""

    path: Sequence[str] = _checked(_are_moves)
    board: str = _checked(_is_text)
    to_move: str = _checked(_is_side)
    lower: int = _checked(_is_score)
    upper: int = _checked(_is_score)
    by: str = _checked(_is_text, default="")
    """What proves the bounds, in a finished file."""
    line: Sequence[str] = _checked(_are_moves, default=())
    """Its first move secures `lower`."""
    same_as: str = _checked(_is_text, default="")
    """For a proof by symmetry, the move that is the image of the path's last."""


T = TypeVar("T", Header, Row)


def read(path: Path) -> tuple[Header, dict[int, Row]]:
    """The rows are by their line numbers. Raises Flaw."""
    header, rows = None, {}
    with path.open("rb") as file, open_text(file) as text:
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE), ""), 1):
            if header is None and line.strip():
                header = _header(number, line)
            elif line.strip():
                rows[number] = _build(Row, number, _object(number, line))
    if header is None:
        raise Flaw(1, "the file is empty")
    return header, rows


def write(path: Path, header: Header, rows: Sequence[Row]) -> None:
    lines = [json.dumps(_given(row)) for row in rows]
    header = replace(header, checksum=_checksum(header, lines))
    first = json.dumps({"format": FORMAT, "version": VERSION} | _given(header))
    write_whole(path, "\n".join([first, *lines, ""]).encode())


def is_as_written(header: Header, rows: Iterable[Row]) -> bool:
    """A solve trusts what it resumes from. A change of line ends or of spacing is no change."""
    return header.checksum == _checksum(header, (json.dumps(_given(row)) for row in rows))


def write_whole(path: Path, content: bytes) -> None:
    """After a crash or a power cut, the file has either all of its old content or all of this."""
    writing = path.with_name(path.name + ".writing")
    with writing.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    writing.replace(path)


def _checksum(header: Header, lines: Iterable[str]) -> int:
    first = json.dumps(_given(replace(header, checksum=0)), sort_keys=True)
    return zlib.crc32("".join([first, *lines]).encode())


def _given(record: Header | Row) -> dict[str, Any]:
    return {
        each.name: value
        for each in fields(record)
        if (value := getattr(record, each.name)) or _is_required(each)
    }


def _is_required(each: Any) -> bool:
    return each.default is each.default_factory is MISSING


def _header(number: int, line: str) -> Header:
    try:
        values = _object(number, line)
    except Flaw:
        values = {}
    if values.get("format") != FORMAT:
        raise Flaw(number, "this is not a file of `plystorm solve`")
    if (version := values.get("version")) != VERSION:
        raise Flaw(number, f"its version is {quoted(version)}, and this release reads {VERSION}")
    return _build(Header, number, values)


def _object(number: int, line: str) -> dict[str, Any]:
    if len(line) == LONGEST_LINE:
        raise Flaw(number, f"it has more than {LONGEST_LINE:,} characters")
    try:
        values = json.loads(line)
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise Flaw(number, "it is not a JSON object")
    return values


def _build(kind: type[T], number: int, values: Mapping[str, Any]) -> T:
    known = {each.name: each for each in fields(kind)}
    for name, each in known.items():
        if name not in values and _is_required(each):
            raise Flaw(number, f"it has no field {name}")
        if name in values and not each.metadata["is_right"](values[name]):
            raise Flaw(number, f"{name} cannot be {quoted(values[name])}")
    return kind(**{name: value for name, value in values.items() if name in known})
