"""Settings: the "plystorm" section of config.json, with the environment on top."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from plystorm import host
from plystorm.errors import SetupError
from plystorm.validation import validated

REQUESTS_TOPIC = "plystorm.requests"
BULK_TOPIC = "plystorm.requests.bulk"
REPLIES_TOPIC = "plystorm.replies"

STORM_VERSION = "2.8.3"

CONFIG_FILE = Path("config.json")
CLUSTER_FILE = Path("cluster", "cluster.json")
"""The local cluster's record, under `home_folder()`."""

_SERVICES = ("kafka", "redis")
_SHARED = ("game_files", "tablebase_folder")
"""A client of the local cluster has these from it."""


def home_folder() -> Path:
    """Where the local cluster and stored games live."""
    return Path(os.environ.get("PLYSTORM_HOME") or "~/.plystorm").expanduser().resolve()


@dataclass(frozen=True)
class Limits:
    """The most that one request may ask."""

    message_bytes: Annotated[int, Meta(ge=256, le=2**20)] = 65_536
    nesting: Annotated[int, Meta(ge=4, le=200)] = 16
    id_length: Annotated[int, Meta(ge=64, le=65_536)] = 256
    board_cells: Annotated[int, Meta(ge=9, le=400)] = 400
    depth: Annotated[int, Meta(ge=1, le=1000)] = 200
    time_ms: Annotated[int, Meta(ge=1, le=2**40)] = 86_400_000
    stored_nodes: Annotated[int, Meta(ge=1, le=2**32)] = 250_000


@dataclass(frozen=True)
class Settings:
    kafka: str = "127.0.0.1:9092"
    kafka_options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Passed to every kafka-python client: SASL and TLS go here."""
    kafka_group: str = "plystorm.internal.request-offsets"
    """The spouts' offsets are kept under this consumer group, which nothing else may join."""
    redis: str = field(default="redis://127.0.0.1:6379", repr=False)
    redis_options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Passed to every redis-py client: the password and TLS go here."""
    partitions: Annotated[int, Meta(ge=1, le=4096)] = 4
    workers: Annotated[int, Meta(ge=1, le=1024)] = 1
    slots: Annotated[int, Meta(ge=1, le=4096)] = 2
    spouts: Annotated[int, Meta(ge=1, le=1024)] = 1
    bolts: Annotated[int, Meta(ge=1, le=1024)] = 1
    """Tasks of each bolt other than the searching one, which has `slots`."""
    batch: Annotated[int, Meta(ge=1, le=100_000)] = 500
    table_mb: Annotated[int, Meta(ge=1, le=2**20)] = 64
    keep_seconds: Annotated[int, Meta(ge=1, le=2**31 - 1)] = 600
    supervisors: Annotated[int, Meta(ge=1, le=16)] = 1
    """Of the local cluster only, like `storm_version`."""
    storm_version: str = STORM_VERSION
    redis_mb: Annotated[int, Meta(ge=4, le=2**20)] = 1024
    """The local Redis's `maxmemory`, and that of another Redis which does not tell its own."""
    game_files: list[str] = field(default_factory=list)
    """Python files with games of one's own. Every worker must find them at these paths."""
    tablebase_folder: str = ""
    """Every host must reach it at this path. Default: `tablebases` under `home_folder()`."""
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        # Addresses are not echoed: a mistyped one may hold a password.
        if not all(_is_host_and_port(broker.strip()) for broker in self.kafka.split(",")):
            raise SetupError("kafka must be host:port, or several of them with commas between")
        if not re.fullmatch(r"\d+\.\d+\.\d[\w.-]*", self.storm_version):
            raise SetupError(f"storm_version must be a version, such as {STORM_VERSION}")
        if not self.kafka_group.strip():
            raise SetupError("kafka_group must not be empty")
        if not self.redis.startswith(("redis://", "rediss://", "unix://")):
            raise SetupError("redis must be a URL, such as redis://127.0.0.1:6379")

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Settings":
        """Check `values`, and take each option written as "${NAME}" from the environment."""
        try:
            settings = validated(values, cls)
        except ValueError as error:
            raise SetupError(str(error)) from None
        return replace(
            settings,
            kafka_options=_with_secrets(settings.kafka_options),
            redis_options=_with_secrets(settings.redis_options),
            # Workers run in a folder of their own.
            game_files=[_absolute(each) for each in settings.game_files],
            tablebase_folder=settings.tablebase_folder and _absolute(settings.tablebase_folder),
        )

    def to_dict(self) -> dict[str, Any]:
        """What `from_dict` reads. Secrets from the environment are written as their names."""
        return asdict(self) | {
            "kafka_options": _without_secrets(self.kafka_options),
            "redis_options": _without_secrets(self.redis_options),
        }

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """These settings with some replaced. A limit is named like "limits.depth"."""
        values = self.to_dict()
        for name, value in changes.items():
            if name.startswith("limits."):
                values["limits"][name.removeprefix("limits.")] = value
            else:
                values[name] = value
        return self.from_dict(values)

    @classmethod
    def load(cls, path: Path = CONFIG_FILE) -> "Settings":
        """The settings in `path`, if it exists, and in the environment."""
        return cls._layered(path, cluster={})

    @classmethod
    def for_this_host(cls, path: Path = CONFIG_FILE) -> "Settings":
        """As `load`, with defaults that fit the cores and memory here."""
        settings = cls.load(path)
        fitting = {
            "slots": min(cls.slots, host.cores()),
            "table_mb": host.default_table_mb(cls.table_mb),
        }
        chosen = read_config(path).get("plystorm", {})
        return settings.changed({name: fitting[name] for name in fitting.keys() - chosen})

    @classmethod
    def for_client(cls, path: Path = CONFIG_FILE) -> "Settings":
        """As `load`, but an address that is not configured is the running local cluster's."""
        return cls._layered(path, cluster=_local_cluster_settings())

    @classmethod
    def _layered(cls, path: Path, cluster: Mapping[str, Any]) -> "Settings":
        section = read_config(path).get("plystorm", {})
        addresses = {
            service: address
            for service in _SERVICES
            if (address := os.environ.get(f"PLYSTORM_{service.upper()}"))
        }
        try:
            if not isinstance(section, dict):
                raise SetupError('"plystorm" must be a JSON object')
            values = {**section, **addresses}
            for service in _SERVICES:
                if service not in values and service in cluster:
                    # The options belong to the address: those of another server would not fit.
                    values |= {name: cluster[name] for name in (service, f"{service}_options")}
            shared = {name: cluster[name] for name in _SHARED if name in cluster}
            return cls.from_dict(shared | values)
        except SetupError as error:
            sources = [str(path)] if section else []
            sources += [f"PLYSTORM_{service.upper()}" for service in addresses]
            raise SetupError(f"{' or '.join(sources) or 'The local cluster'}: {error}") from None


