"""The plugin that pytest loads wherever the package is installed. It imports the rest on use."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from autograder.marking import fixtures

if TYPE_CHECKING:
    from autograder.marking.trial import Trial


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(fixtures)
    config.stash[fixtures.START_TRIAL] = _start_trial


def _start_trial(item: pytest.Item) -> "Trial":
    from autograder.plain_pytest.trials import start_trial

    return start_trial(item)


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, Any, Any]:
    """Fail a test for what `compare` has noted."""
    __tracebackhide__ = True
    result = yield
    if trial := pyfuncitem.stash.get(fixtures.TRIAL, None):
        from autograder.plain_pytest.trials import fail_if_wrong

        fail_if_wrong(trial)
    return result
