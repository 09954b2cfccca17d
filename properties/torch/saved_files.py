"""A checkpoint that torch saved loads again, whole. In a gate, the baseline saves it and the candidate loads it."""

import torch

from gnnrepro.harness import assert_close, only, saved_file


def fresh():
    model = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.BatchNorm1d(3), torch.nn.Linear(3, 1))
    for weight in model.parameters():
        weight.data = (torch.arange(weight.numel()).float() / 2 - 1).view_as(weight)
    return model, torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)


def train(model, optimiser, x):
    optimiser.zero_grad()
    model(x).pow(2).mean().backward()
    optimiser.step()


@only(cpu="A file holds no device.", fp32="Checkpoints are float32.", full="Nothing is sampled.")
def test_training_resumes(cell):
    x = cell.tensor([[1, 2], [0, -1], [3, 1], [-2, 2]])
    model, optimiser = fresh()
    train(model, optimiser, x)
    path = saved_file("torch.pt", lambda to: torch.save([model.state_dict(), optimiser.state_dict()], to))
    resumed = fresh()
    for part, state in zip(resumed, torch.load(path)):
        part.load_state_dict(state)
    train(model, optimiser, x)
    train(*resumed, x)
    assert_close(dict(resumed[0].state_dict()), dict(model.state_dict()), cell, "the weights a step later")
