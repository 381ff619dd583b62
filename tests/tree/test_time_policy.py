"""Thinking on a game clock, with the times made up."""

from itertools import count

import pytest

from plystorm.errors import RequestError
from plystorm.protocol.parse import parse_request
from plystorm.scoring.value import Value
from plystorm.settings import Limits
from plystorm.tree.iterations import Clock
from plystorm.tree.root_moves import RootMoves
from plystorm.tree.time_policy import TimePolicy, allowed_ms

HOUR = 3_600_000


def request_on(clock_ms, increment_ms=0, **more):
    fields = {"game": "gomoku", "clock_ms": clock_ms, "increment_ms": increment_ms, **more}
    return parse_request(fields, Limits(time_ms=1000))


def seconds_taken(best, score, growth):
    """Of a search whose iteration n finds the move `best(n)`, with `score(n)`."""
    request = request_on(16_000, 100)
    policy, clock = TimePolicy(request), Clock(0.0, allowed_ms(request) / 1000, "deadline")
    for depth in count(1):
        moves = dict.fromkeys("ab", Value(estimate=(score(depth), score(depth))))
        found, now = RootMoves(Value(), moves, best(depth), list, depth), 0.001 * growth**depth
        assert now <= clock.end, "an iteration was begun that could not finish"
        if policy.is_enough(found, clock, now):
            break
    return now


@pytest.mark.parametrize("growth", [1.4, 3])
def test_doubt_gets_more_time(growth):
    steady = seconds_taken(lambda depth: "a", lambda depth: depth % 2 * 50, growth)
    assert 0.3 < steady < 1.05  # the target
    assert steady < seconds_taken(lambda depth: "ab"[depth % 2], lambda depth: 0, growth)
    assert steady < seconds_taken(lambda depth: "a", lambda depth: -depth * depth, growth)


@pytest.mark.parametrize(("increment_ms", "moves"), [(100, 1000), (0, 60)])
def test_a_clock_outlasts_moves_that_all_take_their_longest(increment_ms, moves):
    left = 10_000
    for _ in range(moves):
        left -= max(20, allowed_ms(request_on(left, increment_ms)))
        assert left > 100
        left += increment_ms


def test_the_earlier_of_a_deadline_and_a_clock_holds():
    assert allowed_ms(request_on(HOUR, deadline_ms=50)) == 50
    assert allowed_ms(request_on(30, HOUR, deadline_ms=50)) == 10
    assert allowed_ms(request_on(0)) == 0


@pytest.mark.parametrize("fields", [{"increment_ms": 5}, {"clock_ms": -1}, {"clock_ms": 1e13}])
def test_a_bad_clock_is_refused(fields):
    with pytest.raises(RequestError) as refusal:
        parse_request(fields, Limits())
    assert (refusal.value.code, refusal.value.field) == ("bad_field", *fields)


@pytest.mark.parametrize(
    ("game", "moves", "move"),
    [
        ("gomoku", "h8 g8 i8 g7 j8 h6 k8", "l8"),
        ("connect4:9x7", "1 2 1 2 1", "1"),
        ("checkers", "11-15 22-18", "15x22"),
    ],
)
def test_a_forced_move_is_answered_at_once_however_long_the_clock(
    own_games, engine, game, moves, move
):
    assert engine.analyze(game=game, moves=moves, clock_ms=100 * HOUR, timeout=20).move == move


def test_a_search_ends_by_itself_even_with_no_time_left(engine):
    assert engine.analyze(game="connect4", moves="11223", clock_ms=0, timeout=60).move == "4"
    reply = engine.analyze(game="gomoku", moves="h8 h7", clock_ms=2000, timeout=60)
    assert reply.stopped in ("time", "deadline")
