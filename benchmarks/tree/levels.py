"""Plays each level against the one below it. Fails unless each takes 55% to 80% of the points.

    python -m benchmarks.tree.levels othello --games 200 --fields 'time_ms=100'

The game is a built-in one or an example. A run goes on where the same one stopped, and a larger
--games adds to it. After a change to the search or to the levels, give --fresh.
"""

import argparse
import sys
from pathlib import Path

import plystorm
from plystorm.games.catalog import registry
from plystorm.protocol.request import BEST_LEVEL

EXAMPLES = Path(__file__).parents[2] / "examples"
LEAST_SHARE, MOST_SHARE = 0.55, 0.80


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--fields", default="time_ms=100", help="of both sides' requests")
    parser.add_argument("--games", type=int, default=200, help="for each pair of levels")
    parser.add_argument("--levels", type=int, nargs="+", default=range(BEST_LEVEL, 1, -1))
    parser.add_argument("--threads", type=int, default=1, help="how many games to play at once")
    parser.add_argument("--table-mb", type=int, default=16)
    parser.add_argument("--fresh", action="store_true")
    arguments = parser.parse_args()
    if (example := EXAMPLES / f"{arguments.game.partition(':')[0]}.py").exists():
        registry.add_when_needed([str(example)])

    are_spaced = True
    for level in arguments.levels:
        result = plystorm.match(
            f"{arguments.fields} level={level}",
            f"{arguments.fields} level={level - 1}",
            game=arguments.game,
            games=arguments.games,
            threads=arguments.threads,
            table_mb=arguments.table_mb,
            fresh=arguments.fresh,
        )
        print(f"{level:2} v {level - 1}  {result}", flush=True)
        are_spaced &= LEAST_SHARE <= result.share <= MOST_SHARE
    sys.exit(0 if are_spaced else 1)


if __name__ == "__main__":
    main()
