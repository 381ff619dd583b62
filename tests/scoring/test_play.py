"""The searches for play, by nodes and against plain minimax."""

import random
from functools import cache

import pytest

import plystorm
from plystorm.errors import RequestError
from plystorm.games.catalog import game_named, registry
from plystorm.games.own.plugin import Plugin
from plystorm.scoring.learned.home import OWN, PLAYOUTS
from plystorm.scoring.play import PlayScorer
from plystorm.scoring.score import HEURISTIC_LIMIT, WIN
from plystorm.scoring.table import TranspositionTable
from tests.claims.oracle import END, Oracle, later
from tests.conftest import ROOT

pytestmark = pytest.mark.usefixtures("own_games")
both_searches = pytest.mark.parametrize("evaluator", [OWN, PLAYOUTS], ids=lambda each: each.name)


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr("secrets.randbits", random.Random(0).getrandbits)


@pytest.fixture(scope="module")
def hex_game():
    """Alone, since an engine compiles every game that is registered."""
    registry.add_file(ROOT / "examples/hex.py")


def new_search(game, evaluator):
    return PlayScorer(game, evaluator).new_search(TranspositionTable(1))


def proofs_in(search, true):
    """Checks each move's decisive bounds, and gives their number."""
    (frame,) = search.stack(1)
    assert sorted(move for move, _, _ in frame.moves) == sorted(true)
    wins = [true[move] >= lower for move, lower, _ in frame.moves if lower > HEURISTIC_LIMIT]
    losses = [true[move] <= upper for move, _, upper in frame.moves if upper < -HEURISTIC_LIMIT]
    assert all(wins + losses), (frame, true)
    return len(wins + losses)


def best_move(search, position, depth):
    for each in range(1, depth + 1):
        search.start(position, each, -WIN, WIN)
        assert search.run(60.0)
    return search.line()[0]


@both_searches
@pytest.mark.parametrize("name", ["array-jumble", "jumble"])
def test_wins_and_losses_are_proofs_wherever_it_pauses(name, evaluator):
    game, rng, proofs = game_named(name), random.Random(0), 0
    search = new_search(game, evaluator)
    for _ in range(40):
        position = game.parse(f"{rng.randrange(2000)} {rng.randrange(20, 56)}")
        oracle = Oracle(game, position)
        true, search.lines = oracle.move_values(position, END), rng.choice([1, 1, 2, 4])
        for depth in range(1, 9) if true else ():
            search.start(position, depth, -WIN, WIN)
            while not search.run(60.0, rng.choice([1, 7, 3000])):
                proofs_in(search, true)
                search.line()
            proofs += proofs_in(search, true)
            for line in (search.line(), *search.best_lines().values()):
                after = position
                for move in line:
                    after = oracle.children(after)[move]
    assert proofs > 100


class Loop(plystorm.ArrayGame):
    """Seven rooms, with a seed that says where their two doors lead. Rooms 7 and 8 end it."""

    name = "loop"
    repetitions = 3

    def start(self):
        return [0, 0, 0]

    def parse(self, text):
        return [int(each) for each in text.split()]

    def format(self, state):
        return "{} {} {}".format(*state)

    @staticmethod
    def moves(state, out):
        out[0], out[1] = 0, 1
        return 2 if state[1] < 7 else 0

    @staticmethod
    def play(state, move):
        state[1] = (state[0] >> 4 * (2 * state[1] + move) & 15) % 9
        state[2] ^= 1
        return False

    @staticmethod
    def result(state):
        return 1 if state[1] == 7 else -1

    @staticmethod
    def evaluate(state):
        return state[1]


@pytest.fixture(scope="module")
def cases_with_a_past():
    """Positions whose past changes their value, with their moves and those moves' true values."""
    game, rng, cases = game_named(plystorm.register_game(Loop).name), random.Random(0), []

    @cache
    def value(state, past):
        position = game.start()._replace(state=state, past=past)
        if (result := game.result(position)) is not None:
            return result * WIN
        return max(move_values(state, past).values())

    def move_values(state, past):
        after = tuple(sorted((*past, state)))
        return {move: later(-value(game.step(state, move)[0], after)) for move in "01"}

    while len(cases) < 25:
        position, moves = game.parse(board := f"{rng.getrandbits(56)} 0 0"), []
        while game.result(position) is None:
            if len(set(position.past)) < len(position.past):
                alone = game.alone(position)
                true = move_values(position.state, position.past)
                if true != Oracle(game, alone).move_values(alone, END):
                    cases.append((position, {"board": board, "moves": list(moves)}, true))
            moves.append(rng.choice("01"))
            position = game.play(position, moves[-1])
    return game, cases


