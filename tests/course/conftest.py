import importlib.util

import pytest
from support import REPOSITORY

from autograder.course import load_course


@pytest.fixture(scope="session")
def reference_of():
    course = load_course(REPOSITORY)

    def load(number):
        week = course.week(str(number))
        spec = importlib.util.spec_from_file_location(week.id, week.reference)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load
