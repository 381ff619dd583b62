"""Draws a reply: the board with each move's value, and the result in words."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

import typer

from plystorm.display import phrases
from plystorm.display.phrases import printable
from plystorm.games.catalog import game_named
from plystorm.games.rules import Diagram
from plystorm.protocol.reply import MoveScore, Reply, claim_in

_NARROWEST = 3
_WIDEST_WITH_VALUES = 8
_LISTED_MOVES = 10
_STYLE_CODE = re.compile(r"\x1b\[[0-9;]*m")
MARK_COLOURS = {"X": "bright_cyan", "O": "bright_yellow"}
_OUTCOME_COLOURS = {"win": "green", "loss": "red"}


def describe(reply: Reply, first_column: int = 1) -> str:
    lines = [
        draw_board(reply, first_column),
        "",
        typer.style(printable(phrases.verdict(reply)), bold=True),
    ]
    if shown := [each for each in reply.scores if each.line]:
        lines += _best_lines(shown)
    elif len(reply.line) > 1:
        lines.append(f"Best line: {printable(' '.join(reply.line))}")
    notes = [phrases.tree_size(reply), phrases.effort(reply) if reply.move else None]
    if any(each.bound != "exact" for each in reply.scores):
        notes.append("<= and >= are bounds, ? is not searched; --all-scores asks for every value.")
    return "\n".join(lines + [typer.style(note, dim=True) for note in notes if note])


def _best_lines(moves: Sequence[MoveScore]) -> list[str]:
    values = [phrases.value_label(claim_in(each)) for each in moves]
    width = max(map(len, values))
    return ["Best lines:"] + [
        f"  {value:>{width}}  {printable(' '.join(each.line or ()))}"
        for value, each in zip(values, moves, strict=True)
    ]


def draw_board(reply: Reply, first_column: int = 1) -> str:
    """The chosen move is in brackets, so that nothing depends on colour."""
    game = game_named(reply.game).numbered_from(first_column)
    diagram = game.diagram(game.restore(reply.board, reply.to_move))
    values = _values(reply)
    if diagram is None:
        listed = [f"  {printable(move)}: {value}" for move, value in values.items()]
        return "\n".join([board_as_text(reply.board), "", *listed]).rstrip()
    if diagram.row_names:
        return "\n".join(_with_values_in_cells(diagram, reply, values))
    # Values under the columns would spread them too far apart to see a diagonal.
    listed = [f"  {move}: {values[move]}" for move in diagram.targets if move in values]
    blank = " " * _NARROWEST * len(diagram.column_names)
    pairs = zip_longest(_table(_cells(diagram, {})), listed, fillvalue=blank)
    return "\n".join((row + value).rstrip() for row, value in pairs)


def board_as_text(board: str) -> str:
    """For a game that has no diagram."""
    return "\n".join(map(printable, re.split("[/\n]", board)))


def _with_values_in_cells(diagram: Diagram, reply: Reply, values: dict[str, str]) -> list[str]:
    listed = []
    if len(diagram.column_names) > _WIDEST_WITH_VALUES:
        # Values in the cells would not fit a terminal, so the best few stand beside the board.
        listed = _best_few(reply, values)
        values = {reply.move: typer.style("*", "green", bold=True)} if reply.move else {}
    names = [typer.style(f"{name:>2} ", dim=True) for name in ("", *diagram.row_names)]
    rows = zip_longest(names, _table(_cells(diagram, values)), listed, fillvalue="")
    return ["".join(parts).rstrip() for parts in rows]


def _cells(diagram: Diagram, values: dict[str, str]) -> list[list[str]]:
    """The columns' names, then the rows, with each of these values in its move's cell."""
    rows = [[_mark(mark) for mark in row] for row in diagram.rows]
    for move, value in values.items():
        row, column = divmod(diagram.targets[move], len(diagram.column_names))
        rows[row][column] = value
    return [[typer.style(name, dim=True) for name in diagram.column_names], *rows]


def _best_few(reply: Reply, values: dict[str, str]) -> list[str]:
    scored = [each.move for each in reply.scores if each.score is not None]
    shown = scored[: min(_LISTED_MOVES, reply.board.count("/"))]
    listed = [f"  {move:>3}: {values[move]}" for move in shown]
    if len(scored) > len(shown):
        listed.append(typer.style(f"  and {len(scored) - len(shown)} more", dim=True))
    return ["", *listed]


def _mark(mark: str) -> str:
    if mark == ".":
        return typer.style(mark, dim=True)
    return typer.style(mark, MARK_COLOURS.get(mark), bold=True)


def _values(reply: Reply) -> dict[str, str]:
    cells = {}
    for each in reply.scores:
        label = phrases.value_label(claim_in(each))
        chosen = each.move == reply.move
        cells[each.move] = typer.style(
            f"[{label}]" if chosen else label,
            _OUTCOME_COLOURS.get(each.outcome or ""),
            bold=chosen or None,
            dim=(each.bound != "exact" and not chosen) or None,
        )
    return cells


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    # An odd width puts the marks in the very middle.
    width = (max(len(_STYLE_CODE.sub("", cell)) for row in rows for cell in row) + 1) | 1
    return ["".join(centred(cell, width) for cell in row) for row in rows]


def centred(text: str, width: int, measure: Callable[[str], int] = len) -> str:
    """Colours take no room. `measure` gives the room that the rest takes."""
    left, extra = divmod(width - measure(_STYLE_CODE.sub("", text)), 2)
    return " " * left + text + " " * (left + extra)
