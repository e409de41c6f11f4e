"""Properties of the loader, on generated files."""

import argparse
import dis
import inspect

import pytest
from hypothesis import given
from hypothesis import strategies as st
from submissions import notebook

from autograder.child.bytecode import name_operations
from autograder.child.clock import Clock
from autograder.child.loader.plan import Plan
from autograder.child.loader.prepare import prepare
from autograder.child.loader.program import Program
from autograder.child.loader.whole import WholeProgram

WORK = (
    "import math",
    "BASE = math.floor(2.5)",
    "TABLE = {}",
    "for i in range(3):\n    TABLE[i] = BASE * i",
    'def helper(n):\n    """Text\nat the margin\n"""\n    return TABLE[n]',
    "def answer():\n    return helper(2) + 1",
)
CLUTTER = (
    "print(answer(), 1 / 0)",
    "name = input()",
    "import not_installed",
    "%matplotlib inline",
    "!pip install nothing",
    "x = (",
    "def broken(:\n    pass",
    "print 'old'",
    "raise SystemExit",
    "answer = answer()",
    "def answer():\n    raise NotImplementedError",
    "class Half:\n    def method(self)\n        pass",
    "for i in range(5):\n    print(i / 0)",
    "return 3",
    "helper = 5",
    "await something",
    "'''a lone string'''",
)
PIECES = [
    "def answer",
    "class A",
    "(",
    ")",
    ":",
    "\n",
    "    ",
    "\t",
    '"""',
    "'",
    "%",
    "!",
    "@",
    "\\",
    "#",
]
PIECES += [
    "x",
    " = ",
    ".",
    "if ",
    "else",
    "import ",
    "from ",
    "*",
    "global ",
    "lambda",
    "\f",
    "\0",
    "def m",
]


def load(name, text):
    plan = prepare({name: text.encode()}, "week01", ["answer"]).plan
    program = Program(Plan.from_bytes(plan), [], {}, Clock(own_process=False), {})
    try:
        return program.get("answer")
    finally:
        program.close()


@given(st.lists(st.tuples(st.integers(0, len(WORK)), st.sampled_from(CLUTTER)), max_size=6))
def test_clutter_anywhere_in_a_script_changes_nothing(insertions):
    parts = list(WORK)
    for position, clutter in insertions:
        parts.insert(position, clutter)
    assert load("week01.py", "\n".join(parts))() == 5


@given(
    st.lists(st.sampled_from(CLUTTER), max_size=3).flatmap(lambda c: st.permutations([*WORK, *c]))
)
def test_cells_in_any_order_change_nothing(cells):
    assert load("week01.ipynb", notebook(*cells))() == 5


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text())
def test_any_text_can_be_prepared(text):
    for name, content in (("week01.py", text), ("week01.ipynb", notebook(text, text))):
        prepared = prepare({name: content.encode(errors="replace")}, "week01", ["answer", "A.m"])
        assert Plan.from_bytes(prepared.plan).main == "week01"
        assert prepared.file or prepared.attention


EXTREMES = {
    "long sum": "def answer():\n    return 5" + " + 0" * 400,
    "long test": "def answer():\n    return 5\nif 0" + " + 0" * 400 + " == 1:\n    pass",
    "huge number": "def answer():\n    return 5\nN = 0x" + "f" * 5000,
    "long chain of calls": "".join(f"def f{i}():\n    return f{i + 1}()\n" for i in range(600))
    + "def answer():\n    return 5\nf0()",
}


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_code_is_prepared_beside_a_copy(name):
    files = dict.fromkeys(("week01.py", "copy.py"), EXTREMES[name].encode())
    assert prepare(files, "week01", ["answer"]).file == "week01.py"
    assert load("week01.py", EXTREMES[name])() == 5


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("week01.py", "# coding: latin-1\ndef answer(é=5): return é".encode("latin-1")),
        ("week01.py", "# coding=gbk\ndef answer(): return len({'一', '二'}) + 3".encode("gbk")),
        ("week01.py", "# coding: latin-1\ndef answer(): return len('é') + 4".encode()),
        ("week01.py", b"# coding: nonsense \n# \xe9\ndef answer(): return 5"),
        ("week01.py", b"'Hello'\ndef answer(): return len(__doc__)"),
        ("week01.py", b"def answer(): return __import__('math', globals={}).floor(5)"),
        ("week01.ipynb.py", b"def answer(): return 5"),
        ("week01.py", b'def answer(): return len("""\n%env A=1\n""") - 5'),
        ("work.py", b"answer: object = lambda: 5"),
        ("week01.ipynb", notebook(" K = 5\ndef answer():\n    return K").encode()),
    ],
)
def test_files_as_they_are_saved(name, data):
    plan = Plan.from_bytes(prepare({name: data}, "week01", ["answer"]).plan)
    program = WholeProgram(plan, [], {}, Clock(own_process=False), {})
    try:
        assert program.get("answer")() == 5
    finally:
        program.close()


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        (
            "K = 4\nclass Leaf: pass\ndef first(): return Leaf()\n"
            "def second(leaf): return isinstance(leaf, Leaf) + K",
            "first",
            "second",
        ),
        ("K = 5\ndef b(_, k=K): return k\nJ = K\nK = 9\ndef a(): return J + K", "a", "b"),
        ("K = 5\nJ = K\nK = 9\ndef a(): return K\ndef b(_): return J", "a", "b"),
    ],
    ids=["keeps its classes", "default", "constant"],
)
def test_a_name_that_a_test_asks_for_later(text, first, second):
    plan = Plan.from_bytes(prepare({"week01.py": text.encode()}, "week01", [first]).plan)
    program = Program(plan, [], {}, Clock(own_process=False), {})
    made = program.get(first)()
    assert program.get(second)(made) == 5
    program.close()


@pytest.mark.parametrize(
    "imports", ["from pack import *", "try:\n    from pack import b, a\nexcept ImportError: pass"]
)
def test_the_weeks_file_may_only_gather_answers_from_others(imports):
    files = {
        "week01.py": imports,
        "pack/__init__.py": "from .one import a\nfrom .two import *\nfrom week01 import *",
        "pack/one.py": "def a(): return 1",
        "pack/two.py": "def b(): return 2",
    }
    files = {name: text.encode() for name, text in files.items()}
    assert prepare(files, "week01", ["a", "b"]).file == "week01.py"


def test_names_are_read_from_bytecode_as_dis_reads_them():
    many = "".join(f"import m{n}; v{n} = w{n}\n" for n in range(300))
    source = f"{inspect.getsource(argparse)}{many}def f(): return {', '.join(many.split()[4::5])}"
    pending = [compile(source, "", "exec")]
    roles = {"LOAD": "read", "STORE": "bind", "IMPORT": "import"}
    for code in pending:
        pending += filter(inspect.iscode, code.co_consts)
        named = (i for i in dis.get_instructions(code) if i.opname.endswith(("_NAME", "_GLOBAL")))
        wanted = [(roles[i.opname.partition("_")[0]], i.argval) for i in named]
        assert list(name_operations(code)) == wanted
