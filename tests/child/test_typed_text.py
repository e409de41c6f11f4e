"""A written answer reaches its marker as it was typed."""

import pytest
from classroom import rows
from hypothesis import given
from hypothesis import strategies as st
from submissions import notebook

from autograder.child.loader.typed_text import as_typed

AFTER = '\n\ndef later():\n    """Its docstring."""\n    return "\\t"\n'
LATEX = r'"Risk" is $\frac{1}{n} \underbrace{\sum \theta}_{\nabla} \\ \xi \N$, or' + '\n% "loss"'


def read(source):
    text, scope = as_typed(source + AFTER, ["why"]), {}
    exec(text, scope)
    assert text.count("\n") == (source + AFTER).count("\n") and scope["later"]() == "\t"
    return scope["why"]


@given(st.lists(st.sampled_from([*"\\'\n #%{}é)", 'a"', "\\u", "\\N", "\\x", "\\t", "!ls"])))
def test_whatever_stands_between_triple_quotes_is_kept(parts):
    text = "A" + "".join(parts)
    assert read(f'why = """{text}"""') == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (f'why = """{LATEX}"""', LATEX),
        (f"why: str = r'''{LATEX}'''  # done", LATEX),
        ('why = """\\\n\\beta\n""".strip()', "\\beta"),
        ('why = """"""', ""),
        ('why = """{} \\times""".format(2)', "2 \\times"),
        ('why = """a""" + """b"""', "ab"),
        ('why = """a \\""" b"""', 'a """ b'),
        ('why = f"""{1 + 1}"""', "2"),
        (r'why = "It is \frac{1}{2}, a "half""', r'It is \frac{1}{2}, a "half"'),
        ('why = (\n  "One \\"\\beta\\".\\nnext "\n  "\\nabla"\n)', 'One "\\beta".\nnext \\nabla'),
        ('why = "a" + "b"', "ab"),
        ('why = " ".join(["a", "b"])', "a b"),
        ('why = "a" "b"', "ab"),
        ('why = "a" if 0 else "b"', "b"),
        ('why = "%s" % "b"', "b"),
    ],
)
def test_the_ways_that_people_write_one(source, text):
    assert read(source) == text


def test_an_answer_that_is_never_closed_takes_no_code_with_it():
    source = 'why = """It is\n\ndef later():\n    """\n    Its docstring.\n    """\n'
    assert as_typed(source, ["why"]) == source


def test_the_marker_gets_it_from_a_script_and_from_a_notebook(ta):
    source = f'why = """{LATEX}"""\n'
    folder = ta.folder("in", 2, ada=source)
    (folder / "bo.ipynb").write_text(notebook(source.replace("Risk", "Cost")))
    ta("grade", 2, folder, "--jobs", 1)
    ta.book("sheets", 2, "Kit", "--csv")
    answers = {row["answer"] for row in rows(ta.out(2) / "marking" / "week02-Kit.csv")}
    assert answers == {LATEX, LATEX.replace("Risk", "Cost")}
