"""The names that a week's author uses. See docs/writing-a-week.md.

They load on first use, so that the command line and the sandbox import only what they need.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.comparison import as_array as as_array
    from autograder.comparison import as_dict as as_dict
    from autograder.comparison import as_list as as_list
    from autograder.comparison import as_number as as_number
    from autograder.comparison import expect as expect
    from autograder.properties import expect_frequency as expect_frequency
    from autograder.properties import expect_gradient as expect_gradient
    from autograder.properties import expect_repeatable as expect_repeatable
    from autograder.sandbox.handles import repeat as repeat
    from autograder.sketch import Sketch as Sketch
    from autograder.student.live import check as check
    from autograder.suite.marks import alternative as alternative
    from autograder.suite.marks import exercise as exercise
    from autograder.suite.marks import mistake as mistake
    from autograder.suite.marks import picture as picture
    from autograder.suite.notebook.authoring import Notebook as Notebook

_HOMES = {
    "comparison": ("as_array", "as_dict", "as_list", "as_number", "expect"),
    "properties": ("expect_frequency", "expect_gradient", "expect_repeatable"),
    "sandbox.handles": ("repeat",),
    "sketch": ("Sketch",),
    "student.live": ("check",),
    "suite.marks": ("alternative", "exercise", "mistake", "picture"),
    "suite.notebook.authoring": ("Notebook",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"autograder.{home}"), name)
    raise AttributeError(f"module 'autograder' has no attribute {name!r}")
