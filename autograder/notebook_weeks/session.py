"""One notebook of one submission: run it cell by cell, and stop wherever a test belongs."""

import contextlib
import hashlib
import random
from collections import defaultdict
from collections.abc import Generator, Iterator
from pathlib import Path

import msgspec
import numpy as np

from autograder.child.loader.sources import Unreadable, may_hold_code
from autograder.child.notebook.cells import read_notebook
from autograder.course import Week
from autograder.errors import GraderError
from autograder.files import files_below, inside
from autograder.marking.loading import ask_loader
from autograder.marking.tasks import Task
from autograder.notebook_weeks.authoring import Notebook
from autograder.notebook_weeks.bridge import Bridge
from autograder.notebook_weeks.working_folder import working_folder
from autograder.records import Failure
from autograder.sandbox.faults import Stopped, StudentError
from autograder.sandbox.host import Host
from autograder.sandbox.scratch import data_files
from autograder.sandbox.stream import StreamLink
from autograder.wire import encodable, protocol
from autograder.wire.notebook.messages import Contents, Opening

#: Each cell that hangs or crashes costs a new child, in which the cells before it run again.
MAX_CELLS_LEFT_OUT = 10


class Session:
    def __init__(self, week: Week, notebook: Notebook, host: Host, task: Task, seed: str) -> None:
        self.contents = Contents("", [], False, {}, [], [], [])
        self.failed_cells: list[str] = []
        self.refused: list[str] = []
        self._week = week
        self._notebook = notebook
        self._host = host
        self._files = task.files
        self._seed = seed
        self._seconds = week.limits.cpu_seconds * task.share_of_time
        self._left_out: dict[int, str] = {}
        self._opening = Opening(
            notebook.name,
            (week.assignment / notebook.name).read_bytes(),
            [name for name in week.notebooks if name != notebook.name],
            {
                path.relative_to(week.assignment).as_posix(): path.read_bytes()
                for path in week.assignment.rglob("*.py")
                if path != week.public_tests
            },
            {encodable(name): data for name, data in task.files.items() if may_hold_code(name)},
            week.libraries,
            notebook.seed,
            notebook.seed_variable,
        )

    def stops(
        self, exercises: list[str], rearranged: bool = False
    ) -> Generator[tuple[str, Bridge], None, None]:
        """Each exercise, with the notebook as it stands at that exercise's place.

        After a hang or a crash, the earlier exercises come again, to rebuild what they left behind.
        Raises Stopped if the notebook cannot be run to its end.
        """
        self._opening.rearranged, self._left_out = rearranged, {}
        deadly: set[str] = set()
        with working_folder(self._week) as folder:
            finished = False
            while not finished:
                with self._opened(folder) as student:
                    wanted = [name for name in exercises if name not in deadly]
                    finished = yield from self._run(student, wanted, deadly)

    def _run(
        self, student: Bridge, exercises: list[str], deadly: set[str]
    ) -> Generator[tuple[str, Bridge], None, bool]:
        """Returns whether it got to the end."""
        steps = self.contents.steps
        if not self.contents.file or not exercises:
            return True
        places = {name: index for index, (_, names) in enumerate(steps) for name in names}
        end = len(steps)
        current = ""
        for index, (place, _) in enumerate([*steps, ("", [])]):
            if index < end:
                if not self._step(student, index, fresh=place != current):
                    return False
                current = place
            for name in [name for name in exercises if places.get(name, end) == index]:
                with contextlib.suppress(Stopped):  # the test will meet it again
                    self._begin_exercise(student, name)
                yield name, student
                if student.stopped:
                    deadly.add(name)
                    return False
            if index >= max(places.get(name, end) for name in exercises):
                break
        return True

    def _step(self, student: Bridge, index: int, fresh: bool) -> bool:
        """Whether the child survived."""
        try:
            if fresh:
                student.allow(self._seconds)
            with inside(student.folder):  # in one process, what cells write must not be handed out
                note = student.request(protocol.RUN_STEP, index, self._left_out.get(index, ""))
            student.log.clear()
        except (Stopped, StudentError) as error:
            if index in self._left_out or len(self._left_out) >= MAX_CELLS_LEFT_OUT:
                message = "Too many cells hang or crash. Restart the kernel and run them all."
                raise Stopped(error.status, Failure(message)) from None
            slow = f"This did not finish within the cell's {self._seconds:g} s, and was left out"
            crash = error.failure.message.removesuffix(" Return a value.").rstrip(".")
            self._left_out[index] = slow if error.status == "timeout" else crash
            return False
        if note and isinstance(note, str) and note not in self.failed_cells[:50]:
            self.failed_cells.append(note[:500])
        return True

    def _begin_exercise(self, student: Bridge, name: str) -> None:
        notebook = self._notebook
        student.allow(self._seconds)
        if seeded := notebook.seed is not None and not notebook.seed_variable:
            student.share_streams()
        if isinstance(student.link, StreamLink):  # in one process, the two share their generators
            digest = hashlib.sha256(f"{self._seed} {name}".encode()).digest()
            seed = notebook.seed if seeded else int.from_bytes(digest[:4], "big")
            np.random.seed(seed)
            random.seed(seed)
            entropy = random.Random(digest)
            vars(np.random.bit_generator)["randbits"] = entropy.getrandbits

    @contextlib.contextmanager
    def _opened(self, folder: Path) -> Iterator[Bridge]:
        uses = self.contents.uses
        student = self._open(folder)
        if self._host.suits_any_child(uses) and not self._host.suits_any_child(self.contents.uses):
            student.link.close()
            student = self._open(folder)
        try:
            yield student
        finally:
            student.link.close()
            self.refused += student.refused

    def _open(self, folder: Path) -> Bridge:
        student = Bridge(self._host.start(self.contents.uses), folder)
        secrets = self._week.hidden / "files"
        student.secrets = {p.relative_to(secrets).as_posix(): p for p in files_below(secrets)}
        student.untried = not self._week.reference.exists()
        opening = msgspec.msgpack.encode(self._opening)
        try:
            with inside(folder):
                reply = ask_loader(student, protocol.OPEN_NOTEBOOK, opening)
        except Stopped as stopped:
            self.contents.attention = [stopped.failure.message]
            raise
        self.contents = msgspec.msgpack.decode(reply, type=Contents)
        given = {n: code for n, code in self._opening.modules.items() if protocol.ABOVE not in n}
        student.link.provide(data_files(self._files, self.contents.file, scripts=True) | given)
        return student


def homes(week: Week) -> dict[str, str]:
    """The notebook of each exercise and written question: the last, if no handout places it."""
    found: dict[str, str] = defaultdict(lambda: week.notebooks[-1])
    for name in week.notebooks:
        path = week.assignment / name
        try:
            cells = read_notebook(name, path.read_bytes(), handout=True)
        except (Unreadable, msgspec.ValidationError) as problem:
            raise GraderError(f"{path}: {problem}. Mend it, or import the week again.") from None
        found |= {one: name for cell in cells for one in (*cell.role.tests, *cell.role.written)}
    return found
