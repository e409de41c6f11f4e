"""An exercise's rules: what the watcher is told, and what a breach costs."""

import ast
import math
import pkgutil
from types import ModuleType
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from autograder.authoring.decorators import RULES_MARK
from autograder.child.rules import watcher
from autograder.course import Week
from autograder.errors import GraderError
from autograder.marking.collection import Exercise, Suite, place_of, with_suite
from autograder.marking.stubs import parse_file
from autograder.marking.variants import functions
from autograder.records import Check, ExerciseResult, Failure
from autograder.text import listed

#: A reference that takes fewer steps counts as taking these, so that a helper or two cost nothing.
FEWEST_STEPS = 100

#: The watcher's report, if it made one: the kind, the forbidden name, the place and the line.
Breach = tuple[str, ...] | None


class Rules(Struct, frozen=True):
    """As `@rules` gives them, and what was learnt from the stub and the reference."""

    loops: bool
    forbid: list[str]
    work: float | None
    cost: float
    others: list[str] = []  # see `Watch`
    apart: list[str] = []
    steps: int | None = None  # the reference's, once it has run these tests

    @property
    def most_steps(self) -> float:
        if self.work is None or self.steps is None:
            return math.inf
        return self.work * max(self.steps, FEWEST_STEPS)

    def watch(self, week: Week, exercise: str) -> watcher.Watch:
        limits = self.loops, self.forbid, self.work is not None, self.most_steps
        return watcher.Watch(exercise, *limits, self.others, self.apart, list(week.provided))

    def trusts(self, helper: str, its_rules: "Rules | None") -> bool:
        """Whether the reference may stand in for it. That must be no way round these rules."""
        if helper.rpartition(".")[2] in self.apart:
            return True
        if not its_rules or (its_rules.loops and not self.loops):
            return False
        return set(self.forbid) <= set(its_rules.forbid) and not (self.work and not its_rules.work)

    def __str__(self) -> str:
        parts = ["no Python loops"] * (not self.loops)
        parts += (
            [f"no {listed([f'`{name}`' for name in self.forbid], 'or')}"] if self.forbid else []
        )
        parts += [f"at most {self.work:g} times the reference's steps"] if self.work else []
        return "; ".join(parts)


def rules_in(week: Week, suite: Suite) -> dict[str, Rules]:
    """By exercise."""
    found = {}
    for name, exercise in suite.exercises.items():
        if marks := _marks(exercise):
            (place, declared), *more = marks.items()
            if any(other != declared for _, other in more):
                raise GraderError(f"{more[0][0]}: {name} has @rules already. Put them all in one.")
            if week.notebooks:
                raise GraderError(f"{place}: a week of whole notebooks cannot have @rules.")
            others, apart = _neighbours(week, name)
            found[name] = Rules(**declared, others=others, apart=apart)
    return found


def hidden_rules(week: Week) -> dict[str, Rules]:
    """For the public tests, which are held to the same. It starts a pytest session of its own."""
    if not any(b"rules(" in path.read_bytes() for path in week.hidden.rglob("*.py")):
        return {}
    return with_suite(week.hidden, lambda suite: rules_in(week, suite))


def place_of_rules(exercise: Exercise) -> str:
    return next(iter(_marks(exercise)), exercise.name)


def unknown_name(rules: Rules) -> str:
    """What is wrong with a forbidden name, if anything. A slip would forbid nothing."""
    for name in rules.forbid:
        for full in (f"builtins.{name}", name):
            try:
                value = pkgutil.resolve_name(full)
            except (ImportError, AttributeError, ValueError):
                continue
            if callable(value) or isinstance(value, ModuleType):
                break
        else:
            return (
                f"{name!r} is not a function, a class or a module that is installed. Write it in "
                'full, like "numpy.linalg.lstsq", "list.sort" or "sorted".'
            )
    return ""


def breach_failure(rules: Rules, breach: tuple[str, ...]) -> Failure:
    kind, name, place, line = breach
    no_loops = "and this exercise allows none. Work on whole arrays instead."
    messages = {
        watcher.LOOP: f"This line is a Python loop, {no_loops}",
        watcher.DISGUISED_LOOP: f"`{name}` is a Python loop by another name, {no_loops}",
        watcher.WORK: (
            f"Your answer took more than {rules.most_steps:,.0f} steps in these tests, where "
            f"{rules.steps or 0:,} are enough. A step is a turn of a loop, or a call of one of "
            "your functions. The limit was reached on this line."
        ),
    }
    message = messages.get(kind, f"This line uses `{name}`, which this exercise does not allow.")
    return Failure(message, _title(rules), location=place, source_line=line)


def apply_rules(result: ExerciseResult, rules: Rules, breach: Breach) -> bool:
    """Whether that cost anything. An answer that earned nothing is told of its other faults."""
    earned = any(check.passed or check.part for check in result.checks)
    if earned or breach:
        result.checks.append(Check(_title(rules), not breach, 0.0))
    if not (breach and earned):
        return False
    failure = breach_failure(rules, breach)
    lost = "all" if rules.cost == 1 else f"{rules.cost:.0%}"
    result.failure = replace(failure, message=f"{failure.message} That costs {lost} of its points.")
    result.score = round((result.score or 0.0) * (1 - rules.cost), 6)
    result.status, result.broke_rule, result.metrics = "failed", True, []
    return True


def _title(rules: Rules) -> str:
    return f"Rules: {rules}."


def _marks(exercise: Exercise) -> dict[str, dict[str, Any]]:
    items = (test.item for test in exercise.tests)
    return {place_of(i): dict(m.kwargs) for i in items if (m := i.get_closest_marker(RULES_MARK))}


def _neighbours(week: Week, exercise: str) -> tuple[list[str], list[str]]:
    """The stub's other functions, and those that the reference's answer calls.

    Those are judged by their own rules. Any other is a helper, even if it is an exercise too.
    """
    solutions = week.solution.parent
    origins = dict.fromkeys(week.answer_files, week.name) | week.earlier
    stubs = [parse_file(week.assignment.with_name(o) / name) for name, o in origins.items()]
    references = [parse_file(solutions / origin / name) for name, origin in origins.items()]
    owner, _, last = exercise.rpartition(".")
    others = {node.name for stub in stubs for node in functions(stub)} - {last}
    reached: list[ast.AST] = []
    for node in (node for reference in references for node in reference.body):
        if getattr(node, "name", "") == (owner or last):
            members = getattr(node, "body", []) if owner else [node]
            reached += [member for member in members if getattr(member, "name", "") == last]
            if not owner and isinstance(node, ast.ClassDef):  # its methods are the exercise
                others -= {getattr(member, "name", "") for member in node.body}
    everything = [node for reference in references for node in functions(reference)]
    for caller in reached:
        named = {getattr(n, "id", None) or getattr(n, "attr", None) for n in ast.walk(caller)}
        reached += [f for f in everything if f.name in named - {last} and f not in reached]
    return sorted(others), sorted(others & {getattr(node, "name", "") for node in reached})
