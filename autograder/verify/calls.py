"""The calls that a hidden suite makes, noted by a wrapper around the reference."""

import ast
import pickle
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from autograder.course import Week
from autograder.marking.stubs import parse_file
from autograder.marking.tasks import Task
from autograder.marking.variants import find_definition
from autograder.workers.pool import Pool

# Only the test's own calls count, not those of a function to itself.
_WRAPPER = """
def _noted(real):
    import inspect, numpy, pickle
    signature, depth = inspect.signature(real), []

    def plain(value):
        if isinstance(value, numpy.ndarray):
            return value.copy() if value.dtype.kind in "iuf" and value.size else None
        return value if isinstance(value, (int, float, numpy.number)) else None

    def answer(*args, **kwargs):
        if depth:
            return real(*args, **kwargs)
        given = {{k: plain(v) for k, v in signature.bind(*args, **kwargs).arguments.items()}}
        depth.append(1)
        try:
            result = real(*args, **kwargs)
        finally:
            depth.pop()
        parts = result if isinstance(result, (tuple, list)) else [result]
        with open({path!r}, "ab") as file:
            pickle.dump((given, [plain(part) for part in parts]), file)
        return result

    return answer

{name} = _noted({name})
"""


class NotedCall(NamedTuple):
    """Whatever is not a number or an array of numbers is None."""

    arguments: dict[str, Any]
    results: list[Any]  # the result, or its parts


def noted_calls(
    pool: Pool, week: Week, exercises: list[str], seed: str
) -> dict[str, list[NotedCall]]:
    """For each exercise that is a function or a method."""
    module = parse_file(week.reference)
    reference = week.reference.read_text("utf-8-sig", "replace")
    with tempfile.TemporaryDirectory() as folder:
        tasks = []
        for name in exercises:
            body, index = find_definition(module, name)
            if index is not None and isinstance(body[index], ast.FunctionDef):
                source = reference + _WRAPPER.format(name=name, path=str(Path(folder, name)))
                files = {week.stub.name: source.encode()}
                tasks.append((name, Task(files, seed, [name], explain=False, in_worker=True)))
        done = {name for name, _ in pool.run(tasks)}
        return {name: _read(Path(folder, name)) for name in exercises if name in done}


def _read(path: Path) -> list[NotedCall]:
    calls = []
    if path.exists():
        with path.open("rb") as file:
            while file.peek(1):
                calls.append(NotedCall(*pickle.load(file)))
    return calls
