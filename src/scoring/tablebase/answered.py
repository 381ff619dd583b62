"""A search that is settled by a look-up."""

from plystorm.scoring.contract import Frame
from plystorm.scoring.tablebase.table import Answer


class Answered:
    nodes = 1

    def __init__(self, answer: Answer) -> None:
        self._answer = answer

    def run(self, seconds: float, nodes: int = 0) -> bool:
        return True

    def bounds(self) -> tuple[int, int]:
        score = max(score for _, score in self._answer.moves)
        return score, score

    def line(self) -> list[str]:
        return self._answer.line

    def stack(self, limit: int) -> list[Frame]:
        return [Frame([(move, score, score) for move, score in self._answer.moves], None)]

    def take_costly(self) -> bytes:
        return b""

    def best_lines(self) -> dict[str, list[str]]:
        return {}
