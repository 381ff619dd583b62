"""How far learning has come."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Progress:
    seconds: float = 0.0
    """Of training, in all runs."""
    run_seconds: float = 0.0
    """Of the run under way. A finished run sets it to 0."""
    games: int = 0
    positions: int = 0
    curve: list[tuple[float, int]] = field(default_factory=list)
    """Seconds, and an estimate of the Elo that the network had gained by then."""
    rated: str = ""
    """The checksum of the network at the curve's last point."""

    def __str__(self) -> str:
        gain = f", about {self.curve[-1][1]:+} Elo" if self.curve else ""
        return f"{self.games:,} games and {self.positions:,} positions{gain}"


OnProgress = Callable[[Progress, float], object]
"""Takes the figures so far, and the share of this run's training that is done."""
