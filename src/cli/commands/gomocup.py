"""`plystorm gomocup`: plays gomoku under a tournament manager, by the Gomocup protocol."""

import io
import sys
from contextlib import closing
from typing import Annotated, NoReturn

import typer

from plystorm.cli.gomocup.brain import Brain
from plystorm.cli.gomocup.thinker import MOST_THREADS
from plystorm.cli.main import main as run_command
from plystorm.display.phrases import printable
from plystorm.host import default_table_mb

TABLE_MB = default_table_mb(256)


def gomocup(
    table_mb: Annotated[
        int, typer.Option(min=1, help="The most that the table may take, in MB.")
    ] = TABLE_MB,
    threads: Annotated[
        int, typer.Option(min=1, max=MOST_THREADS, help="Tournaments allow one.")
    ] = 1,
) -> None:
    """Play gomoku under a Gomocup manager, on standard input and output."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    lines = filter(None, (" ".join(line.split()) for line in sys.stdin))
    with closing(Brain(lines, table_mb, threads)) as brain:
        for answer in brain.answers():
            print(printable(answer), flush=True)


def main() -> NoReturn:
    """`pbrain-plystorm`, since managers look for a program with such a name."""
    run_command(["gomocup", *sys.argv[1:]])
