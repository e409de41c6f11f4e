"""The page on which one answer is marked."""

import contextlib
from functools import lru_cache
from typing import NamedTuple

from flask import abort, request, url_for
from markupsafe import Markup

from autograder.course import Question, Week
from autograder.errors import InputError
from autograder.gradebook.policy.decisions import Decision
from autograder.gradebook.policy.rubrics import Rubric, signed
from autograder.gradebook.store import Gradebook
from autograder.marking.written import pictures_in
from autograder.server.access import named_week, site, viewer
from autograder.server.pages import render
from autograder.server.rich_text import rich_text
from autograder.server.site import Site
from autograder.staff.marking import Judgement, MarkingRoom
from autograder.staff.piles import Pile, Piles
from autograder.staff.written_answers import WrittenAnswer


class Asked(NamedTuple):
    """The question that a request is about."""

    week: Week
    question: Question

    @property
    def name(self) -> str:
        return self.question.name

    def url(self, endpoint: str = "marking.mark", **more: str) -> str:
        """Names are shown only while each link says so."""
        query = {"names": "1" * names_shown()} | more
        given = {name: value for name, value in query.items() if value}
        return url_for(endpoint, week_id=self.week.id, question=self.name, **given)  # type: ignore[arg-type]

    def piles(self, book: Gradebook) -> Piles:
        return room().piles(book, self.week, self.name)


def asked(week_id: str, question: str) -> Asked:
    week = named_week(week_id)
    found = (Asked(week, one) for one in week.written if one.name == question)
    return next(found, None) or abort(404, "This week has no such written question.")


def room(served: Site | None = None) -> MarkingRoom:
    """Outside a request, name the site."""
    served = served or site()
    kept = served.cache.setdefault(MarkingRoom, MarkingRoom(served.service))
    assert isinstance(kept, MarkingRoom)
    return kept


def names_shown() -> bool:
    return bool(request.args.get("names"))


def title_of(book: Gradebook, answer: WrittenAnswer) -> str:
    if not names_shown():
        return f"Answer {answer.key[-6:]}"
    people = [book.person(student) for student in answer.students]
    return ", ".join(person.label for person in people if person) or answer.label


def marking_page(
    book: Gradebook,
    about: Asked,
    piles: Piles,
    key: str = "",
    after: str = "",
    given: Judgement | None = None,
    **facts: object,
) -> str:
    """Of the answer `key`, or else the next. `given` is what its marker had entered."""
    week, marker = about.week, viewer().name
    pile = piles[key] if key in piles else room().next(week, piles, marker, after)
    facts = {"about": about, "week": week, "piles": piles, "pile": pile, "signed": signed} | facts
    facts = {"error": "", "saved": None, "said": "", "typed": {}, "names": names_shown()} | facts
    if pile is None:
        holders = room().leases(week, about.name).holders()
        left = [one for one in piles.all if one.to_do]
        return render(
            "marking_answer.html",
            elsewhere=sorted({holders[one.likeness] for one in left if one.likeness in holders}),
            on_sheets=sorted(set(map(piles.sheet_of, left)) - {""}),
            ungraded=len(site().service.pending(week)),
            **facts,
        )
    answer, twins = pile.answer, piles.twins(pile)
    like = twins[0] if pile.state == "unmarked" and len(twins) == 1 else pile
    start = _as_entered(like.answer.marks[-1], piles.rubric) if like.state == "marked" else None
    body, figure = _as_written(book, week, pile)
    return render(
        "marking_answer.html",
        heading=title_of(book, answer),
        others=[(title_of(book, one), one.key) for one in pile.answers[1:]],
        body=body,
        figure=figure,
        twins=twins,
        given=given or start or Judgement(),
        copied=like is not pile and not given,
        holder=room().open(week, piles, marker, answer.key),
        guide=_guide(week, about.name),
        **{"seen": pile.version} | facts,
    )


def _as_entered(mark: Decision, rubric: Rubric) -> Judgement:
    none_apply = mark.by_rubric and not rubric.ticked(mark.ticks)
    return Judgement(mark.ticks, none_apply, None if mark.by_rubric else mark.points, mark.reason)


def _as_written(book: Gradebook, week: Week, pile: Pile) -> tuple[Markup, str]:
    """Its text, and the address of its figure."""
    answer, suite = pile.answer, book.suite(week.id)
    result = book.result(week.id, suite, answer.work) if suite else None
    own = (
        one.figure for one in (result.exercises if result else ()) if one.name == answer.question
    )
    figure = next(own, "")
    text = answer.text.rpartition("[Figure: ")[0] if figure else answer.text
    pictures = pictures_in(text, book.files(answer.work)) if "![" in text else {}
    return rich_text(text.rsplit("[Pictures: ", 1)[0] if pictures else text, pictures), figure


def _guide(week: Week, question: str) -> tuple[Markup, ...]:
    """The question as the stub asks it, and the reference's answer."""
    if not week.notebooks:
        with contextlib.suppress(InputError, OSError, SyntaxError):  # they may be mid-edit
            edited = week.stub.stat().st_mtime_ns, week.reference.stat().st_mtime_ns
            return _read_guide(site().course.root, week.id, question, edited)
    return Markup(), Markup()


@lru_cache(maxsize=64)
def _read_guide(_root: object, week_id: str, question: str, _edited: object) -> tuple[Markup, ...]:
    from autograder.exchange.export.answers import Written, answers

    for cell in answers(named_week(week_id), (), lambda solution, stub: stub):
        if isinstance(cell, Written) and cell.question.name == question:
            return rich_text(cell.prompt.strip()), rich_text(cell.answer.strip())
    return Markup(), Markup()
