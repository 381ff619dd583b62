"""Othello as a plain `Game`: a slow game for tests, and the baseline of the compiled example."""

import re
from typing import NamedTuple

import plystorm

CELLS = {f"{'abcdefgh'[at % 8]}{at // 8 + 1}": 1 << at for at in range(64)}
FULL = (1 << 64) - 1
CORNERS = CELLS["a1"] | CELLS["h1"] | CELLS["a8"] | CELLS["h8"]
NOT_A, NOT_H = 0xFEFEFEFEFEFEFEFE, 0x7F7F7F7F7F7F7F7F
# Each direction's shift, and the cells that it can reach without wrapping round an edge.
DIRECTIONS = [
    *((step, NOT_A) for step in (1, 9, -7)),
    *((step, NOT_H) for step in (-1, -9, 7)),
    *((step, FULL) for step in (8, -8)),
]


class Discs(NamedTuple):
    mine: int
    theirs: int
    side: str


def shifted(cells: int, step: int, reachable: int) -> int:
    return (cells << step if step > 0 else cells >> -step) & reachable


def playable(mine: int, theirs: int) -> int:
    cells = 0
    for direction in DIRECTIONS:
        run = shifted(mine, *direction) & theirs
        while run:
            beyond = shifted(run, *direction)
            cells |= beyond
            run = beyond & theirs
    return cells & ~(mine | theirs)


class Othello(plystorm.Game[Discs]):
    name = "plain-othello"

    def start(self) -> Discs:
        return Discs(CELLS["e4"] | CELLS["d5"], CELLS["d4"] | CELLS["e5"], "X")

    def moves(self, state: Discs) -> list[str]:
        cells = playable(state.mine, state.theirs)
        return [move for move, cell in CELLS.items() if cell & cells] or ["pass"]

    def play(self, state: Discs, move: str) -> Discs:
        placed, flipped = CELLS.get(move, 0), 0
        for direction in DIRECTIONS:
            run, cell = 0, shifted(placed, *direction)
            while cell & state.theirs:
                run, cell = run | cell, shifted(cell, *direction)
            if cell & state.mine:
                flipped |= run
        side = "O" if state.side == "X" else "X"
        return Discs(state.theirs ^ flipped, state.mine | flipped | placed, side)

    def result(self, state: Discs) -> int | None:
        if playable(state.mine, state.theirs) or playable(state.theirs, state.mine):
            return None
        lead = state.mine.bit_count() - state.theirs.bit_count()
        return (lead > 0) - (lead < 0)

    def evaluate(self, state: Discs) -> int:
        """Mobility and corners. Discs count for little before the end."""

        def worth(mine: int, theirs: int) -> int:
            return playable(mine, theirs).bit_count() + 10 * (mine & CORNERS).bit_count()

        return worth(state.mine, state.theirs) - worth(state.theirs, state.mine)

    def parse(self, text: str) -> Discs:
        if not re.fullmatch(r"([XO.]{8}/){7}[XO.]{8} [XO]", text):
            raise ValueError("a board is 8 rows of X, O and . joined by /, a space, and X or O")
        marks, side = text[:-2].replace("/", ""), text[-1]
        mine = sum(1 << at for at, mark in enumerate(marks) if mark == side)
        theirs = sum(1 << at for at, mark in enumerate(marks) if mark not in (side, "."))
        return Discs(mine, theirs, side)

    def format(self, state: Discs) -> str:
        other = "O" if state.side == "X" else "X"
        marks = "".join(
            state.side if cell & state.mine else other if cell & state.theirs else "."
            for cell in CELLS.values()
        )
        return "/".join(marks[at : at + 8] for at in range(0, 64, 8)) + " " + state.side
