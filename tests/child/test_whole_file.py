"""A failed exercise also runs on the whole file: when, at what cost, and what is then said."""

import pytest
from desk import with_mse as right_but_for_mse
from submissions import ENTROPY, GAIN, MSE, grade_class, notebook, scores, script, with_mse
from support import SAMPLE_COURSE, run_pytest

from autograder.child.clock import Clock
from autograder.child.loader.plan import Plan
from autograder.child.loader.prepare import prepare
from autograder.child.loader.program import Program
from autograder.course import load_course
from autograder.kit.notebook import notebook as kit_notebook

#: Only the whole file makes K 1.
HIDDEN = "globals()['K'] = 1"
SCALED = MSE.replace("** 2)", "** 2) * K")
SLOW = "for i in range(10**9):\n    pass"
ALIASES = "from typing import Callable\nPair = tuple[int, np.ndarray]\nFit = Callable[[Pair], int]"
NATS = ENTROPY.replace("log2", "log")
CLASS = {
    "after trouble": script(
        mse=SCALED,
        after=f"open('absent.csv')\ninput()\nimport time\ntime.sleep(20)\n{SLOW}\n{HIDDEN}",
    ),
    "after a wrong helper": script(
        entropy=NATS,
        gain=GAIN.replace("return ", "return K * "),
        after=f"for i in range(10**6):\n    entropy(np.arange(3))\n{HIDDEN}",
    ),
    "too slow to set up": script(
        mse=SCALED, after="globals()['K'] = 2\nglobals()['K'] = max(1 for _ in range(10**9))"
    ),
    "new built-in": script(mse=SCALED, before="import builtins\nbuiltins.K = 1"),
    "patched built-in": with_mse(
        "out = io.StringIO()\n"
        "with mock.patch('builtins.input', return_value='2'), redirect_stdout(out):\n"
        "    print(input())\n"
        "return np.mean((y_true - y_pred) ** int(out.getvalue().strip('!\\n')))",
        before="import builtins, functools, io\nfrom contextlib import redirect_stdout\n"
        "from unittest import mock\nbuiltins.print = functools.partial(print, end='!')",
    ),
    "recorded warning": with_mse(
        "with warnings.catch_warnings(record=True) as seen:\n    np.log(0)\nassert seen",
        before="import warnings",
    ),
    "key like a file": script(
        mse=SCALED, after="globals()['K'] = {'Table.csv': 1}['table'.title() + '.csv']"
    ),
    "new file like a given one": script(
        mse=SCALED, after="np.savetxt('Table.csv', [1])\nglobals()['K'] = np.loadtxt('Table.csv')"
    ),
    "wrong both ways": script(mse=SCALED.replace("* K", "* K + 1"), after=HIDDEN),
    "fatal experiment": with_mse("if len(y_true) > 1: return -1", after="import os\nos._exit(0)"),
    "refused experiment": script(
        mse=SCALED.replace("* K", "* K + 1"), after=f"import os\nos.system('true')\n{HIDDEN}"
    ),
    "refused setting up": script(
        mse=SCALED, before="np.savetxt('table.csv', [1])\nK = float(open('table.csv').read())"
    ),
    "large array": with_mse("np.save('cache.npy', np.zeros(1_100_000))"),
    "large text": with_mse("open('log.txt', 'w').write('x' * 9_000_000)"),
    "late constant": script(mse=SCALED, before="K = 1", after="K = 0.1"),
    "late entry": script(mse=SCALED.replace("K", "T[0]"), before="T = [1]", after="T[0] = 2"),
    "late, and harmless": script(mse=SCALED, before="K = 0", after="K = 1"),
    "late, and never run": script(mse=SCALED, before="K = 2", after="if 0: K = 3\nK = 2"),
    "library in use": with_mse("r2(y_true, y_pred)", before="from sklearn.metrics import r2"),
    "library as a decorator": script(before="import numba", mse="@numba.njit(cache=True)" + MSE),
    "library in a try": with_mse(
        "sklearn.fit()", before="try:\n    import sklearn\nexcept ImportError:\n    pass"
    ),
    "library's constant": with_mse("y_true * scipy.pi", before="import scipy"),
    "pylab and wrong": {"week01.ipynb": notebook("%pylab inline", with_mse("return -1"))},
    "drawn and wrong": {
        "week01.ipynb": notebook(
            "import matplotlib.pyplot as plt", with_mse("plt.plot(y_true)\nreturn -1")
        )
    },
}
#: Right on Windows, in Colab or in Python 3.12, none of which is here to confirm it.
ELSEWHERE = {
    "letter case": with_mse("np.loadtxt('./Table.CSV', delimiter=',')"),
    "drive letter": with_mse(r"open(r'C:\Users\me\ml\table.csv')"),
    "backslash": {
        "week01.py": with_mse(r"open('Data\k.txt'), open(f'{os.getcwd()}\\data\k.txt')")
        + "import os",
        "data/k.txt": "1",
    },
    "google drive": {
        "week01.ipynb": notebook(with_mse("open('/content/drive/MyDrive/table.csv')"))
    },
    "a title above writefile": {
        "week01.ipynb": notebook(
            "#@title Helpers\n%%writefile tools.py\nK = 1",
            script(mse=SCALED, before="from tools import K"),
        )
    },
    "formatting that colab took for a magic": "# Commented out IPython magic to ensure Python "
    + "compatibility.\n"
    + script(mse=MSE.replace("    return", "    print('%d'\n#         % (1,))\n    return")),
    "quotes in an f-string": with_mse(
        r"""
        row = {"a": "x", "": 2.5}
        assert f"{row["a"]} {{'{row[""]:.{2}f}\t" f'{'-' * 2}' == "x {'2.50\t--"  # f"{"
        assert f"{'\n'.join(row)}" + rf"\{row["a"]}" == "a\n\\x"
        """
    ),
}


