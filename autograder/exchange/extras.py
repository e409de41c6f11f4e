"""nbgrader and Otter are large, so each is installed only by those who ask for it."""

import importlib.util
from typing import Literal

from autograder.errors import InputError


def require(extra: Literal["nbgrader", "otter"]) -> None:
    if not importlib.util.find_spec(extra):
        raise InputError(
            f"This needs {extra}, which is not installed. "
            f"Run: pip install {'otter-grader' if extra == 'otter' else extra}"
        )
