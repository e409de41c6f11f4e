"""What intake hands to grading."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from autograder.formats.people import Person
from autograder.formats.worksheets import Worksheet
from autograder.records import Files, Hold


class Refused(Exception):
    """One submission cannot be read. The message is for its student, and says what to do."""


@dataclass(slots=True)
class Submission:
    """The latest attempt of one student or one group. Nobody is in two submissions."""

    people: list[Person]
    entry: str  # what it is called in the download
    reader: Callable[["Submission"], Files] = field(repr=False)
    submitted_at: datetime | None = None  # aware, in UTC
    late_unknown: bool = False  # the download says "late", but not how late
    saved_at: datetime | None = None  # where there is no time: it was handed in no earlier
    downloaded_at: datetime | None = None  # for Canvas and Moodle, which give no time
    hold: Hold = ""
    sequence: int = 0  # higher for a later attempt, where there is no time: Canvas's file id
    group: str = ""
    notes: list[str] = field(default_factory=list)  # for the student
    feedback_name: str = ""  # for `formats.feedback_zip`; empty unless from Canvas or Moodle
    # The attempts before it, oldest first, where the download has them and their times.
    earlier: list["Submission"] = field(default_factory=list)
    # `read` fills in these two:
    receipt: str = ""  # what `submit` printed, computed again; empty if `submit` was not used
    warnings: list[str] = field(default_factory=list)  # for staff: an archive with another's id

    def read(self) -> Files:
        """Unpack the work, or raise `Refused`. Call it inside `collect`'s `with` block."""
        return self.reader(self)


@dataclass
class Unmatched:
    """Something in the download that belongs to no known student.

    If it is work, it is in `Intake.submissions` too, under the id `graded_as`.
    """

    entry: str
    why: str
    graded_as: str = ""
    candidates: list[Person] = field(default_factory=list)  # they are not counted as missing
    anyones: bool = False  # it may be a group's, whose members are not known


@dataclass
class Intake:
    layout: str
    submissions: Iterator[Submission]  # by id; made one at a time, to keep a large class small
    enrolled: list[Person]  # the roster under the gradebook's ids, which need not be its file's
    missing: list[Person]
    unmatched: list[Unmatched]
    notices: list[str]  # for staff; complete once every submission has been read
    worksheet: Worksheet | None = None  # Moodle's, if one fitted the download
    deadlines: dict[str, datetime] = field(default_factory=dict)  # from it, by student's id