@pytest.fixture(scope="module")
def cards(module_course):
    return grade_class(module_course, CLASS | ELSEWHERE)


@pytest.mark.parametrize("name", ELSEWHERE)
def test_what_is_right_on_the_students_computer_is_right_here(cards, name):
    assert scores(cards[name]) == [3, 3, 4], cards[name]["mse"]["feedback"]


def test_an_experiment_that_fails_or_hangs_does_not_stop_the_rest(cards):
    assert scores(cards["after trouble"]) == [3, 3, 4]
    assert cards["after trouble"]["notes"] == []
    assert "It took too long" in " ".join(cards["too slow to set up"]["notes"])


@pytest.mark.parametrize("name", ["new built-in", "patched built-in"])
def test_changes_to_the_builtins_module_take_effect(cards, name):
    assert scores(cards[name]) == [3, 3, 4]


@pytest.mark.parametrize("name", ["key like a file", "new file like a given one"])
def test_a_text_that_only_looks_like_a_given_files_name_is_also_tried_as_typed(cards, name):
    assert scores(cards[name]) == [3, 3, 4], cards[name]["mse"]["feedback"]


def test_a_warning_can_be_recorded(cards):
    assert scores(cards["recorded warning"]) == [3, 3, 4]


def test_one_mistake_still_costs_once(cards):
    assert scores(cards["after a wrong helper"]) == [3, 0, 4]


@pytest.mark.parametrize(
    "name", ["wrong both ways", "refused experiment", "drawn and wrong", "pylab and wrong"]
)
def test_a_wrong_answer_is_shown_its_own_mistake(cards, name):
    assert scores(cards[name]) == [0, 3, 4]
    assert cards[name]["mse"]["status"] == "failed"
    assert "does not let" not in cards[name]["mse"]["feedback"]


def test_a_refusal_that_may_have_cost_points_is_named(cards):
    assert "change the week's own table.csv" in " ".join(cards["refused setting up"]["notes"])
    for name in ("large array", "large text"):
        assert "write a file of more than 8 MB" in cards[name]["mse"]["feedback"]


def test_the_second_run_can_only_help(cards):
    assert scores(cards["fatal experiment"]) == [1, 3, 4]


def test_a_later_line_is_named_if_it_changed_a_failed_answer(cards):
    [note] = cards["late constant"]["notes"]
    assert note == "week01.py, line 17 changes K after mse is defined, and mse uses it: K = 0.1"
    assert cards["late entry"]["notes"][0].endswith("T[0] = 2")
    assert cards["late, and harmless"]["notes"] == cards["late, and never run"]["notes"] == []


@pytest.mark.parametrize("name", [name for name in CLASS if name.startswith("library")])
def test_a_refused_library_is_named_where_it_is_used(cards, name):
    assert scores(cards[name]) == [0, 3, 4]
    library = next(word for word in ("sklearn", "numba", "scipy") if word in CLASS[name])
    assert f"{library} is not among your files, nor a library" in cards[name]["mse"]["feedback"]


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (script(), False),
        (script(before="import os, pandas as pd\nK = 2 * 3\nprint('start')"), False),
        (script(after="if __name__ == '__main__':\n    print(mse(1, 2))"), False),
        (kit_notebook(load_course(SAMPLE_COURSE).week("1")).decode(), False),
        (script(before="from numpy.typing import NDArray\ndef f():\n    'Not entropy.'"), False),
        (script(before=f"{ALIASES}\nclass Net:\n    'Not entropy.'"), False),
        (script(before=f"{ALIASES}\nPair = make()\nK = Pair['new']"), True),
        (script(after="mse(1, 2)"), True),
        (notebook(script(), "if __name__ == '__main__':\n    np = 1"), True),
    ],
    ids=[
        "clean",
        "names alone",
        "script's main",
        "kit",
        "docstring",
        "aliases",
        "no alias",
        "call",
        "notebook's main",
    ],
)
def test_it_runs_again_only_if_that_could_matter(text, left_out):
    plan = Plan.from_bytes(prepare({"week01.txt": text.encode()}, "week01", ["mse"]).plan)
    program = Program(plan, ["numpy"], {}, Clock(own_process=False), {})
    assert program.load("mse", 10).left_out == left_out
    program.close()


def test_check_keeps_the_first_result_if_the_whole_file_ends_it(desk):
    output = desk.check(right_but_for_mse("return 17.5") + "import os\nos._exit(3)")
    assert "17.5" in output
    assert "exit code" not in output
    assert "try your whole file too" in run_pytest(desk.week)
