"""Extra turns and margins, under both contracts, against a minimax that knows neither."""

from functools import cache

import pytest

from benchmarks.coordinator.simulator import Costs, Simulation
from plystorm.games.catalog import game_named
from plystorm.protocol.parse import parse_request
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.score import WIN
from plystorm.scoring.table import TranspositionTable
from plystorm.settings import Limits
from tests.games import jumbles

pytestmark = pytest.mark.usefixtures("own_games")

NAMES = ["jumble", "margin-jumble", "array-jumble", "array-margin-jumble"]
END = 99


def oracle(name, seed, depth, heuristic=True):
    """The value for X of a room, with a side to move after so many plies."""
    rules = jumbles.ArrayMarginJumble if "margin" in name else jumbles.ArrayJumble

    @cache
    def value(room, side, ply):
        if not jumbles.move_count(seed, room):
            return side * rules.result([seed, room]) * (1 if rules.margins else WIN - ply)
        if ply == depth:
            return side * rules.evaluate([seed, room]) * heuristic
        values = [value(*step(seed, room, side, move), ply + 1) for move in range(4)]
        return max(values) if side == 1 else min(values)

    return value


def step(seed, room, side, move):
    return jumbles.door(seed, room, move), side if jumbles.goes_again(seed, room, move) else -side


def move_values(name, seed, depth, **options):
    value = oracle(name, seed, depth, **options)
    return {str(move): value(*step(seed, 0, 1, move), 1) for move in range(4)}


def asked(name, seed, depth):
    limit = {"solve": True} if depth == END else {"depth": depth}
    return {"game": name, "board": f"{seed} 0", **limit}


def check(reply, name, seed, depth, every_move):
    expected = move_values(name, seed, depth)
    assert reply["score"] == expected[reply["move"]] == max(expected.values())
    if every_move:
        assert {each["move"]: each["score"] for each in reply["scores"]} == expected
    value, room, side = oracle(name, seed, depth), 0, 1
    for ply, move in enumerate(reply["line"], 1):
        room, side = step(seed, room, side, int(move))
        assert value(room, side, ply) == reply["score"]


@pytest.mark.parametrize("options", [{}, {"all_scores": True}, {"full_tree": True}])
@pytest.mark.parametrize("name", NAMES)
def test_scores_are_plain_minimax(engine, name, options):
    cases = [(seed, (1, 2, 5, 8, END)[seed % 5]) for seed in range(20)]
    replies = engine.analyze_many((asked(name, *each) | options for each in cases), timeout=60)
    for case, reply in zip(cases, replies, strict=True):
        check(reply, name, *case, every_move=bool(options))


@pytest.mark.slow
@pytest.mark.parametrize("slots", [2, 7])
@pytest.mark.parametrize("name", NAMES)
def test_a_split_search_is_plain_minimax(name, slots, monkeypatch):
    monkeypatch.setattr(scorer_for(game_named(name)), "splits", True)
    jobs = 0
    for seed in range(20, 32):
        depth, every_move = (7, END)[seed % 2], seed % 3 == 0
        request = parse_request(asked(name, seed, depth) | {"all_scores": every_move}, Limits())
        outcome = Simulation(slots, [TranspositionTable(1)], 500, Costs()).run(request)
        check(outcome.reply, name, seed, depth, every_move)
        jobs += outcome.jobs
    assert jobs > 60


@pytest.mark.parametrize("options", [{}, {"full_tree": True}])
@pytest.mark.parametrize("name", NAMES)
def test_a_tree_has_a_max_node_wherever_the_roots_side_moves(engine, name, options):
    def visit(node, room, side, ply):
        assert node.role == ("max" if side == 1 else "min")
        if node.score is not None:
            true = value(room, side, ply)
            assert {"exact": true == node.score, "lower": true >= node.score}.get(
                node.bound, true <= node.score
            )
        for child in node.children:
            repeats.append(child.role == node.role)
            visit(child, *step(seed, room, side, int(child.move)), ply + 1)

    repeats = []
    for seed in range(6):
        value = oracle(name, seed, 5)
        if abs(value(0, 1, 0)) > 100:
            continue  # a shallower iteration may prove a win, and its tree is then the one shown
        visit(engine.tree(asked(name, seed, 5) | options, levels=3, timeout=60), 0, 1, 0)
    assert set(repeats) == {True, False}


@pytest.mark.parametrize("name", ["margin-jumble", "array-margin-jumble"])
def test_a_margin_has_an_outcome_only_once_it_is_proved(embedded, name):
    for seed in range(12):
        margin, fields = max(move_values(name, seed, END).values()), asked(name, seed, END)
        outcome = "win" if margin > 0 else "loss" if margin else "draw"
        for limit in ({}, {"solve": None, "time_ms": 60_000}):
            reply = embedded.analyze(fields | limit)
            assert (reply.score, reply.outcome, reply.plies) == (margin, outcome, None)
            assert reply.exact
        weak = embedded.analyze(fields, weak=True)
        assert (weak.outcome, weak.plies) == (outcome, None)
        assert weak.score == margin or not weak.exact
        assert embedded.analyze(fields, at_least=margin).reached
        assert not embedded.analyze(fields, at_least=margin + 1).reached
        assert embedded.analyze(asked(name, seed, 3)).outcome is None
        assert embedded.analyze(fields, level=1, seed=seed).move in "0123"
    over = embedded.analyze(game=name, board="3 60")
    assert (over.score, over.plies) == (jumbles.ArrayMarginJumble.result([3, 60]), None)


@pytest.mark.parametrize("name", NAMES)
def test_play_that_goes_round_for_ever_is_a_draw(embedded, name):
    values = set()
    for seed in range(1000, 1008):
        # What can be forced is forced without entering a room twice.
        expected = move_values(name, seed, 70, heuristic=False)
        reply = embedded.analyze(asked(name, seed, END), timeout=60)
        assert reply.score == expected[reply.move] == max(expected.values())
        reply = embedded.analyze(asked(name, seed, END), all_scores=True, timeout=60)
        assert {each.move: each.score for each in reply.scores} == expected
        values.update(expected.values())
    assert 0 in values
    assert len(values) > 2


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--weak"], ["--all-scores"]])
@pytest.mark.parametrize("name", ["jumble", "array-margin-jumble"])
def test_a_saved_solve_is_a_proof(plystorm, tmp_path, name, options):
    for seed in range(4):
        path = tmp_path / f"{seed}.jsonl"
        solve = "solve", f"{seed} 0", "--game", name, "--save", path, *options
        assert plystorm(*solve).status == plystorm(*solve).status == 0
        assert plystorm("verify", path).status == 0
