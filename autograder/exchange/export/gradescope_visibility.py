"""When Gradescope shows students their results. The command line loads this, so it is light."""

from enum import Enum


class Visibility(str, Enum):
    visible = "visible"
    after_due_date = "after_due_date"
    after_published = "after_published"
    hidden = "hidden"
