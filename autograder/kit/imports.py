"""What a week's scripts import."""

import sys

from autograder.course import Week
from autograder.kit.wheel import DEPENDENCIES
from autograder.marking.stubs import original
from autograder.marking.variants import imported_modules
from autograder.records import Files
from autograder.sandbox.libraries import providers

_TO_READ_TABLES = ("beautifulsoup4", "openpyxl")


def needed_packages(week: Week, own: Files) -> list[str]:
    """The installed packages that the week's scripts import, beyond the framework's own needs."""
    scripts = (name for name in own if name.endswith(".py") and name != "figure.py")
    modules = {module for name in scripts for module in imported_modules(original(week, name))}
    local = {name.partition("/")[0].removesuffix(".py") for name in own}
    modules -= {*local, *sys.stdlib_module_names, *DEPENDENCIES, "autograder"}
    needed = {name for module in modules for name in providers(module)}
    return sorted(needed | set(_TO_READ_TABLES if week.hand_in else ()))
