"""The services of the local cluster: each one's files and command line."""

import json
import math
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plystorm.cluster.local import loopback
from plystorm.cluster.local.programs import jar_folder, java
from plystorm.settings import STORM_VERSION

HOST = "127.0.0.1"
KAFKA_CLUSTER_ID = "cGx5c3Rvcm0tbG9jYWwtMQ"  # any 16 bytes, in Base64

# These JVMs only pass messages along. The optimising compiler and a concurrent collector
# would cost the searches more processor time than they save.
SMALL_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xms16m"]
SMALL_JVM += ["-XX:+ExitOnOutOfMemoryError", "-Djava.net.preferIPv4Stack=true"]

# Log4j's simple logger starts much sooner than its full one. At INFO, Nimbus would log the
# topology's configuration, which may hold passwords.
_LOG = "-Dorg.apache.logging.log4j.simplelog"
SIMPLE_LOG = [
    "-Dlog4j.provider=org.apache.logging.log4j.simple.internal.SimpleProvider",
    f"{_LOG}.level=WARN",
    f"{_LOG}.showdatetime=true",
    f"{_LOG}.STDERR.level=INFO",
    f"{_LOG}.org.apache.storm.utils.Utils.level=INFO",
    f"{_LOG}.org.apache.storm.daemon.supervisor.Slot.level=INFO",
]

STORM_OPTIONS = {
    "storm.local.hostname": HOST,
    "storm.zookeeper.servers": [HOST],
    "nimbus.seeds": [HOST],
    # A supervisor makes this its workers' LD_LIBRARY_PATH, where they find what is preloaded.
    "java.library.path": f"{loopback.FOLDER}:/usr/local/lib:/opt/local/lib:/usr/lib:/usr/lib64",
    # Notice a death within a second or so, and start again at once.
    "nimbus.monitor.freq.secs": 1,
    "supervisor.monitor.frequency.secs": 1,
    "supervisor.worker.shutdown.sleep.secs": 1,
    "supervisor.worker.timeout.secs": 10,
    "task.refresh.poll.secs": 2,
    "storm.zookeeper.session.timeout": 8000,
    "storm.zookeeper.connection.timeout": 8000,
    # A supervisor that was restarted a few times would be left idle for half an hour.
    "blacklist.scheduler.tolerance.count": 1000,
    # Nothing reads Storm's own metrics here.
    "storm.metricstore.class": "org.apache.storm.metricstore.NoOpMetricStore",
    "storm.daemon.metrics.reporter.plugins": [],
    "worker.metrics": {},
    "nimbus.thrift.threads": 8,
    "nimbus.assignments.service.threads": 1,
    "worker.childopts": " ".join([*SMALL_JVM, "-Xmx%HEAP-MEM%m", "-Dlog4j2.disableJmx=true"]),
    "topology.worker.logwriter.childopts": " ".join([*SMALL_JVM, "-Xmx16m", *SIMPLE_LOG]),
}

PortOf = Callable[[str], int]


@dataclass(frozen=True)
class Service:
    name: str
    folder: Path
    """Holds its configuration and data, and is its working directory."""
    port: int
    command: list[str]
    files: Mapping[str, str] = field(default_factory=dict)
    links: Mapping[str, Path] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=dict)

    def start(self, log: Path) -> int:
        """Start it in a session of its own, where it outlives us. Returns its process id."""
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(content)
        for name, target in self.links.items():
            (self.folder / name).unlink(missing_ok=True)
            (self.folder / name).symlink_to(target)
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as output, warnings.catch_warnings():
            warnings.simplefilter("ignore", ResourceWarning)  # "subprocess is still running"
            return subprocess.Popen(
                self.command,
                cwd=self.folder,
                env={**os.environ, **self.environment, "PATH": component_path()},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            ).pid


def component_path() -> str:
    """The PATH on which Storm finds the `streamparse_run` of this very Python."""
    return os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])


def redis(folder: Path, port_of: PortOf, memory_mb: int) -> Service:
    options = {
        "bind": HOST,
        "port": port_of("redis"),
        "maxmemory": f"{memory_mb}mb",
        "maxmemory-policy": "noeviction",
        "appendonly": "yes",
        "no-appendfsync-on-rewrite": "yes",
        "auto-aof-rewrite-min-size": f"{max(64, memory_mb // 4)}mb",
        "save": '""',
    }
    command = [shutil.which("redis-server") or "redis-server", "./redis.conf"]
    return Service("redis", folder, port_of("redis"), command, {"redis.conf": _lines(options, " ")})


