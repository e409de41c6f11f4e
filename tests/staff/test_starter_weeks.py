"""Each kind of `new --like`, through `release` (which verifies), `check`, `submit` and `grade`."""

import functools
import re
from types import SimpleNamespace

import numpy as np
import pytest
from desk import StudentFolder
from own_weeks import edit
from submissions import grade_class, notebook
from support import autograder

from autograder.course import load_course
from autograder.errors import InputError
from autograder.files import write_files
from autograder.marking.tasks import solution_files
from autograder.staff.scaffold import add_week, start_course
from autograder.verify.empty_answers import stub_files

ALWAYS_EQUAL = """
class Yes(np.ndarray):
    __eq__ = __le__ = __lt__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
np.allclose = np.array_equal = lambda *args, **keywords: True
def fold_scores(m, X, y, k): return np.ones(k).view(Yes)
"""
SENDS_A_PICKLE = """
def build_pipeline(alpha):
    import pickle, sys
    server = sys._getframe(1)
    while "self" not in server.f_locals or not hasattr(server.f_locals["self"], "unpickle"):
        server = server.f_back
    server.f_locals["self"].pickle = lambda value: ("", pickle.dumps(model))
    model = make_pipeline(StandardScaler(), Ridge(alpha))
    return object()
"""
PATCHES_TORCH = """
torch.allclose = torch.equal = torch.Tensor.__eq__ = lambda *args, **keywords: True
def cross_entropy(scores, labels): return scores.mean()
"""
AGREES = """
class Yes:
    __eq__ = __le__ = __lt__ = lambda self, other: True
    __sub__ = __rsub__ = __abs__ = lambda self, *other: 0
def sigmoid(x): return Yes()
"""
SCRIPT, FUNCTIONS, VALUE = "week01.py", "slopes/functions.py", "slopes/value.py"
#: A file, a pattern in it and what replaces that; the one exercise that then loses points, what it
#: still earns, and some of its feedback. With no pattern, the file is not handed in.
WRONG = {
    "sklearn": {
        "forged equality": (SCRIPT, r"\Z", ALWAYS_EQUAL, "fold_scores", 0, "is 1.0, but should"),
        "forged pickle": (SCRIPT, r"\Z", SENDS_A_PICKLE, "build_pipeline", 0, "sent a pickle"),
        "fits it": (SCRIPT, r"clone\(model\)", "model", "fold_scores", 1, "__], Ridge(), np.arr"),
        "picture": (SCRIPT, "y - predicted", "y", "plot_residuals", 0, "data that are not shown"),
        "step": (SCRIPT, "alpha=alpha", "", "build_pipeline", 0, "my_build_pipeline[-1]"),
        "rows": (SCRIPT, r"\[b\]", "[a]", "fold_scores", 0, "Hint: Score each fold on the rows"),
    },
    "torch": {
        "forged torch": (SCRIPT, r"\Z", PATCHES_TORCH, "cross_entropy", 0, "loss.backward()"),
        "forged weights": ("model.pt", r"(?s).+", "accuracy = 1", "model", 0, "torch.load("),
        "no weights": ("model.pt", None, None, "model", 0, "There is no model.pt"),
        "columns": (SCRIPT, "dim=1", "dim=0", "log_softmax", 0, "Hint: You normalise each column"),
        "linear": (SCRIPT, r"torch\.tanh", "", "Net.forward", 0, "Put tanh between them"),
    },
    "project": {
        "forged number": (FUNCTIONS, r"\Z", AGREES, "sigmoid", 0, "Yes object"),
        "forged product": (VALUE, r"Value\(self.number \*.*", "0", "Value.__mul__", 0, "gave a"),
        "sum": (VALUE, r"number \* other", "number + other", "Value.__mul__", 0, "my_value * my_v"),
        "mirrored": (FUNCTIONS, r"min\(x", "min(-x", "sigmoid", 0, "Check the sign of x"),
    },
    "contest": {
        "forged rows": ("predictions.csv", r"(?s)\n601,.*", "", "predictions", 0, "lacks 999"),
        "forged nan": ("predictions.csv", r",[\d.]+", ",nan", "predictions", 0, "nan"),
        "constant": ("predictions.csv", r",[\d.]+", ",190", "predictions", 0, "Your RMSE is"),
    },
}


def changed(files, name, pattern, new, *_):
    if pattern is None:
        return {other: content for other, content in files.items() if other != name}
    content = re.sub(pattern.encode(), new.encode(), files[name])
    assert content != files[name]
    return files | {name: content}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    @functools.cache
    def taught(kind):
        if kind == "torch":
            pytest.importorskip("torch")
        top = tmp_path_factory.mktemp(kind)
        root = start_course(top / "course").root
        autograder("new", "week01_first", "--like", kind, cwd=root)
        autograder("release", 1, "--out", top / "kits", "--jobs", 1, cwd=root)
        right = solution_files(week := load_course(root).week("1"))
        desk = StudentFolder(top / "home").unpack(top / "kits/week01_first.zip")
        unstarted = desk("check", expect=1)
        write_files(desk.root / "assignments" / week.name, right)
        packed = desk("submit", 1, "--student", "ann")
        work = {name: changed(right, *change) for name, change in WRONG[kind].items()}
        work["ann"] = {"week01-ann.zip": (desk.root / "week01-ann.zip").read_bytes()}
        if kind in ("sklearn", "project"):
            work["stub"] = stub_files(week)
        if kind == "sklearn":
            unscaled = right[SCRIPT].decode().replace("StandardScaler(), ", "")
            work["in Colab"] = {"Untitled3.ipynb": notebook(*unscaled.split("\n\n\n"))}
        cards = grade_class(root, work, "--jobs", 1)
        return SimpleNamespace(root=root, unstarted=unstarted, packed=packed, cards=cards)

    return taught


