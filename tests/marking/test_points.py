"""Part credit, a contest, data handed in, a bonus, variables, a figure and a student's own data."""

import base64
import csv
import io
import shutil
import zipfile

import numpy as np
import pytest
from desk import StudentFolder
from own_weeks import code, edit, write_course
from submissions import grade_class, notebook
from support import autograder

from autograder import as_choice, as_choices
from autograder.marking.credit import Credit
from autograder.marking.tasks import practice_seed

LABELS = {100 + n: n % 2 for n in range(40)}
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
GIVEN = """
import numpy as np

STUDENT_ID = ""

def my_data(student_id):
    return np.random.RandomState(list(student_id.encode())).normal(size=20)
"""
WRITTEN = """
def top_two(values):
    return sorted(values)[::-1][:2]

kernel = "b"
my_mean = my_data(STUDENT_ID).mean()

def halve(x):
    return x / 2

why = "It flattens."
"""


def table(labels, wrong=()):
    return "id,label\n" + "".join(f"{k},{abs(v - (k in wrong))}\n" for k, v in labels.items())


def saved(save, *arrays, **named):
    save(buffer := io.BytesIO(), *arrays, **named)
    return buffer.getvalue()


def answer(student, *changes):
    text = code(GIVEN).replace('ID = ""', f'ID = "{student}"') + code(WRITTEN)
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


WEIGHTS = saved(np.savez, w=np.array([2.0, -1.0]))
WEEK = """
- name: week01
  hand_in: [predictions.csv, weights.npz]
  bonus: [halve]
  written: [{name: why, points: 1, figure: curve.png}]
"""
FILES = {
    "week01 given/week01.py": GIVEN
    + """
def top_two(values):
    raise NotImplementedError

kernel = None
my_mean = None

def halve(x):
    raise NotImplementedError

why = ""
""",
    "week01 given/sample_predictions.csv": table(dict.fromkeys(LABELS, 0)),
    "week01 given/test_public.py": """
        from pathlib import Path
        from autograder import as_choice, exercise

        @exercise("kernel")
        def test_form(student):
            as_choice(student.kernel, "abc")

        @exercise("halve")
        def test_halve(compare):
            compare(3)

        @exercise("predictions")
        def test_rows(handed_in):
            sample = Path(__file__).with_name("sample_predictions.csv")
            handed_in.predictions("predictions.csv", sample)
    """,
    "week01 solved/week01.py": answer("example"),
    "week01 solved/predictions.csv": table(LABELS),
    "week01 solved/weights.npz": WEIGHTS,
    "week01 solved/mistakes.py": """
        from autograder import mistake

        @mistake("kernel", "A line cannot separate rings.")
        def linear():
            return "a"
    """,
    "week01 hidden/labels.csv": table(LABELS),
    "week01 hidden/test_week01.py": """
        from pathlib import Path
        import numpy as np
        from autograder import as_array, as_choice, as_list, exercise, expect

        @exercise("top_two", points=2)
        def test_top_two(student, credit):
            found = as_list(student.top_two([3, 9, 5]), 2)
            assert set(found) == {9, 5}, "Those are not the two largest."
            credit(1 if found == [9, 5] else 0.25, "Put the largest first.")

        @exercise("kernel")
        def test_kernel(student):
            assert as_choice(student.kernel, "abc") == "b", "Think of the shape of the classes."

        @exercise("my_mean", points=2)
        def test_own(student, reference, student_id):
            expect(student.my_mean, reference.my_data(student_id).mean())

        @exercise("halve", points=3)
        def test_halve(compare):
            compare(5)

        @exercise("predictions", points=4)
        def test_accuracy(handed_in, credit):
            labels = Path(__file__).with_name("labels.csv")
            true, predicted = handed_in.predictions("predictions.csv", labels)
            credit.metric("accuracy", np.mean(true == predicted), zero=0.7, full=1)

        @exercise("weights", points=2)
        def test_error(handed_in, credit):
            w = as_array(handed_in.arrays("weights.npz")["w"], (2,))
            credit.metric("error", np.abs(w - [2, -1]).sum(), zero=1.1, full=0.1)
    """,
}
PUBLIC, FINAL = (Credit(f"{seed} week01").rows(40) + 100 for seed in (practice_seed("a"), "a"))


def whole(student, *changes, **others):
    data = {"predictions.csv": table(LABELS), "weights.npz": WEIGHTS, "curve.png": PNG}
    files = data | {name.replace("_", "."): content for name, content in others.items()}
    return {"week01.py": answer(student, *changes)} | {k: v for k, v in files.items() if v}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("points") / "course", WEEK, FILES)


@pytest.fixture(scope="module")
def cards(course):
    shown = {"data": {"image/png": base64.b64encode(PNG).decode()}}
    plot = {"cell_type": "code", "source": 'plt.savefig("curve.png")', "outputs": [shown]}
    submissions = {
        "ann": whole("Ann", '"b"', '"(B)"'),
        "bob": whole(
            "bob",
            *("[::-1][:2]", "[-2:]", '"b"', '"a"', "return x / 2", "raise NotImplementedError"),
            predictions_csv=table(LABELS, wrong=[*PUBLIC, *FINAL[:7]]),
            weights_npz=saved(np.savez, w=[2.0, -0.4]),
            curve_png=b"<svg onload=alert(1)>",
        ),
        "copier": whole("ann"),
        "forger": whole(
            "forger",
            *("my_data(STUDENT_ID)", 'my_data("ann")', '"b"', '["a", "b", "c"]'),
            predictions_csv=table({100: 0}),
            weights_npz=saved(np.savez, w=np.array([{"a": 1}], dtype=object)),
        ),
        "nan": whole("nan", '"b"', "None", weights_npz=saved(np.savez, w=[np.nan, 1])),
        "only_data": {"out/Predictions (1).CSV": table(LABELS)},
        "colab": {"week01.ipynb": notebook(answer("colab"), plot)},
    }
    return grade_class(course, submissions, "--jobs", 1)


