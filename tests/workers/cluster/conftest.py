import pytest


@pytest.fixture
def cluster(tmp_path):
    """A scheduler with no workers yet."""
    pytest.importorskip("distributed")
    from clusters import Cluster

    with Cluster(tmp_path) as cluster:
        cluster.start()
        yield cluster
