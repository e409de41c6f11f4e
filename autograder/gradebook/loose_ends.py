"""What a week's sources left open: work that matched nobody, and students who may own it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from autograder.formats.people import Person, clues, may_be_one
from autograder.gradebook.attempts import replaced_file, standing
from autograder.gradebook.entries import Attempt, Run, Stray
from autograder.gradebook.store import Gradebook

_MOST_ALIKE = 20  # after another class's roster, hundreds who have left may share a first name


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
    def awaited(self) -> set[str]:
        """Those who handed in, by Moodle's latest worksheet, but are in no download."""
        lists = (run.awaited for run in reversed(self._book.runs(self._week).values()))
        return self._without_attempts(next((keys for keys in lists if keys is not None), ()))

    def newly_awaited(self, keys: Iterable[str]) -> list[str] | None:
        """What a run records of these students. None if nothing has changed."""
        awaited = self._without_attempts(keys)
        return None if awaited == self.awaited else sorted(awaited)

    def _without_attempts(self, keys: Iterable[str]) -> set[str]:
        return {key for key in map(self._book.key, keys) if not self._book.history(self._week, key)}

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

    def rivals(self, own: Attempt) -> list[str]:
        """The names on other answers that may be this student's too, and so may replace these."""
        assigned = own.work if own.action == "chosen" else ""
        others = [*self._rivals.get(own.person.id, ()), *self._rivals.get(assigned, ())]
        return sorted({other.person.id for other in others if other.work != own.work})

    @cached_property
    def _rivals(self) -> dict[str, list[Attempt]]:
        """By each candidate's key, and by each work that was assigned from the same name before."""
        found = defaultdict(list)
        for stray in (stray for stray in self.strays if stray.graded_as):
            history = self._book.history(self._week, self._book.key(stray.graded_as))
            if (attempt := standing(history)) and attempt.has_answers:
                moved = (old.work for old in history if old.action == "removed" and old.work)
                for clue in (*map(self._book.key, stray.candidates), *moved):
                    found[clue].append(attempt)
        return found

    def may_be_later(self, counted: Attempt, history: Sequence[Attempt]) -> Attempt | None:
        """An emailed file that this upload replaced, though nothing shows which came first."""
        if not (old := replaced_file(counted, history)):
            return None
        rulings = self._book.rulings(self._week, counted.person.id)
        graded = (run.at for run in self._runs if run.source == old.source)
        sent_by = old.handed_in(rulings) or next(graded, None)
        uploaded = counted.handed_in(rulings) or counted.saved_at
        if sent_by and uploaded and sent_by <= uploaded:
            return None
        sent, kept = (set(self._book.files(one.work).values()) for one in (old, counted))
        return None if sent <= kept else old

    def other_record(self, person: Person) -> str:
        """What to do, if a record that has work and is off the roster may also be this person's."""
        for clue in sorted(clues(person)) if self._off_roster else ():
            for other in self._off_roster.get(clue, [])[:_MOST_ALIKE]:
                alike = other.id != person.id and may_be_one(other, person)
                if alike and not self._classmates(other, person):
                    return (
                        f"{other.label} has work, and may be the same person. If so, run "
                        f'`gradebook same "{other.id}" "{person.id}"`. If not, `excuse` or '
                        f"`override` {person.id} for {self._week}."
                    )
        return ""

    def _classmates(self, one: Person, other: Person) -> bool:
        """Two whom one roster has listed are two people."""
        return any(one.id in keys and other.id in keys for keys in self._rosters)

    @cached_property
    def _rosters(self) -> list[set[str]]:
        return self._book.past_rosters()

    @cached_property
    def _off_roster(self) -> dict[str, list[Person]]:
        found = defaultdict(list)
        for person in self._book.off_roster() if self._book.has_roster() else []:
            for clue in clues(person) if self._unclaimed(person.id) else ():
                found[clue].append(person)
        return found

    def _unclaimed(self, key: str) -> bool:
        key = self._book.key(key)
        has_work = standing(self._book.history(self._week, key)) is not None
        return has_work and not self._book.is_enrolled(key)