def kafka(folder: Path, port_of: PortOf) -> Service:
    broker, controller = (f"{HOST}:{port_of(name)}" for name in ("kafka", "kafka.controller"))
    options = {
        "node.id": 1,
        "process.roles": "broker,controller",
        "listeners": f"CLIENT://{broker},CONTROLLER://{controller}",
        "listener.security.protocol.map": "CLIENT:PLAINTEXT,CONTROLLER:PLAINTEXT",
        "inter.broker.listener.name": "CLIENT",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@{controller}",
        "log.dirs": "data",
        "auto.create.topics.enable": "false",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "transaction.state.log.num.partitions": 1,
        "group.initial.rebalance.delay.ms": 0,
        "log.cleaner.dedupe.buffer.size": 2**22,
        "num.network.threads": 2,
        "num.io.threads": 2,
        # After a crash, the broker waits for its own former session to lapse.
        "broker.session.timeout.ms": 4000,
        "broker.heartbeat.interval.ms": 1000,
        "metadata.max.idle.interval.ms": 0,  # otherwise two writes to disk a second
    }
    jvm = [java(), *SMALL_JVM, "-Xmx512m", "-cp", f"{jar_folder('kafka')}/*"]
    jvm += ["-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
    jvm += ["-Dorg.slf4j.simpleLogger.showDateTime=true"]
    jvm += ["-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss.SSS"]
    jvm += ["-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info"]
    # "$@" is the JVM's command line. Its log folder must be formatted before the first start.
    script = (
        '[ -f data/meta.properties ] || "$@" kafka.tools.StorageTool format'
        f" --config server.properties --cluster-id {KAFKA_CLUSTER_ID} || exit;"
        ' exec "$@" kafka.Kafka server.properties'
    )
    command = ["/bin/sh", "-c", script, "kafka", *jvm]
    files = {"server.properties": _lines(options, "=")}
    return Service("kafka", folder, port_of("kafka"), command, files)


def storm(
    folder: Path, port_of: PortOf, supervisors: int, workers: int, version: str = STORM_VERSION
) -> list[Service]:
    """ZooKeeper, Nimbus and the supervisors, in the order in which they need each other."""
    shared = {
        **STORM_OPTIONS,
        "storm.zookeeper.port": port_of("zookeeper"),
        "nimbus.thrift.port": port_of("nimbus"),
    }
    services = [
        _zookeeper(folder / "zookeeper", port_of("zookeeper"), version),
        _daemon(folder / "nimbus", port_of("nimbus"), "nimbus.Nimbus", shared, version),
    ]
    for number in range(1, supervisors + 1):
        name = "supervisor" if number == 1 else f"supervisor-{number}"
        ports = range(worker_port_count(supervisors, workers))
        options = {
            **shared,
            "supervisor.thrift.port": port_of(name),
            "supervisor.slots.ports": [port_of(f"{name}.worker-{index}") for index in ports],
        }
        services.append(
            _daemon(folder / name, port_of(name), "supervisor.Supervisor", options, version)
        )
    return services


def worker_port_count(supervisors: int, workers: int) -> int:
    """How many workers one supervisor can run. Spare ports leave room for a rebalance."""
    return max(4, math.ceil(workers / supervisors))


def _zookeeper(folder: Path, port: int, version: str) -> Service:
    options = {
        "clientPortAddress": HOST,
        "clientPort": port,
        "dataDir": "./data",
        "tickTime": 1000,
        "admin.enableServer": "false",
        # Storm's state is not worth keeping: after a power cut, `up` submits the topology anew.
        "forceSync": "no",
        "preAllocSize": 1024,
        "autopurge.purgeInterval": 1,
    }
    jars = jar_folder("storm", version)
    command = [java(), *SMALL_JVM, "-Xmx128m", *SIMPLE_LOG, "-cp", f"{jars}/*"]
    command += ["org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain"]
    files = {"zoo.cfg": _lines(options, "=")}
    return Service("zookeeper", folder, port, [*command, "./zoo.cfg"], files)


def _daemon(
    folder: Path, port: int, main_class: str, options: Mapping[str, Any], version: str
) -> Service:
    """A Storm daemon, with `folder` laid out as the Storm installation that it expects."""
    command = [java(), *SMALL_JVM, "-Xmx256m", *SIMPLE_LOG, f"-Dstorm.home={folder}"]
    command += [f"-Dstorm.log.dir={folder.parent.parent / 'logs'}", "-cp", "lib/*:conf"]
    command += [f"org.apache.storm.daemon.{main_class}"]
    files = {
        "RELEASE": version,
        "conf/storm.yaml": json.dumps(options, indent=2),  # JSON is YAML
        "log4j2/worker.xml": Path(__file__).with_name("worker-log.xml").read_text(),
    }
    links = dict.fromkeys(["lib", "lib-worker"], jar_folder("storm", version))
    return Service(folder.name, folder, port, command, files, links, loopback.environment())


def _lines(options: Mapping[str, object], separator: str) -> str:
    return "".join(f"{name}{separator}{value}\n" for name, value in options.items())
