"""Write an incoming assignment into a week's three folders."""

import shutil
from pathlib import Path

from autograder.course import Week
from autograder.errors import InputError
from autograder.exchange.importing.incoming import Book, Incoming, notebook_bytes
from autograder.exchange.importing.suite_text import suite_text
from autograder.text import listed


def copy_files(incoming: Incoming, week: Week) -> None:
    """Make the folders, with all that does not depend on which tests can be run."""
    for folder in (week.assignment, week.solution, week.hidden):
        folder.mkdir(parents=True)
    for folder, files in (
        (week.assignment, incoming.files),
        (week.hidden / "files", incoming.test_files),
    ):
        for name, source in files.items():
            collected = files is incoming.test_files and _looks_like_a_test(Path(name))
            if collected or name == week.public_tests.name:
                raise InputError(f"The week's tests would be mixed up with {name}. Rename it.")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
    if "README.md" not in incoming.files:
        links = listed(f"`{name}`" for name in week.notebooks)
        text = f"# {week.title}\n\nThe questions are in {links}. Write your answers there.\n"
        (week.assignment / "README.md").write_text(text, "utf-8")
    if not any(book.solution for book in incoming.books):
        text = f"Put the solved {week.notebooks[0]} here, for `verify` to try the tests on.\n"
        (week.solution / "README.md").write_text(text, "utf-8")


def write_notebooks_and_tests(books: list[Book], week: Week) -> None:
    for book in books:
        (week.assignment / book.name).write_bytes(notebook_bytes(book.handout))
        if book.solution:
            (week.solution / book.name).write_bytes(notebook_bytes(book.solution))
    for path, public in ((week.hidden / f"test_{week.id}.py", False), (week.public_tests, True)):
        path.unlink(missing_ok=True)
        if text := suite_text(week.title, books, public):
            path.write_text(text, "utf-8")
        elif not public:
            path.write_text('"""People mark every question of this week."""\n', "utf-8")


def _looks_like_a_test(path: Path) -> bool:
    return path.suffix == ".py" and (path.stem == "conftest" or "test" in path.stem.split("_"))
