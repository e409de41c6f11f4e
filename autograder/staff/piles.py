"""One question's answers in piles. Identical answers with the same marks are marked as one."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from autograder.errors import InputError
from autograder.gradebook.marking_log import on_sheets, rubrics_of
from autograder.gradebook.policy.decisions import Decision, in_conflict
from autograder.staff.decide import Desk
from autograder.staff.written_answers import WrittenAnswer

PileState = Literal["unmarked", "marked", "clash", "too_high", "overridden"]
_MOST_REUSED = 50


class Pile(NamedTuple):
    answers: list[WrittenAnswer]  # the first stands for them all
    likeness: str  # equal for piles of the same answer, whatever their marks

    @property
    def answer(self) -> WrittenAnswer:
        return self.answers[0]

    @property
    def state(self) -> PileState:
        answer = self.answer
        if answer.overridden:
            return "overridden"
        if not answer.marks:
            return "unmarked"
        if in_conflict(answer.marks):
            return "clash"
        return "too_high" if answer.marks[-1].points > answer.max_score else "marked"

    @property
    def to_do(self) -> bool:
        return self.state not in ("marked", "overridden")

    @property
    def version(self) -> str:
        """Of its marks. A form sends it back, to show which ones its marker saw."""
        return _digest([(mark.author, mark.at, substance(mark)) for mark in self.answer.marks])


class Piles:
    """In an order that is stable, and unrelated to the students' names."""

    def __init__(self, desk: Desk, question: str, answers: Iterable[WrittenAnswer]) -> None:
        self.question, self.read_at = question, 0.0
        self.rubric = rubrics_of(desk.book, desk.week.id)[question]
        self.on_sheets = on_sheets(desk.book, desk.week.id, question)
        self.answers = sorted(answer for answer in answers if answer.question == question)
        piles: dict[object, list[WrittenAnswer]] = defaultdict(list)
        for answer in self.answers:
            marks = tuple(map(substance, answer.marks))
            piles[_content(answer), marks, answer.overridden].append(answer)
        self.all = [Pile(same, str(hash(_content(same[0])))) for same in piles.values()]
        self._by_key = {answer.key: pile for pile in self.all for answer in pile.answers}
        self.counts = Counter[PileState]()  # of answers, not of piles
        for pile in self.all:
            self.counts[pile.state] += len(pile.answers)

    def __contains__(self, key: str) -> bool:
        return key in self._by_key

    def __getitem__(self, key: str) -> Pile:
        """With that answer first."""
        if key not in self:
            raise InputError("That answer no longer counts: its student's work has changed.")
        pile = self._by_key[key]
        return pile._replace(answers=sorted(pile.answers, key=lambda answer: answer.key != key))

    @property
    def done(self) -> int:
        return self.counts["marked"] + self.counts["overridden"]

    def sheet_of(self, pile: Pile) -> str:
        """The marker who has all of it on their sheets, or the first of them."""
        markers = [self.on_sheets.get(answer.key, "") for answer in pile.answers]
        return markers[0] if all(markers) and pile.state == "unmarked" else ""

    def twins(self, pile: Pile) -> list[Pile]:
        """The same answer from other students, with another mark."""
        same = (one for one in self.all if one.likeness == pile.likeness and one.state == "marked")
        return [one for one in same if one is not self._by_key[pile.answer.key]]

    @property
    def comments(self) -> list[str]:
        return most_used(mark.reason for pile in self.all for mark in pile.answer.marks)


def most_used(comments: Iterable[str]) -> list[str]:
    """Line by line, so that a comment made of two earlier ones is not a third."""
    lines = Counter(line.strip() for comment in comments for line in comment.splitlines())
    del lines[""]
    return [line for line, _ in lines.most_common(_MOST_REUSED)]


def substance(mark: Decision) -> tuple[Sequence[int], float | None, str]:
    """What a mark says, whoever made it and whatever the rubric's items are worth."""
    return mark.ticks, None if mark.by_rubric else mark.points, mark.reason


def _content(answer: WrittenAnswer) -> tuple[str, str, str]:
    # Jupyter calls every pasted picture `image.png`, so the same words may show another.
    pictured = "![" in answer.text or "<img" in answer.text
    return answer.text, answer.note, answer.work if pictured else ""


def _digest(facts: object) -> str:
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
