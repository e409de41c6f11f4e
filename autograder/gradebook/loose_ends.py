"""What a week's sources left open: work that matched nobody, and students who may own it."""

from functools import cached_property

from autograder.formats.people import Person, clues
from autograder.gradebook.attempts import standing
from autograder.gradebook.entries import Run, Stray
from autograder.gradebook.store import Gradebook


class LooseEnds:
    """What each source's last run had to say, unless it has been put right since."""

    def __init__(self, book: Gradebook, week: str) -> None:
        self._book, self._week = book, week

    @cached_property
    def _runs(self) -> list[Run]:
        return list({run.source: run for run in self._book.runs(self._week).values()}.values())

    @cached_property
    def notices(self) -> list[str]:
        notices: list[str] = []
        for run in sorted(self._runs, key=lambda run: run.at):
            notices = [*(() if run.worksheet else notices), *run.notices]
        if self.names_hidden:
            notices.append(
                "Names are hidden, so only those with work are listed. Once they are revealed, "
                "give Moodle's worksheet to `gradebook export`, or `grade` a new download."
            )
        return list(dict.fromkeys(notices))

    @cached_property
    def names_hidden(self) -> bool:
        """Whether some work is anonymous, and so could be that of anyone who seems to have none."""
        return any(p.anonymous and self._unclaimed(p.id) for p in self._book.off_roster())

    @cached_property
    def absent(self) -> dict[str, None]:
        """With no roster: the keys of those whom a source lists without work."""
        return dict.fromkeys(self._book.key(p.id) for run in self._runs for p in run.absent)

    @cached_property
    def strays(self) -> list[Stray]:
        strays = {stray.message: stray for run in self._runs for stray in run.strays}.values()
        return [s for s in strays if not s.graded_as or self._unclaimed(s.graded_as)]

    @cached_property
    def candidates(self) -> set[str]:
        if any(stray.anyones for stray in self.strays):
            return set(self._book.enrolled())
        return {self._book.key(key) for stray in self.strays for key in stray.candidates}

    @cached_property
    def ownerless(self) -> list[str]:
        """Files with answers, under names that are nobody's. Any absent student may own one."""
        keys = (self._book.key(stray.graded_as) for stray in self.strays if stray.graded_as)
        attempts = (standing(self._book.history(self._week, key)) for key in keys)
        return [a.person.id for a in attempts if a and a.has_answers and a.person.bare]

    def other_record(self, person: Person) -> str:
        """What to do, if a record that has work and is off the roster may also be this person's."""
        others = (self._off_roster.get(clue) for clue in sorted(clues(person)))
        if other := next((other for other in others if other and other.id != person.id), None):
            return (
                f"{other.label} has work, and may be the same person. If so, run `gradebook same "
                f'"{other.id}" "{person.id}"`. If not, run '
                f'`gradebook remove {self._week} "{other.id}"`.'
            )
        return ""

    @cached_property
    def _off_roster(self) -> dict[str, Person]:
        others = self._book.off_roster() if self._book.has_roster() else []
        return {clue: p for p in others if self._unclaimed(p.id) for clue in clues(p)}

    def _unclaimed(self, key: str) -> bool:
        key = self._book.key(key)
        has_work = standing(self._book.history(self._week, key)) is not None
        return has_work and not self._book.is_enrolled(key)