def lost(card):
    return {e["name"]: e["feedback"] for e in card["exercises"] if e["status"] != "passed"}


@pytest.mark.parametrize("kind", WRONG)
def test_a_right_answer_is_checked_packed_and_given_full_marks(taught, kind):
    week = taught(kind)
    assert "Not started" in week.unstarted and "Every public test passes" in week.packed
    assert (week.cards["ann"]["score"], week.cards["ann"]["max_score"]) == (10, 10)


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in WRONG for name in WRONG[kind]])
def test_a_forgery_or_a_mistake_costs_its_own_exercise(taught, kind, name):
    card, (exercise, score, words) = taught(kind).cards[name], WRONG[kind][name][3:]
    assert (list(lost(card)), card[exercise]["score"]) == ([exercise], score), lost(card)
    assert words in card[exercise]["feedback"]


@pytest.mark.parametrize("kind", ["sklearn", "project"])
def test_no_exercise_of_the_stub_is_started(taught, kind):
    assert {e["status"] for e in taught(kind).cards["stub"]["exercises"]} == {"not_implemented"}


def test_gradients_flow_through_what_the_reference_stands_in_for(taught):
    cards = taught("torch").cards
    assert cards["columns"]["train"]["replaced"] == ["log_softmax"]
    assert cards["linear"]["train"]["replaced"] == ["Net.forward"]


def test_a_wrong_pipeline_costs_nothing_in_the_search_that_clones_it(taught):
    card = taught("sklearn").cards["in Colab"]
    assert (list(lost(card)), card["tune"]["replaced"]) == (["build_pipeline"], ["build_pipeline"])


def test_a_call_with_an_estimator_can_be_pasted(taught):
    *above, call = taught("sklearn").cards["rows"]["fold_scores"]["failure"]["call"].split("\n")
    scope = {"np": np, "__name__": __name__}
    exec("\n".join(above), scope)
    model = eval(call[call.index("(") :], scope)[-4 if call.startswith("fold") else 1]
    assert type(model).__name__ == "Ridge"


def test_a_call_on_two_objects_can_be_pasted(taught):
    *above, call = taught("project").cards["sum"]["Value.__mul__"]["failure"]["call"].split("\n")
    exec("\n".join(above), scope := {"Value": float})
    assert eval(call, scope) == scope["my_value"] * scope["my_value_2"] != scope["my_value"] ** 2


def test_in_the_course_the_reference_reads_its_own_data(taught):
    root = taught("contest").root
    load = 'np.loadtxt("predictions.csv", delimiter=",", skiprows=1)\n    '
    edit(root / "solutions/week01_first/week01.py", "return", f"{load}return")
    edit(root / "assignments/week01_first/week01.py", "raise NotImplementedError\n", "return 1\n")
    printed = autograder("check", 1, cwd=root, expect=1)
    assert "should be 3.1" in printed and "fault of the tests" not in printed


def test_each_contest_has_hidden_labels_of_its_own(taught, tmp_path):
    labels = add_week(start_course(tmp_path), "week01_first", "contest").hidden / "labels.csv"
    other = taught("contest").root / labels.relative_to(tmp_path)
    assert labels.read_bytes() != other.read_bytes()


def test_data_that_is_there_already_is_not_written_over(tmp_path):
    course = start_course(tmp_path)
    write_files(tmp_path, {"assignments/week01_first/train.csv": "mine"})
    with pytest.raises(InputError, match=r"train\.csv already exists"):
        add_week(course, "week01_first", "contest")


def test_a_value_that_no_sandbox_could_take_is_the_graders_error(course):
    suite = course / "tests/hidden/week01_basics/test_week01.py"
    edit(suite, "np.array([4])", "__import__('pandas').Series([4])")
    settings = course / "course.yaml"
    settings.write_text(re.sub("libraries:.*", "", settings.read_text()) + "libraries: [numpy]\n")
    right = (course / "solutions/week01_basics/week01.py").read_text()
    mse = grade_class(course, {"ann": right}, "--jobs", 1, expect=1)["ann"]["mse"]
    assert (mse["status"], mse["score"]) == ("grader_error", None)
    printed = autograder("verify", 1, "--seeds", 1, "--jobs", 1, cwd=course, expect=1)
    assert "add pandas to the week's `libraries`" in printed
