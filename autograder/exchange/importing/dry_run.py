"""Try every test of an incoming assignment, and settle where it runs."""

import ast
import math
import re
import shutil
import time
from typing import NamedTuple

import msgspec

from autograder.child.notebook import names
from autograder.course import Limits, Question, Week
from autograder.errors import GraderError, InputError
from autograder.exchange.importing.incoming import Book, Incoming, IncomingQuestion
from autograder.exchange.importing.libraries import libraries_for
from autograder.exchange.importing.placement import keep_together, place_by_reading
from autograder.exchange.importing.test_names import Names
from autograder.exchange.importing.week_files import copy_files, write_notebooks_and_tests
from autograder.marking.tasks import PUBLIC_SEED, Task, solution_files
from autograder.records import Result
from autograder.sandbox.availability import can_confine_freely
from autograder.text import counted, listed
from autograder.workers.pool import Pool

_PATIENT_SECONDS = 300
_MEMORY_MB = 2048
_REFUSAL = "The grader does not let code"
#: These do nothing here, which is enough for most tests that use them.
_OF_JUPYTER = re.compile(r"\bIPython\b|\bipywidgets\b|\bcapture_output\b|%%capture(?= +\w)")


class Tried(NamedTuple):
    failures: dict[str, str]  # by question: why the solution fails it
    free: dict[str, float]  # by question: what the untouched handout earns
    attention: list[str]
    refused: list[str]
    seconds: float


