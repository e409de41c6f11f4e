"""`verify` for a week of whole notebooks: the solution passes, and the handout does not."""

from autograder.course import Week
from autograder.marking.tasks import PUBLIC_SEED, Task, solution_files
from autograder.sandbox.availability import can_confine_freely
from autograder.verify.answers import Outcomes
from autograder.workers.pool import Pool


def try_notebooks(
    week: Week, seeds: list[str], jobs: int | None
) -> tuple[dict[str, Outcomes], list[str]]:
    """Grading the handout rehearses every test on the solution first."""
    handout = {name: (week.assignment / name).read_bytes() for name in week.notebooks}
    faults: dict[str, str] = {}
    free: dict[str, float] = {}
    seed, confined = seeds[0], can_confine_freely()
    with Pool(week, jobs, confined) as pool:
        for _, outcome in pool.run((one, Task(handout, one)) for one in seeds):
            faults |= {r.name: r.fault for r in outcome.result.exercises if r.fault}
            free |= {r.name: r.score for r in outcome.result.exercises if r.score}
        timed = pool.submit(Task(solution_files(week), seed, timed=True)).result()
        points = pool.outline()
    exercises = [name for name in points if name not in week.written_names]
    problems = [f"{fault} Fix the test or the solution." for fault in faults.values()]
    solved = int(week.reference.exists())
    for one in timed.result.exercises * solved:
        if one.name not in faults and not one.is_fine:
            faults[one.name] = one.feedback
            problems.append(f"The solution, handed in, fails {one.name}. {one.feedback}")
    problems += timed.result.attention * solved
    if week.public_tests.exists():
        with Pool(week, 1, confined, public=True) as pool:
            result = pool.grade({}, PUBLIC_SEED)
        problems += [f"{week.public_tests}: {r.fault}" for r in result.exercises if r.fault]
    if free and all(free.get(name, 0) == points[name] for name in exercises):
        problems.append(
            f"The notebooks in {week.assignment} earn full marks as they are handed "
            "out. Take the answers out of them, or add tests that they cannot pass."
        )
    problems += [
        f"{path} is not used in a week of whole notebooks. Remove it."
        for name in ("mistakes.py", "alternatives.py")
        if (path := week.solution / name).exists()
    ]
    tallies = {
        name: Outcomes(
            points[name],
            right=(solved * (name not in faults), solved),
            caught=(0, 0),
            hinted=(0, 0),
            idle=(int(name not in free), 1),
            slowest=timed.cpu_seconds.get(name, 0.0),
        )
        for name in exercises
    }
    return tallies, problems
