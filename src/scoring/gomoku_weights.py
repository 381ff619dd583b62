"""The numbers behind gomoku's heuristic and selective search, as the tuner wrote them."""

import json
from pathlib import Path
from typing import NamedTuple

from plystorm.errors import SetupError

FILE = Path(__file__).with_name("gomoku_weights.json")
VERSION = 2

Matrix = list[list[int]]


class Weights(NamedTuple):
    """The network of gomoku/network.pxi, in whole numbers. A rank is in 64ths of a logarithm."""

    pairs: list[Matrix]
    """What two shapes that meet on a cell add to its features, by the greater and the lesser."""
    hidden: Matrix
    hidden_bias: list[int]
    output: Matrix
    """A row for each feature's rank, and a last one for the score."""
    output_bias: list[int]
    nearness: list[Matrix]
    """The rank of a move by its two distances from the last move, and from the one before."""
    limits: dict[str, int]
    """How selective to be: the fields of `Selectivity` in gomoku/gomoku_types.pxd."""

    @classmethod
    def load(cls, path: Path = FILE) -> "Weights":
        fields = json.loads(path.read_text("utf-8"))
        if fields.pop("version", None) != VERSION:
            raise SetupError(f"{path} does not hold gomoku weights of version {VERSION}")
        return cls(**fields)

    def save(self, path: Path) -> None:
        fields = {"version": VERSION, **self._asdict()}
        rows = [f'"{name}": {json.dumps(value)}' for name, value in fields.items()]
        path.write_text("{\n" + ",\n".join(rows).replace("], ", "],\n  ") + "\n}\n", "utf-8")
