"""What the opening book knows about a request."""

from plystorm.games.rules import Position
from plystorm.protocol.request import Request
from plystorm.scoring.book import Book, book_for
from plystorm.scoring.score import SOLVE, to_root
from plystorm.tree.node import UNKNOWN, Bounds, NodeResult


def book_of(request: Request) -> Book | None:
    is_wanted = request.book and request.depth is None and request.keep_plies == 1
    book = book_for(request.game) if is_wanted else None
    return book if book is not None and book.reaches(request.position) else None


def book_results(request: Request, book: Book) -> list[NodeResult]:
    """The values of the root and of its children, as far as the book has them."""
    game, position = request.game, request.position
    root = book_bounds(book, position, 0)
    if root is UNKNOWN and not request.all_scores:
        # Listed children are searched in the game's order, not in the search's better one.
        return []
    children = [
        (move, book_bounds(book, game.play(position, move), 1)) for move in game.moves(position)
    ]
    return [(SOLVE, (), root, children)]


def book_bounds(book: Book, position: Position, ply: int) -> Bounds:
    entry = book.look_up(position)
    if entry is None:
        return UNKNOWN
    score = to_root(entry.score, ply)
    return score, score, book.line(position)
