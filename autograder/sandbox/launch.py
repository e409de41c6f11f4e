"""Start one of our own modules in a new interpreter, with nothing inherited by accident."""

import os
import sys
from pathlib import Path

from autograder.files import cache_folder

#: Make runs repeat, and keep numerical libraries to one thread each.
STEADY_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's `n_jobs` then runs its jobs in turn
    "CUDA_VISIBLE_DEVICES": "",
    "MALLOC_ARENA_MAX": "1",
}
_NEEDED_TO_RUN = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "SYSTEMROOT")


def can_fork() -> bool:
    """AUTOGRADER_PORTABLE=1 takes, on Linux, the path that macOS and Windows take."""
    return sys.platform == "linux" and not os.environ.get("AUTOGRADER_PORTABLE")


def python_command(module: str, function: str) -> list[str]:
    """The same packages as here, but not from the current folder, where a student's may lie."""
    package_home = str(Path(__file__).parents[2])
    launched_from = {"", os.getcwd()} - {package_home}
    path = [entry for entry in sys.path if entry not in launched_from]
    path += [] if package_home in path else [package_home]
    # Importing makes many objects, and next to no garbage.
    code = f"import gc, sys; sys.path[:] = {path!r}; gc.disable(); from {module} import {function}"
    code += f"; gc.freeze(); gc.enable(); {function}()"
    return [sys.executable, "-S", "-c", code]


def child_environment(scratch: Path) -> dict[str, str]:
    kept = {name: os.environ[name] for name in _NEEDED_TO_RUN if name in os.environ}
    # matplotlib takes seconds to list the fonts, so the list is kept between runs.
    plotting = {"MPLBACKEND": "agg", "MPLCONFIGDIR": str(cache_folder() or scratch.parent)}
    user = {"USER": "student"}  # its number may have no name
    return {**kept, **home_variables(scratch), **user, **plotting, **STEADY_ENVIRONMENT}


def home_variables(scratch: Path) -> dict[str, str]:
    return dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(scratch))
