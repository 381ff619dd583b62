"""Finds the moves that are mirror images of each other, and so have one value."""

from collections.abc import Iterator, Sequence

from plystorm.games.connect4 import ConnectFour
from plystorm.games.grid import GridGame, Position

Rows = list[tuple[str, ...]]


def twins(game: GridGame, position: Position) -> Iterator[tuple[str, str]]:
    """Each of the game's moves with its image, under every symmetry that the position has."""
    names, width = game.move_names, game.width
    marks = [tuple(row) for row in game.format(position).split("/")]
    moves = [tuple(names[at : at + width]) for at in range(0, len(names), width)]
    for marks_image, moves_image in zip(_images(game, marks), _images(game, moves), strict=True):
        if marks_image == marks:
            yield from zip(names, (move for row in moves_image for move in row), strict=True)


def _images(game: GridGame, rows: Rows) -> Sequence[Rows]:
    mirrored = [row[::-1] for row in rows]
    if isinstance(game, ConnectFour):
        return [mirrored]
    images = [mirrored, rows[::-1], mirrored[::-1]]
    if game.width == game.height:
        images += [list(zip(*each, strict=True)) for each in (rows, *images)]
    return images
