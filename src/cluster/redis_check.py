"""Finds out whether a Redis can serve the topology, before a running topology is ended for it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import redis

from plystorm.cluster.topics import CONNECT_SECONDS
from plystorm.errors import SetupError, Unavailable
from plystorm.settings import Settings, without_password
from plystorm.store.redis_store import SCRIPT, WAKE_CHANNEL

_COMMANDS = sorted({"SUBSCRIBE", *re.findall(r"call\w*\('([A-Z]+)'", SCRIPT)})

# ARGV is a name to try as a key and as a channel, and then the commands. Some versions of Redis
# answer only for a command with the right number of arguments.
_DENIED = """
local denied = {}
for at = 2, #ARGV do
  for count = 1, 4 do
    local ok, allowed = pcall(redis.acl_check_cmd, ARGV[at], unpack({ARGV[1], 0, 0, 0}, 1, count))
    if ok then
      if not allowed then denied[#denied + 1] = ARGV[at] end
      break
    end
  end
end
return denied
"""


def check_redis(settings: Settings) -> None:
    """Fails here, with a reason, rather than in every bolt."""
    options = {"socket_connect_timeout": CONNECT_SECONDS, **settings.redis_options}
    where = without_password(settings.redis)
    try:
        with redis.Redis.from_url(settings.redis, **options) as client:
            faults = list(_faults(client.info()))
            denied = not faults and client.register_script(_DENIED)(args=[WAKE_CHANNEL, *_COMMANDS])
            if denied:
                commands = b", ".join(denied).decode()
                faults.append(f"its user may not run {commands} on plystorm:* keys and channels")
    except redis.BusyLoadingError:
        return
    except (TypeError, ValueError) as error:
        raise SetupError(f"redis or redis_options cannot be used: {error}") from None
    except redis.RedisError as error:
        raise Unavailable(f"Cannot use Redis at {where}: {error}") from None
    if faults:
        raise SetupError(f"Cannot use Redis at {where}: {'; '.join(faults)}.")


def _faults(info: Mapping[str, Any]) -> Iterator[str]:
    if int(str(info["redis_version"]).partition(".")[0]) < 7:
        yield f"its version is {info['redis_version']}, and must be 7.0 or later"
    if info.get("cluster_enabled"):
        yield "it is in cluster mode, and must be a single server"
    if info.get("role", "master") != "master":
        yield "it is a replica, and must be the primary"
    # Some managed servers tell neither of these. The store then goes by the setting redis_mb.
    if info.get("maxmemory") == 0:
        yield "it needs a maxmemory, by which a backlog is kept in Kafka"
    if info.get("maxmemory_policy", "noeviction") != "noeviction":
        yield f"its maxmemory-policy is {info['maxmemory_policy']}, and must be noeviction"
