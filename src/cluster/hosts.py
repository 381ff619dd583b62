"""Checks that Storm's hosts have this version, with a brief topology beside the running one."""

import re
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from typing import Any

from plystorm.cluster.nimbus import Nimbus
from plystorm.cluster.waiting import wait_until
from plystorm.errors import SetupError
from plystorm.storm.deployment import VERSION


def check_hosts(nimbus: Nimbus, options: Mapping[str, Any], *, ask_all: bool = False) -> bool:
    """Raises SetupError. Returns False if it left out a host that had no free worker slot.

    Nimbus counts a slot as taken for some seconds after its topology has ended, hence `ask_all`.
    """
    from streamparse import ShellSpout, Topology  # `nimbus` says so if the extra is missing

    check = replace(nimbus, name="plystorm_check")
    check.kill()
    has_room = [
        ask_all or each.num_used_workers < each.num_workers for each in nimbus.supervisors()
    ]
    if not any(has_room):
        return False
    # Storm deals workers out to the hosts in turn. It keeps few errors of any one component.
    spec = {"command": "streamparse_run", "script": "plystorm_probe.Probe", "outputs": ["none"]}
    probes = {f"probe{number}": ShellSpout.spec(**spec) for number in range(sum(has_room))}
    size = {"topology.workers": len(probes), "topology.acker.executors": 0}
    source = (files("plystorm.storm") / "probe.py").read_text()
    jar = check.upload_jar({"plystorm_probe.py": source})
    try:
        check.submit(type("Check", (Topology,), dict(probes)), jar, {**options, **size})
        wait_until(lambda: len(check.errors()) == len(probes), "the hosts to tell their versions")
        found = {(each.host, _finding(each.error)) for each in check.errors()}
    finally:
        check.kill()
    if faults := [f"{host} {said}" for host, said in found if said != f"has Plystorm {VERSION}"]:
        raise SetupError(
            f"This is Plystorm {VERSION}, but the host {' and '.join(sorted(faults))}. "
            "Install the same version on every host, with `streamparse_run` on its workers' PATH."
        )
    return all(has_room)


def _finding(error: str) -> str:
    said = re.search(r"has Plystorm \S+", error)
    return said[0] if said else f"cannot run it ({error.splitlines()[0]})"