@both_searches
def test_no_proof_passes_through_a_position_that_may_not_stand_again(cases_with_a_past, evaluator):
    game, cases = cases_with_a_past
    search = new_search(game, evaluator)
    search.lines = 2
    for position, _, true in cases:
        best_move(search, game.alone(position), 12)  # fills the table with what no longer holds
        best_move(search, position, 12)
        proofs_in(search, true)


def test_a_request_on_a_clock_counts_its_moves(cases_with_a_past, embedded):
    for _, fields, true in cases_with_a_past[1]:
        embedded.analyze(fields, game="loop", solve=True)
        reply = embedded.analyze(fields, game="loop", time_ms=1000, all_scores=True)
        for each in reply.scores:
            value = true[each.move]
            assert each.outcome in (None, "win" if value > 0 else "loss" if value else "draw")


@both_searches
@pytest.mark.parametrize("board", ["XX.OO....", "XX..O...."])
def test_the_second_iteration_takes_a_win_and_blocks_one(board, evaluator):
    game = game_named("tictactoe")
    assert best_move(new_search(game, evaluator), game.parse(board), 2) == game.move_names[2]


@both_searches
@pytest.mark.parametrize(
    ("name", "cause"),
    [("stairs:2", "no such step"), ("stairs:6", "out of range"), ("raising:play", "boom")],
)
def test_a_fault_deep_in_the_rules_is_named(name, cause, evaluator):
    game = game_named(name)
    with pytest.raises(RequestError, match=cause):
        best_move(new_search(game, evaluator), game.start(), 40)


@pytest.mark.usefixtures("hex_game")
@pytest.mark.parametrize("name", ["hex:5", "openspiel:hex(board_size=4)"])
def test_playouts_beat_a_search_with_no_heuristic_even_as_second_player(name):
    game, wins = game_named(name), 0
    for seed in range(6):
        searches = {"X": (new_search(game, OWN), 3), "O": (new_search(game, PLAYOUTS), 12)}
        position = game.play(game.start(), game.moves(game.start())[seed % 2])
        while game.result(position) is None:
            search, depth = searches[position.to_move]
            position = game.play(position, best_move(search, position, depth))
        wins += position.to_move == "X"
    assert wins >= 5


def test_threads_pool_their_playouts(hex_game):
    game, table = game_named("hex"), TranspositionTable(8)

    def marked_down(cooperates, depth):
        """The fewer visits a move has, the lower it is scored."""
        search = PlayScorer(game, PLAYOUTS).new_search(table)
        search.lines, search.cooperates = 49, cooperates
        best_move(search, game.start(), depth)
        return -sum(lower for _, lower, _ in search.stack(1)[0].moves)

    marked_down(True, 14)
    assert marked_down(True, 1) < marked_down(False, 1) / 2


@both_searches
def test_a_game_in_python_may_have_thousands_of_moves(evaluator):
    game = game_named("nim:999,999")
    position = game.start()
    search = new_search(game, evaluator)
    search.start(position, 1, -WIN, WIN)
    search.run(60.0, 5)
    assert len(search.stack(1)[0].moves) == len(game.moves(position)) > 1024


class Doors(plystorm.Game):
    """Of thirty doors, listed in any order, only the first wins. A turn may have several steps."""

    name = "doors"

    def __init__(self, steps="1"):
        self.steps = int(steps)

    def start(self):
        return ()

    def moves(self, doors):
        return random.sample([str(each) for each in range(30)], 30)

    def play(self, doors, move):
        return (*doors, move)

    def to_move(self, doors):
        return "XO"[len(doors) == self.steps]

    def result(self, doors):
        return None if len(doors) < self.steps else -1 if doors[0] == "0" else 1

    def parse(self, text):
        return tuple(text.split())

    def format(self, doors):
        return " ".join(doors)


@both_searches
def test_the_order_of_the_moves_may_vary(evaluator):
    game = Plugin("doors", Doors())
    assert best_move(new_search(game, evaluator), game.start(), 2) == "0"


def test_a_long_and_wide_turn_is_not_searched_past_the_depth():
    game = Plugin("doors:5", Doors(5))
    search = new_search(game, OWN)
    search.start(game.start(), 1, -WIN, WIN)
    assert search.run(60.0, 100)
