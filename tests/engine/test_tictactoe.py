import pytest

from tests import plain_tictactoe as plain


@pytest.mark.parametrize("depth", [None, 1, 2, 3, 4])
def test_every_move_of_every_position_equals_plain_minimax(engine, depth):
    boards = plain.unfinished_boards()
    assert len(boards) == 4520
    replies = engine.analyze_many(({"board": each, "depth": depth} for each in boards), timeout=60)
    for board, reply in zip(boards, replies, strict=True):
        expected = plain.move_values(board, depth or 9)
        assert {each.move: each.score for each in reply.scores} == expected, board
        assert {each.bound for each in reply.scores} == {"exact"}
        assert reply.move == max(expected, key=expected.get) == reply.line[0]
        assert reply.score == expected[reply.move]
        if reply.exact:
            assert reply.score == plain.value(board)
        assert reply.exact or depth
        assert (reply.outcome is None) == (not reply.exact)


def test_the_reply_has_every_field(engine):
    reply = engine.analyze(id="r1", meta={"a": [1]}, board="XX.OO....", timeout=60)
    assert reply.pop("nodes") > 0
    assert reply.pop("elapsed_ms") >= 0
    assert reply.pop("redis_key", "plystorm:{").startswith("plystorm:{")
    value = {"bound": "exact", "proved": True}
    loss = {"score": -999998, "outcome": "loss", "plies": 2, **value}
    assert reply == {
        "id": "r1",
        "meta": {"a": [1]},
        "status": "done",
        "game": "tictactoe",
        "board": "XX./OO./...",
        "to_move": "X",
        "move": "c1",
        "score": 999999,
        "outcome": "win",
        "plies": 1,
        "exact": True,
        "line": ["c1"],
        "scores": [
            {"move": "c1", "score": 999999, "outcome": "win", "plies": 1, **value},
            {"move": "c2", "score": 0, "outcome": "draw", "plies": None, **value},
            *({"move": move, **loss} for move in ("a3", "b3", "c3")),
        ],
        "after": {"board": "XXX/OO./...", "over": True, "winner": "X"},
        "stopped": "solved",
        "depth": 5,
        "evaluator": "own",
    }


def test_the_quickest_win_is_taken(engine):
    reply = engine.analyze("XXOOX.O..", timeout=60)
    assert (reply.move, reply.plies) == ("b3", 1)
    assert [(each.move, each.plies) for each in reply.scores] == [("b3", 1), ("c3", 1), ("c2", 3)]


@pytest.mark.parametrize("depth", range(2, 10))
def test_a_threat_is_blocked_at_every_depth(engine, depth):
    assert engine.analyze("XX..O....", depth=depth, timeout=60).move == "c1"


def test_self_play_is_a_draw(engine):
    reply = engine.analyze(timeout=60)
    while not reply.after.over:
        reply = engine.analyze(reply.after.board, timeout=60)
    assert reply.after.winner is None
    assert "." not in reply.after.board


def test_either_side_may_have_begun(engine):
    reply = engine.analyze("XX.OO....", to_move="O", timeout=60)
    assert (reply.move, reply.after.winner) == ("c2", "O")


@pytest.mark.parametrize(
    ("board", "outcome", "score", "winner"),
    [("XXX/OO./...", "loss", -1_000_000, "X"), ("XOX/XOO/OXX", "draw", 0, None)],
)
@pytest.mark.parametrize("limit", [{}, {"full_tree": True}, {"depth": 2}, {"deadline_ms": 0}])
def test_a_finished_game_is_no_error(engine, board, outcome, score, winner, limit):
    reply = engine.analyze(board, timeout=60, **limit)
    assert (reply.move, reply.plies, reply.outcome, reply.score) == (None, 0, outcome, score)
    assert reply.after == {"board": board, "over": True, "winner": winner}
