"""A match between two Gomocup programs: each opening with both colours.

    python -m benchmarks.scoring.gomoku.match PROGRAM OTHER_PROGRAM OPENINGS ... [--record FILE]

An opening is a line of "dx,dy" pairs from the centre, Black first. A program loses a game by an
illegal move, by ending, or by overrunning a move's time by more than the tolerance.
"""

import argparse
import json
import math
import queue
import re
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from plystorm.games.gomoku import Gomoku

START_SECONDS = 30
REST_SECONDS = 0.03
"""Some programs drop a command that follows their own move at once."""


class Forfeit(Exception):
    pass


class Program:
    def __init__(self, path: Path, threads: int = 1, rest_seconds: float = REST_SECONDS) -> None:
        self.times: list[float] = []
        self._rest_seconds = rest_seconds
        self._process = subprocess.Popen(
            [path.absolute()], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=path.parent
        )
        self._lines: queue.Queue[tuple[float, str | None]] = queue.Queue()
        self._answered_at = 0.0
        threading.Thread(target=self._read, daemon=True).start()
        self.tell([f"INFO thread_num {threads}"])

    def ask(self, lines: list[str], pattern: str, seconds: float) -> tuple[re.Match, float]:
        """The first line that fits the pattern, and how long it took."""
        time.sleep(max(0.0, self._answered_at + self._rest_seconds - time.monotonic()))
        asked_at = time.monotonic()
        self.tell(lines)
        with suppress(queue.Empty):
            while True:
                left = max(0.0, asked_at + seconds - time.monotonic())
                self._answered_at, line = self._lines.get(timeout=left)
                if line is None or line.startswith("ERROR"):
                    raise Forfeit(line or "crash")
                if match := re.fullmatch(pattern, line):
                    return match, self._answered_at - asked_at
        raise Forfeit("time")

    def tell(self, lines: list[str]) -> None:
        with suppress(BrokenPipeError):
            self._process.stdin.write("".join(f"{line}\r\n" for line in lines).encode())
            self._process.stdin.flush()

    def close(self) -> None:
        self.tell(["END"])
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.5)
        self._process.kill()
        self._process.wait()

    def _read(self) -> None:
        with self._process.stdout:
            for line in self._process.stdout:
                self._lines.put((time.monotonic(), line.decode(errors="replace").strip()))
        self._lines.put((time.monotonic(), None))


