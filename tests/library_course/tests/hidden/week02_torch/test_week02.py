import pytest
import torch
from torch import nn

from autograder import exercise, expect


def normal(rng, *shape):
    return torch.tensor(rng.normal(size=shape), dtype=torch.float32)


@pytest.fixture
def weights(rng):
    shapes = {"hidden.weight": (4, 2), "hidden.bias": (4,), "out.weight": (3, 4), "out.bias": (3,)}
    return {name: normal(rng, *shape) for name, shape in shapes.items()}


@exercise("log_softmax")
def test_rows(compare, rng):
    compare(normal(rng, 2, 3))
    compare(1000 * normal(rng, 4, 5).double().requires_grad_())


@exercise("cross_entropy")
def test_gradient(compare, rng):
    def steps(answer, scores, labels):
        loss = answer.cross_entropy(scores.requires_grad_(), labels)
        loss.backward()
        return loss, scores.grad

    compare.scenario(steps, normal(rng, 4, 3), torch.tensor([0, 2, 1, 2]))


@exercise("Net.forward")
def test_forward(student, reference, rng, weights):
    X, nets = normal(rng, 5, 2), [student.Net(2, 3), reference.Net(2, 3)]
    for net in nets:
        net.load_state_dict(weights)
    assert sum(p.numel() for p in nets[0].parameters()) == 27
    expect(nets[0](X), nets[1](X))


@exercise("train")
def test_three_steps(compare, rng, weights):
    compare(weights, normal(rng, 6, 2), torch.arange(6) % 3, 3)


@exercise("saliency")
def test_any_model_and_loss(compare, rng):
    model = nn.Sequential(nn.Linear(3, 2), nn.Sigmoid())
    model[0].load_state_dict({"weight": normal(rng, 2, 3), "bias": normal(rng, 2)})
    compare(model, normal(rng, 2, 3), torch.sum)
    compare(model, normal(rng, 2, 3), lambda scores: (scores**2).mean())


@exercise("Windows")
def test_dataset(student, rng):
    series = normal(rng, 6)
    windows = student.Windows(series, 2)
    assert len(windows) == 4
    expect(windows[1], (series[1:3], series[3]))
    expect([after for _, after in windows], series[2:])
