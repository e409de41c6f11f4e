"""A contest's boards. Nobody is named on one."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from autograder.course import Week
from autograder.gradebook.attempts import standing_attempts
from autograder.records import Metric
from autograder.server import uploads
from autograder.server.office.kept import kept
from autograder.server.releases import release_of, suite_shown
from autograder.server.site import Site
from autograder.server.student_view import StudentView, WeekView

_SHOWN = 50
_FINAL_SECONDS = 60  # for which the final board is kept, since it reads the whole class
_COLOURS = "Amber Azure Bronze Coral Copper Crimson Golden Indigo Ivory Jade Lilac Olive Ruby Teal"
_ANIMALS = "Badger Crane Falcon Gecko Heron Ibex Koala Lynx Marten Newt Otter Puffin Raven Wren"

Measured = dict[str, list[Metric]]  # by `uploads.owner_of`


class Placing(NamedTuple):
    rank: int
    pseudonym: str
    value: float
    own: bool


class Board(NamedTuple):
    metric: Metric
    entrants: int
    placings: list[Placing]  # the top, and the student's own


def pseudonym(week: WeekView, owner: str) -> str:
    """Another for each week, so that one guess does not last."""
    number = int.from_bytes(week.student.site.keyed_hash(f"{week.week.id} {owner}"), "big")
    colours, animals = _COLOURS.split(), _ANIMALS.split()
    number, colour = divmod(number, len(colours))
    number, animal = divmod(number, len(animals))
    return f"{colours[colour]} {animals[animal]} {number % 1000}"


def boards(week: WeekView) -> list[Board] | None:
    """The public ones until the student's grade is released. None while the final ones are made."""
    site, book, student = week.student.site, week.student.book, week.student.person.id
    if week.released:
        stamp, work = release_of(book, week.week.id), partial(_final, site, week.week)
        measured = kept(site, "board", week.week.id, stamp, work, _FINAL_SECONDS).value
    else:
        measured = uploads.last_measured(book, week.week.id)
    if measured is None:
        return None
    own = {uploads.owner_of(student, one.attempt.group) for one in week.attempts}
    entries: dict[str, list[tuple[Metric, str]]] = defaultdict(list)
    for owner, metrics in measured.items():
        for metric in {metric.name: metric for metric in metrics}.values():
            entries[metric.name].append((metric, owner))
    found = []
    for ranked in entries.values():
        ranked.sort(key=lambda entry: entry[0].rank_key)
        ranks: dict[float, int] = {}
        placings = [
            Placing(rank, pseudonym(week, owner), metric.value, owner in own)
            for place, (metric, owner) in enumerate(ranked, 1)
            for rank in [ranks.setdefault(metric.value, place)]
            if place <= _SHOWN or owner in own
        ]
        found.append(Board(ranked[0][0], len(ranked), placings))
    return found


def _final(site: Site, week: Week) -> Measured:
    """Without those who can still hand in, for whom it would be feedback from the real seed."""
    measured = {}
    with site.service.reading() as book:
        suite = suite_shown(book, week.id)
        assert suite
        for attempt in standing_attempts(book, week.id, suite.version):
            person = book.person(attempt.person.id) or attempt.person
            released = WeekView(StudentView(site, book, person), week).released
            if released and (result := book.result(week.id, suite, attempt.work)):
                metrics = [metric for exercise in result.exercises for metric in exercise.metrics]
                measured[uploads.owner_of(person.id, attempt.group)] = metrics
    return measured
