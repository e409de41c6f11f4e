"""A course: what `course.yaml` says, and where each week's files are."""

import re
from collections.abc import Mapping
from datetime import datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from autograder.course.deadlines import BadDate, Calendar, Deadline, section_keys
from autograder.course.projects import (
    BadFile,
    Origins,
    check_data_files,
    check_scripts,
    provided_modules,
)
from autograder.course.settings import Detail, Settings, WeekSettings
from autograder.course.settings import LatePolicy as LatePolicy
from autograder.course.settings import Limits as Limits
from autograder.course.settings import Question as Question
from autograder.errors import InputError

COURSE_FILE = "course.yaml"
WEEK_NAME = re.compile(r"week(\d{2})(_[a-z0-9_]+)?")


class Week(Struct, frozen=True):
    """One week with its defaults filled in: all that is needed to run its suites."""

    root: str  # the course folder
    name: str  # "week01_mse"
    title: str
    libraries: list[str]
    limits: Limits = Limits()
    written: list[Question] = []
    weight: float = 1.0
    release: datetime | None = None
    due: datetime | None = None
    notebooks: list[str] = []  # if any, they run whole, and take the place of the week's script
    group_work: bool = False  # an upload to the server counts for the sender's whole group
    scorecards_per_day: int = 5
    scorecards_show: Detail = "everything"
    deadlines: dict[str, Deadline] = {}  # by `section_key`; "" is for everyone else
    bonus: list[str] = []  # exercises and questions whose points are on top of the maximum
    hand_in: list[str] = []  # data files that students make
    files: list[str] = []  # if any, the scripts that students fill in, in place of the week's one
    provided: Origins = {}  # the course's modules, of which the grader uses its own copy
    earlier: Origins = {}  # scripts that students filled in for the weeks that this one builds on

    def max_score(self, outline: Mapping[str, float]) -> float:
        """Given each exercise's points."""
        return round(sum(worth for name, worth in outline.items() if name not in self.bonus), 6)

    def deadline(self, section: str) -> Deadline | None:
        """For a cell of the roster's section column. Someone in two sections gets the later."""
        own = [self.deadlines[key] for key in section_keys(section) if key in self.deadlines]
        usual = self.deadlines.get("") or (Deadline(self.due) if self.due else None)
        return max(own, key=lambda deadline: deadline.due, default=usual)

    def due_for(self, section: str) -> datetime | None:
        deadline = self.deadline(section)
        return deadline.due if deadline else None

    @property
    def id(self) -> str:
        """`week01`, which is also the name of the student's module."""
        return self.name.partition("_")[0]

    @property
    def number(self) -> int:
        return int(self.id.removeprefix("week"))

    @property
    def written_names(self) -> list[str]:
        return [question.name for question in self.written]

    @property
    def assignment(self) -> Path:
        return Path(self.root, "assignments", self.name)

    @property
    def solution(self) -> Path:
        return Path(self.root, "solutions", self.name)

    @property
    def hidden(self) -> Path:
        return Path(self.root, "tests", "hidden", self.name)

    @property
    def answer_files(self) -> list[str]:
        """What students fill in: the week's scripts, or its whole notebooks."""
        return self.notebooks or self.files or [f"{self.id}.py"]

    @property
    def folders(self) -> list[Path]:
        """All that grading reads, with the folders of the weeks that this one builds on."""
        others = sorted({*self.provided.values(), *self.earlier.values()} - {self.name})
        kinds = ("assignments", "solutions")
        return [self.hidden, *(Path(self.root, k, n) for n in (self.name, *others) for k in kinds)]

    @property
    def stub(self) -> Path:
        return self.assignment / self.answer_files[0]

    @property
    def reference(self) -> Path:
        return self.solution / self.answer_files[0]

    @property
    def public_tests(self) -> Path:
        return self.assignment / "test_public.py"


