"""Reads every spelling of a board into its marks: X, O or a dot for each cell, by rows."""

import json
import re
import unicodedata
from collections.abc import Sequence

from plystorm.games.notation.layout import cells_of_array, cells_of_text
from plystorm.games.wording import quoted

Markers = tuple[str, ...]
"""The symbols that an input uses for X, for O, and perhaps for an empty cell."""

ROWS, ROWS_UP, COLUMNS_UP = ORDERS = "rows", "rows-up", "columns-up"

NAME_THE_SYMBOLS = "; markers (--markers A,B,C) can name the symbols for X, O and an empty cell"
CELL_NUMBER = re.compile(r"-?[0-2](\.0*([eE][+-]?0+)?)?")
"""As programs print it: 1, -1.0, or 1.00e+00."""

_MARK_OF = {"X": "X", "x": "X", "O": "O", "o": "O"} | dict.fromkeys(("", " ", ".", "-", "_"), ".")
_MARK_OF_DIGIT = {"0": ".", "1": "X", "2": "O", "-1": "O"}
_STRANGER = re.compile(r"\\n|([^XxOo0-9.\-_\s/|,;+=])")
_BLANKS = re.compile(r"[XxOobB\s/|,;]+")
_PRINTED = re.compile(
    r"\s*(?:np\.|numpy\.)?(?:array|tensor)\((\[.*\]),?\s*(?:dtype=\S+)?\s*\)\s*", re.S
)
_SELECTORS = "\ufe0e\ufe0f"
_LOOKALIKES = str.maketrans({"\N{MIDDLE DOT}": ".", "\ufeff": None, "\N{ZERO WIDTH SPACE}": None})


def read_marks(
    board: object, width: int, height: int, markers: Markers | None = None, order: str = ROWS
) -> str:
    """Raises ValueError, with the cause, for what is no board of this size or could be two."""
    if order != ROWS:
        shape = (height, width) if order == COLUMNS_UP else (width, height)
        marks = read_marks(board, *shape, markers)
        return "".join([marks[at] for at in places_in(order, width, height)])
    if isinstance(board, str) and markers is None:
        # The spelling of replies, and the same without slashes, are nearly all the traffic.
        marks = board.replace("/", "")
        in_rows = marks == board or board[width :: width + 1] == "/" * (height - 1)
        if in_rows and len(marks) == width * height and not marks.strip("XO."):
            return marks
    if isinstance(board, str):
        text = plain_text(board) if markers is None else board
        board = _numbers_in(text, width * height) or _unwrapped(text)
    elif type(board) is int and 0 <= board < 10 ** (width * height):
        board = _digits_of(board, width * height)
    if markers is not None:
        board = _with_standard_marks(board, markers)
    if isinstance(board, str):
        board = re.sub("[bB]", ".", board) if _BLANKS.fullmatch(board) else board
        _refuse_strangers(board, markers)
        if re.fullmatch(r"[0-2]*[3-9][0-9]*(\s+-?[0-9]+)?", board.strip()):
            raise ValueError(
                "the digits of a board are 0 (empty), 1 (X) and 2 (O); "
                "if these are Connect Four moves, name that game"
            )
        cells: Sequence[object] = cells_of_text(board, width, height)
    elif isinstance(board, list | tuple):
        cells = cells_of_array(board, width, height)
        if all(isinstance(each, str) and _BLANKS.fullmatch(each) for each in cells):
            cells = ["." if each in ("b", "B") else each for each in cells]
    else:
        raise ValueError(f"a board is text or a list of cells, not {quoted(board)}")
    return _marks_of(cells, zero_is_empty=markers is not None)


def places_in(order: str, width: int, height: int) -> list[int]:
    """For each cell, by rows from the top, its place in a list of that order."""
    steps = {ROWS: (1, -width), ROWS_UP: (1, width), COLUMNS_UP: (height, 1)}
    right, up = steps[order]
    bottom_left = width * (height - 1) if order == ROWS else 0
    return [bottom_left + x * right + y * up for y in reversed(range(height)) for x in range(width)]


def plain_text(text: str) -> str:
    """Undoes what phones and word processors make of dots, spaces, letters and digits."""
    return unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)


def _numbers_in(text: str, count: int) -> object:
    """A board of numbers such as -1 and 1.0, whose signs and dots are no empty cells."""
    text = printed[1] if (printed := _PRINTED.fullmatch(text)) else text
    # NumPy wraps a long row.
    parts = text.split("]") if "]" in text else re.split(r"[/\n]|\\n", text)
    rows = [row for part in parts if (row := re.findall(r"[^\s,;|\[]+", part))]
    cells = [each for row in rows for each in row]
    if len(cells) != count or not all(map(CELL_NUMBER.fullmatch, cells)):
        return None
    if not re.search(r"[-.\[]", text):
        return None
    numbers = [[int(float(each)) for each in row] for row in rows]
    return numbers if len(numbers) > 1 else numbers[0]


