"""A seeded class of invented students, made from a week's mistakes and alternatives."""

import ast
import random
from collections.abc import Iterator

from autograder.course import Week
from autograder.kit.notebook import KitCell, document
from autograder.marking import variants
from autograder.marking.variants import Variant
from autograder.records import Files
from autograder.staff.demo_answers import made_up_answer

_SEED = 0
_WORDS = "answer result value out total found got res final outcome output temp".split()  # noqa: SIM905
_PREFIXES = ("", "", "my_", "the_", "new_", "this_")
_UNWRITTEN = "raise NotImplementedError"
_CLUTTER = """

# Trying it out
import matplotlib.pyplot as plt

print("starting...")
size = int(input("How many points? "))
plt.plot(range(size))
plt.show()
"""
#: Each habit comes round once in this many students, so a small class shows them all.
_HABIT_CYCLE = 12
_NOTEBOOK, _CLUTTERED, _SYNTAX_ERROR, _UNFINISHED, _NESTED = 2, 4, 6, 8, 10


def made_up_class(week: Week, size: int) -> Iterator[tuple[str, Files]]:
    """No two students have the same code, and a larger class starts with the smaller one."""
    wrong, right = variants.mistakes(week), variants.alternatives(week)
    seen: set[int] = set()
    for number in range(1, size + 1):
        rng = random.Random(f"{_SEED} {number}")
        chosen = _choose(rng, wrong, right)
        module = ast.parse(variants.submission(week, chosen))
        if number % _HABIT_CYCLE == _UNFINISHED:
            for function in variants.functions(module)[-rng.randint(1, 2) :]:
                function.body = ast.parse(_UNWRITTEN).body
        _restyle(module, rng)
        if hash(ast.dump(module)) in seen:
            module.body += ast.parse(f"DRAFT = {number}").body
        seen.add(hash(ast.dump(module)))
        for question in week.written:
            answer = made_up_answer(random.Random(f"{number} {question.name}"))
            module.body += ast.parse(f"{question.name} = {answer!r}").body
        yield f"s{number:03}", _handed_in(week, module, number % _HABIT_CYCLE, rng)


def _choose(rng: random.Random, wrong: list[Variant], right: list[Variant]) -> list[Variant]:
    share_wrong = rng.choice(
        (0.0, 0.1, 0.25, 0.25, 0.4, 0.6)
    )  # this student's share of wrong answers
    chosen = []
    for exercise in dict.fromkeys(variant.exercise for variant in (*wrong, *right)):
        mistakes = [variant for variant in wrong if variant.exercise == exercise]
        if mistakes and rng.random() < share_wrong:
            # As in a real class, a few mistakes are common and most are rare.
            chosen += rng.choices(mistakes, [1 / rank for rank in range(1, len(mistakes) + 1)])
        elif other := rng.choice([None, *(v for v in right if v.exercise == exercise)]):
            chosen.append(other)
    return chosen


def _restyle(module: ast.Module, rng: random.Random) -> None:
    """Give some results a name before they are returned, which changes no behaviour."""
    text = ast.unparse(module)
    for function in variants.functions(module):
        last, name = function.body[-1], rng.choice(_PREFIXES) + rng.choice(_WORDS)
        if isinstance(last, ast.Return) and last.value and name not in text and rng.random() < 0.8:
            function.body[-1:] = ast.parse(
                f"{name} = {ast.unparse(last.value)}\nreturn {name}"
            ).body


def _handed_in(week: Week, module: ast.Module, habit: int, rng: random.Random) -> Files:
    blocks = [ast.unparse(node) for node in module.body]
    if habit == _NOTEBOOK:
        cells = [KitCell("code", text) for text in ("%matplotlib inline", *blocks, _CLUTTER)]
        return {f"{week.id} (1).ipynb": document(cells)}
    functions = [index for index, block in enumerate(blocks) if block.startswith("def ")]
    if habit == _SYNTAX_ERROR and functions:
        index = rng.choice(functions)
        blocks[index] = blocks[index].replace(":\n", "\n", 1)
    text = "\n\n\n".join(blocks) + "\n" + (_CLUTTER if habit == _CLUTTERED else "")
    if habit == _NESTED:
        return {f"{week.name}/{week.id}.py": text.encode(), "notes.md": b"To do: the experiment\n"}
    return {f"{week.id}.py": text.encode()}