def read_config(path: Path) -> dict[str, Any]:
    """The whole project file. One that is absent, or is another program's, reads as empty."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}") from None
    try:
        config = json.loads(content)
    except ValueError as error:
        if path == CONFIG_FILE and b"plystorm" not in content:
            return {}
        raise SetupError(f"{path} is not valid JSON: {error}") from None
    return config if isinstance(config, dict) else {}


def without_password(url: str) -> str:
    """A Redis URL that is fit to show."""
    return re.sub(r"(?<=//).*(?=@)|(?<=password=)[^&]*", "***", url)


def _local_cluster_settings() -> Mapping[str, Any]:
    try:
        record = json.loads((home_folder() / CLUSTER_FILE).read_bytes())
        # The record outlives a reboot; its processes do not.
        running = any(_is_alive(int(pid)) for pid in record["sessions"])
        return record["settings"] if running else {}
    except (OSError, ValueError, KeyError):
        return {}


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())


def _is_alive(pid: int) -> bool:
    try:
        return os.getsid(pid) == pid
    except OSError:
        return False


class _Secret(str):
    """A value from the environment, which remembers how it was written."""

    reference: str


def _with_secrets(options: Mapping[str, Any]) -> dict[str, Any]:
    expanded = dict(options)
    for name, value in options.items():
        if type(value) is str and (match := re.fullmatch(r"\$\{(\w+)\}", value)):
            if match[1] not in os.environ:
                raise SetupError(f"{name} needs the environment variable {match[1]}")
            expanded[name] = secret = _Secret(os.environ[match[1]])
            secret.reference = value
    return expanded


def _without_secrets(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value.reference if isinstance(value, _Secret) else value
        for name, value in options.items()
    }


def _is_host_and_port(address: str) -> bool:
    match = re.fullmatch(r"([\w.-]+|\[[\da-fA-F:]+\])(?::(\d{1,5}))?", address)
    return match is not None and 0 < int(match[2] or 9092) < 65_536
