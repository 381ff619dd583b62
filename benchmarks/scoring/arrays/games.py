"""The example games, and the French Othello Federation's endgame problems."""

from pathlib import Path
from typing import NamedTuple

from plystorm.games.catalog import registry

CHECKOUT = Path(__file__).parents[3]
FILES = [
    *(CHECKOUT / "examples" / f"{name}.py" for name in ("othello", "kalah", "checkers")),
    CHECKOUT / "tests" / "games" / "plain_othello.py",
]


class Problem(NamedTuple):
    board: str
    margins: dict[str, int]
    """Of the best moves, and perhaps others."""

    def check(self, move: str | None, score: int) -> None:
        if not score == self.margins.get(move or "") == max(self.margins.values()):
            raise SystemExit(f"{self.board}: {move} by {score} is wrong")


def register() -> None:
    for path in FILES:
        registry.add_file(path)


def read_problems(folder: Path) -> dict[int, Problem]:
    """By their numbers, from fforum-1-19.obf and fforum-20-39.obf."""
    problems = []
    for name in ("fforum-1-19.obf", "fforum-20-39.obf"):
        for line in (folder / name).read_text().strip().splitlines():
            board, *moves, _ = line.split(";")
            pairs = (each.strip().lower().split(":") for each in moves)
            problems.append(Problem(board, {move: int(margin) for move, margin in pairs}))
    return dict(enumerate(problems, 1))
