"""A file that is one JSON array of requests, read an item at a time.

Only the items' boundaries are found here, and `json` parses each item. A streaming parser such
as ijson stops at the first broken item and gives no line numbers; here the other items go on.
"""

import re
from collections.abc import Iterator, Sequence

from plystorm.errors import RequestError
from plystorm.formats.reading.lines import Line, Lines, is_comment
from plystorm.formats.reading.plain import opens_grid
from plystorm.formats.reading.reader import Defaults, FileEntry, Reader, refused
from plystorm.protocol.values import bad_message
from plystorm.protocol.wire import load_json

JSON_START = re.compile(r"""\s*(\{|\[\s*($|[\[\]{"'0-9]|-1|null))""")
# A string, which may be cut short by the end of its piece; a bracket or comma; anything else.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+(?P<closed>")?\\??(?(closed)|$)|[\[\]{},]|[^"\[\]{},]+')


class ArrayReader(Reader):
    form = "a JSON array"

    @classmethod
    def of(cls, first: Sequence[Line], defaults: Defaults) -> "ArrayReader | None":
        """If the first line begins a list of requests, rather than being a board itself."""
        line = first[0]
        if not (line.text.lstrip().startswith("[") and JSON_START.match(line.text)):
            return None
        try:
            items = load_json(line.text, defaults.limits)
        except RequestError:
            goes_on = not (line.whole and line.text.rstrip().endswith("]"))
            is_list = ("{" in line.text or goes_on) and not opens_grid(line.text, defaults.game)
        else:
            is_list = not defaults.game.notation.is_board_array(items) and (
                not items
                or any(isinstance(each, dict) or defaults.is_position(each) for each in items)
            )
        return cls(defaults) if is_list else None

    def entries(self, lines: Lines) -> Iterator[FileEntry]:
        """An item's default id is its place in the array, since all may share a line."""
        limits = self._defaults.limits
        for place, (line, text) in enumerate(_items(lines, limits.message_bytes), 1):
            try:
                if text is None:
                    raise bad_message("the file ends before the JSON array does")
                if len(text) > limits.message_bytes:
                    raise self._too_long()
                yield self._defaults.of_value(line, load_json(text, limits), place)
            except RequestError as error:
                yield refused(line, error, place)


def _items(lines: Lines, longest: int) -> Iterator[tuple[int, str | None]]:
    """Each item's first line and its text, cut soon after `longest`. None if the end is missing."""
    depth, item, first_line, number = 0, "", 0, 0
    for number, token in _tokens(lines, longest):
        if token == "[" and depth == 0:
            depth = 1
        elif token in ",]" and depth <= 1:
            if item:
                yield first_line, item
            depth, item = (depth if token == "," else 0), ""
        elif item or token.strip():
            depth += (token in "[{") - (token in "]}" and depth > 1)
            first_line = first_line if item else number
            item += token if len(item) <= longest else ""
    if item:
        yield first_line, item
    if depth == 1:
        yield number, None


def _tokens(lines: Lines, longest: int) -> Iterator[tuple[int, str]]:
    unfinished, starts_line = "", True
    for line in lines:
        if starts_line and is_comment(line.text):
            lines.skip_rest(line)
            continue
        text, unfinished, starts_line = unfinished + line.text, "", line.whole
        for match in _TOKEN.finditer(text):
            token = match[0]
            if line.whole or not token.startswith('"') or match["closed"]:
                yield line.number, token
            elif len(token) <= longest:
                unfinished = token
            else:
                # Already too long: keep only that a string is open, and a pending escape.
                yield line.number, token
                unfinished = '"' + "\\" * ((len(token) - len(token.rstrip("\\"))) % 2)
