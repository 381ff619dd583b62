"""Other people's programs as opponents: Zebra at Othello, and Fairy-Stockfish at Breakthrough."""

import ctypes
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.learning.apart import Think
from plystorm.engine.match.players import Choice, Chooser, Turn
from plystorm.games.rules import Rules

ZEBRA_HASH_BITS = 22
ZEBRA_SECONDS = 10_000_000
"""Its own program's way to say that there is no limit."""


def zebra(library: Path, depth: int) -> Think:
    """With no book, and an exact solve from twice as many empty cells as its depth."""
    os.chdir(library.parent)  # where it looks for coeffs2.bin
    program, known = ctypes.CDLL(str(library)), ["no game yet"]
    program.toggle_status_log(0)
    program.global_setup(0, ZEBRA_HASH_BITS)
    program.threads_init(1)

    def think(moves: tuple[str, ...], _seed: int) -> str:
        if list(moves[: len(known)]) != known:
            program.game_init(None, ctypes.byref(ctypes.c_int()))
            program.setup_hash(1)
            known.clear()
        # Black is 0 and White 2, and a cell is ten times its row plus its column.
        for move in moves[len(known) :]:
            if move != "pass":
                program.make_move(len(known) % 2 * 2, 10 * int(move[1]) + ord(move[0]) - 96, 1)
            known.append(move)
        program.start_move(ctypes.c_double(ZEBRA_SECONDS), ctypes.c_double(0), len(moves) + 4)
        side, report = len(moves) % 2 * 2, ctypes.create_string_buffer(256)
        depths = depth, 2 * depth, 2 * depth
        cell = program.compute_move(side, 1, ZEBRA_SECONDS, 0, 0, 0, *depths, 0, report)
        return "pass" if cell < 0 else f"{chr(96 + cell % 10)}{cell // 10}"

    return think


class FairyStockfish:
    """Over UCI, on one thread."""

    time_control = None

    def __init__(self, path: Path, game: Rules[Any], time_ms: int) -> None:
        self.identity = f"{path} {time_ms}"
        self._path, self._game, self._time_ms = path, game, time_ms

    @contextmanager
    def join(self, seed: int) -> Iterator[Chooser]:
        def ask(answer: str, *commands: str) -> list[str]:
            print(*commands, sep="\n", file=process.stdin, flush=True)
            return next(line for line in process.stdout if line.startswith(answer)).split()

        def choose(turn: Turn) -> Choice:
            position = "position startpos moves " + " ".join(map(_in_uci, turn.moves))
            best = ask("bestmove", position, f"go movetime {self._time_ms}")[1]
            named = {_in_uci(move): move for move in self._game.moves(turn.position)}
            return Choice(named.get(best, best))

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([self._path], text=True, **pipes) as process:
            ask("uciok", "uci")
            options = "UCI_Variant value breakthrough", "Threads value 1", "Hash value 64"
            ask("readyok", *(f"setoption name {each}" for each in options), "isready")
            yield choose


def _in_uci(move: str) -> str:
    return move[:2] + move[3:]
