"""The keys of `course.yaml`, with their types and defaults."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Positive = Annotated[float, Meta(gt=0, le=1_000_000)]
Count = Annotated[int, Meta(ge=0, le=1_000_000)]
#: How much a practice scorecard shows: all, only which tests passed, or only each score.
Detail = Literal["everything", "tests", "scores"]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """What one exercise may use, over all of its tests."""

    cpu_seconds: Positive = 2.0
    memory_mb: Annotated[int, Meta(ge=128, le=1_000_000)] = 512

    @property
    def wall_seconds(self) -> float:
        """The backstop for code that sleeps or waits."""
        return 5 * self.cpu_seconds


class LatePolicy(Struct, frozen=True, forbid_unknown_fields=True):
    grace_minutes: Count = 0
    percent_per_day: Annotated[float, Meta(ge=0, le=100)] = 0.0
    free_days: Count = 0  # each student's pool for the whole term


class Question(Struct, frozen=True, forbid_unknown_fields=True):
    """A written answer that people mark: the text in the student's variable of this name."""

    name: str
    points: Positive
    figure: str = ""  # the name of an image that is handed in with the text


class MailSettings(Struct, frozen=True, forbid_unknown_fields=True):
    host: str
    sender: str = field(name="from")
    port: Annotated[int, Meta(ge=1, le=65535)] = 587
    user: str = ""
    alerts: str = ""  # the address that hears of what staff must put right


class ServerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    url: str = ""
    mail: MailSettings | None = None


class WeekSettings(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    title: str = ""
    release: str | None = None
    due: str | None = None
    weight: Annotated[float, Meta(ge=0, le=1_000_000)] = 1.0
    limits: Limits | None = None
    written: list[Question] = []
    notebooks: list[str] = []
    libraries: list[str] = []  # besides the course's
    bonus: list[str] = []
    hand_in: list[str] = []
    files: list[str] = []
    provided: list[str] = []
    builds_on: str | None = None
    group_work: bool | None = None
    scorecards_per_day: Count | None = None
    scorecards_show: Detail | None = None
    late_until: str | None = None
    section_due: dict[str, str] = {}


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    seed: str
    time_zone: str = "UTC"
    term_start: date | None = None
    libraries: list[str] = field(default_factory=lambda: ["numpy", "pandas", "matplotlib"])
    limits: Limits = Limits()
    late: LatePolicy = LatePolicy()
    drop_lowest: Count = 0
    drop_folder: str | None = None
    group_work: bool = False
    scorecards_per_day: Count = 5
    scorecards_show: Detail = "everything"
    late_until: str | None = None
    section_due: dict[str, str] = {}
    request_days: Annotated[int, Meta(ge=0, le=1000)] = 7
    server: ServerSettings = ServerSettings()
    weeks: list[WeekSettings] = []
