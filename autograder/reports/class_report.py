"""report.html: the page that staff read before the next lecture."""

import math
from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from msgspec import Struct

from autograder.course import Course, Week
from autograder.records import Metric
from autograder.reports.pages import template
from autograder.reports.tally import Group, StudentRow, Tally
from autograder.reports.wording import points


class Bar(Struct):
    label: str
    span: str
    count: int


class ExerciseSummary(Struct):
    name: str
    max_score: float
    mean: float | None
    graded: int
    passed: int
    wrong: int
    crashed: int
    not_started: int
    hardest_check: tuple[str, int] | None


class Standings(Struct):
    """One metric's table. Equal values share a rank."""

    exercise: str
    scale: Metric  # the best, which has the name and the ends of the scale
    places: list[tuple[int, StudentRow, float]]


def class_report(
    tally: Tally,
    course: Course,
    week: Week,
    confined: bool,
    unmatched: Sequence[str],
    notices: Sequence[str],
) -> str:
    return template("report.html").render(
        class_facts(tally),
        course=course.settings.title,
        week=week,
        confined=confined,
        unmatched=unmatched,
        notices=notices,
    )


def class_facts(tally: Tally) -> dict[str, Any]:
    """What the report says of the class. The server's staff pages show the same."""
    rows = tally.sorted_rows()
    scores = [row.score for row in rows if row.score is not None]
    max_score = tally.max_score
    groups = _ranked_groups(tally)
    return dict(  # noqa: C408
        rows=rows,
        by_student=tally.rows,
        scores=scores,
        max_score=max_score,
        mean=fmean(scores) if scores else None,
        median=median(scores) if scores else None,
        full_marks=sum(round(score, 6) >= round(max_score, 6) for score in scores),
        bars=_histogram(scores, max_score),
        exercises=[
            _summarise(tally, rows, index, name) for index, name in enumerate(tally.outline)
        ],
        rankings=[_ranking(rows, key) for key in tally.metrics()],
        mistakes=[group for group in groups if group.mistake],
        unknown=[group for group in groups if not group.mistake and len(group.students) > 1],
        faults=_ranked(tally.faults),
        forgeable={n: tally.forgeable[n] for n in tally.outline if n in tally.forgeable},
        unmarked=_ranked(tally.unmarked),
        attention=_ranked(tally.attention),
        refused=_ranked(tally.refused),
        missing=[row.student for row in rows if row.standing in ("missing", "extended")],
        submitted=tally.submitted,
    )


def _histogram(scores: list[float], max_score: float) -> list[Bar]:
    """Ten equal bands, and one more for full marks."""
    step = max_score / 10
    counts = [0] * 11
    for score in scores:
        counts[min(10, max(0, math.floor(round(score / step, 6)))) if step else 10] += 1
    edges = [points(band * step) for band in range(11)]
    spans = [f"{edges[band]} to under {edges[band + 1]}" for band in range(10)] + ["full marks"]
    return [Bar(*band) for band in zip(edges, spans, counts, strict=True)]


def _summarise(tally: Tally, rows: list[StudentRow], index: int, name: str) -> ExerciseSummary:
    scores = [score for row in rows if (score := row.scores[index]) is not None]
    statuses = tally.statuses[name]
    checks = tally.failed_checks[name].items()
    return ExerciseSummary(
        name=name,
        max_score=tally.outline[name],
        mean=fmean(scores) if scores else None,
        graded=statuses.total() - statuses["needs_marking"] - statuses["grader_error"],
        passed=statuses["passed"],
        wrong=statuses["failed"],
        crashed=statuses["error"] + statuses["timeout"],
        not_started=statuses["not_implemented"],
        hardest_check=min(checks, key=lambda check: (-check[1], check[0]), default=None),
    )


def _ranking(rows: list[StudentRow], key: tuple[str, str]) -> Standings:
    ranked = sorted((r for r in rows if key in r.metrics), key=lambda r: r.metrics[key].rank_key)
    ranks: dict[float, int] = {}
    places = []
    for place, row in enumerate(ranked, 1):
        value = row.metrics[key].value
        places.append((ranks.setdefault(value, place), row, value))
    return Standings(key[0], ranked[0].metrics[key], places)


def _ranked_groups(tally: Tally) -> list[Group]:
    ranked = sorted(tally.groups.items(), key=lambda item: (-len(item[1].students), item[0]))
    return [group for _, group in ranked]


def _ranked(students_by_message: dict[str, list[str]]) -> list[tuple[str, list[str]]]:
    return sorted(students_by_message.items(), key=lambda item: (-len(item[1]), item[0]))
