"""A file with one request a line: a JSON object, a board, or moves."""

import re
from collections.abc import Iterator
from typing import Any

from plystorm.errors import RequestError
from plystorm.formats.reading.lines import Line, Lines, is_comment
from plystorm.formats.reading.reader import Defaults, FileEntry, Reader, refused
from plystorm.games.rules import Rules
from plystorm.games.wording import quoted
from plystorm.protocol.wire import load_json

_TRAILING_COMMENT = re.compile(r"\s(#|//\s).*")
_MOVES_AND_SCORE = re.compile(r"([0-9]+)(?:\s*[,;]\s*|\s+)([-+]?[0-9]{1,2})")
_LAST_ROW = re.compile(r".*\]\].*")
_FIRST_ROW = re.compile(r"\s*(?:\w+\()?\[\[([^\[\]]*)\],?\s*")


def opens_grid(text: str, game: Rules[Any]) -> bool:
    """Whether it is the first row of a board that is printed over several lines, as by NumPy."""
    match = _FIRST_ROW.fullmatch(text)
    return match is not None and len(re.findall(r"[^\s,]+", match[1])) < game.cell_count


class PlainReader(Reader):
    form = "a position or a JSON object a line"

    def __init__(self, defaults: Defaults) -> None:
        super().__init__(defaults)
        self._game = defaults.game
        self._has_scores: bool | None = None
        """Whether the latest line of spaced digits ended in a score."""

    def entries(self, lines: Lines) -> Iterator[FileEntry]:
        for line in lines:
            lines.skip_rest(line)
            if not line.text.strip() or is_comment(line.text):
                continue
            if line.text.strip() == "{":
                closing = line.text.replace("{", "}").rstrip()
                line = self._down_to(re.compile(rf"{re.escape(closing)}[, \t]*"), line, lines)
            elif opens_grid(line.text, self._game):
                line = self._down_to(_LAST_ROW, line, lines)
            yield self.entry(line) if line.whole else refused(line.number, self._too_long())

    def entry(self, line: Line) -> FileEntry:
        defaults, text = self._defaults, line.text.strip()
        try:
            if text.startswith(("{", '"')):
                value = load_json(text.removesuffix(","), defaults.limits)
                return defaults.of_value(line.number, value)
            return defaults.entry(line.number, self._fields(line.text))
        except RequestError as error:
            return refused(line.number, error)

    def _fields(self, text: str) -> dict[str, Any]:
        text = _TRAILING_COMMENT.sub("", text)
        if self._game.notation.numbered_moves and re.fullmatch(r"[-+0-9\s,;]+", text):
            return self._digits(text.strip())
        return {"board": self._game.notation.trim(text)}

    def _digits(self, text: str) -> dict[str, Any]:
        """Solvers' test sets have lines of `moves score`, and people put spaces between moves."""
        notation = self._game.notation
        words = re.findall(r"[^\s,;]+", text)
        match = _MOVES_AND_SCORE.fullmatch(text)
        is_board = match and len(match[1]) == self._game.cell_count and not match[1].strip("012")
        if match and not is_board and abs(int(match[2])) <= self._game.cell_count // 2:
            one_move = len(match[1]) == 1 or match[1] in notation.numbered_moves
            either = one_move and match[2] in notation.numbered_moves
            if either and self._has_scores is None:
                raise _ambiguous(text)
            if self._has_scores or not either:
                self._has_scores = True
                return {"moves": match[1], "meta": {"score": int(match[2])}}
        if len(words) > 1 and notation.is_move_list(text):
            # Moves come singly or in even groups. Anything else has other columns.
            sizes = [1 if word in notation.numbered_moves else len(word) for word in words]
            if len(set(sizes[:-1])) > 1 or sizes[-1] > sizes[0] or sizes[0] > 2:
                raise _ambiguous(text)
            self._has_scores = False
        return {"moves": text} if notation.is_move_list(text) else {"board": text}

    def _down_to(self, closing: re.Pattern[str], first: Line, lines: Lines) -> Line:
        """The lines down to the closing one, as one. Without that one, the first alone."""
        held, size = [], 0
        for line in lines:
            held.append(line)
            size += len(line.text) + 1
            if closing.fullmatch(line.text):
                return first._replace(text="\n".join(each.text for each in [first, *held]))
            if size > self._defaults.limits.message_bytes or line.text.startswith(("{", "[[")):
                break
        lines.take_back(held)
        return first


class MovesReader(PlainReader):
    form = "a game's moves a line"

    def _fields(self, text: str) -> dict[str, Any]:
        return {"moves": _TRAILING_COMMENT.sub("", text)}


def _ambiguous(text: str) -> RequestError:
    return RequestError(
        "bad_move",
        "moves",
        f"{quoted(text)} is ambiguous: it could be moves alone, or moves and then other values; "
        "give --input-format moves, or add a header such as moves,score",
    )
