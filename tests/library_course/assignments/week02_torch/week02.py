import torch
from torch import nn


def log_softmax(scores):
    """Of each row."""
    raise NotImplementedError


def cross_entropy(scores, labels):
    """The mean over the rows."""
    raise NotImplementedError


class Net(nn.Module):
    def __init__(self, inputs, classes):
        super().__init__()
        self.hidden = nn.Linear(inputs, 4)
        self.out = nn.Linear(4, classes)

    def forward(self, X):
        """With tanh between the layers."""
        raise NotImplementedError


def train(weights, X, labels, steps):
    """A Net's state after some steps of SGD at rate 0.5, from the state `weights`."""
    raise NotImplementedError


def saliency(model, X, loss):
    """The gradient of `loss(model(X))` with respect to X."""
    raise NotImplementedError


class Windows(torch.utils.data.Dataset):
    """Each run of `width` values, and the value after it."""

    def __init__(self, series, width):
        raise NotImplementedError

    def __len__(self):
        raise NotImplementedError

    def __getitem__(self, index):
        raise NotImplementedError
