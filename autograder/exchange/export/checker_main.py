"""The `__main__.py` of checker.pyz, which a notebook loads with `runpy.run_path`."""

import os
import sys

if __package__ != "autograder.exchange.export":
    _archive = os.path.abspath(os.path.dirname(__file__))
    if _archive not in sys.path[1:]:  # runpy takes its own entry, the first, out again
        sys.path.insert(1, _archive)
    try:
        from autograder.exchange.export.checker import checker_in
    except ModuleNotFoundError as error:
        raise ImportError(
            f"The tests need {error.name}, which is not installed. In this notebook's folder, "
            "run: pip install -r checker-requirements.txt"
        ) from None
    checker = checker_in(_archive)