def _unwrapped(text: str) -> object:
    """An array that arrived as text, from a shell or a CSV cell, in JSON's or Python's style."""
    text = printed[1] if (printed := _PRINTED.fullmatch(text)) else text
    if not text.lstrip().startswith("["):
        return text
    try:
        return json.loads(text.replace("'", '"').replace("None", "null"))
    except (ValueError, RecursionError):
        return re.sub(r"\]\s*,?\s*\[", "/", text.strip()).translate(dict.fromkeys(b"[]'"))


def _digits_of(number: int, count: int) -> str:
    if len(str(number)) < count:
        raise ValueError(
            f"the number {number} has fewer digits than the board's {count} cells; "
            "give a board or moves as text, which keeps leading zeros"
        )
    return str(number)


def _with_standard_marks(board: object, markers: Markers) -> object:
    """A board in X and O alone is left as it is, so that a reply's board can be sent back."""
    flags = re.IGNORECASE if len({each.lower() for each in markers}) == len(markers) else re.NOFLAG
    longest_first = sorted(
        zip(("X", "O", "empty"), markers, strict=False), key=lambda p: -len(p[1])
    )
    # An emoji may come with a variation selector, or without.
    named = [
        f"(?P<{mark}>{re.escape(marker.rstrip(_SELECTORS))}[{_SELECTORS}]?)"
        for mark, marker in longest_first
    ]
    pattern = re.compile("|".join([*named, "(?P<standard>[XxOo])"]), flags)
    seen = set()

    def standard(match: re.Match[str]) -> str:
        if match.lastgroup == "empty":
            return "."
        seen.add(match.lastgroup)
        return match[0] if match.lastgroup == "standard" else str(match.lastgroup)

    def replaced(part: object, levels: int) -> object:
        if isinstance(part, list | tuple) and levels:
            return [replaced(each, levels - 1) for each in part]
        if isinstance(part, int | float) and not isinstance(part, bool):
            part = next((each for each in markers if _is_spelling(each, part)), part)
        return pattern.sub(standard, part) if isinstance(part, str) else part

    board = replaced(board, 2)
    if "standard" in seen and len(seen) > 1:
        raise ValueError(
            f"the board mixes X or O with the markers {quoted(markers[0])} and {quoted(markers[1])}"
        )
    return board


def _is_spelling(marker: str, number: float) -> bool:
    return bool(re.fullmatch(r"-?[0-9]+(\.0*)?", marker)) and float(marker) == number


def _refuse_strangers(text: str, markers: Markers | None) -> None:
    for match in _STRANGER.finditer(text):
        if match[1]:
            sides = "X, O" if markers is None else ", ".join(map(quoted, markers[:2]))
            raise ValueError(
                f"the board holds {quoted(match[1])}, but a cell is {sides} or a dot for empty"
                + NAME_THE_SYMBOLS
            )


def _marks_of(cells: Sequence[object], *, zero_is_empty: bool) -> str:
    symbols = [_symbol(cell, number) for number, cell in enumerate(cells, 1)]
    digits = {at: symbol for at, symbol in enumerate(symbols) if symbol not in _MARK_OF}
    marks = "".join([_MARK_OF.get(symbol, ".") for symbol in symbols])
    lettered = bool(marks.strip("."))
    if {"2", "-1"} <= set(digits.values()):
        raise ValueError("the board is ambiguous: O is either 2 or -1, and it has both")
    if not lettered and set(digits.values()) <= _MARK_OF_DIGIT.keys():
        return "".join([_MARK_OF_DIGIT.get(symbol, ".") for symbol in symbols])
    if set(digits.values()) == {"0"}:
        # A typed zero may be a slip for the letter; a program's number 0 cannot be.
        if not zero_is_empty and 0 not in cells and _zero_could_be_o(marks, len(digits)):
            raise ValueError(
                "the board is ambiguous: beside letters, 0 could mean an empty cell or the "
                "letter O; write O for the mark and a dot for an empty cell"
            )
        return marks
    for first in (1, 0):
        if all(symbol == str(first + at) for at, symbol in digits.items()):
            return marks
    if lettered:
        raise ValueError(
            "the board is ambiguous: it mixes letters with digits that are not the cells' own "
            "numbers; write X, O and dots, or else 0 (empty), 1 (X) and 2 (O) alone"
        )
    at, symbol = next(each for each in digits.items() if each[1] not in _MARK_OF_DIGIT)
    raise ValueError(f"cell {at + 1} is {symbol}, but the digits are 0 (empty), 1 (X) and 2 (O)")


def _symbol(cell: object, number: int) -> str:
    if cell is None:
        return ""
    if isinstance(cell, int | float) and not isinstance(cell, bool) and cell in range(-1, 1000):
        return str(int(cell))
    if isinstance(cell, str) and CELL_NUMBER.fullmatch(cell.strip()):
        return str(int(float(cell)))
    if isinstance(cell, str) and (cell.strip() in _MARK_OF or re.fullmatch(" *[0-9]{1,3} *", cell)):
        return cell.strip()
    raise ValueError(
        f"cell {number} is {quoted(cell)}, but a cell is X, O or empty{NAME_THE_SYMBOLS}"
    )


def _zero_could_be_o(marks: str, zeros: int) -> bool:
    has_other_empties = marks.count(".") > zeros
    return has_other_empties or abs(marks.count("O") + zeros - marks.count("X")) <= 1
