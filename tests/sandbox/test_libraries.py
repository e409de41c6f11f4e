"""Heavy libraries work as they do outside, and cost an answer neither time nor memory."""

import pytest
from submissions import grade_class, scores, script, with_mse
from support import autograder

HIDDEN = """
from importlib import metadata, util
assert util.find_spec("pytest") is None and util.find_spec("numpy") and util.find_spec("json")
assert metadata.version("numpy") == np.__version__
assert "pytest" not in [one.name for one in metadata.distributions()]
"""
SKLEARN = """
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
import sklearn.gaussian_process, sklearn.manifold
if not done:
    X, y = np.arange(8.0).reshape(-1, 1), np.arange(8) % 2
    cross_val_score(KNeighborsClassifier(1, n_jobs=2), X, y, cv=2, n_jobs=2)
    done.append(RandomForestClassifier(2, n_jobs=-1).fit(X, y))
    assert {pool["num_threads"] for pool in sys.modules["threadpoolctl"].threadpool_info()} == {1}
"""
TORCH = """
import torch
if not done:
    assert torch.rand(1).item() == torch.rand(1, generator=torch.Generator().manual_seed(0)).item()
    assert torch.get_num_threads() == 1
    model = torch.nn.Linear(2, 1)
    optimiser = torch.optim.Adam(model.parameters())
    model(torch.ones(2)).backward()
    done.append(optimiser.step())
    torch.save(model.state_dict(), "model.pt")
    model.load_state_dict(torch.load("model.pt"))
    assert len(list(torch.utils.data.DataLoader(range(4), batch_size=2, num_workers=2))) == 2
    np.empty(100 << 20, "u1")
"""


def allow(course, library):
    """The limits are far below what importing the library takes."""
    pytest.importorskip(library)
    settings = course / "course.yaml"
    limits = settings.read_text().replace("limits:\n", "limits:\n  memory_mb: 128\n")
    settings.write_text(f"{limits}    libraries: [{library}]\n")


def test_a_library_that_only_an_answer_uses(course):
    allow(course, "sklearn")
    answer = with_mse(SKLEARN, before="import sys\ndone = []")
    cards = grade_class(course, {"ada": answer, "bo": with_mse(HIDDEN)}, "--jobs", 1)
    for card in cards.values():
        assert scores(card) == [3, 3, 4], card["mse"]["feedback"]


def test_check_lacks_the_same_optional_helpers(desk):
    pytest.importorskip("scipy")
    ranks = "pd.Series([1, 2]).corr(pd.Series([1, 2]), 'spearman')"
    assert "scipy" in desk.check(with_mse(ranks, before="import pandas as pd"))


def test_a_library_that_the_week_uses(course):
    allow(course, "torch")
    answer = with_mse(TORCH, before="done = []")
    reference = course / "solutions/week01_basics/week01.py"
    reference.write_text(script(before="import torch"))
    card = grade_class(course, {"ada": answer}, "--jobs", 1)["ada"]
    assert scores(card) == [3, 3, 4], card["mse"]["feedback"]
    (course / "assignments/week01_basics/week01.py").write_text(answer)
    autograder("check", 1, cwd=course)
