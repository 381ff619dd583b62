"""`plystorm cluster ...` and `plystorm deploy`."""

import json
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from plystorm.cli.options import GameFiles, load_games
from plystorm.cli.terminal import FAILURE, note
from plystorm.cluster.local import LocalCluster
from plystorm.cluster.local.logs import follow as follow_logs
from plystorm.cluster.local.logs import tail
from plystorm.cluster.local.loopback import exposed
from plystorm.cluster.local.state import STANDARD_PORTS
from plystorm.cluster.local.status import ClusterStatus, answers
from plystorm.cluster.waiting import Progress, wait_until
from plystorm.errors import RequestError, SetupError, Unavailable
from plystorm.games.catalog import registry
from plystorm.scoring.array.scorer import compile_ahead
from plystorm.settings import CONFIG_FILE, Settings, without_password

app = typer.Typer(help="Storm, Kafka and Redis on this machine.", no_args_is_help=True)

Workers = Annotated[int | None, typer.Option(help="Storm workers.")]
Slots = Annotated[int | None, typer.Option(help="Searches at once; give each a core.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any other setting, such as spouts=2."),
]
Config = Annotated[
    Path | None,
    typer.Option(exists=True, dir_okay=False, help="The project file, if not ./config.json."),
]


@app.command()
def up(
    workers: Workers = None,
    slots: Slots = None,
    supervisors: Annotated[int | None, typer.Option(help="Storm supervisors.")] = None,
    assignments: Assignments = None,
    config: Config = None,
    game_file: GameFiles = None,
    storm_only: Annotated[
        bool, typer.Option("--storm-only", help="Use the configured Kafka and Redis.")
    ] = False,
    foreground: Annotated[
        bool, typer.Option("--foreground", help="Stay, restart what dies, and go down on Ctrl-C.")
    ] = False,
    insecure: Annotated[
        bool, typer.Option("--insecure", help="Start even if Storm cannot be kept on loopback.")
    ] = False,
) -> None:
    """Start whatever is not running, and return once a board has been answered."""
    changes = _changes(assignments, workers=workers, slots=slots, supervisors=supervisors)
    settings = Settings.for_this_host(config or CONFIG_FILE)
    # A file that cannot be loaded gets its message here, not in the workers' logs.
    for path in settings.game_files:
        registry.add_configured(path)
    if game_files := [*settings.game_files, *load_games(game_file)]:
        changes["game_files"] = game_files
        compile_ahead(registry.loaded())  # once, and not in every slot
    # So that being told to end cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _steps() as progress:
        cluster = LocalCluster(progress=progress)
        cluster.up(settings, changes, storm_only=storm_only, insecure=insecure)
    running, nimbus = cluster.settings, cluster.nimbus
    typer.echo("The cluster is ready.")
    _print_addresses(running.kafka, running.redis, f"{nimbus.host}:{nimbus.port}")
    if nimbus.port != STANDARD_PORTS["nimbus"]:
        note(f"For sparse: export STREAMPARSE_NIMBUS={nimbus.host}:{nimbus.port}")
    if (client := Settings.for_client(config or CONFIG_FILE)).kafka != running.kafka:
        note(f"Note: --cluster will not use it, since Kafka is configured as {client.kafka}.")
    if sockets := exposed(cluster.members()):
        note(f"Warning: {', '.join(sockets)}. Whoever reaches Storm can run code on this machine.")
    if foreground:
        _keep_up(LocalCluster(progress=note))


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 unless ready.")] = False,
) -> None:
    """Show the addresses, processes and metrics, and whether a board gets an answer."""
    cluster = LocalCluster()
    state = cluster.status()
    if as_json:
        typer.echo(json.dumps(asdict(state)))
    else:
        _print_status(state)
        if state.processes and not check:
            _print_figures(cluster.settings)
    if check and not state.ready:
        raise typer.Exit(FAILURE)


@app.command()
def logs(
    name: Annotated[str, typer.Argument(help="Such as kafka or worker. Default: all.")] = "",
    lines: Annotated[int, typer.Option("--lines", "-n", min=0, help="From each log.")] = 20,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Keep printing.")] = False,
) -> None:
    """Print the end of the logs. Spouts and bolts write to their worker's."""
    folder = LocalCluster().logs

    def chosen() -> list[Path]:
        return sorted(log for log in folder.glob("*.log") if log.stem.startswith(name))

    names = sorted({log.stem.partition("-")[0] for log in folder.glob("*.log")})
    if not names:
        raise SetupError("There are no logs yet. Start the cluster with: plystorm cluster up")
    if not chosen():
        raise typer.BadParameter(f"no log is named {name!r}; there are {', '.join(names)}")
    for log in chosen():
        for line in tail(log, lines):
            typer.echo(f"{log.stem} | {line}")
    if follow:
        with suppress(KeyboardInterrupt):
            for log, line in follow_logs(chosen):
                typer.echo(f"{log.stem} | {line}")


