"""BitBully, with its own book, as an independent source of exact scores."""

import random

import pytest
from bitbully import BitBully, Board

from benchmarks.scoring.pons_sets import from_pons

BOOK_PLIES, BOOK_LINE_PLIES = 8, 10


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


def assert_answered_from_the_book(embedded, their_scores, moves):
    reply = embedded.analyze(game="connect4", moves=moves, solve=True)
    theirs = their_scores(moves)
    assert (reply.nodes, reply.exact) == (0, True), moves
    assert reply.score == theirs[reply.move] == max(theirs.values()), moves
    return reply


def test_the_shipped_book_has_every_opening(embedded, their_scores):
    rng = random.Random(5)
    for plies in [0, 1, 2, 3, 3, *[BOOK_PLIES] * 20]:
        assert_answered_from_the_book(
            embedded, their_scores, "".join(rng.choices("1234567", k=plies))
        )


@pytest.mark.parametrize("side", [0, 1])
def test_the_shipped_book_follows_best_play_against_any(embedded, their_scores, side):
    rng = random.Random(side)
    for _ in range(6):
        moves = rng.choice("1234567") * side
        while len(moves) <= BOOK_LINE_PLIES:
            reply = assert_answered_from_the_book(embedded, their_scores, moves)
            moves += reply.move
            answers = embedded.analyze(game="connect4", moves=moves, depth=1, all_scores=True)
            harmless = [each.move for each in answers.scores if each.outcome is None]
            if not harmless:
                break
            moves += rng.choice(harmless)