class Draft:
    """The week in a folder of its own."""

    def __init__(self, incoming: Incoming, week: Week, seed: str) -> None:
        self.notes = list(incoming.notes)
        self._incoming = incoming
        self._seed = seed
        self._all = [(book, question) for book in incoming.books for question in book.questions]
        self._names = {book.name: Names(book) for book in incoming.books}
        self._by_hand: list[str] = []  # why each question went to a marker
        self._libraries = week.libraries
        self._missing: list[str] = []  # libraries
        notebooks = [book.name for book in incoming.books]
        limits = Limits(max(_PATIENT_SECONDS, incoming.cell_seconds), _MEMORY_MB)
        self.week = msgspec.structs.replace(week, notebooks=notebooks, limits=limits)

    def settle(self) -> None:
        for book in self._incoming.books:
            for_people = place_by_reading(self._incoming, book, self._names[book.name])
            for question in book.questions:
                if question.name in for_people:
                    self._mark_by_hand(book, question, for_people[question.name])
        copy_files(self._incoming, self.week)
        tried = self._try_without_outputs()
        if tried.failures or tried.free:
            as_there = self._try_all_inside()
            while self._move_inside(tried, as_there):
                tried = self._try()
        self._accept(tried)
        self._try_public_tests()
        usual = self._incoming.cell_seconds  # a slow solution raises it
        limit = usual * math.ceil(max(4 * tried.seconds / usual, 1))
        self.week = msgspec.structs.replace(self.week, limits=Limits(limit, _MEMORY_MB))
        self._report(tried)

    def _mark_by_hand(self, book: Book, question: IncomingQuestion, why: str) -> None:
        book.mark_by_hand(question)
        fate = f"Its {counted(question.points, 'point')} will be given by a person."
        fate = fate if question.points else "It carries no points, and was left out."
        self._by_hand.append(f"{question.place} ({question.name}) cannot be run here. {why} {fate}")

    def _write(self) -> None:
        if self._by_hand and not any(question.cases for _, question in self._all):
            raise InputError("\n".join(["None of the tests can be run.", *self._by_hand]))
        for book in self._incoming.books:
            keep_together(book, self._names[book.name])
        cells = [statement for known in self._names.values() for statement in known.statements]
        installed, self._missing = libraries_for(self._incoming, cells)
        self.week = msgspec.structs.replace(
            self.week,
            libraries=list(dict.fromkeys([*self._libraries, *installed])),
            written=[Question(q.name, q.points) for _, q in self._all if q.points and not q.cases],
        )
        write_notebooks_and_tests(self._incoming.books, self.week)

    def _try(self) -> Tried:
        """Hand in the handout and the solution, as students would."""
        self._write()
        week = self.week
        if not any(question.cases for _, question in self._all):
            return Tried({}, {}, [], [], 0.0)
        handout = {name: (week.assignment / name).read_bytes() for name in week.notebooks}
        with Pool(week, 1, can_confine_freely()) as pool:
            blank = pool.submit(Task(handout, self._seed, share_of_time=0.01)).result().result
            started, solution = time.monotonic(), solution_files(week)
            solved = pool.grade(solution, self._seed) if solution else Result([])
            seconds = time.monotonic() - started
        for result in (*blank.exercises, *solved.exercises):
            if result.fault and not result.fault.startswith("The solution fails"):
                raise GraderError(f"{result.name} could not be tried. {result.fault}")
        failures = {r.name: r.fault or r.feedback for r in solved.exercises if not r.is_fine}
        free = {result.name: result.score for result in blank.exercises if result.score}
        return Tried(failures, free, solved.attention, solved.refused, seconds)

    def _try_without_outputs(self) -> Tried:
        """A file that the solution writes, and does not need, was left by its author's own run."""
        tried, files = self._try(), self._incoming.files
        said = "\n".join([*tried.refused, *tried.failures.values(), ""])
        written = [n for n in files if re.search(rf"the week's own {re.escape(n)}[.,]?\s", said)]
        for name in written:
            (self.week.assignment / name).unlink()
            failures = self._try_all_inside().failures
            lacked = any(f"directory: {name!r}" in why for why in failures.values())
            if lacked or failures.keys() - tried.failures.keys():
                shutil.copyfile(files[name], self.week.assignment / name)
                self.notes.append(
                    f"The notebook both reads and writes {name}, but no answer can change a "
                    "week's own file. Have it write to another name, and import again."
                )
            else:
                self.notes.append(f"{name} was left out: the notebook writes it.")
        return self._try() if written else tried

    def _try_all_inside(self) -> Tried:
        """What the assignment's own tool would give."""
        cases = [(case, case.inside) for _, question in self._all for case in question.cases]
        for case, _ in cases:
            case.inside = "to compare"
        tried = self._try()
        for case, before in cases:
            case.inside = before
        return tried

    def _move_inside(self, tried: Tried, as_there: Tried) -> bool:
        """Whether any test had to move."""
        moves: list[tuple[list[IncomingQuestion], str]] = []
        for book, question in self._all:
            name = question.name
            failed, fails_there = name in tried.failures, name in as_there.failures
            differs = not failed and tried.free.get(name) != as_there.free.get(name)
            differs &= not fails_there
            if any(not case.inside for case in question.cases) and (failed or differs):
                why = (
                    "the solution fails it outside"
                    if failed
                    else "it misjudges the handout outside"
                )
                moves.append(([question], "the solution fails it" if fails_there else why))
            elif (differs or (failed and not fails_there)) and not moves:
                earlier = book.questions[: book.questions.index(question)]
                moves.append((earlier, f"{name} needs what the tests before it leave behind"))
        moved = False
        for questions, why in moves:
            for case in (case for one in questions for case in one.cases if not case.inside):
                case.inside, moved = why, True
        return moved

    def _accept(self, tried: Tried) -> None:
        """A test that the solution fails is still graded, unless the fault lies on our side."""
        for book, question in self._all:
            if (why := tried.failures.get(question.name)) is None:
                continue
            named = why
            if "NameError" in why:  # which does not say that a `from x import *` failed
                imports = map(ast.unparse, names.imports_in(self._names[book.name].statements))
                named += "".join(one for one in imports if one.endswith("*"))
            if lacking := [name for name in self._missing if name in named or "not among" in why]:
                raise InputError(
                    f"The assignment imports {listed(lacking)}, which is not installed here, and "
                    f"{question.place} fails. Install it with pip, and import again."
                )
            why = " ".join(why.removeprefix(f"The solution fails {question.name}.").split())
            if _REFUSAL in why:
                self._mark_by_hand(book, question, f"The solution fails it: {why}")
            elif found := _OF_JUPYTER.search("\n".join(case.code for case in question.cases)):
                self._mark_by_hand(book, question, f"The solution fails it without `{found[0]}`.")
            else:
                question.solution_fails = True
                self.notes.append(
                    f"The solution fails {question.place} ({question.name}): "
                    f"{why.rstrip('.') or 'a check fails'}. Students are still graded on it."
                )
        tested = [question for _, question in self._all if question.cases]
        if tried.free and all(tried.free.get(q.name, 0) >= q.points - 1e-6 for q in tested):
            raise InputError(
                "The students' notebook passes every test as it is. Mark its solutions, so that "
                "they are taken out, and import again."
            )
        self._write()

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

    def _report(self, tried: Tried) -> None:
        self.notes[:0] = self._by_hand
        reported = "\n".join(self._by_hand)
        self.notes += [
            f"{question.place} ({question.name}) carries no points, so no marker will be shown it."
            for _, question in self._all
            if not question.points and not question.cases and f"({question.name})" not in reported
        ]
        if inside := [
            f"{question.name} ({why})"
            for _, question in self._all
            if (why := next((case.inside for case in question.cases if case.inside), ""))
        ]:
            self.notes.append(
                "Confined but forgeable: these are tested inside the student's process, where "
                f"their code could read the test or fake a pass. {'; '.join(inside)}."
            )
        self.notes += [f"On the solution: {note}" for note in tried.attention]
        if self._missing:
            self.notes.append(
                f"Not installed here, so no answer can use it: {listed(self._missing)}."
            )
        if free := [f"{name} ({score:g})" for name, score in tried.free.items()]:
            self.notes.append(f"The untouched handout earns points on {listed(free)}.")
