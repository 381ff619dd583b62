"""A table with a column for each cell of the board, as data sets have, with or without a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from plystorm.errors import RequestError
from plystorm.formats.reading.lines import Line
from plystorm.formats.reading.reader import Defaults
from plystorm.formats.reading.table import SEPARATORS, TableReader, split_row
from plystorm.games.notation.spelling import CELL_NUMBER
from plystorm.protocol.parse import parse_request
from plystorm.protocol.position import read_markers
from plystorm.protocol.values import bad_message

FEWEST_CELLS = 9
MOST_LOOKALIKES = 3
"""An index, a side and a label beside the cells may look like cells too."""
_CELL = re.compile(CELL_NUMBER.pattern + r"|\D?\ufe0f?")


def table_of_cells(
    first: Sequence[Line], defaults: Defaults, sure: bool
) -> tuple[TableReader, Sequence[Line]] | None:
    """With the lines below its header. Raises RequestError if its rows are not boards."""
    separator = next((each for each in SEPARATORS if each in first[-1].text), " ")
    rows = [
        [cell.strip() for cell in split_row(line.text.strip(" "), separator, padded=True)]
        for line in first
    ]
    width, lines = Counter(map(len, rows)).most_common(1)[0]
    top = next((at for at, row in enumerate(rows) if len(set(row)) == len(row) == width), -1)
    names = rows[top] if top >= 0 else []
    sample = [row for row in rows[top + 1 :] if len(row) == width]
    count = defaults.game.cell_count
    run = _numbered_columns(names) or _run_of_cells(sample, defaults)
    if not count or len(run) < min(count, FEWEST_CELLS) or 2 * lines < len(rows):
        return None
    try:
        cells, order = _best_reading(sample, run, names, defaults)
    except RequestError as error:
        if not (sure or names) and width == len(run) and error.field != "order":
            return None  # or a list of boards with faults, each of which gets its own error
        kind = "a table with a column for each cell"
        raise bad_message(f"the file seems to be {kind}, but {error.message}") from None
    if not (sure or names) and width == count and order == "rows":
        return None
    header = first[top] if names else Line(0, separator.join(_names(cells, width)))
    ordered = replace(defaults, fields={**defaults.fields, "order": order})
    return TableReader(header, separator, ordered, cells), first[top + 1 :]


def _numbered_columns(names: Sequence[str]) -> Sequence[int]:
    """Those with names such as pos_01 to pos_42, in the order of their numbers."""
    families: dict[str, dict[int, int]] = {}
    for at, name in enumerate(names):
        if match := re.fullmatch(r"(\D*)([0-9]{1,3})", name):
            families.setdefault(match[1].lower(), {})[int(match[2])] = at
    columns = max(families.values(), key=len, default={})
    is_whole = len(columns) >= max(FEWEST_CELLS, len(names) / 2)
    return tuple(columns[number] for number in sorted(columns)) if is_whole else ()


def _run_of_cells(rows: Sequence[Sequence[str]], defaults: Defaults) -> Sequence[int]:
    """The longest run of columns in which most values look like a cell."""
    markers = read_markers(defaults.fields.get("markers")) or ()
    are_cells = [
        2 * sum(each in markers or bool(_CELL.fullmatch(each)) for each in column) > len(column)
        for column in zip(*rows, strict=True)
    ]
    runs = [
        list(run) for kept, run in groupby(range(len(are_cells)), are_cells.__getitem__) if kept
    ]
    longest: list[int] = max(runs, key=len, default=[])
    return tuple(longest)


def _best_reading(
    rows: Sequence[Sequence[str]], run: Sequence[int], names: Sequence[str], defaults: Defaults
) -> tuple[Sequence[int], str]:
    """The columns and the order under which most rows are possible boards."""
    game, count = defaults.game, defaults.game.cell_count
    if not 0 <= len(run) - count <= MOST_LOOKALIKES:
        hint = "--game connect4" if 0 <= len(run) - 42 <= MOST_LOOKALIKES else "--game"
        message = f"{game.name} has {count} cells, not {len(run)}; name the game with {hint}"
        raise RequestError("bad_game", "game", message)
    orders = [given] if (given := defaults.fields.get("order")) else game.notation.likely_orders
    errors: list[RequestError] = []

    def positions(cells: Sequence[int], order: str) -> list[object]:
        found: list[object] = []
        for row in rows:
            fields = {**defaults.fields, "board": [row[at] for at in cells], "order": order}
            try:
                found.append(parse_request(fields, defaults.limits).position)
            except RequestError as error:
                errors.append(error)
        return found

    def merit(reading: tuple[Sequence[int], str]) -> tuple[int, int]:
        # The cells' names are alike, as in a1 to g6, where an index's or a label's is not.
        kinds = {re.sub("[a-z]", "a", re.sub("[0-9]", "", names[at])) for at in reading[0] if names}
        return len(readings[reading]), -len(kinds)

    spans = [run[first : first + count] for first in range(len(run) - count + 1)]
    readings = {(cells, order): positions(cells, order) for cells in spans for order in orders}
    cells, order = best = max(readings, key=merit)
    if not readings[best]:
        raise errors[0] if errors else bad_message("it has no rows")
    rivals = [each for each in orders if len(readings[cells, each]) == len(readings[best])]
    if any(readings[cells, each] != readings[best] for each in rivals):
        message = (
            f"its first rows do not settle the cells' order; give --order {' or '.join(rivals)}"
        )
        raise RequestError("bad_field", "order", message)
    return cells, order


def _names(cells: Sequence[int], width: int) -> list[str]:
    names = [
        f"cell_{at - cells[0] + 1}" if at in cells else f"column_{at + 1}" for at in range(width)
    ]
    return [*names[:-1], "label"] if cells[-1] + 1 < width else names
