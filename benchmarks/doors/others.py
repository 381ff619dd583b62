"""The commands and routes that have no search to be compared with."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.doors.ways import Ask, command
from benchmarks.doors.work import OTHELLO, Line, Work
from tests.web.served import Served

Timed = Iterator[tuple[str, float]]


def seconds_of(do: Callable[..., object], *arguments: object, **options: object) -> float:
    began = time.perf_counter()
    do(*arguments, **options)
    return time.perf_counter() - began


def routes(ask: Ask, work: Work, line: Line) -> Timed:
    """One stored game goes through all of its routes."""
    query = urlencode({"game": work.game, "moves": " ".join(line)})
    for path in f"/v1/position?{query}", f"/v1/picture?{query}", "/v1/appearances":
        yield f"GET {path.partition('?')[0]}", seconds_of(ask, "GET", path)
    game = {"id": "ID", "game": work.game, "moves": line[:-1]}
    yield "POST /v1/games", seconds_of(ask, "POST", "/v1/games", game)
    for method, path, body in (
        ("POST", "/v1/games/ID/moves", {"move": line[-1], "ply": len(line) - 1}),
        ("POST", "/v1/games/ID/undo", {}),
        ("PATCH", "/v1/games/ID", {"level": 5}),
        ("GET", "/v1/games/ID", None),
        ("GET", "/v1/games/ID/export", None),
        ("GET", "/v1/games/ID/review?time_ms=1", None),
        ("GET", "/v1/games", None),
        ("DELETE", "/v1/games/ID", None),
        ("POST", "/v1/analyze", {"id": "ID", "board": "XX.OO...."}),
        ("GET", "/v1/tree?id=ID", None),
        ("POST", "/v1/cancel", {"cancel": "ID"}),
        ("POST", "/tictoc/startnewgame", None),
        ("POST", "/tictoc/moveapi", {"action": "01", "letter": "X"}),
        ("POST", "/tictoc/list", {"board": "120000000"}),
        ("GET", "/tictoc/lastsessionapi", None),
        ("GET", "/tictoc/list", None),
        ("DELETE", "/tictoc/deleteall", None),
        ("GET", "/", None),
        ("GET", "/healthz", None),
        ("GET", "/metrics", None),
    ):
        yield f"{method} {path}", seconds_of(ask, method, path, body)


def until_served(home: Path) -> float:
    began = time.perf_counter()
    with Served(home):
        return time.perf_counter() - began


def commands(folder: Path) -> Timed:
    yield "--version", seconds_of(command, "--version")
    yield "check-game of Othello", seconds_of(command, "check-game", OTHELLO)
    yield (
        "play, one move",
        seconds_of(command, "play", "--game=connect4", "--depth=2", typed="4\nq\n"),
    )
    yield "gomocup, to its start", seconds_of(command, "gomocup", typed="START 15\nEND\n")
    yield "serve, to its start", until_served(folder)
    yield "robot mat", seconds_of(command, "robot", "mat", folder / "mat.pdf")
    yield "robot play, a simulated game", seconds_of(command, "robot", "play", "--simulate")
    learn = "learn", f"--game-file={OTHELLO}", "--game=othello", "--threads=1"
    yield "learn, asked to take 30 s", seconds_of(command, *learn, "--minutes=0.5")
    for game in "connect4:4x4", "connect4:5x4":
        for name, *flags in (
            ["book build", "--plies=4", "--threads=1"],
            ["tablebase build", "--threads=1"],
            ["tablebase info"],
            ["tablebase export", f"--output={folder / game[-3:]}.parquet", "--threads=1"],
            ["tablebase verify", "--sample=10000", "--threads=1"],
        ):
            yield f"{name} of {game}", seconds_of(command, *name.split(), f"--game={game}", *flags)
