"""A tablebase and its build, in the terminal."""

from collections.abc import Callable, Mapping
from typing import Any

from plystorm.cli import terminal
from plystorm.display.phrases import printable
from plystorm.tablebases.progress import Progress, size_of

LOG_SECONDS = 5.0
"""Between two lines, where there is no terminal."""

Info = Mapping[str, Any]


class BuildView:
    def __init__(self, line: terminal.LiveLine) -> None:
        self._line, self._log_at, self._warned_bytes = line, LOG_SECONDS, 0

    def show(self, progress: Progress) -> None:
        line = self._line
        if progress.lacks_room and progress.expected_bytes > 10 * self._warned_bytes:
            self._warned_bytes = progress.expected_bytes
            line.draw("")
            terminal.complain(
                f"the disk will probably not do. A rough estimate is "
                f"{progress.expected_positions:.0e} positions, whose build needs "
                f"{size_of(progress.expected_bytes)}, and {size_of(progress.free_bytes)} are free. "
                "It goes on until the disk is nearly full, or until you press Ctrl-C."
            )
        line.draw(str(progress))
        if line.seconds >= self._log_at:
            self._log_at = line.seconds + LOG_SECONDS
            line.log(str(progress))


def show_count(line: terminal.LiveLine, verb: str) -> Callable[[int, int], None]:
    def show(done: int, total: int) -> None:
        line.draw(text := f"{done:,} of {total:,} stored positions {verb}")
        if line.seconds >= LOG_SECONDS:
            line.log_step(text, done, total)

    return show


def summary(info: Info) -> list[str]:
    names, folded = ("positions", "wins", "losses", "draws"), info["up_to_symmetry"]
    rows = [(name.capitalize(), info[name], folded[name]) for name in names]
    return [
        f"{printable(info['game'])}, from {printable(info['board'])}",
        f"For the side to move, it is {_value(info)}.",
        "",
        *_table(info, rows),
        "",
        f"It takes {size_of(info['bytes'])} in {info['folder']}",
    ]


def details(info: Info) -> list[str]:
    rows = [(_value(each), each["positions"], each["up_to_symmetry"]) for each in info["by_score"]]
    wins = info["longest_wins"]
    heading = "The largest wins:" if wins and wins[0]["plies"] is None else "The longest wins:"
    examples = [f"  {printable(e['board'])}   {e['to_move']} has {_value(e)}" for e in wins]
    by_value = ["", "By value, for the side to move:", *_table(info, rows)]
    return [*summary(info), *by_value, *(["", heading, *examples] if wins else [])]


def _value(of: Info) -> str:
    if not of["score"]:
        return "a draw"
    if of["plies"] is None:
        return f"a {of['outcome']} by {abs(of['score']):,}"
    return f"a {of['outcome']} in {of['plies']:,} {'ply' if of['plies'] == 1 else 'plies'}"


def _table(info: Info, rows: list[tuple[str, int, int]]) -> list[str]:
    if info["positions"] == info["up_to_symmetry"]["positions"]:
        return [f"{name:20}{count:16,}" for name, count, _ in rows]
    heading = f"{'':20}{'Each image':>16}{'Up to symmetry':>16}"
    return [heading, *(f"{name:20}{count:16,}{folded:16,}" for name, count, folded in rows)]
