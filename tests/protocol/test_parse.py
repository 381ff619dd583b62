"""A request's fields: their spellings, their defaults and their refusals."""

import pytest

from plystorm.errors import RequestError
from plystorm.protocol.parse import parse_request
from plystorm.settings import Limits


def parse(**fields):
    return parse_request(fields, Limits())


def board_of(**fields):
    request = parse(**fields)
    return request.game.format(request.position), request.position.to_move


def refusal(limits=None, /, **fields):
    with pytest.raises(RequestError) as caught:
        parse_request(fields, limits or Limits())
    return caught.value


def nested(levels):
    return [nested(levels - 1)] if levels else 0


def test_defaults():
    request = parse(depth=None, board=None)
    assert (request.game.name, request.position) == ("tictactoe", (0, 0, "X"))
    assert (request.time_ms, request.keep_plies) == (1000, 1)
    assert request.all_scores
    assert request.book
    assert not parse(game="connect4").all_scores
    assert parse(solve=False).time_ms == 1000


@pytest.mark.parametrize(
    "limit", [{"depth": 3}, {"solve": True}, {"full_tree": True}, {"deadline_ms": 0}]
)
def test_any_limit_replaces_the_default_time(limit):
    assert parse(**limit).time_ms is None


def test_numbers_and_switches_as_text():
    request = parse(depth=" 4.0", time_ms="250", deadline_ms=99.2, book="No", progress=1)
    assert (request.depth, request.time_ms, request.deadline_ms) == (4, 250, 100)
    assert (request.book, request.progress) == (False, True)


@pytest.mark.parametrize(
    "fields",
    [
        {"moves": "4453"},
        {"moves": "4 4, 5 3\n"},
        {"moves": 4453},
        {"moves": "44\N{FULLWIDTH DIGIT FIVE}\N{NO-BREAK SPACE}3"},
        {"moves": [4, "4", " 5", 3]},
        {"moves": "['4', '4', '5', '3']"},
        {"board": "4453"},
        {"board": "0" * 31 + "2000" + "0021100"},
        {"board": "." * 31 + "O..." + "...X...", "moves": "53"},
    ],
)
def test_connect_four_moves(fields):
    assert board_of(game="connect4", **fields) == ("......./" * 4 + "...O.../..OXX..", "X")


@pytest.mark.parametrize("moves", ["b2 a1", "B2,A1", "b2a1", ["B2", "a1"], '["b2", "a1"]'])
def test_cell_moves(moves):
    assert board_of(moves=moves) == ("O../.X./...", "X")


def test_either_side_may_begin():
    assert board_of(to_move="o", moves="b2") == (".../.O./...", "X")
    assert board_of(board="XO.......", to_move="O", moves="c3") == ("XO./.../..O", "X")
    assert board_of(board="AB.......", markers=["A", "B"], to_move="B") == ("XO./.../...", "O")


@pytest.mark.parametrize(
    ("moves", "code", "message"),
    [
        ("1111111", "illegal_move", "move 7: column 1 is full"),
        ("8", "bad_move", "move 1: there is no column 8; the columns are 1 to 7"),
        ("12121212", "illegal_move", "move 8: the game has already ended, with a win for X"),
        (
            "440",
            "bad_move",
            "move 3: there is no column 0; the columns are 1 to 7; "
            "to count them from 0, set first_column (--first-column 0)",
        ),
        ([4, 44], "bad_move", "move 2: there is no column 44; the columns are 1 to 7"),
        ("4d", "bad_move", "move 2: there is no column 'd'; the columns are 1 to 7"),
    ],
)
def test_a_bad_move_is_named_by_its_number(moves, code, message):
    error = refusal(game="connect4", moves=moves)
    assert (error.code, error.field, error.message) == (code, "moves", message)


