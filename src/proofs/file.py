"""A solve's file, in JSON Lines: a header, then one position a line. docs/solving.md defines it.

Bounds are the protocol's scores: seen by the side to move in their position, and counted from it.
"""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeVar

from msgspec import Meta

from plystorm.atomic import write_whole
from plystorm.games.wording import quoted
from plystorm.protocol.text import open_text
from plystorm.scoring.score import WIN
from plystorm.validation import validated

FORMAT, VERSION = "plystorm solve", 1
LONGEST_LINE = 1 << 20
"""In characters."""

BY_MOVES, BY_SEARCH, BY_RULES, BY_SYMMETRY = "moves", "search", "rules", "symmetry"


class Flaw(Exception):
    """What is wrong with one line of a solve's file."""

    def __init__(self, line: int, what: str) -> None:
        super().__init__(f"line {line}: {what}")


Side = Annotated[str, Meta(pattern="^[XO]$", max_length=1)]
Score = Annotated[int, Meta(ge=-WIN, le=WIN)]
Bounds = Annotated[Sequence[Score], Meta(min_length=2, max_length=2)]


@dataclass(frozen=True)
class Header:
    """The position that is being solved, and what is claimed of it."""

    game: str
    board: str
    to_move: Side
    finished: bool
    lower: Score
    upper: Score
    outcome: str = ""
    move: str = ""
    moves: Mapping[str, Bounds] = field(default_factory=dict)
    """With `all_scores` or `lines`, the lower and upper bound that is claimed of each move."""
    request: str = ""
    """The id of the search that wrote an unfinished file, which may outlive its command."""
    from_zero: bool = False
    """Whether its moves count columns from 0."""
    digest: str = ""
    """Of a user's game's rules."""
    checksum: int = 0


@dataclass(frozen=True)
class Row:
    """One position, which `path` leads to from the header's."""

    path: Sequence[str]
    board: str
    to_move: Side
    lower: Score
    upper: Score
    by: str = ""
    """What proves the bounds, in a finished file."""
    line: Sequence[str] = ()
    """Its first move secures `lower`."""
    same_as: str = ""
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


def _checksum(header: Header, lines: Iterable[str]) -> int:
    first = json.dumps(_given(replace(header, checksum=0)), sort_keys=True)
    return zlib.crc32("".join([first, *lines]).encode())


def _given(record: Header | Row) -> dict[str, Any]:
    return {
        each.name: value
        for each in fields(record)
        if (value := getattr(record, each.name)) or each.default is each.default_factory is MISSING
    }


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
    try:
        return validated(values, kind, allow_unknown=True)
    except ValueError as error:
        raise Flaw(number, str(error)) from None
