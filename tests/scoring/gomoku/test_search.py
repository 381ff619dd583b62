"""The compiled search: the exact one against plain minimax, and the selective one's proofs."""

import json
import math
import random

import pytest

from plystorm.games.catalog import game_named
from plystorm.scoring.catalog import new_search, timed_scorer_for
from plystorm.scoring.score import HEURISTIC_LIMIT, SOLVE, WIN, is_decisive, to_root
from plystorm.scoring.table import TranspositionTable
from tests.scoring.gomoku import plain
from tests.scoring.reference import settle

GOMOKU = game_named("gomoku")


def selective_search(game, table=None):
    return timed_scorer_for(game).new_search(table or TranspositionTable(2))


def deepen(search, position, most):
    for depth in range(1, most + 1):
        score, upper = settle(search, position, depth)
        assert score == upper
        if is_decisive(score):
            break
    return score


@pytest.mark.parametrize("size", [5, 9, 15, 20])
def test_the_heuristic_follows_its_definition(size):
    game, rng = game_named(f"gomoku:{size}"), random.Random(size)
    search = new_search(game, TranspositionTable(1))
    for stones in range(0, 24, 2):
        position = plain.crowded(game, rng, stones, min(size, 7))
        assert settle(search, position, 0) == (plain.heuristic(game, position),) * 2


@pytest.mark.parametrize(
    ("name", "stones", "reach", "depth", "count"),
    [
        ("gomoku:20", 24, 7, 1, 8),
        ("gomoku:9", 24, 7, 2, 10),
        ("gomoku:6", 18, 6, 3, 20),
        ("gomoku:6", 24, 6, 4, 30),
        ("gomoku:7", 39, 7, 5, 20),
        ("gomoku:8", 55, 8, 6, 10),
        ("gomoku:7", 41, 7, SOLVE, 30),
        ("gomoku-exact:8", 36, 8, 2, 20),
        ("gomoku-exact:7", 37, 7, 4, 20),
        ("gomoku-exact:8", 56, 8, SOLVE, 30),
        ("renju", 36, 8, 2, 20),
        ("renju", 39, 7, 4, 15),
        ("renju", 42, 7, SOLVE, 30),
    ],
)
def test_the_exact_search_is_plain_minimax(name, stones, reach, depth, count):
    game, rng = game_named(name), random.Random(stones)
    search, fresh = new_search(game, TranspositionTable(1)), new_search(game, TranspositionTable(1))

    def leaf(_, position):
        """From a board set up anew, which the test above has checked."""
        return settle(fresh, position, 0)[0]

    for _ in range(count):
        position = without_fours(game, rng, stones, reach)
        value = plain.minimax(game, position, depth, leaf)
        for alpha, beta in ((value - 9, value - 1), (value, value + 1), (-1, 0), (-WIN, WIN)):
            search.start(position, depth, max(alpha, -WIN), beta)
            while not search.run(0, nodes=rng.randint(1, 200)):
                assert search.bounds()[0] <= value <= search.bounds()[1]
            lower, upper = search.bounds()
            assert lower <= value <= upper
            assert lower == upper or lower >= beta or upper <= alpha
        for move, lower, upper in search.stack(1)[0].moves:
            child = plain.minimax(game, game.play(position, move), depth - 1, leaf)
            assert lower <= to_root(-child, 1) <= upper
        for ply, move in enumerate(search.line(), 1):
            position, value = game.play(position, move), to_root(-value, -1)
            assert plain.minimax(game, position, depth - ply, leaf) == value


def without_fours(game, rng, stones, reach):
    """Mostly: a crowded board would nearly always be won at once."""
    while True:
        position = (plain.walled if game.has_fouls else plain.crowded)(game, rng, stones, reach)
        mine, theirs, side = position
        cells = [cell for cell in game.cells if not cell & (mine | theirs)]
        if rng.random() < 0.05 or not any(game.has_won(mine | cell, side) for cell in cells):
            return position


def test_solving_agrees_with_the_search_for_mnk_games():
    game, twin, rng = game_named("gomoku:7"), game_named("mnk:7,7,5"), random.Random(1)
    search, other = new_search(game, TranspositionTable(4)), new_search(twin, TranspositionTable(4))
    values = set()
    for _ in range(150):
        position = without_fours(game, rng, rng.randint(26, 32), 7)
        values.add(value := settle(search, position))
        assert value == settle(other, position)
    assert {(0, 0), (WIN - 7,) * 2, (4 - WIN,) * 2} <= values


