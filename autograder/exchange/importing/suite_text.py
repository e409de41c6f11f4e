"""Write imported tests out as an ordinary pytest file."""

import ast
import json
import re
import textwrap

from autograder.child.notebook import names
from autograder.exchange.importing.incoming import Book, IncomingQuestion, IncomingTest
from autograder.exchange.importing.test_names import Names, statements_of

_HEADING = '''"""{what} of {title}. Each one's code is as its author wrote it.

That code runs in the grader's process, where a name that it does not define is the notebook's.
A test with `inside` runs in the notebook's own process, for the reason that it gives.
"""

from autograder import Notebook, exercise
'''


def suite_text(title: str, books: list[Book], public: bool) -> str:
    """Empty if there are no such tests."""
    parts: list[str] = []
    taken: set[str] = set()
    for book in books:
        chosen = [(q, [c for c in q.cases if not public or _is_public(c)]) for q in book.questions]
        if cases := [case for _, some in chosen for case in some]:
            constant = _unique(book.name.removesuffix(".ipynb"), taken).upper()
            constant = constant if constant[0].isalpha() else f"BOOK_{constant}"
            parts.append(_declaration(constant, book, cases, public))
            for question, some in chosen:
                together = question.all_or_nothing and some
                for group in [some] if together else [[case] for case in some]:
                    parts.append(_test(constant, question, group, public, taken))
    what = "The public tests" if public else "The tests"
    heading = _HEADING.format(what=what, title=re.sub(r"[^\w .-]", "_", title))
    return "\n".join([heading, "\n\n".join(parts)]) if parts else ""


def _is_public(case: IncomingTest) -> bool:
    statements = statements_of(case.kind, case.visible)
    prose = (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant) for s in statements)
    return case.offered and not all(prose)


def _declaration(constant: str, book: Book, cases: list[IncomingTest], public: bool) -> str:
    known = Names(book)
    found = known.ownership(cases, public)
    given = sorted(found.given.values(), key=lambda node: not isinstance(node, names.IMPORTS))
    lines = [*dict.fromkeys(map(ast.unparse, given))]
    if "pandas" in names.imported_packages(known.statements) - names.imported_packages(given):
        lines.insert(0, "import pandas  # for the frames that cross")
    arguments = [_literal(book.name)]
    if lines:
        code = "\n".join(lines)
        arguments.append(f"given={_block(code, 4)}")
    for key, listed in (
        ("theirs", found.theirs),
        ("live", found.live),
        ("published", found.published),
    ):
        if text := "\n".join(textwrap.wrap(" ".join(sorted(listed)), 80, break_long_words=False)):
            arguments.append(f"{key}={_block(text, 4) if chr(10) in text else _literal(text)}")
    if book.seed is not None and not public:
        arguments.append(f"seed={book.seed}")
        if book.seed_variable:
            arguments.append(f"seed_variable={_literal(book.seed_variable)}")
    if failed := [question.name for question in book.questions if question.solution_fails]:
        arguments.append(f"solution_fails=[{', '.join(map(_literal, failed))}]")
    arguments.append("version=2")
    return f"{constant} = Notebook(\n" + "".join(f"    {one},\n" for one in arguments) + ")\n"


def _test(
    constant: str,
    question: IncomingQuestion,
    cases: list[IncomingTest],
    public: bool,
    taken: set[str],
) -> str:
    points = repr(float(sum(case.points for case in cases))).removesuffix(".0")
    title = cases[0].title if len(cases) == 1 else "Every test of this question, all or nothing"
    number = f"_{question.cases.index(cases[0]) + 1}" * (len(cases) < len(question.cases))
    lines = [
        f"@exercise({_literal(question.name)}, points={points})",
        f"def {_unique(f'test_{question.name}{number}', taken)}(student):",
        f'    ""{_literal(title.replace(chr(34), chr(39)))}""',
    ]
    for case in cases:
        arguments = ["student", _block(case.visible if public else case.code, 8)]
        if case.kind != "cell" and not case.visible:
            arguments.append("hidden=True")
        if case.hint:
            arguments.append(f"hint={_literal(case.hint)}")
        if case.inside:
            arguments.append(f"inside={_literal(case.inside)}")
        lines += [f"    {constant}.{case.kind}(", *(f"        {a}," for a in arguments), "    )"]
    return "\n".join(lines) + "\n"


def _block(code: str, indent: int) -> str:
    margin = " " * indent
    lines = [margin + line if line.strip() else "" for line in code.strip("\n").split("\n")]
    body = "\n" + "\n".join(lines) + f"\n{margin}"
    for quotes in ('"""', "'''"):
        if quotes not in body:
            return f"{'r' * (chr(92) in body)}{quotes}{body}{quotes}"
    return '"""' + body.replace("\\", "\\\\").replace('"', '\\"') + '"""'


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _unique(wanted: str, taken: set[str]) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", wanted.lower()).strip("_") or "notebook"
    while name in taken:
        name += "_"
    taken.add(name)
    return name
