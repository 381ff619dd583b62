"""Checks a tablebase's positions against their children, by the game's plain rules.

If every position passes, all values are right. A win must lead to a child that was decided sooner,
and a loss only to such children, so no value can rest on itself. Each image is checked apart, so
nothing rests on the symmetries either.
"""

from collections.abc import Generator
from typing import Any

import msgspec

from plystorm.games.rules import Position, Rules
from plystorm.games.wording import quoted
from plystorm.scoring.tablebase.table import Entry, Table


class Checked(msgspec.Struct):
    first: int
    end: int
    """The range of blocks."""
    positions: int = 0
    flaw: str | None = None
    """The first that was found."""


def check_blocks(table: Table, blocks: range) -> Generator[None, None, Checked]:
    """Yields after each position."""
    game, checked = table.walk.game, Checked(blocks.start, blocks.stop)
    for block in blocks:
        for position, entry in table.entries_in(block):
            for image in table.walk.images_of(game.alone(position)):
                if flaw := _flaw_of(game, table, image, entry):
                    checked.flaw = f"{quoted(game.format(image))} {flaw}"
                    return checked
            checked.positions += 1
            yield
    return checked


def _flaw_of(game: Rules[Any], table: Table, position: Position, entry: Entry) -> str | None:
    if table.entry(position) != entry:
        return "is not found where it is stored"
    if (result := game.result(position)) is not None:
        return _unless_equal(game, entry, Entry(result, 0))
    options = []
    for move in game.moves(position):
        child = game.play(position, move)
        if (found := table.entry(child)) is None:
            return f"has the move {quoted(move)}, whose position is missing"
        sign = 1 if child.to_move == position.to_move else -1
        options.append(Entry(sign * found.result, found.rounds + 1))
    best = max(each.result for each in options)
    wins = [each.rounds for each in options if each.result == best]
    rounds = min(wins) if best > 0 else max(each.rounds for each in options) if best else 0
    # With margins, the rounds need only show that play comes to an end.
    is_late = game.margins and best and entry.rounds > rounds
    return _unless_equal(game, entry, Entry(best, entry.rounds if is_late else rounds))


def _unless_equal(game: Rules[Any], stored: Entry, right: Entry) -> str | None:
    if stored == right:
        return None
    if game.margins and stored.result == right.result:
        return "has a value that no line of play is shown to reach"
    scores = stored.score(game.margins), right.score(game.margins)
    return "has the score {:,}, where the rules and its children give {:,}".format(*scores)