def test_every_selective_proof_holds_on_small_boards():
    game, rng = game_named("gomoku:8"), random.Random(2)
    table = TranspositionTable(4)
    search, solver = selective_search(game, table), new_search(game_named("mnk:8,8,5"), table)
    distances = set()
    for _ in range(400):
        position = without_fours(game, rng, rng.randint(22, 34), 8)
        score = deepen(search, position, 7)
        if WIN - abs(score) > 11:
            continue  # undecided, or too far off for the solver
        if score > 0:
            child = game.play(position, search.line()[0])
            if game.result(child) is None:
                limit = to_root(-score, -1)
                assert settle(solver, child, SOLVE, limit, limit + 1)[1] <= limit
        else:
            assert settle(solver, position, SOLVE, score, score + 1)[1] <= score
        distances.add(WIN - abs(score))
    assert distances == set(range(1, 12))


def test_a_proved_win_holds_against_every_reply(shared_data):
    """Each first reply anywhere on the board, then the longest defence, down to the five."""
    search = selective_search(GOMOKU, TranspositionTable(16))
    for line in (shared_data / "gomoku" / "tactics.jsonl").read_text().splitlines()[:20]:
        position = plain.after(GOMOKU, json.loads(line)["moves"])
        score = deepen(search, position, 30)
        assert score > HEURISTIC_LIMIT
        position = GOMOKU.play(position, search.line()[0])
        for reply in GOMOKU.moves(position):
            assert deepen(search, GOMOKU.play(position, reply), 30) > HEURISTIC_LIMIT
        winner = "O" if position.to_move == "X" else "X"
        while GOMOKU.result(position) is None:
            deepen(search, position, 12)
            position = GOMOKU.play(position, search.line()[0])
        assert GOMOKU.result(position) == -1
        assert position.to_move != winner


def test_several_lines_each_have_a_score_and_a_line():
    search, position = selective_search(GOMOKU), plain.after(GOMOKU, "h8 h7 k5 j6 i7")
    for depth in range(1, 8):
        search.lines = 3
        settle(search, position, depth)
    bounds = {move: (lower, upper) for move, lower, upper in search.stack(1)[0].moves}
    lines = search.best_lines()
    *_, third = scores = [bounds.pop(move) for move in lines]
    assert [lower == upper for lower, upper in scores] == [True] * 3
    assert scores[0] == search.bounds()
    assert max(upper for _, upper in bounds.values()) <= third[0]
    assert all(line[0] == move and len(line) > 2 for move, line in lines.items())


def test_searches_that_cooperate_in_turns_prove_only_what_holds():
    game, rng = game_named("gomoku:8"), random.Random(3)
    solver, proofs = new_search(game_named("mnk:8,8,5"), TranspositionTable(4)), 0
    for _ in range(150):
        position, table = without_fours(game, rng, rng.randint(22, 34), 8), TranspositionTable(1)
        searches = [selective_search(game, table) for _ in range(2)]
        for search in searches:
            search.cooperates = True
            search.start(position, 7, -WIN, WIN)
        while not all([search.run(0, nodes=5) for search in searches]):  # noqa: C419 - both run
            pass
        for score in {search.bounds()[0] for search in searches}:
            if 5 < WIN - abs(score) <= 11:
                alpha = score - 1 if score > 0 else score
                lower, upper = settle(solver, position, SOLVE, alpha, alpha + 1)
                assert lower >= score if score > 0 else upper <= score
                proofs += 1
    assert proofs > 10


def test_pauses_do_not_change_a_selective_search():
    position, results = plain.after(GOMOKU, "h8 h7 k5 j6 i7"), []
    for nodes in (0, 37):
        search, lowers = selective_search(GOMOKU), []
        search.start(position, 7, -WIN, WIN)
        while not search.run(math.inf, nodes):
            lowers.append(search.bounds()[0])
            assert len(search.stack(9)[0].moves) == 220
        assert lowers == sorted(lowers)
        results.append((search.bounds(), search.line(), search.nodes))
    assert results[0] == results[1]
    assert len(lowers) > 10


def test_games_and_kinds_of_search_share_a_table_without_mixing():
    table, position = TranspositionTable(1), plain.after(GOMOKU, "h8 h7 i7 g9")
    connect4 = game_named("connect4")
    opening = plain.after(connect4, "4 4 4 4 4 3 3 3 3 5 5 5 2 2 1 6")
    alone = settle(new_search(GOMOKU, TranspositionTable(1)), position, 3)
    solved = settle(new_search(connect4, TranspositionTable(1)), opening)
    for _ in range(2):
        deepen(selective_search(GOMOKU, table), position, 9)
        assert settle(new_search(GOMOKU, table), position, 3) == alone
        assert settle(new_search(connect4, table), opening) == solved


def test_bad_arguments_are_refused():
    search, start = new_search(GOMOKU, TranspositionTable(1)), GOMOKU.start()
    for position in (start._replace(mine=1 << 225), start._replace(mine=1, theirs=1)):
        with pytest.raises(ValueError, match="not an unfinished position"):
            search.start(position, 1, -WIN, WIN)
    with pytest.raises(ValueError, match="cannot search"):
        search.start(start, 1, 0, 0)
