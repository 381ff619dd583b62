"""`plystorm tree`: the scored tree of a position, or of a request that the cluster holds."""

from typing import Annotated, Literal

import typer

import plystorm
from plystorm.cli.options import Board, EngineOptions, InputForm, SearchOptions, with_option_groups
from plystorm.cli.terminal import complain, show
from plystorm.display import tree_labels, tree_svg
from plystorm.formats import tree_text
from plystorm.protocol.request import MOST_KEPT_PLIES

_RENDERERS = {
    "text": tree_text.as_text,
    "json": tree_text.as_json,
    "dot": tree_text.as_dot,
    "svg": tree_svg.as_svg,
}


@with_option_groups
def tree(
    position: Board = None,
    *,
    input_format: InputForm = None,
    request_id: Annotated[
        str | None,
        typer.Option("--id", help="A request on the cluster, finished or still under search."),
    ] = None,
    levels: Annotated[
        int, typer.Option(min=1, max=MOST_KEPT_PLIES, help="Levels to show below the root.")
    ] = 2,
    output_format: Annotated[
        Literal["text", "json", "dot", "svg"], typer.Option("--format", help="How to write it.")
    ] = "text",
    request: SearchOptions,
    engine: EngineOptions,
) -> None:
    """Show the scored tree, with its bounds, cutoffs and best line."""
    if request_id is None:
        fields = request.checked(position, input_format)
        with engine.open() as opened:
            root = opened.tree(fields, levels=levels, timeout=engine.timeout)
    elif request.given(position):
        raise typer.BadParameter("--id shows a stored tree, so it takes no position or limit")
    else:
        with plystorm.connect() as cluster:
            root = cluster.stored_tree(request_id, levels=levels)
    shown = root if output_format == "json" else tree_labels.abridged(root)
    show(_RENDERERS[output_format](shown))
    if shown != root:
        complain("only each position's best few moves are shown; --format json has them all")
