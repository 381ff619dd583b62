"""Draws a game in progress. Nothing in it depends on colour."""

import textwrap
from collections.abc import Mapping

import typer
from rich.cells import cell_len

from plystorm.cli.board_view import board_as_text, centred, grid
from plystorm.cli.cells_view import MARK_COLOURS, draw_cells
from plystorm.cli.scoresheet import Scoresheet
from plystorm.display.phrases import printable
from plystorm.games.rules import Diagram

_MOST_MOVES_UNASKED = 40


def draw(sheet: Scoresheet, names: Mapping[str, str]) -> str:
    """`names` holds the symbols for X and O."""
    game = sheet.game
    if diagram := game.diagram(sheet.position, sheet.positions[-2] if sheet.moves else None):
        return "\n".join(row.rstrip() for row in _grid(diagram, names))
    if game.board:
        last = game.touches(sheet.positions[-2], sheet.moves[-1]) if sheet.moves else ()
        board = draw_cells(game, sheet.position, last)
    else:
        board = board_as_text(game.format(sheet.position))
    if sheet.status.over or len(game.moves(sheet.position)) > _MOST_MOVES_UNASKED:
        return board
    return f"{board}\n{typer.style(legal_moves(sheet), dim=True)}"


def legal_moves(sheet: Scoresheet) -> str:
    moves = printable(", ".join(sheet.game.moves(sheet.position)))
    return textwrap.fill(f"Legal: {moves}", 79, subsequent_indent="  ", break_on_hyphens=False)


def _grid(diagram: Diagram, names: Mapping[str, str]) -> list[str]:
    """The last move is in brackets, and the rest of a winning line between stars."""
    winning = {cell for line in diagram.lines for cell in line}
    # On a terminal, an emoji is two cells wide.
    width = max(1, *map(cell_len, names.values()))

    cells = []
    for cell, mark in enumerate("".join(diagram.rows)):
        left, right = "[]" if cell == diagram.last else "**" if cell in winning else "  "
        symbol = typer.style(names.get(mark, mark), MARK_COLOURS.get(mark), bold=mark != ".")
        cells.append(left + centred(symbol, width, cell_len) + right)
    heading, *rows = grid(diagram, cells, width + 2, cell_len)
    return [heading, *rows] if diagram.row_names else [*rows, heading]
