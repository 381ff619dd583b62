"""What the tree asks of a game's search.

Scores are seen by the side to move in the position that they describe, and wins are counted from
that position. A bound that says nothing is -WIN or WIN.
"""

from struct import Struct
from typing import NamedTuple, Protocol

from plystorm.games.rules import Position
from plystorm.scoring.table import TranspositionTable

LONGEST_LINE = 64
"""In a game that may go on for ever."""
COSTLY_ENTRY = Struct("22sh")
"""What only the search reads, and the logarithm of the nodes that the entry saves."""


class Frame(NamedTuple):
    """One position on a search's stack."""

    moves: list[tuple[str, int, int]]
    """Each move with the lower and upper bound proved for it, in the order of search.

    A move is left out only if a listed one is at least as good whatever the window, such as its
    mirror image. So the position's value is the maximum over this list, which is never empty.
    """

    current: str | None
    """The move under search, which leads to the next frame if there is one."""


class Search(Protocol):
    """One thread's alpha-beta search, which can pause anywhere, show its stack and go on."""

    @property
    def nodes(self) -> int:
        """Positions visited since `start`."""

    def start(self, position: Position, depth: int, alpha: int, beta: int) -> None:
        """Take up an unfinished position, with -WIN <= alpha < beta <= WIN.

        The value sought is plain minimax's to `depth` plies, which is the heuristic at depth 0
        and the game's true value at SOLVE.
        """

    def run(self, seconds: float, nodes: int = 0) -> bool:
        """Search on without the GIL, for that time or, if given, about that many more nodes.

        True once the window is settled: lower >= beta, upper <= alpha, or lower == upper.
        Every call makes progress, and pauses do not change the result.
        """

    def bounds(self) -> tuple[int, int]:
        """The lower and upper bound proved so far."""

    def line(self) -> list[str]:
        """The best play as far as it is known. Its first move secures the lower bound.

        It may be empty only at depth 0, or while the lower bound is not above alpha.
        """

    def stack(self, limit: int) -> list[Frame]:
        """Up to `limit` frames from the top, when paused. Once settled, the top one alone."""

    def let_go(self) -> None:
        """Frees what it need not keep until its next `start`."""

    def take_costly(self) -> bytes:
        """The table entries that solves have proved at some cost since the last call.

        Each is COSTLY_ENTRY. A search may give none.
        """

    def learn(self, entries: bytes) -> None:
        """Puts another search's costly entries, of the same game, into this one's table."""


class SelectiveSearch(Search, Protocol):
    lines: int
    """How many of the best moves the next `start` is to find, each with its score."""
    cooperates: bool
    """Whether to share the work with other threads that search the same position and table."""

    def best_lines(self) -> dict[str, list[str]]:
        """Once it is settled, if it was to find several: the play that begins with each."""


class Scorer(Protocol):
    """What is known about searching one game."""

    splits: bool
    """Whether one search gains from being shared among slots."""

    selective: bool
    """Whether, short of SOLVE, its searches take the depth only as a measure of effort.

    Such a search is a `SelectiveSearch`. It ignores the window, and its score is an estimate
    unless it is decisive. Then it is a proof, though a quicker end may exist. Once it is settled,
    its frames follow its line and list only the moves that it searched.
    """

    def prepare(self) -> None:
        """Does whatever would delay the first search, such as compiling. Raises RequestError."""

    def new_search(self, table: TranspositionTable) -> Search: ...

    def is_cheap(self, position: Position, depth: int) -> bool:
        """Whether every move's exact value surely comes within about a millisecond."""

    def next_target(self, position: Position, lower: int, upper: int) -> int | None:
        """The t for which a solver should next ask "is the value at least t?".

        lower < t <= upper. None if at most one possible value lies within the bounds.
        """
