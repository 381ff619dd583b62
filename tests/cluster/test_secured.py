"""Storm as the Docker image runs it, beside a Kafka and a Redis that want passwords and TLS.

The topology is then replaced by `sparse submit` and by `plystorm deploy`. The tests go in order.
"""

import json
import os
import subprocess
from contextlib import closing, contextmanager
from dataclasses import replace

import psutil
import pytest
import redis
from kafka.admin import (
    ACL,
    ACLFilter,
    ACLOperation,
    ACLPermissionType,
    ConfigResource,
    ResourcePattern,
    ResourceType,
)

from plystorm.cluster.deploy import deploy, has_started
from plystorm.cluster.local import LocalCluster, programs, services
from plystorm.cluster.local.state import ClusterState, is_free
from plystorm.cluster.nimbus import TOPOLOGY_NAME
from plystorm.cluster.redis_check import check_redis
from plystorm.cluster.topics import create_topics
from plystorm.cluster.waiting import wait_until
from plystorm.errors import SetupError, Unavailable
from plystorm.kafka.clients import open_admin
from plystorm.settings import BULK_TOPIC, Settings
from plystorm.storm.deployment import DEPLOYMENT
from tests.cluster.commands import CHECKOUT, PLYSTORM, assert_answers, env_of, run

pytestmark = pytest.mark.cluster

KAFKA_PASSWORD = "kafka-swordfish"
REDIS_PASSWORD = "redis-swordfish"


def with_lines(service, *lines):
    [(name, content)] = service.files.items()
    return replace(service, files={name: content + "\n".join(lines) + "\n"})


