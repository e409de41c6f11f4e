"""What the times that staff entered for a student's earlier work mean for their new work."""

from msgspec.structs import replace

from autograder.course import Course, Week
from autograder.gradebook.entries import Attempt
from autograder.gradebook.ledger import charge_for, deadline
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.store import Gradebook
from autograder.records import Files

_FOR_PEOPLE = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf", ".docx", ".md", ".html")


def following(
    book: Gradebook, course: Course, week: Week, new: Attempt, old: Attempt, times: list[Decision]
) -> Attempt:
    """Work with no time of its own is as late as the work that it replaces, or later.

    If only pictures and documents differ, a time that staff entered is added to `times` for it.
    """
    student, due = new.person.id, deadline(week, new.person, old)
    rulings = book.rulings(week.id, student)
    if at := new.submitted_at:
        entries = (made for made in rulings.in_force() if made.kind == "time")
        return replace(new, predates=[d.work for d in entries if d.moment and d.moment > at])
    if not new.work or rulings.get("time", new.work):
        return new
    entered = rulings.get("time", old.work) if old.work else None
    if entered and _substance(book.files(old.work)) == _substance(book.files(new.work)):
        times.append(replace(entered, work=new.work))
        return new
    late = due and charge_for(old, due, rulings, 0, course.settings.late)
    return replace(new, after_late=True) if late else new


def _substance(files: Files) -> list[bytes]:
    return sorted(data for name, data in files.items() if not name.lower().endswith(_FOR_PEOPLE))
