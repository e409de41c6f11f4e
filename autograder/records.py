"""The plain records that grading produces and that every renderer and store reads."""

from typing import Literal

from msgspec import Struct

Status = Literal[
    "passed", "failed", "not_implemented", "error", "timeout", "needs_marking", "grader_error"
]

#: Whether a student's week has a final score, and if not, why.
Standing = Literal[
    "graded",
    "excused",
    "missing",
    "extended",  # missing, but their extension has not run out
    "unreadable",
    "unmatched",  # nothing is theirs for certain, but some unmatched work may be
    "late_unknown",
    "draft",  # saved in the LMS, but never handed in
    "outdated",  # the student has changed it in the LMS since it was downloaded
    "anonymous",  # late, and the student's free days and extension are hidden with their name
    "unordered",  # an upload replaced an emailed file, which may be the later of the two
    "old_override",  # of something that is now worth more or less
    "stale",  # graded with tests or a seed that are not the course's now
    "needs_marking",
    "grader_error",
]

#: What a worksheet shows to be wrong with work that was downloaded.
Hold = Literal["", "draft", "outdated"]

#: A submission's files, by relative path with forward slashes.
Files = dict[str, bytes]


class Failure(Struct, omit_defaults=True):
    """Why one test failed. Every field is safe to show to the student, as text."""

    message: str
    test: str = ""  # the test's title
    call: str = ""  # Python that the student can paste
    actual: str = ""
    expected: str = ""
    location: str = ""  # in the student's own file: "week01.py, line 12"
    source_line: str = ""


class Check(Struct, omit_defaults=True):
    """One test's verdict."""

    title: str
    passed: bool
    points: float
    part: float = 0.0  # the points that it gave although it was not passed


class Metric(Struct):
    """A measure of an answer, and the values that earn none and all of its test's points."""

    name: str
    value: float
    zero: float
    full: float

    @property
    def rank_key(self) -> float:
        """The best value sorts first, whichever way the scale runs."""
        return -self.value if self.full > self.zero else self.value


class Picture(Struct):
    """Two inline SVG drawings. We draw them from numbers, so they hold no student markup."""

    caption: str
    yours: str
    expected: str


class ExerciseResult(Struct, omit_defaults=True):
    name: str
    status: Status
    score: float | None  # None while it is `needs_marking` or `grader_error`
    max_score: float
    feedback: str  # the failure, the hint and any replacement, as plain text
    failure: Failure | None = None  # the one with the smallest input
    hint: str = ""
    checks: list[Check] = []
    replaced: list[str] = []  # earlier exercises that the reference answered for this one
    pictures: list[Picture] = []
    answer: str = ""  # the text of a written answer, with a line that tells its figure apart
    figure: str = ""  # of a written answer: a PNG or a JPEG, as a `data:` address
    metrics: list[Metric] = []
    bonus: bool = False  # its points are not part of the week's maximum
    broke_rule: bool = False  # `failure` says which
    data_of: list[str] = []  # the ids, as the answer gave them, whose own data it was tested on
    # For staff alone:
    mistake: str = ""  # the known mistake that the outputs match
    signature: str = ""  # equal for students whose wrong outputs are equal
    fault: str = ""  # what lies behind a `grader_error`
    forgeable: str = ""  # why one of its tests ran in the student's own process

    @property
    def is_fine(self) -> bool:
        """Whether the machine found nothing wrong. A written answer may still await its marker."""
        return self.status in ("passed", "needs_marking")

    @property
    def is_skipped_bonus(self) -> bool:
        return self.bonus and self.status == "not_implemented"

    @property
    def wrong_answer(self) -> str:
        """Equal for the same unexplained mistake. Crashes of one type also need one message."""
        if self.mistake or not self.signature:
            return ""
        crash = self.failure.message if self.failure and self.status == "error" else ""
        return f"{self.signature} {crash}"


#: The fields of an ExerciseResult that no scorecard may hold.
STAFF_FIELDS = ("mistake", "signature", "fault", "forgeable")


class Result(Struct, omit_defaults=True):
    """What running one submission gave, before any policy or person has a say."""

    exercises: list[ExerciseResult]
    file: str = ""  # the file that was graded
    notes: list[str] = []  # for the student: what was left out, and why
    attention: list[str] = []  # for the student and for staff: a PDF, the wrong week, ...
    refused: list[str] = []  # for staff: operations that the sandbox refused
    untouched: bool = False  # it is the stub, as it was handed out


class Adjustment(Struct):
    """A change to the machine's score: lateness, an extension, an override."""

    reason: str
    points: float


class LineComment(Struct):
    """What a member of staff said about one line of the student's code."""

    place: str  # "week01.py", or "week01.ipynb, cell 3"
    line: int
    source_line: str
    text: str
    author: str
    other_attempt: bool = False  # it is on work that is not the one graded


class Scorecard(Struct):
    """One student's week. `score` includes the adjustments."""

    student: str
    week: str  # "week01"
    score: float | None  # None after a `grader_error`, or if the student is excused
    max_score: float
    notes: list[str]
    exercises: list[ExerciseResult]
    name: str = ""
    file: str = ""
    receipt: str = ""
    adjustments: list[Adjustment] = []
    comments: list[LineComment] = []

    @property
    def standing(self) -> Standing:
        """As far as the scorecard itself shows."""
        statuses = {exercise.status for exercise in self.exercises}
        if "grader_error" in statuses:
            return "grader_error"
        if "needs_marking" in statuses:
            return "needs_marking"
        return "excused" if self.score is None else "graded"
