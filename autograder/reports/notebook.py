"""The result of a student's own check, as HTML to show inside a notebook."""

from autograder.records import Result
from autograder.reports.pages import template
from autograder.reports.wording import headline, next_to_fix


def result_html(result: Result, title: str = "") -> str:
    """A fragment with no script, whose styles apply to itself alone."""
    return template("check.html").render(
        result=result,
        headline=title or headline(result.exercises),
        first=next_to_fix(result.exercises),
    )