def test_a_bonus_is_on_top_of_the_maximum(cards):
    assert (cards["ann"]["score"], cards["ann"]["max_score"]) == (14, 12)
    assert cards["ann"]["halve"]["bonus"]


def test_part_of_the_points(cards):
    bob = cards["bob"]
    assert (bob["top_two"]["score"], bob["top_two"]["status"]) == (0.5, "failed")
    assert "Put the largest first." in bob["top_two"]["feedback"]
    assert bob["weights"]["score"] == pytest.approx(1)
    assert bob["predictions"]["metrics"][0]["value"] == 21 / 28  # no public row counts
    assert bob["predictions"]["score"] == pytest.approx(4 * 0.05 / 0.3)


def test_practice_and_the_grade_share_no_row():
    assert sorted([*PUBLIC, *FINAL]) == list(LABELS)


def test_metrics_reach_the_table_and_the_ranking(course, cards):
    out = course.parent / "out"
    rows = {row["student"]: row for row in csv.DictReader((out / "scores.csv").open())}
    assert [rows[name]["accuracy"] for name in ("ann", "bob", "forger")] == ["1.0", "0.75", ""]
    ranking = (out / "report.html").read_text().partition("Lower is better")[2]
    assert (
        ranking.index(">ann<") < ranking.index('<td class="left">3</td>') < ranking.index(">bob<")
    )


def test_variables(cards):
    assert cards["bob"]["kernel"]["hint"] == "A line cannot separate rings."
    assert cards["nan"]["kernel"]["status"] == "not_implemented"


def test_forgeries_earn_nothing(cards):
    forger = cards["forger"]
    assert [forger[name]["score"] for name in ("kernel", "my_mean", "predictions")] == [0, 0, 0]
    assert "lacks 39 of the 40 rows" in forger["predictions"]["feedback"]
    assert "does not hold plain arrays" in forger["weights"]["feedback"]
    assert forger["weights"]["score"] == cards["nan"]["weights"]["score"] == 0
    assert (cards["copier"]["my_mean"]["score"], cards["copier"]["score"]) == (None, 12)


def test_data_alone_is_graded(cards):
    assert cards["only_data"]["score"] == 4
    assert cards["only_data"]["weights"]["status"] == "not_implemented"


def test_a_figure_is_shown_to_its_marker(course, cards):
    assert cards["ann"]["why"]["figure"] == cards["colab"]["why"]["figure"]
    assert "[Figure: curve.png" in cards["ann"]["why"]["answer"]
    assert "data:image/png" in (course.parent / "out/scorecards/ann.html").read_text()
    assert "cannot be shown" in cards["bob"]["why"]["feedback"]


def test_a_kit_checks_and_packs_the_data(course, tmp_path):
    autograder("release", 1, "--out", tmp_path / "kits", "--jobs", 1, cwd=course)
    home = tmp_path / "home"
    StudentFolder(home).unpack(tmp_path / "kits/week01.zip")
    folder = home / "assignments/week01"
    (folder / "week01.py").write_text(answer("ann", "return x / 2", "raise NotImplementedError"))
    assert "There is no predictions.csv" in autograder("check", cwd=home, expect=1)
    (folder / "predictions.csv").write_text(table(LABELS))
    assert "There is no curve.png" in " ".join(autograder("check", cwd=home, expect=1).split())
    (folder / "curve.png").write_bytes(PNG)
    assert "Every public test passes" in autograder("submit", 1, "--student", "ann", cwd=home)
    packed = zipfile.ZipFile(home / "week01-ann.zip").namelist()
    assert {"week01.py", "predictions.csv", "curve.png"} <= set(packed)


def test_a_share_out_of_range_is_the_authors_error(course, tmp_path):
    copy = shutil.copytree(course, tmp_path / "course")
    edit(copy / "tests/hidden/week01/test_week01.py", "credit(1 if", "credit(2 if")
    edit(copy / "tests/hidden/week01/test_week01.py", "zero=0.7", "zero=0.1")
    (copy / "assignments/week01/data").mkdir()
    (copy / "assignments/week01/data/test.csv").write_text(table(LABELS))
    printed = autograder("verify", 1, "--seeds", 1, "--jobs", 1, cwd=copy, expect=1)
    assert "an answer that copies data/test.csv earns points" in printed
    assert "test_week01.py, line 9: credit(2) is not a share from 0 to 1" in printed
    assert "copies sample_predictions.csv earns points" in printed


def test_an_export_that_could_not_do_it_is_refused(course, tmp_path):
    printed = autograder("export", "otter", 1, "--out", tmp_path, cwd=course, expect=2)
    assert "data of each student's own" in printed


@pytest.mark.parametrize("typed", ["ac", "A, C", "a and c", ["C", "a"], {"(a)", "c."}])
def test_choices_as_people_type_them(typed):
    assert as_choices(typed, "abcd") == {"a", "c"}
    with pytest.raises(AssertionError, match="should name one"):
        as_choice(typed, "abcd")