class Course(Struct, frozen=True):
    root: Path
    settings: Settings
    weeks: list[Week]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.settings.time_zone)

    @property
    def state(self) -> Path:
        """The git-ignored folder for the gradebook."""
        return self.root / ".autograder"

    def week(self, wanted: str) -> Week:
        """The week that a user means by `1`, `week01` or `week01_mse`."""
        for week in self.weeks:
            if names_week(wanted, week.name):
                return week
        names = ", ".join(week.name for week in self.weeks) or "none yet"
        raise InputError(f"{self.root / COURSE_FILE} has no week {wanted!r}. Its weeks: {names}.")


def names_week(wanted: str, name: str) -> bool:
    wanted = wanted.strip().lower().rstrip("/")
    number = re.fullmatch(r"(?:week)?0*([0-9]{1,2})", wanted)
    return wanted == name or bool(number and name[4:6] == number[1].zfill(2))


def find_course(start: Path) -> Path | None:
    """The nearest folder at or above `start` that holds a course."""
    start = start.resolve()
    return next((d for d in (start, *start.parents) if (d / COURSE_FILE).is_file()), None)


def load_course(folder: Path | None = None) -> Course:
    """The course in `folder`, or else the one in or above the current folder."""
    from autograder.course.typed_yaml import YamlFile

    root = folder.resolve() if folder else find_course(Path.cwd())
    if root is None or not (root / COURSE_FILE).is_file():
        here = (folder or Path.cwd()).resolve()
        if any(any(d.glob("assignments/*/.kit")) for d in (here, *here.parents)):
            raise InputError(
                "This is a student's kit, where `check` and `submit` work. Run staff commands "
                "in the course's own folder, or name it with --course DIR."
            )
        place = f"in {folder}" if folder else "in this folder or above it"
        raise InputError(
            f"There is no {COURSE_FILE} {place}. Name the course's folder with --course DIR, "
            "or start a course with `autograder init DIR`."
        )
    file = YamlFile(root / COURSE_FILE, Settings)
    settings = file.value
    try:
        ZoneInfo(settings.time_zone)
    except (KeyError, ValueError, OSError):
        message = f"{settings.time_zone!r} is not a time zone. Use a name like Europe/London."
        raise file.error(("time_zone",), message) from None
    if problem := _library_problem(settings.libraries):
        raise file.error(("libraries",), problem)
    if not re.fullmatch(r"|https?://[^\s/?#@]+/?", settings.server.url):
        message = "`url` must be a host's address with no path, like https://ml.example.edu."
        raise file.error(("server", "url"), message)
    weeks: list[Week] = []
    for index, entry in enumerate(settings.weeks):
        try:
            weeks.append(_resolve(root, settings, entry, weeks))
        except (_BadEntry, BadFile) as bad:
            raise file.error(("weeks", index, bad.args[0]), bad.args[1]) from None
        except BadDate as bad:
            week: tuple[str | int, ...] = () if bad.inherited else ("weeks", index)
            raise file.error((*week, *bad.where), str(bad)) from None
    return Course(root, settings, weeks)


class _BadEntry(Exception):
    """The key of a week's entry, and what is wrong with it."""


