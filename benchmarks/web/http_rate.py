"""The server's rate on tic-tac-toe beside an empty route's, and its delay under long searches.

python -m benchmarks.web.http_rate [--seconds 0.4]
"""

import argparse
import json
import multiprocessing
import selectors
import socket
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from random import Random

from fastapi import Response

import plystorm
from plystorm.games.catalog import registry
from plystorm.web.app import create_app
from plystorm.web.server import Server, bind
from plystorm.web.stored.database import Database
from tests.plain_tictactoe import unfinished_boards

ROUNDS = 9
LONG_SEARCHES = 8
LOADS = {
    "no other search": None,
    "Connect Four solves": {"game": "connect4:9x7", "solve": True},
    "a plug-in's solves": {"game": "othello", "solve": True},
}

Address = tuple[str, int]


def serve(listener: socket.socket, folder: str) -> None:
    """What `plystorm serve` runs, with one route more, which is matched before all others."""
    registry.add_file(Path(__file__).parents[2] / "examples" / "othello.py")
    with plystorm.Engine() as engine:
        app = create_app(engine, Database(Path(folder, "games")), max_searches=128)

        @app.post("/empty")
        async def empty() -> Response:
            return Response(b"{}", media_type="application/json")

        app.router.routes.insert(0, app.router.routes.pop())
        Server(app, lambda: None, engine.close).run([listener])


def message(path: str, fields: object) -> bytes:
    body = json.dumps(fields)
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json"
    return f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def delays(
    address: Address, messages: Iterator[bytes], clients: int, seconds: float
) -> list[float]:
    """Each client sends its next request on getting a reply. Bare sockets keep their cost low."""
    taken = []
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        sent_at = {}
        for _ in range(clients):
            client = stack.enter_context(socket.create_connection(address, timeout=30))
            selector.register(client, selectors.EVENT_READ, (client, bytearray()))
            sent_at[client] = time.perf_counter()
            client.sendall(next(messages))
        end = time.perf_counter() + seconds
        while time.perf_counter() < end or not taken:
            for key, _ in selector.select(30):
                client, reply = key.data
                reply += client.recv(65_536)
                if not reply.startswith(b"HTTP/1.1 200"):
                    raise SystemExit(f"the server replied {bytes(reply)!r}")
                if reply.endswith(b"}"):
                    reply.clear()
                    taken.append(time.perf_counter() - sent_at[client])
                    sent_at[client] = time.perf_counter()
                    client.sendall(next(messages))
    return taken


def measure(address: Address, seconds: float) -> None:
    boards = sorted(unfinished_boards())
    Random(0).shuffle(boards)
    empty, searched = (
        cycle([message(path, {"board": board}) for board in boards])
        for path in ("/empty", "/v1/analyze")
    )
    for clients in (1, 16):
        counts = [
            [len(delays(address, each, clients, seconds)) for each in (empty, searched)]
            for _ in range(ROUNDS)
        ]
        base, rate = (statistics.median(each) / seconds for each in zip(*counts, strict=True))
        print(f"{clients:2} clients: empty {base:.0f}/s, searched {rate:.0f}/s ({rate / base:.2f})")

    for name, load in LOADS.items():
        with ExitStack() as stack:
            for _ in range(LONG_SEARCHES if load else 0):
                waiting = stack.enter_context(socket.create_connection(address))
                waiting.sendall(message("/v1/analyze", load))
            time.sleep(0.5)
            taken = sorted(delays(address, searched, 1, 5 * seconds))
        median, slow = (1000 * taken[int(len(taken) * share)] for share in (0.5, 0.99))
        print(f"beside {name}: median {median:.2f} ms, 99th percentile {slow:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.4, help="of each timing")
    seconds = parser.parse_args().seconds
    with bind("127.0.0.1", 0) as listener, tempfile.TemporaryDirectory() as folder:
        listener.listen()
        server = multiprocessing.Process(target=serve, args=(listener, folder))
        server.start()
        try:
            measure(listener.getsockname(), seconds)
        finally:
            server.kill()
            server.join()


if __name__ == "__main__":
    main()