def read_openings(paths: list[Path], size: int) -> list[list[tuple[int, int]]]:
    lines = [line for path in paths for line in path.read_text().splitlines() if line.strip()]
    pairs = [re.findall(r"(-?\d+),\s*(-?\d+)", line) for line in lines]
    return [[(int(x) + size // 2, int(y) + size // 2) for x, y in each] for each in pairs]


def play(programs: list[Program], stones: list, options: argparse.Namespace) -> tuple[float, str]:
    """Black's points, and how the game ended. `programs` has Black first, and `stones` grows."""
    game, size = Gomoku(options.size), options.size
    position = game.start()
    for x, y in stones:
        position = game.play(position, game.move_names[y * size + x])
    info = [f"INFO timeout_turn {options.turn_ms}", "INFO timeout_match 100000000", "INFO rule 0"]
    side = 0
    try:
        for side in (0, 1):
            programs[side].ask([f"START {size}"], "OK", START_SECONDS)
            programs[side].tell([*info, f"INFO max_memory {350 << 20}"])
        while game.result(position) is None and len(stones) < options.most_stones:
            side = len(stones) % 2
            if programs[side].times:
                question = ["TURN {},{}".format(*stones[-1])]
            else:
                board = [f"{x},{y},{1 + (ply + side) % 2}" for ply, (x, y) in enumerate(stones)]
                question = ["BOARD", *board, "DONE"]
            seconds = (options.turn_ms + options.tolerance_ms) / 1000
            question.insert(0, "INFO time_left 100000000")
            answer, took = programs[side].ask(question, r"(\d+),\s*(\d+)", seconds)
            programs[side].times.append(took)
            x, y = int(answer[1]), int(answer[2])
            if max(x, y) >= size or (x, y) in stones:
                raise Forfeit("illegal move")
            stones.append((x, y))
            position = game.play(position, game.move_names[y * size + x])
    except Forfeit as reason:
        return side, str(reason)
    return (1 - side, "five") if game.result(position) else (0.5, "draw")


def play_game(number: int, opening: list, options: argparse.Namespace) -> dict:
    """The first program is Black in the even games."""
    with ExitStack() as stack:
        started = map(Program, options.programs, (options.threads, 1))
        programs = [stack.enter_context(closing(each)) for each in started]
        stones = list(opening)
        black, ending = play(programs[::-1] if number % 2 else programs, stones, options)
    return {
        "points": 1 - black if number % 2 else black,
        "ending": ending,
        "stones": stones,
        "ms": [[round(1000 * each) for each in program.times] for program in programs],
    }


def elo(share: float) -> float:
    return 400 * math.log10(share / (1 - share)) if 0 < share < 1 else (share - 0.5) * math.inf


def score_range(points: list[float]) -> tuple[float, float]:
    """Wilson's 95% interval. An opening's two games are not independent, so it counts pairs."""
    pairs = [statistics.mean(points[at : at + 2]) for at in range(0, len(points), 2)]
    share, variance = statistics.mean(pairs), statistics.pvariance(pairs)
    # So many games of pure chance would vary as much. A clean sweep counts each pair once.
    games = len(pairs) * (min(2, share * (1 - share) / variance) if variance else 1)
    doubt = 1.96**2 / games
    reach = math.sqrt(doubt * share * (1 - share) + doubt**2 / 4)
    low, high = ((share + doubt / 2 + sign * reach) / (1 + doubt) for sign in (-1, 1))
    return (0.0 if share == 0 else low), (1.0 if share == 1 else high)


def summary(games: list[dict], options: argparse.Namespace) -> str:
    points = [game["points"] for game in games]
    share, (low, high) = statistics.mean(points), score_range(points)
    lines = [
        f"{options.programs[0].name} against {options.programs[1].name}: "
        f"+{points.count(1)} ={points.count(0.5)} -{points.count(0)}, {share:.1%}, "
        f"Elo {elo(share):+.0f} (95%: {elo(low):+.0f} to {elo(high):+.0f})"
    ]
    for at, path in enumerate(options.programs):
        times = [ms for game in games for ms in game["ms"][at]] or [0]
        lost = [game["ending"] for game in games if game["points"] == at]
        lines.append(
            f"  {path.name}: {len(times)} moves, mean {statistics.mean(times):.0f} ms, slowest "
            f"{max(times)} ms, {sum(ms > options.turn_ms for ms in times)} over the time; "
            f"forfeits: {[each for each in lost if each != 'five'] or 'none'}"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("programs", type=Path, nargs=2)
    parser.add_argument("openings", type=Path, nargs="+")
    parser.add_argument("--size", type=int, default=15)
    parser.add_argument("--turn-ms", type=int, default=200)
    parser.add_argument("--tolerance-ms", type=int, default=1000)
    parser.add_argument("--most-stones", type=int, default=400, help="then a game is a draw")
    parser.add_argument("--threads", type=int, default=1, help="of the first program")
    parser.add_argument("--at-once", type=int, default=1, help="games that are played together")
    parser.add_argument("--record", type=Path, help="keeps the games; a match resumes from it")
    parser.add_argument("--seconds", type=float, default=math.inf, help="begin no game after this")
    options = parser.parse_args()
    openings = read_openings(options.openings, options.size)
    recorded = options.record and options.record.exists()
    games = list(map(json.loads, options.record.read_text().splitlines())) if recorded else []
    ends = time.monotonic() + options.seconds

    def play_in_time(number: int) -> dict | None:
        is_late = time.monotonic() > ends
        return None if is_late else play_game(number, openings[number // 2], options)

    with ThreadPoolExecutor(options.at_once) as pool:
        for game in filter(None, pool.map(play_in_time, range(len(games), 2 * len(openings)))):
            games.append(game)
            if options.record:
                options.record.write_text("".join(json.dumps(each) + "\n" for each in games))
    print(f"{len(games)} of {2 * len(openings)} games.", summary(games, options))


if __name__ == "__main__":
    main()
