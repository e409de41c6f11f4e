"""`verify --mutants`: which small changes to the reference does the hidden suite let through?"""

import json
from dataclasses import dataclass

import msgspec
import numpy as np

from autograder.course import Week
from autograder.course.typed_yaml import YamlFile
from autograder.errors import GraderError
from autograder.marking.stubs import home_of
from autograder.marking.tasks import HANGING_SHARE_OF_TIME, Task, solution_files
from autograder.verify.calls import NotedCall
from autograder.verify.kinds import are_probabilities
from autograder.verify.mutation import Mutant, cast_result, mutants
from autograder.workers.pool import Pool

EQUIVALENT_FILE = "equivalent.yaml"


class Equivalent(msgspec.Struct, forbid_unknown_fields=True):
    """A mutant that is a right answer too."""

    function: str
    mutant: str
    reason: str


@dataclass
class Survey:
    total: int
    caught: int
    equivalent: int
    problems: list[str]


def try_mutants(
    pool: Pool, week: Week, exercises: list[str], seed: str, calls: dict[str, list[NotedCall]]
) -> Survey:
    everything: dict[Mutant, str] = {}  # each with its file
    for file in week.answer_files:
        source = (week.solution / file).read_text("utf-8-sig", "replace")
        own = [name for name in calls if home_of(week, name) == file]
        casts = (cast_result(source, name, arg) for name in own for arg in _castable(calls[name]))
        everything |= dict.fromkeys((*mutants(source), *casts), file)
    tasks = ((m, _task(week, file, m, exercises, seed)) for m, file in everything.items())
    survivors = []
    for mutant, outcome in pool.run(tasks):
        results = outcome.result.exercises
        if fault := next((result.fault for result in results if result.fault), ""):
            raise GraderError(fault)
        if all(result.score == result.max_score for result in results):
            survivors.append(mutant)
    path = week.solution / EQUIVALENT_FILE
    listed = YamlFile(path, list[Equivalent]).value if path.exists() else []
    excused = {(entry.function, entry.mutant) for entry in listed}
    unexplained = sorted(m for m in survivors if (m.function, m.after) not in excused)
    problems = [
        f"{week.solution / everything[mutant]}, line {mutant.line}: the suite lets this "
        f"through.\n{mutant.before}  ->  {mutant.after}"
        for mutant in unexplained
    ]
    if unexplained:
        example = unexplained[0]
        problems.append(
            f"Add a case that fails each. If one is a right answer too, say why in {path}:\n"
            f"- function: {example.function}\n  mutant: {json.dumps(example.after)}\n  reason: ..."
        )
    problems += [
        f"{path}: `{after}` is not a surviving mutant of {function}. Remove the entry."
        for function, after in sorted(excused - {(m.function, m.after) for m in survivors})
    ]
    total = len(everything)
    return Survey(total, total - len(survivors), len(survivors) - len(unexplained), problems)


def _castable(calls: list[NotedCall]) -> list[str]:
    """The array arguments, if a cast to integers could change some array that is returned."""
    arrays = (part for call in calls for part in call.results if np.ndim(part))
    if not any((part[np.isfinite(part)] % 1).any() for part in arrays):
        return []
    given: dict[str, list[object]] = {}
    for call in calls:
        for name, value in call.arguments.items():
            if np.ndim(value):
                given.setdefault(name, []).append(value)
    return [name for name, values in given.items() if not are_probabilities(values)]


def _task(week: Week, file: str, mutant: Mutant, exercises: list[str], seed: str) -> Task:
    """A mutated exercise must be caught by its own tests, and a helper by any."""
    own = [name for name in exercises if name in (mutant.function, mutant.function.split(".")[0])]
    return Task(
        solution_files(week) | {file: mutant.source.encode()},
        seed,
        only=own or exercises,
        thorough=False,
        explain=False,
        share_of_time=HANGING_SHARE_OF_TIME,
    )
