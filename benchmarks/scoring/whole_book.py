"""Every position of up to 8 plies: the shipped book's value and move, against BitBully's book.

python -m benchmarks.scoring.whole_book
"""

import bitbully

from benchmarks.engine.bulk import GAME, on_their_scale
from plystorm.scoring.book import SHIPPED, Book

PLIES = 8


def main() -> None:
    book = Book.read(GAME, SHIPPED / GAME.book.file_name)
    peer, level = bitbully.BitBully(opening_book="12-ply-dist"), [(GAME.start(), [])]
    for ply in range(PLIES + 1):
        children = {}
        for position, columns in level:
            score, best = book.look_up(position)
            value = on_their_scale(score, ply)
            assert peer.mtdf(bitbully.Board(columns)) == value, columns
            assert peer.score_move(bitbully.Board(columns), int(best) - 1) == value, columns
            for move in GAME.moves(position):
                if GAME.result(child := GAME.play(position, move)) is None:
                    children[GAME.book.key(child)[0]] = child, [*columns, int(move) - 1]
        print(f"ply {ply}: {len(level):,} positions agree", flush=True)
        level = list(children.values())


if __name__ == "__main__":
    main()
