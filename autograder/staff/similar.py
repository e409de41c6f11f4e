"""`similar`: rank the pairs of stored submissions that share uncommon code. No score changes."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path, PurePosixPath

from autograder.child.loader.sources import Unreadable, is_notebook, may_hold_code, read_cells
from autograder.course import Course, Week
from autograder.errors import InputError
from autograder.files import write_atomically
from autograder.gradebook.attempts import standing_attempts
from autograder.gradebook.connections import open_gradebook
from autograder.gradebook.entries import Attempt
from autograder.gradebook.marks import suite_in_use
from autograder.gradebook.store import Gradebook
from autograder.marking.project import assemble
from autograder.reports.pages import template
from autograder.similarity.compare import ComparedWork, Findings, compare
from autograder.staff.publish import make_out_folder
from autograder.text import counted, listed

_IMPORT_LINE = re.compile(r"^[ \t]*(?:import|from)[ \t].*", re.MULTILINE)
_SHOWN = 10


def similar(course: Course, week: Week, out: Path) -> list[str]:
    """Write the page, and return a summary for the terminal."""
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"--out names the page to write, such as {week.id}-similar.html.")
    with open_gradebook(course) as book:
        findings, left_out = find_similar(book, week)
    page = template("similar.html").render(
        course=course.settings.title, week=week, findings=findings, left_out=left_out
    )
    make_out_folder(course, out.parent)
    write_atomically(out, page)
    return _summary(findings, left_out, out)


def find_similar(book: Gradebook, week: Week) -> tuple[Findings, list[str]]:
    """Also the authors who were left out."""
    handout = [
        path.read_text(encoding="utf-8-sig", errors="replace")
        for path in sorted(
            {*week.assignment.glob("*.py"), *(week.assignment / f for f in week.files)}
        )
    ]
    handout += [_code(name, (week.assignment / name).read_bytes()) for name in week.notebooks]
    works, left_out = _works(book, week)
    return compare(works, handout), left_out


def _works(book: Gradebook, week: Week) -> tuple[list[ComparedWork], list[str]]:
    """One for each student or group, and the authors who have no graded file."""
    suite = suite_in_use(book, week)
    members: dict[tuple[str, str], list[Attempt]] = defaultdict(list)
    for attempt in standing_attempts(book, week.id):
        team = attempt.group or f"{attempt.source}/{attempt.entry or attempt.person.id}"
        members[team, attempt.work].append(attempt)
    works, left_out = [], []
    for (team, work), attempts in members.items():
        author = " + ".join(attempt.person.label for attempt in attempts)
        if (result := book.result(week.id, suite, work)) and result.file:
            works.append(
                ComparedWork(author, partial(_source, book, week, work, result.file), team)
            )
        else:
            left_out.append(author)
    return works, left_out


def _source(book: Gradebook, week: Week, work: str, graded: str) -> str:
    """The graded file's code, then that of the modules that it imports, or its fellow notebooks."""
    files = book.files(work)
    if week.files:
        files = assemble(week, files).files
        return "\n".join(f"# {name}\n{_code(name, files[name])}" for name in week.files)
    source = _code(graded, files[graded]) if may_hold_code(graded) else ""
    imported = set(re.findall(r"\w+", " ".join(_IMPORT_LINE.findall(source))))
    beside = {str(PurePosixPath(graded).with_name(f"{module}.py")) for module in imported}
    beside |= {name for name in files if len(week.notebooks) > 1 and is_notebook(name)}
    helpers = sorted(beside & files.keys() - {graded, *week.provided, *week.earlier})
    return "\n".join([source, *(f"# {name}\n{_code(name, files[name])}" for name in helpers)])


def _code(name: str, data: bytes) -> str:
    try:
        return "\n".join(cell.text for cell in read_cells(name, data))
    except Unreadable:
        return ""


def _summary(findings: Findings, left_out: list[str], out: Path) -> list[str]:
    lines = [f"Compared {counted(findings.compared, 'submission')}."]
    if left_out:
        lines.append(f"Left out {len(left_out)} with no graded file.")
    for rank, match in enumerate(findings.matches[:_SHOWN], 1):
        size = counted(match.shared_lines, "line") + (" (very little code)" if match.slight else "")
        lines.append(f"{rank:>3}. {listed(match.authors)}: {match.overlap:.0%} overlap, {size}")
    for ring in findings.rings[:_SHOWN]:
        named = [*ring[:8], f"{len(ring) - 8} more"] if len(ring) > 9 else ring
        lines.append(f"Nearly the same: {listed(named)}.")
    if findings.matches:
        lines.append("Some pair comes first in every class. Read the code before you judge.")
    else:
        lines.append("No two share enough uncommon code to list.")
    return [*lines, f"Side by side: {out}"]
