"""Slips that are found by reading a function, and right code that only looks like them."""

import ast
import re
from pathlib import Path

import pytest

from autograder.child.reading import slips_of
from autograder.child.reading.syntax import FunctionTree

HELPER = "def move(w, rate):\n    return w * rate\n"
#: The body of `f(xs, rng)`, and words of its slip. A `;` starts a line, and a `>` indents it.
SLIPS = {
    "return rng.random()": "never uses `xs`",
    "xs = [1];return rng.choice(xs)": "You replace `xs`",
    "return np.random.choice(xs), rng": "does not draw from `rng`",
    "rng.permutation(xs);return xs": "which you do not keep",
    "move(xs, rng);return xs": "which you do not keep",
    "w, rate = xs, rng;return move(rate, w)": "Check the order",
    "return xs ^ 2, rng": "not a power",
    "return xs == np.nan, rng": "Nothing equals nan",
    "return ValueError(xs, rng)": "has to be raised",
    "return [[0] * xs] * rng": "one and the same list",
    "w = np.zeros(2);for x in xs:;>w -= x;>best = w;return best, rng": "makes no copy",
    "mean = xs.mean();return xs, rng": "You work out `mean`",
    "for x in xs:;>return x, rng": "in its first round",
    "t = 0;for x in xs:;>t = x * rng;return t": "overwrites `t`",
    "for x in xs:;>t = 0;>t += x;return t, rng": "`t` starts afresh",
    "best = 9;for x in xs:;>if x < best:;>>at = x;return at, rng": "`best`, which never changes",
    "for i in range(rng):;>print(xs[i - 1])": "-1 wraps round",
    "return {x: lambda: x for x in xs}, rng": "looks up `x` when it is called",
    "t = 0;for row in xs:;>for x in row:;>>t += x;>rng.append(t)": "Should it start afresh?",
    "low = 999;for x in xs:;>if x < low:;>>low = x;return low, rng": "starts at 999",
    "return xs / (rng + 1e-9)": "The small constant",
    "return round(xs, 4), rng": "Do not round",
}
RIGHT = [
    "rng.shuffle(xs);return xs",
    "for x in xs:;>if x < 0:;>>continue;>return x, rng",
    "at = 0;for x in xs:;>if x > rng:;>>at = x;return at",
    "for i in range(rng):;>if i:;>>print(xs[i - 1])",
    "return [max(row, key=lambda x: x * row[0]) for row in xs], rng",
    "w = np.zeros(2);for x in xs:;>w = w - x;>best = w;return best, rng",
    "for row in xs:;>t = 0;>t += row;>if t:;>>break;return t, rng",
    "return np.random.default_rng(rng.integers(9)).choice(xs)",
]


def slips(source, name=None):
    functions = {n.name: n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef)}
    trees = (
        FunctionTree(n, list(ast.walk(n)), functions, n.name == name) for n in functions.values()
    )
    return [slip for tree in trees for slip in slips_of(tree)]


def slips_in_body(body):
    text = re.sub(r";(>*)", lambda found: "\n " + " " * len(found[1]), f";{body}")
    return slips(f"{HELPER}def f(xs, rng):{text}", "f")


@pytest.mark.parametrize(("body", "words"), SLIPS.items())
def test_a_slip_is_found(body, words):
    [slip] = slips_in_body(body)
    assert words in slip.words


@pytest.mark.parametrize("body", RIGHT)
def test_right_code_has_none(body):
    assert slips_in_body(body) == []


def test_no_right_answer_of_the_course_has_a_slip_that_needs_no_evidence():
    solutions = Path(__file__).parents[2] / "solutions"
    files = [*solutions.glob("*/week*.py"), *solutions.glob("*/alternatives.py")]
    found = [(file.parent.name, slip) for file in files for slip in slips(file.read_text())]
    assert files
    assert [(week, slip.words) for week, slip in found if slip.needs == "nothing"] == []
