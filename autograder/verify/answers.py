"""Grade every known answer on many seeds, and see that each gets what it should."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from autograder.course import Week
from autograder.errors import GraderError
from autograder.marking import variants
from autograder.marking.tasks import (
    HANGING_SHARE_OF_TIME,
    PUBLIC_SEED,
    Outcome,
    Task,
    solution_files,
)
from autograder.records import ExerciseResult, Files
from autograder.text import counted, shorten
from autograder.verify.empty_answers import idle_answers, stub_files
from autograder.workers.pool import Pool

Kind = Literal["right", "mistake", "idle"]

#: What an answer that does nothing scores hardly depends on the data.
SEEDS_FOR_IDLE_ANSWERS = 10
NEAR_THE_LIMIT = 0.5


@dataclass
class KnownAnswer:
    kind: Kind
    exercise: str
    label: str
    files: Files
    name: str = ""  # of a mistake
    runs: int = 0
    wrong: list[ExerciseResult] = field(default_factory=list)  # the results that should not be
    unhinted: list[ExerciseResult] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)
    hangs: bool = False
    caught_by: int = 0  # the place of the first test that it failed, on the course's seed


Run = tuple[KnownAnswer, str]  # with a seed


@dataclass
class Outcomes:
    """Each pair is how many did as they should, and how many there are."""

    points: float
    right: tuple[int, int]
    caught: tuple[int, int]
    hinted: tuple[int, int]
    idle: tuple[int, int]
    slowest: float


def try_answers(
    pool: Pool,
    clean_pool: Pool,
    week: Week,
    exercises: list[str],
    seeds: list[str],
    progress: Callable[[int, int], None],
) -> tuple[dict[str, Outcomes], list[str]]:
    """Quick runs leave their traces in `pool`, so whatever follows them is for `clean_pool`."""
    answers = _known_answers(week, exercises)
    first, *others = by_seed = [
        [(one, seed) for one in answers if number < SEEDS_FOR_IDLE_ANSWERS or one.kind != "idle"]
        for number, seed in enumerate(seeds)
    ]
    faults: dict[str, list[str]] = {}
    done, total = itertools.count(1), sum(map(len, by_seed))

    def tasks(runs: list[Run], quickly: bool = False) -> list[tuple[Run, Task]]:
        return [(one, _task(*one, quickly)) for one in runs]

    def take(outcomes: Iterable[tuple[Run, Outcome]], quickly: bool = False) -> list[Run]:
        """Returns the quick runs that surprised us, which count only once they are run in full."""
        surprises = []
        for (answer, seed), outcome in outcomes:
            result = outcome.result.exercises[0]
            if quickly and (result.fault or not _as_it_should_be(answer, result)):
                surprises.append((answer, seed))
                continue
            if result.fault:
                faults.setdefault(answer.exercise, []).append(result.fault)
            else:
                _record(answer, result, hinted=not quickly)
                answer.cpu_seconds += outcome.cpu_seconds.values()
            progress(next(done), total)
        return surprises

    take(pool.run(tasks(first)))
    knock_on = _try_knock_on(pool, week, seeds[0])
    surprises = take(pool.run_groups(tasks(runs, quickly=True) for runs in others), quickly=True)
    take(clean_pool.run(tasks(surprises)))
    problems = [
        f"{name}: {found[0]}" + _SEED_ADVICE * any(_ran_right(a, name, seeds) for a in answers)
        for name, found in faults.items()
    ]
    problems += [text for answer in answers for text in _problems(answer, week)]
    points = pool.outline()
    tallies = {n: _tally(points[n], [a for a in answers if a.exercise == n]) for n in exercises}
    return tallies, problems or knock_on


def _ran_right(answer: KnownAnswer, exercise: str, seeds: list[str]) -> bool:
    """On some seeds, but not on all."""
    return (answer.exercise, answer.kind) == (exercise, "right") and 0 < answer.runs < len(seeds)


def try_public_tests(week: Week, exercises: list[str], confined: bool) -> list[str]:
    if not week.public_tests.exists():
        return [f"{week.public_tests} is missing. Students need it for `check`."]
    with Pool(week, 1, confined, public=True) as pool:
        result = pool.grade(solution_files(week), PUBLIC_SEED)
    known = [*exercises, *week.written_names]
    return [
        f"{week.public_tests}: {found.fault or found.feedback}"
        if found.name in known
        else f"{week.public_tests}: no hidden test is for {found.name!r}. Check the name."
        for found in result.exercises
        if found.name not in known or found.fault or not found.is_fine
    ]


_SEED_ADVICE = " The verdict changes with the seed: keep ties and near-ties out of the data."


def _known_answers(week: Week, exercises: list[str]) -> list[KnownAnswer]:
    answers = []
    for name in exercises:
        answers.append(KnownAnswer("right", name, "the reference", solution_files(week)))
        answers.append(KnownAnswer("idle", name, "the stub", stub_files(week)))
        for label, files in idle_answers(week, name).items():
            answers.append(KnownAnswer("idle", name, f"an answer that {label}", files))
    for variant in (*variants.alternatives(week), *variants.mistakes(week)):
        if variant.exercise not in exercises:
            raise GraderError(
                f"{variant.place}: no test is for {variant.exercise!r}. Check the name."
            )
        kind: Kind = "mistake" if variant.hint else "right"
        files = variants.files_with(week, variant)
        label = f"{variant.name} ({variant.place})"
        answers.append(KnownAnswer(kind, variant.exercise, label, files, variant.name))
    return answers


def _task(answer: KnownAnswer, seed: str, quickly: bool) -> Task:
    mistake = answer.kind == "mistake"
    return Task(
        answer.files,
        seed,
        only=[answer.exercise],
        thorough=not (quickly and mistake),
        first_test=answer.caught_by if quickly and mistake else 0,
        explain=mistake and not quickly,
        in_worker=quickly,
        not_retried=answer.exercise if quickly and answer.kind == "idle" else "",
        timed=answer.kind == "right",
        share_of_time=HANGING_SHARE_OF_TIME if answer.hangs else 1.0,
    )


def _as_it_should_be(answer: KnownAnswer, result: ExerciseResult) -> bool:
    verdicts = {
        "right": result.status == "passed",
        "mistake": result.score not in (None, result.max_score),
        "idle": result.score == 0,
    }
    return verdicts[answer.kind]


def _record(answer: KnownAnswer, result: ExerciseResult, hinted: bool) -> None:
    if not answer.runs:
        lost = (place for place, one in enumerate(result.checks) if one.points and not one.passed)
        answer.caught_by = next(lost, 0)
    answer.runs += 1
    answer.hangs |= answer.kind != "right" and result.status == "timeout"
    if not _as_it_should_be(answer, result):
        answer.wrong.append(result)
    elif answer.kind == "mistake" and hinted and result.mistake != answer.name:
        answer.unhinted += [] if result.broke_rule else [result]  # a rule shows the line instead


def _problems(answer: KnownAnswer, week: Week) -> Iterator[str]:
    who = f"{answer.exercise}: {answer.label}"
    how_often = f"on {len(answer.wrong)} of {counted(answer.runs, 'seed')}"
    flaky = len(answer.wrong) < answer.runs
    if answer.wrong and answer.kind == "right":
        remedy = _SEED_ADVICE if flaky else " Fix the answer, or let the test accept it."
        if answer.wrong[0].broke_rule:
            remedy = " It breaks a rule. Change the answer, or the exercise's @rules."
        elif any(check.part for check in answer.wrong[0].checks) and answer.wrong[0].metrics:
            remedy = " Set `full` to a value that it reaches on every seed."
        feedback = "\n".join(shorten(line, 400) for line in answer.wrong[0].feedback.split("\n"))
        yield f"{who} is right, but fails {how_often}.{remedy}\n{feedback}"
    elif answer.wrong and answer.kind == "mistake":
        luck = "The verdict changes with the seed. " * flaky
        yield f"{who} gets full marks {how_often}. {luck}Add a case that is built to expose it."
    elif answer.wrong:
        check = next(c for c in answer.wrong[0].checks if (c.passed and c.points) or c.part)
        if check.passed and not answer.wrong[0].metrics:
            remedy = "Add a case to that test that it cannot pass."
            yield f'{who} passes "{check.title}" {how_often}. {remedy}'
        else:
            values = "".join(f" Its {m.name} is {m.value:g}." for m in answer.wrong[0].metrics)
            remedy = "Move `zero` past that." if values else "Give such an answer no credit."
            yield f'{who} earns points in "{check.title}" {how_often}.{values} {remedy}'
    if answer.unhinted:
        yield (
            f"{who} does not get its own hint. Either its outputs are those of another mistake "
            "(add a case that tells them apart), or they vary from run to run, or it is slow, or "
            f"it hangs before it gives any.\n{answer.unhinted[0].feedback.partition(chr(10))[0]}"
        )
    limit = week.limits.cpu_seconds
    if answer.cpu_seconds and max(answer.cpu_seconds) > NEAR_THE_LIMIT * limit:
        yield (
            f"{who} takes {max(answer.cpu_seconds):.1f} s of its {limit:g} s, and may time out on "
            "a slower machine. Use smaller data, or raise this week's `limits` in course.yaml."
        )


def _tally(points: float, answers: list[KnownAnswer]) -> Outcomes:
    def count(kind: Kind, hints: bool = False) -> tuple[int, int]:
        group = [answer for answer in answers if answer.kind == kind]
        good = [a for a in group if a.runs and not a.wrong and not (hints and a.unhinted)]
        return len(good), len(group)

    slowest = max((seconds for answer in answers for seconds in answer.cpu_seconds), default=0.0)
    return Outcomes(
        points, count("right"), count("mistake"), count("mistake", True), count("idle"), slowest
    )


def _try_knock_on(pool: Pool, week: Week, seed: str) -> list[str]:
    """Grade the whole week with each exercise's first known mistake in it."""
    firsts = {known.exercise: known for known in reversed(variants.mistakes(week))}
    sources = ((known, variants.files_with(week, known)) for known in firsts.values())
    tasks = ((known, Task(files, seed, explain=False)) for known, files in sources)
    return sorted(
        f"{result.name} loses points for a mistake in {known.exercise} ({known.place}). "
        f"Test {known.exercise} earlier in the week, and let no other test call it on the student."
        for known, outcome in pool.run(tasks)
        for result in outcome.result.exercises
        if result.name != known.exercise and not result.is_fine
    )
