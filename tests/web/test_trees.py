"""The trees that the API gives tell the truth."""

import random

import pytest

from plystorm.games.catalog import game_named
from tests.scoring.reference import heuristic, random_position
from tests.web.tree_checker import check, starred

pytestmark = pytest.mark.usefixtures("own_games")


def own_heuristic(game, position):
    return game.evaluate(position)


def after_random_moves(game, rng, plies):
    position = game.start()
    for _ in range(plies):
        child = game.play(position, rng.choice(game.moves(position)))
        position = child if game.result(child) is None else position
    return position


CASES = {
    "tictactoe": (lambda game, rng: random_position(game, rng, rng.randint(1, 7)), heuristic),
    "mnk:4,3,3": (lambda game, rng: random_position(game, rng, rng.randint(4, 7)), heuristic),
    "connect4": (lambda game, rng: random_position(game, rng, rng.randint(5, 10)), heuristic),
    "gomoku:6": (lambda game, rng: random_position(game, rng, rng.randint(3, 9)), None),
    "nim:2,3,3": (lambda game, rng: after_random_moves(game, rng, 2), own_heuristic),
    "kalah:1": (lambda game, rng: after_random_moves(game, rng, 7), own_heuristic),
}
LIMITS = [
    {"solve": True},
    {"depth": 2},
    {"depth": 4},
    {},
    {"full_tree": True, "depth": 3},
    {"weak": True},
]


def check_by_id(http, asked, levels, judge=None):
    reply = http.post("/v1/analyze", json=asked | {"id": "checked"}).json()
    root = http.get("/v1/tree", params={"id": "checked", "levels": levels}).json()
    game = game_named(reply["game"])
    check(root, game, game.restore(reply["board"], reply["to_move"]), judge)
    assert root["score"] == reply["score"]
    assert starred(root)[: len(reply["line"])] == reply["line"][:levels]
    assert not root["fresh"]
    return reply, root


def check_positions(http, name, count):
    game, rng, (draw, judge) = game_named(name), random.Random(0), CASES[name]
    for _ in range(count):
        position, levels = draw(game, rng), rng.randint(1, 3)
        asked = {"game": name, "board": game.format(position), "to_move": position.to_move}
        asked |= rng.choice(LIMITS)
        query = {"levels": levels, "textbook": rng.random() < 0.3}
        root = http.post("/v1/tree", params=query, json=asked).json()
        check(root, game, position, None if "weak" in asked else judge)
        check_by_id(http, asked, levels, None if "weak" in asked else judge)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_a_checker_that_knows_only_minimax_accepts_200_trees(http, name):
    check_positions(http, name, 200)


@pytest.mark.slow
@pytest.mark.parametrize(
    "asked",
    [
        {"game": "gomoku", "moves": "h8 h9 i8", "time_ms": 100},
        {"game": "gomoku", "moves": "h8 a1 i8 a2 j8 o15"},
        {"game": "connect4:9x7", "moves": "55", "time_ms": 100},
        {"game": "connect4", "moves": "4455", "full_tree": True, "time_ms": 100},
        {"game": "connect4", "moves": "44444", "solve": True},
        {"game": "kalah", "time_ms": 50},
    ],
)
def test_a_tree_by_id_is_the_replys_however_large_the_game(http, asked):
    for levels in (1, 2):
        check_by_id(http, asked, levels)


def test_what_is_searched_afresh_is_marked_and_a_draw_is_no_estimate(http):
    _, root = check_by_id(http, {"game": "connect4", "moves": "44444"}, 3)
    assert (root["proved"], root["depth"], root["score"]) == (True, None, 36 - 1_000_000)
    for child in root["children"]:
        assert not child["fresh"]
        assert all(
            each["fresh"] != each["best"] for each in child["children"] if not each["cutoff"]
        )
    shallow = http.post("/v1/tree", json={"game": "connect4", "moves": "4455", "depth": 3}).json()
    assert shallow["depth"] == 3
    assert [child["proved"] for child in shallow["children"][:3]] == [False, False, True]


def test_a_textbook_tree_has_the_windows_and_the_size_of_plain_minimax(http):
    asked = {"moves": "b2 a1", "depth": 2}
    root = http.post("/v1/tree?textbook=true", json=asked).json()
    assert root["minimax_nodes"] == 1 + 7 + 7 * 6
    first, second = root["children"][:2]
    assert (first["alpha"], first["beta"], second["alpha"]) == (None, None, first["score"])
    assert first["children"][1]["beta"] == first["children"][0]["score"]