@pytest.mark.parametrize(
    ("fields", "code", "field", "cause"),
    [
        ({"moves": "b2 b2"}, "illegal_move", "moves", "move 2: b2 is taken"),
        ({"moves": "d1"}, "bad_move", "moves", "the cells are a1 to c3"),
        ({"moves": {}}, "bad_move", "moves", "text or a list"),
        ({"board": "XXX......"}, "bad_board", "board", "3 X and 0 O"),
        ({"board": "X........", "to_move": "X"}, "bad_board", "to_move", "more marks"),
        ({"game": "connect4", "board": "0" * 41}, "bad_board", "board", "41 cells"),
        ({"game": "chess"}, "bad_game", "game", "unknown game"),
        ({"game": ["connect4"]}, "bad_game", "game", "not a list"),
        ({"to_move": "Z"}, "bad_field", "to_move", "X or O"),
        ({"markers": ["A", "A"]}, "bad_field", "markers", "two different"),
        ({"markers": ["A", "."]}, "bad_field", "markers", "empty cell"),
        ({"depth": 0}, "bad_field", "depth", "1 or more"),
        ({"depth": 2.5}, "bad_field", "depth", "whole number"),
        ({"depth": True}, "bad_field", "depth", "not true"),
        ({"depth": 3, "solve": True}, "bad_field", "depth", "solve"),
        ({"time_ms": float("nan")}, "bad_field", "time_ms", "milliseconds"),
        ({"deadline_ms": -5}, "bad_field", "deadline_ms", "0 or more"),
        ({"solve": "perhaps"}, "bad_field", "solve", "true or false"),
        ({"keep_plies": 7}, "bad_field", "keep_plies", "1 to 6"),
        ({"id": 1.5}, "bad_field", "id", "text or an integer"),
        ({"id": ""}, "bad_field", "id", "empty"),
        ({"id": 2**64}, "bad_field", "id", "64 bits"),
        ({"id": "\ud800"}, "bad_field", "id", "Unicode"),
        ({"meta": {"a": [b"bytes"]}}, "bad_field", "meta", "bytes"),
        ({"meta": [float("inf")]}, "bad_field", "meta", "inf"),
        ({"meta": {1: 2}}, "bad_field", "meta", "keys"),
        ({"reply_to": "plystorm.requests"}, "bad_reply_to", "reply_to", "plystorm.replies"),
        ({"reply_to": "plystorm.replies a"}, "bad_reply_to", "reply_to", "topic"),
        ({"dept": 3}, "unknown_field", "dept", "did you mean 'depth'"),
        ({"BOARD": ""}, "unknown_field", "BOARD", "did you mean 'board'"),
        ({"customer": 3}, "unknown_field", "customer", "'meta'"),
        ({"level": 0}, "bad_field", "level", "1 to 10"),
        ({"level": 11}, "bad_field", "level", "1 to 10"),
        ({"level": 2.5}, "bad_field", "level", "1 to 10"),
        ({"level": True}, "bad_field", "level", "1 to 10"),
        ({"fresh_table": "n" * 65}, "bad_field", "fresh_table", "1 to 64 characters"),
        ({"fresh_table": 7}, "bad_field", "fresh_table", "text"),
        ({"seed": "lucky"}, "bad_field", "seed", "whole number"),
        ({"seed": 2**64}, "bad_field", "seed", "64 bits"),
    ],
)
def test_refusals_name_the_field_and_the_cause(fields, code, field, cause):
    error = refusal(**fields)
    assert (error.code, error.field) == (code, field)
    assert cause in error.message


@pytest.mark.parametrize(
    ("limit", "field", "most", "too_much"),
    [
        ({"depth": 5}, "depth", 5, 6),
        ({"time_ms": 50}, "time_ms", 50, 51),
        ({"time_ms": 50}, "deadline_ms", 50, 10**5000),
        ({"id_length": 64}, "id", "i" * 64, "i" * 65),
        ({"nesting": 4}, "meta", nested(3), nested(4)),
        ({"message_bytes": 256}, "meta", "m" * 256, "m" * 257),
        ({"message_bytes": 256}, "moves", " " * 256, " " * 257),
    ],
    ids=lambda value: value if value in ("depth", "id", "meta") else "",
)
def test_an_operator_sets_the_limits_and_a_refusal_names_them(limit, field, most, too_much):
    parse_request({field: most}, Limits(**limit))
    error = refusal(Limits(**limit), **{field: too_much})
    [(name, value)] = limit.items()
    assert (error.code, error.field) == ("over_limit", field)
    assert f"the limit is {value} (limits.{name})" in error.message


def test_meta_that_contains_itself_is_refused():
    meta = []
    meta += [meta] * 10
    assert refusal(meta=meta).code == "over_limit"


def test_the_default_time_is_within_the_limit():
    assert parse_request({}, Limits(time_ms=50)).time_ms == 50
