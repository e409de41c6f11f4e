"""Several people marking written answers at once. Their marks are those that the commands make."""

import copy
import time
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from autograder.course import Week
from autograder.errors import InputError
from autograder.gradebook.marking_log import SheetsGiven, log
from autograder.gradebook.policy.decisions import Decision, answer_digest
from autograder.gradebook.stamps import now
from autograder.gradebook.store import Gradebook
from autograder.staff.decide import Desk, check_points
from autograder.staff.kept_answers import KeptAnswers, up_to_date
from autograder.staff.leases import Leases
from autograder.staff.line_comments import typed_comment
from autograder.staff.piles import Pile, Piles, substance
from autograder.staff.service import Service
from autograder.staff.written_answers import WrittenAnswer


class Judgement(NamedTuple):
    """What a marker has entered."""

    ticks: Sequence[int] = ()
    none_apply: bool = False  # said outright, so that a slip of the hand gives nobody 0
    points: float | None = None  # in place of the rubric's
    comment: str = ""
    alone: bool = False  # it is not for the identical answers


class MarkingRoom:
    """Any number of threads may share one. An answer is named by its key."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._kept: dict[str, KeptAnswers] = {}
        self._leases: dict[tuple[str, str], Leases] = {}

    def answers(self, book: Gradebook, week: Week) -> list[WrittenAnswer]:
        return self._read(book, week).answers

    def piles(self, book: Gradebook, week: Week, question: str) -> Piles:
        """For `next`, make this the first read of a snapshot."""
        read_at, kept = time.monotonic(), self._read(book, week)
        if question not in kept.piles:
            kept.piles[question] = Piles(self._desk(book, week, ""), question, kept.answers)
        piles = copy.copy(kept.piles[question])
        piles.read_at = read_at
        return piles

    def leases(self, week: Week, question: str) -> Leases:
        return self._leases.setdefault((week.id, question), Leases())

    def next(self, week: Week, piles: Piles, marker: str, after: str = "") -> Pile | None:
        """Lease one that needs a mark, and that nobody has open or on a sheet."""
        leases = self.leases(week, piles.question)
        waiting = [pile for pile in piles.all if pile.to_do and not piles.sheet_of(pile)]
        own = {what for what, who in leases.holders().items() if who == marker and not after}
        waiting.sort(key=lambda pile: (pile.likeness not in own, pile.answer.key <= after))
        taken = leases.take(marker, (pile.likeness for pile in waiting), piles.read_at)
        return next((pile for pile in waiting if pile.likeness == taken), None)

    def open(self, week: Week, piles: Piles, marker: str, key: str) -> str:
        """Lease this one, or return the name of whoever has it."""
        leases, likeness = self.leases(week, piles.question), piles[key].likeness
        return "" if leases.take(marker, [likeness]) else leases.holders().get(likeness, "")

    def save(
        self,
        week: Week,
        question: str,
        marker: str,
        key: str,
        seen: str,
        given: Judgement,
        settle: bool = False,
    ) -> bool:
        """`seen` is the pile's version as it was shown. Returns False if it had this mark already.

        A mark replaces only those that its marker saw. Beside any others it is kept as a second
        opinion, and if their points differ, the grade waits until somebody settles it.
        """
        with self._service.writing() as book:
            piles = self._twins(book, week, question, key)
            pile, rubric = piles[key], piles.rubric
            answer, current = pile.answer, pile.version == seen
            if current and pile.state == "clash" and not settle:
                raise InputError("Its marks clash. Enter the one that should stand, and settle it.")
            if not (given.ticks or given.none_apply) and given.points is None:
                how = "Tick an item, or enter" if rubric.items else "Enter"
                raise InputError(f"{how} the points. To leave this answer for later, skip it.")
            if not rubric.ever.keys() >= set(given.ticks):
                raise InputError("The rubric has no such item.")
            most, ticks = answer.max_score, tuple(sorted(set(given.ticks)))
            points = rubric.points(ticks, most) if given.points is None else given.points
            check_points(points, question, most)
            facts = {"ticks": ticks, "by_rubric": given.points is None, "settles": current}
            desk, chosen = self._desk(book, week, marker), [answer] if given.alone else pile.answers
            drafts = _drafts(desk, chosen, typed_comment(given.comment), points=points, **facts)
            same = [substance(mark) == substance(drafts[0]) for mark in answer.marks]
            if same and (all(same) if current else any(same)):
                return False
            book.add_decisions(drafts)
        self.leases(week, question).marked(pile.likeness)
        return True

    def take_back(self, week: Week, question: str, marker: str, key: str, seen: str) -> None:
        """The last mark, from everyone who got it then. Any that it replaced stands again."""
        with self._service.writing() as book:
            pile = self._twins(book, week, question, key)[key]
            if pile.version != seen or not pile.answer.marks:
                raise InputError("Its marks have changed since, so nothing was taken back.")
            last = pile.answer.marks[-1]
            together = [
                answer
                for answer in pile.answers
                if (answer.marks[-1].author, answer.marks[-1].at) == (last.author, last.at)
            ]
            book.add_decisions(
                _drafts(self._desk(book, week, marker), together, "", withdraws=True)
            )

    def recall_sheets(self, week: Week, question: str, author: str) -> None:
        """Hand out here what went out on sheets. The sheets can still be merged."""
        with self._service.writing() as book:
            log(book, week.id, question, SheetsGiven(author, now(), {}))

    def _twins(self, book: Gradebook, week: Week, question: str, key: str) -> Piles:
        answers = self.answers(book, week)
        texts = {answer.text for answer in answers if answer.key == key}
        return Piles(self._desk(book, week, ""), question, (a for a in answers if a.text in texts))

    def _read(self, book: Gradebook, week: Week) -> KeptAnswers:
        self._kept[week.id] = kept = up_to_date(self._desk(book, week, ""), self._kept.get(week.id))
        return kept

    def _desk(self, book: Gradebook, week: Week, author: str) -> Desk:
        return Desk(book, self._service.course, week, author)


def _drafts(
    desk: Desk, answers: Sequence[WrittenAnswer], comment: str, **facts: object
) -> list[Decision]:
    facts |= {"exercise": answers[0].question, "answer": answer_digest(answers[0].text)}
    students = (student for answer in answers for student in answer.students)
    at = now()  # one time for all, by which they are taken back together
    return [replace(desk.draft("mark", student, comment, **facts), at=at) for student in students]
