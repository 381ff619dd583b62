"""A step is one round's work on a range of shards. It only reads pieces and writes new ones.

So it may be repeated, killed, or run on any host.
"""

import secrets
from collections.abc import Generator
from time import perf_counter
from typing import Any, Literal

import msgspec

from plystorm.errors import RequestError
from plystorm.kernels import load_kernel
from plystorm.scoring.tablebase.packing import Packing
from plystorm.scoring.tablebase.pieces import SHARDS, Column, Piece, Shelf
from plystorm.scoring.tablebase.table import Count
from plystorm.scoring.tablebase.walks import Walk

Kind = Literal["down", "link", "up", "write"]

GROWING: tuple[Column, ...] = "keys", "facts", "symmetric", "edges", "decided"
SMALL_BYTES = 2**18
"""A round adds to a smaller piece of those columns, or a long game would have a file for each."""
PAUSE_SECONDS = 0.001


class Round(msgspec.Struct):
    """All that its steps need to know."""

    kind: Kind
    number: int
    """The rounds down count from 0, and those up from 1."""
    root: list[int]
    folds: bool
    packing: Packing
    pieces: list[Piece] = []
    positions: int = 0
    bar: int = 0
    salt: int = 0
    piece_bytes: int = 2**17
    """A step writes a piece whenever it has so much of one column."""


class Done(msgspec.Struct):
    first: int
    end: int
    pieces: list[Piece] = []
    replaced: list[str] = []
    """The small pieces that it has added to."""
    found: int = 0
    most: int = 0
    counts: list[Count] = []
    misfit: list[int] | None = None
    """A state that the packing does not take, at which the step has given up."""
    seconds: float = 0.0


def take_step(
    walk: Walk, shelf: Shelf, round_: Round, first: int, end: int
) -> Generator[None, None, Done]:
    """Yields about every millisecond."""
    kernel, done = load_kernel("_tablebase"), Done(first, end)
    try:
        began = perf_counter()
        for _ in _work(_kernel_step(walk, shelf, round_, done), shelf, round_, done):
            done.seconds += perf_counter() - began
            yield
            began = perf_counter()
        done.seconds += perf_counter() - began
    except kernel.Misfit as misfit:
        done.misfit = list(misfit.args[0])
    except kernel.Damaged:
        raise RequestError("internal", None, "a file of the tablebase's build is damaged") from None
    except OverflowError:
        message = f"{walk.game.name} has too many positions: the limit is about 50 billion"
        raise RequestError("over_limit", "game", message) from None
    return done


def _kernel_step(walk: Walk, shelf: Shelf, round_: Round, done: Done) -> Any:
    shards = done.first, done.end

    def read(column: Column) -> list[Any]:
        own = (each for each in round_.pieces if each.column == column)
        return [shelf.read(each.name, *shards) for each in own if each.meets(*shards)]

    kernel = load_kernel("_tablebase")
    common = kernel.Keys(walk.walker(), round_.packing), *shards, read
    if round_.kind == "write":
        return kernel.Write(*common, round_.positions, round_.salt)
    if round_.kind != "down":
        deciding = kernel.Link if round_.kind == "link" else kernel.Up
        return deciding(*common, round_.number, round_.bar)
    step = kernel.Down(*common)
    if not round_.number and not done.first:
        step.send_root(round_.root)
    return step


def _work(step: Any, shelf: Shelf, round_: Round, done: Done) -> Generator[None, None, None]:
    last = {each.column: each for each in round_.pieces if done.end - done.first == SHARDS}
    goes_on = True
    while goes_on:
        goes_on = step.run(PAUSE_SECONDS)
        for column, output in step.outputs.items():
            if output.size > (round_.piece_bytes if goes_on else 0):
                earlier = last.pop(column, None)
                if earlier and column in GROWING and earlier.size < SMALL_BYTES:
                    output.put_first(shelf.read(earlier.name))
                    done.replaced.append(earlier.name)
                name, size = f"{secrets.token_hex(8)}.{column}", output.size
                content, first, end = output.take()
                yield from shelf.write(name, content)
                done.pieces.append(Piece(column, name, first, end, size))
        yield
    done.found, done.most = step.found, step.most
    done.counts = [Count(*each) for each in step.counts()]
