"""The local cluster's state file, which carries ports and processes between commands."""

import fcntl
import json
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from plystorm.atomic import write_whole
from plystorm.errors import SetupError
from plystorm.validation import validated

VERSION = 1
STANDARD_PORTS = {"kafka": 9092, "redis": 6379, "nimbus": 6627}
# Below the ephemeral range, or an outgoing connection could take a restarting service's port.
SPARE_PORTS = range(20_000, 32_000)


@dataclass
class ClusterState:
    settings: dict[str, Any] = field(default_factory=dict)
    changes: dict[str, Any] = field(default_factory=dict)
    """Settings given on the command line. They hold until `down`."""
    deployed: dict[str, Any] = field(default_factory=dict)
    """The settings of the topology that was last submitted."""
    storm_only: bool = False
    insecure: bool = False
    """Whether it may listen beyond loopback. This too holds until `down`."""
    standard_ports: bool = True
    ports: dict[str, int] = field(default_factory=dict)
    sessions: dict[str, str] = field(default_factory=dict)
    """The service that leads each POSIX session, by process id."""
    version: int = VERSION

    @classmethod
    def read(cls, path: Path) -> "ClusterState":
        try:
            values = json.loads(path.read_bytes())
            if values["version"] != VERSION:
                raise SetupError(f"{path} is from another release. Stop that cluster with it.")
            return validated(values, cls, allow_unknown=True)
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise SetupError(f"Cannot read the cluster's state {path}: {error}") from None

    def write(self, path: Path) -> None:
        # The settings may hold passwords.
        write_whole(path, json.dumps(asdict(self), indent=2).encode(), mode=0o600)

    def port(self, name: str) -> int:
        """The port of `name`. The first call chooses it."""
        if name not in self.ports:
            candidates = random.sample(SPARE_PORTS, 200)
            if self.standard_ports and name in STANDARD_PORTS:
                candidates.insert(0, STANDARD_PORTS[name])
            unused = (port for port in candidates if port not in self.ports.values())
            port = next(filter(is_free, unused), None)
            if port is None:
                raise SetupError(f"Found no free port for {name}.")
            self.ports[name] = port
        return self.ports[name]


def is_free(port: int) -> bool:
    # Some systems let a loopback socket and a wildcard socket share a port, so try both.
    try:
        for host in ("127.0.0.1", ""):
            with socket.socket() as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((host, port))
    except OSError:
        return False
    return True


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Let one command at a time change the cluster in `folder`."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "lock").open("w")
    except OSError as error:
        raise SetupError(
            f"Cannot write to {folder}: {error.strerror}. Set PLYSTORM_HOME to another folder."
        ) from None
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
