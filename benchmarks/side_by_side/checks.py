"""A hidden suite's cases, written out as plain asserts that need only numpy, where they can be."""

import copy
import runpy
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from autograder.authoring.comparison import ATOL, RTOL
from autograder.course import Week
from autograder.marking.collection import Suite, with_suite
from autograder.sandbox.handles import seeded_generator

#: Not numpy.testing, whose import would cost each peer time on every submission.
PREAMBLE = """\
import numpy as np


def close(actual, expected, rtol, atol):
    if isinstance(expected, tuple):
        pairs = zip(actual, expected)
        return len(actual) == len(expected) and all(close(a, e, rtol, atol) for a, e in pairs)
    return np.shape(actual) == np.shape(expected) and np.allclose(actual, expected, rtol, atol)
"""


class Check(NamedTuple):
    """One hidden test. It earns its points if all of its asserts hold."""

    name: str
    exercise: str
    points: float
    asserts: list[str]
    preamble: str = PREAMBLE

    @property
    def root(self) -> str:
        """The class, if the exercise is a method."""
        return self.exercise.partition(".")[0]

    def function(self, parameters: str = "") -> str:
        return "\n    ".join([f"def {self.name}({parameters}):", *self.asserts]) + "\n"


def derive_checks(week: Week, seed: str) -> list[Check]:
    """For a suite that uses only `compare` and `rng`. The expected values are the reference's."""
    reference = runpy.run_path(str(week.reference))

    def derive(suite: Suite) -> list[Check]:
        checks = []
        for exercise in suite.exercises.values():
            for test in exercise.tests:
                item: Any = test.item
                check = Check(item.name, exercise.name, test.points, [])
                item.function(
                    compare=_Transcriber(check, reference[exercise.name]),
                    rng=seeded_generator(f"{seed} {week.id}", item.name),
                )
                checks.append(check)
        return checks

    return with_suite(week.hidden, derive)


def native_checks(week: Week, seed: str) -> list[Check]:
    """For any other suite: each check calls the hidden test itself. See native.py."""
    reference = shutil.copy(week.reference, week.solution / "reference.py")
    folder = str(Path(__file__).parent)
    preamble = f"import sys\nsys.path.append({folder!r})\nfrom native import run_test\n"

    def derive(suite: Suite) -> list[Check]:
        checks = []
        for exercise in suite.exercises.values():
            for test in exercise.tests:
                check = Check(test.item.name, exercise.name, test.points, [], preamble)
                where = str(test.item.path), str(reference), check.name
                check.asserts.append(f"run_test(*{where}, {check.root})")
                checks.append(check)
        return checks

    return with_suite(week.hidden, derive)


class _Transcriber(NamedTuple):
    """Takes the place of `compare`, and writes each case down."""

    check: Check
    reference: Callable[..., Any]
    rtol: float = RTOL
    atol: float = ATOL

    def within(self, rtol: float = RTOL, atol: float = ATOL) -> "_Transcriber":
        return self._replace(rtol=rtol, atol=atol)

    def __call__(self, *arguments: Any) -> None:
        call = f"{self.check.exercise}({', '.join(map(_literal, arguments))})"
        expected = _literal(self.reference(*copy.deepcopy(arguments)))
        self.check.asserts.append(f"assert close({call}, {expected}, {self.rtol}, {self.atol})")


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))},)"
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()})"
    return repr(value.item() if isinstance(value, np.generic) else value)
