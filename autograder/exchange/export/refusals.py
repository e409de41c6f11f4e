"""What a week can do here, and another tool cannot do for it."""

from autograder.course import Week
from autograder.errors import InputError
from autograder.marking.rules import hidden_rules
from autograder.marking.stubs import parse_file
from autograder.marking.variants import functions
from autograder.text import listed


def refuse_what_needs_our_grader(week: Week, tool: str) -> None:
    """`tool` is nbgrader, otter or gradescope, which runs our own grader."""
    suite = [parse_file(path) for path in week.hidden.rglob("*.py")]
    fixtures = {one.arg for file in suite for test in functions(file) for one in test.args.args}
    everywhere = {
        "data of each student's own (`student_id`), whose owner only our gradebook checks": (
            "student_id" in fixtures
        ),
        "a figure in a written answer": any(question.figure for question in week.written),
    }
    reasons = [reason for reason, applies in everywhere.items() if applies]
    instead = "Grade it with `autograder grade`."
    if tool != "gradescope" and not reasons:
        in_a_notebook = {
            "several files (`files`, `provided` or `builds_on`)": (
                week.files or week.provided or week.earlier
            ),
            "data that is handed in (`hand_in`)": week.hand_in,
            "a bonus": week.bonus,
            "@rules": hidden_rules(week),
            "part of a test's points (`credit`)": tool == "otter" and "credit" in fixtures,
        }
        reasons = [reason for reason, applies in in_a_notebook.items() if applies]
        instead = "Use `export gradescope`, or grade it with `autograder grade`."
    if reasons:
        raise InputError(
            f"{week.name} has {listed(reasons)}. An export to {tool} could not grade that as "
            f"this grader does, so nothing was written. {instead}"
        )
