"""What a long solve shows while it runs."""

from bisect import bisect_left
from collections import deque

from plystorm.cli.terminal import LiveLine
from plystorm.display.phrases import extent, printable
from plystorm.engine.long_solve import Standing
from plystorm.proofs.file import Header
from plystorm.scoring.value import Value

LOG_SECONDS = 2.0, 60.0
"""Off a terminal, each wait for the next line is half the time so far, within these limits."""
RATE_LOOKS = 40
"""Nodes are reported in bursts, so their rate is taken over so many looks."""


class StatusLine(LiveLine):
    _log_at = LOG_SECONDS[0]

    def show(self, text: str) -> None:
        seconds = self.seconds
        text = f"{_rough(seconds)}  {text}"
        self.draw(text)
        if seconds >= self._log_at:
            self._log_at = seconds + min(max(seconds / 2, LOG_SECONDS[0]), LOG_SECONDS[1])
            self.log(text)

    def show_searched(self, done: int, bounds: int) -> None:
        self.show(f"{done:,} of the file's {bounds:,} bounds searched again")


class SolveView:
    def __init__(self, line: StatusLine) -> None:
        self.seconds = 0.0
        self._line = line
        self._recent: deque[Standing] = deque(maxlen=RATE_LOOKS)
        self._shares: list[tuple[float, float]] = []
        """Each time at which the share done changed, with the new share."""

    def show(self, now: Standing) -> None:
        self.seconds = now.seconds
        self._recent.append(now)
        if not self._shares or self._shares[-1][1] != now.share:
            self._shares.append((now.seconds, now.share))
        first = self._recent[0]
        rate = max(now.nodes - first.nodes, 0) / max(now.seconds - first.seconds, 1e-3)
        work = f"{rate / 1e6:.3g}M nodes/s, {now.busy_slots} at work"
        work = "Redis does not answer" if now.busy_slots is None else work
        self._line.show(f"{_proved(now.value)}  {work}  {self._estimate(now)}")

    def _estimate(self, now: Standing) -> str:
        """At the pace of the last two thirds of the run."""
        at = max(bisect_left(self._shares, (now.seconds / 3,)) - 1, 0)
        then, share = self._shares[at]
        done = f"about {now.share:.0%} done"
        if now.share <= share:
            return done
        pace = (now.share - share) / (now.seconds - then)
        return f"{done}, {_rough((1 - now.share) / pace)} left"


def claim_in_words(header: Header) -> str:
    value = Value(header.lower, header.upper)
    result = {"win": "wins", "loss": "loses"}.get(value.outcome or "")
    how = result + extent(value) if result else "draws"
    return printable(f"in {header.game}, {header.to_move} to move {how}")


def _proved(value: Value) -> str:
    if value.outcome in ("win", "loss"):
        return f"a {value.outcome}{extent(value).removesuffix(' plies')}"
    if value.lower == 0 or value.upper == 0:
        return "a draw" if value.exact else "no loss" if value.lower == 0 else "no win"
    return "open"


def _rough(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"
