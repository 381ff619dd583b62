from xml.etree import ElementTree

import pytest

import plystorm
from tests import plain_tictactoe as plain


def walk(node, ply=0):
    yield node, ply
    for child in node.children:
        yield from walk(child, ply + 1)


def test_the_whole_of_tictactoe(engine):
    reply = engine.analyze(full_tree=True, timeout=120)
    assert (reply.positions, reply.leaves, reply.games) == (5478, 958, 255_168)
    assert (reply.stopped, reply.outcome, len(reply.line)) == ("solved", "draw", 9)


def test_a_whole_tree_to_a_depth(engine):
    reply = engine.analyze(full_tree=True, depth=3, timeout=60)
    assert (reply.positions, reply.leaves, reply.games) == (1 + 9 + 72 + 252, 252, 9 * 8 * 7)
    assert {each.move: each.score for each in reply.scores} == plain.move_values("." * 9, 3)
    assert reply.stopped == "depth"


def test_connect4_has_the_published_positions_per_ply(engine):
    reply = engine.analyze(game="connect4", full_tree=True, depth=5, timeout=60)
    assert (reply.positions, reply.leaves) == (1 + 7 + 49 + 238 + 1120 + 4263, 4263)
    assert reply.score == engine.analyze(game="connect4", depth=5, timeout=60).score


def test_a_whole_tree_obeys_its_clock(engine):
    reply = engine.analyze(game="connect4", full_tree=True, time_ms=50, timeout=60)
    assert (reply.stopped, reply.games, reply.exact) == ("time", None, False)


def test_a_whole_tree_ends_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.json").write_text('{"plystorm": {"limits": {"stored_nodes": 1000}}}')
    with plystorm.Engine(threads=1) as engine:
        reply = engine.analyze("XX..O....", full_tree=True)
        assert (reply.stopped, reply.move) == ("solved", "c1")
        reply = engine.analyze(full_tree=True)
    assert reply.stopped == "limit"
    assert 900 < reply.positions <= 1000


@pytest.mark.parametrize("limit", [{}, {"depth": 4}, {"full_tree": True}])
def test_a_shown_tree_tells_the_truth(engine, limit):
    root = engine.tree("X...O....", levels=3, timeout=60, **limit)
    nodes = list(walk(root))
    for node, ply in nodes:
        true = (-1) ** ply * plain.value(
            node.board.replace("/", ""), limit.get("depth", 9) - ply, ply
        )
        assert node.role == ("min" if ply % 2 else "max")
        assert node.cutoff == (node.score is None)
        assert (
            node.cutoff
            or {
                "exact": true == node.score,
                "lower": true >= node.score,
                "upper": true <= node.score,
            }[node.bound]
        )
    best = [(node.score, ply) for node, ply in nodes if node.best]
    assert best == [(root.score, ply) for ply in range(4)]
    assert any(node.cutoff for node, _ in nodes) == ("full_tree" not in limit)


@pytest.mark.parametrize(
    "asked",
    [
        {"board": "XX.OO...."},
        {"board": "XXXOO...."},
        {"game": "connect4", "moves": "000000", "first_column": 0, "depth": 2},
        {"game": "gomoku", "moves": "h8", "depth": 1},
        {"game": "countdown", "solve": True},
    ],
)
def test_a_notebook_shows_pictures(embedded, own_games, asked):
    reply, root = embedded.analyze(asked), embedded.tree(asked, levels=1)
    for shown in (reply, root):
        assert shown._repr_svg_() == shown.svg()
        words = " ".join(ElementTree.fromstring(shown.svg()).itertext())
        assert (reply.move or "") in words
        assert ("win 1" in words) == (reply.move == "c1")
    assert next(embedded.analyze_many(["?"]))._repr_svg_() is None
