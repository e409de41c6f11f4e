"""Notice tests that leave something in their own module, and so cannot simply be run again."""

from types import ModuleType

from autograder.marking.collection import Exercise

_PLAIN = (list, dict, set, tuple, int, float, str)


def suite_state(exercise: Exercise) -> list[str]:
    """Equal before and after, unless a variable of its test modules has changed."""
    modules = dict.fromkeys(getattr(test.item, "module", None) for test in exercise.tests)
    return [_shown(value, vars(m)["__name__"]) for m in modules if m for value in _variables(m)]


def _variables(owner: object) -> list[object]:
    return [value for name, value in vars(owner).items() if not name.startswith(("__", "@"))]


def _shown(value: object, home: str) -> str:
    if isinstance(value, _PLAIN) or type(value).__module__ in ("collections", "itertools", "numpy"):
        return repr(value)
    is_own = not isinstance(value, ModuleType) and getattr(value, "__module__", None) == home
    return repr(_variables(value)) if is_own and hasattr(value, "__dict__") else str(id(value))
