"""What every week's `experiment.py` needs: the student's answers, and a place for its figure."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.child.loader.errors import Missing, NotLoaded
from autograder.child.loader.prepare import prepare
from autograder.errors import InputError
from autograder.sandbox.connection import Connection
from autograder.sandbox.local import LocalLink
from autograder.workspace import work
from autograder.workspace.layout import Assignment, find_assignments

FIGURE = "experiment.png"


@contextlib.contextmanager
def your_answers(script: str) -> Iterator[None]:
    """Inside this, the week's module is the file that `check` would test: script or notebook.

    From here on the working folder is that of `script`, which holds the week's data files.
    """
    folder = Path(script).resolve().parent
    os.chdir(folder)
    with contextlib.suppress(InputError):  # outside a kit, the script beside it will do
        assignment = work.current(find_assignments(folder), folder.name)
        file = work.edited(assignment)[0]
        print(f"Using your answers in {file.name}.")
        if file.suffix == ".ipynb":
            sys.modules[assignment.week.id] = _as_module(file, assignment)
    yield


def show(figure: Any) -> None:
    """Save a matplotlib figure, say where, and open it in a window if there is a screen."""
    import matplotlib.pyplot as plt

    figure.savefig(FIGURE)
    print(f"The figure is saved as {Path(FIGURE).resolve()}", flush=True)
    if figure.canvas.required_interactive_framework:
        plt.show()


def _as_module(notebook: Path, assignment: Assignment) -> ModuleType:
    """Loaded as it is for grading, so the notebook's own checks and plots do not run."""
    week, kit = assignment
    assert kit
    files = work.with_helpers(notebook.name, notebook.read_bytes(), notebook.parent)
    link = LocalLink()
    plan = prepare(files, week.id, kit.exercises).plan
    Connection(link).load(plan, kit.exercises[0], week.libraries)

    def answer(name: str) -> Any:
        assert link.server.program
        if name.startswith("__"):
            raise AttributeError(name)
        try:
            return link.server.program.get(name)
        except (Missing, NotLoaded):
            sys.exit(
                f"{name} could not be loaded from {notebook.name}. "
                f"`autograder check {week.number}` says why."
            )

    module = ModuleType(week.id)
    vars(module)["__getattr__"] = answer
    return module