def _resolve(root: Path, settings: Settings, entry: WeekSettings, earlier: list[Week]) -> Week:
    if not WEEK_NAME.fullmatch(entry.name):
        raise _BadEntry("name", f"{entry.name!r} is not a week's name. Write it like week01_mse.")
    calendar = Calendar(ZoneInfo(settings.time_zone), settings.term_start)
    due = calendar.read(("due",), entry.due) if entry.due else None
    release = calendar.read(("release",), entry.release, time(0, 0)) if entry.release else None
    per_day, shows = entry.scorecards_per_day, settings.scorecards_show
    if entry.notebooks and shows == "everything":
        shows = "tests"  # imported tests take no seed, so a case that is shown could be hard-coded
    week = Week(
        root=str(root),
        name=entry.name,
        title=entry.title or entry.name,
        libraries=list(dict.fromkeys([*settings.libraries, *entry.libraries])),
        notebooks=entry.notebooks,
        limits=entry.limits or settings.limits,
        written=entry.written,
        bonus=entry.bonus,
        hand_in=entry.hand_in,
        files=[] if entry.files == [f"{entry.name[:6]}.py"] else entry.files,
        weight=entry.weight,
        release=release,
        due=due,
        group_work=settings.group_work if entry.group_work is None else entry.group_work,
        scorecards_per_day=settings.scorecards_per_day if per_day is None else per_day,
        scorecards_show=entry.scorecards_show or shows,
        deadlines=calendar.deadlines(release, due, entry, settings),
    )
    if any(other.id == week.id for other in earlier):
        raise _BadEntry("name", f"two weeks are numbered {week.id}. Renumber one.")
    if week.release and week.due and week.due < week.release:
        raise _BadEntry("due", f"{week.name} is due before its release. Change one of the dates.")
    for name in entry.notebooks:
        if not name.endswith(".ipynb") or Path(name).name != name:
            raise _BadEntry("notebooks", f"{name!r} is not a notebook's name, like hw1.ipynb.")
    if problem := _library_problem(entry.libraries):
        raise _BadEntry("libraries", problem)
    for name in week.written_names:
        if week.written_names.count(name) > 1:
            raise _BadEntry("written", f"two questions are named {name}. Rename one.")
    check_scripts(entry.files)
    check_data_files(entry.hand_in)
    if not all(re.fullmatch(r"|[^/\\]+\.(png|jpe?g)", one.figure) for one in entry.written):
        raise _BadEntry("written", "a `figure` is the name of a PNG or a JPEG, like curve.png.")
    for key in ("hand_in", "files", "provided", "builds_on") if entry.notebooks else ():
        if getattr(entry, key):
            raise _BadEntry(key, f"a week of whole notebooks cannot have `{key}`. Remove one.")
    # Tests can be imported without their solution.
    solved = week.reference.exists() or not week.notebooks
    folders = [week.assignment, week.solution] if solved else [week.assignment]
    files = [folder / name for folder in folders for name in week.answer_files]
    for needed in (week.assignment, week.solution, week.hidden, *files):
        if not needed.exists():
            missing = needed.relative_to(root).as_posix()
            raise _BadEntry("name", f"{missing} is missing. Create it, or remove this week.")
    return _with_other_modules(week, entry, earlier)


def _with_other_modules(week: Week, entry: WeekSettings, earlier: list[Week]) -> Week:
    provided: Origins = {}
    kept: Origins = {}
    if entry.builds_on is not None:
        base = next((one for one in earlier if names_week(entry.builds_on, one.name)), None)
        if not base or base.notebooks:
            raise _BadEntry("builds_on", "name a week of scripts that is listed above this one.")
        provided, kept = base.provided, base.earlier | dict.fromkeys(base.answer_files, base.name)
        week = replace(week, libraries=list(dict.fromkeys([*week.libraries, *base.libraries])))
    if shared := sorted(kept.keys() & week.answer_files):
        fix = "Put this week's exercises in a file of their own, which imports it."
        raise _BadEntry("files", f"{shared[0]} is a file of {kept[shared[0]]} already. {fix}")
    edited = [*week.answer_files, *kept]
    own = dict.fromkeys(provided_modules(week.assignment, entry.provided, edited), week.name)
    provided = {name: origin for name, origin in (provided | own).items() if name not in edited}
    return replace(week, provided=provided, earlier=kept)


def _library_problem(libraries: list[str]) -> str | None:
    advice = "by the name that is imported (sklearn, not scikit-learn)."
    return next((f"list {name!r} {advice}" for name in libraries if not name.isidentifier()), None)


def check_out_folder(course: Course, out: Path) -> None:
    for name in ("assignments", "solutions", "tests", "student_template"):
        if out.resolve().is_relative_to(course.root / name):
            raise InputError(f"{out} is among the course's own files. Give --out another folder.")
    for path in (out, *out.parents):
        if path.is_file():
            raise InputError(f"{path} is a file. Give --out a folder.")
