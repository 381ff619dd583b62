import json
import re
import subprocess
from pathlib import Path

import pytest

from plystorm.cluster.local.state import ClusterState
from plystorm.errors import SetupError
from plystorm.settings import CLUSTER_FILE, Limits, Settings, without_password
from tests.cluster.commands import CHECKOUT

pytestmark = pytest.mark.usefixtures("home")


def configure(**section):
    Path("config.json").write_text(json.dumps({"plystorm": section}))


@pytest.fixture
def local_cluster(home):
    """The state of a cluster on other ports than the usual, and the process that it names."""
    (home / CLUSTER_FILE).parent.mkdir(parents=True)
    settings = Settings(kafka="127.0.0.1:20001", redis="redis://127.0.0.1:20002")
    with subprocess.Popen(["sleep", "60"], start_new_session=True) as service:
        state = ClusterState(settings.to_dict(), sessions={str(service.pid): "kafka"})
        state.write(home / CLUSTER_FILE)
        yield service
        service.kill()


def test_the_environment_overrides_the_file(monkeypatch):
    configure(kafka="file:1", redis="redis://file", slots=7, limits={"depth": 9})
    monkeypatch.setenv("PLYSTORM_KAFKA", "a:1, b:2")
    assert Settings.load() == Settings(
        kafka="a:1, b:2", redis="redis://file", slots=7, limits=Limits(depth=9)
    )


def test_the_checkouts_file_does_not_hide_the_local_cluster(local_cluster):
    settings = Settings.for_client(CHECKOUT / "config.json")
    assert (settings.kafka, settings.redis) == ("127.0.0.1:20001", "redis://127.0.0.1:20002")


def test_a_configured_address_comes_before_the_local_clusters(local_cluster):
    configure(kafka="far:9092", redis_options={"password": "of another server"})
    settings = Settings.for_client()
    assert (settings.kafka, settings.redis) == ("far:9092", "redis://127.0.0.1:20002")
    assert settings.redis_options == {}


def test_a_local_cluster_that_is_gone_is_ignored(local_cluster):
    local_cluster.kill()
    local_cluster.wait()
    assert Settings.for_client() == Settings()


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"slot": 2}, "unknown setting 'slot'; did you mean 'slots'?"),
        ({"Workers": 2}, "did you mean 'workers'?"),
        ({"zzz": 2}, "known: kafka, "),
        ({"limits": {"dept": 2}}, "did you mean 'depth'?"),
        ({"limits": 3}, "limits must be a JSON object"),
        ({"limits": {"depth": 0}}, "limits.depth must be a whole number >= 1"),
        ({"slots": 5000}, "slots must be a whole number <= 4096"),
        ({"slots": "2"}, "slots must be a whole number"),
        ({"slots": True}, "slots must be a whole number"),
        ({"batch": 2.5}, "batch must be a whole number"),
        ({"workers": None}, "workers must be a whole number"),
        ({"game_files": "mine.py"}, "game_files must be a list"),
        ({"kafka": 9092}, "kafka must be text"),
        ({"kafka": "http://host:9092"}, "kafka must be host:port"),
        ({"kafka": "host:99999"}, "kafka must be host:port"),
        ({"redis": "host:6379"}, "redis must be a URL"),
        ({"kafka_options": []}, "kafka_options must be a JSON object"),
        ({"redis_options": {"password": "${UNSET}"}}, "needs the environment variable UNSET"),
    ],
)
def test_a_bad_setting_is_named(section, message):
    configure(**section)
    with pytest.raises(SetupError, match=f"^config.json: .*{re.escape(message)}"):
        Settings.load()


@pytest.mark.parametrize("name", ["kafka", "redis", "kafka_options", "redis_options", "slots"])
@pytest.mark.parametrize("value", ["me:swordfish@host", ["swordfish"]])
def test_a_refusal_never_echoes_what_may_be_a_password(name, value):
    configure(**{name: value})
    with pytest.raises(SetupError, match=name) as refusal:
        Settings.load()
    assert "swordfish" not in str(refusal.value)


def test_only_its_owner_can_read_the_clusters_state(local_cluster, home):
    assert (home / CLUSTER_FILE).stat().st_mode & 0o777 == 0o600


def test_bad_json_is_located():
    Path("config.json").write_text('{"plystorm":\n  {slots: 2}}')
    with pytest.raises(SetupError, match=r"config\.json is not valid JSON: .* line 2"):
        Settings.load()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(encoding):
    Path("config.json").write_text('{"plystorm":\r\n {"slots": 5}}', encoding=encoding)
    assert Settings.load().slots == 5


@pytest.mark.parametrize("content", ["// theme\n{}", "[1, 2]", '{"slots": 5}'])
def test_another_programs_config_json_is_left_alone(content):
    Path("config.json").write_text(content)
    assert Settings.for_client() == Settings()


def test_a_secret_from_the_environment_travels_by_name(monkeypatch):
    monkeypatch.setenv("SECRET", "swordfish")
    configure(redis_options={"password": "${SECRET}"})
    settings = Settings.load().changed({"slots": 3, "limits.depth": 5})
    assert settings.redis_options == {"password": "swordfish"}
    assert "swordfish" not in json.dumps(settings.to_dict()) + repr(settings)
    assert Settings.from_dict(settings.to_dict()) == settings


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("redis://host:1/0", "redis://host:1/0"),
        ("rediss://me:p@ss@host:1", "rediss://***@host:1"),
        ("unix:///socket?password=x&db=1", "unix:///socket?password=***&db=1"),
    ],
)
def test_a_password_in_a_url_is_not_shown(url, shown):
    assert without_password(url) == shown
