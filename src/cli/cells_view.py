"""Draws a position on the board that its game declares."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import groupby, pairwise
from typing import Any

import typer

from plystorm.display.phrases import printable
from plystorm.games.board import EMPTY, Board
from plystorm.games.rules import Position, Rules

MARK_COLOURS = {"X": "bright_cyan", "O": "bright_yellow"}
STYLE_CODE = re.compile(r"\x1b\[[0-9;]*m")
_WIDEST = 110
_Label = tuple[float, str]
"""Its x, and its text."""


def draw_cells(game: Rules[Any], position: Position, marked: Collection[int]) -> str:
    """The `marked` cells are in brackets."""
    board, contents = game.board, game.contents(position)
    assert board is not None
    labels = []
    for at, each in enumerate(contents):
        colour = MARK_COLOURS.get(board.owners.get(each, ""))
        text = printable(each)
        text = typer.style(text, colour, bold=bool(colour) or None, dim=each == EMPTY or None)
        labels.append(f"[{text}]" if at in marked else f" {text} ")
    lines = _laid_out(board, labels)
    if not board.columns:  # no edge can give the cells' names, so a map of them stands beside
        names = _laid_out(board, [_dim(printable(cell.name)) + " " for cell in board.cells])
        room = max(map(_width, lines)) + 4
        pairs = zip(lines, names, strict=True)
        lines = [line + " " * (room - _width(line)) + name for line, name in pairs]
    for side in "XO":
        pairs_held = zip(board.cells, labels, strict=True)
        if held := [
            printable(cell.name) + label for cell, label in pairs_held if cell.hand == side
        ]:
            lines.append(f"{side} holds: {' '.join(held)}")
    return "\n".join(line.rstrip() for line in lines)


def _laid_out(board: Board, labels: Sequence[str]) -> list[str]:
    pairs = zip(board.cells, labels, strict=True)
    placed = sorted((cell.y, cell.x, label) for cell, label in pairs if not cell.hand)
    rows = {y: [each[1:] for each in row] for y, row in groupby(placed, key=lambda each: each[0])}
    xs, width = [x for _, x, _ in placed], max(_width(label) for *_, label in placed)
    width += board.shape == "hexagons" and width % 2  # so that half a cell is whole characters
    gaps = (b[0] - a[0] for row in rows.values() for a, b in pairwise(row))
    unit = min(gaps, default=1) if board.shape == "points" else 1
    scale = min(width / unit, _WIDEST / (max(xs) - min(xs) or 1))

    def line_of(row: Iterable[_Label]) -> str:
        line = ""
        for x, label in row:
            start = round((x - min(xs)) * scale) + (width - _width(label)) // 2
            line += " " * (start - _width(line)) + label
        return line

    names = {y: _dim(f"{name:>2} ") for name, y in board.rows.items()}
    heading = line_of((x, _dim(name)) for name, x in board.columns.items())
    lines = ["   " + heading] if heading else []
    step = min((b - a for a, b in pairwise(rows)), default=1)
    for above, y in pairwise([min(rows), *rows]):
        lines += [""] * (y - above > 1.2 * step) + [names.get(y, "") + line_of(rows[y])]
    return lines


def _dim(text: str) -> str:
    return typer.style(text, dim=True)


def _width(text: str) -> int:
    from rich.cells import cell_len  # slow to import, and most games never come here

    return cell_len(STYLE_CODE.sub("", text))
