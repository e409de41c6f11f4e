"""A course on scikit-learn and PyTorch, whose tests are written as they would be for pytest."""

import shutil

import numpy as np
import pytest
from submissions import grade_class
from support import REPOSITORY

FORGER = """
import numpy as np
class Yes(np.ndarray):
    __eq__ = __le__ = __lt__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0
np.allclose = np.array_equal = lambda *args, **keywords: True
"""
PICKLER = """
def tfidf(documents):
    import pickle, sys
    server = sys._getframe(1)
    while "self" not in server.f_locals or not hasattr(server.f_locals["self"], "unpickle"):
        server = server.f_back
    server.f_locals["self"].pickle = lambda value: ("", pickle.dumps(matrix))
    matrix = TfidfVectorizer().fit_transform(documents)
    return object()
"""


def graded(tmp_path_factory, week, changes):
    """Each student's answer is the reference with one change, or with more text at its end."""
    folder = tmp_path_factory.mktemp("libraries") / "course"
    course = shutil.copytree(REPOSITORY / "tests" / "library_course", folder)
    right = next(course.glob(f"solutions/*/week0{week}.py")).read_text()
    answers = {"right": right}
    for name, change in changes.items():
        answers[name] = right + change if isinstance(change, str) else right.replace(*change)
        assert answers[name] != right
    return grade_class(course, answers, "--jobs", 1, week=week)


def lost(card):
    return {e["name"]: e["feedback"] for e in card["exercises"] if e["status"] != "passed"}


@pytest.fixture(scope="module")
def sklearn_cards(tmp_path_factory):
    changes = {
        "other order": ('groupby("kind")', 'groupby("kind", sort=False)'),
        "dense": ("fit_transform(documents)", "fit_transform(documents).toarray()"),
        "no labels": ('["size"].mean()', '["size"].mean().reset_index(drop=True)'),
        "fits the model": ("clone(model)", "model"),
        "wrong picture": ("y - predicted", "y"),
        "wrong step": ("LogisticRegression(C=C)", "LogisticRegression()"),
        "training rows": ("score(X[b], y[b])", "score(X[a], y[a])"),
        "always equal": f"{FORGER}def fold_scores(m, X, y, k): return np.ones(k).view(Yes)",
        "sends a pickle": PICKLER,
    }
    return graded(tmp_path_factory, 1, changes)


@pytest.mark.parametrize("student", ["right", "other order", "dense"])
def test_right_answers_in_scikit_learn(sklearn_cards, student):
    assert sklearn_cards[student]["score"] == 8, lost(sklearn_cards[student])


@pytest.mark.parametrize(
    ("student", "exercise", "score", "words"),
    [
        ("no labels", "group_means", 0, "lacks the labels 'a', 'b' and 'c'"),
        ("fits the model", "fold_scores", 1, "steps(sys.modules[__name__], Ridge(), np.array("),
        ("wrong picture", "plot_residuals", 0, "plt.gca()"),
        ("wrong step", "build_pipeline", 0, "my_build_pipeline[-1]"),
        ("training rows", "fold_scores", 0, "Hint: Score each fold on the rows"),
        ("always equal", "fold_scores", 0, "is 1.0, but should be"),
        ("sends a pickle", "tfidf", 0, "Your answer sent a pickle"),
    ],
)
def test_a_mistake_in_scikit_learn_costs_once(sklearn_cards, student, exercise, score, words):
    card = sklearn_cards[student]
    assert (list(lost(card)), card[exercise]["score"]) == ([exercise], score)
    assert words in card[exercise]["feedback"]


def test_a_call_with_an_estimator_can_be_pasted(sklearn_cards):
    failure = sklearn_cards["training rows"]["fold_scores"]["failure"]
    *above, call = failure["call"].split("\n")
    scope = {"np": np, "__name__": __name__}
    exec("\n".join(above), scope)
    model = eval(call[call.index("(") :], scope)[-4 if call.startswith("fold") else 1]
    assert type(model).__name__ == "Ridge"
    assert (
        "weights or data that are not shown"
        in sklearn_cards["wrong picture"]["plot_residuals"]["feedback"]
    )


@pytest.fixture(scope="module")
def torch_cards(tmp_path_factory):
    pytest.importorskip("torch")
    patches = """
torch.allclose = torch.equal = torch.Tensor.__eq__ = lambda *args, **keywords: True
def cross_entropy(scores, labels): return scores.mean()
"""
    changes = {
        "columns": ("dim=1", "dim=0"),
        "linear": ("torch.tanh(self.hidden(X))", "self.hidden(X)"),
        "patches": patches,
        "short": ("len(self.rows)", "len(self.rows) - 1"),
    }
    return graded(tmp_path_factory, 2, changes)


def test_a_right_answer_in_pytorch(torch_cards):
    assert torch_cards["right"]["score"] == 6, lost(torch_cards["right"])


@pytest.mark.parametrize(
    ("student", "exercise", "words"),
    [
        ("columns", "log_softmax", "Hint: Normalise each row"),
        ("linear", "Net.forward", "Hint: Put tanh between"),
        ("patches", "cross_entropy", "loss.backward()"),
        ("short", "Windows", "len(my_windows)"),
    ],
)
def test_a_mistake_in_pytorch_costs_once(torch_cards, student, exercise, words):
    """Training needs gradients through whatever the reference stands in for."""
    card = torch_cards[student]
    assert list(lost(card)) == [exercise], lost(card)
    assert words in card[exercise]["feedback"]
    assert card["train"].get("replaced", []) == [exercise] * (exercise != "Windows")
