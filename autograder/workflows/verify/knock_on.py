"""Check that one mistake costs once."""

from autograder.course import Week
from autograder.suite import variants
from autograder.suite.pool import Pool
from autograder.suite.tasks import Task


def try_knock_on(pool: Pool, week: Week, seed: str) -> list[str]:
    """Grade the whole week with each exercise's first known mistake in it."""
    firsts = {known.exercise: known for known in reversed(variants.mistakes(week))}
    sources = ((known, variants.submission(week, [known]).encode()) for known in firsts.values())
    tasks = ((known, Task({week.stub.name: text}, seed, explain=False)) for known, text in sources)
    return sorted(
        f"{result.name} loses points for a mistake in {known.exercise} ({known.place}). "
        f"Test {known.exercise} earlier in the week, and let no other test call it on the student."
        for known, outcome in pool.run(tasks)
        for result in outcome.result.exercises
        if result.name != known.exercise and not result.is_fine
    )
