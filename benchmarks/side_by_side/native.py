"""Run a hidden test inside a peer, on the answer itself: no sandbox, no copies and no pytest.

For suites with callbacks or objects, whose cases cannot be written out as asserts.
"""

import copy
import functools
import importlib
import inspect
import os
import sys
import warnings
import zlib
from types import SimpleNamespace

import numpy as np

import autograder
from autograder.authoring.comparison import ATOL, RTOL, expect


def _unchanged(*args, **kwargs):
    return lambda function: function


def _repeat(function, times, *args):
    return [function(*args) for _ in range(times)]


vars(autograder).update(exercise=_unchanged, picture=_unchanged, repeat=_repeat, Sketch=None)


class _Compare:
    def __init__(self, ours, theirs, rtol=RTOL, atol=ATOL):
        self._both, self._tolerances = (ours, theirs), {"rtol": rtol, "atol": atol}

    def within(self, rtol=RTOL, atol=ATOL):
        return _Compare(*self._both, rtol, atol)

    def __call__(self, *args):
        expect(*(function(*copy.deepcopy(args)) for function in self._both), **self._tolerances)


@functools.cache
def _module(path):
    folder, file = os.path.split(path)
    sys.path.insert(0, folder)
    try:
        return importlib.import_module(file.removesuffix(".py"))
    finally:
        sys.path.remove(folder)


def run_test(suite, reference, name, answer):
    """`answer` is the exercise's function or class, and leads to the rest of its module."""
    warnings.simplefilter("ignore")  # nbgrader fails a cell that writes to standard error
    test, root = getattr(_module(suite), name), answer.__name__
    function = answer.__init__ if inspect.isclass(answer) else answer
    makers = {
        "student": lambda: SimpleNamespace(**function.__globals__),
        "reference": lambda: _module(reference),
        "compare": lambda: _Compare(answer, getattr(_module(reference), root)),
        "rng": lambda: np.random.default_rng(zlib.crc32(name.encode())),
    }
    test(**{fixture: makers[fixture]() for fixture in inspect.signature(test).parameters})
