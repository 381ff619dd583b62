"""Each test here runs a real release beside the checkout, once for every release."""

import json
from pathlib import Path

import pytest

from tests.release.releases import RELEASES, Installation, build


@pytest.fixture(scope="session", params=RELEASES)
def version(request):
    return request.param


@pytest.fixture(scope="session")
def built(version):
    return build(RELEASES[version])


@pytest.fixture(scope="session")
def release(built, tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("release"))
    installation.install_release(built)
    return installation


@pytest.fixture(scope="session")
def current(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("current"))
    installation.install_checkout()
    return installation


@pytest.fixture(scope="session")
def described(release, current, tmp_path_factory):
    """What describe.py says of the release, and of this version."""
    folder, script = tmp_path_factory.mktemp("described"), Path(__file__).with_name("describe.py")
    return [json.loads(each.python(folder, script)) for each in (release, current)]
