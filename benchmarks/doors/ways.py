"""Each way to have positions searched. It gives the lines that it searched, and their scores."""

import csv
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from threading import Event, Thread
from typing import Any
from uuid import uuid4

import plystorm
from benchmarks.doors.work import TABLE_MB, Line, Work
from plystorm.web.app import create_app
from plystorm.web.server import Server, bind
from plystorm.web.stored.database import Database

PROGRAM = Path(sys.executable).with_name("plystorm")
PROCESSES, TREES, GAMES = 3, 100, 20
"""The slower ways take only so many of the positions."""

Found = tuple[list[Line], list[int] | None]
Ask = Callable[..., Any]


def command(*arguments: object, typed: str = "") -> str:
    words = [PROGRAM, *map(str, arguments)]
    return subprocess.run(
        words, input=typed, capture_output=True, text=True, check=True, timeout=600
    ).stdout


@contextmanager
def served(engine: plystorm.Engine, folder: Path) -> Iterator[Ask]:
    """The server is a thread, so that its table can be cleared. One request is open at a time."""

    def ask(method: str, path: str, body: object = None) -> Any:
        text = None if body is None else json.dumps(body)
        client.request(method, path, text, {"Content-Type": "application/json"})
        response = client.getresponse()
        content = response.read()
        assert response.status < 300, (path, content)
        return json.loads(content) if content[:1] in (b"{", b"[") else content

    app, ready = create_app(engine, Database(folder / "games"), max_searches=128), Event()
    server = Server(app, ready.set, lambda: None)
    server.config.timeout_keep_alive = 3600
    with bind("127.0.0.1", 0) as listener:
        (thread := Thread(target=server.run, args=([listener],), daemon=True)).start()
        assert ready.wait(30)
        client = HTTPConnection(*listener.getsockname(), timeout=600)
        yield ask
        server.should_exit = True
        thread.join(30)


@dataclass
class Ways:
    work: Work
    lines: list[Line]
    engine: plystorm.Engine
    ask: Ask
    folder: Path

    def __post_init__(self) -> None:
        self.boards = list(map(self.work.board, self.lines))
        self.requests = [self.work.fields | {"board": board} for board in self.boards]
        (self.folder / "boards.txt").write_text("\n".join(self.boards))

    def all(self) -> dict[str, Callable[[], Found]]:
        ways = {
            "score_many": self.score_many,
            "analyze": lambda: self.each(self.engine.analyze),
            "submit": lambda: self.each(lambda each: self.engine.submit(each).result()),
            "analyze_many": lambda: self.scores(self.engine.analyze_many(self.requests)),
            "tree": lambda: self.each(lambda each: {"score": self.engine.tree(each).score}, TREES),
            "POST /v1/analyze": lambda: self.posted("/v1/analyze"),
            "POST /next-move/": lambda: self.posted("/next-move/"),
            "POST /v1/tree": lambda: self.posted("/v1/tree", TREES),
            "POST /v1/analyze/batch": self.batch,
            "plystorm move": lambda: self.each_run("move", *self.work.limit, "--json"),
            "plystorm tree": lambda: self.each_run("tree", *self.work.limit, "--format=json"),
            "plystorm analyze": self.analyze_file,
            "plystorm analyze, to CSV": self.analyze_to_csv,
        }
        if self.work.depth:
            return ways | {"plystorm review": self.review, "match": self.match}
        return ways | {"plystorm solve": self.solve, "plystorm verify": self.verify}

    def scores(self, replies: Any) -> Found:
        scores = [each["score"] for each in replies]
        return self.lines[: len(scores)], scores

    def each(self, answer: Callable[[Any], Any], most: int | None = None) -> Found:
        return self.scores(map(answer, self.requests[:most]))

    def score_many(self) -> Found:
        return self.lines, self.engine.score_many(self.boards, **self.work.fields).tolist()

    def posted(self, path: str, most: int | None = None) -> Found:
        return self.each(lambda each: self.ask("POST", path, each), most)

    def batch(self) -> Found:
        return self.scores(self.ask("POST", "/v1/analyze/batch", self.requests))

    def each_run(self, name: str, *flags: str) -> Found:
        runs = (command(name, each, *self.work.flags, *flags) for each in self.boards[:PROCESSES])
        return self.scores(map(json.loads, runs))

    def analyze_file(self) -> Found:
        return self.scores(map(json.loads, self._on_file("analyze", "boards.txt", "json")))

    def analyze_to_csv(self) -> Found:
        rows = csv.DictReader(self._on_file("analyze", "boards.txt", "csv"))
        return self.lines, [int(each["score"]) for each in rows]

    def solve(self) -> Found:
        self.proof = self.folder / uuid4().hex
        flags = *self.work.flags, "--json", f"--save={self.proof}"
        return self.scores([json.loads(command("solve", self.boards[0], *flags))])

    def verify(self) -> Found:
        command("verify", self.proof, *self.work.flags[1:])
        return self.lines[:1], None

    def review(self) -> Found:
        games = self.lines[: max(1, min(GAMES, len(self.lines) // 10))]
        (self.folder / "games.txt").write_text("\n".join(map(" ".join, games)))
        reviews = map(json.loads, self._on_file("review", "games.txt", "json"))
        scores = [move["best_score"] for each in reviews for move in each["moves"]]
        return [each[:ply] for each in games for ply in range(len(each))], scores

    def match(self) -> Found:
        sides, games = [self.work.fields] * 2, GAMES if self.work.depth == 1 else 2
        options = {"games": games, "threads": 1, "table_mb": TABLE_MB, "max_plies": self.work.plies}
        played = [
            list(each.moves) for each in plystorm.match(*sides, record=False, **options).games
        ]
        return [each[:ply] for each in played for ply in range(4, len(each))], None

    def _on_file(self, name: str, file: str, form: str) -> list[str]:
        flags = *self.work.flags, *self.work.limit, f"--format={form}"
        return command(name, self.folder / file, *flags).splitlines()
