"""What the times that staff entered for a student's earlier work mean for their new work."""

from msgspec.structs import replace

from autograder.course import Week
from autograder.gradebook.entries import Attempt
from autograder.gradebook.ledger import deadline
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.store import Gradebook
from autograder.records import Files

_FOR_PEOPLE = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf", ".docx", ".md", ".html")


def following(
    book: Gradebook, week: Week, new: Attempt, old: Attempt, times: list[Decision]
) -> Attempt:
    """Work that came before such a time does not displace the work that it was entered for.

    If only pictures and documents differ, the time of `old` is added to `times` for `new`.
    """
    rulings = book.rulings(week.id, new.person.id)
    if at := new.submitted_at:
        entries = (made for made in rulings.in_force() if made.kind == "time")
        return replace(new, predates=[d.work for d in entries if d.moment and d.moment > at])
    if not new.work or rulings.get("time", new.work):
        return new
    entered = rulings.get("time", old.work) if old.work else None
    if entered and entered.moment and old.by_hand:
        due = deadline(week, new.person, old)
        punctual = new.layout == "Canvas" and not new.late_unknown
        by = rulings.due(due) if due and punctual else new.saved_at
        if by and by < entered.moment:
            return replace(new, predates=[old.work])
    if entered and _substance(book.files(old.work)) == _substance(book.files(new.work)):
        times.append(replace(entered, work=new.work))
    return new


def _substance(files: Files) -> list[bytes]:
    return sorted(data for name, data in files.items() if not name.lower().endswith(_FOR_PEOPLE))
