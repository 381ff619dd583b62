"""A draw by repetition, wherever games are played."""

import io
import json
from contextlib import closing
from dataclasses import replace

import pytest

from plystorm import Game, RequestError, register_game
from plystorm.engine.review import review_game
from plystorm.games.own.plugin import LONGEST_PAST
from plystorm.protocol.parse import parse_request
from plystorm.settings import Limits
from plystorm.tree.admitted import AdmittedRequest
from plystorm.web.stored.database import Database
from plystorm.web.stored.game_service import GameService
from plystorm.web.stored.game_store import GameStore

pytestmark = pytest.mark.usefixtures("own_games")

KINGS = {"game": "checkers", "board": "B:WK32:BK1"}
LOOP = ["1-5", "32-28", "5-1", "28-32"]
DRAWN = 2 * LOOP


class Ring(Game):
    """A step round a ring, or from 2 a win. A step from 0 earns another, if the ring is odd."""

    name = "ring"
    repetitions = 2

    def __init__(self, size="4"):
        self.size = int(size)

    def start(self):
        return 0, "X"

    def moves(self, state):
        return ["step", "win"] if state[0] == 2 and self.size == 4 else ["step"]

    def play(self, state, move):
        at, side = state
        again = at == 0 and self.size % 2
        return -1 if move == "win" else (at + 1) % self.size, "XO"[(side == "X") != bool(again)]

    def result(self, state):
        return -1 if state[0] < 0 else None

    def to_move(self, state):
        return state[1]

    def parse(self, text):
        return int(text[:-1]), text[-1]

    def format(self, state):
        return "{}{}".format(*state)


@pytest.fixture(autouse=True, scope="module")
def ring():
    register_game(Ring)


@pytest.fixture
def games(tmp_path):
    with closing(Database(tmp_path / "games.sqlite")) as database:
        yield GameService(GameStore(database), Limits())


def admitted(**fields):
    return AdmittedRequest("key", parse_request(fields, Limits()), 0.0)


@pytest.mark.parametrize(
    "limit", [{"time_ms": 30}, {"depth": 3}, {"solve": True}, {"full_tree": True, "depth": 2}]
)
def test_a_game_that_its_moves_have_drawn_is_over(engine, limit):
    reply = engine.analyze(KINGS | limit, moves=DRAWN, timeout=60)
    assert (reply.move, reply.outcome) == (None, "draw")
    assert (reply.after.over, reply.after.winner) == (True, None)


def test_a_request_for_play_knows_that_its_move_draws(engine):
    """O is in a corner, and its only move makes the first position stand for the third time."""
    asked = {"game": "checkers", "board": "B:WK8:BK29", "timeout": 60}
    loop = ["29-25", "8-4", "25-29", "4-8"]
    for limit, over in (({"time_ms": 30}, True), ({"depth": 2}, False)):
        reply = engine.analyze(**asked, **limit, moves=(2 * loop)[:-1])
        assert (reply.move, reply.after.over) == ("4-8", over)


@pytest.mark.parametrize("limit", [{"depth": 5}, {"solve": True}, {"full_tree": True, "depth": 5}])
def test_any_other_request_is_about_the_position_alone(embedded, limit):
    played, alone = {"moves": ["step"] * 3}, {"board": "3O"}
    first, second = (admitted(game="ring", **each, **limit) for each in (played, alone))
    assert first.fingerprint == second.fingerprint
    reply = embedded.analyze(played | limit, game="ring")
    assert (reply.outcome, reply.plies, reply.after.over) == ("loss", 4, False)

    node = embedded.tree(played | limit, game="ring", levels=4)
    for _ in range(3):
        [node] = node.children
    assert [each.move for each in node.children] == ["step", "win"]


@pytest.mark.parametrize(("size", "plies"), [(5, 0), (5, 4), (1001, 1000)])
def test_the_past_travels_in_a_fingerprint_of_bounded_size(size, plies):
    sent = admitted(game=f"ring:{size}", moves=["step"] * plies, to_move="O")
    position = sent.request.position
    assert [at for at, _ in position.past] == list(range(plies))[-LONGEST_PAST:]
    assert AdmittedRequest.from_wire(*sent.to_wire()).request.position == position
    assert admitted(**json.loads(sent.fingerprint)).request.position == position
    assert len(sent.fingerprint) < 100 + len('"step",') * LONGEST_PAST


def test_a_game_that_declares_nothing_keeps_no_past():
    assert admitted(game="othello", moves="f5 d6").request.position.past == ()


def test_a_stored_game_ends_and_takes_no_further_move(embedded, games):
    game = games.create(embedded, {"game": "ring:6", "engine": "O", "time_ms": 20})
    for ply in (0, 2, 4):
        assert not game.over
        game = games.move(embedded, game.id, {"move": "step", "ply": ply})
    assert (game.over, game.winner, game.ply, game.legal_moves) == (True, None, 6, [])
    with pytest.raises(RequestError, match="already ended"):
        games.move(embedded, game.id, {"move": "step", "ply": 6})
    assert not games.undo(game.id).over


def test_a_game_that_was_stored_before_the_rule_opens_whole(embedded, games):
    stored, revision = games.store.load(games.create(embedded, {"game": "ring"}).id)
    moves = [*["step"] * 14, "win"]
    games.store.replace(replace(stored, moves=moves), revision)
    game = games.get(stored.id)
    assert (game.moves, game.winner) == (moves, "X")
    reviews = review_game(embedded, game.as_request() | {"solve": True})
    assert [each.ply for each in reviews if each.best != each.played] == [3, 7, 11]


@pytest.mark.parametrize("limit", [{"solve": True}, {"time_ms": 1000}])
def test_a_review_counts_the_last_move_as_a_draw(embedded, limit):
    last = review_game(embedded, {"game": "ring", "board": "3O", "moves": ["step"] * 4} | limit)[-1]
    assert (last.best, last.played_outcome, last.mark) == ("win", "draw", "??")


def test_play_ends_in_a_draw(plystorm, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("step\n" * 9))
    shown = plystorm("play", "--game=ring:6", "--time-ms=20", "--table-mb=1").out
    assert "draw" in shown.lower()
    assert shown.endswith(f"Moves: {' '.join(['step'] * 6)}\n")


def test_a_match_is_drawn_by_the_rule(plystorm):
    played = plystorm("match", "--game=ring:6", "--games=2", "--json", "time_ms=20", "depth=1")
    assert json.loads(played.out)["endings"] == {"rules": 2}


def test_a_solves_file_is_about_its_position_alone(plystorm, tmp_path):
    solve = "solve", "--game=ring", "--save", tmp_path / "proof"
    assert "by repetition" in plystorm(*solve, "--moves", "step " * 4).err
    assert plystorm(*solve, "--moves", "step " * 3).status == 0
    assert plystorm("verify", tmp_path / "proof").status == 0
