"""Turn an incoming assignment into a week's files, and try every test before it is accepted."""

import importlib.util
import math
import shutil
import sys
import time
from pathlib import Path

import msgspec

from autograder.child.notebook import names, stand_ins
from autograder.child.parsing import parse
from autograder.course import Limits, Week
from autograder.course import Question as Written
from autograder.errors import InputError
from autograder.exchange.incoming import Book, Incoming, Question, notebook_bytes
from autograder.exchange.obstacles import magic_in, obstacle_in
from autograder.exchange.ownership import Names, statements_of
from autograder.exchange.suite_text import suite_text
from autograder.sandbox.availability import can_confine_freely
from autograder.suite.pool import Pool
from autograder.suite.tasks import PUBLIC_SEED, Task
from autograder.text import counted, listed

#: nbgrader's own limit for a cell. A slow solution raises it.
CELL_SECONDS = 30
_PATIENT_SECONDS = 10 * CELL_SECONDS
_MEMORY_MB = 2048
_USUAL_IN_OTTER = ("pandas", "matplotlib", "scipy", "sklearn")
_PARTS_OF = {"mpl_toolkits": "matplotlib", "pylab": "matplotlib"}


class Draft:
    """The week in a folder of its own. `settle` leaves it in a state that passes `verify`."""

    def __init__(self, incoming: Incoming, week: Week, seed: str) -> None:
        self.notes = list(incoming.notes)
        self._incoming = incoming
        self._seed = seed
        self._all = [(book, question) for book in incoming.books for question in book.questions]
        self._names = {book.name: Names(book) for book in incoming.books}
        self._moved: dict[
            str, set[str]
        ] = {}  # by question: names that it needs the notebook's own of
        self._by_hand: list[str] = []
        self._free: list[str] = []
        self._missing: list[str] = []
        notebooks, limits = (
            [book.name for book in incoming.books],
            Limits(_PATIENT_SECONDS, _MEMORY_MB),
        )
        self.week = msgspec.structs.replace(week, notebooks=notebooks, limits=limits)

    def settle(self) -> None:
        for book, question in self._all:
            if question.cases and (obstacle := self._obstacle(book, question)):
                self._mark_by_hand(book, question, f"It uses {obstacle}.")
        self._choose_libraries()
        self._copy_files()
        while (seconds := self._try_tests()) is None:
            pass
        self._try_public_tests()
        limit = CELL_SECONDS * math.ceil(max(4 * seconds / CELL_SECONDS, 1))
        self.week = msgspec.structs.replace(self.week, limits=Limits(limit, _MEMORY_MB))
        self._report()

    def _obstacle(self, book: Book, question: Question) -> str:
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

    def _mark_by_hand(self, book: Book, question: Question, why: str) -> None:
        book.mark_by_hand(question)
        self._moved.pop(question.name, None)
        fate = f"Its {counted(question.points, 'point')} will be given by a person."
        fate = fate if question.points else "It carries no points, and was left out."
        self._by_hand.append(f"{question.place} ({question.name}) cannot be run here. {why} {fate}")

    def _choose_libraries(self) -> None:
        files = self._incoming.files | self._incoming.test_files
        code = [s for known in self._names.values() for s in known.statements]
        for name, path in self._incoming.files.items():
            if name.endswith(".py"):
                code += parse(path.read_text("utf-8", "replace")).statements
        cases = [case for _, question in self._all for case in question.cases]
        tests = [s for case in cases for s in statements_of(case.kind, case.code)]
        local = {name.partition("/")[0].removesuffix(".py") for name in files}
        known = {*local, *sys.stdlib_module_names, *stand_ins.PACKAGES, "__main__", "nbgrader"}
        wanted = {_PARTS_OF.get(name, name) for name in names.imported_packages(code) - known}
        if not any(known.statements for known in self._names.values()):  # no notebook can say
            wanted |= {name for name in _USUAL_IN_OTTER if importlib.util.find_spec(name)}
        everything = wanted | (names.imported_packages(tests) - known)
        self._missing = sorted(name for name in everything if not importlib.util.find_spec(name))
        extra = sorted(wanted - {*self._missing, *self.week.libraries})
        self.week = msgspec.structs.replace(self.week, libraries=[*self.week.libraries, *extra])

    def _copy_files(self) -> None:
        week, incoming = self.week, self._incoming
        for folder in (week.assignment, week.solution, week.hidden):
            folder.mkdir(parents=True)
        for folder, files in (
            (week.assignment, incoming.files),
            (week.hidden / "files", incoming.test_files),
        ):
            for name, source in files.items():
                base = Path(name).name
                collected = base == "conftest.py" or (
                    base.endswith(".py") and "test" in base.removesuffix(".py").split("_")
                )
                if name == week.public_tests.name or (collected and files is incoming.test_files):
                    raise InputError(f"The week's tests would be mixed up with {name}. Rename it.")
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, folder / name)
        if "README.md" not in incoming.files:
            links = listed(f"`{name}`" for name in week.notebooks)
            text = f"# {week.title}\n\nThe questions are in {links}. Write your answers there.\n"
            (week.assignment / "README.md").write_text(text, "utf-8")

    def _write(self) -> None:
        week, books = self.week, self._incoming.books
        for book in books:
            (week.assignment / book.name).write_bytes(notebook_bytes(book.handout))
            if book.solution:
                (week.solution / book.name).write_bytes(notebook_bytes(book.solution))
        if not any(book.solution for book in books):
            text = f"Put the solved {week.notebooks[0]} here, for `verify` to try the tests on.\n"
            (week.solution / "README.md").write_text(text, "utf-8")
        moved = set().union(*self._moved.values())
        for path, public in (
            (week.hidden / f"test_{week.id}.py", False),
            (week.public_tests, True),
        ):
            path.unlink(missing_ok=True)
            if text := suite_text(week.title, books, moved, public):
                path.write_text(text, "utf-8")
            elif not public:
                path.write_text('"""People mark every question of this week."""\n', "utf-8")
            shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
        written = [Written(q.name, q.points) for _, q in self._all if q.points and not q.cases]
        self.week = msgspec.structs.replace(week, written=written)

    def _try_tests(self) -> float | None:
        """How long the solution takes, or None if something had to change."""
        self._write()
        if not any(question.cases for _, question in self._all):
            if self._by_hand:
                raise InputError("\n".join(["None of the tests can be run.", *self._by_hand]))
            return 0.0
        handout = {name: (self.week.assignment / name).read_bytes() for name in self.week.notebooks}
        with Pool(self.week, self._seed, 1, can_confine_freely()) as pool:
            pool.outline()
            started = time.monotonic()
            [(_, outcome)] = pool.run([(0, Task(handout, self._seed, share_of_time=0.01))])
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
                self._mark_by_hand(
                    book, question, fault.replace(f" {question.name}.", " it:", 1).rstrip(".") + "."
                )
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
            with Pool(self.week, PUBLIC_SEED, 1, can_confine_freely(), public=True) as pool:
                [(_, result)] = pool.grade([(0, {})])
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
        if moved := sorted(set().union(*self._moved.values())):
            self.notes.append(
                f"The tests use the notebook's own {listed(moved)}, which a student could change."
            )
        if self._missing:
            self.notes.append(
                f"Not installed here, so no answer can use it: {listed(self._missing)}."
            )
        if self._free:
            self.notes.append(f"The untouched handout earns points on {listed(self._free)}.")
