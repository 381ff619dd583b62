"""The solver and one cheap `analyze`, side by side with an earlier release.

python -m benchmarks.scoring.against_release PYTHON_OF_THE_RELEASE

Each round runs the same program on the same requests, once with each Python. The scores must agree.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.engine.bulk import random_moves

PROGRAM = """
import json, sys, time
import plystorm
from plystorm.games.catalog import registry

registry.add_file(sys.argv[1])
first, *requests = json.load(sys.stdin)
with plystorm.Engine(threads=1, table_mb=256) as engine:
    engine.analyze(first)
    engine.clear_table()
    began = time.process_time()
    scores = [engine.analyze(each).score for each in requests]
    print(json.dumps([(time.process_time() - began) / len(requests), scores]))
"""
OTHELLO = Path(__file__).parents[2] / "examples" / "othello.py"


def works() -> dict[str, list[dict[str, object]]]:
    """The first request of each only loads the code."""
    rng = random.Random(0)

    def connect4(count: int, plies: tuple[int, int], **limit: object) -> list[dict[str, object]]:
        games = [random_moves(rng, rng.randint(*plies)) for _ in range(count)]
        return [{"game": "connect4", "moves": each, "book": False, **limit} for each in games]

    cells = [column + row for column in "abc" for row in "123"]
    late = connect4(10_000, (28, 34), solve=True)
    return {
        "Late Connect Four": late,
        "The same, weak": [each | {"weak": True} for each in late[:3000]],
        "Connect Four to depth 4": connect4(3000, (4, 20), depth=4),
        "Tic-tac-toe": [{"moves": rng.sample(cells, rng.randint(0, 4))} for _ in range(3000)],
        "Othello to depth 1": [{"game": "othello", "depth": 1}] * 2000,
        "Solving from 8 to 10 plies": connect4(40, (8, 10), solve=True),
        "Solving 8x5": [late[0], {"game": "connect4:8x5", "solve": True}],
    }


def timed(python: str, requests: list[dict[str, object]]) -> tuple[float, list[int]]:
    command = [python, "-c", PROGRAM, str(OTHELLO)]
    seconds, scores = json.loads(
        subprocess.check_output(command, input=json.dumps(requests), text=True)
    )
    is_weak = requests[-1].get("weak")
    return seconds, [(each > 0) - (each < 0) for each in scores] if is_weak else scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="the rows whose names begin with this")
    options = parser.parse_args()
    for name, requests in works().items():
        if not name.startswith(options.only):
            continue
        pairs = []
        for _ in range(options.rounds):
            (then, expected), (now, scores) = (
                timed(python, requests) for python in (options.python, sys.executable)
            )
            assert scores == expected
            pairs.append((then, now))
        ratios = [now / then for then, now in pairs]
        print(
            f"{name}: {median(now for _, now in pairs) * 1e6:,.0f} us, {median(ratios):.2f} of the "
            f"release's time ({min(ratios):.2f} to {max(ratios):.2f})",
            flush=True,
        )


if __name__ == "__main__":
    main()