@app.command()
def down(
    delete_data: Annotated[
        bool, typer.Option("--delete-data", help="Also delete topics, Redis's keys and logs.")
    ] = False,
) -> None:
    """End every process of the cluster."""
    LocalCluster().down(delete_data=delete_data)
    typer.echo("The cluster is down.")


def deploy(
    environment: Annotated[
        str | None, typer.Option("--environment", "-e", help='One of "envs" in config.json.')
    ] = None,
    nimbus: Annotated[
        str | None, typer.Option(metavar="HOST:PORT,...", help="In place of the environment's.")
    ] = None,
    workers: Workers = None,
    slots: Slots = None,
    assignments: Assignments = None,
    config: Config = None,
    wait: Annotated[
        int, typer.Option(min=0, help="Seconds to wait for a board to be answered.")
    ] = 120,
) -> None:
    """Create the topics and submit the topology to an existing Storm cluster."""
    from plystorm.cluster import deploy as deployment
    from plystorm.cluster.target import choose_target

    changes = _changes(assignments, workers=workers, slots=slots)
    settings = Settings.for_client(config or CONFIG_FILE).changed(changes)
    remote, options = choose_target(config or CONFIG_FILE, environment, nimbus)
    with _steps() as progress:
        deployed = deployment.deploy(settings, remote, options, progress)
        if wait:
            progress("Waiting for the first answer")
            wait_until(
                lambda: (
                    deployment.has_started(settings, deployed) and answers(settings, min(wait, 10))
                ),
                "an answer. The topology is submitted; see its workers' logs",
                wait,
            )
    typer.echo(f"Deployed to {remote.host}:{remote.port}.")


def _changes(assignments: list[str] | None, **flags: int | None) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for assignment in assignments or []:
        name, _, value = assignment.partition("=")
        try:
            changes[name] = value if name == "storm_version" else int(value)
        except ValueError:
            message = f"--set {name} needs a whole number, as in --set spouts=2"
            raise RequestError("bad_value", "--set", message) from None
    changes |= {name: value for name, value in flags.items() if value is not None}
    try:
        Settings().changed(changes)
    except SetupError as error:
        raise RequestError("bad_value", None, str(error)) from None
    return changes


def _keep_up(cluster: LocalCluster) -> None:
    try:
        while cluster.is_up():
            try:
                for name in cluster.stopped():
                    cluster.start(name)
            except (SetupError, Unavailable) as error:
                note(str(error))
            time.sleep(2)
    except KeyboardInterrupt:
        cluster.down()


@contextmanager
def _steps() -> Iterator[Progress]:
    """Prints a line for each step, and on a terminal a spinner too."""
    console = Console(stderr=True, highlight=False)
    began = time.monotonic()
    with console.status(""):
        yield lambda step: console.print(Text(f"{time.monotonic() - began:5.1f} s  {step}"))


def _print_addresses(kafka: str | None, redis: str | None, nimbus: str | None) -> None:
    typer.echo(f"  Kafka   {kafka}\n  Redis   {without_password(redis or '')}\n  Nimbus  {nimbus}")


def _print_status(state: ClusterStatus) -> None:
    if not state.processes:
        typer.echo("The cluster is down. Start it with: plystorm cluster up")
        return
    if state.ready:
        typer.echo("The cluster is ready.")
    elif state.stopped:
        typer.echo(f"Not running: {', '.join(state.stopped)}. Restart with: plystorm cluster up")
    else:
        typer.echo("The cluster does not answer. See: plystorm cluster logs worker")
    _print_addresses(state.kafka, state.redis, state.nimbus)
    table = Table("Process", box=None, padding=(0, 0, 0, 2))
    table.add_column("PID", justify="right")
    table.add_column("Memory", justify="right")
    for process in state.processes:
        table.add_row(Text(process.name), str(process.pid), f"{process.memory_mb} MB")
    typer.echo()
    Console().print(table)


def _print_figures(settings: Settings) -> None:
    from plystorm.cli.cluster_figures import figures  # no other command needs these imports

    typer.echo()
    for name, text in figures(settings).items():
        typer.echo(f"  {name:<10} {text}")
