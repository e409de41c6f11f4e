"""Classes that all four graders should score alike.

The demo's class will not do. The peers carry an error forward, so a mistake is made here only in
an exercise that the rest of the submission never calls. Nor is there a syntax error or any
clutter, which would cost a whole submission under pytest.
"""

import ast
import random

from autograder.course import Week
from autograder.marking import variants
from autograder.marking.variants import Variant

#: From a student to the text of their file.
Class = dict[str, str]


def make_class(week: Week, size: int, slips: float) -> Class:
    """`slips` is the chance of a mistake, in each exercise where one would stay put."""
    wrong, right = variants.mistakes(week), variants.alternatives(week)
    order = [function.name for function in variants.functions(_module(week, []))]
    named = dict.fromkeys(variant.exercise for variant in (*wrong, *right))
    exercises = sorted(named, key=lambda name: order.index(name.rpartition(".")[2]))
    students = {}
    for number in range(1, size + 1):
        rng = random.Random(number)
        chosen: list[Variant] = []
        for exercise in reversed(exercises):  # so that its callers are settled first
            names = {n.id for n in ast.walk(_module(week, chosen)) if isinstance(n, ast.Name)}
            slipped = exercise not in names and rng.random() < slips
            options = [v for v in (wrong if slipped else right) if v.exercise == exercise]
            if variant := rng.choice(options if slipped else [None, *options]):
                chosen.append(variant)
        students[f"s{number:03}"] = _made_distinct(_module(week, chosen), f"result_{number}")
    return students


def _module(week: Week, chosen: list[Variant]) -> ast.Module:
    return ast.parse(variants.submission(week, chosen))


def _made_distinct(module: ast.Module, name: str) -> str:
    """No two students share even one function, so no grader gains by remembering results."""
    for function in variants.functions(module):
        last = function.body[-1]
        if isinstance(last, ast.Return) and last.value:
            named = f"{name} = {ast.unparse(last.value)}\nreturn {name}"
            function.body[-1:] = ast.parse(named).body
        else:
            function.body += ast.parse(f"{name} = None").body
    return ast.unparse(module) + "\n"
