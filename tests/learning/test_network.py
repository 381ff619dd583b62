"""A network's inputs, its compiled evaluation and its gradient, each against plain code."""

import random
from collections import Counter

import numpy as np
import pytest

from plystorm.engine.match.openings import random_play
from plystorm.games.catalog import game_named
from plystorm.kernels import load_kernel
from plystorm.learning.experience import CERTAIN, LAST, PLAYED, Experience
from plystorm.learning.inputs import find_inputs, input_count
from plystorm.learning.self_play import write_network
from plystorm.learning.training import new_model
from plystorm.scoring.catalog import scorer_for
from plystorm.scoring.learned.home import Evaluator
from plystorm.scoring.play import PlayScorer
from plystorm.scoring.table import TranspositionTable
from tests.learning import networks

pytestmark = pytest.mark.usefixtures("examples")


def tic_tac_toe(lay_out):
    """The inputs that are found in random games, the positions, and their sides."""
    rng, rows, sides = random.Random(0), [], []
    for _ in range(300):
        cells = [0] * 9
        for ply, cell in enumerate(rng.sample(range(9), 9)):
            rows.append([*lay_out(cells, ply % 2, rng), 9 - ply, 0, 0])
            sides.append(ply % 2)
            cells[cell] = 1 + ply % 2
    seen = np.array(rows, np.int64)
    return find_inputs(seen, seen, np.array(sides, np.uint8)), rows, sides


def mask(cells, mark, step=1):
    return sum(1 << step * at for at, each in enumerate(cells) if each == mark)


@pytest.mark.parametrize(
    ("lay_out", "count"),
    [
        (lambda cells, side, _: [*cells, side], 19),
        (lambda cells, side, _: [(0, 1, -1)[each] for each in cells], 18),
        (lambda cells, side, _: [mask(cells, 1, 7), mask(cells, 2, 7)], 18),
        (lambda cells, side, _: [mask(cells, 1 + side), mask(cells, 2 - side)], 18),
        (lambda cells, side, rng: [*cells, 77, rng.getrandbits(63)], 18),
    ],
    ids=["cells", "signed cells", "by colour", "by mover", "with a constant and a hash"],
)
def test_any_layout_gives_an_input_for_each_mark_and_tells_the_sides_apart(lay_out, count):
    inputs, rows, sides = tic_tac_toe(lay_out)
    assert input_count(inputs[:-3]) == count
    found = [networks.rows_and_side(inputs, each)[1] for each in rows[:90]]
    assert found in (sides[:90], [1 - each for each in sides[:90]])


@pytest.mark.parametrize("name", ["kalah", "othello"])
def test_the_compiled_score_is_the_plain_one_whatever_came_before(name, home):
    game = game_named(name)
    network = networks.random_network(game)
    evaluator = Evaluator("learned", write_network(game, network))
    kernel, scores = scorer_for(game, evaluator).new_kernel(TranspositionTable(1)), set()
    for seed in range(30):
        _, position = random_play(game, seed, random.Random(seed))
        if game.result(position) is None:
            scores.add(score := kernel.look(position.state, None)[3])
            assert score == pytest.approx(networks.plain_score(game, network, position), abs=1.1)
    assert len(scores) > 15


def test_the_gradient_is_that_of_the_loss():
    game, rng = game_named("hex:4"), np.random.default_rng(0)
    model, experience = new_model(game, 5000, seed=0), Experience(game, np.zeros(0, PLAYED))
    seen = experience.positions(experience.random_games(20))[0][:20]
    targets = rng.random(len(seen), np.float32)

    def loss(model):
        first = model.common.astype(float) + model.own
        exact = model.for_play()._replace(first=first, patterns=model.patterns)
        odds = np.array([networks.odds_of(exact, each, one=1) for each in seen.tolist()])
        return (np.logaddexp(0, odds) - targets * odds).sum()

    slopes = model.slopes(seen, targets, 1e-9) | {"patterns": model.patterns / -1e-9}
    for name, slope in slopes.items():
        nudge = 1e-7 * rng.normal(size=slope.shape)
        change = loss(model._replace(**{name: getattr(model, name) + nudge})) - loss(model)
        assert change == pytest.approx((slope * nudge).sum(), rel=0.01), name


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("othello", {12: 84}),  # 2 by 3 cells, each with a bit for either side
        ("hex:4", {8: 21}),
        ("ultimate", {18: 9, 6: 72}),
        ("checkers", {9: 36}),  # by mover, with a third bit for a king
        ("kalah", {}),
    ],
)
def test_a_pattern_has_the_inputs_of_its_cells(name, sizes):
    keys = new_model(game_named(name), 20_000, seed=0).keys
    assert Counter(keys[:, :-1].any(axis=0).sum(axis=0).tolist()) == sizes


@pytest.mark.parametrize("name", ["kalah", "hex:4"])
def test_games_are_played_again_by_the_rules_and_their_last_move_has_the_result(name):
    game = game_named(name)
    experience = Experience(game, np.zeros(0, PLAYED))
    played, position = experience.random_games(300), game.start()
    images, seen_images = experience.positions(played)[0].tolist(), set()
    for (place, target), row, image in zip(
        played.tolist(), experience.positions(played, True)[0].tolist(), images, strict=True
    ):
        assert row == networks.seen_in(game, position)
        states = [game.symmetric(position, each).state for each in range(game.symmetries)]
        seen_images.add(states.index(tuple(image[:-3])))
        before, position = position, game.play(position, game.moves(position)[place % LAST])
        assert (place >= LAST) == (game.result(position) is not None)
        if place >= LAST:
            result = game.result(position) * (1 if before.to_move == position.to_move else -1)
            assert (target - CERTAIN / 2) * result >= 0 or abs(target - CERTAIN / 2) < 1
            position = game.start()
    assert len(seen_images) == game.symmetries


def test_only_the_latest_whole_games_are_kept():
    game = game_named("hex:4")
    experience = Experience(game, np.zeros(0, PLAYED))
    for _ in range(5):
        latest = experience.random_games(100)
        experience.add(latest.tobytes(), 250)
    assert 250 <= len(experience.played) <= 250 + 16
    assert experience.played.tobytes().endswith(latest.tobytes())
    assert experience.positions(experience.played, True)[0][0, :2].tolist() == [0, 0]


def test_self_play_keeps_to_its_nodes(home):
    game = game_named("othello")
    evaluator = Evaluator("learned", write_network(game, networks.random_network(game)))
    rules = PlayScorer(game, evaluator).compiled_rules
    player = load_kernel("_play").SelfPlay(rules, TranspositionTable(1), 0)
    moves = sum(len(player.play(200, np.inf)) // PLAYED.itemsize for _ in range(20))
    assert 100 * moves < player.nodes < 450 * moves
