"""Make a recording: run a suite on the reference, and on each known mistake."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from msgspec import Struct

from autograder.course import Week
from autograder.errors import GraderError
from autograder.marking import variants
from autograder.marking.collection import Suite, with_suite
from autograder.marking.exercise import Examiner
from autograder.marking.in_process import mark_here
from autograder.marking.mistakes import transcript_of
from autograder.marking.oracle import LiveOracle
from autograder.marking.recording import Exchange, RecordedMistake, Recording, ReplayingOracle, Tape
from autograder.marking.rules import Rules, hidden_rules
from autograder.marking.tasks import Task, beside_reference, solution_files
from autograder.marking.transcripts import Transcript
from autograder.marking.watching import for_public_tests
from autograder.sandbox.local import LocalLink
from autograder.sandbox.supervise import serve_supervised, supervise
from autograder.wire import protocol, values
from autograder.wire.channel import Serve
from autograder.wire.references import Encoded, read


class _Job(Struct):
    week: Week
    tests: str
    seed: str


def record(week: Week, tests: Path, seed: str) -> bytes:
    """The same suite gives the same bytes. Replay with the seed `f"{seed} {week.id}"`."""
    job = _Job(week, str(tests), seed)
    items, code, last_words = supervise(__name__, job, bytes, str(week.assignment))
    if not items:
        raise GraderError(f"Recording {tests} failed ({code}). {last_words[-500:]}")
    recorded: bytes = items[0]
    return recorded


def main() -> NoReturn:
    def work(job: _Job, send: Callable[[object], None]) -> None:
        rules = hidden_rules(job.week)
        with beside_reference(job.week):
            recording = with_suite(Path(job.tests), lambda suite: _record(job, suite, rules))
        send(recording.to_bytes())

    serve_supervised(_Job, work)


def _record(job: _Job, suite: Suite, rules: dict[str, Rules]) -> Recording:
    week, recording = job.week, Recording(libraries=job.week.libraries)
    seed = f"{job.seed} {week.id}"
    oracle = LiveOracle(week, list(suite.exercises))
    live = Examiner(
        suite, _RecordingOracle(oracle, next(iter(suite.exercises), ""), recording), seed
    )
    replay = Examiner(suite, ReplayingOracle(recording), seed)
    recording.rules = for_public_tests(week, Examiner(suite, oracle, seed), oracle, rules)
    task = Task(solution_files(week), "", explain=False)
    for name, exercise in suite.exercises.items():
        for examiner, when in ((live, ""), (replay, " when its answers are replayed")):
            result = mark_here(week, examiner, task, [name])[0].result
            if result.status != "passed":
                why = result.fault or result.feedback
                raise GraderError(f"{job.tests}: the reference fails {name}{when}. {why}")
        live.pictures(exercise, oracle.load(name, private=True))
        recording.mistakes[name] = run_mistakes(week, replay, name)
    return recording


def run_mistakes(week: Week, examiner: Examiner, exercise: str) -> list[RecordedMistake]:
    found = []
    for mistake in variants.mistakes(week):
        if mistake.exercise == exercise:
            transcript = transcript_of(mistake, week, examiner)
            # One that these tests let through can never match an answer that fails them.
            if not all(passed for passed, _ in transcript):
                found.append(RecordedMistake(mistake.name, mistake.hint, _steady(transcript)))
    return found


def _steady(transcript: Transcript) -> Transcript:
    """Without lines of source, and without what depends on the machine."""
    steady: Transcript = []
    for passed, messages in transcript:
        kept: list[bytes] = []
        for message in messages:
            if read(message)[0] == protocol.TIME_UP:
                while kept and read(kept[-1])[0] == protocol.CALL:
                    kept.pop()
            kept.append(_without_source(message))
        steady.append((passed, kept))
    return steady


def _without_source(message: bytes) -> bytes:
    kind, *details = read(message)
    if kind not in (protocol.RAISED, protocol.MISSING, protocol.TIME_UP):
        return message
    words = re.sub(r" at 0x[0-9a-fA-F]+", "", details[1])
    return values.encode((kind, details[0], words, "", ""), list)


class _RecordingOracle:
    """The live reference. All that it is asked, and all that it answers, goes on tape."""

    def __init__(self, live: LiveOracle, exercise: str, recording: Recording) -> None:
        self._recording = recording
        self._link = _RecordingLink()
        self._connection = live.load(exercise, private=True, link=self._link)

    def begin_test(self, name: str, number: int) -> None:
        self._link.tape = self._recording.tapes[number] = Tape(name)
        self._connection.begin_test(number)

    @property
    def module(self) -> Any:
        return self._connection.module

    def case(self, request: tuple[Any, ...], sent: Encoded) -> tuple[Encoded, bytes]:
        exchanges, ours = self._link.tape.exchanges, self._connection.encode(request)
        position = len(exchanges)
        reply = self._connection.exchange(ours.message)
        self._connection.interpret(reply, ours)  # raises, if the reference did
        exchanges[position].request, exchanges[position].case = b"", sent.message
        return sent, reply


class _RecordingLink(LocalLink):
    def __init__(self) -> None:
        super().__init__()
        self.tape = Tape("")  # loading the reference sends its code, so this tape is not kept

    def ask(self, request: bytes, serve: Serve) -> bytes:
        exchange = Exchange(request)
        self.tape.exchanges.append(exchange)

        def note_and_serve(message: bytes) -> bytes:
            exchange.callbacks.append(message)
            return serve(message)

        reply = super().ask(request, note_and_serve)
        exchange.reply = _without_source(reply)
        return reply
