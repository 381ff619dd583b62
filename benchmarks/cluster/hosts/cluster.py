"""A Storm cluster with a supervisor on each of its hosts, which `plystorm deploy` deploys to."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.cluster.hosts.network import FOLDER, HUB, HUB_ADDRESS, Host
from plystorm.cluster.local import programs, services
from plystorm.cluster.local.processes import WORKER, ClusterProcess, end, find_members
from plystorm.cluster.local.services import Service
from plystorm.cluster.nimbus import Nimbus
from plystorm.cluster.waiting import wait_until
from plystorm.settings import Settings

STORM_OPTIONS = {
    # Otherwise a worker counts as alive for two minutes after it was assigned, and faults follow
    # each other more closely than that. The 30 s after which a silent one is moved are Storm's own.
    "nimbus.task.launch.secs": 30,
    # A Nimbus that has restarted assigns nothing until it has heard from every host that had a
    # worker. By default it waits ten minutes for one that is lost.
    "supervisor.worker.heartbeats.max.timeout.secs": 30,
}


class HostsCluster:
    """It has those methods of LocalCluster that the faults use. Call `network.isolate` first."""

    def __init__(self, logs: Path, redis_mb: int, size: int, **settings: Any) -> None:
        self.size = size
        """The number of hosts, each with one worker and one slot."""
        self.hosts: dict[str, Host] = {}
        """By the name of their supervisor."""
        self.ports = {"kafka": 9092, "redis": 6379, "nimbus": 6627}
        self.nimbus = Nimbus(HUB, self.ports["nimbus"])
        self._logs = logs
        self._numbers = count(1)
        self._sessions: dict[str, str] = {}
        addresses = {"kafka": f"{HUB}:9092", "redis": f"redis://{HUB}:6379"}
        values = {**addresses, "workers": size, "slots": size, **settings}
        self.settings = Settings().changed(values)
        options = {"topology.environment": {"PATH": services.component_path()}}
        environment = {"nimbus": f"{HUB}:6627", "options": options}
        config = {"plystorm": values, "envs": {"production": environment}}
        (FOLDER / "config.json").write_text(json.dumps(config))

        for profile in ("storm", "kafka"):
            assert programs.jar_folder(profile).is_dir(), "run `plystorm cluster up` once, for jars"
        redis = services.redis(FOLDER / "redis", self._port, redis_mb)
        shared = [
            *services.storm(FOLDER / "storm", self._port, 1, 1)[:2],
            services.kafka(FOLDER / "kafka", self._port),
            replace(redis, command=[*redis.command, "--protected-mode", "no"]),
        ]
        self._services = {each.name: self._moved(each, HUB) for each in shared}

    def up(self) -> None:
        self.start(*self._services)
        self.add_hosts()
        self.deploy()

    def add_hosts(self) -> None:
        """New ones, until there are enough."""
        names = []
        while len(self.hosts) < self.size:
            host = Host(next(self._numbers))
            *_, supervisor = services.storm(FOLDER / host.name / "storm", self._port, 1, 1)
            supervisor = self._moved(supervisor, host.name)
            names.append(name := f"supervisor-{host.name}")
            self.hosts[name] = host
            (self._logs / host.name).mkdir(parents=True, exist_ok=True)
            (FOLDER / host.name).mkdir()
            (FOLDER / host.name / "logs").symlink_to(self._logs / host.name)
            command = [*host.prefix, *supervisor.command]
            self._services[name] = replace(supervisor, name=name, command=command)
        self.start(*names)
        wait_until(lambda: self.nimbus.is_ready(self.size), "Nimbus to know of every supervisor")

    def remove_host(self, supervisor: str) -> None:
        """As in a power cut, its peers are not told that their connections have ended."""
        host = self.hosts.pop(supervisor)
        host.plug_into(None)
        end(lambda: [each for each in self.members() if each.service == supervisor])
        host.remove()
        shutil.rmtree(FOLDER / host.name)

    def deploy(self) -> None:
        with (self._logs / "deploy.log").open("ab") as log:
            command = [sys.executable, "-m", "plystorm", "deploy", "--wait", "240"]
            subprocess.run(command, cwd=FOLDER, stdout=log, stderr=log, check=True)

    def members(self) -> list[ClusterProcess]:
        return find_members(FOLDER, self._sessions)

    def is_whole(self) -> bool:
        """Whether every worker, spout and bolt runs, and none twice."""
        names = [each.name for each in self.members()]
        components = sum(name.endswith(("Spout", "Bolt")) for name in names)
        # A slot is two processes, of which one stands by.
        wanted = 2 * self.size + 2 * self.settings.spouts + 4 * self.settings.bolts
        return (names.count(WORKER), components) == (self.size, wanted)

    def is_spread(self) -> bool:
        workers = Counter(each.service for each in self.members() if each.name == WORKER)
        return workers == Counter(list(self.hosts))

    def stopped(self) -> list[str]:
        running = {each.name for each in self.members()}
        return [name for name in self.hosts if name not in running]

    def start(self, *names: str) -> None:
        for name in names:
            self._sessions[str(self._services[name].start(self._logs / f"{name}.log"))] = name
        for name in names:
            wait_until(lambda name=name: self._listens(name), f"{name} to listen")

    def stop(self, name: str, *, kill: bool, delete_data: bool = False) -> None:
        end(lambda: [each for each in self.members() if each.name == name], 0 if kill else 20)
        if delete_data:
            shutil.rmtree(self._services[name].folder)

    def _listens(self, name: str) -> bool:
        """psutil sees only the sockets of this network namespace, so it is not asked."""
        port = f":{self._services[name].port:04X}"
        return any(
            row[1].endswith(port) and row[3] == "0A"
            for each in self.members()
            if each.name == name
            for row in map(str.split, Path(f"/proc/{each.pid}/net/tcp").read_text().splitlines())
        )

    def _port(self, name: str) -> int:
        return self.ports.setdefault(name, 7000 + len(self.ports))

    def _moved(self, service: Service, host: str) -> Service:
        """The local cluster's service, with the hub's address in place of the loopback's."""
        files = {
            name: text.replace(services.HOST, HUB_ADDRESS) for name, text in service.files.items()
        }
        if storm := files.get("conf/storm.yaml"):
            options: Mapping[str, Any] = {**STORM_OPTIONS, "storm.local.hostname": host}
            files["conf/storm.yaml"] = json.dumps({**json.loads(storm), **options})
        return replace(service, files=files, environment={})  # which would keep it on loopback