def secured_services(folder, port):
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", key, "-out", certificate)
    (folder / "both.pem").write_text(key.read_text() + certificate.read_text())
    listeners = {"CLIENT": "kafka", "BROKER": "kafka.broker", "CONTROLLER": "kafka.controller"}
    return [
        with_lines(
            services.kafka(folder / "kafka", port),
            "listeners=" + ",".join(f"{k}://127.0.0.1:{port(v)}" for k, v in listeners.items()),
            "listener.security.protocol.map=CLIENT:SASL_SSL,BROKER:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name=BROKER",
            "sasl.enabled.mechanisms=PLAIN",
            "listener.name.client.plain.sasl.jaas.config=org.apache.kafka.common.security.plain"
            f'.PlainLoginModule required user_plystorm="{KAFKA_PASSWORD}";',
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found=true",
            "super.users=User:ANONYMOUS",
            "ssl.keystore.type=PEM",
            f"ssl.keystore.location={folder / 'both.pem'}",
        ),
        with_lines(
            services.redis(folder / "redis", port, memory_mb=64),
            "port 0",
            f"tls-port {port('redis')}",
            f"tls-cert-file {certificate}",
            f"tls-key-file {key}",
            "tls-auth-clients no",
            f"requirepass {REDIS_PASSWORD}",
        ),
    ]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder whose config.json names the two servers, which are running."""
    folder = tmp_path_factory.mktemp("secured")
    programs.fetch_jars("kafka")
    port = ClusterState(standard_ports=False).port
    section = {
        "kafka": f"127.0.0.1:{port('kafka')}",
        "kafka_options": {
            "security_protocol": "SASL_SSL",
            "ssl_cafile": str(folder / "certificate.pem"),
            "sasl_mechanism": "PLAIN",
            "sasl_plain_username": "plystorm",
            "sasl_plain_password": "${KAFKA_PASSWORD}",
        },
        "redis": f"rediss://127.0.0.1:{port('redis')}",
        "redis_options": {
            "password": REDIS_PASSWORD,
            "ssl_ca_certs": str(folder / "certificate.pem"),
        },
    }
    environment = {"nimbus": "127.0.0.1", "options": {"topology.environment": {"MARK": "set"}}}
    (folder / "config.json").write_text(
        json.dumps({"plystorm": section, "envs": {"a": environment}})
    )
    servers = [
        psutil.Process(service.start(folder / f"{service.name}.log"))
        for service in secured_services(folder, port)
    ]
    try:
        wait_until(lambda: not is_free(port("kafka")) and not is_free(port("redis")), "servers", 90)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("KAFKA_PASSWORD", KAFKA_PASSWORD)
            yield folder
    finally:
        for server in servers:
            server.kill()


@pytest.fixture(scope="module")
def settings(project):
    return Settings.load(project / "config.json")


@pytest.fixture(scope="module")
def storm(project):
    return LocalCluster(project / "home")


@pytest.fixture(scope="module")
def launcher(project, storm):
    [line] = [line for line in (CHECKOUT / "Dockerfile").open() if line.startswith("CMD")]
    output = project / "launcher.log"
    with output.open("w") as log:
        process = subprocess.Popen(
            json.loads(line.removeprefix("CMD")),
            cwd=project,
            env=env_of(storm),
            stdout=log,
            stderr=log,
        )
    try:
        wait_until(lambda: "is ready" in output.read_text() or process.poll(), "Storm", 240)
        assert process.poll() is None, output.read_text()
        yield process
    finally:
        process.kill()
        process.wait()
        storm.down()


def test_kafkas_refusal_of_a_topic_is_passed_on(settings):
    with closing(open_admin(settings)) as admin:
        admin.create_topics(["plystorm_replies"], wait_for_metadata=True)
        with pytest.raises(SetupError, match=r"create plystorm.replies: .*collides with"):
            create_topics(settings)
        admin.delete_topics(["plystorm_replies"])
    create_topics(settings)


@contextmanager
def only_describing(settings, kind, name, operation=ACLOperation.DESCRIBE):
    """A resource that has any rule allows nothing else."""
    resource = ResourcePattern(kind, name)
    rule = "User:plystorm", "*", operation, ACLPermissionType.ALLOW, resource
    if kind == ResourceType.GROUP:  # reading offsets needs no more than that
        rule = "User:other", *rule[1:]
    with closing(open_admin(settings)) as admin:
        admin.create_acls([ACL(*rule)])
        try:
            wait_until(lambda: admin.describe_acls(ACLFilter(*rule))[0], "the rule", 30)
            yield
        finally:
            admin.delete_acls([ACLFilter(*rule)])
            wait_until(lambda: not admin.describe_acls(ACLFilter(*rule))[0], "its end", 30)


def test_only_a_topic_that_is_wrong_is_altered(settings):
    def reading_only():
        return only_describing(
            settings, ResourceType.TOPIC, BULK_TOPIC, ACLOperation.DESCRIBE_CONFIGS
        )

    def clock():
        described = admin.describe_configs([wrong], config_filter="all")
        return described["topic"][BULK_TOPIC]["message.timestamp.type"]["value"]

    wrong = ConfigResource("TOPIC", BULK_TOPIC, {"message.timestamp.type": "CreateTime"})
    create_topics(settings)
    with only_describing(settings, ResourceType.TOPIC, BULK_TOPIC), reading_only():
        create_topics(settings)
    with closing(open_admin(settings)) as admin:
        admin.alter_configs([wrong])
        wait_until(lambda: clock() == "CreateTime", "the sender's clock", 30)
        create_topics(settings)
        wait_until(lambda: clock() == "LogAppendTime", "the broker's clock", 30)


def test_boards_are_answered_over_tls(launcher, storm, settings):
    assert not {"kafka", "redis"} & {member.name for member in storm.members()}
    assert_answers(settings)
    with redis.Redis.from_url(settings.redis, **settings.redis_options) as client:
        assert client.keys("plystorm:*")


def test_wrong_passwords_are_reported(settings):
    wrong = replace(
        settings,
        kafka_options={
            **settings.kafka_options,
            "sasl_plain_password": "wrong",
            "bootstrap_timeout_ms": 2000,
        },
        redis_options={**settings.redis_options, "password": "wrong"},
    )
    with pytest.raises(Unavailable, match="password"):
        check_redis(wrong)
    with pytest.raises(Unavailable, match=r"(?s)Cannot create the topics.*password"):
        create_topics(wrong)


@pytest.mark.parametrize(
    ("kind", "name", "changes", "refusal"),
    [
        (ResourceType.TOPIC, BULK_TOPIC, {}, "on .*bulk: .*Authorization.*DescribeConfigs"),
        (ResourceType.TOPIC, BULK_TOPIC, {"partitions": 5}, "partitions to .*bulk: .*Authoriz"),
        (ResourceType.GROUP, "denied", {"kafka_group": "denied"}, "group denied.*kafka_group"),
    ],
)
def test_a_lack_of_rights_in_kafka_ends_no_topology(
    launcher, storm, settings, kind, name, changes, refusal
):
    before = storm.nimbus.topology().id
    with only_describing(settings, kind, name), pytest.raises(SetupError, match=refusal):
        deploy(settings.changed(changes), storm.nimbus)
    assert storm.nimbus.topology().id == before


def test_sparse_submits_and_lists_from_the_checkout(launcher, storm, settings):
    before = storm.nimbus.topology().id
    checkout = {"cwd": CHECKOUT, "env": {**env_of(storm), "LEIN_ROOT": "yes"}}
    run("sparse", "submit", "--force", "--wait", "0", **checkout)
    assert storm.nimbus.topology().id != before
    # Its table wraps each word over several lines.
    lines = run("sparse", "list", **checkout).stdout.splitlines()
    rows = [line.split("|") for line in lines if line.startswith("|")]
    columns = {"".join(cell.strip() for cell in column) for column in zip(*rows, strict=True)}
    assert {f"name{TOPOLOGY_NAME}", "statusACTIVE"} <= columns
    assert_answers(settings)


def test_deploy_replaces_the_topology(launcher, storm, project):
    before = storm.nimbus.topology_config()[DEPLOYMENT]
    env = {name: value for name, value in env_of(storm).items() if name != "STREAMPARSE_NIMBUS"}
    run(PLYSTORM, "deploy", "--set", "spouts=2", "--set", "partitions=6", cwd=project, env=env)
    assert storm.nimbus.topology().name == TOPOLOGY_NAME
    after = storm.nimbus.topology_config()[DEPLOYMENT]
    assert [has_started(storm.settings, each) for each in (before, after)] == [False, True]
    spouts = [member for member in storm.members() if member.name == "RequestSpout"]
    assert [spout.process.environ()["MARK"] for spout in spouts] == ["set", "set"]
    assert_answers(storm.settings)


def test_no_password_is_logged_or_on_a_command_line(launcher, storm, project):
    logs = [project / "launcher.log", *storm.logs.glob("*.log")]
    assert any(log.name.startswith("worker") for log in logs)
    seen = [log.read_text() for log in logs]
    seen += [" ".join(member.process.cmdline()) for member in storm.members()]
    seen.append(run(PLYSTORM, "cluster", "status", "--json", env=env_of(storm)).stdout)
    assert "swordfish" not in "".join(seen)
    assert KAFKA_PASSWORD not in json.dumps(storm.nimbus.topology_config())
    assert REDIS_PASSWORD not in json.dumps(storm.nimbus.topology_config())


def test_the_foreground_launcher_restarts_services_and_ends_them(launcher, storm):
    storm.stop("supervisor", kill=True)
    wait_until(lambda: not storm.stopped(), "the supervisor to be restarted", 30)
    processes = [member.process for member in storm.members()]
    launcher.terminate()
    assert launcher.wait(30) == os.EX_OK
    assert not [each for each in processes if each.is_running() and each.status() != "zombie"]
