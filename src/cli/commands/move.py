"""`plystorm move`: the best move in one position."""

import json
from typing import Annotated, Any

import typer

from plystorm.cli.board_view import describe
from plystorm.cli.options import (
    Board,
    EngineOptions,
    InputForm,
    Progress,
    RequestOptions,
    with_option_groups,
)
from plystorm.cli.terminal import error_reply, show
from plystorm.cli.watch import watch_search
from plystorm.protocol.position import game_of


@with_option_groups
def move(
    position: Board = None,
    *,
    input_format: InputForm = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reply as JSON.")] = False,
    request_id: Annotated[str | None, typer.Option("--id", help="Echoed in the reply.")] = None,
    meta: Annotated[str | None, typer.Option(help="JSON or text, echoed in the reply.")] = None,
    progress: Progress = None,
    request: RequestOptions,
    engine: EngineOptions,
) -> None:
    """Draw the board with each move's value. Ctrl-C gives the best move so far."""
    with error_reply(as_json, request_id):
        fields = request.checked(position, input_format, id=request_id, meta=_json_or_text(meta))
        with engine.open() as opened:
            reply = watch_search(opened, fields, timeout=engine.timeout, progress=progress)
    show(json.dumps(reply) if as_json else describe(reply, game_of(fields).first_column))


def _json_or_text(text: str | None) -> Any:
    try:
        return text and json.loads(text)
    except (ValueError, RecursionError):
        return text
