"""Answers in a process that was started for them, in surroundings like the grader's."""

import random
import warnings
from collections.abc import Collection, Mapping

from autograder.child import surroundings
from autograder.sandbox.local import LocalHost, LocalLink


class SteadyHost(LocalHost):
    """Each answer starts with the same random state, and has no screen and no debugger."""

    def __init__(self, cpu_seconds: float, overrides: Mapping[str, object] | None = None) -> None:
        super().__init__(cpu_seconds)
        self._overrides = {**surroundings.BUILTINS, **(overrides or {})}

    def start(self, uses: Collection[str] = ()) -> LocalLink:
        random.seed(0)
        surroundings.seed_numpy()
        warnings.simplefilter("ignore")
        return LocalLink(self._cpu_seconds, self._overrides, own_process=True)
