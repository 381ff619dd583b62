"""Every win or loss that a timed request claims, checked by the rules alone."""

import random
from functools import cache

import pytest

from plystorm.games.catalog import game_named
from plystorm.games.rules import other
from plystorm.scoring.score import HEURISTIC_LIMIT, is_decisive
from tests.scoring.gomoku import plain
from tests.scoring.gomoku.test_search import deepen, selective_search


class Referee:
    """Tries every defence. The search may suggest the attacker's moves, but is not believed."""

    def __init__(self, game):
        self.game, self.search = game, selective_search(game)
        self.cell_of = dict(zip(game.move_names, game.cells, strict=True))
        self.loses = cache(self._loses)

    def fives(self, stones, others, side):
        """The cells that would win."""
        lacking = {line & ~stones for line in self.game.lines if not line & others}
        single = (cells for cells in lacking if cells.bit_count() == 1)
        return {cell for cell in single if self.game.has_won(stones | cell, side)}

    def wins(self, position):
        if self.fives(*position):
            return True
        if self.game.result(position) is not None:
            return False
        if deepen(self.search, position, 14) <= HEURISTIC_LIMIT:
            return False
        move = self.search.line()[0]
        return move in self.game.moves(position) and self.loses(self.game.play(position, move))

    def _loses(self, position):
        if (result := self.game.result(position)) is not None:
            return result == -1
        if self.fives(*position):
            return False
        threats = self.fives(position.theirs, position.mine, other(position.to_move))
        moves = self.game.moves(position)
        blocks = [move for move in moves if self.cell_of[move] in threats]
        return all(self.wins(self.game.play(position, move)) for move in blocks or moves)


@pytest.mark.parametrize(
    ("name", "stones", "count"),
    [
        ("gomoku:7", 16, 300),
        ("gomoku:8", 18, 50),
        ("gomoku-exact:8", 26, 150),
        ("renju", 20, 150),
    ],
)
def test_a_claimed_outcome_holds_against_every_defence(embedded, name, stones, count):
    game, rng = game_named(name), random.Random(stones)
    referee, scout, claims = Referee(game), selective_search(game), []
    for _ in range(count):
        position = plain.walled(game, rng, stones, 8 if game.width == 8 else 7)
        # A request ends at its first proof, so with these the clock plays no part.
        if not is_decisive(deepen(scout, position, 6)):
            continue
        reply = embedded.analyze(game=game.name, board=position, time_ms=30_000)
        assert reply.outcome in ("win", "loss")
        assert reply.move in game.moves(position)
        loser = game.play(position, reply.move) if reply.outcome == "win" else position
        assert referee.loses(loser), game.format(position)
        claims.append((reply.outcome, reply.plies))
    assert {outcome for outcome, plies in claims if plies > 7} == {"win", "loss"}


def test_the_referee_refuses_a_threat_that_can_be_met():
    game = game_named("gomoku:7")
    referee = Referee(game)
    assert not referee.loses(plain.after(game, "a1 d4 b1 c3 c1"))
    assert referee.loses(plain.after(game, "c4 a1 d4 g1 e4 a7 b4"))
