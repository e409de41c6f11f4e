import torch
from torch.utils.data import DataLoader

from autograder import exercise

SCORES = torch.tensor([[1.0, 2.0, 0.0], [0.5, -1.0, 3.0]])


@exercise("log_softmax")
def test_values(compare):
    compare(SCORES)


def slope(answer, scores):
    return torch.autograd.grad(answer.cross_entropy(scores, torch.tensor([0, 1])), scores)


@exercise("cross_entropy")
def test_slope(compare):
    compare.scenario(slope, SCORES.clone().requires_grad_())


def seeded(answer):
    torch.manual_seed(1)
    return answer.Net(3, 3)


@exercise("Net.forward")
def test_output(compare):
    compare.scenario(lambda answer, X: seeded(answer)(X), SCORES)


def one_step(answer, X):
    return answer.train(seeded(answer).state_dict(), X, torch.tensor([0, 1]), 1)


@exercise("train")
def test_one_step(compare):
    compare.scenario(one_step, SCORES)


@exercise("saliency")
def test_tanh(compare):
    compare(torch.nn.Tanh(), SCORES, lambda scores: scores.sum())


@exercise("Windows")
def test_batches(compare):
    compare.scenario(lambda answer: list(DataLoader(answer.Windows(torch.arange(5), 2), 2)))
