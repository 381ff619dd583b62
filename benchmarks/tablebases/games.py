"""Two games as a user would write them: Connect Four on two bitboards, and de Bono's L game."""

from itertools import product

import plystorm
from plystorm.bits import lowest_bit

MINE, THEIRS, WIDTH, HEIGHT = range(4)


def has_four(stones, stride):
    found = 0
    for step in (1, stride - 1, stride, stride + 1):
        pairs = stones & stones >> step
        found |= pairs & pairs >> 2 * step
    return found != 0


class ArrayFour(plystorm.ArrayGame):
    name = "array-four"
    symmetries = 2

    def __init__(self, size="5x5"):
        self.size = [int(each) for each in size.split("x")]

    def start(self):
        return [0, 0, *self.size]

    def parse(self, text):
        return [*map(int, text.split()), *self.size]

    def format(self, state):
        return f"{state[MINE]} {state[THEIRS]}"

    @staticmethod
    def moves(state, out):
        stride, count = state[HEIGHT] + 1, 0
        for column in range(state[WIDTH]):
            out[count] = column
            count += ~(state[MINE] | state[THEIRS]) >> (column + 1) * stride - 2 & 1
        return 0 if has_four(state[THEIRS], stride) else count

    @staticmethod
    def play(state, move):
        taken = state[MINE] | state[THEIRS]
        stone = taken + (1 << move * (state[HEIGHT] + 1)) & ~taken
        state[MINE], state[THEIRS] = state[THEIRS], state[MINE] | stone
        return False

    @staticmethod
    def result(state):
        return -1 if has_four(state[THEIRS], state[HEIGHT] + 1) else 0

    @staticmethod
    def symmetric(state, number):
        stride = state[HEIGHT] + 1
        for side in (MINE, THEIRS):
            stones, state[side] = state[side], 0
            for column in range(state[WIDTH]):
                state[side] = state[side] << stride | stones >> column * stride & (1 << stride) - 1


def turned(cell, number):
    row, column = divmod(cell, 4)
    row, column = 3 - row if number & 2 else row, 3 - column if number & 1 else column
    return 4 * column + row if number & 4 else 4 * row + column


IMAGES = [[turned(cell, number) for cell in range(16)] for number in range(8)]
PLACES = [
    sum(1 << image[4 * row + column + cell] for cell in (0, 4, 8, 9))
    for image, row, column in product(IMAGES, range(2), range(3))
]
NEUTRAL = 2


class LGame(plystorm.ArrayGame):
    """A move is a new place for one's L, and then the cells of the two neutral pieces."""

    name = "l-game"
    symmetries = 8

    def start(self):
        return self.parse("nxx./.ox./.ox./.oon")

    def parse(self, text):
        cells = text.replace("/", "")
        return [sum(1 << at for at in range(16) if cells[at] == mark) for mark in "xon"]

    def format(self, state):
        marks = (
            next((m for m, s in zip("xon", state, strict=True) if s >> at & 1), ".")
            for at in range(16)
        )
        return "{}{}{}{}/{}{}{}{}/{}{}{}{}/{}{}{}{}".format(*marks)

    @staticmethod
    def moves(state, out):
        count, neutral = 0, state[NEUTRAL]
        for place in PLACES:
            if place != state[MINE] and not place & (state[THEIRS] | neutral):
                out[count], count = place << 16 | neutral, count + 1
                empty = 0xFFFF & ~(place | state[THEIRS] | neutral)
                while empty:
                    for kept in (neutral & -neutral, neutral & neutral - 1):
                        out[count], count = place << 16 | kept | empty & -empty, count + 1
                    empty &= empty - 1
        return count

    @staticmethod
    def play(state, move):
        state[MINE], state[THEIRS], state[NEUTRAL] = state[THEIRS], move >> 16, move & 0xFFFF
        return False

    @staticmethod
    def result(state):
        return -1

    @staticmethod
    def symmetric(state, number):
        for at in range(3):
            cells, state[at] = state[at], 0
            while cells:
                state[at] |= 1 << IMAGES[number][lowest_bit(cells)]
                cells &= cells - 1
