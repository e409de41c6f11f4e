import pytest
from mock_moodle import MockMoodle


@pytest.fixture
def moodle(served):
    """Nothing is set up until `connect`."""
    platform = MockMoodle(served)
    yield platform
    platform.close()
