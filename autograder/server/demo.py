"""`demo --serve`: an invented class in mid-term, in a copy of the course."""

import ast
import random
import secrets
import shutil
from datetime import timedelta
from pathlib import Path

import msgspec
import yaml

from autograder.course import COURSE_FILE, Course, Week, find_course, load_course
from autograder.errors import InputError
from autograder.files import write_files
from autograder.formats.people import Person, Roster
from autograder.gradebook.stamps import now
from autograder.marking import variants
from autograder.records import Files
from autograder.server import demo_marking, invitations, requests, uploads
from autograder.server.releases import release_grades
from autograder.server.site import Site
from autograder.staff.demo_class import made_up_class
from autograder.staff.scaffold import start_course
from autograder.staff.service import Progress

_FIRST_NAMES = (
    "Ada Bao Chidi Dara Emil Farah Goran Hana Ines Jun Kofi Lena Mateo Nia Omar Priya Rui"
)
_LAST_NAMES = "Quill Alder Birch Cedar Dunn Elm Fenn Gorse Heath Ivy Juniper Larch Moss"
_PLEAS = ("It gives the right answer on my laptop.", "I think the handout allows this.")
_WEEKS = 4  # one released, one waiting for release, one open, and one to come


def copy_in_mid_term(folder: Path | None, place: Path) -> Course:
    """Of the course's first weeks. Outside any course, there is only the warm-up week."""
    source = load_course(folder) if folder or find_course(Path.cwd()) else None
    source = source or start_course(place.with_name("starter"))
    names = [week.name for week in source.weeks if not week.notebooks][:_WEEKS]
    if not names:
        raise InputError("The demo needs a week with a stub script, and this course has none.")
    parts = {part for name in names for part in source.week(name).folders}
    for part in filter(Path.exists, [*parts, source.root / "student_template"]):
        shutil.copytree(part, place / part.relative_to(source.root))
    settings = msgspec.to_builtins(source.settings)
    current = min(2, len(names) - 1)
    start = now().astimezone(source.zone).date() - timedelta(days=7 * current + 4)
    dropped = {"server", "drop_folder", "late_until", "section_due", "group_work"}
    weeks = [week for week in settings["weeks"] if week["name"] in names]
    for number, week in enumerate(weeks):
        week.update(release=f"day {7 * number + 1} 09:00", due=f"day {7 * number + 8} 23:59")
    settings.update(weeks=weeks, term_start=start, seed=secrets.token_hex(16), drop_lowest=0)
    if current == 2:  # the week before it awaits its release
        demo_marking.add_question(source, place, weeks[1])

    def given(entries: object) -> object:
        if isinstance(entries, dict):
            return {k: given(v) for k, v in entries.items() if v is not None and k not in dropped}
        return list(map(given, entries)) if isinstance(entries, list) else entries

    write_files(place, {COURSE_FILE: yaml.safe_dump(given(settings), sort_keys=False)})
    return load_course(place)


def populate(site: Site, size: int, progress: Progress) -> None:
    first, last = _FIRST_NAMES.split(), _LAST_NAMES.split()
    people = [
        Person(key, f"{first[n % len(first)]} {last[n % len(last)]}", {"id": key, "email": email})
        for n in range(size)
        for key, email in [(f"s{n + 1:03}", f"s{n + 1:03}@example.edu")]
    ]
    site.service.enrol(Roster(people), "Robin Oak")
    begun = [week for week in site.course.weeks if week.release and week.release <= now()]
    for week in reversed(begun):  # so that the open week's scorecards come first
        _hand_in(site, week, people)
        site.declare_sound(week, site.service.suite(week).outline)
        if week is begun[0] and week is not begun[-1]:
            site.service.grade_pending(week, progress=progress)
            release_grades(site.service, week, "Robin Oak")
            _ask_for_regrades(site, week, people[1:])
        elif demo_marking.has_question(week):
            site.service.grade_pending(week, progress=progress)
            demo_marking.mark_some(site.service, week)
        site.service.stop_workers()


def links(site: Site) -> dict[str, str]:
    made = {
        "A student": invitations.for_students(site.service, ["s001"])[0],
        "A TA": invitations.for_staff(site.service, "Kit Ash", "ta"),
        "An instructor": invitations.for_staff(site.service, "Robin Oak", "instructor"),
    }
    invitations.activate(site.service, list(made.values()))
    return {who: invitation.link for who, invitation in made.items()}


def _hand_in(site: Site, week: Week, people: list[Person]) -> None:
    """Most hand in, some more than once, and a few late. Some are stuck on one mistake."""
    assert week.release and week.due
    rng = random.Random(week.id)
    works = [files for _, files in made_up_class(week, 2 * len(people) + 2)]
    works[0], works[3] = works[3], works[0]  # the first student improves, and has more to fix
    end = min(week.due, now())
    with site.service.writing(durable=False) as book:
        for number, person in enumerate(people):
            pair = works[2 * number : 2 * number + 2]
            tries = 2 if person is people[0] else rng.choice((0, 1, 1, 1, 1, 1, 2, 2))
            if number % 9 == 2:
                pair, tries = [_unreturned(week, person, n) for n in range(4)], 4
            shares = sorted(
                rng.uniform(0.3, 1.06 if end == week.due else 0.9) for _ in range(tries)
            )
            for files, share in zip(pair, shares, strict=False):
                at = min(now(), week.release + (end - week.release) * share).replace(microsecond=0)
                made = site.service.submit(week, person.id, files, at=at)
                owner, size = uploads.owner_of(person.id, ""), sum(map(len, files.values()))
                uploads.save(
                    book, uploads.StoredUpload(made.upload, week.id, made.work, owner, size, at)
                )


def _unreturned(week: Week, person: Person, attempt: int) -> Files:
    """The last function prints its result, which is no known mistake."""
    module = ast.parse(variants.submission(week, []))
    for function in variants.functions(module)[-1:]:
        if isinstance(last := function.body[-1], ast.Return) and last.value:
            function.body[-1:] = ast.parse(f"print({ast.unparse(last.value)})").body
    text = f"{ast.unparse(module)}\n# {person.name}, try {attempt + 1}\n"
    return {f"{week.id}.py": text.encode()}


def _ask_for_regrades(site: Site, week: Week, people: list[Person]) -> None:
    pleas = list(_PLEAS)
    for person in people:
        mark = site.service.scorecard(week, person.id) if pleas else None
        exercises = mark.card.exercises if mark and mark.card else []
        if lost := next((one for one in exercises if one.status == "failed"), None):
            made = week.id, person.id, lost.name, pleas.pop(), now(), lost.score
            with site.service.writing() as book:
                requests.save(book, requests.RegradeRequest(*made))
