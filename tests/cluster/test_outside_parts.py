"""Redis and Nimbus as other people set them up."""

import select
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import closing

import pytest
import redis

from plystorm.cluster.deploy import deploy
from plystorm.cluster.nimbus import Nimbus
from plystorm.cluster.redis_check import check_redis
from plystorm.cluster.waiting import wait_until
from plystorm.errors import SetupError, Unavailable
from plystorm.settings import Settings
from plystorm.store.redis_store import RedisStore

pytestmark = pytest.mark.cluster

CAPPED = ("--maxmemory", "64mb")
ALL_RIGHTS = ("on", "nopass", "+@all", "~plystorm:*", "&plystorm:*")


@pytest.fixture
def start_redis(tmp_path_factory):
    """Starts a server on a socket file, and gives that file."""
    assert shutil.which("redis-server"), "redis-server is not installed; run `make services`"
    servers = []

    def start(*options):
        path = tmp_path_factory.mktemp("r") / "socket"
        command = ["redis-server", "--port", "0", "--unixsocket", path, "--save", "", *options]
        servers.append(subprocess.Popen(command, cwd=path.parent, stdout=subprocess.DEVNULL))
        wait_until(path.exists, "Redis", 20)
        return path

    yield start
    for server in servers:
        server.kill()
        server.wait()


@pytest.fixture
def closed_port():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield closed.getsockname()[1]


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ((), "needs a maxmemory"),
        ((*CAPPED, "--maxmemory-policy", "allkeys-lru"), "is allkeys-lru, and must be noeviction"),
        ((*CAPPED, "--user", "default", *ALL_RIGHTS, "-zcount"), "may not run ZCOUNT on"),
        ((*CAPPED, "--user", "default", *ALL_RIGHTS, "resetchannels"), "PUBLISH, SUBSCRIBE on"),
        ((*CAPPED, "--user", "default", *ALL_RIGHTS, "resetkeys", "~other:*"), "DEL, EXPIRE, "),
    ],
)
def test_a_redis_that_cannot_serve_is_refused(start_redis, options, fault):
    with pytest.raises(SetupError, match=fault):
        check_redis(Settings(redis=f"unix://{start_redis(*options)}"))


def test_rights_to_our_own_keys_and_channels_are_enough(start_redis):
    settings = Settings(redis=f"unix://{start_redis(*CAPPED, '--user', 'default', *ALL_RIGHTS)}")
    check_redis(settings)
    with closing(RedisStore(settings)) as store:
        assert store.poll(0.0, 1).waiting == 0


class _HidingMaxmemory(socketserver.BaseRequestHandler):
    """Passes a client on to a real Redis, whose INFO then reads as some managed servers' does."""

    def handle(self):
        with socket.socket(socket.AF_UNIX) as real:
            real.connect(self.server.real)
            other = {real: self.request, self.request: real}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**20):
                other[ready].sendall(data.replace(b"\nmaxmemory", b"\nsomething"))


def test_redis_mb_stands_in_for_a_maxmemory_that_is_not_told(start_redis):
    real = start_redis(*CAPPED)
    with socketserver.ThreadingUnixStreamServer(f"{real}2", _HidingMaxmemory) as managed:
        managed.real, managed.daemon_threads = str(real), True
        threading.Thread(target=managed.serve_forever, args=[0.01], daemon=True).start()
        settings = Settings(redis=f"unix://{real}2", redis_mb=8)
        check_redis(settings)
        with closing(RedisStore(settings)) as store:
            assert store.make_room(0.0)
            store.redis.setrange("filling", 7 << 20, "x")
            assert not store.make_room(0.0)
        managed.shutdown()


def test_a_refused_redis_leaves_the_running_topology_alone(cluster, start_redis):
    before = cluster.nimbus.topology().id
    with closing(socket.create_server(("127.0.0.1", 0))) as probe:
        bus = ("--cluster-port", str(probe.getsockname()[1]), "--bind", "127.0.0.1")
    path = start_redis(*CAPPED, "--cluster-enabled", "yes", *bus)
    with pytest.raises(SetupError, match="in cluster mode"):
        deploy(cluster.settings.changed({"redis": f"unix://{path}"}), cluster.nimbus)
    assert cluster.nimbus.topology().id == before


def test_the_store_follows_a_failover(start_redis, closed_port, tmp_path_factory):
    old, new = start_redis(*CAPPED), start_redis(*CAPPED)
    address = tmp_path_factory.mktemp("r") / "primary"
    address.symlink_to(old)
    with closing(RedisStore(Settings(redis=f"unix://{address}"))) as store:
        store.cancel("before", 0.0)
        with redis.Redis(unix_socket_path=str(old)) as demoted:
            demoted.replicaof("127.0.0.1", closed_port)
        address.unlink()
        address.symlink_to(new)
        store.cancel("after", 0.0)
    with redis.Redis(unix_socket_path=str(new)) as primary:
        assert primary.keys("*:cancel") == [b"plystorm:{after}:cancel"]
    with pytest.raises(SetupError, match="it is a replica"):
        check_redis(Settings(redis=f"unix://{old}"))


def test_any_of_several_nimbus_addresses_will_do(cluster, closed_port):
    away, nimbus = f"127.0.0.1:{closed_port}", cluster.nimbus
    assert Nimbus.at(f"{away}, {nimbus.host}:{nimbus.port}") == nimbus
    with pytest.raises(Unavailable, match=f"{away} does not answer. .*{away} does not answer"):
        Nimbus.at(f"{away},{away}")
