"""`down` ends all that is the cluster's, and nothing else."""

import subprocess

import pytest

from plystorm.cluster.local import LocalCluster
from plystorm.cluster.record import Record
from plystorm.cluster.waiting import wait_until
from plystorm.errors import SetupError
from plystorm.settings import CLUSTER_FILE


@pytest.fixture
def folder(home):
    (home / CLUSTER_FILE).parent.mkdir(parents=True)
    return (home / CLUSTER_FILE).parent


def test_the_orphans_of_a_dead_service_are_ended(home, folder):
    service = subprocess.Popen(["sh", "-c", "sleep 60 &"], cwd=folder, start_new_session=True)
    service.wait()
    Record(sessions={str(service.pid): "supervisor"}).write(home / CLUSTER_FILE)
    [orphan] = LocalCluster().members()
    LocalCluster().down()
    wait_until(
        lambda: not orphan.process.is_running() or orphan.process.status() == "zombie", "", 1
    )


def test_a_stranger_that_inherited_a_process_id_is_spared(home, folder, tmp_path):
    with subprocess.Popen(["sleep", "60"], cwd=tmp_path, start_new_session=True) as stranger:
        Record(sessions={str(stranger.pid): "supervisor"}).write(home / CLUSTER_FILE)
        LocalCluster().down()
        survived = stranger.poll() is None
        stranger.kill()
    assert survived


def test_a_record_of_another_release_is_refused(home, folder):
    Record(version=99).write(home / CLUSTER_FILE)
    with pytest.raises(SetupError, match="another release"):
        LocalCluster().down()
