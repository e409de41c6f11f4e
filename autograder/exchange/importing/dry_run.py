"""Try every test of an incoming assignment before it is accepted."""

import math
import time

import msgspec

from autograder.child.notebook import names
from autograder.course import Limits, Question, Week
from autograder.errors import InputError
from autograder.exchange.importing.incoming import Book, Incoming, IncomingQuestion
from autograder.exchange.importing.libraries import libraries_for
from autograder.exchange.importing.test_names import Names, statements_of
from autograder.exchange.importing.unsupported import magic_in, obstacle_in
from autograder.exchange.importing.week_files import copy_files, write_notebooks_and_tests
from autograder.marking.tasks import PUBLIC_SEED, Task
from autograder.sandbox.availability import can_confine_freely
from autograder.text import counted, listed
from autograder.workers.pool import Pool

#: nbgrader's own limit for a cell. A slow solution raises it.
_CELL_SECONDS = 30
_PATIENT_SECONDS = 10 * _CELL_SECONDS
_MEMORY_MB = 2048


class Draft:
    """The week in a folder of its own. `settle` leaves it in a state that passes `verify`."""

    def __init__(self, incoming: Incoming, week: Week, seed: str) -> None:
        self.notes = list(incoming.notes)
        self._incoming = incoming
        self._seed = seed
        self._all = [(book, question) for book in incoming.books for question in book.questions]
        self._names = {book.name: Names(book) for book in incoming.books}
        self._moved: dict[str, set[str]] = {}  # by question: names that stay in the notebook
        self._by_hand: list[str] = []  # why each question went to a marker
        self._free: list[str] = []  # the questions on which the handout earns points
        self._missing: list[str] = []  # libraries
        notebooks = [book.name for book in incoming.books]
        limits = Limits(_PATIENT_SECONDS, _MEMORY_MB)
        self.week = msgspec.structs.replace(week, notebooks=notebooks, limits=limits)

    def settle(self) -> None:
        for book, question in self._all:
            if question.cases and (obstacle := self._obstacle(book, question)):
                self._mark_by_hand(book, question, f"It uses {obstacle}.")
        cells = [statement for known in self._names.values() for statement in known.statements]
        installed, self._missing = libraries_for(self._incoming, cells)
        libraries = list(dict.fromkeys([*self.week.libraries, *installed]))
        self.week = msgspec.structs.replace(self.week, libraries=libraries)
        copy_files(self._incoming, self.week)
        while (seconds := self._try_tests()) is None:
            pass
        self._try_public_tests()
        limit = _CELL_SECONDS * math.ceil(max(4 * seconds / _CELL_SECONDS, 1))
        self.week = msgspec.structs.replace(self.week, limits=Limits(limit, _MEMORY_MB))
        self._report()

    def _obstacle(self, book: Book, question: IncomingQuestion) -> str:
        for case in question.cases:
            if magic := case.kind == "cell" and magic_in(case.code):
                return magic
            try:
                statements = statements_of(case.kind, case.code)
                statements_of(case.kind, case.visible)
            except (SyntaxError, ValueError) as error:
                return f"code that cannot be read ({error})"
            found = self._names[book.name].ownership([case], ())
            modules = [
                name for name, node in found.given.items() if isinstance(node, names.IMPORTS)
            ]
            imports = [found.given[name] for name in modules]
            if obstacle := obstacle_in([*imports, *statements], modules, found.theirs):
                return obstacle
        return ""

    def _mark_by_hand(self, book: Book, question: IncomingQuestion, why: str) -> None:
        book.mark_by_hand(question)
        self._moved.pop(question.name, None)
        fate = f"Its {counted(question.points, 'point')} will be given by a person."
        fate = fate if question.points else "It carries no points, and was left out."
        self._by_hand.append(f"{question.place} ({question.name}) cannot be run here. {why} {fate}")

    def _write(self) -> None:
        write_notebooks_and_tests(self._incoming.books, self.week, self._stay_in_notebook())
        written = [Question(q.name, q.points) for _, q in self._all if q.points and not q.cases]
        self.week = msgspec.structs.replace(self.week, written=written)

    def _stay_in_notebook(self) -> set[str]:
        return set().union(*self._moved.values())

    def _try_tests(self) -> float | None:
        """How long the solution takes, or None if something had to change."""
        self._write()
        if not any(question.cases for _, question in self._all):
            if self._by_hand:
                raise InputError("\n".join(["None of the tests can be run.", *self._by_hand]))
            return 0.0
        handout = {name: (self.week.assignment / name).read_bytes() for name in self.week.notebooks}
        with Pool(self.week, 1, can_confine_freely()) as pool:
            pool.outline()
            started = time.monotonic()
            outcome = pool.submit(Task(handout, self._seed, share_of_time=0.01)).result()
            seconds = time.monotonic() - started
        results = {result.name: result for result in outcome.result.exercises}
        faults = [
            (b, q, results[q.name].fault) for b, q in self._all if q.cases and results[q.name].fault
        ]
        if faults and self._missing:
            raise InputError(
                f"The assignment imports {listed(self._missing)}, which is not installed here, and "
                f"{faults[0][1].place} fails. Install it with pip, and import again."
            )
        for book, question, fault in faults:
            movable = self._names[book.name].movable(question.cases)
            if movable and question.name not in self._moved:
                self._moved[question.name] = movable
            else:
                why = fault.replace(f" {question.name}.", " it:", 1).rstrip(".")
                self._mark_by_hand(book, question, f"{why}.")
        if faults:
            return None
        self._free = []
        for book, question in self._all:
            if question.cases and (score := results[question.name].score):
                if lent := self._names[book.name].imported_by_the_answer(question.cases):
                    why = f"It passes with no answer: the grader supplies {listed(sorted(lent))}."
                    self._mark_by_hand(book, question, why)
                    return None
                self._free.append(f"{question.name} ({score:g})")
        if self._free and all(one.score in (None, one.max_score) for one in results.values()):
            raise InputError(
                "The students' notebook passes every test as it is. Mark its solutions, so that "
                "they are taken out, and import again."
            )
        return seconds

    def _try_public_tests(self) -> None:
        """The visible part of a test may not stand without the hidden part, or Otter's seed."""
        while self.week.public_tests.exists() and self.week.reference.exists():
            with Pool(self.week, 1, can_confine_freely(), public=True) as pool:
                result = pool.grade({}, PUBLIC_SEED)
            failed = {one.name for one in result.exercises if one.fault}
            if not failed:
                return
            for _, question in self._all:
                if question.name in failed:
                    for case in question.cases:
                        case.offered = False
                    self.notes.append(
                        f"{question.place} ({question.name}) is graded, but is not in "
                        "test_public.py: the solution fails its visible part when that runs alone."
                    )
            self._write()

    def _report(self) -> None:
        self.notes[:0] = self._by_hand
        reported = "\n".join(self._by_hand)
        self.notes += [
            f"{question.place} ({question.name}) carries no points, so no marker will be shown it."
            for _, question in self._all
            if not question.points and not question.cases and f"({question.name})" not in reported
        ]
        if moved := sorted(self._stay_in_notebook()):
            self.notes.append(
                f"The tests use the notebook's own {listed(moved)}, which a student could change."
            )
        if self._missing:
            self.notes.append(
                f"Not installed here, so no answer can use it: {listed(self._missing)}."
            )
        if self._free:
            self.notes.append(f"The untouched handout earns points on {listed(self._free)}.")
