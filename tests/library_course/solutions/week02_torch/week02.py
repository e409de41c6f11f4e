import torch
from torch import nn


def log_softmax(scores):
    return scores - torch.logsumexp(scores, dim=1, keepdim=True)


def cross_entropy(scores, labels):
    return -log_softmax(scores)[torch.arange(len(labels)), labels].mean()


class Net(nn.Module):
    def __init__(self, inputs, classes):
        super().__init__()
        self.hidden = nn.Linear(inputs, 4)
        self.out = nn.Linear(4, classes)

    def forward(self, X):
        return self.out(torch.tanh(self.hidden(X)))


def train(weights, X, labels, steps):
    net = Net(X.shape[1], 3)
    net.load_state_dict(weights)
    optimiser = torch.optim.SGD(net.parameters(), lr=0.5)
    for _ in range(steps):
        optimiser.zero_grad()
        cross_entropy(net(X), labels).backward()
        optimiser.step()
    return net.state_dict()


def saliency(model, X, loss):
    X = X.clone().requires_grad_()
    loss(model(X)).backward()
    return X.grad


class Windows(torch.utils.data.Dataset):
    def __init__(self, series, width):
        self.rows = series.unfold(0, width + 1, 1)

    def __len__(self):
        return len(self.rows)

    def __getitem__(self, index):
        return self.rows[index, :-1], self.rows[index, -1]
