"""The names that a week's author uses. See docs/writing-a-week.md.

They load on first use, so that the command line and the sandbox import only what they need.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.authoring.choices import as_choice as as_choice
    from autograder.authoring.choices import as_choices as as_choices
    from autograder.authoring.comparison import as_array as as_array
    from autograder.authoring.comparison import as_dict as as_dict
    from autograder.authoring.comparison import as_list as as_list
    from autograder.authoring.comparison import as_number as as_number
    from autograder.authoring.comparison import expect as expect
    from autograder.authoring.decorators import alternative as alternative
    from autograder.authoring.decorators import exercise as exercise
    from autograder.authoring.decorators import mistake as mistake
    from autograder.authoring.decorators import picture as picture
    from autograder.authoring.decorators import rules as rules
    from autograder.authoring.sketch import Sketch as Sketch
    from autograder.notebook_weeks.authoring import Notebook as Notebook
    from autograder.properties import expect_frequency as expect_frequency
    from autograder.properties import expect_gradient as expect_gradient
    from autograder.properties import expect_repeatable as expect_repeatable
    from autograder.sandbox.handles import observe as observe
    from autograder.sandbox.handles import repeat as repeat
    from autograder.student.live import check as check
    from autograder.student.live import submit as submit

_HOMES = {
    "authoring.choices": ("as_choice", "as_choices"),
    "authoring.comparison": ("as_array", "as_dict", "as_list", "as_number", "expect"),
    "properties": ("expect_frequency", "expect_gradient", "expect_repeatable"),
    "sandbox.handles": ("observe", "repeat"),
    "authoring.sketch": ("Sketch",),
    "student.live": ("check", "submit"),
    "authoring.decorators": ("alternative", "exercise", "mistake", "picture", "rules"),
    "notebook_weeks.authoring": ("Notebook",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"autograder.{home}"), name)
    raise AttributeError(f"module 'autograder' has no attribute {name!r}")
