"""A notebook's suite under plain `pytest`, in one process."""

import atexit
import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder.course import Week, load_course
from autograder.errors import InputError
from autograder.marking.collection import exercise_of
from autograder.marking.oracle import LiveOracle
from autograder.marking.tasks import PUBLIC_SEED, Task, solution_files
from autograder.marking.trial import Trial
from autograder.notebook_weeks.authoring import declared
from autograder.notebook_weeks.bridge import Bridge
from autograder.notebook_weeks.session import Session, homes
from autograder.sandbox.local import LocalHost

#: By week, notebook and side: the exercise last tested, its connection, and the stops to come.
_running: dict[tuple[str, str, bool], tuple[str, Bridge, Iterator[tuple[str, Bridge]]]] = {}


def notebook_trial(item: Any, week: Week, public: bool) -> Trial:
    exercise, points = exercise_of(item)
    seed = f"{PUBLIC_SEED if public else load_course(Path(week.root)).settings.seed} {week.id}"
    student = _notebook_at(week, exercise, item.module, public, seed)
    student.points = points
    return Trial(student, LiveOracle(week, [exercise]), seed, exercise, item.name, 1)


def _notebook_at(week: Week, exercise: str, module: object, public: bool, seed: str) -> Bridge:
    """The notebook, run as far as an exercise. It carries on from the test before, if it can."""
    places = homes(week)
    name = places[exercise]
    key = str(week.assignment), name, public
    if key in _running and _running[key][0] == exercise:
        return _running[key][1]
    files = solution_files(week)
    if public:
        files = {name: (week.assignment / name).read_bytes()}
    session = Session(week, declared(name, [module]), LocalHost(), Task(files, seed), seed)
    fresh = session.stops([one for one, home in places.items() if home == name])
    atexit.register(fresh.close)
    with contextlib.redirect_stdout(None):
        for stops in (_running[key][2] if key in _running else iter(()), fresh):
            for reached, student in stops:
                if reached == exercise:
                    _running[key] = exercise, student, stops
                    return student
    raise InputError(f"There is no {name} in {week.solution} to run these tests on.")
