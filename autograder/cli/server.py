"""`autograder serve` and `autograder invite`."""

from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import CourseOption, JobsOption, PortOption, app
from autograder.cli.output import say
from autograder.errors import GraderError, InputError
from autograder.text import counted

if TYPE_CHECKING:
    from autograder.server.invitations import Invitation
    from autograder.staff.service import Service


class StaffRole(str, Enum):
    ta = "ta"
    instructor = "instructor"


@app.command()
def serve(
    host: Annotated[str, typer.Option(metavar="H", help="Where to listen.")] = "127.0.0.1",
    port: PortOption = 8000,
    jobs: JobsOption = None,
    course: CourseOption = None,
) -> None:
    """Run the course server, where students hand in and see their scorecards."""
    from autograder.course import load_course
    from autograder.server import run

    with run.opened(load_course(course), jobs) as site:

        def ready() -> None:
            public = f", for {site.url}" * (site.url != site.address)
            say([f"Listening at {site.address}{public}", "`autograder invite` makes the links."])

        run.serve(site, host, port, ready)


@app.command()
def invite(
    students: Annotated[
        list[str] | None, typer.Argument(metavar="[STUDENT]...", help="[default: the whole roster]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the links to a .csv or .xlsx.")
    ] = None,
    email: Annotated[bool, typer.Option("--email", help="Send each person their link.")] = False,
    new: Annotated[bool, typer.Option("--new", help="Only students who have no link.")] = False,
    staff: Annotated[
        str | None, typer.Option(metavar="NAME", help="Invite a member of staff instead.")
    ] = None,
    role: Annotated[
        StaffRole | None, typer.Option(help="Theirs. [default: as it is, or ta]")
    ] = None,
    revoke: Annotated[
        bool, typer.Option("--revoke", help="End the link of those named, and give no new one.")
    ] = False,
    course: CourseOption = None,
) -> None:
    """Make personal links to the course server. Each replaces that person's last."""
    from autograder.course import load_course
    from autograder.server import invitations
    from autograder.staff.service import Service

    if (staff is not None and students) or (role and staff is None):
        raise InputError("Name students, or give --staff NAME with its --role, but not both.")
    if revoke and not (staff or students):
        raise InputError("Name the students whose links should end, or give --staff NAME.")
    with Service(load_course(course)) as service:
        if staff is not None:
            made = [invitations.for_staff(service, staff, role.value if role else None)]
        else:
            made = invitations.for_students(service, students or [], new)
        if revoke:
            say([f"Ended {counted(invitations.revoke(service, made), 'link')}."])
        else:
            _give_out(service, made, out, email)


def _give_out(service: "Service", made: list["Invitation"], out: Path | None, email: bool) -> None:
    from autograder.formats.table_writer import csv_bytes, write_table
    from autograder.server import invitations

    headings, failures = invitations.Invitation._fields, []
    if out:
        write_table(out, headings, [])  # a bad name is found before any link has changed
        out.chmod(0o600)
    if email:
        made = list(
            invitations.by_mail(
                service, made, lambda one, why: failures.append(f"{one.id}: {why}.")
            )
        )
        say([f"Sent {counted(len(made), 'link')}."])
    if out:
        write_table(out, headings, made)
    if not email:
        invitations.activate(service, made)
    if out:
        say([f"Wrote {counted(len(made), 'link')} to {out}. Give each person only their own."])
    elif not email:
        print(csv_bytes([headings, *made]).decode(), end="")
    if failures:
        head = f"{counted(len(failures), 'link')} could not be sent. Any older link still works."
        raise GraderError("\n".join([head, *failures]))
