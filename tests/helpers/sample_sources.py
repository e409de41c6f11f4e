"""A class of ordinary answers to a real week, and disguised copies, for `similar`."""

import ast
import random
import re

from support import REPOSITORY

WEEK = "week04_id3"
STUB = (REPOSITORY / "assignments" / WEEK / "week04.py").read_text(encoding="utf-8")
# Small things that people add of their own accord. `{}` is the function's first argument.
HABITS = (
    "{0} = np.asarray({0})", "{0} = np.array({0}).copy()", "assert {0} is not None",
    "size = len({0})", "print({0})", "print('debug', type({0}), len({0}))", "result = None",
    "if len({0}) == 0:\n    raise ValueError('empty')", "eps = 1e-{1}", "count = np.shape({0})[0]",
    "if {0} is None:\n    return {1}", "seen = set()", "verbose = False", "limit = {1} * 100",
)  # fmt: skip


def unparse(node):
    """The same text on every Python: 3.10 alone puts brackets round `a, b` as a target."""
    text = re.sub(r"\bfor \(([\w, ]+)\) in ", r"for \1 in ", ast.unparse(node))
    return re.sub(r"(?m)^( *)\(([\w, ]+)\) = ", r"\1\2 = ", text)


def _known_answers():
    """Each exercise's reference, alternatives and mistakes, as functions of its name."""
    answers = {}
    for file in ("week04.py", "alternatives.py", "mistakes.py"):
        source = (REPOSITORY / "solutions" / WEEK / file).read_text(encoding="utf-8")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef) and (node.decorator_list or file == "week04.py"):
                if node.decorator_list:
                    node.name = node.decorator_list.pop().args[0].value
                answers.setdefault(node.name, []).append(unparse(node))
    return answers


ANSWERS = _known_answers()


def ordinary(rng):
    """One of the known answers to each exercise, the usual ones most often, with a few habits."""
    functions = []
    for choices in ANSWERS.values():
        popularity = [1 / (rank + 1) for rank in range(len(choices))]
        header, _, body = rng.choices(choices, popularity)[0].partition("\n")
        argument = header.partition("(")[2].replace(":", ",").replace(")", ",").partition(",")[0]
        habits = [
            h.format(argument, rng.randint(6, 12)) for h in rng.sample(HABITS, rng.randint(0, 2))
        ]
        lines = [f"    {line}" for habit in habits for line in habit.split("\n")]
        functions.append("\n".join([header, *lines, body]))
    return "import numpy as np\n\n\n" + "\n\n\n".join(functions) + "\n"


def disguised(source, rng):
    """The same program, with new names, comments and docstrings, and its functions shuffled."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    bound |= {n.name for n in nodes if isinstance(n, ast.FunctionDef)} - set(ANSWERS)
    names = {
        name: f"{rng.choice(('my', 'the', 'tmp'))}_{n}" for n, name in enumerate(sorted(bound))
    }
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg, node.annotation = names[node.arg], None
        elif isinstance(node, ast.FunctionDef):
            node.name, node.returns = names.get(node.name, node.name), None
            node.body.insert(0, ast.Expr(ast.Constant(f"My own work, part {rng.random()}.")))
    functions = tree.body[1:]
    rng.shuffle(functions)
    tree.body[1:] = functions
    lines = unparse(tree).replace("    ", "  ").split("\n")
    return "\n".join(line + rng.choice(("", "", "  # my idea", "\n# step", "\n")) for line in lines)


def class_with_copies(size, seed=0):
    """Sources by student, the pair who copied, and the ring of five."""
    rng = random.Random(seed)
    sources = {f"s{number:04}": ordinary(rng) for number in range(size)}
    guilty = rng.sample(sorted(sources), 7)
    pair, ring = guilty[:2], guilty[2:]
    for author, *copiers in (pair, ring):
        for copier in copiers:
            sources[copier] = disguised(sources[author], rng)
    return sources, sorted(pair), sorted(ring)
