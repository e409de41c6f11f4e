"""A loop is stopped early only if it is certain never to end."""

import pytest
from submissions import grade_class, scores, with_mse

ENDLESS = {
    "bare": "while True: pass",
    "forgets to count": "i = total = 0\nwhile i < len(y_true):\n    total += y_true[i]",
    "goes round": (
        "w, epochs = np.zeros(2), 0\nwhile w.sum() < 9:\n"
        "    for step in (1, 2):\n        w = (w + step) % 5\n    epochs += 1"
    ),
    "in a method": (
        "class A:\n    def go(self):\n        self.on = True\n"
        "        while self.on:\n            self.x = np.sqrt(2)\nA().go()"
    ),
}
#: Each loop looks the same at every turn but for one thing, and ends by that. `N` is its length.
SLOW = {
    "counts": "i = 0\nwhile i < N:\n    i += 1",
    "counts, on one line": "i = 0\nwhile i < N: i += 1",
    "in a global": "global G\nG = 0\nwhile G < N:\n    G += 1",
    "in a helper's global": "while more():\n    pass",
    "in a default": "def f(n=[0]):\n    n[0] += 1\n    return n[0] < N\nwhile f():\n    pass",
    "in a closure": ("n = 0\ndef f():\n    return n < N\nwhile f():\n    n += 1"),
    "in an array": "a = np.zeros(1)\nwhile a[0] < N / 4:\n    a[0] += 1",
    "through an alias": "a = b = np.zeros(1)\nwhile b[0] < N / 9:\n    a += 1",
    "in a class": "class A:\n    n = 0\nwhile A.n < N / 2:\n    A.n += 1",
    "in a library": "np.n = 0\nwhile np.n < N / 2:\n    np.n += 1",
    "in an iterator": "it = iter(range(N, -1, -1))\nwhile next(it):\n    pass",
    "in a loop outside": "for _ in [0] * N:\n    on = True\n    while on:\n        on = False",
    "in an inner loop": "on = True\nwhile on:\n    for _ in [0] * N:\n        pass\n    on = False",
    "in a comprehension": "on = True\nwhile on: on = not [0 for _ in [0] * N]",
    "by chance": "np.random.seed(1)\nwhile np.random.rand() > 3e-6:\n    pass",
    "by a generator": "r = np.random.default_rng(1)\nwhile r.uniform() > 2e-5:\n    pass",
    "by the clock": "end = process_time() + 0.1\nwhile process_time() < end:\n    pass",
}
BEFORE = """
from time import process_time
N, CALLS, SEEN = 600_000, 0, []
def more():
    global CALLS
    CALLS += 1
    return CALLS < N
"""


def once(body):
    lines = "".join(f"\n    {line}" for line in body.split("\n"))
    slow = f"{BEFORE}\ndef slow():{lines}\n"
    return with_mse("if not SEEN:\n    SEEN.append(slow())", before=slow)


@pytest.fixture(scope="module")
def cards(module_course):
    settings = module_course / "course.yaml"
    settings.write_text(settings.read_text().replace("cpu_seconds: 0.5", "cpu_seconds: 5"))
    endless = {name: with_mse(body) for name, body in ENDLESS.items()}
    return grade_class(module_course, endless | {name: once(body) for name, body in SLOW.items()})


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_loop_is_not_waited_for(cards, name):
    assert scores(cards[name]) == [0, 3, 4] and cards[name]["mse"]["status"] == "timeout"
    assert "This loop never ends" in cards[name]["mse"]["feedback"]
    assert cards[name]["mse"]["failure"]["location"].startswith("week01.py, line")


@pytest.mark.parametrize("name", SLOW)
def test_a_slow_loop_is_left_to_finish(cards, name):
    assert scores(cards[name]) == [3, 3, 4]
