"""What the staff's pages call things."""

import re
from typing import NamedTuple

from autograder.server.office.glance import STUCK_AFTER


class Caption(NamedTuple):
    label: str
    tone: str
    advice: str = ""


#: Each state of a student's week, and each other list of students.
CAPTIONS = {
    "all": Caption("Everyone", "info"),
    "stuck": Caption("Stuck", "warn", f"Their last {STUCK_AFTER} attempts beat no earlier one."),
    "late": Caption("Late", "warn"),
    "held": Caption("Held back", "warn", "They see no grade until the cause is put right."),
    "attention": Caption("Has a note", "warn", "Look at these before the grades go out."),
    "later": Caption("Not yet due", "info", "Each sees their grade after their own deadline."),
    "graded": Caption("Graded", "good"),
    "excused": Caption("Excused", "info"),
    "missing": Caption("Nothing handed in", "not_implemented", "A release gives them 0."),
    "extended": Caption("Extended", "info", "They have handed in nothing, and still have time."),
    "waiting": Caption("Being graded", "info", "Their work has yet to meet the tests."),
    "unreadable": Caption("Unreadable", "bad", "No code could be read. A release gives them 0."),
    "needs_marking": Caption("To mark", "info", "A written answer is waiting for a marker."),
    "grader_error": Caption("Grader fault", "bad", "Mend the cause, then run their work again."),
    "unmatched": Caption("Unmatched", "bad", "Work that matched nobody may be theirs."),
    "unordered": Caption("Two attempts", "warn", "Either may be the later. Choose which counts."),
    "late_unknown": Caption("Late, time unknown", "warn", "Set the hand-in time."),
    "draft": Caption("Draft", "warn", "It was never handed in. Set a hand-in time to count it."),
    "outdated": Caption("Changed in the LMS", "warn", "Take in a new download."),
    "anonymous": Caption("Late, name hidden", "warn", "Give the worksheet once it has names."),
    "old_override": Caption("Old override", "warn", "The points have changed. Override it again."),
    "stale": Caption("Tests changed", "warn", "Wait for the new results, and apply any regrade."),
}

# The service names commands and options. These are their places in a browser.
_PLACES = {
    "`gradebook submitted`": "“Set the hand-in time”",
    "`gradebook extend`": "“Extend”",
    "`gradebook override`": "“Override”",
    "`gradebook use`": "“Make this count”",
    "`gradebook assign`": "“Give this work to”",
    "`gradebook remove`": "“Remove this work”",
    "`gradebook export`": "the LMS tab",
    "`gradebook roster`": "the People page",
    "`gradebook mark`": "the Marking tab",
    "`gradebook history`": "Their page",
    "with --exercise": "by its name",
    "`grade` a new": "Take in a new",
    "either --days N or --until TIME": "either a number of days or a time",
    "use --reopen": "tick “Reopen the week”",
    "--zero-missing": "“Give 0”",
    "--column": "“Column”",
    "--out-of": "“Out of”",
    "--roster": "the roster",
    "scores.csv lists": "The Students page lists",
    "`autograder gradebook roster FILE`": "“Replace the roster”",
}
_COMMANDS = re.compile("|".join(map(re.escape, _PLACES)))


def in_browser(message: str) -> str:
    return _COMMANDS.sub(lambda found: _PLACES[found[0]], message)
