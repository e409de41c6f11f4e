"""Assignments that compute a lot, for nbgrader or Otter."""

from typing import NamedTuple


class Assignment(NamedTuple):
    tool: str
    given: str
    answer: str
    mistake: tuple[str, str]  # what a wrong answer has in place of what
    tests: list[str]  # a point each


ASSIGNMENTS = {
    "Python loops": Assignment(
        "nbgrader",
        "",
        """
def steps(n):
    count = 0
    while n > 1:
        n, count = 3 * n + 1 if n % 2 else n // 2, count + 1
    return count
longest = max(range(1, 100_000), key=steps)
""",
        ("max(", "min("),
        ["assert steps(27) == 111", "assert longest == 77031"],
    ),
    "7,000 tiny calls": Assignment(
        "nbgrader",
        "import numpy as np\nrng = np.random.default_rng(0)",
        """
def gcd(a, b):
    return gcd(b, a % b) if b else a
def norm(v):
    return np.sqrt(v @ v)
def merge(a, b):
    return sorted(a + b)
""",
        ("sorted(a + b)", "sorted({*a, *b})"),
        [
            "import math\nfor a in range(100):\n    for b in range(50):\n"
            "        assert gcd(a, b) == math.gcd(a, b)",
            "for _ in range(1000):\n    v = rng.normal(size=5)\n"
            "    assert abs(norm(v) - np.linalg.norm(v)) < 1e-9",
            "for n in range(1000):\n    a, b = list(range(n % 20)), list(range(30, n % 30, -1))\n"
            "    assert merge(a, b) == sorted(a + b)",
        ],
    ),
    "Large arrays": Assignment(
        "nbgrader",
        "import numpy as np\nX = np.random.default_rng(0).normal(size=(2000, 1000))\n"
        "y = X @ np.arange(1000.0)",
        """
def loss(w, X, y):
    return np.mean((X @ w - y) ** 2)
def gradient(w, X, y):
    return 2 * X.T @ (X @ w - y) / len(y)
gram = X @ X.T
spectrum = np.linalg.svd(X, compute_uv=False)
""",
        ("2 * X.T", "X.T"),
        [
            "assert gram.shape == (2000, 2000)\nassert np.allclose(gram[0], X @ X[0])",
            "assert np.isclose((spectrum**2).sum(), (X**2).sum())",
            "w = np.zeros(1000)\nfor step in np.eye(1000)[:20]:\n"
            "    slope = (loss(w + step, X, y) - loss(w - step, X, y)) / 2\n"
            "    assert np.isclose(gradient(w, X, y) @ step, slope)",
        ],
    ),
    "pandas": Assignment(
        "Otter",
        """
import numpy as np
import pandas as pd
rng = np.random.default_rng(0)
sales = pd.DataFrame({"shop": rng.integers(500, size=200_000), "price": rng.random(200_000)})
sales["town"] = "town " + (sales.shop % 40).astype(str)
""",
        """
def takings(frame, town):
    return frame[frame.town == town].price.sum()
ranked = sales.assign(place=sales.groupby("shop").price.rank(ascending=False))
""",
        ("ascending=False", "ascending=True"),
        [
            "assert ranked.shape == (200_000, 4)\nassert ranked.place.min() == 1",
            "assert ranked.place[ranked.price.idxmax()] == 1",
            "for town, total in sales.groupby('town').price.sum().head(10).items():\n"
            "    assert np.isclose(takings(sales, town), total)",
        ],
    ),
    "scikit-learn": Assignment(
        "Otter",
        """
import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
X, y = make_classification(3000, 30, random_state=0)
""",
        "forest = RandomForestClassifier(60, max_depth=12, random_state=0).fit(X[:2000], y[:2000])",
        ("max_depth=12", "max_depth=13"),
        [
            "assert np.mean(forest.predict(X[2000:]) == y[2000:]) > 0.8",
            "assert all(tree.get_depth() <= 12 for tree in forest.estimators_)",
        ],
    ),
}
