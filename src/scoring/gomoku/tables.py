"""Everything about one board size and one set of weights that the search only reads."""

from itertools import combinations_with_replacement, product
from random import Random

import cython
from cython.cimports.goban import CELLS, CENSUS_BITS, ROW, SHAPES, THREATS, Blend, Tables
from cython.cimports.machine import Word

from plystorm.scoring.gomoku.board import line_of, shift_of, step_of
from plystorm.scoring.gomoku.shapes import fill_shapes, threat_of
from plystorm.scoring.gomoku_weights import Weights
from plystorm.scoring.kernel.native import native


@cython.final
@cython.cclass
class Rules:
    tables: Tables
    names: dict[int, str]

    def __init__(self, size: int, move_names: list[str], weights: Weights) -> None:
        tables: cython.pointer[Tables] = cython.address(self.tables)
        cells = [row * ROW + column for row in range(size) for column in range(size)]
        self.names = dict(zip(cells, move_names, strict=True))
        tables.size = size
        tables.limits = weights.limits
        tables.identity = Random(f"{size} {weights}").getrandbits(64)
        keys = Random(0)
        for side, cell in product(range(2), cells):
            tables.zobrist[side][cell] = keys.getrandbits(64)
        fill_shapes(tables)
        self.fill_lines(cells)
        self.fill_blends(weights)
        self.fill_other_weights(weights)

    @cython.cfunc
    def fill_lines(self, cells: list[int]) -> None:
        tables: cython.pointer[Tables] = cython.address(self.tables)
        at: cython.int
        for at in range(2 * CELLS):
            tables.direction[at] = -1
        direction: cython.int
        for direction in range(4):
            for at in range(-4, 5):
                tables.direction[CELLS + at * step_of(direction)] = direction
            for cell in cells:
                if cell + 4 * step_of(direction) in self.names:
                    tables.spans[tables.span_count][0] = line_of(cell, direction)
                    tables.spans[tables.span_count][1] = shift_of(cell, direction) + 8
                    tables.span_count += 1

    @cython.cfunc
    def fill_blends(self, weights: Weights) -> None:
        """A blend's weights are sums over its six pairs of shapes. Blend 0 is all dead."""
        tables: cython.pointer[Tables] = cython.address(self.tables)
        shape = cython.declare(cython.int[4])
        index: cython.int
        high: cython.int
        low: cython.int
        for index, shapes in enumerate(combinations_with_replacement(range(SHAPES), 4)):
            shape = shapes
            blend: cython.pointer[Blend] = tables.blends + index
            blend.threat = threat_of(shape[3], shape[2])
            blend.census = cython.cast(Word, 1) << CENSUS_BITS * blend.threat >> CENSUS_BITS
            for high in range(4):
                for low in range(high):
                    blend.worths += weights.moving[shape[high]][shape[low]]
                    blend.worths += weights.waiting[shape[high]][shape[low]] << 32
                    blend.attack += weights.attack[shape[high]][shape[low]]
                    blend.defence += weights.defence[shape[high]][shape[low]]
            name_every_order(tables, shape, index)

    @cython.cfunc
    def fill_other_weights(self, weights: Weights) -> None:
        tables: cython.pointer[Tables] = cython.address(self.tables)
        tables.tempo = weights.tempo
        for role, threat in product(range(2), range(THREATS)):
            tables.presence[role][threat] = weights.presence[role][threat]
        for ago, right, down in product(range(2), range(-4, 5), range(-4, 5)):
            near, far = sorted([abs(right), abs(down)])
            tables.nearness[ago][CELLS + down * ROW + right] = weights.nearness[ago][far][near]


@native
def name_every_order(
    tables: cython.pointer[Tables], shape: cython.p_int, blend: cython.int
) -> None:
    """An order is four places of two bits each, all different."""
    order: cython.int
    at: cython.int
    for order in range(256):
        used: cython.int = 0
        shapes: cython.int = 0
        for at in range(4):
            used |= 1 << (order >> 2 * at & 3)
            shapes |= shape[order >> 2 * at & 3] << 4 * at
        if used == 15:
            tables.blend_of[shapes] = blend
