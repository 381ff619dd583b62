"""A file that is one JSON array of requests, read an item at a time.

Only the items' boundaries are found here, and `json` parses each item. A streaming parser such
as ijson stops at the first broken item and gives no line numbers; here the other items go on.
"""

import re
from collections.abc import Iterator

from plystorm.errors import RequestError
from plystorm.formats.reading.lines import Line, Lines, is_filler
from plystorm.formats.reading.plain import opens_grid
from plystorm.formats.reading.reader import Defaults, FileEntry, Reader
from plystorm.protocol.values import bad_message
from plystorm.protocol.wire import load_json

JSON_START = re.compile(r"""\s*(\{|\[\s*($|[\[\]{"'0-9]|-1|null))""")
_TOKEN = re.compile(r'[^"\\\[\]{},]+|.')


def opens_array(line: Line, defaults: Defaults) -> bool:
    """Whether the line begins a list of requests, rather than being a board itself."""
    if not (line.text.lstrip().startswith("[") and JSON_START.match(line.text)):
        return False
    try:
        items = load_json(line.text, defaults.limits)
    except RequestError:
        goes_on = not (line.whole and line.text.rstrip().endswith("]"))
        return ("{" in line.text or goes_on) and not opens_grid(line.text, defaults.game)
    return not defaults.game.notation.is_board_array(items) and (
        not items or any(isinstance(each, dict) or defaults.is_position(each) for each in items)
    )


class ArrayReader(Reader):
    form = "a JSON array"
    counts_places = True

    def read(self, piece: Line) -> list[FileEntry]:
        if not piece.text:
            raise bad_message("the file ends before the JSON array does")
        return [self.defaults.of_value(piece.number, load_json(piece.text, self.defaults.limits))]

    def pieces(self, lines: Lines) -> Iterator[Line]:
        """The items, and then an empty one if the array's end is missing."""
        depth, item, first_line, number = 0, "", 0, 0
        for number, token, in_string in _tokens(lines):
            mark = None if in_string else token
            if mark == "[" and depth == 0:
                depth = 1
            elif mark in (",", "]") and depth <= 1:
                if item:
                    yield Line(first_line, item)
                depth, item = (depth if mark == "," else 0), ""
            elif item or token.strip():
                depth += (mark in ("[", "{")) - (mark in ("]", "}") and depth > 1)
                first_line = first_line if item else number
                item += token if len(item) <= self.defaults.limits.message_bytes else ""
        if item:
            yield Line(first_line, item)
        if depth == 1:
            yield Line(number, "")


def _tokens(lines: Lines) -> Iterator[tuple[int, str, bool]]:
    """Each with its line's number, and whether it is in a string. A line's end closes a string."""
    number, in_string, is_escaped, is_skipped = 0, False, False, False
    for line in lines:
        if line.number != number:
            number, in_string, is_skipped = line.number, False, is_filler(line.text) and line.whole
        for token in () if is_skipped else _TOKEN.findall(line.text):
            in_string ^= token == '"' and not is_escaped
            is_escaped = token == "\\" and not is_escaped
            yield number, token, in_string
