"""A match between two Gomocup programs: each opening with both colours.

    python -m benchmarks.scoring.gomoku.match PROGRAM OTHER_PROGRAM OPENINGS ... [--record DIR]

An opening is a line of "dx,dy" pairs from the centre, Black first. A program loses a game by an
illegal move, by ending, or by overrunning a move's time by more than the tolerance.
"""

import argparse
import math
import queue
import re
import statistics
import subprocess
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from plystorm.engine.match.players import Choice, Chooser, Forfeit
from plystorm.engine.match.runner import play_match
from plystorm.games.gomoku import Gomoku

START_SECONDS = 30
REST_SECONDS = 0.03
"""Some programs drop a command that follows their own move at once."""


class Program:
    def __init__(self, path: Path, threads: int = 1, rest_seconds: float = REST_SECONDS) -> None:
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


class GomocupPlayer:
    """A program, started anew for each game."""

    time_control = None

    def __init__(self, path: Path, game: Gomoku, turn_ms: int, tolerance_ms: int, threads: int):
        checksum = zlib.crc32(path.read_bytes())
        self.identity = f"{path.absolute()} {checksum} {turn_ms} {tolerance_ms} {threads}"
        self.times_ms: list[float] = []
        """Without the rests between moves, which the runner's times include."""
        self._path, self._game, self._threads = path, game, threads
        self._turn_ms, self._seconds = turn_ms, (turn_ms + tolerance_ms) / 1000

    @contextmanager
    def join(self, seed: int) -> Iterator[Chooser]:
        info = f"timeout_turn {self._turn_ms}", "timeout_match 100000000", "rule 0"
        with closing(Program(self._path, self._threads)) as program:
            program.ask([f"START {self._game.width}"], "OK", START_SECONDS)
            program.tell([f"INFO {each}" for each in (*info, f"max_memory {350 << 20}")])
            turns = count()
            yield lambda turn: self._choose(program, turn.moves, is_first=not next(turns))

    def _choose(self, program: Program, moves: Sequence[str], is_first: bool) -> Choice:
        names, size = self._game.move_names, self._game.width
        stones = ["{1},{0}".format(*divmod(names.index(move), size)) for move in moves]
        board = [f"{stone},{1 + (len(moves) - ply) % 2}" for ply, stone in enumerate(stones)]
        question = ["BOARD", *board, "DONE"] if is_first else [f"TURN {stones[-1]}"]
        question.insert(0, "INFO time_left 100000000")
        answer, took = program.ask(question, r"(\d+),\s*(\d+)", self._seconds)
        self.times_ms.append(1000 * took)
        x, y = int(answer[1]), int(answer[2])
        return Choice(names[y * size + x] if max(x, y) < size else answer[0])


def read_openings(paths: list[Path], game: Gomoku) -> list[list[str]]:
    lines = [line for path in paths for line in path.read_text().splitlines() if line.strip()]
    pairs, size = [re.findall(r"(-?\d+),\s*(-?\d+)", line) for line in lines], game.width
    centre = size // 2 * (size + 1)
    return [[game.move_names[centre + int(y) * size + int(x)] for x, y in each] for each in pairs]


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
    parser.add_argument("--record", type=Path, help="a folder for the games, to resume from")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after this")
    options = parser.parse_args()
    game = Gomoku(options.size)
    openings = read_openings(options.openings, game)
    players = [
        GomocupPlayer(path, game, options.turn_ms, options.tolerance_ms, threads)
        for path, threads in zip(options.programs, (options.threads, 1), strict=True)
    ]
    result = play_match(
        game,
        players,
        games=2 * len(openings),
        openings=openings,
        max_plies=options.most_stones,
        at_once=options.at_once,
        seconds=options.seconds,
        folder=options.record,
    )
    print(f"{len(result.games)} of {2 * len(openings)} games. {result}")
    for at, (path, player) in enumerate(zip(options.programs, players, strict=True)):
        times = player.times_ms or [0]
        lost = [each.ending for each in result.games if each.points == at]
        print(
            f"  {path.name}: {len(times)} moves in this run, mean {statistics.mean(times):.0f} ms, "
            f"slowest {max(times):.0f} ms, {sum(ms > options.turn_ms for ms in times)} over the "
            f"time; forfeits: {[each for each in lost if each != 'rules'] or 'none'}"
        )


if __name__ == "__main__":
    main()
