"""What notebooks import that a grader has no use for, or that is no longer maintained."""

import re
import unittest
from types import ModuleType
from typing import Any

from autograder.child.loader.stand_ins import inert_module

#: All but nose are inert: they show things, or check answers in the student's own process.
PACKAGES = ("otter", "IPython", "ipywidgets", "jupyterthemes", "nose")


def stand_in(name: str, innermost: bool) -> Any:
    """What `__import__` gives for a module of one of the PACKAGES."""
    if not name.startswith("nose"):
        return inert_module(name)
    package = ModuleType("nose")
    vars(package)["tools"] = tools = _nose_tools()
    return tools if innermost and name == "nose.tools" else package


def _nose_tools() -> ModuleType:
    """`assert_equal` and its kind, which older nbgrader tests use: unittest's, renamed."""
    case, tools = unittest.TestCase(), ModuleType("nose.tools")
    for method in dir(case):
        if method.startswith("assert") and "_" not in method:
            name = re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", method)
            setattr(tools, name, getattr(case, method))
    vars(tools).update(
        eq_=case.assertEqual,
        ok_=case.assertTrue,
        assert_equals=case.assertEqual,
        assert_not_equals=case.assertNotEqual,
        assert_almost_equals=case.assertAlmostEqual,
        assert_raises_regexp=case.assertRaisesRegex,
    )
    return tools
