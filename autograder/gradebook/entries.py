"""The records that the gradebook stores. A new field needs a default, so that old files open."""

from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from autograder.formats.people import Person
from autograder.gradebook.policy.decisions import Rulings
from autograder.records import Hold


class Attempt(Struct, frozen=True, omit_defaults=True):
    """One student's submission as one source showed it, or staff's choice among those.

    A group's submission is one attempt for each member that the group had at the time.
    """

    person: Person
    work: str  # the hash of its files; empty if they could not be read
    source: str
    entry: str = ""
    layout: str = ""
    problem: str = ""  # why it could not be read
    submitted_at: datetime | None = None
    late_unknown: bool = False
    zone: str = ""  # in which a time that had no zone was read
    sequence: int = 0  # higher for a later upload, where the LMS numbers them
    downloaded_at: datetime | None = None
    group: str = ""
    notes: list[str] = []
    warnings: list[str] = []
    receipt: str = ""
    feedback_name: str = ""
    action: Literal["seen", "chosen", "removed"] = "seen"
    no_code: bool = False  # it was read, but holds only a PDF or the like
    saved_at: datetime | None = None  # when its files reached Moodle: it was handed in no earlier
    hold: Hold = ""
    after_late: bool = False  # it has no time, but replaced work that was late; never stored
    predates: list[str] = []  # works that staff entered a later time for
    upload: str = ""  # the id of an upload to the server, which a group's members share
    blank: bool = False  # running it found no answer; read from the results, and never stored
    missed: bool = False  # it came after the last date, so an earlier one counts; never stored

    @property
    def readable(self) -> bool:
        """Whether there is any code to grade."""
        return bool(self.work) and not self.no_code

    @property
    def has_answers(self) -> bool:
        """As far as is known: work that has not been run is taken to have some."""
        return self.readable and not self.blank

    @property
    def by_hand(self) -> bool:
        """Its source neither dates nor numbers it, as with a file that came by email."""
        return not (self.submitted_at or self.saved_at or self.sequence)

    def as_stored(self) -> "Attempt":
        person = replace(self.person, former=()) if self.person.former else self.person
        return replace(self, person=person, blank=False, missed=False, after_late=False)

    def handed_in(self, rulings: Rulings) -> datetime | None:
        """The time that staff entered, or else the source's."""
        return rulings.submitted_at(self.work) or self.submitted_at


class Stray(Struct, frozen=True, omit_defaults=True):
    """Something in a source that matched no student."""

    message: str
    graded_as: str = ""
    candidates: list[str] = []
    anyones: bool = False  # it may be a group's, and so belong to anyone without work


class Run(Struct, frozen=True, omit_defaults=True):
    """One command that changed a week's submissions or the roster. It can be undone."""

    source: str
    author: str
    at: datetime
    strays: list[Stray] = []
    notices: list[str] = []
    absent: list[Person] = []  # with no roster: those whom the source lists without work
    merges: dict[str, str] = {}  # the key of a record, and that of the one that it becomes part of
    worksheet: bool = False  # it took in nothing else, and answers the earlier runs' notices
    awaited: list[str] | None = None  # from now on: whom Moodle lists with work that is not here


class SuiteVersion(Struct, frozen=True, omit_defaults=True):
    """One version of a week's tests, seed and grader. Grades come from the one in use."""

    version: str
    outline: dict[str, float]
    confined: bool = True
    confined_version: str = ""  # if not confined: results of this version are as good
    other_seed: bool = False  # graded with --seed
    material: str = ""  # a hash of the course's part of `version`


class Publication(Struct, frozen=True):
    """What a week's reports said when they were last written."""

    out: str  # relative to the course, if it is inside it
    scores: dict[str, float | None]
    ledger: str  # a hash of the week's late charges
