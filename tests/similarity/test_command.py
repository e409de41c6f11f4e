import random
import shutil

from sample_sources import WEEK, class_with_copies, disguised
from submissions import grade_class, notebook, script
from support import REPOSITORY, autograder

MARKUP = "</pre><img src=x id=injected>"
QUICK_SUITE = """
import numpy as np
from autograder import exercise

@exercise("entropy", points=1)
def test_two_classes(compare):
    compare(np.array([0, 1]))
"""


def quick_course(root):
    for folder in ("assignments", "solutions", "tests/hidden"):
        (root / folder / WEEK).mkdir(parents=True)
    for folder in ("assignments", "solutions"):
        shutil.copy(REPOSITORY / folder / WEEK / "week04.py", root / folder / WEEK)
    (root / "tests/hidden" / WEEK / "test_week04.py").write_text(QUICK_SUITE)
    (root / "course.yaml").write_text(f"title: ML\nseed: abc\nweeks:\n  - name: {WEEK}\n")
    return root


def test_copies_are_found_in_scripts_notebooks_and_helper_modules(
    tmp_path, tmp_path_factory, visit
):
    course = quick_course(tmp_path_factory.mktemp("course"))
    assert "no gradebook" in autograder("similar", 4, cwd=course, expect=2)
    sources, (author, copier), ring = class_with_copies(24, seed=7)
    files = {f"{student}/week04.py": source for student, source in sources.items()}
    del files[f"{copier}/week04.py"]
    copy = disguised(sources[author], random.Random(0)) + f"\n# {MARKUP}"
    files[f"{copier}/week04.ipynb"] = notebook("%matplotlib inline\n!ls", *copy.split("\n\n\n"))
    files[f"{ring[0]}/mine.py"] = sources[ring[0]]
    files[f"{ring[0]}/week04.py"] = "from mine import *\n"
    files["scanner/week04.pdf"] = "%PDF-1.4"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    autograder("grade", 4, tmp_path, "--unconfined", cwd=course)
    scores = (course / "grades/week04/scores.csv").read_bytes()

    printed = autograder("similar", 4, cwd=course)
    assert f"{author} and {copier}: 100% overlap" in printed
    assert f"Nearly the same: {', '.join(ring[:4])} and {ring[4]}." in printed
    assert "Left out 1" in printed
    assert (course / "grades/week04/scores.csv").read_bytes() == scores

    page = visit(course / "grades/week04/similar.html")
    left, right = (page.locator(".match[open] .listing").nth(n).bounding_box() for n in (0, 1))
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
    assert page.locator(".match[open] mark").count() > 10
    assert MARKUP in page.text_content("main") and page.locator("#injected").count() == 0

    autograder("similar", 4, "--out", tmp_path / "new/again.html", cwd=course)
    first = (course / "grades/week04/similar.html").read_bytes()
    assert (tmp_path / "new/again.html").read_bytes() == first


def test_one_file_graded_unconfined_is_compared_with_the_rest_of_the_class(course, tmp_path):
    grade_class(course, {"ada": script(), "bo": script(after="x = 1")})
    (tmp_path / "cy.py").write_text(script(after="x = 2"))
    autograder("grade", 1, tmp_path / "cy.py", "--unconfined", cwd=course)
    assert autograder("similar", 1, cwd=course).startswith("Compared 3 submissions.")


def test_out_cannot_overwrite_another_kind_of_file(course):
    assert "--out" in autograder("similar", 1, "--out", "course.yaml", cwd=course, expect=2)
    assert (course / "course.yaml").read_text().startswith("title")
