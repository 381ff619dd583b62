"""Draws a reply: the board with each move's value, and the result in words."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

import typer

from plystorm.cli.cells_view import MARK_COLOURS, STYLE_CODE, draw_cells
from plystorm.display import phrases
from plystorm.display.phrases import printable
from plystorm.games.catalog import game_named
from plystorm.games.rules import Diagram
from plystorm.protocol.reply import MoveScore, Reply, claim_in

_WIDEST_WITH_VALUES = 8
_LISTED_MOVES = 10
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
    position = game.restore(reply.board, reply.to_move)
    diagram, values = game.diagram(position), _values(reply)
    if diagram is None:
        listed = [f"  {printable(move)}: {value}" for move, value in values.items()]
        marked = game.touches(position, reply.move) if reply.move else ()
        board = draw_cells(game, position, marked) if game.board else board_as_text(reply.board)
        return "\n".join([board, "", *listed]).rstrip()
    in_cells, beside = _placed_values(diagram, reply, values)
    cells = [_mark(mark) for mark in "".join(diagram.rows)]
    for move, value in in_cells.items():
        cells[diagram.targets[move]] = value
    widest = max(len(STYLE_CODE.sub("", each)) for each in (*cells, *diagram.column_names))
    width = (widest + 1) | 1  # An odd width puts the marks in the very middle.
    blank = " " * width * len(diagram.column_names)
    pairs = zip_longest(grid(diagram, cells, width), beside, fillvalue=blank)
    return "\n".join((row + value).rstrip() for row, value in pairs)


def board_as_text(board: str) -> str:
    """For a game that has no diagram, and declares no board."""
    return "\n".join(map(printable, re.split("[/\n]", board)))


def _placed_values(
    diagram: Diagram, reply: Reply, values: dict[str, str]
) -> tuple[dict[str, str], list[str]]:
    """What goes in the moves' cells, and the lines that stand beside the board."""
    if not diagram.row_names:
        # Values under the columns would spread them too far apart to see a diagonal.
        return {}, [f"  {move}: {values[move]}" for move in diagram.targets if move in values]
    if len(diagram.column_names) > _WIDEST_WITH_VALUES:
        # Values in the cells would not fit a terminal, so the best few stand beside the board.
        star = {reply.move: typer.style("*", "green", bold=True)} if reply.move else {}
        return star, _best_few(reply, values)
    return values, []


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


def grid(
    diagram: Diagram, cells: Sequence[str], width: int, measure: Callable[[str], int] = len
) -> list[str]:
    """The columns' names, and then the cells by rows, each row after its name if it has one."""
    heading = [typer.style(name, dim=True) for name in diagram.column_names]
    rows = [heading, *(cells[at : at + len(heading)] for at in range(0, len(cells), len(heading)))]
    lines = ["".join(centred(cell, width, measure) for cell in row) for row in rows]
    if not diagram.row_names:
        return lines
    named = zip(("", *diagram.row_names), lines, strict=True)
    return [typer.style(f"{name:>2} ", dim=True) + line for name, line in named]


def centred(text: str, width: int, measure: Callable[[str], int]) -> str:
    """Colours take no room. `measure` gives the room that the rest takes."""
    left, extra = divmod(width - measure(STYLE_CODE.sub("", text)), 2)
    return " " * left + text + " " * (left + extra)
