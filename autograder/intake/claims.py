"""Compare whose work a `submit` archive claims to be with who handed it in."""

from autograder.formats.people import Directory, Person
from autograder.intake.model import Submission
from autograder.text import listed


class Claims:
    """What cannot be checked is said once, in `notices`."""

    def __init__(self, people: list[Person], notices: list[str]) -> None:
        self._directory, self._notices = Directory(people), notices
        self._unchecked: dict[str, str] = {}  # a claimed id, and the first entry to claim it

    def warnings(self, claim: str, submission: Submission) -> list[str]:
        if not claim or self._may_be_theirs(claim, submission):
            return []
        whose = listed(person.label for person in submission.people)
        return [
            f"{submission.entry} says that it is the work of {claim}, but it was handed in by "
            f"{whose}, and graded as theirs."
        ]

    def _may_be_theirs(self, claim: str, submission: Submission) -> bool:
        if named := {person.id for person in self._directory.named(claim)}:
            return any(person.id in named for person in submission.people)
        typed = {"id", "sis", "login", "email"}
        if any(person.bare or person.ids.keys() & typed for person in submission.people):
            return False
        # The LMS gave only ids that students do not know. Two archives can still clash.
        if not self._unchecked:
            self._notices.append(
                "The ids that students gave to `submit` cannot be checked against this download "
                "without --roster."
            )
        return self._unchecked.setdefault(claim, submission.entry) == submission.entry
