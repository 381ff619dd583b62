"""Starts and stops the local cluster's services, and keeps the topology deployed on them."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from plystorm.cluster.local import loopback, programs, services
from plystorm.cluster.local.logs import tail
from plystorm.cluster.local.processes import WORKER, ClusterProcess, end, find_members
from plystorm.cluster.local.services import HOST, Service
from plystorm.cluster.local.state import ClusterState, is_free, locked
from plystorm.cluster.local.status import ClusterStatus, answers, describe
from plystorm.cluster.waiting import Progress, wait_until
from plystorm.errors import SetupError, Unavailable
from plystorm.settings import CLUSTER_FILE, STORM_VERSION, Settings, home_folder, without_password
from plystorm.storm.deployment import DEPLOYMENT
from plystorm.storm.table_files import remove_unused_tables

if TYPE_CHECKING:
    from plystorm.cluster.nimbus import Nimbus

DATA_SERVICES = ("kafka", "redis")
GRACE_SECONDS = 20
"""How long Kafka and Redis get to write their data out. Storm has nothing to save."""


class LocalCluster:
    """The cluster under one PLYSTORM_HOME. Its state is in a file, so all instances share it.

    With `standard_ports` false, it leaves Kafka's, Redis's and Nimbus's usual ports to others.
    """

    def __init__(
        self,
        home: Path | None = None,
        *,
        standard_ports: bool = True,
        progress: Progress = lambda _: None,
    ) -> None:
        self.home = home.resolve() if home else home_folder()
        self._file = self.home / CLUSTER_FILE
        self._folder = self._file.parent
        self._standard_ports = standard_ports
        self._progress = progress
        self.logs = self._folder / "logs"

    @property
    def settings(self) -> Settings:
        """The settings that it runs with, its addresses included."""
        return Settings.from_dict(self._running_state().settings)

    @property
    def nimbus(self) -> "Nimbus":
        from plystorm.cluster.nimbus import Nimbus  # slow to import, and optional

        return Nimbus(HOST, self._running_state().ports["nimbus"])

    def is_up(self) -> bool:
        """Whether it is meant to run: true from `up` until `down`."""
        return self._file.exists()

    def members(self) -> list[ClusterProcess]:
        return find_members(self._folder, ClusterState.read(self._file).sessions)

    def stopped(self) -> list[str]:
        """The services that should run and do not."""
        state = ClusterState.read(self._file)
        wanted = self._services(state) if state.settings else []
        return [service.name for service in _missing(wanted, self.members())]

    def status(self) -> ClusterStatus:
        state, members, stopped = ClusterState.read(self._file), self.members(), self.stopped()
        if not members:
            return ClusterStatus(False, None, None, None, [], [])
        has_worker = any(member.name == WORKER for member in members)
        return ClusterStatus(
            ready=has_worker and not stopped and answers(self.settings, seconds=5),
            kafka=state.settings["kafka"],
            redis=without_password(state.settings["redis"]),
            nimbus=f"{HOST}:{state.ports['nimbus']}",
            processes=describe(self.members()),
            stopped=stopped,
        )

    def up(
        self,
        settings: Settings | None = None,
        changes: Mapping[str, Any] | None = None,
        *,
        storm_only: bool = False,
        insecure: bool = False,
    ) -> None:
        """Start whatever is not running, and return once a board has been answered.

        `settings` default to the present ones, and the topology is deployed again if they differ.
        `changes` go on top of them, here and in later calls. With `storm_only`, the Kafka and
        Redis that the settings name are used; otherwise their addresses are ignored. With
        `insecure`, it goes on even if it cannot be kept on loopback, here and in later calls.
        """
        with self._locked_state() as state:
            was_down = not self.members()
            if was_down:
                state.ports = {name: port for name, port in state.ports.items() if is_free(port)}
            if was_down and (settings or not state.settings):
                state.storm_only, state.standard_ports = storm_only, self._standard_ports
            elif settings and storm_only != state.storm_only:
                how = "with" if state.storm_only else "without"
                raise SetupError(f"The cluster was started {how} --storm-only. Take it down first.")
            state.insecure = insecure or (state.insecure and not was_down)
            before = state.settings
            self._configure(state, settings or Settings.from_dict(before), changes or {})
            self._install(state)
            try:
                self._bring_up(state, before)
            except BaseException:
                if was_down:
                    self._take_down()
                raise

    def redeploy(self, **changes: Any) -> None:
        """Deploy the topology anew, with an empty table, and wait for a board to be answered."""
        self._running_state()
        with self._locked_state() as state:
            state.deployed = {}
            state.write(self._file)
        self.up(changes=changes)

    def start(self, name: str) -> None:
        """Start one service, on its old port and data, and wait until it listens."""
        with self._locked_state() as state:
            service = self._service(state, name)
            self._start(state, [service])
            self._await_listening([service])
            self._check_private(state)

    def stop(self, name: str, *, kill: bool = False, delete_data: bool = False) -> None:
        """End one service; with `kill`, as a crash would. A supervisor's workers live on."""
        with self._locked_state() as state:
            service = self._service(state, name)
            end(lambda: self._named(name), 0 if kill else GRACE_SECONDS)
            if delete_data:
                shutil.rmtree(service.folder)

    def down(self, *, delete_data: bool = False) -> None:
        """End every process. Kafka's and Redis's data stay for the next `up`, unless deleted."""
        if not self._folder.exists():
            return
        with self._locked_state():
            self._take_down()
            if delete_data:
                for name in (*DATA_SERVICES, "storm", "logs"):
                    shutil.rmtree(self._folder / name, ignore_errors=True)

    @contextmanager
    def _locked_state(self) -> Iterator[ClusterState]:
        with locked(self._folder):
            state = ClusterState.read(self._file)
            alive = {str(member.session) for member in self.members()}
            state.sessions = {pid: name for pid, name in state.sessions.items() if pid in alive}
            yield state

    def _running_state(self) -> ClusterState:
        state = ClusterState.read(self._file)
        if not state.settings:
            raise Unavailable("The local cluster is down. Start it with: plystorm cluster up")
        return state

    def _configure(
        self, state: ClusterState, settings: Settings, changes: Mapping[str, Any]
    ) -> None:
        state.changes = {**state.changes, **changes}
        state.settings = settings.changed(state.changes).to_dict()
        if not state.storm_only:
            state.settings |= {
                "kafka": f"{HOST}:{state.port('kafka')}",
                "kafka_options": {},
                "redis": f"redis://{HOST}:{state.port('redis')}",
                "redis_options": {},
            }

    def _install(self, state: ClusterState) -> None:
        profiles = ["storm"] if state.storm_only else ["storm", "kafka"]
        needed = ["java", "kill"] if state.storm_only else ["java", "kill", "redis-server"]
        version = state.settings["storm_version"]
        if not all(programs.jar_folder(profile, version).is_dir() for profile in profiles):
            needed.append("mvn")
        programs.require(*needed)
        if not state.insecure:
            loopback.require()
        import plystorm.cluster.nimbus  # noqa: F401  (says so if the extra `storm` is missing)

        for profile in profiles:
            programs.fetch_jars(profile, version, self._progress)

    def _services(self, state: ClusterState) -> list[Service]:
        values = state.settings
        wanted = services.storm(
            self._folder / "storm",
            state.port,
            values["supervisors"],
            values["workers"],
            _storm_version(values),
        )
        # Workers run in a folder of their own, and must find what was learned in this one.
        home = {"PLYSTORM_HOME": str(self.home)}
        wanted = [replace(each, environment={**each.environment, **home}) for each in wanted]
        if not state.storm_only:
            wanted.append(services.kafka(self._folder / "kafka", state.port))
            wanted.append(services.redis(self._folder / "redis", state.port, values["redis_mb"]))
        return wanted

    def _service(self, state: ClusterState, name: str) -> Service:
        self._running_state()
        by_name = {service.name: service for service in self._services(state)}
        if name not in by_name:
            raise SetupError(f"No service is named {name!r}. There are: {', '.join(by_name)}.")
        return by_name[name]

    def _bring_up(self, state: ClusterState, before: Mapping[str, Any]) -> None:
        from plystorm.cluster.deploy import deploy, has_started
        from plystorm.cluster.hosts import check_hosts
        from plystorm.cluster.topics import create_topics

        settings = Settings.from_dict(state.settings)
        storm_runs = any(member.service not in DATA_SERVICES for member in self.members())
        storm_stays = storm_runs and _storm_shape(before) == _storm_shape(state.settings)
        # An earlier release may have started it, on every interface.
        storm_stays = storm_stays and (state.insecure or not loopback.exposed(self.members()))
        if not storm_stays:
            self._end_storm()
        if before and before["redis_mb"] != settings.redis_mb:
            end(lambda: self._named("redis"), GRACE_SECONDS)
        wanted = self._services(state)
        self._start(state, wanted)
        self._await_listening(wanted)
        self._check_private(state)
        nimbus = self.nimbus
        wait_until(
            lambda: self._check_alive(wanted) and nimbus.is_ready(settings.supervisors), "Nimbus"
        )

        if state.deployed != state.settings or DEPLOYMENT not in nimbus.topology_config():
            # Another installation may have started a Storm that was running.
            checked = not storm_stays or check_hosts(nimbus, {})
            nimbus.kill()
            # So that callers see the new deployment's processes only.
            wait_until(lambda: not self._named(WORKER), "the old workers to end")
            remove_unused_tables()
            deploy(settings, nimbus, progress=self._progress, hosts_checked=checked)
            state.deployed = state.settings
            state.write(self._file)
        else:
            create_topics(settings)  # Kafka may have come back without its data

        self._progress("Waiting for the first answer")
        try:
            wait_until(
                lambda: self._check_alive(wanted) and answers(settings, seconds=10), "an answer"
            )
            wait_until(lambda: self._check_alive(wanted) and has_started(settings), "the slots")
        except Unavailable as error:
            logs = sorted(self.logs.glob("worker-*.log"), key=lambda log: log.stat().st_mtime)
            raise Unavailable(f"{error}{_log_excerpt(logs[-1]) if logs else ''}") from None
        self._check_private(state)  # now the workers listen too

    def _start(self, state: ClusterState, wanted: list[Service]) -> None:
        missing = _missing(wanted, self.members())
        for service in missing:
            if not is_free(service.port):
                raise SetupError(
                    f"Another program has taken port {service.port} from {service.name}."
                    " Take the cluster down and up again to move to a free one."
                )
        if missing:
            self._progress(f"Starting {', '.join(service.name for service in missing)}")
        for service in missing:
            state.sessions[str(service.start(self._log(service)))] = service.name
            state.write(self._file)
        state.write(self._file)

    def _await_listening(self, wanted: list[Service]) -> None:
        # An open port is not enough, since another program may have taken it first.
        for service in wanted:
            wait_until(
                lambda service=service: any(  # type: ignore[misc]
                    member.name == service.name and member.listens_on(service.port)
                    for member in self._check_alive(wanted)
                ),
                f"{service.name} to listen on port {service.port}",
            )

    def _check_alive(self, wanted: list[Service]) -> list[ClusterProcess]:
        """The cluster's processes, provided that no service of `wanted` has died."""
        members = self.members()
        if dead := _missing(wanted, members):
            raise Unavailable(f"{dead[0].name} has stopped.{_log_excerpt(self._log(dead[0]))}")
        return members

    def _check_private(self, state: ClusterState) -> None:
        if not state.insecure and (sockets := loopback.exposed(self.members())):
            self._take_down()
            raise loopback.refusal(f"{', '.join(sockets)}, so it was taken down")

    def _named(self, name: str) -> list[ClusterProcess]:
        return [member for member in self.members() if member.name == name]

    def _log(self, service: Service) -> Path:
        return self.logs / f"{service.name}.log"

    def _end_storm(self) -> None:
        end(lambda: [member for member in self.members() if member.service not in DATA_SERVICES])
        remove_unused_tables()
        shutil.rmtree(self._folder / "storm", ignore_errors=True)

    def _take_down(self) -> None:
        self._end_storm()
        end(self.members, GRACE_SECONDS)
        self._file.unlink(missing_ok=True)


def _missing(wanted: list[Service], members: list[ClusterProcess]) -> list[Service]:
    running = {member.name for member in members}
    return [service for service in wanted if service.name not in running]


def _storm_version(values: Mapping[str, Any]) -> str:
    return str(values.get("storm_version", STORM_VERSION))  # an earlier release recorded none


def _storm_shape(values: Mapping[str, Any]) -> tuple[str, int, int]:
    """Its version, supervisors, and the worker ports of each. It must restart if these change."""
    supervisors = values["supervisors"]
    ports = services.worker_port_count(supervisors, values["workers"])
    return _storm_version(values), supervisors, ports


def _log_excerpt(log: Path) -> str:
    return "\n".join([f" The end of {log}:", *tail(log, 15)])
