"""Time to one depth from the start, against OpenSpiel's alpha-beta with the same heuristic.

python -m benchmarks.scoring.arrays.against_open_spiel

Their heuristic is written here in Python, so the time spent in it is taken off theirs.
"""

import time
from statistics import median
from typing import Any

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

import plystorm
from benchmarks.scoring.arrays.games import register
from plystorm.games.catalog import game_named
from plystorm.scoring.plugin.search import PluginScorer
from plystorm.scoring.score import WIN
from plystorm.scoring.table import TranspositionTable

ROUNDS = 3


def othello(state: Any) -> int:
    cells = state.observation_tensor(0)
    discs = [sum(1 << at for at in range(64) if cells[plane + at]) for plane in (64, 128)]
    return game_named("othello").game.evaluate(discs)


def mancala(state: Any) -> int:
    seeds = state.observation_tensor(0)
    return int(seeds[7] - seeds[0])


def checkers(state: Any) -> int:
    rows = "".join(row[1:] for row in str(state).splitlines()[:8])
    return sum(
        worth * rows.count(mark) for mark, worth in zip("o8+*", (100, 130, -100, -130), strict=True)
    )


GAMES = {"othello": (othello, 11), "kalah": (mancala, 12), "checkers": (checkers, 13)}


def theirs(heuristic: Any, depth: int) -> tuple[float, float]:
    """The value and the seconds."""
    outside = 0.0

    def value(state: Any) -> float:
        nonlocal outside
        outside -= time.perf_counter()
        score = heuristic(state) / 10_000
        outside += time.perf_counter()
        return score

    game, began = pyspiel.load_game(heuristic.__name__), time.perf_counter()
    score, _ = alpha_beta_search(game, value_function=value, maximum_depth=depth)
    return round(score * 10_000), time.perf_counter() - began - outside


def in_python(name: str, depth: int) -> int:
    """Their mancala captures otherwise, and their checkers takes a ply for each jump."""
    game = game_named(name)
    search = PluginScorer(game).new_search(TranspositionTable(256))
    search.start(game.start(), depth, -WIN, WIN)
    assert search.run(3600)
    return search.bounds()[0]


def main() -> None:
    register()
    with plystorm.Engine(threads=1) as engine:
        for name, (heuristic, depth) in GAMES.items():
            ours, other = [], []
            for _ in range(ROUNDS):
                engine.clear_table()
                began = time.perf_counter()
                reply = engine.analyze(game=name, depth=depth)
                ours.append(time.perf_counter() - began)
                score, seconds = theirs(heuristic, depth)
                other.append(seconds)
            assert reply.score == (score if name == "othello" else in_python(name, depth))
            mine, slow = median(ours), median(other)
            print(
                f"{name}, depth {depth}: {1000 * mine:.1f} ms, theirs {1000 * slow:.0f} ms", end=""
            )
            print(f", {slow / mine:.0f} times; scores {reply.score} and {score}", flush=True)


if __name__ == "__main__":
    main()
