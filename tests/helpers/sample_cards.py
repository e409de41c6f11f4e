"""Made-up results for the tests of the pages."""

import random
from pathlib import Path

from autograder.course import Course, Settings, Week
from autograder.records import Check, ExerciseResult, Failure, Scorecard
from autograder.reports.writer import ClassWriter

WEEK = Week(root=".", name="week01_mse", title="Loss functions", libraries=[])
COURSE = Course(Path(), Settings(title="Machine Learning", seed="seed-canary"), [WEEK])
OUTLINE = {"mse": 3.0, "mae": 2.0, "predict": 2.0, "r_squared": 2.0, "best_constant": 1.0}
TITLES = ("A small worked case.", "Random values of both signs.", "Integer arrays.")


def right(name):
    checks = [Check(title, True, OUTLINE[name] / 3) for title in TITLES]
    return ExerciseResult(name, "passed", OUTLINE[name], OUTLINE[name], "", checks=checks)


def wrong(name, **changes):
    failure = Failure(
        message="Your result is 5.0, but it should be 2.5.",
        test=TITLES[0],
        call=f"{name}(np.array([1.0, 2.0]), np.array([0.0, 0.0]))",
        actual="5.0",
        expected="2.5",
    )
    checks = [Check(title, False, OUTLINE[name] / 3) for title in TITLES]
    fields = {"status": "failed", "score": 0.0, "failure": failure, "checks": checks, **changes}
    return ExerciseResult(name=name, max_score=OUTLINE[name], feedback=failure.message, **fields)


def card(student, *special, **changes):
    """Full marks, but for the exercises given."""
    given = {exercise.name: exercise for exercise in special}
    exercises = [given.get(name) or right(name) for name in OUTLINE]
    fields = {"score": sum(exercise.score or 0 for exercise in exercises), "notes": [], **changes}
    return Scorecard(student=student, week="week01", max_score=10.0, exercises=exercises, **fields)


def cohort(size):
    rng = random.Random(1)
    for number in range(size):
        names = rng.sample(list(OUTLINE), rng.choice((0, 0, 1, 1, 2, 3)))
        causes = (
            {"mistake": "sum_not_mean", "hint": "Divide by the number of rows."},
            {"signature": str(rng.randrange(size // 4 + 1))},
        )
        yield card(f"s{number:04}", *(wrong(name, **rng.choice(causes)) for name in names))


def write_class(out, cards, missing=()):
    writer = ClassWriter(out, COURSE, WEEK, OUTLINE, confined=True)
    for each in cards:
        writer.add(each)
    for student in missing:
        writer.add_absent(student)
    writer.finish()
    return out
