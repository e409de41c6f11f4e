"""From whatever a TA downloaded to one submission for each student."""

from autograder.formats.people import Person, Roster
from autograder.intake.collecting import collect
from autograder.intake.model import Intake, Refused, Submission, Unmatched

__all__ = ["Intake", "Person", "Refused", "Roster", "Submission", "Unmatched", "collect"]
