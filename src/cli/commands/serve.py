"""`plystorm serve`: the HTTP API and the page."""

import re
import signal
from contextlib import closing, suppress
from importlib.util import find_spec
from ipaddress import ip_address
from typing import Annotated

import typer

from plystorm.cli.options import EngineOptions, with_option_groups
from plystorm.cli.terminal import note
from plystorm.errors import SetupError
from plystorm.games.catalog import registry
from plystorm.settings import Settings, home_folder

GAMES_FILE = "games.sqlite3"
_WEB_MODULES = ("fastapi", "fastapi_offline", "python_multipart", "uvicorn")


def _check_origins(origins: list[str] | None) -> list[str]:
    plain = [origin.lower().removesuffix("/") for origin in origins or ()]
    if not all(re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?", each) for each in plain):
        raise typer.BadParameter("an origin is a scheme and a host, such as https://example.com")
    return plain


def _check_token(token: str | None) -> str | None:
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise typer.BadParameter("a token is ASCII text without spaces, and not empty")
    return token


@with_option_groups
def serve(
    *,
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes a free one.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            envvar="PLYSTORM_TOKEN",
            callback=_check_token,
            help="A bearer token that every route but /healthz asks for.",
        ),
    ] = None,
    insecure: Annotated[
        bool, typer.Option("--insecure", help="Listen beyond loopback without a token.")
    ] = False,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(callback=_check_origins, help="Another origin whose pages may call."),
    ] = None,
    max_searches: Annotated[
        int, typer.Option(min=1, max=4096, help="Requests under way, past which they get 429.")
    ] = 128,
    engine: EngineOptions,
) -> None:
    """Serve the HTTP API, and a page to play and analyse on."""
    if not all(map(find_spec, _WEB_MODULES)):
        raise SetupError("serve needs the extra `web`: pip install 'plystorm[web]'")
    # Imported here, so that `plystorm --help` works without the extra.
    from plystorm.web.app import create_app
    from plystorm.web.server import Server, address_of, bind, url_of
    from plystorm.web.stored.database import Database

    address = address_of(host)
    if not (token or insecure or ip_address(address).is_loopback):
        raise typer.BadParameter(
            f"on {host}, others could run searches and delete games; "
            "set PLYSTORM_TOKEN or --token, or give --insecure"
        )
    for path in Settings.load().game_files:
        registry.add_configured(path)
    with bind(address, port) as listener:
        # So that being told to end cleans up as Ctrl-C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with (
            closing(Database(home_folder() / GAMES_FILE)) as database,
            engine.open(precompile=True) as opened,
        ):
            collectors = []
            if engine.cluster:
                from plystorm.cluster.metrics import ClusterCollector

                collectors.append(ClusterCollector(Settings.for_client()))
            app = create_app(
                opened,
                database,
                max_searches=max_searches,
                timeout=engine.timeout,
                token=token,
                origins=allow_origin or (),
                collectors=collectors,
            )
            with suppress(KeyboardInterrupt):
                Server(app, lambda: note(f"Serving {url_of(listener)}"), opened.close).run(
                    [listener]
                )
