"""The speed of the wheel from `make wheel`, installed for other Pythons, beside this checkout's.

python -m benchmarks.scoring.wheel PYTHON...
"""

import argparse
import subprocess
import sys
from statistics import median

SEARCHES = {
    "connect4": {"game": "connect4", "moves": "444453", "solve": True, "book": False},
    "gomoku": {"game": "gomoku", "moves": "h8 h9 i8", "depth": 4},
}
SEARCH = """
import time, plystorm
engine = plystorm.Engine(threads=1)
engine.clear_table()
began = time.process_time()
print(engine.analyze({}).score, time.process_time() - began)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="+")
    parser.add_argument("--rounds", type=int, default=40)
    options = parser.parse_args()
    for name, request in SEARCHES.items():
        ratios = {python: [] for python in options.pythons}
        for _ in range(options.rounds):
            runs = [
                subprocess.check_output([python, "-c", SEARCH.format(request)]).split()
                for python in (sys.executable, *options.pythons)
            ]
            assert len({score for score, _ in runs}) == 1
            for python, (_, seconds) in zip(options.pythons, runs[1:], strict=True):
                ratios[python].append(float(seconds) / float(runs[0][1]))
        for python, each in ratios.items():
            print(f"{name}, {python}: {median(each):.3f} of {float(runs[0][1]):.2f} s")


if __name__ == "__main__":
    main()
