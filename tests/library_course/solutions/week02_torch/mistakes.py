import torch

from autograder import mistake


@mistake("log_softmax", "Normalise each row, not each column.")
def columns(scores):
    return scores - torch.logsumexp(scores, dim=0, keepdim=True)


@mistake("cross_entropy", "The value is right, but no gradient flows through it.")
def detached(scores, labels):
    return torch.nn.functional.cross_entropy(scores.detach(), labels) + 0 * scores.sum()


@mistake("Net.forward", "Put tanh between the layers.")
def linear(self, X):
    return self.out(self.hidden(X))
