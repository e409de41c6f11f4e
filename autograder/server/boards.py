"""A contest's boards. Nobody is named on one."""

import time
from collections import defaultdict
from typing import NamedTuple, cast

from autograder.gradebook.attempts import standing_attempts
from autograder.records import Metric
from autograder.server import uploads
from autograder.server.releases import release_of, suite_shown
from autograder.server.student_view import WeekView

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


def boards(week: WeekView) -> list[Board]:
    """The final ones once the student's grade is released, and until then the public ones."""
    measured = (
        _final(week) if week.released else uploads.last_measured(week.student.book, week.week.id)
    )
    student = week.student.person.id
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


def _final(week: WeekView) -> Measured:
    """Without those who can still hand in, for whom it would be feedback from the real seed."""
    view, week_id = week.student, week.week.id
    release = release_of(view.book, week_id)
    suite = suite_shown(view.book, week_id)
    kept = cast("tuple[object, float, Measured] | None", view.site.cache.get(("board", week_id)))
    if kept and kept[0] == release and time.monotonic() - kept[1] < _FINAL_SECONDS:
        return kept[2]
    assert suite
    measured, decided = {}, view.book.decisions(week_id)
    for attempt in standing_attempts(view.book, week_id, suite.version):
        key = attempt.person.id
        if key in decided or week.week.deadlines:
            person = view.book.person(key) or attempt.person
            if not week.of(person).released:
                continue
        if result := view.book.result(week_id, suite, attempt.work):
            metrics = [metric for exercise in result.exercises for metric in exercise.metrics]
            measured[uploads.owner_of(key, attempt.group)] = metrics
    view.site.cache["board", week_id] = release, time.monotonic(), measured
    return measured
