"""A PyTorch week and a scikit-learn week. Each test is a scenario, with data to run it on."""

from typing import NamedTuple


class HeavyWeek(NamedTuple):
    library: str
    answers: str
    scenarios: str  # one for each exercise, named `try_EXERCISE`
    exercises: list[str]


#: Each scenario is run on tables of these sizes.
ROWS = (24, 60)

TORCH = HeavyWeek(
    "torch",
    """
import torch
from torch import nn

def cross_entropy(logits, labels):
    return (logits.logsumexp(1) - logits[torch.arange(len(labels)), labels]).mean()

class Network(nn.Module):
    def __init__(self, inputs, hidden, classes):
        super().__init__()
        self.first, self.last = nn.Linear(inputs, hidden), nn.Linear(hidden, classes)

    def forward(self, X):
        return self.last(torch.relu(self.first(X)))

def accuracy(model, X, y):
    with torch.no_grad():
        return (model(X).argmax(1) == y).float().mean().item()

def train(model, X, y, steps):
    optimiser, losses = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9), []
    for _ in range(steps):
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses
""",
    """
import torch

def filled(model):
    for parameter in model.parameters():
        parameter.data = torch.arange(parameter.numel()).double().sin().view_as(parameter)
    return model

def try_cross_entropy(answer, X, y):
    logits = torch.tensor(X, requires_grad=True)
    loss = answer.cross_entropy(logits, torch.tensor(y))
    loss.backward()
    return [loss.item(), *logits.grad.flatten().tolist()]

def try_Network(answer, X, y):
    return filled(answer.Network(4, 16, 2))(torch.tensor(X)).detach().numpy()

def try_accuracy(answer, X, y):
    return answer.accuracy(filled(torch.nn.Linear(4, 2)), torch.tensor(X), torch.tensor(y))

def try_train(answer, X, y):
    return answer.train(filled(torch.nn.Linear(4, 2)), torch.tensor(X), torch.tensor(y), 10)
""",
    ["cross_entropy", "Network", "accuracy", "train"],
)

SKLEARN = HeavyWeek(
    "sklearn",
    """
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

class Clipper(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.low_, self.high_ = np.quantile(X, [0.1, 0.9], axis=0)
        return self

    def transform(self, X):
        return np.clip(X, self.low_, self.high_)

def build_model(strength):
    return make_pipeline(StandardScaler(), LogisticRegression(C=1 / strength))

def macro_f1(y_true, y_pred):
    return f1_score(y_true, y_pred, average="macro")

def tree_score(X, y, depth):
    tree = DecisionTreeClassifier(max_depth=depth, random_state=0)
    return cross_val_score(tree, X, y, cv=3).mean()
""",
    """
from sklearn.base import clone

def try_Clipper(answer, X, y):
    return clone(answer.Clipper()).fit(X[:12]).transform(X)

def try_build_model(answer, X, y):
    return answer.build_model(2.0).fit(X, y).predict_proba(X)

def try_macro_f1(answer, X, y):
    return answer.macro_f1(y, (X[:, 0] > 0).astype(int))

def try_tree_score(answer, X, y):
    return answer.tree_score(X, y, 2)
""",
    ["Clipper", "build_model", "macro_f1", "tree_score"],
)
