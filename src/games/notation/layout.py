"""Cuts a board, as someone typed or stored it, into one symbol for each cell.

Spaces, commas and bars can each play several parts. The board's size decides which.
"""

import re
from collections.abc import Sequence

from plystorm.games.wording import counted, quoted

_ROW_END = re.compile(r"\r\n?|\\n|/")
_CELL_END = re.compile(r"[,|;\t]")
_RULE = re.compile(r"[-+=_| ]+")


def cells_of_text(text: str, width: int, height: int) -> list[str]:
    """An empty cell may come back as "" or " ". Raises ValueError if no reading fits."""
    text = _ROW_END.sub("\n", text).strip("\n")
    lines = _without_decoration(text.split("\n"), height)
    inked = [line for line in lines if line.strip()]
    if len(lines) != height and len(inked) <= 1:
        return _cells_of_line(inked[0] if inked else text, width, height)
    return _join_rows(lines, width, height)


def cells_of_array(items: Sequence[object], width: int, height: int) -> Sequence[object]:
    """From a list of cells or a list of rows. Raises ValueError if it has another shape."""
    if len(items) == width * height and not any(isinstance(each, list | tuple) for each in items):
        return items
    rows = [each for each in items if isinstance(each, list | tuple | str)]
    if rows and len(rows) == len(items) and (len(rows) == height or not isinstance(rows[0], str)):
        return _join_rows(rows, width, height)
    raise _wrong_count(len(items), width, height)


def _cells_of_line(text: str, width: int, height: int) -> list[str]:
    cells = _cut(text, width * height)
    if len(cells) == width * height:
        return cells
    tried: list[ValueError] = []
    for separator in (";", "|", ",", "\t", None):
        rows = text.strip(separator).split(separator)
        if len(rows) > 1 and (len(rows) == height or min(map(len, rows)) > 2):
            try:
                return _join_rows(rows, width, height)
            except ValueError as error:
                tried.append(error)
    # Rows were surely meant if the pieces are longer than a cell.
    if tried and max(map(len, re.split(r"[,|;\s]", text))) > 1:
        raise tried[0]
    raise _wrong_count(len(cells), width, height)


def _join_rows(rows: Sequence[Sequence[str]], width: int, height: int) -> list[str]:
    if len(rows) != height:
        raise ValueError(
            f"the board has {counted(len(rows), 'row')}, but a {width}x{height} board has {height}"
        )
    cells: list[str] = []
    for number, row in enumerate(rows, 1):
        found = _cut(row, width) if isinstance(row, str) else row
        if len(found) != width:
            shown = f", {quoted(row)}," if isinstance(row, str) else ""
            raise ValueError(
                f"row {number}{shown} has {counted(len(found), 'cell')}, "
                f"but the rows of a {width}x{height} board have {width}"
            )
        cells += found
    return cells


def _cut(text: str, count: int) -> list[str]:
    """The reading that gives `count` cells, or else the likeliest one."""
    if _CELL_END.search(text.strip("\t") if len(text.strip()) == count else text):
        cells = [cell.strip() for cell in _CELL_END.split(text)]
        if len(cells) == count + 2 and text.strip()[:1] == "|" == text.strip()[-1:]:
            return cells[1:-1]
        # Where "" is itself a cell, one too many is a miscount, not a trailing comma.
        if len(cells) == count + 1 and all(cells[:-1]) and not cells[-1]:
            return cells[:-1]
        return cells
    if len(text) == count:
        return list(text)
    words = text.split()
    if len(words) == 1:
        return list(words[0])
    spaced = all(len(word) == 1 or word.isdigit() for word in words)
    return words if words and spaced else list(text)


def _without_decoration(lines: list[str], height: int) -> list[str]:
    """Drops blank lines and the rules of a drawn grid, unless the board needs them as rows."""
    lines = [line for line in lines if line]
    if len(lines) != height:
        inked = [line for line in lines if line.strip()]
        lines = inked if len(inked) >= height else lines
    if len(lines) == 2 * height + 1 and all(map(_RULE.fullmatch, lines[::2])):
        return lines[1::2]
    if len(lines) == 2 * height - 1 and all(map(_RULE.fullmatch, lines[1::2])):
        return lines[::2]
    return lines


def _wrong_count(found: int, width: int, height: int) -> ValueError:
    hint = "; if it is Connect Four's, name that game" * (found == 42)
    return ValueError(
        f"the board has {counted(found, 'cell')}, "
        f"but a {width}x{height} board has {width * height}{hint}"
    )
