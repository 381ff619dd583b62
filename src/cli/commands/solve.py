"""`plystorm solve` and `plystorm verify`: a long solve, and the check of its proof."""

import json
import random
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from plystorm.cli.board_view import describe
from plystorm.cli.options import Board, EngineOptions, SearchOptions, with_option_groups
from plystorm.cli.solve_view import SolveView, StatusLine, claim_in_words
from plystorm.cli.terminal import FAILURE, INTERRUPTED, complain, error_reply, note, show
from plystorm.cli.watch import first_interrupt
from plystorm.engine.base import BaseEngine
from plystorm.engine.long_solve import LongSolve, Standing
from plystorm.engine.verification import search_again
from plystorm.errors import RequestError, Unavailable
from plystorm.games.wording import counted
from plystorm.host import default_table_mb
from plystorm.proofs import checker, file
from plystorm.protocol.position import game_of
from plystorm.settings import Settings

TABLE_MB = 1024
"""Unless the settings ask for more, or the machine has less than four times as much."""
_OTHER_ENDS = "depth", "deadline_ms", "clock_ms", "full_tree", "at_least"

Status = Annotated[
    bool, typer.Option("--progress/--no-progress", help="Show progress on standard error.")
]


@with_option_groups
def solve(
    position: Board = None,
    *,
    save: Annotated[
        Path, typer.Option(dir_okay=False, help="Keeps the progress, and in the end the proof.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")] = False,
    progress: Status = True,
    request: SearchOptions,
    engine: EngineOptions,
) -> None:
    """Solve a position, however long it takes. The same command goes on from where it stopped."""
    with error_reply(as_json):
        fields = _solve_fields(request, position)
        seconds = fields.pop("time_ms", float("inf")) / 1000
        timeout = engine.timeout or float("inf")
        with (
            _open(engine) as opened,
            first_interrupt() as interrupted,
            StatusLine(progress) as line,
        ):
            view = SolveView(line)

            def goes_on(standing: Standing) -> bool:
                view.show(standing)
                if standing.seconds >= timeout:
                    raise Unavailable(f"no reply within {timeout:g} s; {save} has the progress")
                return standing.seconds < seconds and not interrupted.is_set()

            def on_searched(done: int, bounds: int) -> None:
                line.show_searched(done, bounds)
                if interrupted.is_set():
                    raise KeyboardInterrupt

            reply = LongSolve(opened, fields, save).run(goes_on, on_searched)
    if reply.stopped == "cancelled" and not interrupted.is_set():
        reply["stopped"] = "time" if view.seconds >= seconds else "cancelled"
    show(json.dumps(reply) if as_json else describe(reply, game_of(fields).first_column))
    if reply.stopped == "solved":
        note(f"The proof is in {save}; `plystorm verify` checks it.")
        return
    note(f"Not solved yet. The same command goes on from {save}.")
    if reply.stopped != "time":
        raise typer.Exit(INTERRUPTED if interrupted.is_set() else FAILURE)


@with_option_groups
def verify(
    proof: Annotated[
        Path, typer.Argument(metavar="FILE", exists=True, dir_okay=False, help="A finished solve.")
    ],
    *,
    sample: Annotated[
        int | None, typer.Option(min=0, help="Search only so many leaves, drawn at random.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Makes the sample repeatable.")] = None,
    progress: Status = True,
    engine: EngineOptions,
) -> None:
    """Check a proof with the game's rules, and search its leaves again."""
    try:
        header, rows = file.read(proof)
        leaves = chosen = checker.check(header, rows)
        if sample is not None and sample < len(leaves):
            chosen = sorted(random.Random(seed).sample(leaves, sample))
        with _open(engine) as opened, StatusLine(progress) as line:
            search_again(opened, header, chosen, line.show_searched, engine.timeout)
    except file.Flaw as flaw:
        complain(f"{proof}: {flaw}")
        raise typer.Exit(FAILURE) from None
    holds = "holds" if chosen is leaves else "holds as far as it was checked"
    show(f"The proof {holds}: {claim_in_words(header)}.")
    searched = f"{len(chosen):,} of its {len(leaves):,} leaves were searched again"
    show(f"Its {counted(len(rows), 'position')} follow the rules, and {searched}.")


def _solve_fields(request: SearchOptions, position: str | None) -> dict[str, Any]:
    for name in _OTHER_ENDS:
        if getattr(request, name) is not None:
            message = f"a solve goes on to the end, and takes no --{name.replace('_', '-')}"
            raise RequestError("bad_field", name, message)
    return request.checked(position, solve=True)


def _open(engine: EngineOptions) -> BaseEngine:
    if engine.cluster or engine.table_mb:
        return engine.open()
    table_mb = max(Settings.for_this_host().table_mb, default_table_mb(TABLE_MB))
    return replace(engine, table_mb=table_mb).open()
