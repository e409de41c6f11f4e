"""Leaving things out can only help: a failed exercise is tried again with them put back."""

from collections.abc import Callable
from typing import NamedTuple

from autograder.child.loader.plan import Loaded, Loading
from autograder.marking.collection import Exercise
from autograder.marking.exercise import ExerciseRun
from autograder.sandbox.faults import STOPPED_A_LINE


class LoadedRun(NamedTuple):
    run: ExerciseRun
    how: Loading
    loaded: Loaded | None  # None if the answer did not live through loading

    @property
    def score(self) -> float:
        return self.run.result.score or 0


class Retries:
    """For one submission."""

    def __init__(self, excepted: str) -> None:
        self._excepted = excepted
        self._whole = True  # false once the whole file has proved fatal
        self._too_slow: tuple[str, ...] = ()

    def best(
        self, exercise: Exercise, attempt: Callable[[Exercise, Loading], LoadedRun]
    ) -> LoadedRun:
        """First on what the exercise seems to need, with no drawing, which is far quicker."""
        best = first = attempt(exercise, Loading(draws=False))
        if not first.run.problem or exercise.name == self._excepted:
            return first
        left_out = not first.loaded or first.loaded.left_out

        unlike = [first]  # the runs that went differently

        def or_whole(best: LoadedRun, draws: bool) -> LoadedRun:
            if not (best.run.problem and left_out and self._whole):
                return best
            whole = attempt(exercise, Loading(True, draws, self._too_slow))
            self._whole = whole.loaded is not None
            self._too_slow = tuple(whole.loaded.too_slow if whole.loaded else ())
            if whole.run.problem and whole.loaded and whole.loaded.respelled:
                # The text may have been a dictionary's key, or the name of a new file.
                as_typed = attempt(exercise, Loading(True, draws, self._too_slow, respells=False))
                whole = max(whole, as_typed, key=lambda one: (not one.run.problem, one.score))
            if whole.run.transcript != first.run.transcript:
                unlike.append(whole)
            best = _better(best, whole)
            if best is not whole and best.loaded and whole.loaded:  # it may be why both failed
                notes = whole.loaded.if_failed
                best.loaded.if_failed.extend(n for n in notes if n.startswith(STOPPED_A_LINE))
            return best

        best = or_whole(best, draws=False)
        if best.run.problem and any(_drawing_matters(one, exercise, attempt) for one in unlike):
            best = or_whole(_better(best, attempt(exercise, Loading())), draws=True)
        return best


def _drawing_matters(
    tried: LoadedRun, exercise: Exercise, attempt: Callable[[Exercise, Loading], LoadedRun]
) -> bool:
    """Whether the first test that failed goes differently with the real matplotlib."""
    if not (tried.loaded and tried.loaded.draws and tried.run.result.status in ("failed", "error")):
        return False
    for test, outcome in zip(exercise.tests, tried.run.transcript, strict=False):
        if not outcome[0]:
            run = attempt(exercise._replace(tests=[test]), tried.how._replace(draws=True)).run
            return run.result.status != "timeout" and run.transcript != [outcome]
    return False


def _better(earlier: LoadedRun, later: LoadedRun) -> LoadedRun:
    """For equal scores, the later is nearer to plain Python, unless it has less to say."""

    def rank(one: LoadedRun) -> tuple[bool, float, bool, bool]:
        result = one.run.result
        located = result.status == "error" and bool(result.failure and result.failure.location)
        return not one.run.problem, one.score, result.status == "failed", located

    if later.run.transcript == earlier.run.transcript or not any(rank(later)):
        return earlier
    return max(later, earlier, key=rank)
