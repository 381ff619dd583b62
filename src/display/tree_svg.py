"""A scored tree as a picture, growing from left to right. It needs no Graphviz."""

import re
from html import escape
from operator import itemgetter

from plystorm.display.phrases import printable
from plystorm.display.tree_labels import LEGEND, reach_of, value_of
from plystorm.protocol.tree_node import TreeNode

_CELL = 12
_PADDING = 7
_LABEL_WIDTH = 116
_LETTER_WIDTH = 8
_COLUMN_GAP = 56
_ROW_GAP = 6
_MARGIN = 16
_HEADING = 68
_LEAST_WIDTH = 600

_STYLE = """
.plystorm text { font: 13px sans-serif; fill: #1f2933 }
.plystorm .move { font-weight: bold }
.plystorm .note { font-size: 11px; fill: #52606d }
.plystorm .card { stroke: #9aa5b1 }
.plystorm .max .card { fill: #e8f1fb }
.plystorm .min .card { fill: #fdf3e3 }
.plystorm .edge { fill: none; stroke: #9aa5b1 }
.plystorm .best .card, .plystorm .best .edge { stroke: #1a7f37; stroke-width: 3 }
.plystorm .cutoff .card, .plystorm .cutoff .edge { fill: none; stroke-dasharray: 4 3 }
.plystorm .cutoff { opacity: 0.65 }
.plystorm .grid { fill: #fff; stroke: #cbd2d9 }
.plystorm .x { stroke: #0b63c5; stroke-width: 1.8 }
.plystorm .o { fill: none; stroke: #c2410c; stroke-width: 1.8 }
"""


def as_svg(root: TreeNode) -> str:
    picture = _Picture(root)
    width, height = max(picture.right + _MARGIN, _LEAST_WIDTH), picture.bottom + _MARGIN
    key = "The thick line is the best play. Dashed moves were cut off. &lt;= and &gt;= are bounds."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'class="plystorm" viewBox="0 0 {width} {height}">',
            f"<title>{_text(root.board)}</title>",
            f"<style>{_STYLE}</style>",
            '<rect width="100%" height="100%" fill="#fff"/>',
            f'<text class="note" x="{_MARGIN}" y="22">{LEGEND}</text>',
            f'<text class="note" x="{_MARGIN}" y="38">{key}</text>',
            f'<text class="note" x="{_MARGIN}" y="54">{reach_of(root)}</text>',
            # Siblings' edges overlap, so the best line goes on top.
            *(part for _, part in sorted(picture.parts, key=itemgetter(0))),
            "</svg>",
        ]
    )


class _Picture:
    """Each leaf has a row of its own, and a parent sits level with its first child."""

    def __init__(self, root: TreeNode) -> None:
        rows = _grid_rows(root.board)
        self._board_width = len(rows[0]) * _CELL if rows else len(root.board) * _LETTER_WIDTH
        self._card_width = self._board_width + _LABEL_WIDTH + 2 * _PADDING
        self._card_height = max(len(rows), 3) * _CELL + 2 * _PADDING
        self.parts: list[tuple[bool, str]] = []
        self.right = 0
        self.bottom = _HEADING
        self._place(root, _MARGIN, None)

    def _place(self, node: TreeNode, x: int, parent_y: int | None) -> None:
        y = self.bottom
        self.right = max(self.right, x + self._card_width)
        for child in node.children:
            self._place(child, x + self._card_width + _COLUMN_GAP, y)
        if not node.children:
            self.bottom += self._card_height + _ROW_GAP
        kinds = [node.role, *["best"] * node.best, *["cutoff"] * node.cutoff]
        group = (
            f'<g class="{_text(" ".join(kinds))}" transform="translate({x} {y})">'
            f"{'' if parent_y is None else self._edge(parent_y - y)}{self._card(node)}</g>"
        )
        self.parts.append((node.best, group))

    def _edge(self, rise: int) -> str:
        middle = self._card_height // 2
        path = f"M{-_COLUMN_GAP} {middle + rise}h{_COLUMN_GAP // 2}V{middle}H0"
        return f'<path class="edge" d="{path}"/>'

    def _card(self, node: TreeNode) -> str:
        left, middle = self._board_width + 2 * _PADDING + 2, self._card_height // 2
        return (
            f'<rect class="card" width="{self._card_width}" height="{self._card_height}" rx="6"/>'
            f'<g transform="translate({_PADDING} {_PADDING})">{_board(node.board)}</g>'
            f'<text x="{left}" y="{middle - 4}"><tspan class="move">{_text(node.move or "root")}'
            f'</tspan> <tspan class="note">{_text(node.role)}</tspan></text>'
            f'<text x="{left}" y="{middle + 13}">{_text(value_of(node))}</text>'
        )


def _grid_rows(board: str) -> list[str]:
    """No rows, for a game whose state is not a grid of marks."""
    rows = board.split("/")
    is_grid = re.fullmatch("[XO./]+", board) and len(set(map(len, rows))) == 1
    return rows if is_grid else []


def _board(board: str) -> str:
    rows = _grid_rows(board)
    if not rows:
        return f'<text y="22">{_text(board)}</text>'
    width, height = len(rows[0]) * _CELL, len(rows) * _CELL
    grid = [f"M0 0h{width}v{height}H0z"]
    grid += [f"M{x} 0v{height}" for x in range(_CELL, width, _CELL)]
    grid += [f"M0 {y}h{width}" for y in range(_CELL, height, _CELL)]
    parts = [f'<path class="grid" d="{"".join(grid)}"/>']
    for row, marks in enumerate(rows):
        for column, mark in enumerate(marks):
            x, y = column * _CELL + _CELL // 2, row * _CELL + _CELL // 2
            if mark == "X":
                parts.append(f'<path class="x" d="M{x - 3} {y - 3}l6 6m0-6l-6 6"/>')
            elif mark == "O":
                parts.append(f'<circle class="o" cx="{x}" cy="{y}" r="3.2"/>')
    return "".join(parts)


def _text(text: str) -> str:
    return escape(printable(text))
