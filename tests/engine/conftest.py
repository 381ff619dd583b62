import pytest

import plystorm


@pytest.fixture(scope="module")
def embedded():
    with plystorm.Engine(threads=2, table_mb=16) as opened:
        yield opened


@pytest.fixture(
    scope="module", params=["embedded", pytest.param("cluster", marks=pytest.mark.cluster)]
)
def engine(request):
    """Every test that takes this runs on both engines."""
    if request.param == "embedded":
        yield request.getfixturevalue("embedded")
    else:
        with plystorm.connect(settings=request.getfixturevalue("cluster").settings) as client:
            yield client
