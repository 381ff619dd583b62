"""What the topology itself costs: small boards, whole trees, and doing nothing."""

import json
import os
import random
import time
from collections import Counter
from contextlib import closing
from statistics import mean, median

import plystorm
from benchmarks.cluster_wire import Wire, echo_loop
from plystorm.cluster.local import LocalCluster
from plystorm.settings import REPLIES_TOPIC, REQUESTS_TOPIC
from tests.plain_tictactoe import unfinished_boards, value

BOARDS = 30_000
ROUNDS = 3
TRIPS_PER_ROUND = 200
TREES = {"tictactoe": 5_478, "connect4:4x4": 161_029}
SLOW_TREE_MS = 8_000
IDLE_SECONDS = 15


def boards(count: int) -> list[bytes]:
    """Requests for unfinished positions, drawn evenly, each under a new id."""
    prefix, drawn = os.urandom(4).hex(), random.Random(count).choices(unfinished_boards(), k=count)
    return [
        json.dumps({"id": f"{prefix}-{at}", "board": board}).encode()
        for at, board in enumerate(drawn)
    ]


def check(replies: list[bytes]) -> None:
    parsed = [json.loads(reply) for reply in replies]
    assert len({reply["id"] for reply in parsed}) == len(parsed), "a reply came twice"
    assert all(reply["score"] == value(reply["board"].replace("/", "")) for reply in parsed)


def round_trip(cluster: LocalCluster) -> None:
    with closing(Wire(cluster.settings, REQUESTS_TOPIC, REPLIES_TOPIC)) as wire:
        with echo_loop(cluster.settings, _warm_up(wire)) as echo:
            echo.exchange(boards(2000))
            ours, bare = [], []
            for _ in range(ROUNDS):
                trips = [wire.exchange([each]) for each in boards(TRIPS_PER_ROUND)]
                check([replies[0] for _, replies in trips])
                ours += [seconds for seconds, _ in trips]
                bare += [echo.exchange([each])[0] for each in boards(TRIPS_PER_ROUND)]
    print(
        f"round trip: {median(ours) * 1000:.2f} ms, echo {median(bare) * 1000:.2f} ms, "
        f"ratio {median(ours) / median(bare):.2f}"
    )


def throughput(cluster: LocalCluster) -> None:
    with closing(Wire(cluster.settings, REQUESTS_TOPIC, REPLIES_TOPIC)) as wire:
        size = _warm_up(wire)
        with echo_loop(cluster.settings, size) as echo:
            echo.exchange(boards(2000))
            ours, bare, before = [], [], processor_seconds(cluster)
            for _ in range(ROUNDS):
                seconds, replies = wire.exchange(boards(BOARDS))
                check(replies)
                ours.append(BOARDS / seconds)
                bare.append(BOARDS / echo.exchange(boards(BOARDS))[0])
    print(
        f"throughput: {median(ours):,.0f} boards/s, echo {median(bare):,.0f}/s with replies of "
        f"{size} bytes, ratio {median(ours) / median(bare):.2f}"
    )
    print_costs("us a board", processor_seconds(cluster) - before, 1e6 / BOARDS / ROUNDS)


def full_tree(cluster: LocalCluster) -> None:
    """With a batch size of 1 a tree is stopped after a while, and its rate so far counts."""
    batch = cluster.settings.batch
    batched = _tree_rates(cluster, {})
    cluster.redeploy(batch=1)
    try:
        singly = _tree_rates(cluster, {"time_ms": SLOW_TREE_MS})
    finally:
        cluster.redeploy(batch=batch)
    for game in TREES:
        print(
            f"full tree of {game}: {batched[game]:,.0f} positions/s, with a batch size of 1 "
            f"{singly[game]:,.0f}, ratio {batched[game] / singly[game]:.1f}"
        )


def idle(cluster: LocalCluster) -> None:
    before = processor_seconds(cluster)
    time.sleep(IDLE_SECONDS)
    used = processor_seconds(cluster) - before
    print(f"idle: {used.total() / IDLE_SECONDS:.3f} of a core")
    print_costs("% of a core", used, 100 / IDLE_SECONDS)


def processor_seconds(cluster: LocalCluster) -> Counter[str]:
    used: Counter[str] = Counter()
    for member in cluster.members():
        used[member.name] += sum(member.process.cpu_times()[:2])
    return used


def print_costs(unit: str, used: Counter[str], scale: float) -> None:
    shares = (f"{name} {seconds * scale:.1f}" for name, seconds in used.most_common())
    print(f"  {unit}: {', '.join(shares)}")


def _warm_up(wire: Wire) -> int:
    """Returns the mean size of a reply."""
    return round(mean(map(len, wire.exchange(boards(2000))[1])))


def _tree_rates(cluster: LocalCluster, limits: dict[str, int]) -> dict[str, float]:
    rates = {}
    with plystorm.connect(settings=cluster.settings) as engine:
        engine.analyze(board="X...O....", full_tree=True, timeout=60)
        for game, positions in TREES.items():
            began = time.perf_counter()
            reply = engine.analyze(game=game, full_tree=True, timeout=120, **limits)
            rates[game] = reply["positions"] / (time.perf_counter() - began)
            assert reply.stopped == "time" or (reply.positions, reply.score) == (positions, 0)
    return rates
