"""Do once, before forking, what every child would otherwise do for the first time.

Python and numpy fill caches on first use. In a child, each such write also copies a page.
"""

import os
from functools import partial

import msgspec
import numpy as np

from autograder.child import surroundings
from autograder.child.clock import Clock
from autograder.child.server import Server
from autograder.child.serving import ChildServer, answer
from autograder.wire import protocol
from autograder.wire.channel import SERIES, Channel, open_channel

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
    while count > 2 and not len(w) < 0:
        if count % 2 or count in (1, 2):
            w[0] -= 2 * np.linalg.norm(w) / count
        count, rows = count - 1, [np.array([0.0] * 2), np.asarray(y, dtype=float)[:1]]
    total = sum(y[i] * X[i, 0] for i in range(len(y))) + log(count)
    summary = [np.mean(y), np.sum(X, axis=0), X.max(), np.argmax(y), np.exp(y), np.log(y)]
    return X.T @ (X @ w + y), float(total), summary, {"a": np.unique(y), "b": np.where(y, 1, 0)}
'''


def warm_up() -> None:
    reading, writing = os.pipe()
    channel = open_channel(reading, writing)  # it hears itself, and so plays both ends
    for kind in (int, float) * (_ROUNDS // 2):
        server = ChildServer(channel, Clock(own_process=False), 1.0, surroundings.BUILTINS)
        ask = partial(_ask, server, channel)
        X = np.arange(1, 7, dtype=kind).reshape(3, 2)
        plan, *_ = ask(protocol.PREPARE, {"week01.py": _SAMPLE}, "week01", ["sample"], "")
        ask(protocol.LOAD, plan, "sample", ["numpy"], {}, 1.0)
        ask(protocol.CALL, "sample", (X, X[:, 0], 3), {})
        server.attempt(server.encode((protocol.LOAD, plan, "sample", ["numpy"], {}, 1.0)).message)
        assert server.program
        server.program.close()
    os.close(reading)
    os.close(writing)


def _ask(server: Server, channel: Channel, *request: object) -> list[object]:
    channel.send(SERIES, msgspec.msgpack.encode([server.encode(request).message]))
    answer(server, channel)
    outcome, value, *details = server.decode(channel.receive()[1])[0]
    assert outcome == protocol.RETURNED, details
    return list(value)
