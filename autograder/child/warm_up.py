"""Do once, before forking, what every child would otherwise do for the first time.

Python and numpy fill caches on first use. In a child, each such write also copies a page.
"""

import numpy as np

from autograder.child import surroundings
from autograder.child.clock import Clock
from autograder.child.server import Server
from autograder.wire import protocol
from autograder.wire.channel import Serve

_ROUNDS = 10  # Python optimises a function after its eighth call
_SAMPLE = b'''
"""A sample."""
import numpy as np
from math import log

SCALE = 2

def helper(a: np.ndarray, b: float) -> np.ndarray:
    """A docstring."""
    return (a + b) * (a - b) / b + a * b - b * a + a**2 - (a > b) + -a + (a == b)

def sample(X, y, count):
    w = np.zeros(X.shape[1])
    for row, _ in zip(X, range(count)):
        w = w - np.dot(row, w) + helper(row, SCALE) + helper(row, 0.5) + helper(row, X[0])
    total = sum(y[i] * X[i, 0] for i in range(len(y))) + log(count)
    summary = [np.mean(y), np.sum(X, axis=0), X.max(), np.argmax(y), np.exp(y), np.log(y)]
    return X.T @ (X @ w + y), float(total), summary, {"a": np.unique(y), "b": np.where(y, 1, 0)}
'''


class _Nobody:
    def ask(self, request: bytes, serve: Serve) -> bytes:
        raise AssertionError("the sample calls nothing of a test's")


def warm_up() -> None:
    for kind in (int, float) * (_ROUNDS // 2):
        server = Server(_Nobody(), Clock(own_process=False), 1.0, surroundings.BUILTINS)
        X = np.arange(1, 7, dtype=kind).reshape(3, 2)
        plan, *_ = _request(server, protocol.PREPARE, {"a.py": _SAMPLE}, "a", ["sample"], "")
        _request(server, protocol.LOAD, plan, "sample", ["numpy"], {}, 1.0)
        _request(server, protocol.CALL, "sample", (X, X[:, 0], 3), {})
        assert server.program
        server.program.close()


def _request(server: Server, *request: object) -> list[object]:
    outcome, value, *details = server.decode(server.handle(server.encode(request).message)).value
    assert outcome == protocol.RETURNED, details
    return list(value)
