"""`plystorm play`: a game at the terminal, against the engine or between two people."""

import io
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from plystorm.cli import terminal
from plystorm.cli.options import Board, EngineOptions, RequestOptions, with_option_groups
from plystorm.cli.play_view import draw, legal_moves
from plystorm.cli.scoresheet import Scoresheet
from plystorm.cli.terminal import show
from plystorm.display import phrases
from plystorm.display.phrases import printable
from plystorm.engine.base import BaseEngine
from plystorm.errors import RequestError
from plystorm.protocol.parse import POSITION_FIELDS, parse_request
from plystorm.protocol.position import read_markers, read_side
from plystorm.protocol.reply import Reply
from plystorm.protocol.request import BEST_LEVEL
from plystorm.settings import Settings

_COMMANDS = ("hint", "undo", "moves", "new", "help", "quit")
_ALIASES = {"h": "hint", "u": "undo", "q": "quit", "exit": "quit", "?": "help"}
_HELP = """\
hint   (h)  the engine's best move
undo   (u)  take back your last move
moves       list the legal moves
new         start again
quit   (q)  leave, as Ctrl-C and Ctrl-D do"""


@with_option_groups
def play(
    position: Board = None,
    *,
    side: Annotated[
        str | None, typer.Option(help="X or O: the side that you play. Default: the side to move.")
    ] = None,
    hotseat: Annotated[
        bool, typer.Option("--hotseat", help="Two people take turns; the engine only hints.")
    ] = False,
    request: RequestOptions,
    engine: EngineOptions,
) -> None:
    """Play against the engine or a friend. --markers also sets the symbols that are drawn."""
    fields, limits = request.read(position), Settings.load().limits
    level = parse_request(fields, limits).level
    sheet = Scoresheet(fields, limits)
    markers = read_markers(request.given().get("markers"))
    if hotseat and side:
        raise typer.BadParameter("--side cannot go with --hotseat, where people play both sides")
    try:
        people = "XO" if hotseat else read_side(side, markers) or sheet.position.to_move
    except RequestError:
        raise typer.BadParameter("--side takes X, O or one of the --markers") from None
    names = dict(zip("XO", map(printable, markers or "XO"), strict=False))
    search = {name: value for name, value in fields.items() if name not in POSITION_FIELDS}

    who = "two players" if hotseat else f"you are {names[people]}, against level {level}"
    with engine.open() as opened:
        try:
            with suppress(EOFError, KeyboardInterrupt):
                show(f"{printable(sheet.game.name)}: {who}. Type a move, hint, undo, help or quit.")
                _GameLoop(sheet, people, names, opened, search, engine.timeout, _Keyboard()).run()
        finally:
            # Even after a failure, these are enough to go on from here with --moves.
            if sheet.moves:
                show(f"Moves: {printable(' '.join(sheet.moves))}")


@dataclass
class _GameLoop:
    sheet: Scoresheet
    people: str
    """The sides that the engine does not play."""
    names: dict[str, str]
    engine: BaseEngine
    search: dict[str, Any]
    timeout: float | None
    keyboard: "_Keyboard"
    used_ms: float = 0.0
    """Of the engine's clock, if it has one. People have none."""

    def run(self) -> None:
        """Returns after a piped game. A person leaves by EOFError or KeyboardInterrupt."""
        sheet = self.sheet
        while True:
            show(f"\n{draw(sheet, self.names)}\n")
            name = self.names[sheet.position.to_move]
            if (after := sheet.status).over:
                show(typer.style(phrases.ending(after, self.names), bold=True))
                if not self.keyboard.is_terminal:
                    return
                self._take_turn("undo, new or quit")
            elif sheet.position.to_move in self.people:
                self._take_turn(f"{name} to move")
            else:
                move = self._engine_move()
                show(f"{name} plays {printable(move)}.")
                sheet.play(move)

    def _take_turn(self, prompt: str) -> None:
        """Reads lines until one changes the position."""
        sheet = self.sheet
        while True:
            text = self.keyboard.read(f"{prompt}> ")
            try:
                # A game's own move comes first, should it be spelt like a command.
                sheet.play(text)
                return
            except RequestError as error:
                if error.code == "internal":
                    raise
                word = text.lower().removeprefix("/")
                command = _ALIASES.get(word, word)
                if command in _COMMANDS:
                    if self._run_command(command):
                        return
                elif text:
                    show(f"Not played: {printable(error.message)}.")

    def _run_command(self, command: str) -> bool:
        """Returns whether the position has changed."""
        sheet = self.sheet
        match command:
            case "quit":
                raise EOFError
            case "new":
                sheet.rewind(0)
                self.used_ms = 0.0
                return True
            case "undo":
                if sheet.take_back(self.people):
                    return True
                show("There is no move of yours to take back.")
            case "help":
                show(_HELP)
            case _ if sheet.status.over:
                show("The game is over.")
            case "moves":
                show(legal_moves(sheet))
            case _:
                reply = self._ask_engine(level=BEST_LEVEL)
                reply["to_move"] = self.names[reply.to_move]
                show(f"Hint: {printable(phrases.verdict(reply))}")
        return False

    def _engine_move(self) -> str:
        began, clock_ms = time.monotonic(), self.search.get("clock_ms")
        reply = self._ask_engine(clock_ms=clock_ms and max(0, int(clock_ms) - self.used_ms))
        self.used_ms += 1000 * (time.monotonic() - began) - int(self.search.get("increment_ms", 0))
        return reply.move or ""

    def _ask_engine(self, **changes: Any) -> Reply:
        with terminal.LiveLine() as line:
            line.draw("Thinking...")
            request = self.search | self.sheet.fields | changes
            return self.engine.analyze(request, timeout=self.timeout)


class _Keyboard:
    """Standard input. Piped lines are echoed, so that the output reads as it does when typed."""

    def __init__(self) -> None:
        self._lines = sys.stdin or io.StringIO()
        self.is_terminal = self._lines.isatty()
        if isinstance(self._lines, io.TextIOWrapper):
            self._lines.reconfigure(errors="replace")

    def read(self, prompt: str) -> str:
        """Raises EOFError at the end of input."""
        line = ""
        try:
            print(prompt, end="", file=terminal.results(), flush=True)
            line = self._lines.readline()
        finally:
            text = line.removeprefix("\ufeff").strip()
            if not (self.is_terminal and line.endswith("\n")):
                show("" if self.is_terminal else printable(text))
        if not line:
            raise EOFError
        return text
