"""`LayerNorm` after a linear layer fails on a dtype mismatch under autocast on a CPU.

Its input is then bfloat16 and its weights are float32, and the CPU kernel takes one dtype for both. From torch
1.12 only the backward kernel does.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pytorch/pytorch#81851",
    symptoms=[
        Raises("RuntimeError", r"scalar type BFloat16 but found Float", on={"torch": ">=1.10,<2.0"}, cells=["cpu-amp"])
    ],
    workaround="Cast the norm's input to the dtype of its weights.",
    apis=["torch.nn.LayerNorm"],
    affects=[
        "torch.nn.LayerNorm",
        "dgl.nn.pytorch.TWIRLSConv",
        "torch_geometric.nn.EquilibriumAggregation",
        "torch_geometric.nn.GENConv",
        "dgl.nn.pytorch.EGTLayer",
        "dgl.nn.pytorch.GraphormerLayer",
    ],
    fix="pytorch/pytorch#81851",
    requires={"torch": ">=1.10"},  # The first with autocast on a CPU.
    only={"amp": "Only autocast mixes the dtypes.", "full": "It takes no graph."},
    confirmed={"torch": "1.10.2 1.11.0 1.12.1"},
    clean={"torch": "2.0.1 2.3.1 2.16.0"},
)


def check(cell, passed):
    projected = torch.nn.functional.linear(cell.tensor([[1, 3]]), cell.tensor([[1, 0], [0, 1]]))
    norm = cell.place(torch.nn.LayerNorm(2))
    out = norm(passed(projected))
    assert_close(out, [[-1, 1]], cell)
    out.sum().backward()
    assert_close(norm.weight.grad, [-1, 1], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(cell, lambda x: x)


def test_workaround(cell):
    check(cell, lambda x: x.float())
