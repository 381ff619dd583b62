"""Plystorm moves first against BitBully with its book, which defends perfectly.

python -m benchmarks.scoring.perfect_opponent --games 100

BitBully varies its defence: no two games are the same. It takes any of its best moves, and where
`--slack` allows, one that loses a little sooner.
"""

import argparse
import random
from contextlib import nullcontext
from types import SimpleNamespace

from bitbully import BitBully, Board

import plystorm
from plystorm.engine.match.players import Choice, Turn, play_game
from plystorm.engine.match.result import PlayedGame
from plystorm.games.catalog import game_named

GAME = game_named("connect4")


def play(
    engine: plystorm.Engine, opponent: BitBully, time_ms: int, slack: int, rng: random.Random
) -> tuple[PlayedGame, list[plystorm.Reply]]:
    """The game, and our replies."""
    replies = []

    def attack(turn: Turn) -> Choice:
        replies.append(engine.analyze(game=GAME.name, moves=list(turn.moves), time_ms=time_ms))
        return Choice(replies[-1].move)

    def defend(turn: Turn) -> Choice:
        scores = opponent.score_all_moves(Board([int(move) - 1 for move in turn.moves]))
        best = max(scores.values())
        # Slack never gives away a draw or a win.
        floor = best - slack if best < 0 else best
        return Choice(str(1 + rng.choice(sorted(move for move in scores if scores[move] >= floor))))

    players = [
        SimpleNamespace(time_control=None, join=lambda _, choose=each: nullcontext(choose))
        for each in (attack, defend)
    ]
    return play_game(GAME, players, 0, [], GAME.cell_count), replies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--time-ms", type=int, default=1000)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--slack", type=int, default=0, help="in moves of the winner")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rng, opponent = random.Random(options.seed), BitBully()
    games: dict[str, list[plystorm.Reply]] = {}
    points: dict[str, float] = {}
    with plystorm.Engine(threads=options.threads) as engine:
        for _ in range(10 * options.games):
            engine.clear_table()
            game, replies = play(engine, opponent, options.time_ms, options.slack, rng)
            games.setdefault(moves := "".join(game.moves), replies)
            points[moves] = game.points
            if len(games) == options.games:
                break
    won, drawn, lost = map(list(points.values()).count, (1, 0.5, 0))
    every = [reply for replies in games.values() for reply in replies]
    print(f"{len(games)} games: {won} won, {drawn} drawn, {lost} lost")
    print(f"{len({moves[:12] for moves in games})} different openings of 12 plies")
    print(f"{sum(not reply.exact for reply in every)} of {len(every)} moves were played unsolved")
    print(f"the slowest move took {max(reply.elapsed_ms for reply in every):.0f} ms")
    for moves in games:
        if points[moves] < 1:
            print("not won:", moves)


if __name__ == "__main__":
    main()
