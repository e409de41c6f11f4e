"""Run every check on one week, and gather what they find."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autograder.course import Course, Week
from autograder.errors import GraderError
from autograder.sandbox.availability import can_confine_freely
from autograder.verify import DEFAULT_SEEDS
from autograder.verify.answers import Outcomes, try_answers, try_public_tests
from autograder.verify.calls import noted_calls
from autograder.verify.kinds import untried_kinds
from autograder.verify.lint import assignments_to_copies, lint_week
from autograder.verify.mutants import Survey, try_mutants
from autograder.verify.notebooks import try_notebooks
from autograder.verify.stubs import check_stub
from autograder.workers.pool import Pool


@dataclass
class Verified:
    week: Week
    tallies: dict[str, Outcomes] = field(default_factory=dict)  # by exercise
    mutants: Survey | None = None
    #: By exercise and kind of input, the arguments that no test gives that kind. Not a fault.
    untried: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # each with its remedy


def verify(
    course: Course,
    week: Week,
    seeds: int = DEFAULT_SEEDS,
    mutants: bool = False,
    jobs: int | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Verified:
    """The first seed is the course's own."""
    verified = Verified(week)
    seed = course.settings.seed
    all_seeds = [seed, *(f"{seed}/{number}" for number in range(2, seeds + 1))]
    try:
        if week.notebooks:
            verified.tallies, verified.problems = try_notebooks(week, all_seeds, jobs)
        elif found := lint_week(week):
            verified.problems = found
        else:
            _try_functions(verified, all_seeds, mutants, jobs, progress)
            if verified.problems and not verified.mutants:
                verified.problems += assignments_to_copies(week)
    except GraderError as error:
        verified.problems.append(str(error))
    verified.problems = [text.replace(f"{week.root}/", "") for text in verified.problems]
    return verified


def _try_functions(
    verified: Verified,
    seeds: list[str],
    mutants: bool,
    jobs: int | None,
    progress: Callable[[int, int], None],
) -> None:
    """Fills in `verified` as it goes, so that a fault loses nothing that was found before it."""
    week, seed, confined = verified.week, seeds[0], can_confine_freely()
    # A pool that is given nothing costs nothing, and the second seldom is.
    with Pool(week, jobs, confined) as pool, Pool(week, jobs, confined) as clean_pool:
        exercises = [name for name in pool.outline() if name not in week.written_names]
        verified.problems += check_stub(week, exercises)
        verified.tallies, problems = try_answers(pool, clean_pool, week, exercises, seeds, progress)
        verified.problems += problems
        calls = {} if verified.problems else noted_calls(pool, week, exercises, seed)
        verified.untried = {name: untried_kinds(noted) for name, noted in calls.items()}
        if mutants and not verified.problems:
            verified.mutants = try_mutants(clean_pool, week, exercises, seed, calls)
            verified.problems += verified.mutants.problems
    verified.problems += try_public_tests(week, exercises, confined)
