"""Writing to a terminal, and the exit statuses."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

import typer

FAILURE = 1
BAD_INPUT = 2
ERASE_LINE = "\r\x1b[K"

_kept: list[TextIO] = []


def status_of(code: str) -> int:
    """The exit status for an error reply's code."""
    return FAILURE if code == "internal" else BAD_INPUT


def printable(text: str) -> str:
    """Spells out control characters, so that a user's text cannot drive the terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


@contextmanager
def results_apart() -> Iterator[None]:
    """Keeps standard output for results. Whatever a plug-in prints goes to standard error."""
    _kept.append(results())
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _kept.pop()


def results() -> TextIO:
    return _kept[-1] if _kept else sys.stdout


def show(text: str) -> None:
    """Prints a result. Its colours reach only a terminal, unless the environment says otherwise."""
    colour = None
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        colour = False
    elif os.environ.get("FORCE_COLOR"):
        colour = True
    typer.echo(text, results(), color=colour)


@contextmanager
def notice(text: str) -> Iterator[None]:
    """Says on a terminal what is being waited for, and erases that afterwards."""
    shown = sys.stderr.isatty()
    if shown:
        print(text, end="", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        if shown:
            print(ERASE_LINE, end="", file=sys.stderr, flush=True)


def complain(message: str) -> None:
    print("plystorm:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
