import random
from collections import Counter
from dataclasses import replace

import pytest

from plystorm.protocol.parse import parse_request
from plystorm.settings import Limits
from plystorm.tree.level import choose_move
from tests import plain_tictactoe as plain

pytestmark = pytest.mark.usefixtures("own_games")

ABOUT_THE_MOVE = {"move", "score", "outcome", "plies", "exact", "line", "after"}
ABOUT_THE_RUN = {"nodes", "elapsed_ms", "redis_key"}


def moves_over_seeds(engine, seeds=100, **fields):
    replies = engine.analyze_many({**fields, "seed": seed} for seed in range(seeds))
    return Counter(reply["move"] for reply in replies)


def chosen(level, values, seeds=400):
    """What a level picks, over many seeds, among estimates and such as ("loss", 8)."""
    scores = []
    for move, value in enumerate(values):
        outcome, plies = value if isinstance(value, tuple) else (None, None)
        score = (plain.WIN - plies) * (1 if outcome == "win" else -1) if outcome else value
        scores.append({"move": str(move), "score": score, "outcome": outcome, "plies": plies})
    request = parse_request({"game": "nim:2,3,4", "level": level}, Limits())
    return [values[int(choose_move(replace(request, seed=seed), scores))] for seed in range(seeds)]


def without(reply, names):
    return {name: value for name, value in reply.items() if name not in names}


def test_the_reply_describes_the_chosen_move_and_nothing_else_changes(engine):
    boards = random.Random(1).sample(plain.unfinished_boards(), 200)
    easy = engine.analyze_many({"board": board, "level": 1, "seed": 5} for board in boards)
    mistakes = 0
    for board, reply, best in zip(boards, easy, engine.analyze_many(boards), strict=True):
        free = ABOUT_THE_MOVE | ABOUT_THE_RUN
        assert without(reply, free) == without(best, free)
        value = plain.move_values(board)[reply.move]
        assert (reply.score, reply.exact) == (value, True)
        assert reply.outcome == ("win" if value > 0 else "loss" if value < 0 else "draw")
        assert reply.plies == (plain.WIN - abs(value) if value else None)
        assert reply.after.board.replace("/", "") == plain.children(board)[reply.move]
        assert reply.line[0] == reply.move
        for ply, move in enumerate(reply.line, 1):
            board = plain.children(board)[move]
            assert plain.value(board, ply=ply) == (-1) ** ply * value
        mistakes += value < best.score
    assert mistakes > 5


@pytest.mark.parametrize(
    "asked",
    [
        {"board": "X........"},
        {"board": "X...O...X", "full_tree": True},
        {"game": "connect4", "moves": "4453", "depth": 5},
        {"game": "nim:2,3,4", "solve": True},
    ],
)
def test_a_seed_gives_the_same_move_on_both_engines(engine, embedded, asked):
    requests = [{**asked, "level": 1, "seed": seed} for seed in range(16)]
    replies = list(engine.analyze_many(requests, timeout=60))
    assert [each.move for each in replies] == [embedded.analyze(each).move for each in requests]
    assert len({each.move for each in replies}) > 1
    assert all(each.bound == "exact" for reply in replies for each in reply.scores)


def test_a_seed_means_the_same_as_text_and_with_all_its_digits(embedded):
    seeds = range(2**63, 2**63 + 20)
    moves = [embedded.analyze(level=1, seed=seed).move for seed in seeds]
    assert moves == [embedded.analyze(level="1", seed=str(seed)).move for seed in seeds]
    assert len(set(moves)) > 1


def test_play_varies_without_a_seed(embedded):
    assert len({embedded.analyze(level=9).move for _ in range(60)}) > 1


def test_level_ten_ignores_the_seed(embedded):
    assert moves_over_seeds(embedded, 10, level=10) == {"a1": 10}


def test_near_threats_are_seen_before_distant_ones(embedded):
    win_in_1, loss_in_2, loss_in_4 = "XX.OO....", "X..X....O", "X...O...X"
    assert moves_over_seeds(embedded, board=win_in_1, level=1) == {"c1": 100}
    assert 30 < moves_over_seeds(embedded, board=loss_in_2, level=1)["a3"] < 100
    assert moves_over_seeds(embedded, board=loss_in_2, level=3) == {"a3": 100}

    def forked(level):
        moves = moves_over_seeds(embedded, board=loss_in_4, level=level)
        return moves["c1"] + moves["a3"]

    assert forked(1) > forked(4) > forked(7) >= forked(9) == 0


def test_errors_shrink_in_size_as_the_level_rises():
    values = [0, -1, -3, -6, -10, -20, -40, -100, -110]
    played = [chosen(level, values) for level in (1, 3, 5, 7, 9)]
    errors = [[-value for value in each if value] for each in played]
    sizes = [sum(each) / len(each) for each in errors]
    assert sizes == sorted(sizes, reverse=True)
    assert max(errors[0]) == 110
    assert max(errors[-1]) <= 20
    assert len(errors[-1]) > 100


def test_level_nine_gives_no_man_away_even_if_no_smaller_error_is_on_offer():
    assert set(chosen(9, [0, 0, -100, -100, -100])) == {0}
    assert set(chosen(6, [0, 0, -100, -100, -100])) == {0, -100}


def test_the_scale_of_the_scores_does_not_matter():
    values = [7, 5, 4, 0, -9, ("loss", 12)]
    scaled = [*(1000 + 64 * each for each in values[:-1]), values[-1]]
    for level in (2, 8):
        assert [values.index(each) for each in chosen(level, values, 100)] == [
            scaled.index(each) for each in chosen(level, scaled, 100)
        ]


def test_a_distant_loss_is_overlooked_more_often_than_a_near_one():
    played = Counter(chosen(8, [0, ("loss", 30), ("loss", 6), ("loss", 2)]))
    assert played[0] > played["loss", 30] > 5 * played["loss", 6]
    assert not played["loss", 2]


def test_a_move_without_a_score_is_not_chosen():
    assert set(chosen(1, [3, 1, None], 50)) == {3, 1}


def test_a_beginner_prefers_moves_that_look_good(embedded):
    columns = moves_over_seeds(embedded, game="connect4", depth=1, level=1)
    assert columns["4"] > columns["3"] > columns["1"] + columns["7"]


def test_a_finished_game_has_no_move_at_any_level(embedded):
    assert embedded.analyze("XXXOO....", level=1).move is None


@pytest.mark.parametrize(
    "asked",
    [
        {"game": "connect4", "moves": "44", "depth": 6},
        {"game": "mnk:4,4,3", "depth": 4},
        {"game": "mnk:4,4,4", "moves": "b2", "depth": 5},
        {"game": "mnk:5,3,4", "moves": "c2", "depth": 5},
    ],
)
def test_a_mirror_image_gets_its_twins_value(embedded, asked):
    exact = {each.move: each.score for each in embedded.analyze(asked, all_scores=True).scores}
    scores = embedded.analyze(asked).scores
    for each in scores:
        assert each.bound in ("exact", "upper")
        assert exact[each.move] == each.score or (
            each.bound == "upper" and exact[each.move] < each.score
        )
    assert [each.score for each in scores] == sorted((each.score for each in scores), reverse=True)
