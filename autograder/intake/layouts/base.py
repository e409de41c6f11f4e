"""What a layout is given, and what it gives back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from autograder.course import Week
from autograder.formats.people import Person
from autograder.formats.worksheets import Worksheet
from autograder.intake.model import Refused, Unmatched
from autograder.intake.tree import Node
from autograder.records import Hold


@dataclass(frozen=True)
class Context:
    week: Week
    zone: ZoneInfo
    people: list[Person]  # the roster and the gradebook, to settle names that read two ways
    worksheets: Iterable[Worksheet] = ()  # Moodle's; the first that fits is used
    downloaded_at: datetime | None = None


@dataclass(slots=True)
class Upload:
    people: list[Person]  # as the download has them; one id always means one student or group
    entry: str
    uploads: list[Node]
    at: datetime | None = None
    late: bool = False
    sequence: int = 0
    group: str = ""  # a name that is the group's, if the roster has such a group
    note: str = ""  # for the student
    feedback_name: str = ""
    listed: bool = False  # a worksheet has said whose it is
    team: str = ""  # the name of the group that `people` are, if that is known
    saved_at: datetime | None = None
    downloaded_at: datetime | None = None
    hold: Hold = ""

    @property
    def group_name(self) -> str:
        return self.team or self.group


@dataclass
class Download:
    layout: str
    attempts: list[Upload]
    others: list[Node] = field(default_factory=list)  # entries that do not follow the layout
    absent: list[Person] = field(default_factory=list)  # listed, with nothing for this week
    unmatched: list[Unmatched] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    worksheet: Worksheet | None = None  # the one that was used
    deadlines: dict[str, datetime] = field(default_factory=dict)  # its own, by participant number


def inside(folder: Node) -> list[Node]:
    """A folder's contents. One that cannot be listed is refused later, when it is read."""
    try:
        return folder.children()
    except Refused:
        return []


def may_be_late(week: Week, *parts: int) -> bool:
    """Whether a local time is past a deadline in any zone."""
    latest = moment(timezone(timedelta(hours=-12)), *parts)
    dues = (week.due, *(dates.due for dates in week.deadlines.values()))
    return not latest or any(due and latest > due for due in dues)


def moment(zone: tzinfo, *parts: int) -> datetime | None:
    """A local time in UTC. When the clocks go back, it is the earlier of the two readings."""
    try:
        year, month, day, hour, minute, second = parts
        local = datetime(year, month, day, hour, minute, second, tzinfo=zone)
        return local.astimezone(timezone.utc)
    except (ValueError, OverflowError):
        return None
