"""The gradebook as a pandas DataFrame."""

from pathlib import Path

import pandas as pd

from autograder.course import load_course
from autograder.formats.table_writer import exercise_headings
from autograder.gradebook.connections import open_gradebook
from autograder.gradebook.ledger import late_ledger
from autograder.gradebook.marks import WeekMarks, graded_weeks

_COLUMNS = {
    "student": "string",
    "name": "string",
    "week": "string",
    "status": "string",
    "score": "float64",
    "max_score": "float64",
    "adjustment": "float64",
    "days_late": "Int64",
    "submitted_at": "datetime64[ns, UTC]",
    "group": "string",
}


def gradebook_frame(
    course: str | Path | None = None, week: str | int | None = None
) -> pd.DataFrame:
    """One row for each student in each graded week. For one `week`, a column for each exercise.

    `course` is the course's folder, by default this one or the nearest above it.
    """
    loaded = load_course(Path(course) if course else None)
    rows, exercises = [], list[str]()
    with open_gradebook(loaded) as book, book.snapshot():
        ledger = late_ledger(book, loaded)
        for each in graded_weeks(book, loaded) if week is None else [loaded.week(str(week))]:
            marks = WeekMarks(book, loaded, each, ledger, final=True)
            exercises = [] if week is None else list(marks.suite.outline)
            for mark in marks:
                person, card, attempt = mark.person, mark.card, mark.attempt
                late = ledger[each.id].get(person.id)
                scores = {e.name: e.score for e in card.exercises} if card else {}
                rows.append(
                    (
                        *(person.id, person.name, each.id, mark.state, mark.score, marks.max_score),
                        sum(adjustment.points for adjustment in card.adjustments) if card else None,
                        late.days if late else 0,
                        attempt.handed_in(marks.rulings(person.id)) if attempt else None,
                        attempt.group if attempt else "",
                        *(scores.get(name) for name in exercises),
                    )
                )
    names = exercise_headings(exercises, _COLUMNS)
    types = _COLUMNS | dict.fromkeys(names, "float64")
    frame = pd.DataFrame(rows, columns=list(types)).astype(types)
    return frame.sort_values(["week", "student"], ignore_index=True)
