"""Use each heavy library in the commonest ways before forking, so that its caches are full."""

import contextlib
import importlib
from collections.abc import Collection
from typing import Any

import numpy as np

_ROUNDS = 3


def warm_libraries(names: Collection[str]) -> None:
    X, y = np.sin(np.arange(48.0)).reshape(12, 4), np.arange(12) % 2
    for name in _USES.keys() & set(names):
        with contextlib.suppress(Exception):  # another version is only slower for it
            for _ in range(_ROUNDS):
                _USES[name](importlib.import_module(name), X, y)


def _sklearn(sklearn: Any, X: Any, y: Any) -> None:
    linear, metrics = sklearn.linear_model, sklearn.metrics
    for model in (
        linear.LogisticRegression(),
        linear.Ridge(),
        sklearn.tree.DecisionTreeClassifier(),
        sklearn.neighbors.KNeighborsClassifier(1),
    ):
        pipeline = sklearn.pipeline.make_pipeline(sklearn.preprocessing.StandardScaler(), model)
        sklearn.model_selection.cross_val_score(pipeline, X, y, cv=2)
    sklearn.model_selection.train_test_split(X, y, stratify=y)
    metrics.classification_report(y, y)


def _torch(torch: Any, X: Any, y: Any) -> None:
    nn = torch.nn
    model = nn.Sequential(nn.Linear(4, 3), nn.ReLU(), nn.Linear(3, 2))
    for kind in (torch.optim.SGD, torch.optim.Adam):
        optimiser = kind(model.parameters(), lr=0.1)
        optimiser.zero_grad()
        nn.CrossEntropyLoss()(model(torch.tensor(X).float()), torch.tensor(y)).backward()
        optimiser.step()


def _pandas(pandas: Any, X: Any, y: Any) -> None:
    frame = pandas.DataFrame(X, columns=list("abcd")).assign(label=y.astype(str))
    means = frame.dropna().groupby("label").mean().reset_index()
    frame[frame["a"] > 0].merge(means, on="label").sort_values("label").describe()


_USES = {"sklearn": _sklearn, "torch": _torch, "pandas": _pandas}
