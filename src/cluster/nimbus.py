"""Talking to Nimbus, Storm's master. Importing this needs the extra `storm`."""

import io
import json
import logging
import zipfile
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from plystorm.cluster.waiting import wait_until
from plystorm.errors import SetupError, Unavailable

try:
    # Not streamparse.util's client: it imports Fabric, and a paramiko that is out of date.
    from streamparse import thrift
    from thriftpy2.rpc import make_client
    from thriftpy2.thrift import TException
    from thriftpy2.transport import TFramedTransportFactory, TTransportException
except ImportError as error:
    raise SetupError(
        f"This needs the extra `storm` ({error}). In the checkout: pip install '.[storm]'"
    ) from None

TOPOLOGY_NAME = "plystorm_search"
"""`sparse submit` names a topology after its file, topologies/sparse/plystorm_search.py."""

# It logs a traceback for each refused connection, besides raising.
logging.getLogger("thriftpy2").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Nimbus:
    host: str
    port: int
    name: str = TOPOLOGY_NAME
    """Of the topology that it is asked about."""

    @classmethod
    def at(cls, addresses: str) -> "Nimbus":
        """Of several addresses, with commas between, the first that answers names the leader."""
        seeds = [cls._parse(address.strip()) for address in addresses.split(",")]
        if len(seeds) == 1:
            return seeds[0]
        failures = []
        for seed in seeds:
            try:
                leader = seed._call("getLeader")
                return cls(leader.host, leader.port)
            except Unavailable as error:
                failures.append(str(error))
        raise Unavailable(" ".join(failures))

    @classmethod
    def _parse(cls, address: str) -> "Nimbus":
        host, _, port = address.partition(":")
        if not host or not (port == "" or (port.isdecimal() and 0 < int(port) < 65_536)):
            raise SetupError(f"Nimbus's address must be host or host:port, not {address!r}.")
        return cls(host, int(port or 6627))

    def is_ready(self, supervisors: int = 0) -> bool:
        """Whether it leads the cluster, and knows of so many supervisors."""
        try:
            cluster = self._call("getClusterInfo")
        except Unavailable:
            return False
        leads = any(nimbus.isLeader for nimbus in cluster.nimbuses)
        return leads and len(cluster.supervisors) >= supervisors

    def supervisors(self) -> list[Any]:
        return list(self._call("getClusterInfo").supervisors)

    def errors(self) -> list[Any]:
        """The first that each component has reported."""
        errors = self._call("getTopologyInfo", self.topology().id).errors
        return [each[-1] for each in errors.values() if each]

    def topology(self) -> Any:
        """The summary of our topology, or None if it is not running."""
        topologies = self._call("getClusterInfo").topologies
        return next((each for each in topologies if each.name == self.name), None)

    def topology_config(self) -> dict[str, Any]:
        topology = self.topology()
        return json.loads(self._call("getTopologyConf", topology.id)) if topology else {}

    def upload_jar(self, files: Mapping[str, str]) -> str:
        """The files appear in each component's folder. The code is installed on Storm's hosts."""
        jar = io.BytesIO()
        with zipfile.ZipFile(jar, "w") as archive:
            for name, text in files.items():
                archive.writestr(f"resources/{name}", text)
        location: str = self._call("beginFileUpload")
        self._call("uploadChunk", location, jar.getvalue())
        self._call("finishFileUpload", location)
        return location

    def submit(self, topology: Any, jar: str, options: Mapping[str, Any]) -> None:
        self._call("submitTopology", self.name, jar, json.dumps(options), topology.thrift_topology)

    def kill(self) -> None:
        """End our topology at once. What it had not answered is still in Kafka."""
        if self.topology():
            self._call("killTopologyWithOpts", self.name, thrift.KillOptions(wait_secs=0))
            wait_until(lambda: not self.topology(), "the old topology to end")

    def _call(self, method: str, *arguments: object) -> Any:
        where = f"Nimbus at {self.host}:{self.port}"
        try:
            framed = TFramedTransportFactory()
            client = make_client(
                thrift.Nimbus, self.host, self.port, trans_factory=framed, timeout=30_000
            )
            with closing(client):
                return getattr(client, method)(*arguments)
        except (TTransportException, OSError):
            raise Unavailable(f"{where} does not answer.") from None
        except TException as error:
            raise Unavailable(f"{where} refused {method}: {getattr(error, 'msg', error)}") from None
