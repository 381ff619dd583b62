"""BitBully, with its own book, as an independent source of exact scores."""

import random

import pytest
from bitbully import BitBully, Board

from benchmarks.pons_sets import from_pons


@pytest.fixture(scope="module")
def their_scores():
    solver = BitBully()

    def scores(moves):
        board = Board([int(move) - 1 for move in moves])
        found = solver.score_all_moves(board)
        return {str(column + 1): from_pons(score, len(moves)) for column, score in found.items()}

    return scores


def test_all_scores_on_random_positions(embedded, their_scores):
    rng, checked = random.Random(11), 0
    while checked < 25:
        moves = "".join(rng.sample("1234567" * 6, rng.randint(16, 30)))
        reply = next(embedded.analyze_many([{"game": "connect4", "moves": moves, "depth": 1}]))
        if reply.move is not None:
            reply = embedded.analyze(game="connect4", moves=moves, solve=True, all_scores=True)
            assert {each.move: each.score for each in reply.scores} == their_scores(moves)
            checked += 1
