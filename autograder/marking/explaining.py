"""Give a failed exercise its pictures and its hint, once its score is settled."""

import contextlib
import functools
import os
from typing import NamedTuple

from autograder.marking.answer import Answer
from autograder.marking.collection import Exercise
from autograder.marking.exercise import Examiner
from autograder.marking.hints import Enquiry, Mistakes, add_hint
from autograder.marking.retries import LoadedRun
from autograder.marking.stubs import signature_of
from autograder.marking.substitution import Learnt
from autograder.sandbox.connection import Connection
from autograder.sandbox.faults import Stopped

_SECONDS_FOR_THE_REFERENCE = 1.0
_SHARE_OF_TIME = 0.5


class Catalogue(NamedTuple):
    """What is known of a week's mistakes. A kit knows only each exercise's own."""

    own: Mistakes
    learnt: Learnt  # with the reference's replies, by request: a class asks the same
    of_helpers: Mistakes | None = None


def explain(
    answer: Answer, examiner: Examiner, exercise: Exercise, best: LoadedRun, catalogue: Catalogue
) -> None:
    name, result = exercise.name, best.run.result
    with contextlib.ExitStack() as stack:

        @functools.cache
        def student() -> Connection:
            running = answer.running(name, best.how, result.replaced, _SHARE_OF_TIME, scored=False)
            return stack.enter_context(running).connection

        def ask_student(request: bytes) -> bytes:
            with contextlib.suppress(Stopped):
                return student().exchange(request)
            return b""

        def ask_reference(request: bytes) -> bytes:
            if request not in catalogue.learnt:
                catalogue.learnt[request] = reference.reply(name, request)
            reply: bytes = catalogue.learnt[request]
            return reply

        if answer.task.explain and result.status == "failed" and exercise.drawings:
            result.pictures = examiner.pictures(exercise, student())
        enquiry = Enquiry(ask_student)
        if catalogue.of_helpers and answer.has_reference:
            reference = answer.reference(_SECONDS_FOR_THE_REFERENCE)
            stack.callback(reference.close)
            enquiry = Enquiry(ask_student, ask_reference, catalogue.of_helpers)
        # An answer may return what no rule expects. It then has no hint, but keeps its score.
        with contextlib.suppress(*() if os.environ.get("AUTOGRADER_DEBUG") else (Exception,)):
            if (key := (signature_of.__name__, name)) not in catalogue.learnt:
                catalogue.learnt[key] = signature_of(answer.week, name)
            add_hint(best.run, catalogue.learnt[key], catalogue.own, enquiry)
