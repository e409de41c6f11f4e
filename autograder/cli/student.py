"""`autograder check`, `login` and `submit`."""

import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import CourseOption, WeekArgument, app
from autograder.errors import GraderError, InputError
from autograder.text import listed, printable

if TYPE_CHECKING:
    from autograder.student.check import Checked
    from autograder.workspace.layout import Assignment

FileOption = Annotated[
    Path | None,
    typer.Option(metavar="NAME", help="The script or notebook. [default: the one you edited]"),
]


@app.command()
def check(
    week: Annotated[
        str | None, typer.Argument(metavar="[WEEK]", help="[default: the one you are working on]")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Check again after each save.")] = False,
    file: FileOption = None,
    course: CourseOption = None,
) -> None:
    """Run the public tests, and say what to fix next."""
    from autograder.student import check as workflow
    from autograder.workspace.copies import hand_out
    from autograder.workspace.layout import find_assignments
    from autograder.workspace.work import current

    assignment = current(find_assignments(course or Path.cwd()), week)
    if not watch:
        checked = workflow.check(assignment, file)
        _show(assignment, checked)
        raise typer.Exit(0 if checked.passed else 1)
    notes = hand_out(assignment)
    try:
        for _ in workflow.saves(assignment, file):
            try:
                checked = workflow.check(assignment, file)
            except (InputError, GraderError, OSError) as error:
                print(f"error: {printable(str(error))}")
            else:
                checked.result.attention[:0] = notes
                if sys.stdout.isatty():
                    typer.echo("\x1b[2J\x1b[H", nl=False)
                _show(assignment, checked)
            print("\nWaiting for you to save. Ctrl-C stops.\n", flush=True)
    except KeyboardInterrupt:
        pass


@app.command()
def login(
    link: Annotated[
        str | None, typer.Argument(metavar="[LINK]", help="Your personal link. [default: ask]")
    ] = None,
    course: CourseOption = None,
) -> None:
    """Sign this workspace in to the course server, so that `submit` delivers there."""
    from autograder.student import course_server
    from autograder.workspace.layout import find_assignments

    kits = [one for one in find_assignments(course or Path.cwd()) if one.kit]
    if not kits:
        raise InputError("This is the course itself. `login` is for a student's workspace.")
    workspace = Path(kits[0].week.root)
    course_server.log_in(workspace, link) if link else course_server.ask_for_link(workspace)


@app.command()
def submit(
    week: WeekArgument,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="Your student id. It is remembered.")
    ] = None,
    file: FileOption = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Do not ask before late work replaces an attempt.")
    ] = False,
    course: CourseOption = None,
) -> None:
    """Hand your work in to the course server, or check it and pack it for handing in."""
    from autograder.reports.terminal import result_text
    from autograder.student import check as checking
    from autograder.student import course_server
    from autograder.student import submit as workflow
    from autograder.workspace import work
    from autograder.workspace.copies import hand_out
    from autograder.workspace.layout import find_assignments, named

    assignment = named(find_assignments(course or Path.cwd()), week)
    if not (kit := assignment.kit):
        raise InputError("This is the course itself. `submit` is for a kit that `release` built.")
    notes = hand_out(assignment)
    chosen = work.located(assignment, file) if file else _choose(work.edited(assignment))
    files = workflow.files_to_send(assignment, chosen)
    if server := course_server.saved_login(Path(assignment.week.root)):
        print(printable("".join(f"{note}\n" for note in notes)), end="")
        if delivered := server.hand_in(assignment.week, files, yes):
            typer.echo("\n" + result_text(delivered.result, *_look(), delivered.headline), nl=False)
        return
    student = student or workflow.remembered_id(assignment) or _ask("Your student id: ")
    student = workflow.remember_id(assignment, student) if student else _user_name()
    try:
        checked = checking.run(assignment, files)
    except (InputError, GraderError) as error:  # that must not make anyone miss a deadline
        print(printable(f"Your work could not be checked. {error}\n"))
    else:
        checked.result.attention[:0] = notes
        _show(assignment, checked)
        print(_what_is_left(checked, kit.exercises, work.begun(assignment, chosen, files)))
    archive, receipt = workflow.pack(assignment, files, student)
    print(printable(f"Packed {listed(files)} for {student} in {archive}"))
    print(f"Receipt: {receipt} (your scorecard will repeat it)", flush=True)
    if kit.drop_folder:
        workflow.deliver(archive, Path(kit.drop_folder))
        print(printable(f"Delivered to {kit.drop_folder}. You can submit again: the last counts."))
    elif kit.server:
        then = "or run `autograder login LINK` and submit again"
        print(printable(f"It is not handed in yet: upload that file at {kit.server}, {then}."))
    else:
        print("It is not handed in yet: upload that file where your course asks for it.")


def _show(assignment: "Assignment", checked: "Checked") -> None:
    week = assignment.week
    print(printable(f"{week.title} ({checked.result.file or week.id})\n"))
    typer.echo(checked.text(*_look()), nl=False)


def _look() -> tuple[bool, int]:
    """Whether to use colour, and the width."""
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return colour, min(shutil.get_terminal_size().columns, 100)


def _what_is_left(checked: "Checked", exercises: list[str], attempted: set[str]) -> str:
    statuses = {one.name: one.status for one in checked.result.exercises}
    unwritten = [
        name
        for name in exercises
        if statuses.get(name, "" if name in attempted else "not_implemented") == "not_implemented"
    ]
    failing = [name for name in statuses if statuses[name] in ("failed", "error", "timeout")]
    groups = {"Not implemented": unwritten, "Still failing": failing}
    return "".join(f"\n{label}: {listed(names)}." for label, names in groups.items() if names)


def _choose(files: list[Path]) -> Path:
    if len(files) == 1:
        return files[0]
    print("You have answers in more than one file, and only one is graded:")
    for number, path in enumerate(files, 1):
        print(printable(f"  {number}. {path.name}{' (saved last)' if number == 1 else ''}"))
    answer = _ask("Which one do you want to send? ")
    for number, path in enumerate(files, 1):
        if answer in (str(number), path.name):
            return path
    raise InputError(f"Nothing was packed. Answer with a number, or add --file {files[0].name}.")


def _ask(question: str) -> str:
    try:
        return input(question).strip()
    except EOFError:
        print()
        return ""


def _user_name() -> str:
    import getpass

    print("No id was given, so your login name stands for it. --student ID sets another.\n")
    return getpass.getuser()
