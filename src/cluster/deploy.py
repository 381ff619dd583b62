"""Putting the topology on a Storm cluster, local or not."""

import json
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import redis

from plystorm.cluster.hosts import check_hosts
from plystorm.cluster.migration import move_offsets
from plystorm.cluster.nimbus import Nimbus
from plystorm.cluster.redis_check import check_redis
from plystorm.cluster.topics import create_topics
from plystorm.cluster.waiting import Progress
from plystorm.settings import Settings
from plystorm.store.redis_store import RedisStore
from plystorm.storm.deployment import DEPLOYMENT, SETTINGS, SETTINGS_FILE, presence_channel
from plystorm.topologies.search import build_topology


def deploy(
    settings: Settings,
    nimbus: Nimbus,
    options: Mapping[str, Any] | None = None,
    progress: Progress = lambda _: None,
    hosts_checked: bool = False,
) -> str:
    """Create the topics, and submit the topology in place of any earlier one.

    `options` are Storm's, and override the topology's own. Returns the deployment's id.
    """
    # Whatever can fail comes before the running topology is ended.
    nimbus.topology()
    progress("Creating the topics")
    check_redis(settings)
    create_topics(settings)
    if not hosts_checked:
        progress("Checking the hosts' versions")
        hosts_checked = check_hosts(nimbus, options or {})
    progress("Submitting the topology")
    topology = build_topology(settings)
    config = {**topology.config, **(options or {})}
    jar = nimbus.upload_jar({SETTINGS_FILE: json.dumps(config.pop(SETTINGS))})
    nimbus.kill()
    if not hosts_checked:  # the old topology held all of some host's worker slots
        check_hosts(nimbus, options or {}, ask_all=True)
    move_offsets(settings)
    nimbus.submit(topology, jar, config)
    return str(topology.config[DEPLOYMENT])


def has_started(settings: Settings, deployment: str = "*") -> bool:
    """Whether its slots are ready. A reply is no proof, since the old workers linger briefly."""
    try:
        with closing(RedisStore(settings)) as store:
            return bool(store.redis.pubsub_channels(presence_channel(deployment)))
    except redis.RedisError:
        return False
